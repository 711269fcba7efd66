//! One device command of a plan, bound and ready to enqueue.

use std::sync::Arc;

use clastic_core::internal::{Arg, Enqueue, SubBuffer, enqueue_copy, enqueue_fill};
use clastic_core::{Kernel, Result, enqueue};
use smallvec::SmallVec;

use super::handle::Resources;
use super::now::Now;
use crate::HostArrays;
use crate::bind::{self, SubBuffers};
use crate::graph::structure::Structure;
use crate::graph::work::{Side, Span, Work};
use crate::range::Limits;
use crate::range::NdRange;

pub(super) struct Op {
    /// Its name in profiles and errors.
    pub(super) name: String,
    /// The nodes that it does the work of.
    pub(super) nodes: Vec<usize>,
    pub(super) work: Work,
    pub(super) launch: Option<Bound>,
    /// Whether its arguments change within a run.
    pub(super) varies: bool,
    /// Whether a resident loop does its work, so that it is only there to be described.
    pub(super) is_resident: bool,
}

/// A kernel object that only one op uses, so its arguments stay set.
#[derive(Clone)]
pub(super) struct Bound {
    pub(super) kernel: Kernel,
    pub(super) range: Option<NdRange>,
    pub(super) limits: Limits,
    /// The kernel object points at them, but does not retain them.
    pub(super) _sub_buffers: Vec<Arc<SubBuffer>>,
    #[cfg(feature = "kernels")]
    pub(super) rust: Option<super::rust::Compiled>,
}

impl Op {
    /// Sets the arguments as they now stand in `structure`.
    pub(super) fn bind(&mut self, structure: &Structure, resources: &mut Resources) -> Result<()> {
        let Some(stored) = self.work.args().filter(|_| !self.is_resident) else {
            return Ok(());
        };
        let args: SmallVec<[Arg<'_>; 16]> = stored.iter().map(|arg| arg.arg(structure)).collect();
        match &self.work {
            Work::Kernel {
                kernel: recorded,
                config,
                ..
            } => {
                let limits = bind::limits(recorded, recorded.lock().get(), &resources.device)?;
                let kernel = self
                    .launch
                    .take()
                    .map_or_else(|| recorded.duplicate(), |bound| Ok(bound.kernel))?;
                let mut held = SubBuffers::new();
                bind::bind(&kernel, kernel.lock().get(), &limits, &args, &mut held)?;
                self.launch = Some(Bound {
                    range: NdRange::resolve_ahead(kernel.name(), config, &limits)?,
                    kernel,
                    limits,
                    _sub_buffers: held.into_vec(),
                    #[cfg(feature = "kernels")]
                    rust: None,
                });
            }
            #[cfg(feature = "kernels")]
            Work::Rust { ir, size, .. } => {
                self.launch = Some(super::rust::bind(
                    self.launch.take(),
                    ir,
                    *size,
                    &args,
                    |param| stored[param].counts_to(structure),
                    resources,
                )?)
            }
            _ => {}
        }
        Ok(())
    }

    /// Sets the arguments as they are at this point of the run. The result has to live until the launch is enqueued.
    ///
    /// A queue's lock is held, which comes after a kernel's in the order of locks. But nothing else has this kernel.
    fn refresh(&self, bound: &Bound, structure: &Structure, now: &Now) -> Result<SubBuffers> {
        let stored = self.work.args().unwrap_or_default().iter();
        let args: SmallVec<[Arg<'_>; 16]> = stored.map(|arg| now.arg(arg, structure)).collect();
        let (kernel, mut held) = (&bound.kernel, SubBuffers::new());
        #[cfg(feature = "kernels")]
        if let (Some(compiled), Work::Rust { size, .. }) = (&bound.rust, &self.work) {
            // SAFETY: a swap keeps every length and offset, and the variant was chosen for every iteration.
            return unsafe { compiled.refresh(kernel, *size, &args) }.map(|()| held);
        }
        bind::bind(kernel, kernel.lock().get(), &bound.limits, &args, &mut held).map(|()| held)
    }

    /// Whether the op makes no driver call of its own.
    pub(super) fn is_idle(&self) -> bool {
        matches!(self.work, Work::Empty)
            || self
                .launch
                .as_ref()
                .is_some_and(|bound| bound.range.is_none())
    }

    /// Makes the driver call.
    ///
    /// # Safety
    /// `at` is valid for a queue of the plan's device, the op is bound to `structure`, and the call is ordered against
    /// every other use of its memory. After an upload or download, the caller has `host` follow the queue.
    #[inline]
    pub(super) unsafe fn enqueue(
        &self,
        at: &Enqueue<'_>,
        structure: &Structure,
        host: &HostArrays,
        now: &Now,
    ) -> Result<()> {
        if let Some(bound) = &self.launch
            && let Some(range) = &bound.range
        {
            let Bound { kernel, limits, .. } = bound;
            let _held = (self.varies.then(|| self.refresh(bound, structure, now))).transpose()?;
            // SAFETY: only this op uses the kernel object. Whoever recorded an OpenCL C launch vouched for every run,
            // and a Rust kernel's variant was chosen for the arguments that are bound.
            return unsafe { range.enqueue(kernel.as_raw(), at) }
                .map_err(|error| range.explain(&self.name, limits, error));
        }
        let allocation = |span: &Span| now.allocation(structure, span.memory);

        match &self.work {
            // SAFETY: the caller vouches for `at`, and a span lies within its memory.
            Work::Fill { to, pattern, .. } => unsafe {
                enqueue_fill(at, allocation(to), to.range(), pattern)
            },
            Work::Copy { from, to, .. } => {
                let (source, target) = (
                    (allocation(from).raw(), from.offset),
                    (allocation(to).raw(), to.offset),
                );
                // SAFETY: as above, and the spans were borrowed apart.
                unsafe { enqueue_copy(at, source, target, to.bytes) }
            }
            Work::Image {
                copy,
                from,
                to,
                buffer,
            } => {
                let buffer =
                    buffer.map(|side| allocation(if side == Side::From { from } else { to }).raw());
                // SAFETY: a plan exchanges a buffer only for one as large, and never one that is beneath an image.
                unsafe { copy.enqueue(at, buffer) }
            }
            Work::Upload { from, to } if to.bytes > 0 => {
                let (from, raw) = (host.start(allocation(from))?.cast(), allocation(to).raw());
                // SAFETY: the array has the span's bytes, and `host` keeps it alive and unborrowed until this is over.
                unsafe { enqueue!(at, clEnqueueWriteBuffer(raw, 0, to.offset, to.bytes, from)) }
            }
            Work::Download { from, to } if from.bytes > 0 => {
                let (to, raw) = (host.start(allocation(to))?.cast(), allocation(from).raw());
                // SAFETY: as above.
                unsafe { enqueue!(at, clEnqueueReadBuffer(raw, 0, from.offset, from.bytes, to)) }
            }
            // SAFETY: the caller vouches for `at`.
            _ => unsafe { at.nothing() },
        }
    }
}
