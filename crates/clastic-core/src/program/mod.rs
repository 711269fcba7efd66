//! The `program` module.

pub(crate) mod hidden {}
