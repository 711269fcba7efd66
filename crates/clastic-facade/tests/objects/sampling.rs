//! Images and samplers as kernel arguments.

use clastic::*;

use crate::{RGBA8, assert_refused, kernel, queue, supported};

#[test]
fn a_kernel_reads_every_kind_of_image() -> Result<()> {
    let queue = queue()?;
    let source = "kernel void last(global uint *out, read_only image1d_t a, read_only image2d_t b, read_only image3d_t c,
                                   read_only image1d_array_t d, read_only image2d_array_t e) {
        out[0] = read_imageui(a, 1).x;
        out[1] = read_imageui(b, (int2)(1, 2)).x;
        out[2] = read_imageui(c, (int4)(1, 2, 3, 0)).x;
        out[3] = read_imageui(d, (int2)(1, 4)).x;
        out[4] = read_imageui(e, (int4)(1, 2, 4, 0)).x;
    }";
    let image = |shape: ImageShape| {
        let pixels = Vec::from_iter(
            (1..=shape.size().iter().product::<usize>() as u8).map(|red| [red, 0, 0, 0]),
        );
        Image::builder(RGBA8, shape)
            .access(ImageAccess::ReadOnly)
            .with_pixels(&queue, &pixels)
    };
    let (a, b, c) = (
        image(2.into())?,
        image([2, 3].into())?,
        image([2, 3, 4].into())?,
    );
    let (d, e) = (
        image(ImageShape::array_1d(2, 5))?,
        image(ImageShape::array_2d([2, 3], 5))?,
    );
    let mut out = Buffer::<u32>::zeros(&queue, 5)?;
    let last = kernel(&queue, source)?;
    // SAFETY: one item reads the last pixel of each image, and writes five elements.
    unsafe { queue.launch(&last, 1, (&mut out, &a, &b, &c, &d, &e)) }?;
    assert_eq!(queue.read_vec(&out)?, [2, 6, 24, 10, 30]);

    // SAFETY: the launch is refused.
    assert_refused(
        unsafe { queue.launch(&last, 1, (&mut out, &a, &c, &b, &d, &e)) },
        &["`b`", "image2d_t"],
    );
    Ok(())
}

#[test]
fn a_kernel_takes_a_buffer_and_an_image_over_it_in_turn() -> Result<()> {
    let queue = queue()?;
    let source = "kernel void green(global uint *out, read_only image1d_buffer_t in) { *out = read_imageui(in, 1).y; }";
    let (green, mut out) = (kernel(&queue, source)?, Buffer::<u32>::zeros(&queue, 1)?);
    let mut buffer = Buffer::from_slice(&queue, &[1u8; 16])?;
    let Some(narrow) = supported(Image::over(&buffer, RGBA8, 2))? else {
        return Ok(());
    };
    let wide = Image::over(
        &buffer,
        ImageFormat::new(ChannelOrder::RGBA, ChannelType::UNSIGNED_INT16),
        2,
    )?;
    queue.write(&mut buffer.slice_mut(5..6)?, &[60])?;

    // Two images over one buffer are two arguments, and neither is the buffer.
    for (image, expected) in [(&narrow, 60), (&wide, 0x0101)] {
        // SAFETY: the image has two pixels, and `out` one element.
        unsafe { queue.launch(&green, 1, (&mut out, image)) }?;
        assert_eq!(queue.read_vec(&out)?, [expected]);
    }
    // SAFETY: the launch is refused.
    assert_refused(
        unsafe { queue.launch(&green, 1, (&mut out, &buffer)) },
        &["`in`"],
    );
    Ok(())
}

#[test]
fn a_sampler_decides_what_lies_between_and_beyond_pixels() -> Result<()> {
    let queue = queue()?;
    let source =
        "kernel void sample(global float *out, read_only image2d_t image, sampler_t s, float x) {
        *out = read_imagef(image, s, (float2)(x, 0.5f)).x;
    }";
    let sample = kernel(&queue, source)?;
    let format = ImageFormat::new(ChannelOrder::RGBA, ChannelType::FLOAT);
    let image = Image::from_slice(
        &queue,
        format,
        [2, 1],
        &[Float4::splat(10.0), Float4::splat(20.0)],
    )?;
    let mut out = Buffer::<f32>::zeros(&queue, 1)?;
    let normalized = || Sampler::builder(queue.context());
    let in_pixels = || normalized().normalized_coords(false);
    for (builder, x, expected) in [
        (in_pixels(), 1.5f32, 20.0),
        (in_pixels(), 2.5, 0.0),
        (
            in_pixels().addressing_mode(AddressingMode::CLAMP_TO_EDGE),
            2.5,
            20.0,
        ),
        (in_pixels().filter_mode(FilterMode::LINEAR), 1.0, 15.0),
        (normalized(), 0.75, 20.0),
        (
            normalized().addressing_mode(AddressingMode::REPEAT),
            1.25,
            10.0,
        ),
        (
            normalized().addressing_mode(AddressingMode::MIRRORED_REPEAT),
            1.25,
            20.0,
        ),
    ] {
        let sampler = builder.clone().build()?;
        // SAFETY: the sampler is live.
        let sampler = unsafe { Sampler::from_raw(queue.context(), sampler.as_raw()) }?;
        // SAFETY: `out` has one element, and every sampler here defines what lies outside the image.
        unsafe { queue.launch(&sample, 1, (&mut out, &image, &sampler, &x)) }?;
        assert_eq!(queue.read_vec(&out)?, [expected], "{builder:?}");
    }
    Ok(())
}

#[test]
fn an_image_s_access_is_checked_against_the_parameter() -> Result<()> {
    let queue = queue()?;
    let paint = kernel(
        &queue,
        "kernel void paint(write_only image2d_t out) { write_imageui(out, (int2)(0), (uint4)(3)); }",
    )?;
    let image = |access| Image::builder(RGBA8, [1, 1]).access(access).zeros(&queue);
    let (mut readable, mut writable) = (
        image(ImageAccess::ReadOnly)?,
        image(ImageAccess::WriteOnly)?,
    );
    // SAFETY: the image has that pixel.
    unsafe { queue.launch(&paint, 1, (&mut writable,)) }?;
    assert_eq!(queue.read_image_vec::<u8>(&writable)?, [3; 4]);
    // SAFETY: the launch is refused.
    assert_refused(
        unsafe { queue.launch(&paint, 1, (&mut readable,)) },
        &["paint", "`out`"],
    );
    Ok(())
}
