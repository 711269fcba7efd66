//! Queues, data and checks that the tests share.

use std::thread;
use std::time::{Duration, Instant};

use clastic::prelude::*;
use clastic::{StagingMode, UserEvent};
use clastic_testkit::Kit;

pub const KIB: usize = 1 << 10;
pub const MIB: usize = 1 << 20;

pub fn queue() -> Result<Queue> {
    Queue::new(&Context::new(&Device::best()?)?)
}

/// A queue in a context that stages everything.
pub fn staging_queue() -> Result<Queue> {
    queue().inspect(|queue| queue.context().staging().set_mode(StagingMode::Always))
}

pub fn staged(queue: &Queue) -> u64 {
    queue.context().staging().stats().transfers
}

/// Bytes that are never zero. Their period is prime, so a misplaced chunk or piece shows.
pub fn pattern(len: usize, seed: usize) -> Vec<u8> {
    let period: Vec<u8> = (0..65_521)
        .map(|at: usize| ((at * at / 7 + at + seed) % 255 + 1) as u8)
        .collect();
    let mut bytes = period.repeat(len.div_ceil(period.len()));
    bytes.truncate(len);
    bytes
}

/// Compares without printing megabytes.
#[track_caller]
pub fn assert_same(actual: &[u8], expected: &[u8]) {
    assert_eq!(actual.len(), expected.len());
    if actual != expected {
        let at = actual.iter().zip(expected).position(|(a, b)| a != b);
        panic!(
            "of {} bytes, the first wrong one is at {at:?}",
            actual.len()
        );
    }
}

/// Holds `queue` back until the result is completed.
pub fn stall(queue: &Queue) -> Result<UserEvent> {
    let gate = UserEvent::new(queue.context())?;
    queue.wait_for(gate.event()).map(|()| gate)
}

/// Whether a test that needs threads, stalled queues or a ring has to be skipped, which it then says.
pub fn simulated() -> bool {
    crate::simulator::skipped_on_oclgrind("is not thread-safe, and needs gigabytes to check a ring")
}

/// Waits for something that another thread is about to do.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "never: {what}");
        thread::sleep(Duration::from_millis(1));
    }
}

#[track_caller]
pub fn assert_no_leaks(kit: &Kit) {
    eventually("every handle is released", || kit.live_handles().is_empty());
    assert_eq!(kit.stray_releases(), 0);
}
