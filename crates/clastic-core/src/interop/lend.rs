//! Handing memory to foreign code without losing its order.

use super::for_tuples;
use crate::arg::{Arg, AsArg};
use crate::order::{Command, Mode, Touch};
use crate::{
    AsView, Buffer, DeviceCopy, Image, Pipe, Queue, Result, SvmBuffer, View, ViewMut, sys,
};

/// A lent buffer or view, in the terms that C libraries take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RawBuffer {
    /// The whole buffer, which may be longer than was asked for; null if it is empty.
    pub mem: sys::cl_mem,
    /// Where the lent elements start in it, in elements. A cast view can start between two, and then this is rounded
    /// down.
    pub offset: usize,
    /// Where they start, in bytes.
    pub byte_offset: usize,
    /// How many there are.
    pub len: usize,
}

/// What [`Queue::lend`] takes: `&` or `&mut` of a piece of memory, or a tuple of up to eight of these or of tuples.
///
/// | memory | `Raw` |
/// |---|---|
/// | [`Buffer`], [`View`], [`ViewMut`] | [`RawBuffer`] |
/// | [`Image`], [`Pipe`] | `cl_mem` |
/// | [`SvmBuffer<T>`] | `*mut T` |
///
/// This trait is sealed.
pub trait Lend: Sealed {
    /// The driver's handles, in the shape of `Self`.
    type Raw;

    #[doc(hidden)]
    fn lend<'a>(&'a self, touches: &mut Vec<Touch<'a>>) -> Self::Raw;
}

pub trait Sealed {}

/// One piece of memory that can be lent.
pub trait Lendable: AsArg {
    type Raw;

    fn raw(&self) -> Self::Raw;

    fn touch(&self, mutable: bool) -> Option<Touch<'_>> {
        let Arg::Memory(memory) = self.arg(mutable) else {
            return None;
        };
        Some(memory.region.touch(if memory.mutable {
            Mode::Write
        } else {
            Mode::Read
        }))
    }
}

macro_rules! lendable {
    ($($([$($element:ident)?] $memory:ty),+ => $raw:ty, |$this:ident| $make:expr;)*) => {$($(
        impl$(<$element: DeviceCopy>)? Lendable for $memory {
            type Raw = $raw;

            fn raw(&self) -> $raw {
                let $this = self;
                $make
            }
        }
    )+)*};
}

lendable! {
    [T] Buffer<T>, [T] View<'_, T>, [T] ViewMut<'_, T> => RawBuffer, |buffer| raw_buffer(buffer.as_view());
    [] Image => sys::cl_mem, |image| image.raw();
    [T] Pipe<T> => sys::cl_mem, |pipe| pipe.as_raw();
    [T] SvmBuffer<T> => *mut T, |memory| memory.as_ptr();
}

fn raw_buffer<T: DeviceCopy>(view: View<'_, T>) -> RawBuffer {
    let (mem, byte_offset) = (view.region().raw(), view.region().offset);
    RawBuffer {
        mem,
        offset: byte_offset.checked_div(size_of::<T>()).unwrap_or(0),
        byte_offset,
        len: view.len(),
    }
}

macro_rules! reference {
    ($reference:ty, $mutable:literal) => {
        impl<M: Lendable> Sealed for $reference {}

        impl<M: Lendable> Lend for $reference {
            type Raw = M::Raw;

            fn lend<'a>(&'a self, touches: &mut Vec<Touch<'a>>) -> M::Raw {
                touches.extend(M::touch(self, $mutable));
                M::raw(self)
            }
        }
    };
}

reference!(&M, false);
reference!(&mut M, true);

macro_rules! tuple {
    ($($part:ident $index:tt),*) => {
        impl<$($part: Lend),*> Sealed for ($($part,)*) {}

        impl<$($part: Lend),*> Lend for ($($part,)*) {
            type Raw = ($($part::Raw,)*);

            fn lend<'a>(&'a self, touches: &mut Vec<Touch<'a>>) -> Self::Raw {
                ($(self.$index.lend(touches),)*)
            }
        }
    };
}

for_tuples!(tuple);

impl Queue {
    /// Lends `memory` to foreign code, which `work` calls with this queue's handle and the memory's.
    ///
    /// What `work` enqueues on this queue follows every earlier command on the memory, from any queue, and precedes
    /// every later one. It may read what is lent by `&`, and write what is lent by `&mut`. The host does not wait.
    ///
    /// The handles must not be used after `work` returns. Commands that other threads issue while it runs are not
    /// ordered against it.
    pub fn lend<M: Lend, R>(
        &self,
        memory: M,
        work: impl FnOnce(sys::cl_command_queue, M::Raw) -> R,
    ) -> Result<R> {
        let mut touches = Vec::new();
        let raw = memory.lend(&mut touches);
        self.touch_all(&touches)?;
        let mut loan = Loan {
            queue: self,
            touches,
        };
        let outcome = work(self.as_raw(), raw);
        loan.end().map(|()| outcome)
    }

    /// A command that does nothing, and is ordered as if it did all this.
    fn touch_all(&self, touches: &[Touch<'_>]) -> Result<()> {
        let command = Command {
            batch: true,
            ..Command::new("lend")
        };
        // SAFETY: `submit` supplies `at`.
        self.stream()
            .submit(command, touches.iter().cloned(), |at| unsafe {
                at.nothing()
            })
            .map(drop)
    }
}

/// Notes the foreign commands as uses of the memory, even if the code that enqueued them panics.
struct Loan<'a> {
    queue: &'a Queue,
    touches: Vec<Touch<'a>>,
}

impl Loan<'_> {
    fn end(&mut self) -> Result<()> {
        let touches = std::mem::take(&mut self.touches);
        // Work that could not be noted must be over before anything else reaches the memory.
        self.queue
            .touch_all(&touches)
            .inspect_err(|_| drop(self.queue.finish()))
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        if !self.touches.is_empty() {
            let _ = self.end();
        }
    }
}
