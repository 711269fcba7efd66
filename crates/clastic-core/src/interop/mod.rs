//! The `interop` module.

pub(crate) mod hidden {}
