//! An allocator that measures the heap, and can cap it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub struct Heap {
    bytes: AtomicUsize,
    cap: AtomicUsize,
}

impl Heap {
    pub const fn new() -> Self {
        Self {
            bytes: AtomicUsize::new(0),
            cap: AtomicUsize::new(usize::MAX),
        }
    }

    /// The bytes that the process's Rust code holds.
    pub fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    /// Refuses allocations past `bytes` in all. That aborts the process, unless their caller checks.
    pub fn set_cap(&self, bytes: usize) {
        self.cap.store(bytes, Relaxed);
    }
}

// SAFETY: every block comes from `System` and goes back to it, and null is how an allocator refuses.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if self.bytes().saturating_add(layout.size()) > self.cap.load(Relaxed) {
            return ptr::null_mut();
        }
        // SAFETY: the caller keeps this method's contract.
        let block = unsafe { System.alloc(layout) };
        if !block.is_null() {
            self.bytes.fetch_add(layout.size(), Relaxed);
        }
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        self.bytes.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller keeps this method's contract.
        unsafe { System.dealloc(block, layout) }
    }
}
