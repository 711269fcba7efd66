//! The kernel IR of Clastic: verifier, optimiser, fuser and OpenCL C emitter.
#![forbid(unsafe_code)]
#![allow(dead_code, unused_macros, unused_imports)]

mod analysis;
mod build;
mod error;
mod eval;
mod fault;
mod interpret;
mod ir;
mod kernel;
mod passes;
mod text;
mod verify;

pub use error::Error;
pub use ir::BlockUse;
pub use kernel::{BlockInfo, Kernel};

/// What the other Clastic crates need. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::build::{Builder, Label, Range, Var};
    pub use crate::fault::{Fault, FaultKind, Site};
    pub use crate::ir::*;
    pub use crate::{Error, Kernel};
}
