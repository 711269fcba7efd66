//! What all ranks do together. They first compare their arguments, so that a mistake on one is an error on all.

use std::any::type_name;
use std::collections::VecDeque;
use std::ffi::c_void;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::mem::ManuallyDrop;

use clastic_core::internal::invalid;
use clastic_core::{AsView, AsViewMut, DeviceCopy, Result};
use mpi::collective::SystemOperation;
use mpi::datatype::SystemDatatype;
use mpi::ffi;
use mpi::traits::{AsRaw, Equivalence};

use crate::Ranks;
use crate::engine::Engine;
use crate::messages::OWN_TAG;
use crate::operation::{self, name_of};
use crate::pieces::{self, Bytes, DEPTH, HEADER, Piece, Request};

/// How many ranks' parts the root of a `gather` receives at once. Each takes pinned memory.
const GATHERED_AT_ONCE: usize = 8;

impl Engine {
    /// Makes one collective call on a piece, and moves other messages while it waits.
    ///
    /// # Safety
    /// As for [`Request::start`], of a call that is given the piece's data and the communicator.
    unsafe fn together(
        &mut self,
        piece: Piece,
        call: impl FnOnce(*mut c_void, ffi::MPI_Comm, *mut ffi::MPI_Request),
    ) -> Piece {
        let world = self.world.as_raw();
        // SAFETY: the caller vouches for the call.
        let mut request = unsafe {
            Request::start(piece, |start, request| {
                call(start.wrapping_byte_add(HEADER), world, request)
            })
        };
        self.until(|_| Ok(request.is_over().then_some(())));
        request.into_piece()
    }

    /// Combines the first `len` elements of every rank's `own`.
    fn reduced<T: Equivalence<Out = SystemDatatype>>(
        &mut self,
        own: Piece,
        len: usize,
        operation: SystemOperation,
    ) -> Piece {
        let (own, room) = (
            ManuallyDrop::new(own),
            self.until(|engine| engine.pieces.take().map(Some)),
        );
        let from = own[HEADER..][..len * size_of::<T>()].as_ptr().cast();
        let substitute = operation::substitute(operation, size_of::<T>());
        let operation = substitute
            .as_ref()
            .map_or(operation.as_raw(), AsRaw::as_raw);
        let ty = T::equivalent_datatype().as_raw();
        // SAFETY: both pieces have so many elements, and `own` is not freed before the call is over.
        let result = unsafe {
            self.together(room, |to, world, request| {
                ffi::MPI_Iallreduce(from, to, len as i32, ty, operation, world, request);
            })
        };
        self.pieces.put(ManuallyDrop::into_inner(own));
        result
    }

    /// Passes each piece of `bytes` and its length through `step`, while later pieces are read and earlier ones written.
    fn pipeline(
        &mut self,
        mut bytes: Bytes,
        [reads, writes]: [bool; 2],
        step: impl Fn(&mut Self, Piece, usize) -> Piece,
    ) {
        let (count, mut reading) = (pieces::count(bytes.len()), VecDeque::new());
        for number in 0..count {
            let piece = self.until(|engine| {
                if writes && engine.pieces.is_backed_up()? {
                    return Ok(None);
                }
                if !reads {
                    return engine.pieces.take().map(Some);
                }
                for ahead in number + reading.len()..count.min(number + DEPTH) {
                    reading.push_back(engine.pieces.read(&bytes, ahead)?);
                }
                pieces::first_if_complete(&mut reading)
            });
            let piece = step(self, piece, pieces::piece_len(bytes.len(), number));
            if !writes {
                self.pieces.put(piece);
            } else if let Err(error) = self.pieces.write(&mut bytes, number, piece) {
                crate::engine::abort(&self.world, error);
            }
        }
    }
}

impl Ranks {
    /// Gives `own` only if every rank has passed its checks, in a call of the same `name` and `details`, with the same
    /// number of `bytes` and the same `root`.
    fn agree<R>(
        &self,
        (name, details): (&str, &str),
        own: Result<R>,
        bytes: usize,
        root: usize,
    ) -> Result<R> {
        let engine = &mut *self.engine.borrow_mut();
        let mut piece = engine.until(|engine| engine.pieces.take().map(Some));
        // The least of a number is the opposite of the greatest of its opposite.
        let call = BuildHasherDefault::<DefaultHasher>::new().hash_one((name, details)) as usize;
        let numbers =
            [own.is_err().into(), call, !call, bytes, !bytes, root, !root].map(|it| it as i64);
        let data = HEADER..HEADER + size_of_val(&numbers);
        piece[data.clone()].copy_from_slice(numbers.map(i64::to_ne_bytes).as_flattened());
        let piece = engine.reduced::<i64>(piece, numbers.len(), SystemOperation::max());
        let greatest = piece[data].as_chunks().0;
        let [refused, one_call, another, most, fewest, last, first] =
            std::array::from_fn(|at| i64::from_ne_bytes(greatest[at]));
        engine.pieces.put(piece);
        let (own, fewest, first) = (own?, !fewest, !first);
        let reason = match () {
            _ if one_call != !another => {
                format!("this rank calls `{name}`{details}, and another rank does not")
            }
            _ if refused != 0 => format!("another rank's arguments to `{name}` were refused"),
            _ if most != fewest => format!(
                "the ranks give `{name}` from {fewest} to {most} bytes, and this one {bytes}"
            ),
            _ if first != last => format!("the ranks give `{name}` roots from {first} to {last}"),
            _ => return Ok(own),
        };
        Err(invalid("argument", reason))
    }

    /// Gives every rank's `data` the contents of that of `root`. All ranks must call it.
    pub fn broadcast(&self, data: &mut impl AsViewMut, root: usize) -> Result<()> {
        let is_root = self.rank() == root;
        let own = self
            .peer(root)
            .and_then(|_| Bytes::of(data, self.queue(), !is_root));
        let bytes = self.agree(("broadcast", ""), own, data.as_view().untyped().len(), root)?;
        (self.engine.borrow_mut()).pipeline(bytes, [is_root, !is_root], |engine, piece, len| {
            // SAFETY: the piece has so many bytes.
            unsafe {
                engine.together(piece, |data, world, request| {
                    ffi::MPI_Ibcast(
                        data,
                        len as i32,
                        ffi::RSMPI_UINT8_T,
                        root as i32,
                        world,
                        request,
                    );
                })
            }
        });
        Ok(())
    }

    /// Combines the ranks' `data` element by element, and gives each the result. All ranks must call it alike.
    ///
    /// Integers wrap. For floats, MPI chooses the order of a sum, and whether `min` and `max` keep a NaN.
    pub fn all_reduce<T: DeviceCopy + Equivalence<Out = SystemDatatype>>(
        &self,
        data: &mut impl AsViewMut<Element = T>,
        operation: SystemOperation,
    ) -> Result<()> {
        let own =
            operation::check::<T>(operation).and_then(|()| Bytes::of(data, self.queue(), true));
        let details = format!(" with `{}` of `{}`", name_of(operation), type_name::<T>());
        let bytes = self.agree(
            ("all_reduce", &details),
            own,
            data.as_view().untyped().len(),
            0,
        )?;
        (self.engine.borrow_mut()).pipeline(bytes, [true; 2], |engine, piece, len| {
            engine.reduced::<T>(piece, len / size_of::<T>(), operation)
        });
        Ok(())
    }

    /// Puts every rank's `data`, of one length, into the `all` of `root` in the order of the ranks.
    ///
    /// All ranks must call it. The `all` of the others is not used, and may be empty.
    pub fn gather<T: DeviceCopy>(
        &self,
        data: &impl AsView<Element = T>,
        all: &mut impl AsViewMut<Element = T>,
        root: usize,
    ) -> Result<()> {
        let (len, all) = (data.as_view().len(), all.as_view());
        let senders = if self.rank() == root { self.size() } else { 0 };
        let messages = || {
            if senders > 0 && Some(all.len()) != len.checked_mul(senders) {
                let reason = format!(
                    "`all` of `gather` has {} elements, for {senders} ranks of {len}",
                    all.len()
                );
                return Err(invalid("length", reason));
            }
            let part = |rank| {
                self.check(
                    &all.slice(rank * len..(rank + 1) * len)?,
                    false,
                    rank,
                    OWN_TAG,
                )
            };
            let parts = (0..senders).map(part).collect::<Result<Vec<_>>>()?;
            Ok((self.check(data, true, root, OWN_TAG)?, parts.into_iter()))
        };
        let (own, mut parts) =
            self.agree(("gather", ""), messages(), len * size_of::<T>(), root)?;
        let own = self.start(own);
        while parts.len() > 0 {
            self.complete(parts.by_ref().take(GATHERED_AT_ONCE))?;
        }
        own.wait()
    }
}

impl Drop for Ranks {
    /// Moves the messages that nobody here waits for until no rank can be waiting for them.
    fn drop(&mut self) {
        // Other ranks may never come, and would hold up the panic.
        if !std::thread::panicking() {
            // A rank that is still in a collective gets an error from each, until it too is here.
            while self.agree(("drop", ""), Ok(()), 0, 0).is_err() {}
        }
    }
}
