//! Threads that share large copies, since one core moves only a fraction of what the link carries.
//!
//! The thread that asks for a task works on it too, and takes every piece that no helper has. So a task finishes
//! however busy the helpers are, or if none can be started. A general thread pool would not do: while waiting, its
//! threads run their users' other jobs, and a staged transfer waits under locks.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, LazyLock, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{hint, ptr, thread};

use super::streaming::copy_past_cache;
use crate::lock::Mutex;

/// More were no faster on a link that carries 55 GB/s.
const MOST_THREADS: usize = 12;
/// What a thread copies at a time.
const PIECE: usize = 64 << 10;
/// What a thread touches at a time: two threads in one huge page would each clear one.
const TOUCHED_PIECE: usize = 2 << 20;
const PAGE: usize = 4096;
/// How long an idle helper stays awake. Waking one takes about as long as a slot's copy.
const AWAKE: Duration = Duration::from_micros(200);
/// How long an idle helper lives.
const ALIVE: Duration = Duration::from_secs(5);

pub(super) static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
static BOARD: Mutex<Board> = Mutex::new(Board {
    jobs: Vec::new(),
    alive: 0,
    asleep: 0,
});
/// How many jobs there have been. It changes under the board's lock, and waking helpers watch it without.
static POSTED: AtomicUsize = AtomicUsize::new(0);
static WAKE: Condvar = Condvar::new();

struct Board {
    /// The oldest first.
    jobs: Vec<Arc<Job>>,
    alive: usize,
    asleep: usize,
}

/// What a task does to its bytes.
#[derive(Clone, Copy)]
pub(super) enum Work {
    /// Copies them from here.
    Copy(*const u8),
    /// The same, leaving them out of the cache.
    Stream(*const u8),
    /// Writes one in each page.
    Touch,
}

struct Job {
    work: Work,
    to: *mut u8,
    bytes: usize,
    piece: usize,
    /// The bytes that threads have taken on. It runs past the end.
    claimed: AtomicUsize,
    done: AtomicUsize,
}

// SAFETY: each piece goes to one thread, and the `Task` keeps the memory valid until every piece is done.
unsafe impl Send for Job {}
// SAFETY: as for `Send`.
unsafe impl Sync for Job {}

impl Job {
    fn is_open(&self) -> bool {
        self.claimed.load(Ordering::Relaxed) < self.bytes
    }

    /// Does pieces until none is unclaimed.
    fn advance(&self) {
        loop {
            let start = self.claimed.fetch_add(self.piece, Ordering::Relaxed);
            if start >= self.bytes {
                return;
            }
            let bytes = self.piece.min(self.bytes - start);
            // SAFETY: the piece lies within the task's memory, is this thread's alone, and is not yet counted as done.
            unsafe {
                let to = self.to.add(start);
                match self.work {
                    Work::Copy(from) => ptr::copy_nonoverlapping(from.add(start), to, bytes),
                    Work::Stream(from) => copy_past_cache(from.add(start), to, bytes),
                    Work::Touch => (0..bytes)
                        .step_by(PAGE)
                        .for_each(|at| to.add(at).write_volatile(0)),
                }
            }
            self.done.fetch_add(bytes, Ordering::Release);
        }
    }
}

/// Work that the helpers have been offered. Dropping it finishes it.
pub(super) struct Task(Arc<Job>);

impl Task {
    /// # Safety
    /// Until the task is dropped, which it must be, `to` is writable and unshared for `bytes`, and a copy's source is
    /// readable for as many.
    pub(super) unsafe fn start(work: Work, to: *mut u8, bytes: usize) -> Self {
        let piece = match work {
            Work::Copy(_) | Work::Stream(_) => PIECE,
            Work::Touch => TOUCHED_PIECE,
        };
        let (claimed, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let task = Self(Arc::new(Job {
            work,
            to,
            bytes,
            piece,
            claimed,
            done,
        }));
        if bytes > piece {
            let mut board = BOARD.lock();
            board.jobs.retain(|job| job.is_open());
            board.jobs.push(task.0.clone());
            POSTED.fetch_add(1, Ordering::Relaxed);
            recruit(board);
        }
        task
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.0.advance();
        spin_until(|| self.0.done.load(Ordering::Acquire) == self.0.bytes);
    }
}

/// Waits for something that is microseconds away, unless the thread that it depends on has lost its core.
fn spin_until(mut ready: impl FnMut() -> bool) {
    for turn in (1..=64).cycle() {
        match turn {
            _ if ready() => return,
            64 => thread::yield_now(),
            _ => hint::spin_loop(),
        }
    }
}

/// Brings in one more helper, if there is one. Each brings in others, so that no one thread pays for waking them all.
fn recruit(mut board: MutexGuard<'_, Board>) {
    if board.asleep > 0 {
        drop(board);
        WAKE.notify_one();
    } else if board.alive + 1 < CORES.min(MOST_THREADS) {
        board.alive += 1;
        drop(board);
        if thread::Builder::new()
            .name("clastic-copy".into())
            .spawn(help)
            .is_err()
        {
            BOARD.lock().alive -= 1;
        }
    }
}

fn help() {
    let mut woken = true;
    loop {
        let board = BOARD.lock();
        let posted = POSTED.load(Ordering::Relaxed);
        let job = board.jobs.iter().find(|job| job.is_open()).cloned();
        drop(board);
        if let Some(job) = job {
            if std::mem::take(&mut woken) {
                recruit(BOARD.lock());
                recruit(BOARD.lock());
            }
            job.advance();
            continue;
        }

        let (idle, news) = (Instant::now(), || POSTED.load(Ordering::Relaxed) != posted);
        spin_until(|| news() || idle.elapsed() > AWAKE);
        if news() {
            continue;
        }
        let mut board = BOARD.lock();
        board.asleep += 1;
        let (mut board, sleep) = WAKE
            .wait_timeout_while(board, ALIVE, |_| !news())
            .unwrap_or_else(PoisonError::into_inner);
        board.asleep -= 1;
        if sleep.timed_out() {
            board.alive -= 1;
            return;
        }
        woken = true;
    }
}
