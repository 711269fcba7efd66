//! One reference to one of the driver's counted objects.

use std::ffi::c_void;
use std::fmt;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;

use crate::Result;

/// How one kind of object is retained and released.
pub trait HandleKind {
    /// Adds a reference.
    ///
    /// # Safety
    /// `raw` is a live object of this kind.
    unsafe fn retain(raw: *mut c_void) -> Result<()>;

    /// Gives a reference up.
    ///
    /// # Safety
    /// The caller owns a reference to `raw`, an object of this kind.
    unsafe fn release(raw: *mut c_void) -> Result<()>;
}

/// The kinds of counted object.
pub mod kind {
    use super::{HandleKind, Result, c_void};
    use crate::call;

    macro_rules! kinds {
        ($($kind:ident: $retain:ident, $release:ident;)*) => {$(
            #[doc = concat!("What `", stringify!($release), "` releases.")]
            #[derive(Debug)]
            pub enum $kind {}

            impl HandleKind for $kind {
                unsafe fn retain(raw: *mut c_void) -> Result<()> {
                    // SAFETY: the caller vouches for the object.
                    unsafe { call!($retain(raw)) }
                }

                unsafe fn release(raw: *mut c_void) -> Result<()> {
                    // SAFETY: the caller gives up a reference that it owns.
                    unsafe { call!($release(raw)) }
                }
            }
        )*};
    }

    kinds! {
        Context: clRetainContext, clReleaseContext;
        Device: clRetainDevice, clReleaseDevice;
        Event: clRetainEvent, clReleaseEvent;
        Kernel: clRetainKernel, clReleaseKernel;
        Mem: clRetainMemObject, clReleaseMemObject;
        Program: clRetainProgram, clReleaseProgram;
        Queue: clRetainCommandQueue, clReleaseCommandQueue;
        Sampler: clRetainSampler, clReleaseSampler;
    }
}

/// A reference that is released on drop.
#[repr(transparent)]
pub struct Owned<K: HandleKind>(*mut c_void, PhantomData<K>);

// SAFETY: the specification makes every call thread-safe except those that set a kernel's arguments, which
// `Kernel` makes under a lock.
unsafe impl<K: HandleKind> Send for Owned<K> {}
// SAFETY: as for `Send`.
unsafe impl<K: HandleKind> Sync for Owned<K> {}

impl<K: HandleKind> Owned<K> {
    /// Takes over the caller's reference.
    ///
    /// # Safety
    /// The caller owns a reference to `raw`, an object of kind `K`.
    pub unsafe fn adopt(raw: *mut c_void) -> Self {
        Self(raw, PhantomData)
    }

    /// Makes a new reference.
    ///
    /// # Safety
    /// `raw` is a live object of kind `K`.
    pub unsafe fn retain(raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the object.
        unsafe { K::retain(raw) }.map(|()| Self(raw, PhantomData))
    }

    /// The handle, which stays valid as long as `self`.
    #[inline]
    pub fn raw(&self) -> *mut c_void {
        self.0
    }

    /// Hands the reference to the caller.
    pub fn into_raw(self) -> *mut c_void {
        ManuallyDrop::new(self).0
    }
}

impl<K: HandleKind> Drop for Owned<K> {
    fn drop(&mut self) {
        // SAFETY: `self` owns one reference. There is no remedy for a refused release.
        let _ = unsafe { K::release(self.0) };
    }
}

impl<K: HandleKind> fmt::Debug for Owned<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
