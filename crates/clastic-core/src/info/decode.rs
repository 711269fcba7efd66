//! Turning the bytes of a reply into a Rust value.

use std::ffi::CString;
use std::{any, ptr};

use super::OclInfo;
use crate::{Error, Result};

/// A type that the reply to an info query can be read as.
///
/// A reply of the wrong size is [`Error::ReplySize`]. Text ends at its first NUL, or with the reply if it has none;
/// a `String` is also trimmed, with U+FFFD in place of bytes that are not UTF-8.
///
/// Pointers have a `read` of their own, so write `<*mut P as FromOclInfo>::read` for those.
///
/// ```
/// use clastic_core::{Device, FromOclInfo, sys};
///
/// let units = u32::read(&Device::best()?, sys::CL_DEVICE_MAX_COMPUTE_UNITS)?;
/// assert!(units >= 1);
/// # Ok::<(), clastic_core::Error>(())
/// ```
pub trait FromOclInfo: Sized {
    /// Asks `from` the query `param_name`.
    fn read<T: OclInfo>(from: &T, param_name: T::Param) -> Result<Self>;
}

/// A type that a table's getter can return.
pub(crate) trait Decode: Sized {
    /// `None` if `bytes` has the wrong length.
    fn decode(bytes: &[u8]) -> Option<Self>;
}

/// A type whose replies all have one size, so that a list of it is a reply too.
pub(crate) trait Item: Decode {
    const SIZE: usize;
}

pub(super) fn wrong_size<T>(query: u32, size: usize) -> Error {
    Error::ReplySize {
        query,
        size,
        wanted: any::type_name::<T>(),
    }
}

/// Makes decodable types public through [`FromOclInfo`].
macro_rules! readable {
    ($($(for<$parameter:ident>)? in $ty:ty),* $(,)?) => {$(
        impl$(<$parameter>)? $crate::FromOclInfo for $ty {
            fn read<T: $crate::OclInfo>(from: &T, param_name: T::Param) -> $crate::Result<Self> {
                $crate::info::get(from, param_name.into())
            }
        }
    )*};
}
pub(crate) use readable;

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Decode for $number {
            fn decode(bytes: &[u8]) -> Option<Self> {
                bytes.try_into().ok().map(Self::from_ne_bytes)
            }
        }

        impl Item for $number {
            const SIZE: usize = size_of::<Self>();
        }

        readable!(in $number, in Vec<$number>);
    )*};
}

numbers!(u8, u32, u64, usize, i32, isize, f32);
readable!(in bool, in CString, in String, in [usize; 3], for<P> in *mut P, for<P> in Vec<*mut P>);

impl Decode for bool {
    fn decode(bytes: &[u8]) -> Option<Self> {
        u32::decode(bytes).map(|value| value != 0)
    }
}

impl<P> Decode for *mut P {
    fn decode(bytes: &[u8]) -> Option<Self> {
        usize::decode(bytes).map(ptr::with_exposed_provenance_mut)
    }
}

impl<P> Item for *mut P {
    const SIZE: usize = size_of::<Self>();
}

impl<T: Item> Decode for Vec<T> {
    fn decode(bytes: &[u8]) -> Option<Self> {
        bytes.chunks(T::SIZE).map(T::decode).collect()
    }
}

impl<T: Item, const N: usize> Decode for [T; N] {
    fn decode(bytes: &[u8]) -> Option<Self> {
        Vec::decode(bytes)?.try_into().ok()
    }
}

impl Decode for CString {
    fn decode(bytes: &[u8]) -> Option<Self> {
        Self::new(bytes.split(|&byte| byte == 0).next()?).ok()
    }
}

impl Decode for String {
    fn decode(bytes: &[u8]) -> Option<Self> {
        CString::decode(bytes).map(|text| text.to_string_lossy().trim().to_owned())
    }
}
