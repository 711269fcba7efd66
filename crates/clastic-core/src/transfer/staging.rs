//! Which way a blocking transfer takes, and the pinned memory that it borrows.

use std::mem;
use std::sync::Arc;

use super::direct::{Direction, Route};
use super::pinning::{Block, Pins};
use crate::lock::Mutex;
use crate::{Context, Device, Queue};

/// A ring has to be larger than the copying threads' private caches, which the device is slow to read and write.
pub(super) const RING: usize = 32 << 20;
/// The smallest transfer that a ring speeds up, and the size of the bounce buffers that smaller reads go through.
const BOUNCE: usize = 2 << 20;

/// How a context speeds up blocking transfers of ordinary memory. Get it from [`Context::staging`].
///
/// A GPU reaches only pinned host memory, so its driver copies everything else there first, on one thread. Clastic
/// instead has up to 12 threads copy a large transfer through a 32 MiB ring of pinned slots, while the device works on
/// other slots. The transfer is still ordered as one command. A read below 2 MiB goes through one small slot.
///
/// A context pins at most two rings and four small slots, and keeps them until [`trim`](Self::trim). A transfer never
/// waits for one: if none is free or can be pinned, it goes to the driver as it is.
#[derive(Clone, Debug)]
pub struct Staging(Arc<Lender>);

/// Which transfers are [staged](Staging). Those of [`Pinned`](crate::Pinned) memory never are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum StagingMode {
    /// Those that gain by it, on a device with its own memory, once they add up to enough to pay for the pinning.
    #[default]
    Auto,
    /// All of them, on any device, from the first.
    Always,
    /// None.
    Never,
}

/// What [`Staging`] holds and has done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StagingStats {
    /// The most bytes that it pins.
    pub cap: usize,
    /// The bytes that it has pinned now.
    pub bytes: usize,
    /// The transfers that it has completed.
    pub transfers: u64,
}

impl Context {
    /// The controls and statistics of this context's staged transfers.
    pub fn staging(&self) -> Staging {
        Staging(self.extension())
    }
}

impl Staging {
    /// Which transfers are staged.
    pub fn mode(&self) -> StagingMode {
        self.0.0.lock().mode
    }

    /// Chooses which transfers are staged from now on.
    pub fn set_mode(&self, mode: StagingMode) {
        self.0.0.lock().mode = mode;
    }

    /// What it holds and has done.
    pub fn stats(&self) -> StagingStats {
        let state = self.0.0.lock();
        StagingStats {
            cap: Kind::ALL
                .map(|kind| kind.most() * kind.bytes())
                .iter()
                .sum(),
            bytes: Kind::ALL
                .map(|kind| state.shelves[kind as usize].pinned * kind.bytes())
                .iter()
                .sum(),
            transfers: state.transfers,
        }
    }

    /// Unpins what is not in use, and returns how many bytes that was.
    ///
    /// On NVIDIA they are freed once the context's queues are idle.
    pub fn trim(&self) -> usize {
        let trim = |kind: Kind| {
            let free = mem::take(&mut self.0.0.lock().shelves[kind as usize].free);
            let count = free.len();
            drop(free);
            self.0.0.lock().shelves[kind as usize].pinned -= count;
            count * kind.bytes()
        };
        Kind::ALL.map(trim).iter().sum()
    }
}

/// The way that suits a transfer.
pub(super) enum Way {
    /// The device reaches the host's end as it is.
    Reachable,
    /// The driver has to copy the host's end.
    Unstaged,
    Bounce(Loan),
    Ring(Loan),
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    Bounce,
    Ring,
}

impl Kind {
    const ALL: [Self; 2] = [Self::Bounce, Self::Ring];

    fn bytes(self) -> usize {
        match self {
            Self::Bounce => BOUNCE,
            Self::Ring => RING,
        }
    }

    fn most(self) -> usize {
        match self {
            Self::Bounce => 4,
            Self::Ring => 2,
        }
    }

    /// What a block would save `route`, in units in which pinning it costs its size.
    fn saving(self, route: &Route<'_>) -> usize {
        match (self, route.direction) {
            (Self::Bounce, _) => BOUNCE / 128,
            (Self::Ring, Direction::Write) => route.device.bytes / 8,
            (Self::Ring, Direction::Read) => route.device.bytes / 16,
        }
    }
}

#[derive(Debug, Default)]
struct Lender(Mutex<State>);

#[derive(Debug, Default)]
struct State {
    mode: StagingMode,
    /// Whether each device has memory of its own.
    discrete: Vec<(Device, bool)>,
    /// By kind.
    shelves: [Shelf; 2],
    transfers: u64,
}

#[derive(Debug, Default)]
struct Shelf {
    /// Each with its loan's cursor.
    free: Vec<(Block, usize)>,
    /// The blocks that are free, lent, or being pinned or unpinned.
    pinned: usize,
    /// What another block would have saved since one was last pinned. Pinning when that reaches its cost keeps the
    /// loss small however soon the program stops.
    forgone: usize,
}

impl State {
    fn is_discrete(&mut self, device: &Device) -> bool {
        if let Some((_, discrete)) = self.discrete.iter().find(|(known, _)| known == device) {
            return *discrete;
        }
        // The query is deprecated, so a driver may refuse it.
        let discrete = !device.host_unified_memory().unwrap_or(true);
        self.discrete.push((device.clone(), discrete));
        discrete
    }
}

impl Way {
    pub(super) fn choose(queue: &Queue, route: &Route<'_>) -> Self {
        let (lender, bytes) = (queue.context().extension::<Lender>(), route.device.bytes);
        let mut state = lender.0.lock();
        let forced = state.mode == StagingMode::Always;
        if bytes == 0
            || !(forced || state.is_discrete(queue.device()))
            || queue
                .context()
                .extension::<Pins>()
                .contain(route.host.addr())
        {
            return Self::Reachable;
        }
        let kind = match route.direction {
            _ if state.mode == StagingMode::Never => return Self::Unstaged,
            Direction::Read if bytes < BOUNCE => Kind::Bounce,
            Direction::Write if bytes < BOUNCE && !forced => return Self::Unstaged,
            _ => Kind::Ring,
        };

        let shelf = &mut state.shelves[kind as usize];
        let free = shelf.free.pop();
        if free.is_none() {
            shelf.forgone = shelf.forgone.saturating_add(kind.saving(route));
            if shelf.pinned == kind.most() || (!forced && shelf.forgone < kind.bytes()) {
                return Self::Unstaged;
            }
            shelf.forgone = 0;
            shelf.pinned += 1;
        }
        drop(state);
        let Some((block, cursor)) =
            free.or_else(|| Some((Block::new(queue.stream(), kind.bytes()).ok()?, 0)))
        else {
            lender.0.lock().shelves[kind as usize].pinned -= 1;
            return Self::Unstaged;
        };
        let loan = Loan {
            start: block.start(),
            cursor,
            completed: false,
            block: Some(block),
            kind,
            lender,
        };
        match kind {
            Kind::Bounce => Self::Bounce(loan),
            Kind::Ring => Self::Ring(loan),
        }
    }
}

/// A bounce buffer or ring that one transfer has. No command may be using it when it is dropped.
pub(super) struct Loan {
    pub(super) start: *mut u8,
    /// Where the ring's last transfer ended. Starting there uses the bytes that have been left alone for longest.
    pub(super) cursor: usize,
    /// Whether the transfer counts in the statistics.
    pub(super) completed: bool,
    /// `None` only while it is being returned.
    block: Option<Block>,
    kind: Kind,
    lender: Arc<Lender>,
}

impl Drop for Loan {
    fn drop(&mut self) {
        let mut state = self.lender.0.lock();
        state.transfers += u64::from(self.completed);
        let block = self.block.take().map(|block| (block, self.cursor));
        state.shelves[self.kind as usize].free.extend(block);
    }
}
