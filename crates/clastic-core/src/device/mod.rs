//! The `device` module.

pub(crate) mod hidden {}
