//! Commands that stay on the device: fill, copy and migrate.

use std::slice;

use super::{AsView, AsViewMut, enqueue_fill};
use crate::data::hidden::bytes_of;
use crate::order::{Command, Enqueue, Mode};
use crate::{DeviceCopy, Error, Queue, Result, enqueue, sys};

impl Queue {
    /// Sets every element of `to` to `value`. The host does not wait.
    pub fn fill<T: DeviceCopy>(
        &self,
        to: &mut impl AsViewMut<Element = T>,
        value: T,
    ) -> Result<()> {
        let to = to.as_view().region();
        let pattern = bytes_of(slice::from_ref(&value));
        self.stream()
            .submit(Command::new("fill"), [to.touch(Mode::Overwrite)], |at| {
                // SAFETY: `submit` supplies `at`, and a view lies within its buffer.
                unsafe { enqueue_fill(at, to.allocation, to.range(), pattern) }
            })?;
        Ok(())
    }

    /// Copies `from` into `to`, which must be as long. The host does not wait.
    pub fn copy<T: DeviceCopy>(
        &self,
        from: &impl AsView<Element = T>,
        to: &mut impl AsViewMut<Element = T>,
    ) -> Result<()> {
        check_lengths("copy", from.as_view().len(), to.as_view().len())?;
        let (from, to) = (from.as_view().region(), to.as_view().region());
        self.stream().submit(
            Command::new("copy"),
            [from.touch(Mode::Read), to.touch(Mode::Overwrite)],
            |at| {
                // SAFETY: `submit` supplies `at`, views lie within their buffers, and the borrows keep them apart.
                unsafe {
                    enqueue_copy(
                        at,
                        (from.raw(), from.offset),
                        (to.raw(), to.offset),
                        to.bytes,
                    )
                }
            },
        )?;
        Ok(())
    }

    /// Moves the buffer behind `memory` to this queue's device ahead of its use. The host does not wait.
    pub fn migrate(&self, memory: &impl AsView) -> Result<()> {
        self.migrate_with(memory, 0)
    }

    /// Moves the buffer behind `memory` to the host ahead of its use. The host does not wait.
    pub fn migrate_to_host(&self, memory: &impl AsView) -> Result<()> {
        self.migrate_with(memory, sys::CL_MIGRATE_MEM_OBJECT_HOST)
    }

    fn migrate_with(&self, memory: &impl AsView, flags: sys::cl_mem_migration_flags) -> Result<()> {
        let whole = super::Region::whole(memory.as_view().region().allocation);
        // Migration must not overlap any other use, as if it were a write.
        self.stream()
            .submit(Command::new("migrate"), [whole.touch(Mode::Write)], |at| {
                let raw = whole.raw();
                if raw.is_null() {
                    // SAFETY: `submit` supplies `at`.
                    return unsafe { at.nothing() };
                }
                // SAFETY: `submit` supplies `at`, and the list is one live buffer.
                unsafe { enqueue!(at, clEnqueueMigrateMemObjects(1, &raw, flags)) }
            })?;
        Ok(())
    }
}

/// Refuses an `operation` whose two sides have different numbers of elements.
#[inline]
pub fn check_lengths(operation: &'static str, from: usize, to: usize) -> Result<()> {
    if from == to {
        Ok(())
    } else {
        Err(Error::LengthMismatch {
            operation,
            from,
            to,
        })
    }
}

/// Copies `bytes`, of which there may be none, from one buffer and offset to another.
///
/// # Safety
/// `at` comes from `submit` or is as valid, and both ranges lie within live buffers.
pub unsafe fn enqueue_copy(
    at: &Enqueue<'_>,
    from: (sys::cl_mem, usize),
    to: (sys::cl_mem, usize),
    bytes: usize,
) -> Result<()> {
    if bytes == 0 {
        // SAFETY: the caller vouches for `at`.
        return unsafe { at.nothing() };
    }
    // SAFETY: the caller vouches for `at` and the ranges.
    unsafe { enqueue!(at, clEnqueueCopyBuffer(from.0, to.0, from.1, to.1, bytes)) }
}
