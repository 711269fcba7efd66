//! How a device divides a kernel's groups into sub-groups.

use std::ptr;

use crate::error::invalid;
use crate::{KernelOnDevice, Result, Version, call, sys};

/// Each of these is [`Error::Unsupported`](crate::Error::Unsupported) on a device without sub-groups.
impl KernelOnDevice {
    /// The size of the largest sub-group in a group of `local` items, given in one to three dimensions.
    pub fn max_sub_group_size(&self, local: &[usize]) -> Result<usize> {
        self.ask_for_group(sys::CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, local)
    }

    /// The number of sub-groups in a group of `local` items, given in one to three dimensions.
    pub fn sub_group_count(&self, local: &[usize]) -> Result<usize> {
        self.ask_for_group(sys::CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, local)
    }

    /// A group size that gives `count` whole sub-groups, or `None` if there is none.
    pub fn local_size_for_sub_group_count(&self, count: usize) -> Result<Option<[usize; 3]>> {
        let local = self.ask_sub_groups(sys::CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, &[count])?;
        Ok((!local.contains(&0)).then_some(local))
    }

    /// The most sub-groups that one group of this kernel can have.
    pub fn max_num_sub_groups(&self) -> Result<usize> {
        self.ask_sub_groups(sys::CL_KERNEL_MAX_NUM_SUB_GROUPS, &[])
            .map(|[count]| count)
    }

    /// The number of sub-groups that the kernel requires, or zero if it requires none.
    pub fn compile_num_sub_groups(&self) -> Result<usize> {
        self.ask_sub_groups(sys::CL_KERNEL_COMPILE_NUM_SUB_GROUPS, &[])
            .map(|[count]| count)
    }

    fn ask_for_group(&self, query: u32, local: &[usize]) -> Result<usize> {
        if !(1..=3).contains(&local.len()) || local.contains(&0) {
            return Err(invalid(
                "group size",
                format!("{local:?} is not one to three sizes above zero"),
            ));
        }
        self.ask_sub_groups(query, local).map(|[answer]| answer)
    }

    fn ask_sub_groups<const N: usize>(&self, query: u32, input: &[usize]) -> Result<[usize; N]> {
        const WHAT: &str = "a sub-group query";
        self.check_device()?;
        self.device.require(Version::new(2, 1), WHAT)?;
        self.device
            .require_that(self.device.max_num_sub_groups()? > 0, WHAT, "sub-groups")?;
        let pointer = if input.is_empty() {
            ptr::null()
        } else {
            input.as_ptr()
        };
        let mut answer = [0; N];
        // SAFETY: `self` keeps the kernel and its device alive, and each size is that of the array beside it.
        unsafe {
            call!(clGetKernelSubGroupInfo(
                self.kernel.as_raw(),
                self.device.as_raw(),
                query,
                size_of_val(input),
                pointer.cast(),
                size_of_val(&answer),
                answer.as_mut_ptr().cast(),
                ptr::null_mut(),
            ))
        }?;
        Ok(answer)
    }
}
