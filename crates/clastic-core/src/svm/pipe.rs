//! Pipes.

use std::marker::PhantomData;
use std::sync::Arc;
use std::{fmt, ptr};

use crate::arg::{Arg, AsArg, MemoryArg, MemoryKind};
use crate::driver::{Owned, Unwrapped, kind};
use crate::error::invalid;
use crate::info::mem_type_in;
use crate::memory::{Allocation, Backing, Region};
use crate::{Context, DeviceCopy, MemObjectType, Result, Version, create, function, sys};

/// A first-in, first-out store of packets that kernels write and read. The host cannot reach the packets.
///
/// Reading changes a pipe, so every launch that takes one is ordered as a write. Kernels that use pipes need OpenCL C
/// 2.0 or later.
pub struct Pipe<T> {
    allocation: Arc<Allocation>,
    packet: PhantomData<T>,
}

impl<T: DeviceCopy> Pipe<T> {
    /// An empty pipe with room for `capacity` packets.
    pub fn new(context: &Context, capacity: usize) -> Result<Self> {
        context.shared().healthy()?;
        let (size, mut room) = (size_of::<T>() as u64, u64::from(u32::MAX));
        for device in context.devices() {
            device.require(Version::new(2, 0), "a pipe")?;
            let met = device.version()? < Version::new(3, 0) || device.pipe_support()?;
            device.require_that(met, "a pipe", "pipe support")?;
            let largest = device.pipe_max_packet_size()?;
            if !(1..=largest.into()).contains(&size) {
                let reason = format!(
                    "{} has {size} bytes, and `{device}` takes packets of 1 to {largest}",
                    T::TYPE
                );
                return Err(invalid("pipe", reason));
            }
            room = room.min(device.max_mem_alloc_size()? / size);
        }
        if !(1..=room).contains(&(capacity as u64)) {
            return Err(invalid(
                "pipe",
                format!(
                    "it can hold 1 to {room} packets of {}, not {capacity}",
                    T::TYPE
                ),
            ));
        }
        // SAFETY: the context's devices have pipes of this size, and the new reference is ours.
        let raw = unsafe {
            Owned::adopt(create!(clCreatePipe(
                context.as_raw(),
                0,
                size as u32,
                capacity as u32,
                ptr::null()
            ))?)
        };
        Ok(Self::around(context, raw, capacity))
    }

    /// Wraps a pipe that other code created. The caller keeps its own reference.
    ///
    /// # Safety
    /// `raw` is a live memory object. Launches on it that do not go through this `Pipe` must be ordered against those
    /// that do.
    pub unsafe fn from_raw(context: &Context, raw: sys::cl_mem) -> Result<Self> {
        // SAFETY: the caller vouches for the handle.
        let (owned, kind) = unsafe { (Owned::retain(raw)?, mem_type_in(context, raw)?) };
        if kind != MemObjectType::PIPE {
            return Err(invalid("pipe", format!("the handle is a {kind:?}")));
        }
        let getter = function!(clGetPipeInfo)?;
        // SAFETY: the handle is a live pipe.
        let pipe = unsafe { Unwrapped::new(raw, getter) };
        let size = pipe.get::<u32>(sys::CL_PIPE_PACKET_SIZE)? as usize;
        if size != size_of::<T>() {
            return Err(invalid(
                "pipe",
                format!(
                    "its packets have {size} bytes, and {} has {}",
                    T::TYPE,
                    size_of::<T>()
                ),
            ));
        }
        Ok(Self::around(
            context,
            owned,
            pipe.get::<u32>(sys::CL_PIPE_MAX_PACKETS)? as usize,
        ))
    }

    fn around(context: &Context, raw: Owned<kind::Mem>, capacity: usize) -> Self {
        let allocation = Allocation::adopt(
            context.shared(),
            Backing::Mem(raw),
            capacity.saturating_mul(size_of::<T>()),
        );
        Self {
            allocation,
            packet: PhantomData,
        }
    }

    /// The driver's handle, valid while this pipe is.
    pub fn as_raw(&self) -> sys::cl_mem {
        self.allocation.raw()
    }

    /// The context that it was made in.
    pub fn context(&self) -> Context {
        self.allocation.context().handle()
    }
}

impl<T: DeviceCopy> AsArg for Pipe<T> {
    #[inline]
    fn arg(&self, _mutable: bool) -> Arg<'_> {
        let region = Region::whole(&self.allocation);
        Arg::Memory(MemoryArg {
            region,
            object: None,
            element: T::TYPE,
            kind: MemoryKind::Pipe,
            mutable: true,
        })
    }
}

impl<T: DeviceCopy> fmt::Debug for Pipe<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Pipe<{}>({:?})", T::TYPE, self.as_raw())
    }
}
