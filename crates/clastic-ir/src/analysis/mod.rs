//! What can be learnt about a function without changing it.

mod dominators;
mod liveness;
mod own_elements;
mod uniformity;

pub(crate) use dominators::Dominators;
pub(crate) use liveness::bytes_across_shares;
pub(crate) use own_elements::{OwnUse, own_uses};
pub(crate) use uniformity::Uniformity;
