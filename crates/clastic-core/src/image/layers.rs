//! The long way to copy part of an array of 1D images.
//!
//! NVIDIA's driver copies between such an array and another kind of image only one layer at a time, and between it and
//! a buffer only for the first layer.

use std::ptr;

use super::builder::create_image;
use super::copy::enqueue_as_given;
use super::view::Place;
use super::{ImageFormat, ImageShape};
use crate::driver::{Owned, Unwrapped, kind};
use crate::order::Enqueue;
use crate::{BufferFlagsInfo, MemObjectType, Result, function, sys};

/// The image of `place`, if that is an array of 1D images.
///
/// # Safety
/// The place is live.
pub(super) unsafe fn array_at(place: Place) -> Result<Option<sys::cl_mem>> {
    let Place::Image(image, _) = place else {
        return Ok(None);
    };
    // SAFETY: the caller vouches for the handle.
    let memory = unsafe { Unwrapped::new(image, function!(clGetMemObjectInfo)?) };
    let kind: MemObjectType = memory.get(sys::CL_MEM_TYPE)?;
    Ok((kind == MemObjectType::IMAGE1D_ARRAY).then_some(image))
}

/// Copies one layer at a time, and through a 2D image if the other side is a buffer.
///
/// # Safety
/// As for [`super::copy::enqueue`], and `array` is the image of one of the places.
pub(super) unsafe fn copy(
    at: &Enqueue<'_>,
    array: sys::cl_mem,
    (from, to): (Place, Place),
    size: [usize; 3],
    bytes: usize,
) -> Result<()> {
    if let (Place::Image(..), Place::Image(..)) = (from, to) {
        // SAFETY: the caller vouches for all the arguments.
        return unsafe { each_row(at, from, to, size, bytes) };
    }
    // SAFETY: the caller vouches for the array. The driver keeps the relay until its commands have run.
    let relay = unsafe { relay_for(array, size) }?;
    let between = Place::Image(relay.raw(), [0; 3]);
    // SAFETY: the relay has the copy's format and size, and the queue runs the two steps in order.
    unsafe {
        each_row(&at.part(true, false), from, between, size, bytes)?;
        each_row(&at.part(false, true), between, to, size, bytes)
    }
}

/// # Safety
/// As for [`super::copy::enqueue`], with at least one row and only one slice.
unsafe fn each_row(
    at: &Enqueue<'_>,
    from: Place,
    to: Place,
    [width, rows, _]: [usize; 3],
    bytes: usize,
) -> Result<()> {
    let row_bytes = bytes / rows;
    (0..rows).try_for_each(|row| {
        let [from, to] = [from, to].map(|place| match place {
            Place::Image(image, [x, y, z]) => Place::Image(image, [x, y + row, z]),
            Place::Buffer(buffer, offset) => Place::Buffer(buffer, offset + row * row_bytes),
        });
        let at = at.part(row == 0, row + 1 == rows);
        // SAFETY: the row is part of what the caller vouches for.
        unsafe { enqueue_as_given(&at, from, to, [width, 1, 1], row_bytes) }
    })
}

/// A 2D image of that size, with the context, format and access of `array`.
///
/// # Safety
/// `array` is a live image.
unsafe fn relay_for(array: sys::cl_mem, [width, rows, _]: [usize; 3]) -> Result<Owned<kind::Mem>> {
    // SAFETY: the caller vouches for the handle.
    let image = unsafe { Unwrapped::new(array, function!(clGetImageInfo)?) };
    // SAFETY: as above.
    let memory = unsafe { Unwrapped::new(array, function!(clGetMemObjectInfo)?) };
    let context: sys::cl_context = memory.get(sys::CL_MEM_CONTEXT)?;
    let access = memory.get::<BufferFlagsInfo>(sys::CL_MEM_FLAGS)?
        & (BufferFlagsInfo::READ_WRITE | BufferFlagsInfo::READ_ONLY | BufferFlagsInfo::WRITE_ONLY);
    let format: ImageFormat = image.get(sys::CL_IMAGE_FORMAT)?;
    let shape = ImageShape::from([width, rows]);
    // SAFETY: the context and the format are those of a live image that is no smaller, and the flags are only of access.
    unsafe { create_image(context, access.bits(), format, shape, ptr::null_mut()) }
}
