//! Compiles and runs every Rust sample in the README and the docs, as doc tests.

#[cfg(doctest)]
include!(concat!(env!("OUT_DIR"), "/pages.rs"));
