//! NVIDIA's driver.

use clastic::prelude::*;
use clastic_testkit::isolated;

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
