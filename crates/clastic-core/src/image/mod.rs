//! The `image` module.

pub(crate) mod hidden {}
