//! Bounds proved at launch.
//!
//! Range analysis runs once per kernel, with the launch size, the scalars and the lengths left open. What remains
//! of it is a short tape of interval operations. A launch evaluates the tape, and runs a variant without the
//! checks that cannot fail.

mod claims;
mod interval;
mod linear;
mod paths;
mod ranges;
mod tape;

pub(crate) use claims::{Claims, Proved};
pub(crate) use interval::Interval;
pub(crate) use tape::Input;
