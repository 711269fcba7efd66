//! What is known about one allocation: who used it last, whether it is mapped, and what still has to be zeroed.

use std::any::Any;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use smallvec::SmallVec;

use super::{Mode, Stream, Touch};
use crate::event::{Timeline, Watches};
use crate::{Error, Event, Result};

/// How many commands keep real events after an allocation has crossed queues. A marker waits for everything before
/// it, so only real events let a double-buffered upload overlap a kernel; but each costs a third of a launch.
const EVENTS_AFTER_CROSSING: u8 = 32;

/// The queue on which an allocation's commands need no bookkeeping at all, and whether that holds for writes too.
///
/// Such a command checks this under the queue's lock alone. Whoever else wants the allocation clears it and then takes
/// that lock once, after which it knows that every such command has been enqueued.
#[derive(Debug, Default)]
pub(crate) struct Home(AtomicU64);

impl Home {
    #[inline]
    pub(super) fn admits(&self, stream: u64, mode: Mode) -> bool {
        let home = self.0.load(Ordering::Acquire);
        match mode {
            Mode::Read => home >> 1 == stream,
            Mode::Write | Mode::Overwrite => home == stream << 1 | 1,
            Mode::Map { .. } | Mode::Unmap { .. } => false,
        }
    }
}

/// The latest command of one queue on an allocation. It holds nothing of the queue, which may be dropped long before.
#[derive(Debug)]
struct Use {
    queue: u64,
    timeline: Weak<Timeline>,
    position: u64,
}

impl Use {
    fn is_done(&self) -> bool {
        (self.timeline.upgrade()).is_none_or(|timeline| timeline.has_completed(self.position))
    }

    /// An event that follows this use, unless it is done.
    fn event(&self) -> Result<Option<Event>> {
        (self.timeline.upgrade()).map_or(Ok(None), |timeline| timeline.event_after(self.position))
    }
}

/// The state of one allocation. It follows the memory through the pool.
#[derive(Debug, Default)]
pub(crate) struct Record {
    writer: Option<Use>,
    /// At most one per queue, all later than `writer`.
    readers: SmallVec<[Use; 1]>,
    events_left: u8,
    /// The mapped ranges, and whether the host may write each.
    maps: Vec<(Range<usize>, bool)>,
    /// Bytes that must read as zero but have not been filled.
    pub(crate) unzeroed: Option<Range<usize>>,
    /// The queue that last used the allocation or asked for its zeros, for the commands that the library adds.
    pub(crate) stream: Weak<Stream>,
    /// What keeps room for the memory until its first command, when the driver takes that room.
    pub(crate) reserve: Option<Box<dyn Any + Send>>,
    /// Launches that wrote the allocation and may have faulted.
    pub(crate) watches: Watches,
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

impl Record {
    /// Ends the home's privilege, and accounts for the commands that used it.
    pub(crate) fn leave(&mut self, home: &Home) {
        let was = home.0.swap(0, Ordering::AcqRel);
        let writer = self.writer.iter_mut().filter(|_| was & 1 == 1);
        for used in writer
            .chain(&mut self.readers)
            .filter(|used| used.queue == was >> 1)
        {
            if let Some(timeline) = used.timeline.upgrade() {
                let _all_enqueued = timeline.lock();
                used.position = timeline.issued();
            }
        }
    }

    /// Makes `stream`, which has just used the allocation, its home, unless later commands need looking at.
    pub(super) fn settle_on(&self, stream: &Stream, home: &Home) {
        if self.events_left == 0 && self.maps.is_empty() && self.unzeroed.is_none() {
            let alone = self
                .writer
                .as_ref()
                .is_some_and(|writer| writer.queue == stream.id())
                && self
                    .readers
                    .iter()
                    .all(|reader| reader.queue == stream.id());
            home.0
                .store(stream.id() << 1 | u64::from(alone), Ordering::Release);
        }
    }

    pub(crate) fn is_mapped(&self) -> bool {
        !self.maps.is_empty()
    }

    /// Fails if a map stands in the way of `touch`.
    pub(crate) fn check_maps(&self, touch: &Touch<'_>) -> Result<()> {
        let is_refused = self.maps.iter().any(|(range, write)| match touch.mode {
            Mode::Unmap { .. } => false,
            Mode::Map { write: also } => (*write || also) && overlap(range, &touch.range),
            mode => *write || mode.writes(),
        });
        if is_refused {
            return Err(Error::Mapped {
                object: touch.memory.to_string(),
            });
        }
        Ok(())
    }

    /// Whether a command has to follow the readers too. PoCL finds a map by its address, so an unmap that overtook
    /// another queue's map could free what that one still needs.
    pub(super) fn orders_as_write(&self, mode: Mode) -> bool {
        mode.writes() || (matches!(mode, Mode::Unmap { .. }) && self.maps.len() > 1)
    }

    /// The bytes to zero before `touches` can go ahead.
    pub(super) fn zeros_needed(&self, touches: &[Touch<'_>]) -> Option<Range<usize>> {
        let unzeroed = self.unzeroed.as_ref()?;
        let needs = |touch: &Touch<'_>| match touch.mode {
            Mode::Overwrite if touch.range.start <= unzeroed.start => false,
            // No command may fill while the map lasts.
            Mode::Map { .. } => true,
            _ => overlap(unzeroed, &touch.range),
        };
        touches.iter().any(needs).then(|| unzeroed.clone())
    }

    /// Adds to `waits` what a command on `stream` has to follow, and says whether it should keep its own event.
    pub(super) fn dependencies(
        &mut self,
        stream: &Stream,
        write: bool,
        waits: &mut SmallVec<[Event; 4]>,
    ) -> Result<bool> {
        // Every reader has waited for the writer.
        let followed = self
            .readers
            .iter()
            .any(|reader| write || reader.queue == stream.id());
        let writer = self.writer.iter().filter(|_| !followed);
        let readers = self.readers.iter().filter(|_| write);
        self.events_left = self.events_left.saturating_sub(1);
        for used in writer
            .chain(readers)
            .filter(|used| used.queue != stream.id())
        {
            self.events_left = EVENTS_AFTER_CROSSING;
            if !waits
                .iter()
                .any(|event| event.follows(used.queue, used.position))
            {
                waits.extend(used.event()?);
            }
        }
        Ok(self.events_left > 0)
    }

    /// Notes the command at `position` on `stream`.
    pub(super) fn used(&mut self, stream: &Arc<Stream>, position: u64, write: bool) {
        self.stream = Arc::downgrade(stream);
        let used = Use {
            queue: stream.id(),
            timeline: Arc::downgrade(stream.timeline()),
            position,
        };
        if write {
            self.readers.clear();
            self.writer = Some(used);
        } else {
            self.readers
                .retain(|reader| reader.queue != stream.id() && !reader.is_done());
            self.readers.push(used);
        }
    }

    /// Notes what an enqueued command does to maps and pending zeros.
    pub(super) fn apply(&mut self, touch: &Touch<'_>) {
        match touch.mode {
            Mode::Map { write } => self.maps.push((touch.range.clone(), write)),
            Mode::Unmap { write } => {
                if let Some(index) = self
                    .maps
                    .iter()
                    .position(|map| map.0 == touch.range && map.1 == write)
                {
                    self.maps.swap_remove(index);
                }
            }
            Mode::Overwrite => {
                if let Some(unzeroed) = &mut self.unzeroed
                    && touch.range.start <= unzeroed.start
                {
                    unzeroed.start = unzeroed.start.max(touch.range.end);
                }
                self.unzeroed
                    .take_if(|unzeroed| unzeroed.start >= unzeroed.end);
            }
            Mode::Read | Mode::Write => {}
        }
    }

    /// Whether all unfinished work is on `stream`.
    pub(crate) fn is_private_to(&self, stream: &Stream) -> bool {
        self.writer
            .iter()
            .chain(&self.readers)
            .all(|used| used.queue == stream.id() || used.is_done())
    }

    /// Asks the driver about unfinished work, so that [`Self::is_private_to`] knows more.
    pub(crate) fn refresh(&self) -> Result<()> {
        for used in self.writer.iter().chain(&self.readers) {
            if let Some(event) = used.event()? {
                event.flush()?;
                event.is_complete()?;
            }
        }
        Ok(())
    }

    /// Whether no queue has work on it. The allocation has no home.
    pub(crate) fn is_idle(&self) -> bool {
        self.writer.iter().chain(&self.readers).all(Use::is_done)
    }

    /// Forgets the last owner, apart from its unfinished work.
    pub(crate) fn recycle(&mut self) {
        self.writer.take_if(|writer| writer.is_done());
        self.readers.retain(|reader| !reader.is_done());
        self.events_left = 0;
        self.unzeroed = None;
        self.watches = Watches::default();
    }
}
