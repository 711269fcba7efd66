//! What is staged when nothing is forced. The kit says whether the device has memory of its own.

use clastic::prelude::*;
use clastic::sys::CL_DEVICE_HOST_UNIFIED_MEMORY;
use clastic_testkit::{Kit, isolated};

use crate::fixture::*;

pub fn queue_on(kit: &Kit, shares_memory: bool) -> Result<Queue> {
    kit.reply(
        CL_DEVICE_HOST_UNIFIED_MEMORY,
        u32::from(shares_memory).to_ne_bytes(),
    );
    queue()
}

#[test]
fn a_ring_is_pinned_only_once_the_traffic_pays_for_it() -> Result<()> {
    isolated(|kit| {
        if simulated() {
            return Ok(());
        }
        let queue = queue_on(kit, false)?;
        let values = pattern(16 * MIB, 0);
        let mut buffer = Buffer::from_slice(&queue, &values)?;
        (2..16).try_for_each(|_| queue.write(&mut buffer, &values))?;
        assert_eq!(kit.peak_memory().pinned, 0);

        queue.write(&mut buffer, &values)?;
        assert_same(&queue.read_vec(&buffer)?, &values);
        assert_eq!((staged(&queue), kit.memory().pinned), (2, 32 * MIB));
        Ok(())
    })
}

#[test]
fn small_reads_are_staged_once_there_have_been_many() -> Result<()> {
    isolated(|kit| {
        let queue = queue_on(kit, false)?;
        let mut buffer = Buffer::<u32>::zeros(&queue, 1)?;
        for turn in 1..=200 {
            queue.write(&mut buffer, &[turn])?;
            assert_eq!(queue.read_vec(&buffer)?, [turn]);
            assert_eq!(staged(&queue), u64::from(turn.saturating_sub(127)));
        }
        assert_eq!(kit.peak_memory().pinned, 2 * MIB);
        Ok(())
    })
}

#[test]
fn a_device_that_shares_the_hosts_memory_stages_nothing() -> Result<()> {
    isolated(|kit| {
        if simulated() {
            return Ok(());
        }
        let queue = queue_on(kit, true)?;
        let values = pattern(16 * MIB, 0);
        let mut buffer = Buffer::from_slice(&queue, &values)?;
        (0..20).try_for_each(|_| queue.write(&mut buffer, &values))?;
        (0..200).try_for_each(|_| queue.read(&buffer.slice(..1)?, &mut [0]))?;
        assert_eq!(kit.peak_memory().pinned, 0);
        Ok(())
    })
}
