//! Transfers that borrow their host memory, and so wait.

use crate::fault::Watches;
use crate::memory::{Region, check_lengths};
use crate::order::{Command, Mode};
use crate::{AsView, AsViewMut, DeviceCopy, Queue, Result, call};

impl Queue {
    /// Copies `from` into `to`, which must be as long.
    pub fn write<T: DeviceCopy>(
        &self,
        to: &mut impl AsViewMut<Element = T>,
        from: &[T],
    ) -> Result<()> {
        check_lengths("write", from.len(), to.as_view().len())?;
        let to = to.as_view().region();
        let event = self.stream().submit_for_event(
            Command::new("write"),
            [to.touch(Mode::Overwrite)],
            |at| {
                let (from, count, list) = (from.as_ptr().cast(), at.wait_count(), at.wait_list());
                if to.bytes == 0 {
                    // SAFETY: `submit` supplies `at`.
                    return unsafe { at.nothing() };
                }
                // SAFETY: both sides have `to.bytes` bytes, and `from` stays borrowed until the command is over.
                unsafe {
                    call!(clEnqueueWriteBuffer(
                        at.queue,
                        to.raw(),
                        0,
                        to.offset,
                        to.bytes,
                        from,
                        count,
                        list,
                        at.event
                    ))
                }
            },
        )?;
        event.wait_until_over()
    }

    /// Waits for the commands that write `from`, and copies it into `to`, which must be as long.
    pub fn read<T: DeviceCopy>(&self, from: &impl AsView<Element = T>, to: &mut [T]) -> Result<()> {
        check_lengths("read", from.as_view().len(), to.len())?;
        // SAFETY: `to` has as many bytes as the view, and any bytes are a `T`.
        unsafe { self.read_into(from.as_view().region(), to.as_mut_ptr().cast()) }
    }

    /// Waits for the commands that write `from`, and returns a copy of it.
    pub fn read_vec<T: DeviceCopy>(&self, from: &impl AsView<Element = T>) -> Result<Vec<T>> {
        let from = from.as_view();
        let mut values = Vec::<T>::with_capacity(from.len());
        // SAFETY: the vector has room for the view's bytes.
        unsafe { self.read_into(from.region(), values.as_mut_ptr().cast()) }?;
        // SAFETY: the read has written every element.
        unsafe { values.set_len(from.len()) };
        Ok(values)
    }

    /// # Safety
    /// `to` is writable for `from.bytes` bytes.
    unsafe fn read_into(&self, from: Region<'_>, to: *mut u8) -> Result<()> {
        let watches = Watches::collect(self, Some(from.allocation))?;
        let event = self.stream().submit_for_event(
            Command::new("read"),
            [from.touch(Mode::Read)],
            |at| {
                let (to, count, list) = (to.cast(), at.wait_count(), at.wait_list());
                if from.bytes == 0 {
                    // SAFETY: `submit` supplies `at`.
                    return unsafe { at.nothing() };
                }
                // SAFETY: the caller vouches for `to`, and this function returns only when the command is over.
                unsafe {
                    call!(clEnqueueReadBuffer(
                        at.queue,
                        from.raw(),
                        0,
                        from.offset,
                        from.bytes,
                        to,
                        count,
                        list,
                        at.event
                    ))
                }
            },
        )?;
        event.wait_until_over()?;
        watches.report()
    }
}
