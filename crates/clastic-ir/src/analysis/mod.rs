//! What can be learnt about a function without changing it.

mod dominators;
mod uniformity;

pub(crate) use dominators::Dominators;
pub(crate) use uniformity::Uniformity;
