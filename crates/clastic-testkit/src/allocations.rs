//! Counts a thread's heap allocations.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

/// The system's allocator, counting for [`count_allocations`].
///
/// ```
/// #[global_allocator]
/// static ALLOCATOR: clastic_testkit::CountingAllocator = clastic_testkit::CountingAllocator;
///
/// fn main() {
///     assert_eq!(clastic_testkit::count_allocations(|| String::from("one")).0, 1);
/// }
/// ```
#[derive(Debug)]
pub struct CountingAllocator;

fn record() {
    ALLOCATIONS.set(ALLOCATIONS.get() + 1);
}

// SAFETY: every method hands its arguments to `System`, and counting neither allocates nor unwinds.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record();
        // SAFETY: the caller keeps this method's contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        record();
        // SAFETY: the caller keeps this method's contract.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        record();
        // SAFETY: the caller keeps this method's contract.
        unsafe { System.realloc(pointer, layout, size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps this method's contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Runs `body`, and returns how often this thread allocated or reallocated meanwhile, with `body`'s result.
///
/// What the driver and the kit allocate is not counted.
///
/// # Panics
///
/// If [`CountingAllocator`] is not the global allocator, since the count would then always be zero.
pub fn count_allocations<R>(body: impl FnOnce() -> R) -> (usize, R) {
    let before_probe = ALLOCATIONS.get();
    drop(black_box(Box::new(0u8)));
    let before = ALLOCATIONS.get();
    assert!(
        before > before_probe,
        "make `CountingAllocator` this binary's `#[global_allocator]`"
    );
    let result = body();
    (ALLOCATIONS.get() - before, result)
}

/// Runs the kit's own bookkeeping without charging it to the code under test.
pub(crate) fn uncounted<R>(body: impl FnOnce() -> R) -> R {
    let before = ALLOCATIONS.get();
    let result = body();
    ALLOCATIONS.set(before);
    result
}
