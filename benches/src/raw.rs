//! OpenCL as a C program calls it: the baseline. These wrappers only check the status and release the handles.

use std::ffi::{CString, c_void};
use std::marker::PhantomData;
use std::ptr::{null, null_mut};

use anyhow::{Result, ensure};
use clastic::sys::{self, *};
use clastic::{Device, DeviceCopy};

/// The OpenCL function `$name`.
macro_rules! function {
    ($name:ident) => {
        clastic::sys::library()?
            .$name
            .ok_or_else(|| anyhow::anyhow!(concat!(stringify!($name), " is missing")))?
    };
}

/// Calls an OpenCL function that returns a status, and returns early if it fails.
macro_rules! call {
    ($name:ident($($argument:expr),*)) => {
        $crate::raw::check(stringify!($name), $crate::raw::function!($name)($($argument),*))?
    };
}

/// Calls an OpenCL function whose last argument receives the status, and returns early if it fails.
macro_rules! create {
    ($name:ident($($argument:expr),*)) => {{
        let mut status = 0;
        let created = $crate::raw::function!($name)($($argument,)* &mut status);
        $crate::raw::check(stringify!($name), status)?;
        created
    }};
}

#[allow(unused_imports)]
pub(crate) use {call, create, function};

#[inline]
pub(crate) fn check(function: &str, status: cl_int) -> Result<()> {
    ensure!(status == CL_SUCCESS, "{function} returned {status}");
    Ok(())
}

/// A handle that is released when dropped.
pub(crate) struct Owned {
    pub(crate) handle: *mut c_void,
    release: unsafe extern "C" fn(*mut c_void) -> cl_int,
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: this value holds one reference, and `release` is the function for its kind.
        unsafe { (self.release)(self.handle) };
    }
}

pub(crate) struct Context {
    pub(crate) context: Owned,
    device: Device,
}

pub(crate) struct Queue {
    pub(crate) queue: Owned,
    enqueue_kernel: <sys::cl_function_types::clEnqueueNDRangeKernel_t as IntoIterator>::Item,
}

pub(crate) struct Program(Owned);

pub(crate) struct Kernel {
    kernel: Owned,
    set_argument: <sys::cl_function_types::clSetKernelArg_t as IntoIterator>::Item,
}

pub(crate) struct Buffer<T> {
    pub(crate) memory: Owned,
    length: usize,
    element: PhantomData<T>,
}

impl Context {
    pub(crate) fn new(device: &Device) -> Result<Self> {
        // SAFETY: the list holds one live device.
        let handle = unsafe {
            create!(clCreateContext(
                null(),
                1,
                &device.as_raw(),
                None,
                null_mut()
            ))
        };
        Ok(Self {
            context: Owned {
                handle,
                release: function!(clReleaseContext),
            },
            device: device.clone(),
        })
    }

    pub(crate) fn queue(&self) -> Result<Queue> {
        // SAFETY: the device is the context's.
        let handle = unsafe {
            create!(clCreateCommandQueue(
                self.context.handle,
                self.device.as_raw(),
                0
            ))
        };
        Ok(Queue {
            queue: Owned {
                handle,
                release: function!(clReleaseCommandQueue),
            },
            enqueue_kernel: function!(clEnqueueNDRangeKernel),
        })
    }

    pub(crate) fn program(&self, source: &str, options: &str) -> Result<Program> {
        let (source, options) = (CString::new(source)?, CString::new(options)?);
        // SAFETY: there is one string, and it ends in NUL.
        let handle = unsafe {
            create!(clCreateProgramWithSource(
                self.context.handle,
                1,
                &mut source.as_ptr(),
                null()
            ))
        };
        let program = Program(Owned {
            handle,
            release: function!(clReleaseProgram),
        });
        // SAFETY: the program is live, and the options end in NUL.
        unsafe {
            call!(clBuildProgram(
                handle,
                0,
                null(),
                options.as_ptr(),
                None,
                null_mut()
            ))
        };
        Ok(program)
    }

    pub(crate) fn buffer<T: DeviceCopy>(&self, data: &[T]) -> Result<Buffer<T>> {
        let (size, host) = (size_of_val(data), data.as_ptr().cast_mut().cast());
        // SAFETY: the driver copies `size` bytes from `host` before it returns.
        let handle = unsafe {
            create!(clCreateBuffer(
                self.context.handle,
                CL_MEM_COPY_HOST_PTR,
                size,
                host
            ))
        };
        Ok(Buffer {
            memory: Owned {
                handle,
                release: function!(clReleaseMemObject),
            },
            length: data.len(),
            element: PhantomData,
        })
    }
}

/// Something that `clSetKernelArg` takes.
pub(crate) trait Argument {
    fn size_and_address(&self) -> (usize, *const c_void);
}

impl<T: DeviceCopy> Argument for T {
    fn size_and_address(&self) -> (usize, *const c_void) {
        (size_of::<T>(), std::ptr::from_ref(self).cast())
    }
}

impl<T> Argument for Buffer<T> {
    fn size_and_address(&self) -> (usize, *const c_void) {
        (size_of::<cl_mem>(), (&raw const self.memory.handle).cast())
    }
}

impl Program {
    /// A kernel with its first arguments set.
    ///
    /// # Safety
    ///
    /// As for [`Kernel::set`].
    pub(crate) unsafe fn kernel(&self, name: &str, arguments: &[&dyn Argument]) -> Result<Kernel> {
        let name = CString::new(name)?;
        // SAFETY: the program is built, and the name ends in NUL.
        let handle = unsafe { create!(clCreateKernel(self.0.handle, name.as_ptr())) };
        let kernel = Kernel {
            kernel: Owned {
                handle,
                release: function!(clReleaseKernel),
            },
            set_argument: function!(clSetKernelArg),
        };
        for (index, argument) in (0..).zip(arguments) {
            // SAFETY: the caller vouches for the argument.
            unsafe { kernel.set(index, *argument) }?;
        }
        Ok(kernel)
    }
}

impl Kernel {
    /// # Safety
    ///
    /// The argument must be of its parameter's kind.
    #[inline]
    pub(crate) unsafe fn set(&self, index: u32, argument: &(impl Argument + ?Sized)) -> Result<()> {
        let (size, address) = argument.size_and_address();
        // SAFETY: `address` points to `size` bytes, which the caller vouches for.
        check("clSetKernelArg", unsafe {
            (self.set_argument)(self.kernel.handle, index, size, address)
        })
    }
}

impl Queue {
    /// Launches without an event. With no `group`, the driver chooses.
    ///
    /// # Safety
    ///
    /// The kernel's buffers must be alive, and it must stay within them.
    #[inline]
    pub(crate) unsafe fn launch<const N: usize>(
        &self,
        kernel: &Kernel,
        size: [usize; N],
        group: Option<[usize; N]>,
    ) -> Result<()> {
        let (queue, kernel) = (self.queue.handle, kernel.kernel.handle);
        let group = group.as_ref().map_or(null(), |group| group.as_ptr());
        // SAFETY: both sizes have `N` dimensions, and the caller vouches for the kernel.
        let status = unsafe {
            (self.enqueue_kernel)(
                queue,
                kernel,
                N as u32,
                null(),
                size.as_ptr(),
                group,
                0,
                null(),
                null_mut(),
            )
        };
        check("clEnqueueNDRangeKernel", status)
    }

    pub(crate) fn read<T: DeviceCopy + Default>(&self, buffer: &Buffer<T>) -> Result<Vec<T>> {
        let mut data = vec![T::default(); buffer.length];
        let (queue, memory) = (self.queue.handle, buffer.memory.handle);
        let (size, host) = (size_of_val(&data[..]), data.as_mut_ptr().cast());
        // SAFETY: the read blocks, `host` has room for it, and any bytes make a `T`.
        unsafe {
            call!(clEnqueueReadBuffer(
                queue,
                memory,
                CL_TRUE,
                0,
                size,
                host,
                0,
                null(),
                null_mut()
            ))
        };
        Ok(data)
    }

    pub(crate) fn flush(&self) -> Result<()> {
        // SAFETY: the queue is live.
        unsafe { call!(clFlush(self.queue.handle)) };
        Ok(())
    }

    pub(crate) fn finish(&self) -> Result<()> {
        // SAFETY: the queue is live.
        unsafe { call!(clFinish(self.queue.handle)) };
        Ok(())
    }
}
