//! The driver's queue, and how far its commands have come.

use std::collections::VecDeque;
use std::ptr;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, MutexGuard};

use super::{Event, ProfileLog, exit, lull};
use crate::context::ContextRef;
use crate::driver::{Owned, kind};
use crate::id::unique_id;
use crate::lock::Mutex;
use crate::{Result, call, sys};

/// How many events a queue keeps for other queues to wait for. A later one serves for any that has been let go.
const KEPT_EVENTS: usize = 128;

/// An in-order queue whose commands have positions, from one.
///
/// Its events hold it, since AMD's driver follows an event's pointer to its queue. One of them is held until all the
/// commands are over, so a timeline that is gone has none left to wait for.
pub(crate) struct Timeline {
    pub(crate) id: u64,
    raw: Owned<kind::Queue>,
    pub(crate) context: ContextRef,
    /// The queue's lock, which also guards its profile.
    gate: Mutex<ProfileLog>,
    /// How many commands have been enqueued. It changes only under the lock.
    issued: AtomicU64,
    /// How many of them are known to have finished.
    completed: AtomicU64,
    /// Events of unfinished commands, by position; `None` once the queue is closed. No lock is taken under this one.
    kept: Mutex<Option<VecDeque<Event>>>,
}

impl Timeline {
    /// A timeline that has to be [closed](Self::close) in the end.
    pub(crate) fn new(raw: Owned<kind::Queue>, context: ContextRef) -> Arc<Self> {
        let timeline = Arc::new(Self {
            id: unique_id(),
            raw,
            context,
            gate: Mutex::default(),
            issued: AtomicU64::new(0),
            completed: AtomicU64::new(0),
            kept: Mutex::new(Some(VecDeque::new())),
        });
        exit::register(&timeline);
        lull::register(&timeline);
        timeline
    }

    #[inline]
    pub(crate) fn raw(&self) -> sys::cl_command_queue {
        self.raw.raw()
    }

    #[inline]
    pub(crate) fn lock(&self) -> MutexGuard<'_, ProfileLog> {
        self.gate.lock()
    }

    pub(super) fn try_lock(&self) -> Option<MutexGuard<'_, ProfileLog>> {
        self.gate.try_lock()
    }

    pub(crate) fn flush(&self) -> Result<()> {
        // SAFETY: the queue is live.
        unsafe { call!(clFlush(self.raw())) }
    }

    /// The position of the latest command. With the lock, no other is being enqueued.
    #[inline]
    pub(crate) fn issued(&self) -> u64 {
        self.issued.load(Ordering::Relaxed)
    }

    /// Counts a command, under the lock, and returns its position.
    #[inline]
    pub(crate) fn advance(&self) -> u64 {
        let position = self.issued() + 1;
        self.issued.store(position, Ordering::Relaxed);
        position
    }

    pub(crate) fn has_completed(&self, position: u64) -> bool {
        self.completed.load(Ordering::Acquire) >= position
    }

    /// Whether every command is known to have finished. That stays true while the lock is held.
    pub(crate) fn is_idle(&self) -> bool {
        self.has_completed(self.issued())
    }

    pub(super) fn note_completed(&self, position: u64) {
        self.completed.fetch_max(position, Ordering::AcqRel);
        if let Some(kept) = &mut *self.kept.lock() {
            kept.drain(..kept.partition_point(|event| event.position() <= position));
        }
    }

    /// An event that follows everything enqueued so far. It stays out of profiles.
    pub(crate) fn mark(self: &Arc<Self>) -> Result<Event> {
        let _gate = self.lock();
        Ok(Event::of_command(
            self.enqueue_marker()?,
            self,
            self.advance(),
        ))
    }

    pub(super) fn enqueue_marker(&self) -> Result<Owned<kind::Event>> {
        let mut event = ptr::null_mut();
        // SAFETY: the queue is live, and the new reference is ours.
        unsafe {
            call!(clEnqueueMarkerWithWaitList(
                self.raw(),
                0,
                ptr::null(),
                &raw mut event
            ))?;
            Ok(Owned::adopt(event))
        }
    }

    /// Keeps the event of one of its commands for [`Self::event_after`].
    pub(crate) fn keep(&self, event: &Event) {
        if let Some(kept) = &mut *self.kept.lock() {
            if kept.len() == KEPT_EVENTS {
                kept.pop_front();
            }
            let place = kept.partition_point(|other| other.position() < event.position());
            kept.insert(place, event.clone());
        }
    }

    /// The earliest event at hand that follows the command at `position`, or else a new marker. `None` if the command
    /// is known to have finished.
    pub(crate) fn event_after(self: &Arc<Self>, position: u64) -> Result<Option<Event>> {
        let found = self.kept.lock().as_ref().and_then(|kept| {
            kept.get(kept.partition_point(|event| event.position() < position))
                .cloned()
        });
        match found {
            _ if self.has_completed(position) => Ok(None),
            Some(event) => Ok(Some(event)),
            None => self.mark().inspect(|marker| self.keep(marker)).map(Some),
        }
    }

    /// Lets go of the events that hold it, and has it last until its commands are over.
    pub(crate) fn close(self: &Arc<Self>) {
        /// Nobody may take the commands for done before their failure, if any, has poisoned the context.
        struct Last(Event);

        impl Drop for Last {
            fn drop(&mut self) {
                let _ = self.0.is_complete();
            }
        }

        *self.kept.lock() = None;
        *self.lock() = ProfileLog::default();
        if self.is_idle() {
            return;
        }
        let Ok(marker) = self.mark().or_else(|_| self.mark()) else {
            // SAFETY: the queue is live.
            let _ = unsafe { call!(clFinish(self.raw())) };
            return;
        };
        let _ = marker.flush();
        marker.keep_alive(Last(marker.clone()));
    }
}
