//! The text form of a module.

mod print;
