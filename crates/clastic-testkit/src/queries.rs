//! Replies to `clGet*Info`, and to the calls that return lists.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;

use clastic_sys::*;

use crate::allocations::uncounted;
use crate::state::{check, state};
use crate::{commands, platforms};

/// The bytes of an info reply, or its error code.
pub type Reply = Result<Vec<u8>, cl_int>;

/// Makes a reply from the queried object and a way to get the driver's.
pub(crate) type Rewrite = Arc<dyn Fn(*mut c_void, &dyn Fn() -> Reply) -> Reply + Send + Sync>;

/// Where a caller wants a list: room for `capacity` items, and the list's full length. Either pointer may be null.
pub(crate) struct Destination<T, N> {
    pub(crate) capacity: N,
    pub(crate) items: *mut T,
    pub(crate) length: *mut N,
}

impl<T: Copy, N: Copy + Default + TryFrom<usize> + TryInto<usize>> Destination<T, N> {
    /// Fetches a whole list with OpenCL's two calls: one for the length, one for the items.
    pub(crate) fn fetch(
        blank: T,
        call: impl Fn(N, *mut T, *mut N) -> cl_int,
    ) -> Result<Vec<T>, cl_int> {
        let mut length = N::default();
        check(call(N::default(), null_mut(), &mut length))?;
        let mut items = vec![blank; length.try_into().map_err(|_| CL_INVALID_VALUE)?];
        if !items.is_empty() {
            check(call(length, items.as_mut_ptr(), null_mut()))?;
        }
        Ok(items)
    }

    /// Stores as much of `list` as fits.
    ///
    /// # Safety
    ///
    /// The pointers must be null or valid for those writes.
    pub(crate) unsafe fn store(self, list: &[T]) -> Result<(), cl_int> {
        let capacity: usize = self.capacity.try_into().map_err(|_| CL_INVALID_VALUE)?;
        if !self.items.is_null() {
            // SAFETY: no more than `capacity` items are written.
            unsafe {
                self.items
                    .copy_from(list.as_ptr(), list.len().min(capacity))
            };
        }
        // SAFETY: the caller vouches for the pointer.
        if let Some(length) = unsafe { self.length.as_mut() } {
            *length = N::try_from(list.len()).map_err(|_| CL_INVALID_VALUE)?;
        }
        Ok(())
    }
}

/// Answers the query `param` about `object`. `forward` asks the driver.
///
/// # Safety
///
/// `destination` must be valid, as the query requires.
pub(crate) unsafe fn answer(
    object: *mut c_void,
    param: cl_uint,
    destination: Destination<u8, usize>,
    forward: impl Fn(usize, *mut u8, *mut usize) -> cl_int,
) -> Result<(), cl_int> {
    let rewrite = state(|state| state.rewrites.get(&param).cloned());
    let extra_platform = platforms::extra(object);
    let failure = commands::failure(object).filter(|_| param == CL_EVENT_COMMAND_EXECUTION_STATUS);
    if rewrite.is_none() && extra_platform.is_none() && failure.is_none() {
        return check(forward(
            destination.capacity,
            destination.items,
            destination.length,
        ));
    }
    let original = || {
        if let Some(platform) = extra_platform {
            return platform.info(param);
        }
        let reply = Destination::fetch(0, &forward)?;
        Ok(match failure {
            Some(status) if reply == CL_COMPLETE.to_ne_bytes() => status.to_ne_bytes().into(),
            _ => reply,
        })
    };
    let reply = uncounted(|| rewrite.map_or_else(original, |rewrite| rewrite(object, &original)))?;
    if !destination.items.is_null() && destination.capacity < reply.len() {
        return Err(CL_INVALID_VALUE);
    }
    // SAFETY: the caller vouches for the destination.
    unsafe { destination.store(&reply) }
}

/// Answers `clGetSupportedImageFormats`. `forward` asks the driver.
///
/// # Safety
///
/// `destination` must be valid, as that function requires.
pub(crate) unsafe fn list_image_formats(
    destination: Destination<cl_image_format, cl_uint>,
    forward: impl Fn(cl_uint, *mut cl_image_format, *mut cl_uint) -> cl_int,
) -> Result<(), cl_int> {
    let blank = cl_image_format {
        image_channel_order: 0,
        image_channel_data_type: 0,
    };
    uncounted(|| {
        let mut formats = Destination::fetch(blank, forward)?;
        state(|state| formats.extend(&state.extra_image_formats));
        // SAFETY: the caller vouches for the destination.
        unsafe { destination.store(&formats) }
    })
}
