//! The few OpenCL calls that these tests make.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use clastic_sys::*;

/// Calls an OpenCL function.
macro_rules! cl {
    ($function:ident($($argument:expr),*)) => {{
        let function = clastic_sys::library().unwrap().$function.unwrap();
        // SAFETY: these tests pass live handles, and pointers to locals of the stated size that outlive the command.
        unsafe { function($($argument),*) }
    }};
}
pub(crate) use cl;

pub fn platforms() -> Vec<cl_platform_id> {
    let (mut platforms, mut count) = ([null_mut(); 16], 0);
    cl!(clGetPlatformIDs(16, platforms.as_mut_ptr(), &mut count));
    platforms[..count as usize].to_vec()
}

pub fn first_device(platform: cl_platform_id) -> Result<cl_device_id, cl_int> {
    let mut device = null_mut();
    match cl!(clGetDeviceIDs(
        platform,
        CL_DEVICE_TYPE_ALL,
        1,
        &mut device,
        null_mut()
    )) {
        CL_SUCCESS => Ok(device),
        code => Err(code),
    }
}

pub struct Session {
    pub device: cl_device_id,
    pub context: cl_context,
    pub queue: cl_command_queue,
}

impl Session {
    pub fn new() -> Self {
        let device = platforms()
            .into_iter()
            .find_map(|platform| first_device(platform).ok())
            .unwrap();
        let context = cl!(clCreateContext(
            null(),
            1,
            &device,
            None,
            null_mut(),
            null_mut()
        ));
        let queue = cl!(clCreateCommandQueue(context, device, 0, null_mut()));
        Self {
            device,
            context,
            queue,
        }
    }

    pub fn buffer(&self, flags: cl_mem_flags, size: usize) -> Result<cl_mem, cl_int> {
        let mut code = 0;
        let buffer = cl!(clCreateBuffer(
            self.context,
            flags,
            size,
            null_mut(),
            &mut code
        ));
        if buffer.is_null() {
            Err(code)
        } else {
            Ok(buffer)
        }
    }

    pub fn fill(&self, buffer: cl_mem, byte: u8) -> cl_int {
        let pattern = (&raw const byte).cast();
        cl!(clEnqueueFillBuffer(
            self.queue,
            buffer,
            pattern,
            1,
            0,
            1,
            0,
            null(),
            null_mut()
        ))
    }

    pub fn read(&self, buffer: cl_mem) -> (u8, cl_event) {
        let (mut byte, mut event) = (0u8, null_mut());
        let host = (&raw mut byte).cast();
        let status = cl!(clEnqueueReadBuffer(
            self.queue,
            buffer,
            CL_TRUE,
            0,
            1,
            host,
            0,
            null(),
            &mut event
        ));
        assert_eq!(status, CL_SUCCESS);
        (byte, event)
    }

    pub fn device_info(&self, param: cl_device_info) -> Result<Vec<u8>, cl_int> {
        let (mut bytes, mut size) = ([0u8; 1024], 0);
        let value: *mut c_void = bytes.as_mut_ptr().cast();
        match cl!(clGetDeviceInfo(self.device, param, 1024, value, &mut size)) {
            CL_SUCCESS => Ok(bytes[..size].to_vec()),
            code => Err(code),
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        cl!(clFinish(self.queue));
        cl!(clReleaseCommandQueue(self.queue));
        cl!(clReleaseContext(self.context));
    }
}
