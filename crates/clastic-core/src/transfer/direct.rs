//! A transfer as one driver command.

use std::ops::Range;

use crate::memory::Region;
use crate::order::{Command, Enqueue, Mode, Touch};
use crate::{Event, Queue, Result, call, sys};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    Write,
    Read,
}

impl Direction {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Write => "write",
            Self::Read => "read",
        }
    }
}

/// The two ends of a transfer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Route<'a> {
    pub(super) direction: Direction,
    pub(super) device: Region<'a>,
    /// As many bytes as `device` has. A write only reads them.
    pub(super) host: *mut u8,
}

impl<'a> Route<'a> {
    pub(super) fn write(device: Region<'a>, host: *const u8) -> Self {
        Self {
            direction: Direction::Write,
            device,
            host: host.cast_mut(),
        }
    }

    pub(super) fn read(device: Region<'a>, host: *mut u8) -> Self {
        Self {
            direction: Direction::Read,
            device,
            host,
        }
    }

    pub(super) fn touch(&self) -> Touch<'a> {
        self.device.touch(match self.direction {
            Direction::Write => Mode::Overwrite,
            Direction::Read => Mode::Read,
        })
    }

    /// The route between `bytes` of the device's end and other host memory.
    pub(super) fn part(&self, bytes: Range<usize>, host: *mut u8) -> Self {
        let device = Region {
            offset: self.device.offset + bytes.start,
            bytes: bytes.len(),
            ..self.device
        };
        Self {
            device,
            host,
            ..*self
        }
    }

    /// Issues the command, without waiting.
    ///
    /// # Safety
    /// The host's end stays valid, and is left to the command, until the event is over.
    pub(super) unsafe fn submit(&self, queue: &Queue) -> Result<Event> {
        let command = Command::new(self.direction.name());
        // SAFETY: `submit` supplies `at`, and the caller vouches for the host's end.
        queue
            .stream()
            .submit_for_event(command, [self.touch()], |at| unsafe { self.enqueue(at) })
    }

    /// Makes the driver call.
    ///
    /// # Safety
    /// As for [`Self::submit`], and `at` comes from a command that touches the device's end.
    pub(super) unsafe fn enqueue(&self, at: &Enqueue<'_>) -> Result<()> {
        let Region { offset, bytes, .. } = self.device;
        let (memory, host) = (self.device.raw(), self.host.cast());
        let (queue, count, list, event) = (at.queue, at.wait_count(), at.wait_list(), at.event);
        // SAFETY: a region lies within its buffer, and the caller vouches for the rest.
        unsafe {
            match self.direction {
                _ if bytes == 0 => at.nothing(),
                Direction::Write => call!(clEnqueueWriteBuffer(
                    queue,
                    memory,
                    sys::CL_FALSE,
                    offset,
                    bytes,
                    host,
                    count,
                    list,
                    event
                )),
                Direction::Read => call!(clEnqueueReadBuffer(
                    queue,
                    memory,
                    sys::CL_FALSE,
                    offset,
                    bytes,
                    host,
                    count,
                    list,
                    event
                )),
            }
        }
    }
}
