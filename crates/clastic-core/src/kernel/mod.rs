//! The `kernel` module.

pub(crate) mod hidden {}
