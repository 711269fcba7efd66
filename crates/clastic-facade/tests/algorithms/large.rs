//! More elements than 32 bits can count.

use clastic::DeviceType;
use clastic::algorithms::{self, Plus};
use clastic::prelude::*;

use crate::harness::queue;

#[test]
fn positions_and_counts_go_past_32_bits() -> Result<()> {
    const LEN: usize = (1 << 32) + 5;
    let queue = &queue()?;
    let device = queue.device();
    if device.device_type()?.contains(DeviceType::CPU)
        || device.max_mem_alloc_size()? < 2 * LEN as u64
    {
        eprintln!("skipped: this needs a GPU that can allocate 8 GiB at once");
        return Ok(());
    }
    let (mut x, mut out) = (Buffer::zeros(queue, LEN)?, Buffer::zeros(queue, LEN)?);
    queue.fill(&mut x, 1u8)?;
    queue.write(&mut x.slice_mut(LEN - 3..)?, &[3, 0, 1])?;
    let (mut one, mut bins) = (Buffer::zeros(queue, 1)?, Buffer::zeros(queue, 4)?);
    let end = |buffer: &Buffer<u8>| queue.read_vec(&buffer.slice(LEN - 4..)?);

    algorithms::inclusive_scan(queue, &x, &mut out, Plus)?;
    assert_eq!(end(&out)?, [2, 5, 5, 6]);
    algorithms::reduce(queue, &x, &mut out.slice_mut(..1)?, Plus)?;
    assert_eq!(queue.read_vec(&out.slice(..1)?)?, [6]);
    algorithms::arg_max(queue, &x, &mut one)?;
    assert_eq!(queue.read_vec(&one)?, [LEN as u64 - 3]);
    algorithms::histogram(queue, &x, &mut bins, 0..=3)?;
    assert_eq!(queue.read_vec(&bins)?, [1, LEN as u64 - 2, 0, 1]);
    algorithms::unique(queue, &x, &mut out, &mut one)?;
    assert_eq!(queue.read_vec(&out.slice(..4)?)?, [1, 3, 0, 1]);
    algorithms::sort(queue, &mut x)?;
    assert_eq!(queue.read_vec(&x.slice(..2)?)?, [0, 1]);
    assert_eq!(end(&x)?, [1, 1, 1, 3]);
    Ok(())
}
