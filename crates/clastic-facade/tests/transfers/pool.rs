//! The buffer pool.

use clastic::prelude::*;
use clastic::sys::CL_MEM_OBJECT_ALLOCATION_FAILURE;
use clastic_testkit::{Kind, isolated};

use crate::fixture::*;

fn bytes(queue: &Queue, len: usize) -> Result<Buffer<u8>> {
    Buffer::zeros(queue, len)
}

#[test]
fn sizes_round_up_to_four_classes_in_each_doubling() -> Result<()> {
    let queue = queue()?;
    let classes = [
        (1, 256),
        (256, 256),
        (257, 320),
        (1024, 1024),
        (1025, 1280),
        (1281, 1536),
        (1537, 1792),
        (1793, 2048),
        (4 * MIB + 1, 5 * MIB),
    ];
    for (size, class) in classes {
        drop(bytes(&queue, size)?);
        assert_eq!(queue.context().pool().trim(), class, "{size} bytes");
    }
    Ok(())
}

#[test]
fn a_freed_buffer_serves_any_type_and_length_of_its_class() -> Result<()> {
    isolated(|kit| {
        let queue = queue()?;
        let pool = queue.context().pool();
        drop(bytes(&queue, 4096)?);
        assert_eq!((pool.stats().buffers, pool.stats().bytes), (1, 4096));
        let floats = Buffer::<f32>::zeros(&queue, 1000)?;
        assert_eq!(queue.read_vec(&floats)?, [0.0; 1000]);
        let _other_class = bytes(&queue, 4097)?;
        let stats = pool.stats();
        assert_eq!(
            (stats.hits, stats.misses, stats.buffers, stats.bytes),
            (1, 2, 0, 0)
        );
        assert_eq!(kit.calls().of("clCreateBuffer"), 2);
        Ok(())
    })
}

#[test]
fn the_cap_evicts_the_oldest_and_zero_turns_the_pool_off() -> Result<()> {
    isolated(|kit| {
        let queue = queue()?;
        let pool = queue.context().pool();
        assert_eq!(
            pool.stats().cap as u64,
            (queue.device().global_mem_size()? / 8).min(2 << 30)
        );
        pool.set_cap(6 * KIB);
        for size in [2, 1, 4] {
            drop(bytes(&queue, size * KIB)?);
        }
        assert_eq!((pool.stats().bytes, kit.memory().total), (5 * KIB, 5 * KIB));

        let too_large = bytes(&queue, 6 * KIB + 1)?;
        assert_eq!(kit.memory().total, 11 * KIB + 1, "it is not rounded up");
        drop(too_large);
        pool.set_cap(4 * KIB);
        assert_eq!((pool.stats().bytes, kit.memory().total), (4 * KIB, 4 * KIB));

        let outstanding = bytes(&queue, KIB)?;
        pool.set_cap(0);
        drop((outstanding, bytes(&queue, KIB)?));
        assert_eq!((pool.stats().buffers, kit.live(Kind::Memory)), (0, 0));
        Ok(())
    })
}

#[test]
fn the_number_of_buffers_is_bounded_too() -> Result<()> {
    let queue = queue()?;
    drop(
        (0..4100)
            .map(|_| bytes(&queue, 1))
            .collect::<Result<Vec<_>>>()?,
    );
    assert_eq!(queue.context().pool().stats().buffers, 4096);
    Ok(())
}

#[test]
fn running_out_of_memory_trims_and_retries() -> Result<()> {
    isolated(|kit| {
        let queue = queue()?;
        let pool = queue.context().pool();
        kit.limit_memory(3 * MIB);
        drop(bytes(&queue, MIB + MIB / 2)?);
        let mut buffer = bytes(&queue, 2 * MIB)?;
        assert_eq!(pool.stats().bytes, 0);
        assert_eq!(
            bytes(&queue, 2 * MIB).unwrap_err().code(),
            Some(CL_MEM_OBJECT_ALLOCATION_FAILURE)
        );

        // Some drivers allocate only at the first use.
        drop(bytes(&queue, KIB)?);
        kit.fail("clEnqueueFillBuffer", 1, CL_MEM_OBJECT_ALLOCATION_FAILURE);
        queue.fill(&mut buffer, 3)?;
        assert_eq!(pool.stats().bytes, 0);
        assert_same(&queue.read_vec(&buffer)?, &vec![3; 2 * MIB]);
        Ok(())
    })
}

#[test]
fn a_buffer_with_work_queued_serves_only_that_queue_until_it_is_done() -> Result<()> {
    if simulated() {
        return Ok(());
    }
    let slow = queue()?;
    let (fast, pool) = (Queue::new(slow.context())?, slow.context().pool());
    let mut first = bytes(&slow, KIB)?;
    let gate = stall(&slow)?;
    slow.fill(&mut first, 1)?;
    let read = slow.read_async(&first, vec![0; KIB])?;
    drop(first);

    let elsewhere = Buffer::from_slice(&fast, &[2u8; KIB])?;
    assert_eq!(pool.stats().hits, 0);
    let mut behind = bytes(&slow, KIB)?;
    assert_eq!(pool.stats().hits, 1);
    // Its new owner may take it to another queue, which then has to follow the old owner's work.
    fast.fill(&mut behind, 3)?;
    gate.complete()?;
    assert_eq!(read.wait()?, [1; KIB]);
    assert_eq!(fast.read_vec(&elsewhere)?, [2; KIB]);
    assert_eq!(slow.read_vec(&behind)?, [3; KIB]);

    drop(behind);
    bytes(&fast, KIB)?;
    assert_eq!(pool.stats().hits, 2);
    Ok(())
}

#[test]
fn mapped_and_exposed_buffers_are_not_pooled() -> Result<()> {
    let queue = queue()?;
    let (mapped, exposed) = (bytes(&queue, KIB)?, bytes(&queue, KIB)?);
    std::mem::forget(queue.map(&mapped)?);
    exposed.as_raw()?;
    drop((mapped, exposed));
    assert_eq!(queue.context().pool().stats().buffers, 0);
    Ok(())
}

#[test]
fn the_pool_goes_with_its_context() -> Result<()> {
    isolated(|kit| {
        let queue = queue()?;
        let mut early = bytes(&queue, KIB)?;
        let late = bytes(&queue, KIB)?;
        queue.fill(&mut early, 1)?;
        queue.finish()?;
        drop((early, queue, late));
        assert_no_leaks(kit);
        Ok(())
    })
}
