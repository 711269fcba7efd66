//! Buffers, views, fills, rectangles and maps.

use clastic::Rect;
use clastic::prelude::*;

use crate::simulator::skipped_on_oclgrind;
use crate::{queue, refused};

fn counting(queue: &Queue, len: u32) -> Result<Buffer<u32>> {
    Buffer::from_slice(queue, &(0..len).collect::<Vec<_>>())
}

#[test]
fn a_fill_takes_elements_of_any_size_at_any_offset() -> Result<()> {
    fn check<const N: usize>(queue: &Queue) -> Result<()> {
        let pattern: [u8; N] = std::array::from_fn(|i| (i * 7 + 1) as u8);
        for (offset, len) in [(0, 1), (0, 64), (3, 5), (128, 1), (16, 37)] {
            let end = offset + len * N;
            let mut bytes = Buffer::from_slice(queue, &vec![0xEE; end + 3])?;
            queue.fill(&mut bytes.slice_mut(offset..end)?.cast_mut()?, pattern)?;
            let expected = [vec![0xEEu8; offset], pattern.repeat(len), vec![0xEE; 3]].concat();
            assert_eq!(
                queue.read_vec(&bytes)?,
                expected,
                "{len} elements of {N} bytes at {offset}"
            );
        }
        Ok(())
    }
    let queue = queue()?;
    [
        check::<1>,
        check::<3>,
        check::<4>,
        check::<12>,
        check::<128>,
        check::<200>,
        check::<512>,
    ]
    .iter()
    .try_for_each(|check| check(&queue))
}

#[test]
fn empty_buffers_are_ordinary() -> Result<()> {
    let queue = queue()?;
    let (mut empty, mut full) = (
        Buffer::<u32>::from_slice(&queue, &[])?,
        counting(&queue, 2)?,
    );
    queue.fill(&mut empty, 1)?;
    queue.copy(&empty, &mut full.slice_mut(2..)?)?;
    queue.migrate(&empty)?;
    assert!(queue.map_mut(&mut empty)?.is_empty());
    assert_eq!(
        (queue.read_vec(&empty)?, queue.read_vec(&full)?),
        (vec![], vec![0, 1])
    );
    Ok(())
}

#[test]
fn bad_ranges_lengths_and_sizes_are_refused() -> Result<()> {
    let queue = queue()?;
    let (mut x, y) = (counting(&queue, 5)?, counting(&queue, 3)?);
    refused(x.slice(2..6), &["2..6", "5"]);
    refused(x.slice(..=usize::MAX), &["5"]);
    refused(x.split_at_mut(6), &["6", "5"]);
    refused(x.cast::<u64>(), &["20 bytes", "u64"]);
    refused(x.slice(1..)?.cast::<u64>(), &["byte 4", "u64"]);
    refused(queue.copy(&y, &mut x), &["copy", "3", "5"]);
    refused(queue.write(&mut x, &[1]), &["write", "1", "5"]);
    refused(queue.read(&x, &mut [0; 6]), &["read", "5", "6"]);
    let memory = queue.device().global_mem_size()?;
    refused(
        Buffer::<u8>::zeros(&queue, memory as usize + 1),
        &[&(memory + 1).to_string(), &memory.to_string()],
    );
    refused(
        Buffer::<u64>::zeros(&queue, usize::MAX),
        &[&(usize::MAX as u128 * 8).to_string()],
    );
    assert_eq!(queue.read_vec(&x)?, [0, 1, 2, 3, 4]);
    Ok(())
}

#[test]
fn the_halves_of_a_buffer_can_be_copied_and_migrated() -> Result<()> {
    let queue = queue()?;
    let mut x = counting(&queue, 7)?;
    let (front, mut back) = x.split_at_mut(3)?;
    queue.copy(&front, &mut back.slice_mut(1..)?)?;
    queue.migrate_to_host(&x)?;
    queue.migrate(&x)?;
    assert_eq!(queue.read_vec(&x)?, [0, 1, 2, 3, 0, 1, 2]);
    Ok(())
}

#[test]
fn rectangles_and_boxes_move_just_their_elements() -> Result<()> {
    let queue = queue()?;
    let x = counting(&queue, 25)?;
    let mut host = [99; 6];
    queue.read_rect(
        &x.slice(1..)?,
        Rect::new([2, 2]).at([1, 2]).within([4, 6]),
        &mut host,
        Rect::new([2, 2]).at([1, 0]).within([3, 2]),
    )?;
    assert_eq!(host, [99, 10, 11, 99, 14, 15]);

    let mut y = Buffer::<u32>::zeros(&queue, 9)?;
    queue.write_rect(
        &mut y,
        Rect::new([1, 3]).at([2, 0]).within([3, 3]),
        &[7, 8, 9],
        Rect::new([1, 3]),
    )?;
    assert_eq!(queue.read_vec(&y)?, [0, 0, 7, 0, 0, 8, 0, 0, 9]);

    let mut z = Buffer::<u32>::zeros(&queue, 4)?;
    queue.copy_rect(
        &x,
        Rect::new([2, 1, 2]).at([1, 1, 0]).within([4, 3, 2]),
        &mut z,
        Rect::new([2, 1, 2]),
    )?;
    assert_eq!(queue.read_vec(&z)?, [5, 6, 17, 18]);

    let square = Rect::new([2, 2]);
    refused(
        queue.read_rect(&x, square.at([3, 0]).within([4, 6]), &mut host, square),
        &["[3, 0, 0]", "[4, 6, 1]"],
    );
    refused(
        queue.read_rect(&x, square, &mut host, square.within([4, 2])),
        &["[4, 2, 1]", "6 elements"],
    );
    refused(
        queue.read_rect(&x, square.within([usize::MAX, 2]), &mut host, square),
        &["25 elements"],
    );
    refused(
        queue.read_rect(&x, square, &mut host, Rect::new([4, 1])),
        &["[2, 2, 1]", "[4, 1, 1]"],
    );
    Ok(())
}

#[test]
fn a_map_shuts_out_what_would_race_with_it() -> Result<()> {
    let queue = queue()?;
    let mut x = Buffer::<u32>::host_visible(&queue, 4)?.with_label("x");
    let (mut front, mut back) = x.split_at_mut(2)?;

    let mut writing = queue.map_mut(&mut front)?;
    writing[1] = 5;
    refused(queue.read_vec(&back), &["`x`", "mapped"]);
    queue.map_mut(&mut back)?[0] = 6;
    writing.unmap()?;

    let reading = queue.map(&front)?;
    refused(queue.fill(&mut back, 1), &["mapped"]);
    assert_eq!(
        (&reading[..], &queue.read_vec(&back)?[..]),
        (&[0, 5][..], &[6, 0][..])
    );
    drop(reading);
    queue.fill(&mut back, 1)?;
    assert_eq!(queue.read_vec(&x)?, [0, 5, 1, 1]);
    Ok(())
}

#[test]
fn the_drivers_own_flags_and_properties_reach_it() -> Result<()> {
    use clastic::BufferFlagsInfo as Flags;
    if !skipped_on_oclgrind("accepts any context property") {
        // SAFETY: no driver knows the property, so its value means nothing.
        let unknown = unsafe { Context::with_properties(&[Device::best()?], &[[0x7fff_0001, 1]]) };
        refused(unknown, &["clCreateContext"]);
    }

    let queue = queue()?;
    // SAFETY: no kernel uses the buffers.
    let make = |flags| unsafe { Buffer::<u32>::zeros_with_flags(&queue, 2, flags) };
    let x = make(Flags::READ_ONLY | Flags::HOST_READ_ONLY)?;
    assert_eq!(
        (x.flags()?, queue.read_vec(&x)?),
        (Flags::READ_ONLY | Flags::HOST_READ_ONLY, vec![0, 0])
    );
    refused(make(Flags::USE_HOST_PTR), &["host pointer"]);
    Ok(())
}
