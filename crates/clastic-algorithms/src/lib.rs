#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

// The macros name the facade, which depends on this crate. So this crate stands in for it, with what they use.
extern crate self as clastic;

mod extremes;
mod histogram;
mod lengths;
mod look_back;
mod matrix;
mod operators;
pub mod random;
mod reduce;
mod scan;
mod search;
mod segments;
mod select;
mod shape;
mod sort;
mod stretches;

use clastic_core::*;
use clastic_launch::*;
use clastic_macros::kernels;

pub use extremes::{arg_max, arg_min};
pub use histogram::{Sample, histogram};
pub use matrix::{Real, matmul, transpose};
pub use operators::{Key, Maximum, Minimum, Monoid, Plus, Predicate};
pub use reduce::reduce;
pub use scan::{exclusive_scan, inclusive_scan};
pub use search::lower_bound;
pub use segments::{reduce_by_key, segmented_reduce};
pub use select::{partition, select, unique};
pub use sort::{sort, sort_descending, sort_pairs, sort_pairs_descending};

/// What tests need. Nothing here is promised.
#[doc(hidden)]
pub mod internal {
    pub use crate::shape::{Shape, with_shape, with_stragglers};
}

mod lang {
    pub use clastic_core::DeviceCopy;
    pub use clastic_launch::lang::*;
    pub use clastic_macros::DeviceCopy;
}

mod __private {
    pub use clastic_core::internal::{AsArg, ElementType, Field};
    pub use clastic_launch::kernels;
    pub use clastic_macros::kernels_with_imports;
    pub use num_traits;
}
