//! Transformations of a function.

mod prune;

pub(crate) use prune::prune;
