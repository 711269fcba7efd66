//! `Pinned` as memory, and in blocking transfers.

use clastic::prelude::*;
use clastic_testkit::isolated;

use crate::fixture::*;

#[test]
fn new_pinned_memory_is_zero_even_where_other_data_was() -> Result<()> {
    let queue = queue()?;
    for _ in 0..4 {
        let mut pinned = Pinned::<u8>::zeros(&queue, 5000)?;
        assert_same(&pinned, &[0; 5000]);
        pinned.fill(0xaa);
    }
    Ok(())
}

#[test]
fn it_is_aligned_for_any_element() -> Result<()> {
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(8192))]
    struct Page {
        bytes: [u8; 8192],
    }
    let pinned = Pinned::<Page>::zeros(&queue()?, 2)?;
    assert!(pinned.as_ptr().is_aligned());
    assert_eq!(pinned[1].bytes[8191], 0);
    Ok(())
}

#[test]
fn it_may_be_empty_but_not_too_large() -> Result<()> {
    let queue = queue()?;
    let empty = Pinned::<f32>::zeros(&queue, 0)?;
    assert!(
        queue
            .write_async(&mut Buffer::zeros(&queue, 0)?, empty)?
            .wait()?
            .is_empty()
    );
    for len in [usize::MAX, usize::MAX / 4, usize::MAX / 64] {
        assert!(matches!(
            Pinned::<f32>::zeros(&queue, len),
            Err(Error::TooLarge { .. })
        ));
    }
    Ok(())
}

#[test]
fn it_and_its_parts_are_never_staged() -> Result<()> {
    isolated(|kit| {
        if simulated() {
            return Ok(());
        }
        let (queue, values) = (staging_queue()?, pattern(8 * MIB, 0));
        let mut pinned = Pinned::from_slice(&queue, &values)?;
        let buffer = Buffer::from_slice(&queue, &pinned)?;
        queue.read(&buffer.slice(..4 * MIB)?, &mut pinned[4 * MIB..])?;
        assert_same(&pinned[4 * MIB..], &values[..4 * MIB]);
        assert_eq!(
            ["clEnqueueWriteBuffer", "clEnqueueReadBuffer"].map(|name| kit.calls().of(name)),
            [1, 1]
        );
        assert_eq!(queue.context().staging().stats().bytes, 0);
        Ok(())
    })
}

#[test]
fn pinning_does_not_wait_for_the_queue() -> Result<()> {
    if simulated() {
        return Ok(());
    }
    let queue = queue()?;
    let gate = stall(&queue)?;
    assert_eq!(Pinned::from_slice(&queue, &[1, 2])?[..], [1, 2]);
    gate.complete()?;
    queue.finish()
}

#[test]
fn it_outlives_its_context_and_serves_another() -> Result<()> {
    isolated(|kit| {
        let pinned = Pinned::from_slice(&queue()?, &[1u16, 2, 3])?;
        let other = queue()?;
        let mut buffer = Buffer::zeros(&other, 3)?;
        other.write_async(&mut buffer, pinned)?.wait()?;
        assert_eq!(other.read_vec(&buffer)?, [1, 2, 3]);
        drop((other, buffer));
        assert_no_leaks(kit);
        Ok(())
    })
}
