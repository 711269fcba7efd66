//! The one way to put a command on a queue.

use std::sync::{Arc, MutexGuard};
use std::{fmt, ptr};

use smallvec::SmallVec;

use super::{Command, Enqueue, Record, Touch};
use crate::context::ContextRef;
use crate::driver::{Owned, kind};
use crate::error::is_out_of_memory;
use crate::event::{ProfileLog, Timeline};
use crate::{Device, Error, Event, Result, Version, create, function, sys};

/// An in-order queue as the library holds it: unlike a `Queue`, it does not count as a user of its context.
pub struct Stream {
    timeline: Arc<Timeline>,
    device: Device,
    profiling: bool,
}

type Waits = SmallVec<[Event; 4]>;

/// One allocation of a command, locked.
struct Held<'a, 'b> {
    touches: &'b [Touch<'a>],
    record: MutexGuard<'a, Record>,
    write: bool,
}

impl Stream {
    pub(crate) fn new(
        raw: Owned<kind::Queue>,
        context: ContextRef,
        device: Device,
        profiling: bool,
    ) -> Arc<Self> {
        let timeline = Timeline::new(raw, context);
        Arc::new(Self {
            timeline,
            device,
            profiling,
        })
    }

    /// A new queue on `device`, which is one of the context's.
    pub(crate) fn create(
        context: &ContextRef,
        device: &Device,
        profiling: bool,
    ) -> Result<Arc<Self>> {
        let flags = if profiling {
            sys::CL_QUEUE_PROFILING_ENABLE
        } else {
            0
        };
        let properties = [sys::CL_QUEUE_PROPERTIES.into(), flags, 0];
        let modern = device
            .version()
            .is_ok_and(|version| version >= Version::new(2, 0))
            && function!(clCreateCommandQueueWithProperties).is_ok();
        let (owner, id) = (context.raw(), device.as_raw());
        // SAFETY: the device is in the context, the property list ends in zero, and the new reference is ours.
        let raw = unsafe {
            Owned::adopt(match modern {
                true => create!(clCreateCommandQueueWithProperties(
                    owner,
                    id,
                    properties.as_ptr()
                )),
                false => create!(clCreateCommandQueue(owner, id, flags)),
            }?)
        };
        Ok(Self::new(raw, context.clone(), device.clone(), profiling))
    }

    /// An id that no other queue has had.
    #[inline]
    pub fn id(&self) -> u64 {
        self.timeline.id
    }

    /// The driver's handle.
    #[inline]
    pub fn raw(&self) -> sys::cl_command_queue {
        self.timeline.raw()
    }

    /// The queue's context.
    #[inline]
    pub fn context(&self) -> &ContextRef {
        &self.timeline.context
    }

    /// The queue's device.
    #[inline]
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Whether commands are timed.
    pub fn is_profiling(&self) -> bool {
        self.profiling
    }

    /// Hands the queued commands to the device.
    pub fn flush(&self) -> Result<()> {
        self.timeline.flush()
    }

    /// Orders a command against all others on the memory that it touches, and has `enqueue` make its driver call.
    ///
    /// `enqueue` runs under locks. It may run twice, if the driver runs out of memory and the pool has some to give.
    /// The result is the command's event if `command.event` asked for it, and may be otherwise.
    #[inline]
    pub fn submit<'a>(
        self: &Arc<Self>,
        command: Command<'_>,
        touches: impl IntoIterator<Item = Touch<'a>, IntoIter: Clone>,
        mut enqueue: impl FnMut(&mut Enqueue<'_>) -> Result<()>,
    ) -> Result<Option<Event>> {
        #[cfg(feature = "tracing")]
        let _span =
            tracing::trace_span!("enqueue", command = command.name, queue = self.id()).entered();
        self.context().healthy()?;
        let touches = touches.into_iter();
        if command.after.is_empty() && command.watch.is_none() {
            let mut gate = self.timeline.lock();
            if touches
                .clone()
                .all(|touch| touch.tracked.home.admits(self.id(), touch.mode))
            {
                match self.issue(&mut gate, &command, &[], &mut enqueue) {
                    Err(error) if !command.batch && is_out_of_memory(&error) => {
                        drop(gate);
                        if self.context().pool().trim() == 0 {
                            return Err(error);
                        }
                    }
                    outcome => return outcome,
                }
            }
        }
        self.submit_in_order(
            command,
            &mut touches.collect::<SmallVec<[_; 16]>>(),
            &mut enqueue,
        )
    }

    /// As [`Self::submit`], for a command whose event the caller needs.
    pub fn submit_for_event<'a>(
        self: &Arc<Self>,
        command: Command<'_>,
        touches: impl IntoIterator<Item = Touch<'a>, IntoIter: Clone>,
        enqueue: impl FnMut(&mut Enqueue<'_>) -> Result<()>,
    ) -> Result<Event> {
        self.submit(
            Command {
                event: true,
                ..command
            },
            touches,
            enqueue,
        )?
        .ok_or_else(no_event)
    }

    #[inline(never)]
    fn submit_in_order(
        self: &Arc<Self>,
        command: Command<'_>,
        touches: &mut [Touch<'_>],
        enqueue: &mut dyn FnMut(&mut Enqueue<'_>) -> Result<()>,
    ) -> Result<Option<Event>> {
        touches.sort_unstable_by_key(|touch| touch.tracked.id);
        match self.try_in_order(command, touches, enqueue) {
            Err(error)
                if !command.batch
                    && is_out_of_memory(&error)
                    && self.context().pool().trim() > 0 =>
            {
                self.try_in_order(command, touches, enqueue)
            }
            outcome => outcome,
        }
    }

    fn try_in_order(
        self: &Arc<Self>,
        mut command: Command<'_>,
        touches: &[Touch<'_>],
        enqueue: &mut dyn FnMut(&mut Enqueue<'_>) -> Result<()>,
    ) -> Result<Option<Event>> {
        let mut held = SmallVec::<[Held<'_, '_>; 16]>::new();
        for touches in touches.chunk_by(|a, b| a.tracked.id == b.tracked.id) {
            let Touch {
                memory, tracked, ..
            } = touches[0];
            memory.check_usable_in(self.context())?;
            let mut record = tracked.record.lock();
            touches
                .iter()
                .try_for_each(|touch| record.check_maps(touch))?;
            record.leave(&tracked.home);
            record.reserve = None;
            held.push(Held {
                touches,
                write: touches
                    .iter()
                    .any(|touch| record.orders_as_write(touch.mode)),
                record,
            });
        }

        let mut waits: Waits = command.after.iter().cloned().collect();
        let mut keep_event = false;
        for one in &mut held {
            self.zero_if_needed(one)?;
            keep_event |= one.record.dependencies(self, one.write, &mut waits)?;
        }
        command.event |= keep_event;
        let waits = unfinished(&waits)?;

        let mut gate = self.timeline.lock();
        let outcome = self.issue(&mut gate, &command, &waits, enqueue);
        if outcome.is_err() && !waits.is_empty() {
            // Part of the command may be running, so it is noted below as a use that follows the earlier ones.
            // SAFETY: `issue` supplies the fields.
            self.issue(&mut gate, &Command::new("wait"), &waits, |at| unsafe {
                at.nothing()
            })?;
        }
        let position = self.timeline.issued();
        drop(gate);

        if let (true, Ok(Some(event))) = (keep_event, &outcome) {
            self.timeline.keep(event);
        }
        for one in &mut held {
            one.record.used(self, position, one.write);
            let tracked = one.touches[0].tracked;
            if let Some(watch) = command
                .watch
                .filter(|watch| one.write && watch.source() != tracked.id)
            {
                one.record.watches.join(watch);
            }
            if outcome.is_ok() {
                one.touches.iter().for_each(|touch| one.record.apply(touch));
            }
            one.record.settle_on(self, &tracked.home);
        }
        outcome
    }

    fn zero_if_needed(self: &Arc<Self>, one: &mut Held<'_, '_>) -> Result<()> {
        let Some(range) = one.record.zeros_needed(one.touches) else {
            return Ok(());
        };
        let mut waits = Waits::new();
        let event = one.record.dependencies(self, true, &mut waits)?;
        let waits = unfinished(&waits)?;
        let memory = one.touches[0].memory;
        let mut gate = self.timeline.lock();
        let event = self.issue(
            &mut gate,
            &Command {
                event,
                ..Command::new("zero")
            },
            &waits,
            |at| {
                // SAFETY: `issue` supplies the fields, and the range is the record's.
                unsafe { memory.enqueue_zeros(at, range.clone()) }
            },
        )?;
        one.record.used(self, self.timeline.issued(), true);
        if let Some(event) = event {
            self.timeline.keep(&event);
        }
        one.record.unzeroed = None;
        Ok(())
    }

    /// Makes the driver call, under the queue's lock.
    #[inline]
    fn issue(
        self: &Arc<Self>,
        profile: &mut ProfileLog,
        command: &Command<'_>,
        waits: &[sys::cl_event],
        mut enqueue: impl FnMut(&mut Enqueue<'_>) -> Result<()>,
    ) -> Result<Option<Event>> {
        let profiled = self.profiling && !command.batch;
        let mut raw = ptr::null_mut();
        let event = if command.event || profiled {
            &raw mut raw
        } else {
            ptr::null_mut()
        };
        let log = self.profiling.then_some(&mut *profile);
        let outcome = enqueue(&mut Enqueue {
            queue: self.raw(),
            waits,
            event,
            profile: log,
        });
        let position = self.timeline.advance();
        outcome?;
        if raw.is_null() {
            return Ok(None);
        }
        // SAFETY: the driver has just given us this reference.
        let event = Event::of_command(unsafe { Owned::adopt(raw) }, &self.timeline, position);
        if profiled {
            profile.push(command.name, 0, event.clone());
        }
        Ok(Some(event))
    }

    /// An event that follows everything enqueued so far. It stays out of profiles.
    pub fn mark(&self) -> Result<Event> {
        self.timeline.mark()
    }

    /// Wraps the event of a driver call that a batch made on this queue.
    pub fn event_of_part(&self, raw: Owned<kind::Event>) -> Event {
        Event::of_command(raw, &self.timeline, 0)
    }

    pub(crate) fn timeline(&self) -> &Arc<Timeline> {
        &self.timeline
    }

    pub(crate) fn take_profile_log(&self) -> ProfileLog {
        std::mem::take(&mut self.timeline.lock())
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.timeline.close();
    }
}

/// The wait list for `events`, whose queues it flushes. Waiting for a failed event hangs some drivers, so that is an
/// error here.
fn unfinished(events: &[Event]) -> Result<SmallVec<[sys::cl_event; 4]>> {
    let mut raw = SmallVec::new();
    for event in events {
        if event.prepare_to_follow()? {
            raw.push(event.as_raw());
        }
    }
    Ok(raw)
}

fn no_event() -> Error {
    Error::Driver {
        function: "an enqueue call",
        code: sys::CL_INVALID_EVENT,
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Queue")
            .field("device", &self.device)
            .field("profiling", &self.profiling)
            .finish_non_exhaustive()
    }
}
