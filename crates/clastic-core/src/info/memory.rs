//! The queries that buffers, images and pipes answer.

use super::{BufferFlagsInfo, MemObjectType, Need, OclInfo, Reply, Source, info};
use crate::driver::Unwrapped;
use crate::error::{foreign_context, invalid};
use crate::{Buffer, Context, DeviceCopy, Image, ImageFormat, Pipe, Result, call, function, sys};

/// What the memory object `raw` is, if it belongs to `context`.
///
/// # Safety
/// `raw` is live.
pub(crate) unsafe fn mem_type_in(context: &Context, raw: sys::cl_mem) -> Result<MemObjectType> {
    let getter = function!(clGetMemObjectInfo)?;
    // SAFETY: the caller vouches for the handle.
    let memory = unsafe { Unwrapped::new(raw, getter) };
    if memory.get::<sys::cl_context>(sys::CL_MEM_CONTEXT)? != context.as_raw() {
        return Err(foreign_context("the memory object"));
    }
    memory.get(sys::CL_MEM_TYPE)
}

/// # Safety
/// `raw` is null or a live memory object of `kind`, where `IMAGE2D` stands for any image.
unsafe fn ask(raw: sys::cl_mem, kind: MemObjectType, query: u32, reply: Reply) -> Result<()> {
    if raw.is_null() {
        return Err(invalid(
            "info query",
            "an empty buffer or a graph's temp has no driver object to ask",
        ));
    }
    let Reply {
        size,
        value,
        size_ret,
    } = reply;
    // SAFETY: the caller vouches for the object, and a `Reply` is valid for one call.
    unsafe {
        match (kind, query) {
            (MemObjectType::PIPE, sys::CL_PIPE_PACKET_SIZE..=sys::CL_PIPE_PROPERTIES) => {
                call!(clGetPipeInfo(raw, query, size, value, size_ret))
            }
            (MemObjectType::IMAGE2D, sys::CL_IMAGE_FORMAT..=sys::CL_IMAGE_NUM_SAMPLES) => {
                call!(clGetImageInfo(raw, query, size, value, size_ret))
            }
            _ => call!(clGetMemObjectInfo(raw, query, size, value, size_ret)),
        }
    }
}

/// Gives a memory object the queries that all have, and then its own rows.
macro_rules! memory_info {
    ($object:ty $(where $element:ident)?: $kind:ident, |$this:ident| $raw:expr; $($rows:tt)*) => {
        impl$(<$element: DeviceCopy>)? OclInfo for $object {
            type Param = sys::cl_mem_info;
        }

        impl$(<$element: DeviceCopy>)? Source for $object {
            fn ask(&self, query: u32, reply: Reply) -> Result<()> {
                let $this = self;
                // SAFETY: `self` keeps its object alive, and is of this kind.
                unsafe { ask($raw, MemObjectType::$kind, query, reply) }
            }

            fn meet(&self, need: Need, what: &str) -> Result<()> {
                self.context().meet(need, what)
            }
        }

        info! {
            $object $(where $element)?:
            /// What kind of memory object it is.
            mem_type: MemObjectType = CL_MEM_TYPE;
            /// The flags that it was created with.
            flags: BufferFlagsInfo = CL_MEM_FLAGS;
            /// The bytes in the driver's object, which may be more than were asked for.
            mem_size: usize = CL_MEM_SIZE;
            /// The host memory that other code created it over, or null.
            host_ptr: *mut std::ffi::c_void = CL_MEM_HOST_PTR;
            /// Whether that host memory is shared virtual memory.
            uses_svm_pointer: bool = CL_MEM_USES_SVM_POINTER, since 2.0;
            /// The memory object that it lies over or is a part of, or null.
            associated_memobject: sys::cl_mem = CL_MEM_ASSOCIATED_MEMOBJECT;
            /// Where a sub-buffer starts in that object, in bytes.
            offset: usize = CL_MEM_OFFSET;
            /// The property list that it was created with: empty unless other code created it.
            properties: Vec<u64> = CL_MEM_PROPERTIES, since 3.0;
            /// The driver's count of maps, which is stale at once and serves only for debugging.
            map_count: u32 = CL_MEM_MAP_COUNT;
            /// The driver's count of references, which is stale at once and serves only to find leaks.
            reference_count: u32 = CL_MEM_REFERENCE_COUNT;
            $($rows)*
        }
    };
}

memory_info! {
    Buffer<T> where T: BUFFER, |buffer| buffer.allocation().raw();
}

memory_info! {
    Image: IMAGE2D, |image| image.raw();
    /// The format as the driver has it.
    image_format: ImageFormat = CL_IMAGE_FORMAT;
    /// The bytes in one pixel.
    element_size: usize = CL_IMAGE_ELEMENT_SIZE;
    /// The bytes from one row to the next, on the device.
    row_pitch: usize = CL_IMAGE_ROW_PITCH;
    /// The bytes from one plane or layer to the next on the device, or zero if there is only one.
    slice_pitch: usize = CL_IMAGE_SLICE_PITCH;
    /// The width in pixels.
    width: usize = CL_IMAGE_WIDTH;
    /// The height in pixels, or zero for a 1D image.
    height: usize = CL_IMAGE_HEIGHT;
    /// The depth in pixels, or zero unless the image is 3D.
    depth: usize = CL_IMAGE_DEPTH;
    /// The number of layers, or zero unless the image is an array.
    array_size: usize = CL_IMAGE_ARRAY_SIZE;
    /// The buffer that it lies over, or null.
    buffer: sys::cl_mem = CL_IMAGE_BUFFER;
    /// The number of mip-map levels: zero unless other code created it.
    num_mip_levels: u32 = CL_IMAGE_NUM_MIP_LEVELS;
    /// The number of samples in a pixel: zero unless other code created it.
    num_samples: u32 = CL_IMAGE_NUM_SAMPLES;
}

memory_info! {
    Pipe<T> where T: PIPE, |pipe| pipe.as_raw();
    /// The bytes in one packet.
    packet_size: u32 = CL_PIPE_PACKET_SIZE;
    /// The most packets that it holds.
    max_packets: u32 = CL_PIPE_MAX_PACKETS;
    /// The pipe's own property list: empty unless other code created it.
    pipe_properties: Vec<isize> = CL_PIPE_PROPERTIES, since 3.0;
}
