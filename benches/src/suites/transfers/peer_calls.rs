//! The cases' operations in `ocl` and `opencl3`.

use std::ptr::{null, null_mut};

use anyhow::Result;
use clastic::Device;
use opencl3::memory::{CL_MEM_READ_WRITE, ClMem};
use opencl3::types::CL_BLOCKING;

use super::library::{COUNT, Library, Memory};
use crate::peers::{Ocl, Opencl3};

pub(super) struct WithOcl {
    count: ocl::Kernel,
    ocl: Ocl,
}

impl WithOcl {
    pub(super) fn new(device: &Device) -> Result<Self> {
        let ocl = Ocl::new(device)?;
        let program = ocl.program(COUNT)?;
        let mut builder = ocl::Kernel::builder();
        builder
            .program(&program)
            .name("count")
            .queue(ocl.queue.clone());
        let count = builder.arg(None::<&ocl::Buffer<u32>>).arg(0u32).build()?;
        Ok(Self { count, ocl })
    }
}

impl Library for WithOcl {
    fn name(&self) -> &'static str {
        "ocl"
    }

    fn allocate(&self, len: usize) -> Result<Box<dyn Memory + '_>> {
        let buffer = ocl::Buffer::<u32>::builder()
            .queue(self.ocl.queue.clone())
            .len(len)
            .build()?;
        Ok(Box::new((self, buffer)))
    }

    fn finish(&self) -> Result<()> {
        Ok(self.ocl.queue.finish()?)
    }
}

impl Memory for (&WithOcl, ocl::Buffer<u32>) {
    fn write(&mut self, from: &[u32]) -> Result<()> {
        Ok(self.1.write(from).enq()?)
    }

    fn read(&self, to: &mut [u32]) -> Result<()> {
        Ok(self.1.read(to).enq()?)
    }

    fn count(&mut self, len: usize, first: u32) -> Result<()> {
        let count = &self.0.count;
        count.set_arg(0, &self.1)?;
        count.set_arg(1, first)?;
        // SAFETY: the buffer has at least `len` elements.
        Ok(unsafe { count.cmd().global_work_size(len).enq() }?)
    }
}

pub(super) struct WithOpencl3 {
    count: opencl3::kernel::Kernel,
    opencl3: Opencl3,
}

impl WithOpencl3 {
    pub(super) fn new(device: &Device) -> Result<Self> {
        let opencl3 = Opencl3::new(device)?;
        let count = opencl3::kernel::Kernel::create(&opencl3.program(COUNT)?, "count")?;
        Ok(Self { count, opencl3 })
    }
}

impl Library for WithOpencl3 {
    fn name(&self) -> &'static str {
        "opencl3"
    }

    fn allocate(&self, len: usize) -> Result<Box<dyn Memory + '_>> {
        // SAFETY: the flags call for no host pointer.
        let buffer = unsafe {
            opencl3::memory::Buffer::<u32>::create(
                &self.opencl3.context,
                CL_MEM_READ_WRITE,
                len,
                null_mut(),
            )
        }?;
        Ok(Box::new((self, buffer)))
    }

    fn finish(&self) -> Result<()> {
        Ok(self.opencl3.queue.finish()?)
    }
}

impl Memory for (&WithOpencl3, opencl3::memory::Buffer<u32>) {
    fn write(&mut self, from: &[u32]) -> Result<()> {
        // SAFETY: the call blocks.
        unsafe {
            self.0
                .opencl3
                .queue
                .enqueue_write_buffer(&mut self.1, CL_BLOCKING, 0, from, &[])
        }?;
        Ok(())
    }

    fn read(&self, to: &mut [u32]) -> Result<()> {
        // SAFETY: the call blocks.
        unsafe {
            self.0
                .opencl3
                .queue
                .enqueue_read_buffer(&self.1, CL_BLOCKING, 0, to, &[])
        }?;
        Ok(())
    }

    fn count(&mut self, len: usize, first: u32) -> Result<()> {
        let WithOpencl3 { count, opencl3 } = self.0;
        // SAFETY: the arguments are the kernel's, and the buffer has at least `len` elements.
        unsafe {
            count.set_arg(0, &self.1.get())?;
            count.set_arg(1, &first)?;
            opencl3
                .queue
                .enqueue_nd_range_kernel(count.get(), 1, null(), &len, null(), &[])?;
        }
        Ok(())
    }
}
