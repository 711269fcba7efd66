//! Foreign code on Clastic's memory.

use std::ffi::c_void;
use std::panic::{self, AssertUnwindSafe};
use std::{mem, ptr};

use clastic::*;

use crate::sgemm::{ClBlast, multiply_on_host};
use crate::{RGBA8, across_queues, assert_refused, queue, supported};

/// Copies as a C library would, without waiting.
///
/// # Safety
/// The handles are live, and the two are `u32` of one length.
unsafe fn foreign_copy(queue: sys::cl_command_queue, from: RawBuffer, to: RawBuffer) {
    let copy = sys::library().unwrap().clEnqueueCopyBuffer.unwrap();
    // SAFETY: the caller vouches for the arguments.
    let status = unsafe {
        copy(
            queue,
            from.mem,
            to.mem,
            from.byte_offset,
            to.offset * 4,
            to.len * 4,
            0,
            ptr::null(),
            ptr::null_mut(),
        )
    };
    assert_eq!(status, sys::CL_SUCCESS);
}

fn lend_and_copy(queue: &Queue, from: &Buffer<u32>, to: &mut Buffer<u32>) -> Result<()> {
    // SAFETY: both views have two elements.
    queue.lend(
        (&from.slice(1..3)?, &mut to.slice_mut(2..4)?),
        |queue, (from, to)| unsafe { foreign_copy(queue, from, to) },
    )
}

#[test]
fn foreign_work_follows_earlier_commands_and_precedes_later_ones() -> Result<()> {
    let queue = queue()?;
    drop(Buffer::from_slice(&queue, &[u32::MAX; 4])?);
    let mut to = Buffer::zeros(&queue, 4)?;
    let mut from = Buffer::from_slice(&queue, &[1, 2, 3, 4])?;
    let seen = across_queues(
        &queue,
        &mut to,
        |held, to| lend_and_copy(held, &from, to),
        |to| queue.read_vec(to),
    )?;
    assert_eq!(seen, [0, 0, 2, 3]);

    let copy_and_read = |from: &Buffer<u32>| {
        lend_and_copy(&queue, from, &mut to).and_then(|()| queue.read_vec(&to))
    };
    assert_eq!(
        across_queues(
            &queue,
            &mut from,
            |held, from| held.fill(from, 8),
            copy_and_read
        )?,
        [0, 0, 8, 8]
    );
    Ok(())
}

#[test]
fn the_order_survives_a_panic_in_foreign_code() -> Result<()> {
    let queue = queue()?;
    let from = Buffer::from_slice(&queue, &[1u32, 2])?;
    let copy_and_panic = |held: &Queue, to: &mut Buffer<u32>| {
        let work = |queue, (from, to)| {
            // SAFETY: both buffers have two elements.
            unsafe { foreign_copy(queue, from, to) };
            panic!("on purpose");
        };
        assert!(panic::catch_unwind(AssertUnwindSafe(|| held.lend((&from, to), work))).is_err());
        Ok(())
    };
    assert_eq!(
        across_queues(
            &queue,
            &mut Buffer::zeros(&queue, 2)?,
            copy_and_panic,
            |to| queue.read_vec(to)
        )?,
        [1, 2]
    );
    Ok(())
}

#[test]
fn mapped_or_foreign_memory_is_not_lent() -> Result<()> {
    let queue = queue()?;
    let mut image = Image::zeros(&queue, RGBA8, [1, 1])?;
    assert_eq!(queue.lend(&image, |_, raw| raw)?, image.as_raw()?);
    assert_refused(
        crate::queue()?.lend(&image, |_, _| unreachable!()),
        &["another context"],
    );
    mem::forget(queue.map_image_mut::<u8>(&mut image)?);
    assert_refused(queue.lend(&image, |_, _| unreachable!()), &["mapped"]);
    Ok(())
}

#[test]
fn a_handle_of_another_kind_or_context_is_refused() -> Result<()> {
    let (queue, other) = (queue()?, queue()?);
    let (buffer, image) = (
        Buffer::<u8>::zeros(&queue, 4)?,
        Image::zeros(&queue, RGBA8, [1, 1])?,
    );
    let sampler = Sampler::builder(queue.context()).build()?;
    // SAFETY: every handle is live or null.
    unsafe {
        assert_refused(
            Image::from_raw(queue.context(), buffer.as_raw()?),
            &["BUFFER"],
        );
        assert_refused(
            Pipe::<u8>::from_raw(queue.context(), image.as_raw()?),
            &["IMAGE2D"],
        );
        assert_refused(
            Image::from_raw(other.context(), image.as_raw()?),
            &["another context"],
        );
        assert_refused(
            Sampler::from_raw(other.context(), sampler.as_raw()),
            &["another context"],
        );
        assert_refused(Device::from_raw(ptr::null_mut()), &["null"]);
        assert_refused(Platform::from_raw(ptr::null_mut()), &["null"]);
    }
    Ok(())
}

#[test]
fn an_extension_s_function_is_found_and_called() -> Result<()> {
    let platform = Device::best()?.platform()?;
    assert_refused(
        platform.extension_function("clNothingAtAll"),
        &["clNothingAtAll", "unsupported"],
    );
    assert_refused(platform.extension_function("cl\0"), &["NUL"]);
    let Some(address) = supported(platform.extension_function("clIcdGetPlatformIDsKHR"))? else {
        return Ok(());
    };
    type List = unsafe extern "C" fn(u32, *mut sys::cl_platform_id, *mut u32) -> i32;
    let mut first = ptr::null_mut();
    // SAFETY: `cl_khr_icd` gives the function this type, and there is room for one platform.
    let status = unsafe {
        mem::transmute::<*mut c_void, List>(address.as_ptr())(1, &mut first, ptr::null_mut())
    };
    assert_eq!((status, first), (sys::CL_SUCCESS, platform.as_raw()));
    Ok(())
}

#[test]
fn clblast_multiplies_views_of_our_buffers() -> Result<(), Box<dyn std::error::Error>> {
    let blas = match ClBlast::load() {
        Ok(blas) => blas,
        Err(error) => {
            println!("skipped: {error}");
            return Ok(());
        }
    };
    let (queue, size @ [m, n, k]) = (queue()?, [5, 3, 4]);
    let values = Vec::from_iter((0..1 + m * k + k * n).map(|i| (i * i % 11) as f32 - 5.0));
    let (left, right) = (1..1 + m * k, 1 + m * k..values.len());
    let factors = Buffer::from_slice(&queue, &values)?;
    let mut product = Buffer::<f32>::zeros(&queue, 2 + m * n)?;

    let other = Queue::new(queue.context())?;
    blas.multiply(
        &other,
        size,
        factors.slice(left.clone())?,
        factors.slice(right.clone())?,
        product.slice_mut(2..)?,
    )?;

    let expected = [
        vec![0.0; 2],
        multiply_on_host(size, &values[left], &values[right]),
    ]
    .concat();
    assert_eq!(queue.read_vec(&product)?, expected);
    Ok(())
}

#[test]
fn every_object_comes_back_from_its_handle_and_outlives_the_original() -> Result<()> {
    let first = queue()?;
    let program = Program::build(
        first.context(),
        "kernel void add(global int *x) { *x += 1; }",
    )?;
    let (add, x) = (
        program.kernel("add")?,
        Buffer::from_slice(&first, &[40i32])?,
    );
    let marker = first.marker()?;
    marker.wait()?;

    // SAFETY: every handle is live and idle, and the originals are not used again.
    let (queue, event, again, kernel, mut buffer) = unsafe {
        let context = &Context::from_raw(first.context().as_raw())?;
        (
            Queue::from_raw(context, first.as_raw())?,
            Event::from_raw(context, marker.as_raw())?,
            Program::from_raw(context, program.as_raw())?,
            Kernel::from_raw(context, add.as_raw())?,
            Buffer::<i32>::from_raw(context, x.as_raw()?)?,
        )
    };
    drop((first, program, add, x, marker));

    queue.wait_for(&event)?;
    for kernel in [kernel, again.kernel("add")?] {
        // SAFETY: one item, and the buffer has an element.
        unsafe { queue.launch(&kernel, 1, (&mut buffer,)) }?;
    }
    assert_eq!(queue.read_vec(&buffer.slice(..1)?)?, [42]);
    Ok(())
}

#[test]
fn the_handle_of_an_image_over_a_recycled_buffer_shows_zeros() -> Result<()> {
    let queue = queue()?;
    drop(Buffer::from_slice(&queue, &[0xAAu8; 256])?);
    let buffer = Buffer::<u8>::zeros(&queue, 256)?;
    let Some(image) = supported(Image::over(&buffer, RGBA8, 64))? else {
        return Ok(());
    };
    // SAFETY: the image is live and idle.
    let foreign = unsafe { Image::from_raw(queue.context(), image.as_raw()?) }?;
    assert_eq!(queue.read_image_vec::<u8>(&foreign)?, [0; 256]);
    Ok(())
}
