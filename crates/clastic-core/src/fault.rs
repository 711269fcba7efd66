//! Getting the faults of Rust kernels back to the host.
//!
//! A launch that can fault is given a small record on the device. The launches between two readings of that record
//! share a [`Watch`], which their queue and the buffers that they wrote hold. A wait or read *collects* its watches,
//! by enqueueing a copy and a reset of the record that it then follows, and afterwards *reports* what the copies hold.

use std::sync::{Arc, Weak};
use std::{fmt, mem};

use smallvec::SmallVec;

use crate::lock::Mutex;
use crate::memory::{Allocation, Region, enqueue_fill};
use crate::order::{Command, Mode, Stream};
use crate::{Error, Event, Pinned, Queue, Result, call};

/// A fault record: all zero when nothing has faulted.
pub type FaultWords = [u32; 8];

/// A fault record on the device, and the way to read it.
pub struct FaultLog {
    record: Arc<Allocation>,
    decode: Box<dyn Fn(&FaultWords) -> Error + Send + Sync>,
    /// The watch that new launches join, and the queue of the latest. The lock is held until that is enqueued.
    open: Mutex<Option<(Weak<Watch>, Arc<Stream>)>>,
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
        let joined = open.as_ref().and_then(|(watch, _)| watch.upgrade());
        let watch = joined.unwrap_or_else(|| {
            Arc::new(Watch {
                log: self.clone(),
                state: Mutex::new(State::Open),
            })
        });
        *open = Some((Arc::downgrade(&watch), queue.stream().clone()));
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

    /// Makes the later commands of `queue` follow the copy of the record.
    fn collect(self: &Arc<Self>, queue: &Queue) -> Result<()> {
        if matches!(*self.state.lock(), State::Open) {
            self.start_reading(self.log.spares.take(queue)?)?;
        }
        match self.reading() {
            Some(copy) if !copy.follows(queue.stream(), 0) => queue.wait_for(&copy),
            _ => Ok(()),
        }
    }

    /// Copies and resets the record. That goes on the launches' own queue, which must not come to wait for a reader's.
    fn start_reading(self: &Arc<Self>, mut words: Pinned<FaultWords>) -> Result<()> {
        let mut open = self.log.open.lock();
        let Some((_, stream)) = open
            .clone()
            .filter(|(watch, _)| watch.as_ptr() == Arc::as_ptr(self))
        else {
            drop(open);
            self.log.spares.put(words);
            return Ok(());
        };
        let (record, to) = (self.log.record(), words.as_mut_ptr().cast());
        let copy = stream.submit_for_event(
            Command::new("read faults"),
            [record.touch(Mode::Read)],
            |at| {
                let (count, list) = (at.wait_count(), at.wait_list());
                // SAFETY: `words` is as large as the record, and is kept untouched until the event is over.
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
        let cleared = stream.submit(
            Command::new("clear faults"),
            [record.touch(Mode::Overwrite)],
            |at| {
                // SAFETY: `submit` supplies the fields, and the range is the record's.
                unsafe { enqueue_fill(at, record.raw(), record.range(), &[0]) }
            },
        );
        if let Err(error) = cleared {
            // The watch stays open, so that a fault is still reported only once.
            drop(open);
            copy.keep_alive(words);
            return Err(error);
        }
        *self.state.lock() = State::Reading(copy, words);
        *open = None;
        Ok(())
    }

    /// The event of the record's copy, unless there is none yet or it has been reported.
    fn reading(&self) -> Option<Event> {
        match &*self.state.lock() {
            State::Reading(copy, _) => Some(copy.clone()),
            State::Open | State::Reported => None,
        }
    }

    fn report(&self) -> Result<()> {
        let Some(copy) = self.reading() else {
            return Ok(());
        };
        copy.wait_until_over()?;
        let State::Reading(_, place) = mem::replace(&mut *self.state.lock(), State::Reported)
        else {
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
    /// Collects the watches of `queue`, and those of the allocations that it is about to read.
    pub(crate) fn collect<'a>(
        queue: &Queue,
        read: impl IntoIterator<Item = &'a Allocation>,
    ) -> Result<Self> {
        let mut all = WatchList::new();
        let mut take = |watches: &mut WatchList| {
            watches.retain(|watch| !watch.is_spent());
            all.extend(watches.iter().cloned());
        };
        for allocation in read
            .into_iter()
            .filter(|allocation| allocation.context() == queue.stream().context())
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
