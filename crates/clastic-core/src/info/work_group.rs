//! The queries about a kernel on one device.

use num_enum::{IntoPrimitive, TryFromPrimitive};

use crate::error::invalid;
use crate::{Error, sys};

/// A query about a kernel on one device. It converts to and from the specification's constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoPrimitive, TryFromPrimitive)]
#[num_enum(error_type(name = Error, constructor = unknown))]
#[repr(u32)]
#[non_exhaustive]
pub enum KernelWorkGroupInfo {
    /// The largest group that the driver promises to run: a `usize`.
    WorkGroupSize = sys::CL_KERNEL_WORK_GROUP_SIZE,
    /// The kernel's `reqd_work_group_size`, or zeros: three `usize`.
    CompileWorkGroupSize = sys::CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
    /// Bytes of local memory that a group uses: a `u64`.
    LocalMemSize = sys::CL_KERNEL_LOCAL_MEM_SIZE,
    /// What the group size should be a multiple of: a `usize`.
    PreferredWorkGroupSizeMultiple = sys::CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
    /// Bytes of private memory that a work-item uses: a `u64`.
    PrivateMemSize = sys::CL_KERNEL_PRIVATE_MEM_SIZE,
    /// The largest launch, for a built-in kernel or on a custom device only: three `usize`.
    GlobalWorkSize = sys::CL_KERNEL_GLOBAL_WORK_SIZE,
}

fn unknown(constant: u32) -> Error {
    invalid(
        "work-group query",
        format!("OpenCL has none with the constant {constant:#x}"),
    )
}
