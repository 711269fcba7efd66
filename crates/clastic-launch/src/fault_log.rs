//! Getting the faults of Rust kernels, and what they print, back to the host.
//!
//! A launch that can fault is given its queue's small record on the device. The launches between two readings of that
//! record share an [`Interval`], which is the [`Watch`] that the queue and the buffers that they wrote hold. Collecting
//! it enqueues a copy and a reset of the record, and reporting it looks at the copy.
//!
//! A launch that prints is given the larger output too. That is made on first use, and read only after such a launch.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, OnceLock, Weak};

use clastic_core::internal::{
    Allocation, Command, Mode, Mutex, Region, Stream, Watch, enqueue_fill,
};
use clastic_core::{Error, Event, Pinned, Queue, Result, enqueue};

use crate::printed::Printed;

/// What makes sense of a record and an output, which are all zero if there is nothing to report.
pub(crate) trait Decoder: Send + Sync {
    /// Gives the fault. `words` are the record, and then the output if that was read.
    fn decode(&self, words: &[u32], printed: &mut Printed) -> Option<Error>;
}

/// The fault record of one queue, and the way to read it.
pub(crate) struct FaultLog {
    record: Arc<Allocation>,
    output: OnceLock<Arc<Allocation>>,
    queue: u64,
    /// The lock is held until a launch is enqueued.
    open: Mutex<Option<Open>>,
    /// No lock of a log, an allocation or a queue is taken under this one.
    readings: Mutex<Readings>,
    spares: Arc<Spares>,
}

/// The interval that new launches join.
#[derive(Clone)]
struct Open {
    interval: Weak<Interval>,
    stream: Arc<Stream>,
    /// Whether any of its launches prints.
    prints: bool,
}

/// The copies of a record that may still have something to say, oldest first.
struct Readings {
    /// How many have been enqueued, which is the number of the open watch.
    started: u64,
    /// The latest ones, with no gaps.
    arriving: VecDeque<Arriving>,
    unreported: VecDeque<Unreported>,
    printed: Printed,
    decoder: Arc<dyn Decoder>,
    spares: Arc<Spares>,
}

struct Arriving {
    watch: Weak<Interval>,
    copy: Event,
    /// It may be looked at once the copy is complete.
    place: Pinned<u32>,
}

struct Unreported {
    number: u64,
    watch: Weak<Interval>,
    fault: Error,
}

impl Readings {
    /// How many copies have been seen to arrive.
    fn arrived(&self) -> u64 {
        self.started - self.arriving.len() as u64
    }

    /// Takes in the copies that are complete.
    fn settle(&mut self) {
        while (self.arriving.front()).is_some_and(|next| next.copy.is_complete().unwrap_or(false)) {
            self.take_in();
        }
    }

    /// Takes in the oldest copy, which is complete.
    fn take_in(&mut self) {
        let number = self.arrived();
        let Some(Arriving { watch, place, .. }) = self.arriving.pop_front() else {
            return;
        };
        let fault = self.decoder.decode(&place, &mut self.printed);
        self.spares.put(place);
        let Some(fault) = fault else { return };
        // Behind the first fault, only one that somebody can still wait for by itself is kept.
        let is_orphan = |fault: &Unreported| fault.watch.strong_count() == 0;
        while self.unreported.len() > 1 && self.unreported.back().is_some_and(is_orphan) {
            self.unreported.pop_back();
        }
        self.unreported.push_back(Unreported {
            number,
            watch,
            fault,
        });
    }
}

impl Drop for Readings {
    fn drop(&mut self) {
        self.settle();
        for Arriving { copy, place, .. } in self.arriving.drain(..) {
            copy.keep_alive(place);
        }
    }
}

/// Places on the host to copy records to, kept by the context. They are pinned because NVIDIA's driver takes ten times
/// as long to copy to ordinary memory without blocking.
#[derive(Default)]
struct Spares(Mutex<Vec<Pinned<u32>>>);

impl Spares {
    const KEPT: usize = 16;

    fn take(&self, stream: &Stream, words: usize) -> Result<Pinned<u32>> {
        let spare = (self.0.lock().extract_if(.., |spare| spare.len() == words)).next();
        spare.map_or_else(|| Pinned::zeros_for(stream, words), Ok)
    }

    fn put(&self, place: Pinned<u32>) {
        let mut spares = self.0.lock();
        if spares.len() < Self::KEPT {
            spares.push(place);
        }
    }
}

impl FaultLog {
    /// A clean log of this many words for the launches on `queue`.
    pub(crate) fn new(queue: &Queue, words: usize, decoder: Arc<dyn Decoder>) -> Result<Arc<Self>> {
        let record = Allocation::zeroed(queue.stream(), words * size_of::<u32>())?;
        let spares = queue.context().extension::<Spares>();
        Ok(Arc::new(Self {
            record,
            output: OnceLock::new(),
            queue: queue.stream().id(),
            open: Mutex::default(),
            readings: Mutex::new(Readings {
                started: 0,
                arriving: VecDeque::new(),
                unreported: VecDeque::new(),
                printed: Printed::default(),
                decoder,
                spares: spares.clone(),
            }),
            spares,
        }))
    }

    /// Whether this is the log of `queue`, with an output if the launches print.
    #[inline]
    pub(crate) fn suits(&self, queue: &Queue, prints: bool) -> bool {
        self.queue == queue.stream().id() && (!prints || self.output.get().is_some())
    }

    /// Gives the log of `queue` an output of this many words, unless it has one.
    pub(crate) fn make_output(&self, queue: &Queue, words: usize) -> Result<()> {
        if self.output.get().is_none() {
            let fresh = Allocation::zeroed(queue.stream(), words * size_of::<u32>())?;
            self.output.get_or_init(|| fresh);
        }
        Ok(())
    }

    /// The output if the launches print, which they take and touch as they do the record.
    #[inline]
    pub(crate) fn output(&self, prints: bool) -> Option<Region<'_>> {
        self.output.get().filter(|_| prints).map(Region::whole)
    }

    /// The record, which a launch takes as a buffer and touches as a write.
    pub(crate) fn record(&self) -> Region<'_> {
        Region::whole(&self.record)
    }

    /// Runs `submit`, which puts launches that may fault or print on the log's `queue`, with the watch for their [`Command`].
    pub(crate) fn watch<R>(
        self: &Arc<Self>,
        queue: &Queue,
        prints: bool,
        submit: impl FnOnce(&Arc<dyn Watch>) -> Result<R>,
    ) -> Result<R> {
        debug_assert!(self.suits(queue, prints));
        let mut open = self.open.lock();
        let joined = open.as_ref().and_then(|open| open.interval.upgrade());
        let interval = joined.unwrap_or_else(|| {
            Arc::new(Interval {
                log: self.clone(),
                number: self.readings.lock().started,
            })
        });
        *open = Some(Open {
            interval: Arc::downgrade(&interval),
            stream: queue.stream().clone(),
            prints: prints || open.as_ref().is_some_and(|open| open.prints),
        });
        let watch: Arc<dyn Watch> = interval;
        queue.hold_watch(&watch);
        submit(&watch)
    }
}

/// The launches that used a [`FaultLog`] between two readings of it.
#[derive(Debug)]
struct Interval {
    log: Arc<FaultLog>,
    /// How many readings came before them.
    number: u64,
}

impl Interval {
    /// Copies and resets the record. That goes on the launches' own queue, which must not come to wait for a reader's.
    fn start_reading(self: &Arc<Self>) -> Result<()> {
        let log = &*self.log;
        let own = |open: &Option<Open>| {
            (open.clone()).filter(|open| open.interval.as_ptr() == Arc::as_ptr(self))
        };
        let parts = |prints| log.output(prints).into_iter().chain([log.record()]);
        let (mut open, mut place, Open { stream, prints, .. }) = loop {
            let Some(seen) = own(&log.open.lock()) else {
                return Ok(());
            };
            let bytes: usize = parts(seen.prints).map(|part| part.bytes).sum();
            // Pinning waits, so it is done without the lock.
            let place = log.spares.take(&seen.stream, bytes / size_of::<u32>())?;
            let open = log.open.lock();
            if own(&open).is_some_and(|now| now.prints == seen.prints) {
                break (open, place, seen);
            }
            drop(open);
            log.spares.put(place);
        };
        let (record, to) = (log.record(), place.as_mut_ptr().cast::<u8>());
        let read = |part: Region<'_>, offset: usize| {
            let (touch, to) = (part.touch(Mode::Read), to.wrapping_add(offset).cast());
            stream.submit_for_event(Command::new("read faults"), [touch], |at| {
                // SAFETY: `place` has room for both parts, and is kept untouched until the last event is over.
                unsafe { enqueue!(at, clEnqueueReadBuffer(part.raw(), 0, 0, part.bytes, to)) }
            })
        };
        let clear = |part: Region<'_>| {
            let touch = part.touch(Mode::Overwrite);
            let cleared = stream.submit(Command::new("clear faults"), [touch], |at| {
                // SAFETY: `submit` supplies the fields, and the range is the part's.
                unsafe { enqueue_fill(at, part.allocation, part.range(), &[0]) }
            });
            cleared.map(drop)
        };
        let mut copy = read(record, 0)?;
        let cleared = (log.output(prints))
            .map_or(Ok(()), |output| {
                read(output, record.bytes).map(|later| copy = later)
            })
            .and_then(|()| parts(prints).try_for_each(clear));
        if let Err(error) = cleared {
            // The interval stays open and the record is cleared last, so a fault is still reported exactly once.
            drop(open);
            copy.keep_alive(place);
            return Err(error);
        }
        let mut readings = self.log.readings.lock();
        readings.started += 1;
        readings.arriving.push_back(Arriving {
            watch: Arc::downgrade(self),
            copy,
            place,
        });
        drop(readings);
        *open = None;
        Ok(())
    }

    /// The event of the record's copy, unless there is none yet or it has arrived.
    fn copy(&self) -> Option<Event> {
        let readings = self.log.readings.lock();
        let place = usize::try_from(self.number.checked_sub(readings.arrived())?).ok()?;
        Some(readings.arriving.get(place)?.copy.clone())
    }
}

impl Watch for Interval {
    fn source(&self) -> u64 {
        self.log.record.id()
    }

    fn is_spent(&self) -> bool {
        let mut readings = self.log.readings.lock();
        readings.settle();
        self.number < readings.arrived()
            && readings.printed.is_empty()
            && (readings.unreported.front()).is_none_or(|fault| fault.number > self.number)
    }

    fn collect(self: Arc<Self>) -> Result<Option<Event>> {
        self.start_reading()?;
        Ok(self.copy())
    }

    fn report(&self) -> Result<()> {
        let mut readings = self.log.readings.lock();
        while readings.arrived() <= self.number
            && let Some(next) = readings.arriving.front()
        {
            let (number, copy) = (readings.arrived(), next.copy.clone());
            drop(readings);
            copy.wait_until_over()?;
            readings = self.log.readings.lock();
            if readings.arrived() == number {
                readings.take_in();
            }
        }
        let is_due = (readings.unreported.front()).is_some_and(|fault| fault.number <= self.number);
        let fault = is_due.then(|| readings.unreported.pop_front()).flatten();
        let printed = std::mem::take(&mut readings.printed);
        drop(readings);
        printed.show();
        fault.map_or(Ok(()), |fault| Err(fault.fault))
    }
}

impl fmt::Debug for FaultLog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FaultLog").finish_non_exhaustive()
    }
}
