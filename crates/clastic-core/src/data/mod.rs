//! The `data` module.

pub(crate) mod hidden {}
