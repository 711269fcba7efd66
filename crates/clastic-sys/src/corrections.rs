//! Definitions that replace those of `opencl-sys`, where it departs from the specification.

/// A bitfield of `CL_KERNEL_ARG_TYPE_*`. Drivers write 64 bits, where `opencl-sys` declares 32.
#[expect(non_camel_case_types)]
pub type cl_kernel_arg_type_qualifier = opencl_sys::cl_bitfield;

/// The parameter has no qualifier.
pub const CL_KERNEL_ARG_TYPE_NONE: cl_kernel_arg_type_qualifier = 0;
/// The parameter points to `const` data, or into constant memory.
pub const CL_KERNEL_ARG_TYPE_CONST: cl_kernel_arg_type_qualifier = 1 << 0;
/// The parameter is a `restrict` pointer.
pub const CL_KERNEL_ARG_TYPE_RESTRICT: cl_kernel_arg_type_qualifier = 1 << 1;
/// The parameter points to `volatile` data.
pub const CL_KERNEL_ARG_TYPE_VOLATILE: cl_kernel_arg_type_qualifier = 1 << 2;
/// The parameter is a pipe.
pub const CL_KERNEL_ARG_TYPE_PIPE: cl_kernel_arg_type_qualifier = 1 << 3;
