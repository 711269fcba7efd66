//! Getting the faults of Rust kernels back to the host.
//!
//! A launch that can fault is given a small record on the device. The launches between two readings of that record
//! share a [`Watch`], which their queue and the buffers that they wrote hold. A wait or read *collects* its watches,
//! by enqueueing a copy and a reset of the record ahead of itself, and afterwards *reports* what the copies hold.

use std::sync::{Arc, Weak};
use std::{fmt, mem};

use smallvec::SmallVec;

use crate::lock::Mutex;
use crate::memory::{Allocation, Region, enqueue_fill};
use crate::order::{Command, Mode};
use crate::{Error, Event, Pinned, Queue, Result, call};

/// A fault record: all zero when nothing has faulted.
pub type FaultWords = [u32; 8];

/// A fault record on the device, and the way to read it.
pub struct FaultLog {
    record: Arc<Allocation>,
    decode: Box<dyn Fn(&FaultWords) -> Error + Send + Sync>,
    /// The watch that new launches join. The lock is held from there until the launch is enqueued.
    open: Mutex<Weak<Watch>>,
    spares: Arc<Spares>,
}

/// Places on the host to copy records to, kept by the context. They are pinned because NVIDIA's driver takes ten times
/// as long to copy to ordinary memory without blocking.
#[derive(Default)]
struct Spares(Mutex<Vec<Pinned<FaultWords>>>);

impl Spares {
    const KEPT: usize = 16;

    fn take(&self, queue: &Queue) -> Result<Pinned<FaultWords>> {
        let spare = self.0.lock().pop();
        spare.map_or_else(|| Pinned::zeros(queue, 1), Ok)
    }

    fn put(&self, place: Pinned<FaultWords>) {
        let mut spares = self.0.lock();
        if spares.len() < Self::KEPT {
            spares.push(place);
        }
    }
}

impl FaultLog {
    /// A clean log, whose faults `decode` explains.
    pub fn new(
        queue: &Queue,
        decode: impl Fn(&FaultWords) -> Error + Send + Sync + 'static,
    ) -> Result<Arc<Self>> {
        let record = Allocation::zeroed(queue.stream(), size_of::<FaultWords>())?;
        Ok(Arc::new(Self {
            record,
            decode: Box::new(decode),
            open: Mutex::default(),
            spares: queue.context().extension(),
        }))
    }

    /// The record, which a launch takes as a buffer and touches as a write.
    pub fn record(&self) -> Region<'_> {
        Region::whole(&self.record)
    }

    /// Runs `submit`, which puts launches that may fault on `queue`, with the watch for their [`Command`].
    pub fn watch<R>(self: &Arc<Self>, queue: &Queue, submit: impl FnOnce(&Arc<Watch>) -> R) -> R {
        let mut open = self.open.lock();
        let watch = open.upgrade().unwrap_or_else(|| {
            let watch = Arc::new(Watch {
                log: self.clone(),
                state: Mutex::new(State::Open),
            });
            *open = Arc::downgrade(&watch);
            watch
        });
        watch.join(&mut queue.watches().lock());
        submit(&watch)
    }
}

/// The launches that used a [`FaultLog`] between two readings of it.
pub struct Watch {
    log: Arc<FaultLog>,
    state: Mutex<State>,
}

enum State {
    Open,
    /// The record is being copied to the host, which may be looked at once the event is complete.
    Reading(Event, Pinned<FaultWords>),
    Reported,
}

pub(crate) type WatchList = SmallVec<[Arc<Watch>; 1]>;

impl Watch {
    /// Makes reads of `allocation`, whose list is `watches`, report this watch.
    pub(crate) fn add_to(self: &Arc<Self>, allocation: &Allocation, watches: &mut WatchList) {
        if allocation.id() != self.log.record.id() {
            self.join(watches);
        }
    }

    fn join(self: &Arc<Self>, watches: &mut WatchList) {
        if !watches.iter().any(|watch| Arc::ptr_eq(watch, self)) {
            watches.retain(|watch| !watch.is_spent());
            watches.push(self.clone());
        }
    }

    /// Whether the watch has nothing left to say.
    fn is_spent(&self) -> bool {
        match &*self.state.lock() {
            State::Open => false,
            State::Reading(event, words) => {
                event.is_complete().unwrap_or(false) && words[0][0] == 0
            }
            State::Reported => true,
        }
    }

    fn collect(self: &Arc<Self>, queue: &Queue) -> Result<()> {
        if !matches!(*self.state.lock(), State::Open) {
            return Ok(());
        }
        let mut words = self.log.spares.take(queue)?;
        let mut open = self.log.open.lock();
        if open.as_ptr() != Arc::as_ptr(self) {
            drop(open);
            self.log.spares.put(words);
            return Ok(());
        }
        let (stream, record) = (queue.stream(), self.log.record());
        let to = words.as_mut_ptr().cast();
        let read = stream.submit_for_event(
            Command::new("read faults"),
            [record.touch(Mode::Read)],
            |at| {
                let (count, list) = (at.wait_count(), at.wait_list());
                // SAFETY: `words` is as large as the record, and the watch keeps it untouched until the event is over.
                unsafe {
                    call!(clEnqueueReadBuffer(
                        at.queue,
                        record.raw(),
                        0,
                        0,
                        record.bytes,
                        to,
                        count,
                        list,
                        at.event
                    ))
                }
            },
        )?;
        *self.state.lock() = State::Reading(read, words);
        *open = Weak::new();
        stream.submit(
            Command::new("clear faults"),
            [record.touch(Mode::Overwrite)],
            |at| {
                // SAFETY: `submit` supplies the fields, and the range is the record's.
                unsafe { enqueue_fill(at, record.raw(), record.range(), &[0]) }
            },
        )?;
        Ok(())
    }

    fn report(&self) -> Result<()> {
        let event = match &*self.state.lock() {
            State::Reading(event, _) => event.clone(),
            State::Open | State::Reported => return Ok(()),
        };
        event.wait_until_over()?;
        let state = mem::replace(&mut *self.state.lock(), State::Reported);
        let State::Reading(_, place) = state else {
            return Ok(());
        };
        let words = place[0];
        self.log.spares.put(place);
        if words[0] == 0 {
            Ok(())
        } else {
            Err((self.log.decode)(&words))
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        if let State::Reading(event, words) = mem::replace(self.state.get_mut(), State::Reported) {
            match event.is_complete() {
                Ok(true) => self.log.spares.put(words),
                _ => event.keep_alive(words),
            }
        }
    }
}

/// The watches that one wait or read has collected.
#[derive(Debug, Default)]
pub struct Watches(WatchList);

impl Watches {
    /// Collects the watches of `queue`, and those of the allocation that it is about to read.
    pub(crate) fn collect(queue: &Queue, read: Option<&Allocation>) -> Result<Self> {
        let mut all = WatchList::new();
        let mut take = |watches: &mut WatchList| {
            watches.retain(|watch| !watch.is_spent());
            all.extend(watches.iter().cloned());
        };
        if let Some(allocation) =
            read.filter(|allocation| allocation.context() == queue.stream().context())
        {
            take(&mut allocation.record().watches);
        }
        take(&mut queue.watches().lock());
        all.iter().try_for_each(|watch| watch.collect(queue))?;
        Ok(Self(all))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The first fault that nobody has been told of.
    pub fn report(&self) -> Result<()> {
        self.0.iter().try_for_each(|watch| watch.report())
    }
}

impl fmt::Debug for FaultLog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FaultLog").finish_non_exhaustive()
    }
}

impl fmt::Debug for Watch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Watch").finish_non_exhaustive()
    }
}
