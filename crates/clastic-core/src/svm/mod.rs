//! The `svm` module.

pub(crate) mod hidden {}
