//! Moving pixels in, out and between.

use clastic::*;
use clastic_testkit::{Kind, isolated};

use crate::{RGBA8, across_queues, assert_refused, queue, supported};

fn shapes() -> [ImageShape; 5] {
    [
        5.into(),
        [5, 3].into(),
        [5, 3, 2].into(),
        ImageShape::array_1d(5, 3),
        ImageShape::array_2d([5, 3], 2),
    ]
}

/// An image whose pixels, read as `u32`, count from one.
fn counting(queue: &Queue, shape: impl Into<ImageShape>) -> Result<(Image, Vec<u32>)> {
    let shape = shape.into();
    let pixels = Vec::from_iter(1..=shape.size().iter().product::<usize>() as u32);
    Ok((Image::from_slice(queue, RGBA8, shape, &pixels)?, pixels))
}

#[test]
fn a_fresh_image_of_every_kind_and_format_is_zero() -> Result<()> {
    let queue = queue()?;
    for shape in shapes() {
        let formats = queue
            .context()
            .image_formats(shape.kind(), ImageAccess::ReadWrite)?;
        assert!(formats.contains(&RGBA8), "{shape}");
        for format in formats
            .into_iter()
            .filter(|format| format.pixel_size().is_some())
        {
            let pixel_size = Image::zeros(&queue, format, shape)?.element_size()?;
            // The driver is likely to give the next image this one's memory.
            let dirt = vec![0x3Cu8; pixel_size * shape.size().iter().product::<usize>()];
            let dirty = Image::from_slice(&queue, format, shape, &dirt)?;
            assert_eq!(queue.read_image_vec::<u8>(&dirty)?, dirt, "{dirty:?}");
            drop(dirty);
            let fresh = Image::zeros(&queue, format, shape)?;
            assert_eq!(
                queue.read_image_vec::<u8>(&fresh)?,
                vec![0; dirt.len()],
                "{fresh:?}"
            );
        }
    }
    Ok(())
}

#[test]
fn every_kind_is_copied_mapped_and_wrapped() -> Result<()> {
    let queue = queue()?;
    for shape in shapes() {
        let (image, pixels) = counting(&queue, shape)?;
        let mut copy = Image::zeros(&queue, RGBA8, shape)?;
        queue.copy_image(&image, &mut copy)?;
        assert_eq!(
            Vec::from_iter(queue.map_image::<u32>(&copy)?.rows().flatten().copied()),
            pixels,
            "{shape}"
        );

        let mut map = queue.map_image_mut::<u32>(&mut copy)?;
        map.rows_mut().flatten().for_each(|pixel| *pixel *= 2);
        map.unmap()?;
        queue.finish()?;
        // SAFETY: the image is live and idle.
        let wrapped = unsafe { Image::from_raw(queue.context(), copy.as_raw()?) }?;
        drop(copy);
        assert_eq!(
            (wrapped.shape(), wrapped.format(), wrapped.access()),
            (shape, RGBA8, ImageAccess::ReadWrite)
        );
        assert_eq!(
            queue.read_image_vec::<u32>(&wrapped)?,
            Vec::from_iter(pixels.iter().map(|pixel| pixel * 2)),
            "{shape}"
        );
    }
    Ok(())
}

#[test]
fn a_rectangle_reaches_only_its_own_pixels() -> Result<()> {
    let queue = queue()?;
    let (mut image, _) = counting(&queue, [4, 3])?;
    assert_eq!(
        queue.read_image_vec::<u32>(&image.rect([1, 1], [2, 2])?)?,
        [6, 7, 10, 11]
    );
    let part = image.rect([2, 1], [2, 2])?;
    let map = queue.map_image::<u32>(&part)?;
    assert_eq!((map.row(1), map.row(2)), (Some(&[11, 12][..]), None));
    drop(map);

    queue.write_image(&mut image.rect_mut([3, 0], [1, 2])?, &[40u32, 80])?;
    queue.fill_image(&mut image.rect_mut([0, 2], [2, 1])?, [0, 0, 0, 0])?;
    queue.copy_within_image(&mut image, [0, 0], [2, 2], [2, 1])?;
    assert_eq!(
        queue.read_image_vec::<u32>(&image)?,
        [1, 2, 3, 40, 5, 6, 7, 80, 0, 0, 1, 2]
    );

    let (layers, _) = counting(&queue, ImageShape::array_2d([2, 2], 3))?;
    queue.copy_image(
        &layers.rect([0, 0, 2], [2, 2, 1])?,
        &mut image.rect_mut([1, 0], [2, 2])?,
    )?;
    assert_eq!(
        queue.read_image_vec::<u32>(&image)?,
        [1, 9, 10, 40, 5, 11, 12, 80, 0, 0, 1, 2]
    );

    let (lines, _) = counting(&queue, ImageShape::array_1d(4, 3))?;
    assert_eq!(
        queue.read_image_vec::<u32>(&lines.rect([1, 1], [2, 2])?)?,
        [6, 7, 10, 11]
    );
    Ok(())
}

/// Checks each command on all of an image but the first pixel along each coordinate.
fn check_far_corner<const N: usize>(queue: &Queue, shape: ImageShape) -> Result<()> {
    let (mut image, pixels) = counting(queue, shape)?;
    let [width, rows, _] = shape.size();
    let is_inside = |pixel: u32| {
        let at = pixel as usize - 1;
        !([at % width, at / width % rows, at / width / rows][..N].contains(&0))
    };
    let inside = Vec::from_iter(pixels.iter().copied().filter(|&pixel| is_inside(pixel)));
    let changed = |change: fn(u32) -> u32| {
        Vec::from_iter(pixels.iter().map(|&pixel| {
            if is_inside(pixel) {
                change(pixel)
            } else {
                pixel
            }
        }))
    };
    let size: [usize; N] = std::array::from_fn(|d| shape.size()[d] - 1);

    let part = image.rect([1; N], size)?;
    let mut buffer = Buffer::<u32>::zeros(queue, inside.len())?;
    queue.copy_image_to_buffer(&part, &mut buffer)?;
    assert_eq!(queue.read_vec(&buffer)?, inside, "copy from a {shape}");
    assert_eq!(
        queue.read_image_vec::<u32>(&part)?,
        inside,
        "read a {shape}"
    );

    let mut part = image.rect_mut([1; N], size)?;
    queue
        .map_image_mut::<u32>(&mut part)?
        .rows_mut()
        .flatten()
        .for_each(|pixel| *pixel += 100);
    assert_eq!(
        queue.read_image_vec::<u32>(&image)?,
        changed(|pixel| pixel + 100),
        "map a {shape}"
    );
    queue.copy_buffer_to_image(&buffer, &mut image.rect_mut([1; N], size)?)?;
    assert_eq!(
        queue.read_image_vec::<u32>(&image)?,
        pixels,
        "copy to a {shape}"
    );
    queue.fill_image(&mut image.rect_mut([1; N], size)?, [0; 4])?;
    assert_eq!(
        queue.read_image_vec::<u32>(&image)?,
        changed(|_| 0),
        "fill a {shape}"
    );
    queue.write_image(&mut image.rect_mut([1; N], size)?, &inside)?;
    assert_eq!(
        queue.read_image_vec::<u32>(&image)?,
        pixels,
        "write a {shape}"
    );
    Ok(())
}

#[test]
fn every_command_finds_a_part_of_every_kind() -> Result<()> {
    let queue = queue()?;
    check_far_corner::<1>(&queue, 5.into())?;
    check_far_corner::<2>(&queue, [5, 3].into())?;
    check_far_corner::<3>(&queue, [5, 3, 4].into())?;
    check_far_corner::<3>(&queue, ImageShape::array_2d([5, 3], 4))?;
    check_far_corner::<2>(&queue, ImageShape::array_1d(5, 3))
}

/// NVIDIA's driver refuses these copies, and the kit has any other do the same.
#[test]
fn layers_of_1d_images_are_copied_where_the_driver_refuses_several() -> Result<()> {
    isolated(|kit| {
        if Device::best()?.driver_version()?.starts_with("22.")
            && Device::best()?.name()?.starts_with("llvmpipe")
        {
            eprintln!("skipped: rusticl 22 misplaces the rows that it copies out of a 1D array");
            return Ok(());
        }
        let queue = queue()?;
        let refuse = |function| kit.fail(function, 1, sys::CL_INVALID_VALUE);
        let (mut lines, _) = counting(&queue, ImageShape::array_1d(3, 3))?;
        let mut buffer = Buffer::<u32>::zeros(&queue, 5)?;

        refuse("clEnqueueCopyImageToBuffer");
        queue.copy_image_to_buffer(&lines.rect([1, 1], [2, 2])?, &mut buffer.slice_mut(1..)?)?;
        assert_eq!(queue.read_vec(&buffer)?, [0, 5, 6, 8, 9]);

        refuse("clEnqueueCopyBufferToImage");
        queue.copy_buffer_to_image(&buffer.slice(1..)?, &mut lines.rect_mut([0, 1], [2, 2])?)?;
        assert_eq!(
            queue.read_image_vec::<u32>(&lines)?,
            [1, 2, 3, 5, 6, 6, 8, 9, 9]
        );

        let (mut flat, _) = counting(&queue, [2, 3])?;
        refuse("clEnqueueCopyImage");
        queue.copy_image(
            &lines.rect([1, 0], [2, 2])?,
            &mut flat.rect_mut([0, 1], [2, 2])?,
        )?;
        assert_eq!(queue.read_image_vec::<u32>(&flat)?, [1, 2, 2, 3, 6, 6]);

        let (volume, _) = counting(&queue, [2, 2, 2])?;
        refuse("clEnqueueCopyImage");
        queue.copy_image(
            &volume.rect([0, 0, 1], [2, 2, 1])?,
            &mut lines.rect_mut([1, 1], [2, 2])?,
        )?;
        assert_eq!(
            queue.read_image_vec::<u32>(&lines)?,
            [1, 2, 3, 5, 5, 6, 8, 7, 8]
        );

        assert_eq!(kit.take_faults().len(), 4);
        drop((lines, buffer, flat, volume, queue));
        assert_eq!(kit.live(Kind::Memory), 0);
        Ok(())
    })
}

#[test]
fn a_transfer_in_flight_owns_its_pixels() -> Result<()> {
    let queue = queue()?;
    let mut image = Image::zeros(&queue, RGBA8, [2, 2])?;
    let upload = queue.write_image_async(
        &mut image.rect_mut([1, 0], [1, 2])?,
        Pinned::from_slice(&queue, &[7u32, 8])?,
    )?;
    let refused = queue.read_image_async(&image, vec![9u32; 5]).unwrap_err();
    assert_eq!(refused.host, [9; 5]);
    let download = Queue::new(queue.context())?.read_image_async(&image, vec![9u32; 4])?;
    drop(image);
    assert_eq!(download.wait()?, [0, 7, 0, 8]);
    assert_eq!(upload.wait()?[..], [7, 8]);
    Ok(())
}

#[test]
fn an_empty_rectangle_is_ordinary() -> Result<()> {
    let queue = queue()?;
    let (mut image, pixels) = counting(&queue, [2, 2])?;
    let mut nothing = image.rect_mut([2, 0], [0, 2])?;
    queue.write_image::<u8>(&mut nothing, &[])?;
    queue.fill_image(&mut nothing, [9, 9, 9, 9])?;
    queue.copy_buffer_to_image(&Buffer::<u8>::zeros(&queue, 0)?, &mut nothing)?;
    assert_eq!(queue.map_image::<u8>(&nothing)?.rows().count(), 0);
    assert!(queue.read_image_vec::<u8>(&nothing)?.is_empty());
    assert_eq!(queue.read_image_vec::<u32>(&image)?, pixels);
    Ok(())
}

#[test]
fn a_fill_converts_its_colour_to_the_format() -> Result<()> {
    let queue = queue()?;
    let filled = |order, storage, color: Color| {
        let mut image = Image::zeros(&queue, ImageFormat::new(order, storage), [1, 1])?;
        queue.fill_image(&mut image, color)?;
        queue.read_image_vec::<u8>(&image)
    };
    assert_eq!(
        filled(
            ChannelOrder::BGRA,
            ChannelType::UNORM_INT8,
            [1.0, 0.2, 0.0, 1.0].into()
        )?,
        [0, 51, 255, 255]
    );
    assert_eq!(
        filled(
            ChannelOrder::RGBA,
            ChannelType::SIGNED_INT8,
            Int4::new(-1, 2, -128, 4).into()
        )?,
        [255, 2, 128, 4]
    );
    assert_eq!(
        filled(
            ChannelOrder::RGBA,
            ChannelType::UNSIGNED_INT32,
            [u32::MAX; 4].into()
        )?,
        [255; 16]
    );
    assert_eq!(
        filled(ChannelOrder::RGBA, ChannelType::FLOAT, [0.5; 4].into())?,
        0.5f32.to_ne_bytes().repeat(4)
    );
    Ok(())
}

#[test]
fn pixels_go_to_and_from_a_view_of_a_buffer() -> Result<()> {
    let queue = queue()?;
    let (mut image, _) = counting(&queue, [3, 2])?;
    let mut buffer = Buffer::<u32>::zeros(&queue, 7)?;
    queue.copy_image_to_buffer(&image.rect([1, 0], [2, 2])?, &mut buffer.slice_mut(1..5)?)?;
    assert_eq!(queue.read_vec(&buffer)?, [0, 2, 3, 5, 6, 0, 0]);
    queue.copy_buffer_to_image(&buffer.slice(3..6)?, &mut image.rect_mut([0, 1], [3, 1])?)?;
    assert_eq!(queue.read_image_vec::<u32>(&image)?, [1, 2, 3, 5, 6, 0]);
    Ok(())
}

#[test]
fn queues_wait_for_each_other_where_they_share_an_image() -> Result<()> {
    let queue = queue()?;
    let (mut image, _) = counting(&queue, [2, 1])?;
    let fill = |held: &Queue, image: &mut Image| held.fill_image(image, [7, 7, 7, 7]);
    assert_eq!(
        across_queues(&queue, &mut image, fill, |image| queue
            .read_image_vec::<u8>(image))?,
        [7; 8]
    );
    Ok(())
}

#[test]
fn an_image_over_a_buffer_shares_its_bytes_and_its_order() -> Result<()> {
    let queue = queue()?;
    drop(Buffer::from_slice(&queue, &[u32::MAX; 4])?);
    let buffer = Buffer::<u32>::zeros(&queue, 4)?;
    let Some(image) = supported(Image::over(&buffer, RGBA8, 3))? else {
        return Ok(());
    };
    assert_eq!(image.mem_type()?, MemObjectType::IMAGE1D_BUFFER);
    assert_eq!(queue.read_image_vec::<u32>(&image)?, [0; 3]);

    let both = &mut (buffer, image);
    let seen = across_queues(
        &queue,
        both,
        |held, both| held.fill(&mut both.0, 5),
        |both| queue.read_image_vec::<u32>(&both.1),
    )?;
    assert_eq!(seen, [5; 3]);
    let seen = across_queues(
        &queue,
        both,
        |held, both| held.fill_image(&mut both.1, [1; 4]),
        |both| queue.read_vec(&both.0),
    )?;
    assert_eq!(seen, [0x0101_0101, 0x0101_0101, 0x0101_0101, 5]);

    let (buffer, image) = both;
    let map = queue.map(buffer)?;
    assert_refused(queue.fill_image(image, [0; 4]), &["mapped"]);
    drop(map);
    assert_refused(
        queue.copy_image_to_buffer(image, &mut buffer.slice_mut(1..)?),
        &["one buffer"],
    );

    // The pool must not hand the buffer out while the image lies over it.
    *buffer = Buffer::zeros(&queue, 0)?;
    let _successor = Buffer::from_slice(&queue, &[9u32; 4])?;
    assert_eq!(queue.read_image_vec::<u8>(image)?, [1; 12]);
    Ok(())
}

#[test]
fn every_command_reaches_a_part_of_an_image_over_a_buffer() -> Result<()> {
    let queue = queue()?;
    let buffer = Buffer::from_slice(&queue, &[9u32; 14])?;
    let Some(mut image) = supported(Image::over(&buffer, RGBA8, 13))? else {
        return Ok(());
    };
    let (mut plain, _) = counting(&queue, 3)?;
    queue.fill_image(&mut image.rect_mut([1], [3])?, [0, 0, 0, 0])?;
    queue.write_image(&mut image.rect_mut([5], [1])?, &[50u32])?;
    queue.copy_image(&plain.rect([1], [2])?, &mut image.rect_mut([6], [2])?)?;
    queue.copy_within_image(&mut image, [5], [8], [2])?;
    queue.copy_buffer_to_image(
        &Buffer::from_slice(&queue, &[60u32])?,
        &mut image.rect_mut([10], [1])?,
    )?;
    queue
        .map_image_mut::<u32>(&mut image.rect_mut([11], [1])?)?
        .row_mut(0)
        .unwrap()[0] += 1;
    assert_eq!(
        queue.read_vec(&buffer)?,
        [9, 0, 0, 0, 9, 50, 2, 3, 50, 2, 60, 10, 9, 9]
    );

    // SAFETY: the image is live and idle.
    let wrapped = unsafe { Image::from_raw(queue.context(), image.as_raw()?) }?;
    drop((image, buffer));
    queue.copy_image(&wrapped.rect([9], [3])?, &mut plain)?;
    assert_eq!(queue.read_image_vec::<u32>(&plain)?, [2, 60, 10]);
    assert_eq!(
        queue.read_image_vec::<u32>(&wrapped.rect([4], [2])?)?,
        [9, 50]
    );
    Ok(())
}

#[test]
fn a_2d_image_lies_over_a_buffer() -> Result<()> {
    let queue = queue()?;
    let pixels = Vec::from_iter(0..1024u32);
    let buffer = Buffer::from_slice(&queue, &pixels)?;
    let Some(image) = supported(Image::over(&buffer, RGBA8, [512, 2]))? else {
        return Ok(());
    };
    assert_eq!(
        queue.read_image_vec::<u32>(&image.rect([1, 0], [1, 2])?)?,
        [1, 513]
    );
    Ok(())
}

#[test]
fn a_forgotten_map_is_an_error() -> Result<()> {
    let queue = queue()?;
    let (mut image, _) = counting(&queue, [2, 2])?;
    std::mem::forget(queue.map_image_mut::<u8>(&mut image)?);
    assert_refused(queue.read_image_vec::<u8>(&image), &["mapped"]);
    assert_refused(queue.map_image::<u8>(&image), &["mapped"]);
    Ok(())
}
