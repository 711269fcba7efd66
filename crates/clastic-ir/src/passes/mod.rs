//! Transformations of a function.

mod fault_exits;
mod fold;
mod optimise;
mod prune;
mod replay;

pub(crate) use fault_exits::add_fault_exits;
pub(crate) use optimise::optimise;
pub(crate) use prune::prune;
pub(crate) use replay::{Rewrite, inline, rebuild, replay};
