//! Fresh host memory for a read. The operating system takes longer to supply its pages than the read takes.

use std::mem::MaybeUninit;

use super::crew::{Task, Work};
use crate::Result;
use crate::error::invalid;

/// Below this the allocator usually hands out pages that are already present.
const FRESH: usize = 32 << 20;

/// An empty vector with room for `len` elements, whose pages are present if there are many.
pub(crate) fn room_for<T>(len: usize) -> Result<Vec<T>> {
    let mut values = Vec::<T>::new();
    let bytes = len * size_of::<T>();
    values.try_reserve_exact(len).map_err(|_| {
        invalid(
            "read",
            format!("the host cannot allocate {bytes} bytes; read the buffer in slices"),
        )
    })?;
    if bytes >= FRESH {
        let room = &mut values.spare_capacity_mut()[..len];
        prefer_huge_pages(room);
        // SAFETY: the vector owns the bytes, and the task ends with this statement.
        drop(unsafe { Task::start(Work::Touch, room.as_mut_ptr().cast(), bytes) });
    }
    Ok(values)
}

#[cfg(target_os = "linux")]
fn prefer_huge_pages<T>(room: &mut [MaybeUninit<T>]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = room.as_mut_ptr().cast::<u8>();
    let skipped = start.align_offset(HUGE_PAGE);
    let bytes = size_of_val(room).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    // SAFETY: the range lies within `room`, and this advice changes no contents. A kernel may refuse it.
    unsafe {
        libc::madvise(
            start.wrapping_add(skipped).cast(),
            bytes,
            libc::MADV_HUGEPAGE,
        )
    };
}

#[cfg(not(target_os = "linux"))]
fn prefer_huge_pages<T>(_room: &mut [MaybeUninit<T>]) {}
