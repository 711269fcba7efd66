//! Moving elements between the host and a buffer.

mod blocking;

pub(crate) mod hidden {}
