//! An allocation of shared virtual memory.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use crate::arg::{Arg, AsArg, MemoryArg, MemoryKind};
use crate::driver::Owned;
use crate::memory::{Allocation, Backing, Region, SubBuffer, byte_size};
use crate::{
    Context, Device, DeviceCopy, Error, Queue, Result, SVMCapabilities, Version, create, function,
    sys,
};

/// The largest pattern that a driver fills with, and the alignment that it gives by default.
pub(super) const LARGEST_TYPE: usize = 128;

/// Elements in shared virtual memory, which has the same address on the host and on the context's devices.
///
/// It is owned and ordered as a [`Buffer`](crate::Buffer) is, and goes wherever a kernel takes a global pointer. The
/// host reaches the elements only through [`Queue::map_svm`] and [`Queue::map_svm_mut`], so coarse-grained support is
/// enough.
///
/// The elements can hold addresses from [`as_ptr`](Self::as_ptr), as `u64`. A kernel that follows one must also be
/// given the allocation that it points into as an argument, which puts that on the device and in order; or see
/// [`Kernel::set_indirect_svm`](crate::Kernel::set_indirect_svm).
pub struct SvmBuffer<T> {
    /// A buffer over the same memory, for kernels that cannot be given the pointer. It is released first.
    object: Option<Arc<SubBuffer>>,
    allocation: Arc<Allocation>,
    len: usize,
    element: PhantomData<T>,
}

impl<T: DeviceCopy> SvmBuffer<T> {
    /// An allocation of `len` zeros.
    pub fn zeros(queue: &Queue, len: usize) -> Result<Self> {
        let buffer = Self::uninit(queue.context(), len)?;
        queue.fill_svm_bytes(buffer.region(), &[0])?;
        Ok(buffer)
    }

    /// An allocation that holds a copy of `values`.
    pub fn from_slice(queue: &Queue, values: &[T]) -> Result<Self> {
        let buffer = Self::uninit(queue.context(), values.len())?;
        queue.write_svm(buffer.region(), values)?;
        Ok(buffer)
    }

    fn uninit(context: &Context, len: usize) -> Result<Self> {
        context.shared().healthy()?;
        let mut limit = u64::MAX;
        for device in context.devices() {
            require_svm(device)?;
            limit = limit.min(device.max_mem_alloc_size()?);
        }
        let bytes = byte_size::<T>(context, len)?;
        if bytes as u64 > limit {
            return Err(Error::TooLarge {
                bytes: bytes as u128,
                limit,
            });
        }
        let backing = if bytes == 0 {
            Backing::None
        } else {
            Backing::Svm(allocate(context, bytes, align_of::<T>())?)
        };
        Self::adopt(context, backing, len)
    }

    fn adopt(context: &Context, backing: Backing, len: usize) -> Result<Self> {
        let bytes = byte_size::<T>(context, len)?;
        let allocation = Allocation::adopt(context.shared(), backing, bytes);
        let mut object = None;
        if bytes > 0 && context.shared().quirks().svm_pointers_leak_between_kernels {
            let (flags, start) = (sys::CL_MEM_USE_HOST_PTR, allocation.raw());
            // SAFETY: the memory is the context's, so the buffer has it as its storage. The new reference is ours.
            let raw = unsafe {
                Owned::adopt(create!(clCreateBuffer(
                    context.as_raw(),
                    flags,
                    bytes,
                    start
                ))?)
            };
            object = Some(allocation.child(raw));
        }
        Ok(Self {
            object,
            allocation,
            len,
            element: PhantomData,
        })
    }

    /// Takes over an allocation that other code made, and frees it when dropped.
    ///
    /// # Safety
    /// `raw` came from `clSVMAlloc` in `context`, holds `len` initialised elements, and is used by nothing else from
    /// now on.
    pub unsafe fn from_raw(context: &Context, raw: *mut T, len: usize) -> Result<Self> {
        Self::adopt(context, Backing::Svm(raw.expose_provenance()), len)
    }

    /// The address of the first element, on the host and on the devices; null if there is none.
    pub fn as_ptr(&self) -> *mut T {
        self.allocation.raw().cast()
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The context that it was made in.
    pub fn context(&self) -> Context {
        self.allocation.context().handle()
    }

    pub(super) fn region(&self) -> Region<'_> {
        Region::whole(&self.allocation)
    }
}

pub(super) fn require_svm(device: &Device) -> Result<()> {
    const WHAT: &str = "shared virtual memory";
    device.require(Version::new(2, 0), WHAT)?;
    let met = device
        .svm_capabilities()?
        .contains(SVMCapabilities::COARSE_GRAIN_BUFFER);
    device.require_that(met, WHAT, "COARSE_GRAIN_BUFFER among its SVM capabilities")
}

/// The exposed address of new memory.
fn allocate(context: &Context, bytes: usize, align: usize) -> Result<usize> {
    let (function, flags) = (function!(clSVMAlloc)?, sys::CL_MEM_READ_WRITE);
    let align = if align > LARGEST_TYPE {
        align as u32
    } else {
        0
    };
    // SAFETY: the context is live, and its devices have shared virtual memory.
    let attempt = || unsafe { function(context.as_raw(), flags, bytes, align) };
    let address = match attempt().expose_provenance() {
        0 if context.pool().trim() > 0 => attempt().expose_provenance(),
        address => address,
    };
    // The function gives no reason.
    let refused = Error::Driver {
        function: "clSVMAlloc",
        code: sys::CL_MEM_OBJECT_ALLOCATION_FAILURE,
    };
    if address == 0 {
        Err(refused)
    } else {
        Ok(address)
    }
}

impl<T: DeviceCopy> AsArg for SvmBuffer<T> {
    #[inline]
    fn arg(&self, mutable: bool) -> Arg<'_> {
        Arg::Memory(MemoryArg {
            region: self.region(),
            object: self.object.as_ref(),
            element: T::TYPE,
            kind: MemoryKind::Svm,
            mutable,
        })
    }
}

impl<T: DeviceCopy> fmt::Debug for SvmBuffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SvmBuffer<{}>", T::TYPE)?;
        f.debug_struct("")
            .field("address", &self.as_ptr())
            .field("len", &self.len)
            .finish()
    }
}
