//! Info queries on a handle that has no wrapper yet.

use std::ffi::c_void;

use super::check;
use crate::Result;
use crate::info::{Decode, Reply, Source, get};

type Getter = unsafe extern "C" fn(*mut c_void, u32, usize, *mut c_void, *mut usize) -> i32;

/// A raw handle with the `clGet*Info` function of its kind.
pub(crate) struct Unwrapped {
    raw: *mut c_void,
    getter: Getter,
}

impl Unwrapped {
    /// # Safety
    /// `raw` is an object of the kind that `getter` takes, and stays live while the result is used.
    pub(crate) unsafe fn new(raw: *mut c_void, getter: Getter) -> Self {
        Self { raw, getter }
    }

    pub(crate) fn get<T: Decode>(&self, query: u32) -> Result<T> {
        get(self, query)
    }
}

impl Source for Unwrapped {
    fn ask(&self, query: u32, reply: Reply) -> Result<()> {
        // SAFETY: the caller of `new` vouched for the pair, and a `Reply` is valid for one call.
        check("an info query", unsafe {
            (self.getter)(self.raw, query, reply.size, reply.value, reply.size_ret)
        })
    }
}
