//! NVIDIA's driver.

use std::thread;
use std::time::Duration;

use clastic::UserEvent;
use clastic::prelude::*;
use clastic_testkit::{Kind, isolated};

use crate::queue_on;

#[test]
fn a_fill_beyond_two_gibi_patterns_goes_through_a_sub_buffer() -> Result<()> {
    const EDGE: usize = 1 << 31;
    isolated(|kit| {
        let queue = queue_on(kit, "NVIDIA CUDA")?;
        let name = queue.device().name()?;
        if queue.device().max_mem_alloc_size()? < 2 * EDGE as u64 || name.contains("Oclgrind") {
            println!("skipped: the device has no buffers of 4 GiB");
            return Ok(());
        }
        // SAFETY: only what has been written is read.
        let mut buffer = unsafe { Buffer::<u8>::uninit(&queue, EDGE + 2048) }?;
        let mut expected = vec![9; 4096];
        let mut end = buffer.slice_mut(EDGE - 2048..)?;
        queue.write(&mut end, &expected)?;
        // Before the edge, across it, beyond it, and in patterns so wide that the edge is further away.
        let fills = [
            (5..2047, 1, 0),
            (2041..2055, 2, 1),
            (3001..3004, 3, 1),
            (3072..3584, 4, 0),
        ];
        for (range, value, sub_buffers) in fills {
            kit.take_calls();
            queue.fill(&mut end.slice_mut(range.clone())?, value)?;
            assert_eq!(
                kit.calls().of("clCreateSubBuffer"),
                sub_buffers,
                "{range:?}"
            );
            expected[range].fill(value);
        }
        queue.fill(&mut end.slice_mut(4000..4009)?.cast_mut()?, [5u8, 6, 7])?;
        expected[4000..4009].copy_from_slice(&[5, 6, 7].repeat(3));
        assert_eq!(queue.read_vec(&end)?, expected);
        Ok(())
    })
}

#[test]
fn pinned_memory_is_released_only_once_every_queue_is_idle() -> Result<()> {
    isolated(|kit| {
        let queue = queue_on(kit, "NVIDIA CUDA")?;
        if queue.device().name()?.contains("Oclgrind") {
            println!("skipped: Oclgrind cannot stall a queue");
            return Ok(());
        }
        let other = Queue::new(queue.context())?;
        let mut x = Buffer::<u32>::zeros(&other, 1 << 16)?;
        let pinned = (
            Pinned::<u32>::zeros(&queue, 64)?,
            Buffer::<u32>::host_visible(&queue, 64)?,
        );
        let gate = UserEvent::new(queue.context())?;
        other.wait_for(gate.event())?;
        let upload = other.write_async(&mut x, vec![7; 1 << 16])?;

        let live = kit.live(Kind::Memory);
        drop(pinned);
        assert_eq!(kit.live(Kind::Memory), live);
        // The queues are not held up meanwhile.
        queue.finish()?;
        gate.complete()?;
        upload.wait()?;
        let are_released = |_| {
            thread::sleep(Duration::from_millis(10));
            kit.live(Kind::Memory) == live - 2
        };
        assert!((0..2000).any(are_released));
        Ok(())
    })
}
