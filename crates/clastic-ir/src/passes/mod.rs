//! Transformations of a function.

mod fault_exits;
mod fold;
mod optimise;
mod prune;
mod replay;
mod specialise;

pub(crate) use fault_exits::add_fault_exits;
pub(crate) use optimise::optimise;
pub(crate) use prune::{incoming, prune};
pub(crate) use replay::{Rewrite, inline, rebuild, replay};
pub(crate) use specialise::specialise;
