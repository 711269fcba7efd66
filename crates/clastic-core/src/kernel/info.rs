//! The queries about a kernel, one of its arguments, or the kernel on one device.

use crate::driver::{Owned, kind};
use crate::error::{foreign_context, invalid};
use crate::info::{Reply, Source, info};
use crate::{
    ArgAccessQualifier, ArgAddressQualifier, ArgTypeQualifier, Device, DeviceType, Kernel,
    KernelWorkGroupInfo, OclInfo, Result, call, sys,
};

/// A kernel whose signature may not have been read yet.
pub(super) struct RawKernel(pub Owned<kind::Kernel>);

pub(super) struct RawArgument<'a> {
    pub kernel: &'a RawKernel,
    pub index: u32,
}

/// The driver's own view of one argument, from [`Kernel::arg_info`].
#[derive(Clone, Debug)]
pub struct KernelArgInfo {
    kernel: Kernel,
    index: u32,
}

/// A kernel on one device, from [`Kernel::on`]. It answers [`KernelWorkGroupInfo`] and sub-group queries.
#[derive(Clone, Debug)]
pub struct KernelOnDevice {
    pub(super) kernel: Kernel,
    pub(super) device: Device,
}

impl Kernel {
    /// The kernel's limits and needs on one of its program's devices.
    pub fn on(&self, device: &Device) -> KernelOnDevice {
        KernelOnDevice {
            kernel: self.clone(),
            device: device.clone(),
        }
    }

    /// Queries about argument number `index`.
    ///
    /// [`parameters`](Self::parameters) has the same answers, and keeps them where the driver has none for a
    /// program from the cache.
    pub fn arg_info(&self, index: usize) -> Result<KernelArgInfo> {
        let count = self.parameters().len();
        if index >= count {
            let reason = format!(
                "kernel `{}` has {count} parameters, numbered from 0, so there is no number {index}",
                self.name()
            );
            return Err(invalid("argument index", reason));
        }
        Ok(KernelArgInfo {
            kernel: self.clone(),
            index: index as u32,
        })
    }
}

impl KernelOnDevice {
    /// Drivers do not all check the device before they use it.
    pub(super) fn check_device(&self) -> Result<()> {
        match self.kernel.context_ref().devices().contains(&self.device) {
            true => self.kernel.program().check_device(&self.device),
            false => Err(foreign_context(format!(
                "kernel `{}`, asked about `{}`,",
                self.kernel.name(),
                self.device
            ))),
        }
    }
}

impl OclInfo for Kernel {
    type Param = sys::cl_kernel_info;
}

impl OclInfo for KernelArgInfo {
    type Param = sys::cl_kernel_arg_info;
}

impl OclInfo for KernelOnDevice {
    type Param = KernelWorkGroupInfo;
}

impl Source for RawKernel {
    fn ask(&self, query: u32, reply: Reply) -> Result<()> {
        let Reply {
            size,
            value,
            size_ret,
        } = reply;
        // SAFETY: `self` keeps the kernel alive, and a `Reply` is valid for one call.
        unsafe { call!(clGetKernelInfo(self.0.raw(), query, size, value, size_ret)) }
    }
}

impl Source for RawArgument<'_> {
    fn ask(&self, query: u32, reply: Reply) -> Result<()> {
        let Reply {
            size,
            value,
            size_ret,
        } = reply;
        let kernel = self.kernel.0.raw();
        // SAFETY: `self` keeps the kernel alive, and a `Reply` is valid for one call.
        unsafe {
            call!(clGetKernelArgInfo(
                kernel, self.index, query, size, value, size_ret
            ))
        }
    }
}

impl Source for Kernel {
    fn ask(&self, query: u32, reply: Reply) -> Result<()> {
        self.raw().ask(query, reply)
    }
}

impl Source for KernelArgInfo {
    fn ask(&self, query: u32, reply: Reply) -> Result<()> {
        RawArgument {
            kernel: self.kernel.raw(),
            index: self.index,
        }
        .ask(query, reply)
    }
}

impl Source for KernelOnDevice {
    fn ask(&self, query: u32, reply: Reply) -> Result<()> {
        self.check_device()?;
        if query == sys::CL_KERNEL_GLOBAL_WORK_SIZE {
            let applies = self.kernel.program().is_built_in()
                || self.device.device_type()?.contains(DeviceType::CUSTOM);
            self.device.require_that(
                applies,
                "CL_KERNEL_GLOBAL_WORK_SIZE",
                "a built-in kernel or a custom device",
            )?;
        }
        let Reply {
            size,
            value,
            size_ret,
        } = reply;
        let (kernel, device) = (self.kernel.as_raw(), self.device.as_raw());
        // SAFETY: `self` keeps the kernel and its device alive, and a `Reply` is valid for one call.
        unsafe {
            call!(clGetKernelWorkGroupInfo(
                kernel, device, query, size, value, size_ret
            ))
        }
    }
}

info! {
    Kernel:
    /// The name that the driver knows it by, which on PoCL is not always its [`name`](Self::name).
    function_name: String = CL_KERNEL_FUNCTION_NAME;
    /// How many arguments it takes.
    num_args: u32 = CL_KERNEL_NUM_ARGS;
    /// The driver's count of references, for finding leaks.
    reference_count: u32 = CL_KERNEL_REFERENCE_COUNT;
}

info! {
    KernelArgInfo:
    /// The parameter's name.
    name: String = CL_KERNEL_ARG_NAME;
    /// Its type, without qualifiers.
    type_name: String = CL_KERNEL_ARG_TYPE_NAME;
    /// The address space that it is in or points to.
    address_qualifier: ArgAddressQualifier = CL_KERNEL_ARG_ADDRESS_QUALIFIER;
    /// What the kernel may do with it, if it is an image or a pipe.
    access_qualifier: ArgAccessQualifier = CL_KERNEL_ARG_ACCESS_QUALIFIER;
    /// Whether it is `const`, `restrict`, `volatile` or a pipe.
    type_qualifier: ArgTypeQualifier = CL_KERNEL_ARG_TYPE_QUALIFIER;
}

info! {
    KernelOnDevice:
    /// The largest group that the driver promises to run. Some run larger ones too.
    work_group_size: usize = CL_KERNEL_WORK_GROUP_SIZE;
    /// The kernel's `reqd_work_group_size`, or zeros if it has none.
    compile_work_group_size: [usize; 3] = CL_KERNEL_COMPILE_WORK_GROUP_SIZE;
    /// Bytes of local memory that a group uses, with the local arguments of the last launch.
    local_mem_size: u64 = CL_KERNEL_LOCAL_MEM_SIZE;
    /// What the group size should be a multiple of.
    preferred_work_group_size_multiple: usize = CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE;
    /// Bytes of private memory that a work-item uses.
    private_mem_size: u64 = CL_KERNEL_PRIVATE_MEM_SIZE;
    /// The largest launch. Only built-in kernels and custom devices have one.
    global_work_size: [usize; 3] = CL_KERNEL_GLOBAL_WORK_SIZE;
}
