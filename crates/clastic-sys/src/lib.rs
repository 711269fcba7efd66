#![doc = include_str!("../README.md")]

mod corrections;
mod error;
mod functions;
mod load;

pub use corrections::{
    CL_KERNEL_ARG_TYPE_CONST, CL_KERNEL_ARG_TYPE_NONE, CL_KERNEL_ARG_TYPE_PIPE,
    CL_KERNEL_ARG_TYPE_RESTRICT, CL_KERNEL_ARG_TYPE_VOLATILE, cl_kernel_arg_type_qualifier,
};
pub use error::LoadError;
pub use functions::Library;
pub use load::library;
pub use opencl_sys::*;

/// What the project's other crates need. Not part of the public API.
#[doc(hidden)]
pub mod internal {
    pub use crate::load::{OVERRIDE_VARIABLE, open};
}
