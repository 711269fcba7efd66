//! The kit does what it promises, seen through raw calls.

mod calls;
mod isolation;
mod oclgrind;
mod raw;

#[global_allocator]
static ALLOCATOR: clastic_testkit::CountingAllocator = clastic_testkit::CountingAllocator;
