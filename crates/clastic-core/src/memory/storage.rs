//! A piece of the driver's memory with its record: the part of an allocation that the pool keeps.

use std::collections::VecDeque;
use std::ffi::c_void;
use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use crate::context::ContextRef;
use crate::driver::{Owned, kind};
use crate::event::LastReference;
use crate::id::unique_id;
use crate::lock::Mutex;
use crate::order::Tracked;
use crate::{Result, create, sys};

/// How many sub-buffers an allocation keeps for later launches.
const KEPT_SUB_BUFFERS: usize = 64;

/// What the driver holds for an allocation.
#[derive(Debug, Default)]
pub enum Backing {
    /// Nothing: the allocation is empty, or a stand-in.
    #[default]
    None,
    /// A buffer, image or pipe.
    Mem(Owned<kind::Mem>),
    /// The exposed address of memory from `clSVMAlloc`, which is freed behind the last command that uses it.
    Svm(usize),
}

/// A second driver object over a buffer's memory: a view that an OpenCL C kernel takes, or an image.
#[derive(Debug)]
pub struct SubBuffer {
    /// An id that no allocation or other sub-buffer has had.
    pub id: u64,
    /// The object.
    pub raw: Owned<kind::Mem>,
    _parent: Option<Arc<LastReference>>,
}

#[derive(Debug, Default)]
pub(super) struct Storage {
    pub(super) tracked: Tracked,
    /// By their bytes, the latest used last. They come before `backing`, so that they are released first.
    pub(super) sub_buffers: Mutex<VecDeque<(Range<usize>, Arc<SubBuffer>)>>,
    pub(super) backing: Backing,
    pub(super) capacity: usize,
    /// The address of the handle of the device that it was made for, if it is to be pooled.
    pub(super) device: usize,
    /// For pinned memory that has to be released in a lull. It comes after `backing`.
    pub(super) last: Option<Arc<LastReference>>,
}

impl Storage {
    pub(super) fn new(backing: Backing, capacity: usize) -> Self {
        Self {
            backing,
            capacity,
            ..Self::default()
        }
    }

    pub(super) fn create(
        context: &ContextRef,
        flags: sys::cl_mem_flags,
        capacity: usize,
    ) -> Result<Self> {
        // SAFETY: the context is live, the flags name no host pointer, and the new reference is ours.
        let raw = unsafe {
            Owned::adopt(create!(clCreateBuffer(
                context.raw(),
                flags,
                capacity,
                ptr::null_mut()
            ))?)
        };
        let needs_lull = flags & sys::CL_MEM_ALLOC_HOST_PTR != 0
            && context.quirks().frees_pinned_memory_under_its_lock;
        // SAFETY: the buffer is live.
        let last = needs_lull.then(|| unsafe { Owned::retain(raw.raw()) });
        Ok(Self {
            last: last.transpose()?.map(|it| LastReference::new(context, it)),
            ..Self::new(Backing::Mem(raw), capacity)
        })
    }

    #[inline]
    pub(super) fn raw(&self) -> *mut c_void {
        match &self.backing {
            Backing::None => ptr::null_mut(),
            Backing::Mem(memory) => memory.raw(),
            Backing::Svm(address) => ptr::with_exposed_provenance_mut(*address),
        }
    }

    pub(super) fn child(&self, raw: Owned<kind::Mem>) -> Arc<SubBuffer> {
        Arc::new(SubBuffer {
            id: unique_id(),
            raw,
            _parent: self.last.clone(),
        })
    }

    pub(super) fn sub_buffer(&self, offset: usize, bytes: usize) -> Result<Arc<SubBuffer>> {
        let mut kept = self.sub_buffers.lock();
        let found = kept
            .iter()
            .rposition(|(place, _)| *place == (offset..offset + bytes));
        let sub = match found.and_then(|index| kept.remove(index)) {
            Some((_, sub)) => sub,
            // SAFETY: the buffer is live.
            None => self.child(unsafe { create_sub_buffer(self.raw(), offset, bytes) }?),
        };
        if kept.len() == KEPT_SUB_BUFFERS {
            kept.pop_front();
        }
        kept.push_back((offset..offset + bytes, sub.clone()));
        Ok(sub)
    }

    /// Readies the storage for its next owner.
    pub(super) fn recycle(&mut self) {
        self.sub_buffers.get_mut().clear();
        self.tracked.settled().recycle();
    }
}

/// # Safety
/// `whole` is a live buffer.
pub(super) unsafe fn create_sub_buffer(
    whole: sys::cl_mem,
    origin: usize,
    size: usize,
) -> Result<Owned<kind::Mem>> {
    let region = sys::cl_buffer_region { origin, size };
    let (kind, region) = (
        sys::CL_BUFFER_CREATE_TYPE_REGION,
        (&raw const region).cast(),
    );
    // SAFETY: the caller vouches for the buffer, `region` is what `kind` calls for, and the new reference is ours.
    Ok(unsafe { Owned::adopt(create!(clCreateSubBuffer(whole, 0, kind, region))?) })
}
