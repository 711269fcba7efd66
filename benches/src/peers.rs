//! Sets `ocl` and `opencl3` up on the device that Clastic chose.

use anyhow::{Result, anyhow};
use clastic::Device;
use opencl3::command_queue::CommandQueue;
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR};
use opencl3::types::CL_BLOCKING;

/// A context and a queue of `ocl`.
pub(crate) struct Ocl {
    pub(crate) context: ocl::Context,
    pub(crate) queue: ocl::Queue,
}

impl Ocl {
    pub(crate) fn new(device: &Device) -> Result<Self> {
        // SAFETY: these are a live platform and its root device, and `ocl` links the library that Clastic opens.
        let (platform, device) = unsafe {
            (
                ocl::core::PlatformId::from_raw(device.platform()?.as_raw()),
                ocl::core::DeviceId::from_raw(device.as_raw()),
            )
        };
        let device = ocl::Device::from(device);
        let context = ocl::Context::builder()
            .platform(platform.into())
            .devices(device)
            .build()?;
        let queue = ocl::Queue::new(&context, device, None)?;
        Ok(Self { context, queue })
    }

    pub(crate) fn program(&self, source: &str) -> Result<ocl::Program> {
        Ok(ocl::Program::builder()
            .src(source)
            .devices(self.queue.device())
            .build(&self.context)?)
    }

    pub(crate) fn buffer<T: ocl::OclPrm>(&self, data: &[T]) -> Result<ocl::Buffer<T>> {
        Ok(ocl::Buffer::builder()
            .queue(self.queue.clone())
            .len(data.len())
            .copy_host_slice(data)
            .build()?)
    }

    pub(crate) fn read<T: ocl::OclPrm>(&self, buffer: &ocl::Buffer<T>) -> Result<Vec<T>> {
        let mut data = vec![T::default(); buffer.len()];
        buffer.read(&mut data).queue(&self.queue).enq()?;
        Ok(data)
    }
}

/// A context and a queue of `opencl3`.
pub(crate) struct Opencl3 {
    pub(crate) context: opencl3::context::Context,
    pub(crate) queue: CommandQueue,
}

impl Opencl3 {
    pub(crate) fn new(device: &Device) -> Result<Self> {
        let context = opencl3::context::Context::from_device(&device.as_raw().into())?;
        let queue = CommandQueue::create_default(&context, 0)?;
        Ok(Self { context, queue })
    }

    pub(crate) fn program(&self, source: &str) -> Result<opencl3::program::Program> {
        opencl3::program::Program::create_and_build_from_source(&self.context, source, "")
            .map_err(|log| anyhow!(log))
    }

    pub(crate) fn buffer<T: Copy>(&self, data: &[T]) -> Result<Buffer<T>> {
        let host = data.as_ptr().cast_mut().cast();
        // SAFETY: the driver copies that many elements from `host` before it returns.
        Ok(unsafe { Buffer::create(&self.context, CL_MEM_COPY_HOST_PTR, data.len(), host) }?)
    }

    pub(crate) fn read<T: clastic::DeviceCopy + Default>(
        &self,
        buffer: &Buffer<T>,
        length: usize,
    ) -> Result<Vec<T>> {
        let mut data = vec![T::default(); length];
        // SAFETY: the read blocks, and any bytes make a `T`.
        unsafe {
            self.queue
                .enqueue_read_buffer(buffer, CL_BLOCKING, 0, &mut data, &[])
        }?;
        Ok(data)
    }
}
