//! Owned OpenCL handles, typed queries and memory ordered by references.
#![allow(unused_imports)]

mod data;
mod device;
mod driver;
mod error;
mod image;
mod info;
mod interop;
mod kernel;
mod lock;
mod program;
mod svm;

pub use clastic_sys as sys;
pub use data::*;
pub use device::*;
pub use error::{Error, Result};
pub use image::*;
pub use info::*;
pub use interop::*;
pub use kernel::*;
pub use program::*;
pub use svm::*;

/// What the other Clastic crates need and users do not. Nothing here is promised.
#[doc(hidden)]
pub mod __private {
    pub use crate::data::hidden::*;
    pub use crate::device::hidden::*;
    pub use crate::driver::{HandleKind, Owned, check, kind, library};
    pub use crate::error::{foreign_context, invalid, missing_function, unsupported};
    pub use crate::image::hidden::*;
    pub use crate::info::hidden::*;
    pub use crate::interop::hidden::*;
    pub use crate::kernel::hidden::*;
    pub use crate::lock::Mutex;
    pub use crate::program::hidden::*;
    pub use crate::svm::hidden::*;
}
