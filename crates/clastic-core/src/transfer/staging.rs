//! Which transfers are staged, and the pinned rings that they borrow.

use std::mem;
use std::sync::Arc;

use super::direct::Route;
use super::pinning::{Block, Pins};
use crate::lock::Mutex;
use crate::{Context, Queue};

pub(super) const SLOTS: usize = 4;
pub(super) const SLOT: usize = 4 << 20;
const RING: usize = SLOTS * SLOT;
const MOST_RINGS: usize = 4;
/// The smallest transfer that staging speeds up.
const SMALLEST: usize = 4 << 20;
/// The traffic over which a ring saves about the time that pinning it takes.
const PAYBACK: usize = 16 * RING;

/// How a context speeds up large blocking transfers of ordinary memory. Get it from [`Context::staging`].
///
/// A GPU reaches only pinned host memory, so its driver copies everything else there first, on one thread. Clastic
/// instead has up to 16 threads copy a transfer through a ring of pinned slots, while the device works on other slots.
/// The transfer is still ordered as one command.
///
/// A ring is 16 MiB, serves one transfer at a time, and is kept until [`trim`](Self::trim). A context has at most
/// four. A transfer never waits for one: if none is free or can be pinned, it goes to the driver as it is.
#[derive(Clone, Debug)]
pub struct Staging(Arc<Rings>);

/// Which transfers are [staged](Staging). Those of [`Pinned`](crate::Pinned) memory never are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum StagingMode {
    /// Those of 4 MiB or more on a device with its own memory, once they add up to enough to pay for pinning a ring.
    #[default]
    Auto,
    /// All of them, on any device.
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
            cap: MOST_RINGS * RING,
            bytes: state.rings * RING,
            transfers: state.transfers,
        }
    }

    /// Unpins the rings that are not in use, and returns how many bytes that was.
    pub fn trim(&self) -> usize {
        let free = mem::take(&mut self.0.0.lock().free);
        let count = free.len();
        drop(free);
        self.0.0.lock().rings -= count;
        count * RING
    }
}

#[derive(Debug, Default)]
struct Rings(Mutex<State>);

#[derive(Debug, Default)]
struct State {
    mode: StagingMode,
    free: Vec<Block>,
    /// Free, lent, or being pinned or unpinned.
    rings: usize,
    /// The bytes that have found no ring since one was last pinned.
    unserved: usize,
    transfers: u64,
}

/// A ring on loan to one transfer. No command may be using it when it is dropped.
pub(super) struct Ring {
    /// `None` only while it is being returned.
    block: Option<Block>,
    start: *mut u8,
    lender: Arc<Rings>,
}

impl Ring {
    /// A ring for `route`, if it should be staged and can be now.
    pub(super) fn lend(queue: &Queue, route: &Route<'_>) -> Option<Self> {
        let (lender, bytes) = (queue.context().extension::<Rings>(), route.device.bytes);
        let mode = lender.0.lock().mode;
        let wanted = match mode {
            StagingMode::Auto => {
                bytes >= SMALLEST && !queue.device().host_unified_memory().unwrap_or(true)
            }
            StagingMode::Always => bytes > 0,
            StagingMode::Never => false,
        };
        if !wanted
            || queue
                .context()
                .extension::<Pins>()
                .contain(route.host.addr())
        {
            return None;
        }

        let mut state = lender.0.lock();
        let free = state.free.pop();
        if free.is_none() {
            state.unserved = state.unserved.saturating_add(bytes);
            if state.rings == MOST_RINGS || (mode == StagingMode::Auto && state.unserved < PAYBACK)
            {
                return None;
            }
            state.unserved = 0;
            state.rings += 1;
        }
        drop(state);
        let Some(block) = free.or_else(|| Block::new(queue, RING).ok()) else {
            lender.0.lock().rings -= 1;
            return None;
        };
        Some(Self {
            start: block.start(),
            block: Some(block),
            lender,
        })
    }

    /// The slot that a transfer's chunk of this number goes through.
    pub(super) fn slot(&self, chunk: usize) -> *mut u8 {
        self.start.wrapping_add(chunk % SLOTS * SLOT)
    }

    pub(super) fn count_transfer(&self) {
        self.lender.0.lock().transfers += 1;
    }
}

impl Drop for Ring {
    fn drop(&mut self) {
        self.lender.0.lock().free.extend(self.block.take());
    }
}
