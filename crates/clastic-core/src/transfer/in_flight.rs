//! Transfers that outlive the call, and so own their host memory.

use std::ops::DerefMut;
use std::pin::Pin;
use std::task::{self, Poll, ready};
use std::{error, fmt};

use super::Pinned;
use super::direct::Route;
use crate::memory::{Region, check_lengths};
use crate::order::Mode;
use crate::{AsView, AsViewMut, DeviceCopy, Error, Event, Queue, Result};

mod sealed {
    /// The elements stay where they are when the value moves.
    pub trait Sealed {}
}

/// Host memory that a [`Transfer`] can own: a `Vec` or a [`Pinned`]. This trait is sealed.
pub trait HostMemory: sealed::Sealed + Send + 'static {}

impl<T> sealed::Sealed for Vec<T> {}
impl<T> sealed::Sealed for Pinned<T> {}
impl<T: DeviceCopy> HostMemory for Vec<T> {}
impl<T: DeviceCopy> HostMemory for Pinned<T> {}

impl Queue {
    /// Starts to copy `from` into `to`, which must be as long. The transfer gives `from` back when it has finished.
    ///
    /// Later commands on `to` follow the transfer, so there is no need to wait before issuing them. From a [`Pinned`]
    /// it runs at the link's rate; from a `Vec`, at that of the driver's plain call.
    pub fn write_async<T: DeviceCopy, H: HostMemory + DerefMut<Target = [T]>>(
        &self,
        to: &mut impl AsViewMut<Element = T>,
        from: H,
    ) -> Result<Transfer<H>, Refused<H>> {
        let to = to.as_view();
        let started = check_lengths("write", from.len(), to.len()).and_then(|()| {
            // SAFETY: `from` has as many bytes as the view, and the transfer holds it until the event is over.
            unsafe { Route::write(to.region(), from.as_ptr().cast()).submit(self) }
        });
        Transfer::new(started, from)
    }

    /// Starts to copy `from` into `to`, which must be as long. The transfer gives `to` back when it has finished.
    ///
    /// Waiting for it reports the faults that [`read`](Self::read) would.
    pub fn read_async<T: DeviceCopy, H: HostMemory + DerefMut<Target = [T]>>(
        &self,
        from: &impl AsView<Element = T>,
        mut to: H,
    ) -> Result<Transfer<H>, Refused<H>> {
        let from = from.as_view();
        let started = check_lengths("read", from.len(), to.len()).and_then(|()| {
            // SAFETY: `to` has as many bytes as the view, and the transfer holds it until the event is over.
            unsafe { self.start_read(from.region(), to.as_mut_ptr().cast()) }
        });
        Transfer::new(started, to)
    }

    /// Gives an event that also reports the faults of the kernels that wrote `from`.
    ///
    /// # Safety
    /// `to` has room for the region, and nothing else uses that until the event is over.
    pub(super) unsafe fn start_read(&self, from: Region<'_>, to: *mut u8) -> Result<Event> {
        let watches = self.collect_watches([from.touch(Mode::Read)])?;
        // SAFETY: the caller vouches for the room.
        let event = unsafe { Route::read(from, to).submit(self) }?;
        Ok(event.reporting(watches))
    }
}

/// A transfer in flight, which owns its host memory. [Wait](Self::wait) for it, or await it on any executor.
///
/// Dropping it neither cancels it nor blocks: the memory is freed once the device has finished with it.
pub struct Transfer<H: HostMemory> {
    event: Event,
    /// `None` once it has been given back.
    host: Option<H>,
}

impl<H: HostMemory> Transfer<H> {
    /// `started` is the command that uses `host`, or the reason why there is none.
    pub(crate) fn new(started: Result<Event>, host: H) -> Result<Self, Refused<H>> {
        match started {
            Ok(event) => {
                // The command has been accepted, and if this fails a wait still starts it.
                let _ = event.flush();
                Ok(Self {
                    event,
                    host: Some(host),
                })
            }
            Err(error) => Err(Refused { error, host }),
        }
    }

    /// Blocks until the transfer has finished, and returns the host memory.
    ///
    /// # Errors
    /// If a command of the context failed on the device, or a read follows a Rust kernel that faulted. The memory is
    /// then dropped, unless you use [`wait_and_keep`](Self::wait_and_keep).
    pub fn wait(self) -> Result<H> {
        self.event.context_ref().healthy()?;
        let (host, outcome) = self.wait_and_keep();
        outcome.map(|()| host)
    }

    /// Blocks until the transfer has finished or failed, and returns the host memory either way.
    ///
    /// After a failed read, any of its elements may have changed.
    pub fn wait_and_keep(mut self) -> (H, Result<()>) {
        let outcome = self
            .event
            .wait_until_over()
            .and_then(|()| self.event.report_faults());
        (self.take_host(), outcome)
    }

    /// Whether the transfer has finished, without waiting.
    pub fn is_complete(&self) -> Result<bool> {
        self.event.is_complete()
    }

    /// The host memory if the transfer has finished, for one query of the driver. It is given only once.
    #[doc(hidden)]
    pub fn take_if_complete(&mut self) -> Result<Option<H>> {
        if !self.event.is_complete()? {
            return Ok(None);
        }
        self.event.report_faults()?;
        Ok(Some(self.take_host()))
    }

    /// The transfer's event.
    pub fn event(&self) -> &Event {
        &self.event
    }

    fn take_host(&mut self) -> H {
        self.host
            .take()
            .expect("the transfer has been awaited to its end already")
    }
}

impl<H: HostMemory> Unpin for Transfer<H> {}

impl<H: HostMemory> Future for Transfer<H> {
    type Output = Result<H>;

    fn poll(mut self: Pin<&mut Self>, task: &mut task::Context<'_>) -> Poll<Result<H>> {
        // An error can come while the command still runs, so only success lets the memory go.
        ready!(Pin::new(&mut self.event).poll(task))?;
        Poll::Ready(Ok(self.take_host()))
    }
}

impl<H: HostMemory> Drop for Transfer<H> {
    fn drop(&mut self) {
        if let Some(host) = self.host.take() {
            self.event.keep_alive(host);
        }
    }
}

impl<H: HostMemory> fmt::Debug for Transfer<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transfer")
            .field("event", &self.event)
            .finish_non_exhaustive()
    }
}

/// A transfer that did not happen, with the memory that it was given. `?` turns it into its [`Error`].
#[non_exhaustive]
pub struct Refused<H> {
    /// Why it did not start.
    pub error: Error,
    /// The memory, untouched.
    pub host: H,
}

impl<H> From<Refused<H>> for Error {
    fn from(refused: Refused<H>) -> Self {
        refused.error
    }
}

impl<H> fmt::Display for Refused<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.error, f)
    }
}

impl<H> fmt::Debug for Refused<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.error, f)
    }
}

impl<H> error::Error for Refused<H> {}
