//! Building programs, and what is known of their kernels.

mod cache;
mod cache_faults;
mod defines;
mod files;
mod fixture;
mod includes;
mod linking;
mod messages;
mod options;
mod parameterless;
mod precompiled;
mod queries;
mod signatures;
mod verified_types;
