//! The kernel IR of Clastic: verifier, optimiser, fuser and OpenCL C emitter.
#![forbid(unsafe_code)]
#![allow(dead_code, unused_macros, unused_imports)]

mod analysis;
mod build;
mod error;
mod fault;
mod ir;
mod passes;
mod text;

pub use error::Error;
pub use ir::BlockUse;

/// What the other Clastic crates need. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::Error;
    pub use crate::build::{Builder, Label, Range, Var};
    pub use crate::fault::{Fault, FaultKind, Site};
    pub use crate::ir::*;
}
