//! Whatever safe code does and however the driver fails, the outcome is the right result or a clear error.
#![cfg(feature = "kernels")]

mod device_failures;
mod exit;
mod heap;
mod limits;
mod misuse;
mod refused_calls;
#[path = "../simulator/mod.rs"]
mod simulator;
mod soak;

use std::thread;
use std::time::{Duration, Instant};

use clastic::prelude::*;
use clastic_testkit::Kit;

#[global_allocator]
static HEAP: heap::Heap = heap::Heap::new();

const PATIENCE: Duration = Duration::from_secs(60);

#[clastic::kernels]
mod gpu {
    use clastic::lang::*;

    #[kernel]
    pub fn hit(hits: &[Atomic<u32>]) {
        hits[0].fetch_add(1);
    }

    #[kernel]
    pub fn seven(out: &mut u32) {
        *out = 7;
    }

    #[kernel]
    pub fn triple(out: &mut u32, x: &u32) {
        *out = 3 * *x;
    }

    #[kernel]
    pub fn gather(out: &mut u32, at: &u32, table: &[u32]) {
        *out = table[*at as usize];
    }

    #[kernel]
    pub fn total(sum: &mut Sum<u32>, x: &u32) {
        sum.add(*x);
    }
}

const SOURCE: &str = "
kernel void add(global uint *x, uint amount) { x[get_global_id(0)] += amount; }

kernel void shift(global uint *out, global const uint *x, uint amount) {
    out[get_global_id(0)] = x[get_global_id(0)] + amount;
}";

fn queue() -> Result<Queue> {
    Queue::new(&Context::new(&Device::best()?)?)
}

/// Checks that `outcome` is an error whose message has each of `parts`.
#[track_caller]
fn refused<T>(outcome: Result<T>, parts: &[&str]) {
    let message = outcome.err().expect("the call should fail").to_string();
    for part in parts {
        assert!(message.contains(part), "{part} is missing from: {message}");
    }
}

/// Whether `holds` comes true. What a dropped transfer owned is released a little later, on another thread.
fn eventually(mut holds: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !holds() {
        if start.elapsed() > PATIENCE {
            return false;
        }
        thread::sleep(Duration::from_micros(200));
    }
    true
}

#[track_caller]
fn assert_all_released(kit: &Kit, when: &str) {
    assert!(
        eventually(|| kit.live_handles().is_empty()),
        "{when}, these leaked: {:?}",
        kit.live_handles()
    );
    assert_eq!(kit.stray_releases(), 0, "{when}");
}
