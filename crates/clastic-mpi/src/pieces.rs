//! Pinned memory, on its way between the device and MPI.

use std::collections::VecDeque;
use std::ffi::c_void;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ops::Range;

use clastic_core::internal::Mode;
use clastic_core::{AsView, Buffer, Pinned, Queue, Result, Transfer, Untyped};
use mpi::ffi;

/// The data in one piece: enough to hide the calls that move it, and little enough to stay in a cache meanwhile.
const PIECE: usize = 1 << 20;
/// Before the data, each piece of a message says how many bytes the whole has.
pub(crate) const HEADER: usize = 64;
/// The pieces that one message has under way.
pub(crate) const DEPTH: usize = 4;

pub(crate) type Piece = Pinned<u8>;

/// Some bytes of a buffer, which this keeps alive.
pub(crate) struct Bytes {
    whole: Buffer<Untyped>,
    range: Range<usize>,
}

impl Bytes {
    /// Refuses now what its transfers would, since an error of theirs ends the job.
    pub fn of(view: &impl AsView, queue: &Queue, is_written: bool) -> Result<Self> {
        let region = view.as_view().region();
        region
            .allocation
            .check_usable_in(queue.context().shared())?;
        region
            .allocation
            .check_maps(if is_written { Mode::Write } else { Mode::Read })?;
        Ok(Self {
            whole: Buffer::around(region.allocation.clone(), region.allocation.bytes()),
            range: region.range(),
        })
    }

    pub fn len(&self) -> usize {
        self.range.len()
    }

    fn piece(&self, number: usize) -> Range<usize> {
        let start = self.range.start + number * PIECE;
        start..start + piece_len(self.len(), number)
    }
}

/// There is one even for no bytes.
pub(crate) fn count(bytes: usize) -> usize {
    bytes.div_ceil(PIECE).max(1)
}

pub(crate) fn piece_len(bytes: usize, number: usize) -> usize {
    (bytes - number * PIECE).min(PIECE)
}

/// Removes the first transfer if it is over, and gives its piece.
pub(crate) fn first_if_complete(
    transfers: &mut VecDeque<Transfer<Piece>>,
) -> Result<Option<Piece>> {
    let piece = transfers
        .front_mut()
        .map_or(Ok(None), Transfer::take_if_complete)?;
    Ok(piece.inspect(|_| drop(transfers.pop_front())))
}

/// A rank's pieces, and the queues that fill and empty them.
pub(crate) struct Pieces {
    /// A read may wait for a kernel, which must not hold up the writes.
    reads: Queue,
    writes: Queue,
    spares: Vec<Piece>,
    /// The writes that have been issued, oldest first.
    landing: VecDeque<Transfer<Piece>>,
}

impl Pieces {
    pub fn new(queue: &Queue) -> Result<Self> {
        let beside = || {
            Queue::builder(queue.context())
                .device(queue.device())
                .build()
        };
        Ok(Self {
            reads: beside()?,
            writes: beside()?,
            spares: Vec::new(),
            landing: VecDeque::new(),
        })
    }

    pub fn take(&mut self) -> Result<Piece> {
        if let Some(spare) = self.spares.pop() {
            return Ok(spare);
        }
        let landed = first_if_complete(&mut self.landing)?;
        landed.map_or_else(|| Pinned::zeros(&self.reads, HEADER + PIECE), Ok)
    }

    /// Whether so many writes are waiting for the device that nothing more should be received.
    pub fn is_backed_up(&mut self) -> Result<bool> {
        while self.landing.len() >= 2 * DEPTH {
            match first_if_complete(&mut self.landing)? {
                Some(piece) => self.spares.push(piece),
                None => return Ok(true),
            }
        }
        Ok(false)
    }

    pub fn put(&mut self, piece: Piece) {
        self.spares.push(piece);
    }

    pub fn read(&mut self, from: &Bytes, number: usize) -> Result<Transfer<Piece>> {
        let piece = self.take()?;
        self.reads
            .read_piece(from.whole.slice(from.piece(number))?, piece, HEADER)
    }

    /// Later commands on the buffer follow it.
    pub fn write(&mut self, to: &mut Bytes, number: usize, piece: Piece) -> Result<()> {
        let range = to.piece(number);
        let write = self
            .writes
            .write_piece(to.whole.slice_mut(range)?, piece, HEADER)?;
        self.landing.push_back(write);
        Ok(())
    }
}

/// A piece that MPI is using. If this is dropped before that is over, the piece is leaked.
pub(crate) struct Request {
    piece: ManuallyDrop<Piece>,
    raw: ffi::MPI_Request,
    is_over: bool,
}

impl Request {
    /// # Safety
    /// `start` makes one non-blocking call, which uses only the piece that it is given, and sets the request.
    pub unsafe fn start(
        piece: Piece,
        start: impl FnOnce(*mut c_void, *mut ffi::MPI_Request),
    ) -> Self {
        let (mut piece, mut raw) = (ManuallyDrop::new(piece), MaybeUninit::uninit());
        start(piece.as_mut_ptr().cast(), raw.as_mut_ptr());
        Self {
            piece,
            // SAFETY: the caller vouches for the call.
            raw: unsafe { raw.assume_init() },
            is_over: false,
        }
    }

    /// Also lets MPI make progress. Its errors end the job by themselves.
    pub fn is_over(&mut self) -> bool {
        if !self.is_over {
            let mut flag = 0;
            // SAFETY: the request is active.
            unsafe { ffi::MPI_Test(&raw mut self.raw, &raw mut flag, ffi::RSMPI_STATUS_IGNORE) };
            self.is_over = flag != 0;
        }
        self.is_over
    }

    pub fn into_piece(self) -> Piece {
        assert!(self.is_over, "MPI is still using the piece");
        ManuallyDrop::into_inner(self.piece)
    }
}
