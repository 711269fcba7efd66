//! The kernel IR of Clastic: verifier, optimiser, fuser and OpenCL C emitter.
#![forbid(unsafe_code)]

mod analysis;
mod bounds;
mod build;
mod compiler;
mod emit;
mod error;
mod eval;
mod fault;
mod fuse;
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
    pub use crate::compiler::{Actual, Compiler, Memo, Target, Variant};
    pub use crate::emit::{Arg, Compiled, Geometry};
    pub use crate::fault::{Fault, FaultKind, Site};
    pub use crate::fuse::{Fused, Stage, fuse};
    pub use crate::ir::*;
    pub use crate::{Error, Kernel};
}
