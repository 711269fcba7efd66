//! Messages from one rank to another.

use clastic_core::internal::invalid;
use clastic_core::{AsView, AsViewMut, Buffer, DeviceCopy, Result};

use crate::Ranks;
use crate::engine::Channel;
use crate::pieces::Bytes;

/// The greatest tag that every MPI has. It is kept for `gather`.
pub(crate) const OWN_TAG: i32 = 32767;

fn user_tag(tag: u32) -> Result<i32> {
    let allowed = i32::try_from(tag).ok().filter(|&tag| tag < OWN_TAG);
    allowed.ok_or_else(|| invalid("tag", format!("{tag} is not below {OWN_TAG}")))
}

/// A message that has passed its checks.
pub(crate) struct Checked(Channel, Bytes, usize);

/// The claim on a started message's outcome.
#[derive(Debug)]
pub(crate) struct Started<'a>(&'a Ranks, u64);

impl Started<'_> {
    pub fn wait(self) -> Result<()> {
        self.0.engine.borrow_mut().wait(self.1)
    }
}

impl Drop for Started<'_> {
    fn drop(&mut self) {
        self.0.engine.borrow_mut().abandon(self.1);
    }
}

impl Ranks {
    pub(crate) fn check<V: AsView>(
        &self,
        view: &V,
        is_outgoing: bool,
        peer: usize,
        tag: i32,
    ) -> Result<Checked> {
        let channel = Channel {
            is_outgoing,
            peer: self.peer(peer)?,
            tag,
        };
        Ok(Checked(
            channel,
            Bytes::of(view, self.queue(), !is_outgoing)?,
            size_of::<V::Element>(),
        ))
    }

    pub(crate) fn start(&self, Checked(channel, bytes, element): Checked) -> Started<'_> {
        Started(
            self,
            self.engine.borrow_mut().start(channel, bytes, element),
        )
    }

    /// Moves them all at once, and gives the first error when all have ended.
    pub(crate) fn complete(&self, messages: impl IntoIterator<Item = Checked>) -> Result<()> {
        let started = Vec::from_iter(messages.into_iter().map(|message| self.start(message)));
        let outcomes = Vec::from_iter(started.into_iter().map(Started::wait));
        outcomes.into_iter().collect()
    }

    /// Sends `data` to rank `to`, and waits until it has left. A large message leaves only as it is received.
    ///
    /// Messages between two ranks with one `tag` arrive in the order of their calls. A tag is below 32767.
    pub fn send(&self, data: &impl AsView, to: usize, tag: u32) -> Result<()> {
        self.complete([self.check(data, true, to, user_tag(tag)?)?])
    }

    /// Waits for a message from rank `from`. Later commands on `room` see it.
    ///
    /// # Errors
    /// If the message has more or fewer bytes than `room`. It is then dropped, and `room` stays as it was.
    pub fn receive(&self, room: &mut impl AsViewMut, from: usize, tag: u32) -> Result<()> {
        self.complete([self.check(room, false, from, user_tag(tag)?)?])
    }

    /// Sends and receives at once, so that ranks can do so in a ring.
    pub fn send_receive(
        &self,
        (data, to): (&impl AsView, usize),
        (room, from): (&mut impl AsViewMut, usize),
        tag: u32,
    ) -> Result<()> {
        let incoming = self.check(room, false, from, user_tag(tag)?)?;
        // The device reads the data while the receive is posted.
        self.complete([self.check(data, true, to, user_tag(tag)?)?, incoming])
    }

    /// Starts to [`send`](Self::send) a buffer, which the result gives back.
    pub fn start_send<T: DeviceCopy>(
        &self,
        data: Buffer<T>,
        to: usize,
        tag: u32,
    ) -> Pending<'_, T> {
        let started =
            user_tag(tag).and_then(|tag| Ok(self.start(self.check(&data, true, to, tag)?)));
        Pending(self, data, started)
    }

    /// Starts to [`receive`](Self::receive) into a buffer, which the result gives back.
    pub fn start_receive<T: DeviceCopy>(
        &self,
        room: Buffer<T>,
        from: usize,
        tag: u32,
    ) -> Pending<'_, T> {
        let started =
            user_tag(tag).and_then(|tag| Ok(self.start(self.check(&room, false, from, tag)?)));
        Pending(self, room, started)
    }
}

/// A message under way, which owns its buffer. It moves during any call of its [`Ranks`], and only then.
///
/// Dropping or forgetting it cancels nothing, and gives up the buffer. A plan that holds the buffer too must not run
/// before the message has been waited for: its commands would fall between the message's pieces.
#[derive(Debug)]
#[must_use = "a message is sure to move only while something waits"]
pub struct Pending<'a, T: DeviceCopy>(&'a Ranks, Buffer<T>, Result<Started<'a>>);

impl<T: DeviceCopy> Pending<'_, T> {
    /// Moves the messages that are under way, and says whether [`wait`](Self::wait) would return at once.
    pub fn is_complete(&self) -> bool {
        let engine = &mut *self.0.engine.borrow_mut();
        engine.advance();
        self.2.as_ref().ok().is_none_or(|it| engine.has_ended(it.1))
    }

    /// Waits for the message, and gives the buffer back.
    pub fn wait(self) -> Result<Buffer<T>> {
        let (buffer, outcome) = self.wait_and_keep();
        outcome.map(|()| buffer)
    }

    /// As [`wait`](Self::wait), and gives the buffer back after an error too.
    pub fn wait_and_keep(self) -> (Buffer<T>, Result<()>) {
        (self.1, self.2.and_then(Started::wait))
    }
}
