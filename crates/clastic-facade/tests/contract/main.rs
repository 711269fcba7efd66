//! The public API by example.

mod launch;
mod transfers;
