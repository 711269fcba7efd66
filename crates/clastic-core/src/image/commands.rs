//! Reading, writing and filling images.

use std::ffi::c_void;

use super::{AsImageView, AsImageViewMut, Color, ImageView};
use crate::fault::Watches;
use crate::order::{Command, Enqueue, Mode};
use crate::{DeviceCopy, Event, Queue, Result, Uint4, call};

impl Queue {
    /// Copies `from`, which must have exactly the bytes of the pixels, into `to`.
    pub fn write_image<T: DeviceCopy>(
        &self,
        to: &mut impl AsImageViewMut,
        from: &[T],
    ) -> Result<()> {
        let to = to.as_image_view();
        to.check_len::<T>(from.len())?;
        // SAFETY: `from` has the view's bytes, and stays borrowed until the command is over.
        unsafe { self.start_image_write(to, from.as_ptr().cast()) }?.wait_until_over()
    }

    /// Waits for the commands that write `from`, and copies its pixels into `to`, which must have exactly their bytes.
    pub fn read_image<T: DeviceCopy>(&self, from: &impl AsImageView, to: &mut [T]) -> Result<()> {
        let from = from.as_image_view();
        from.check_len::<T>(to.len())?;
        // SAFETY: `to` has the view's bytes and stays borrowed until the command is over, and any bytes are a `T`.
        let event = unsafe { self.start_image_read(from, to.as_mut_ptr().cast()) }?;
        event.wait_until_over()?;
        event.report_faults()
    }

    /// Waits for the commands that write `from`, and returns its pixels as elements of `T`: channels or whole pixels.
    pub fn read_image_vec<T: DeviceCopy>(&self, from: &impl AsImageView) -> Result<Vec<T>> {
        let from = from.as_image_view();
        // SAFETY: any bytes are a `T`.
        let mut pixels = vec![unsafe { std::mem::zeroed() }; from.count::<T>(from.byte_len())?];
        self.read_image(&from, &mut pixels)?;
        Ok(pixels)
    }

    /// Sets every pixel of `to` to `color`. The host does not wait.
    pub fn fill_image(&self, to: &mut impl AsImageViewMut, color: impl Into<Color>) -> Result<()> {
        let to = to.as_image_view();
        self.fill_image_with(to, color.into().words(to.image.format)?)
    }

    pub(super) fn fill_image_with(&self, to: ImageView<'_>, words: Uint4) -> Result<()> {
        let (raw, color, origin, size) = (
            to.image.as_raw(),
            (&raw const words).cast(),
            to.origin.as_ptr(),
            to.size.as_ptr(),
        );
        self.submit_on_image(Command::new("fill image"), to, Mode::Write, |at| {
            // SAFETY: a view lies within its image, and the driver copies the colour before it returns.
            unsafe {
                call!(clEnqueueFillImage(
                    at.queue,
                    raw,
                    color,
                    origin,
                    size,
                    at.wait_count(),
                    at.wait_list(),
                    at.event
                ))
            }
        })
        .map(drop)
    }

    /// # Safety
    /// `from` has the view's bytes, and they stay unchanged until the event is over.
    unsafe fn start_image_write(&self, to: ImageView<'_>, from: *const c_void) -> Result<Event> {
        let (raw, origin, size) = (to.image.as_raw(), to.origin.as_ptr(), to.size.as_ptr());
        self.submit_on_image(Command::new("write image"), to, Mode::Write, |at| {
            let (count, list) = (at.wait_count(), at.wait_list());
            // SAFETY: a view lies within its image, and the caller vouches for `from`.
            unsafe {
                call!(clEnqueueWriteImage(
                    at.queue,
                    raw,
                    0,
                    origin,
                    size,
                    0,
                    0,
                    from.cast_mut(),
                    count,
                    list,
                    at.event
                ))
            }
        })
    }

    /// # Safety
    /// `to` has room for the view's bytes, and nothing else touches them until the event is over.
    unsafe fn start_image_read(&self, from: ImageView<'_>, to: *mut c_void) -> Result<Event> {
        let watches = Watches::collect(self, Some(&from.image.memory.allocation))?;
        let (raw, origin, size) = (
            from.image.as_raw(),
            from.origin.as_ptr(),
            from.size.as_ptr(),
        );
        let event = self.submit_on_image(Command::new("read image"), from, Mode::Read, |at| {
            let (count, list) = (at.wait_count(), at.wait_list());
            // SAFETY: a view lies within its image, and the caller vouches for `to`.
            unsafe {
                call!(clEnqueueReadImage(
                    at.queue, raw, 0, origin, size, 0, 0, to, count, list, at.event
                ))
            }
        })?;
        Ok(event.reporting(watches))
    }

    /// Orders a command on `view`. Drivers refuse an empty rectangle, so `enqueue` is not called for one.
    fn submit_on_image(
        &self,
        command: Command<'_>,
        view: ImageView<'_>,
        mode: Mode,
        enqueue: impl Fn(&Enqueue<'_>) -> Result<()>,
    ) -> Result<Event> {
        self.stream()
            .submit_for_event(
                command,
                [view.image.memory.region().touch(mode)],
                |at| match view.byte_len() {
                    // SAFETY: `submit` supplies `at`.
                    0 => unsafe { at.nothing() },
                    _ => enqueue(at),
                },
            )
    }
}
