//! What can be learnt about a function without changing it.

mod dominators;

pub(crate) use dominators::Dominators;
