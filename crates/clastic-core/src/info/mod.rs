//! The `info` module.

pub(crate) mod hidden {}
