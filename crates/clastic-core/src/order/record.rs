//! What is known about one allocation: who used it last, whether it is mapped, and what still has to be zeroed.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use smallvec::SmallVec;

use super::{Mode, Stream, Touch};
use crate::fault::Watch;
use crate::{Event, Result};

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

/// The latest command of one queue on an allocation.
#[derive(Debug)]
struct Use {
    stream: Arc<Stream>,
    position: u64,
    event: Option<Event>,
}

impl Use {
    fn is_done(&self) -> bool {
        self.stream.has_completed(self.position)
    }

    /// An event that follows this use. One of `known` serves if it is late enough on the same queue.
    fn event(&mut self, known: &[Event]) -> Result<&Event> {
        let event = match self.event.take() {
            Some(event) => event,
            None => match known
                .iter()
                .find(|event| event.follows(&self.stream, self.position))
            {
                Some(event) => event.clone(),
                None => self.stream.mark()?,
            },
        };
        Ok(self.event.insert(event))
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
    /// Bytes that must read as zero but have not been filled, with the queue that asked for them.
    pub(crate) unzeroed: Option<(Range<usize>, Arc<Stream>)>,
    /// Launches that wrote the allocation and may have faulted.
    pub(crate) watches: SmallVec<[Arc<Watch>; 1]>,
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
            .filter(|used| used.stream.id() == was >> 1)
        {
            used.position = used.stream.position();
            used.event = None;
        }
    }

    /// Makes `stream`, which has just used the allocation, its home, unless later commands need looking at.
    pub(super) fn settle_on(&self, stream: &Stream, home: &Home) {
        if self.events_left == 0 && self.maps.is_empty() && self.unzeroed.is_none() {
            let alone = self
                .writer
                .as_ref()
                .is_some_and(|writer| writer.stream.id() == stream.id())
                && self
                    .readers
                    .iter()
                    .all(|reader| reader.stream.id() == stream.id());
            home.0
                .store(stream.id() << 1 | u64::from(alone), Ordering::Release);
        }
    }

    pub(crate) fn is_mapped(&self) -> bool {
        !self.maps.is_empty()
    }

    /// Whether a map stands in the way of `touch`.
    pub(super) fn refuses(&self, touch: &Touch<'_>) -> bool {
        self.maps.iter().any(|(range, write)| match touch.mode {
            Mode::Unmap { .. } => false,
            Mode::Map { write: also } => (*write || also) && overlap(range, &touch.range),
            mode => *write || mode.writes(),
        })
    }

    /// Whether a command has to follow the readers too. PoCL finds a map by its address, so an unmap that overtook
    /// another queue's map could free what that one still needs.
    pub(super) fn orders_as_write(&self, mode: Mode) -> bool {
        mode.writes() || (matches!(mode, Mode::Unmap { .. }) && self.maps.len() > 1)
    }

    /// The bytes to zero before `touches` can go ahead.
    pub(super) fn zeros_needed(&self, touches: &[Touch<'_>]) -> Option<Range<usize>> {
        let (unzeroed, _) = self.unzeroed.as_ref()?;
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
            .any(|reader| write || reader.stream.id() == stream.id());
        let writer = self.writer.iter_mut().filter(|_| !followed);
        let readers = self.readers.iter_mut().filter(|_| write);
        self.events_left = self.events_left.saturating_sub(1);
        for used in writer
            .chain(readers)
            .filter(|used| used.stream.id() != stream.id())
        {
            self.events_left = EVENTS_AFTER_CROSSING;
            if !used.is_done() {
                let event = used.event(waits)?;
                if !waits.contains(event) {
                    waits.push(event.clone());
                }
            }
        }
        Ok(self.events_left > 0)
    }

    /// Notes the command at `position` on `stream`.
    pub(super) fn used(
        &mut self,
        stream: &Arc<Stream>,
        position: u64,
        write: bool,
        event: Option<&Event>,
    ) {
        let event = event.filter(|_| self.events_left > 0).cloned();
        let used = Use {
            stream: stream.clone(),
            position,
            event,
        };
        if write {
            self.readers.clear();
            self.writer = Some(used);
        } else {
            self.readers
                .retain(|reader| reader.stream.id() != stream.id() && !reader.is_done());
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
                if let Some((unzeroed, _)) = &mut self.unzeroed
                    && touch.range.start <= unzeroed.start
                {
                    unzeroed.start = unzeroed.start.max(touch.range.end);
                }
                self.unzeroed
                    .take_if(|(unzeroed, _)| unzeroed.start >= unzeroed.end);
            }
            Mode::Read | Mode::Write => {}
        }
    }

    /// Whether all unfinished work is on `stream`.
    pub(crate) fn is_private_to(&self, stream: &Stream) -> bool {
        self.writer
            .iter()
            .chain(&self.readers)
            .all(|used| used.stream.id() == stream.id() || used.is_done())
    }

    /// Asks the driver about unfinished work, so that [`Self::is_private_to`] knows more.
    pub(crate) fn refresh(&mut self) -> Result<()> {
        for used in self
            .writer
            .iter_mut()
            .chain(&mut self.readers)
            .filter(|used| !used.is_done())
        {
            let event = used.event(&[])?;
            event.flush()?;
            event.is_complete()?;
        }
        Ok(())
    }

    /// A queue that has used the allocation.
    pub(crate) fn any_stream(&self) -> Option<Arc<Stream>> {
        self.readers
            .iter()
            .chain(&self.writer)
            .next()
            .map(|used| used.stream.clone())
    }

    /// Forgets the last owner, apart from its unfinished work.
    pub(crate) fn recycle(&mut self) {
        self.writer.take_if(|writer| writer.is_done());
        self.readers.retain(|reader| !reader.is_done());
        self.events_left = 0;
        self.unzeroed = None;
        self.watches.clear();
    }
}
