//! Device memory with no element type: what buffers, images and plans hold, and what commands are ordered by.

use std::any::Any;
use std::ffi::c_void;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, MutexGuard};
use std::{fmt, mem, ptr};

use super::storage::{Backing, Storage, SubBuffer};
use super::{Reserve, enqueue_fill};
use crate::context::ContextRef;
use crate::driver::{Owned, Unwrapped, kind};
use crate::error::{foreign_context, invalid, is_out_of_memory};
use crate::lock::Mutex;
use crate::order::{Command, Enqueue, Memory, Mode, Record, Stream, Touch, Tracked};
use crate::{Error, Result, enqueue, sys};

/// One piece of device memory, shared by a buffer's views and by the graphs that use it.
#[derive(Debug)]
pub struct Allocation {
    pub(super) storage: Storage,
    context: ContextRef,
    bytes: usize,
    /// Whether the storage goes to the pool afterwards.
    pooled: AtomicBool,
    stand_in: Option<StandIn>,
    label: Mutex<Option<String>>,
    /// If it lies in a user's vector: how to get that back.
    pub(crate) home: Mutex<Option<Box<dyn Any + Send>>>,
}

/// What an allocation says of itself if it has no memory, because the layer above will put some in its place.
#[derive(Clone, Copy, Debug)]
pub struct StandIn {
    /// The id of whatever will do so.
    pub owner: u64,
    /// Why a queue refuses it, as the rest of a sentence that starts with its name.
    pub refusal: &'static str,
}

impl Allocation {
    fn new(
        context: &ContextRef,
        storage: Storage,
        bytes: usize,
        pooled: bool,
        stand_in: Option<StandIn>,
    ) -> Arc<Self> {
        let (context, pooled) = (context.clone(), AtomicBool::new(pooled));
        Arc::new(Self {
            storage,
            context,
            bytes,
            pooled,
            stand_in,
            label: Mutex::default(),
            home: Mutex::default(),
        })
    }

    /// A buffer with any contents, from the pool if that has one which need not wait for another queue.
    pub fn uninit(stream: &Arc<Stream>, bytes: usize) -> Result<Arc<Self>> {
        let context = stream.context();
        context.healthy()?;
        if let Some(class) = context.pool().class_of(bytes) {
            let storage = match context.pool().take(class, stream) {
                Some(storage) => Ok(storage),
                None => create(context, sys::CL_MEM_READ_WRITE, class),
            };
            match storage {
                Ok(storage) => {
                    let device = stream.device().as_raw().addr();
                    return Ok(Self::new(
                        context,
                        Storage { device, ..storage },
                        bytes,
                        true,
                        None,
                    ));
                }
                // The exact size may fit where its class does not.
                Err(Error::TooLarge { .. } | Error::Invalid { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Self::exact(context, sys::CL_MEM_READ_WRITE, bytes)
    }

    /// A buffer that reads as zeros.
    pub fn zeroed(stream: &Arc<Stream>, bytes: usize) -> Result<Arc<Self>> {
        Self::uninit(stream, bytes).inspect(|allocation| allocation.zero_lazily(stream))
    }

    /// A buffer of its own, with any contents. The flags must not call for a host pointer.
    pub fn unpooled(
        context: &ContextRef,
        flags: sys::cl_mem_flags,
        bytes: usize,
    ) -> Result<Arc<Self>> {
        // Such memory may be used without being touched, so no command would end the reserve.
        Self::exact(context, flags, bytes).inspect(|allocation| allocation.record().reserve = None)
    }

    fn exact(context: &ContextRef, flags: sys::cl_mem_flags, bytes: usize) -> Result<Arc<Self>> {
        let storage = if bytes == 0 {
            Storage::new(Backing::None, 0)
        } else {
            create(context, flags, bytes)?
        };
        Ok(Self::new(context, storage, bytes, false, None))
    }

    /// Takes over memory that was made elsewhere: an image, a pipe, shared virtual memory or a foreign buffer.
    pub fn adopt(context: &ContextRef, backing: Backing, bytes: usize) -> Arc<Self> {
        Self::new(context, Storage::new(backing, bytes), bytes, false, None)
    }

    /// An allocation of this size that has no memory.
    pub fn standing_in(context: &ContextRef, stand_in: StandIn, bytes: usize) -> Result<Arc<Self>> {
        check_fits(context, bytes)?;
        Ok(Self::new(
            context,
            Storage::new(Backing::None, 0),
            bytes,
            false,
            Some(stand_in),
        ))
    }

    /// Takes over an object that was made over this memory.
    pub(crate) fn child(&self, raw: Owned<kind::Mem>) -> Arc<SubBuffer> {
        self.storage.child(raw)
    }

    /// Has the first command that would see the buffer's present contents fill it with zeros.
    pub(super) fn zero_lazily(&self, stream: &Arc<Stream>) {
        let mut record = self.record();
        record.unzeroed = (self.bytes > 0).then_some(0..self.bytes);
        record.stream = Arc::downgrade(stream);
    }

    /// A queue for a command that the library adds: the memory's latest, or a new one if that has been dropped.
    fn stream(&self) -> Result<Arc<Stream>> {
        let latest = self.record().stream.upgrade();
        latest.map_or_else(
            || Stream::create(&self.context, &self.context.devices()[0], false),
            Ok,
        )
    }

    /// Readies the memory for code that Clastic does not see: it is zeroed now if it is due, and never pooled.
    pub fn expose(&self) -> Result<()> {
        self.check_usable_in(&self.context)?;
        self.record().reserve = None;
        self.pooled.store(false, Ordering::Relaxed);
        if self.record().unzeroed.is_none() {
            return Ok(());
        }
        let stream = self.stream()?;
        let touch = self.touch(0..self.bytes, Mode::Write);
        let command = Command {
            batch: true,
            ..Command::new("zero")
        };
        // SAFETY: `submit` supplies the fields.
        stream
            .submit_for_event(command, [touch], |at| unsafe { at.nothing() })?
            .wait()
    }

    /// An id that no other driver object has had. Drivers reuse their handles' addresses.
    #[inline]
    pub fn id(&self) -> u64 {
        self.tracked().id
    }

    /// The `cl_mem`, or the address of shared virtual memory; null if the allocation is empty or a stand-in.
    #[inline]
    pub fn raw(&self) -> *mut c_void {
        self.storage.raw()
    }

    /// The size that was asked for. The driver's object may be larger.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The context that it was made in.
    #[inline]
    pub fn context(&self) -> &ContextRef {
        &self.context
    }

    /// The owner of a stand-in.
    pub fn owner(&self) -> Option<u64> {
        self.stand_in.map(|stand_in| stand_in.owner)
    }

    /// The name that the user gave it.
    pub fn label(&self) -> Option<String> {
        self.label.lock().clone()
    }

    /// Names it in errors and pictures.
    pub fn set_label(&self, label: String) {
        *self.label.lock() = Some(label);
    }

    /// Refuses memory that a queue of `context` cannot use.
    pub fn check_usable_in(&self, context: &ContextRef) -> Result<()> {
        if self.context != *context {
            return Err(foreign_context(self.to_string()));
        }
        match self.stand_in {
            Some(StandIn { refusal, .. }) => Err(invalid("buffer", format!("{self} {refusal}"))),
            None => Ok(()),
        }
    }

    /// Refuses memory whose maps would stop a command that uses it so.
    pub fn check_maps(&self, mode: Mode) -> Result<()> {
        self.record().check_maps(&self.touch(0..self.bytes, mode))
    }

    /// Refuses a buffer whose flags keep kernels or the host from reading or writing it.
    pub fn check_unrestricted(&self, purpose: &str) -> Result<()> {
        use sys::*;
        const HOST: cl_mem_flags =
            CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
        let Backing::Mem(memory) = &self.storage.backing else {
            return Ok(());
        };
        // SAFETY: the handle is a live memory object.
        let asked = unsafe { Unwrapped::new(memory.raw(), crate::function!(clGetMemObjectInfo)?) };
        if asked.get::<cl_mem_flags>(CL_MEM_FLAGS)? & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY | HOST)
            == 0
        {
            return Ok(());
        }
        let reason = format!(
            "{self} has flags that limit reading or writing, so it cannot be {purpose}; copy it instead"
        );
        Err(invalid("buffer", reason))
    }

    #[inline]
    pub(super) fn touch(&self, range: Range<usize>, mode: Mode) -> Touch<'_> {
        Touch {
            memory: self,
            tracked: self.tracked(),
            range,
            mode,
        }
    }

    #[inline]
    fn tracked(&self) -> &Tracked {
        &self.storage.tracked
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.tracked().record.lock()
    }

    /// Frees shared virtual memory, which the driver does not keep alive for its commands. It leaks on an error.
    fn free_svm(&mut self) -> Result<()> {
        let mut pointer = self.raw();
        if self.storage.tracked.settled().is_idle() {
            let free = crate::function!(clSVMFree)?;
            // SAFETY: the pointer came from `clSVMAlloc` in this context, and no command is using it.
            unsafe { free(self.context.raw(), pointer) };
            return Ok(());
        }
        let stream = self.stream()?;
        let touch = self.touch(0..self.bytes, Mode::Overwrite);
        stream.submit(Command::new("free"), [touch], |at| {
            let data = ptr::null_mut();
            // SAFETY: the pointer came from `clSVMAlloc`, and this command follows all others that use it.
            unsafe { enqueue!(at, clEnqueueSVMFree(1, &raw mut pointer, None, data)) }
        })?;
        stream.flush()
    }
}

fn check_fits(context: &ContextRef, bytes: usize) -> Result<()> {
    // The stated limit of one allocation is not checked first, since NVIDIA's driver goes far past it.
    match context.memory() {
        limit if bytes as u64 > limit => Err(Error::TooLarge {
            bytes: bytes as u128,
            limit,
        }),
        _ => Ok(()),
    }
}

fn create(context: &ContextRef, flags: sys::cl_mem_flags, bytes: usize) -> Result<Storage> {
    check_fits(context, bytes)?;
    // Memory that the host can reach is allocated at once.
    let reserve = Reserve::new(
        context,
        if flags & sys::CL_MEM_ALLOC_HOST_PTR == 0 {
            bytes
        } else {
            0
        },
    )?;
    let mut storage = match Storage::create(context, flags, bytes) {
        Err(error) if is_out_of_memory(&error) && context.pool().trim() > 0 => {
            Storage::create(context, flags, bytes)
        }
        Err(Error::Driver {
            code: sys::CL_INVALID_BUFFER_SIZE,
            ..
        }) => {
            let limits = context
                .devices()
                .iter()
                .filter_map(|device| device.max_mem_alloc_size().ok());
            Err(Error::TooLarge {
                bytes: bytes as u128,
                limit: limits.min().unwrap_or_default(),
            })
        }
        outcome => outcome,
    }?;
    storage.tracked.record.get_mut().reserve = reserve.map(|reserve| Box::new(reserve) as _);
    Ok(storage)
}

impl Memory for Allocation {
    fn object(&self) -> (*mut c_void, usize) {
        (self.raw(), self.bytes)
    }

    fn check_usable_in(&self, context: &ContextRef) -> Result<()> {
        Self::check_usable_in(self, context)
    }

    unsafe fn enqueue_zeros(&self, at: &Enqueue<'_>, range: Range<usize>) -> Result<()> {
        // SAFETY: the caller vouches for `at`, and `zero_lazily` took the range from this buffer.
        unsafe { enqueue_fill(at, self, range, &[0]) }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if self.storage.tracked.record.get_mut().is_mapped() {
            // A guard was forgotten. Memory that the driver holds as mapped serves nobody else.
        } else if matches!(self.storage.backing, Backing::Svm(_)) {
            let _ = self.free_svm();
        } else if *self.pooled.get_mut() {
            self.context
                .pool()
                .put(mem::take(&mut self.storage), &self.context);
        }
    }
}

impl fmt::Display for Allocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.label() {
            Some(label) => write!(f, "buffer `{label}`"),
            None => write!(f, "a memory object of {} bytes", self.bytes),
        }
    }
}
