//! An allocator that can refuse one size, and tell when one block is freed.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

/// Allocations of exactly this many bytes fail.
pub const REFUSED_SIZE: usize = 777_773;

static WATCHED: AtomicUsize = AtomicUsize::new(0);

#[global_allocator]
static HEAP: Heap = Heap;

struct Heap;

// SAFETY: it hands its arguments to `System`, or reports failure.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() == REFUSED_SIZE {
            return std::ptr::null_mut();
        }
        // SAFETY: the caller keeps this method's contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let _ = WATCHED.compare_exchange(block.addr(), 0, SeqCst, SeqCst);
        // SAFETY: the caller keeps this method's contract.
        unsafe { System.dealloc(block, layout) }
    }
}

/// Returns a function that says whether the block has been freed. One block in a process can be watched at a time.
pub fn watch(block: *const u8) -> impl Fn() -> bool {
    WATCHED.store(block.addr(), SeqCst);
    || WATCHED.load(SeqCst) == 0
}
