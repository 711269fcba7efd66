//! Staging, forced on.

use clastic::StagingMode;
use clastic::prelude::*;
use clastic_testkit::isolated;

use crate::fixture::*;
use crate::heap::REFUSED_SIZE;

#[test]
fn every_byte_arrives_at_awkward_lengths_and_offsets() -> Result<()> {
    if simulated() {
        return Ok(());
    }
    let (staging, size) = (staging_queue()?, 9 * MIB);
    let edges = [64, 64 * KIB, 512 * KIB, 2 * MIB, 4 * MIB, 8 * MIB];
    let lengths = edges
        .into_iter()
        .flat_map(|edge| [edge - 1, edge, edge + 1])
        .chain([1, 3, 5 * MIB + 12_345]);
    let mut model = pattern(size, 0);
    let mut buffer = Buffer::from_slice(&staging, &model)?;
    for (turn, (len, offset)) in lengths
        .zip([0, 1, 63, 4097, 700_001].into_iter().cycle())
        .enumerate()
    {
        let (range, skew, before) = (offset..offset + len, turn % 7 + 1, staged(&staging));
        let from = pattern(skew + len, turn + 1);
        staging.write(&mut buffer.slice_mut(range.clone())?, &from[skew..])?;
        model[range.clone()].copy_from_slice(&from[skew..]);
        // A map is not staged, so a write and a read cannot be wrong in ways that cancel.
        assert_same(&staging.map(&buffer)?, &model);

        let mut to = vec![0; skew + len + 1];
        staging.read(&buffer.slice(range.clone())?, &mut to[skew..skew + len])?;
        assert_same(&to[skew..skew + len], &model[range]);
        assert_eq!((to[skew - 1], to[skew + len]), (0, 0), "the read strayed");
        assert_eq!(staged(&staging), before + 2);
    }
    Ok(())
}

#[test]
fn a_transfer_goes_round_the_ring_several_times() -> Result<()> {
    if simulated() {
        return Ok(());
    }
    let queue = staging_queue()?;
    let values = pattern(100 * MIB + 4099, 1);
    let buffer = Buffer::from_slice(&queue, &values)?;
    assert_same(&queue.map(&buffer)?, &values);
    assert_same(&queue.read_vec(&buffer.slice(5..)?)?, &values[5..]);
    assert_eq!(staged(&queue), 2);
    Ok(())
}

#[test]
fn elements_may_straddle_chunks() -> Result<()> {
    if simulated() {
        return Ok(());
    }
    let queue = staging_queue()?;
    let values: Vec<[u32; 3]> = (0..300_007).map(|at| [at, !at, at ^ 0x5555]).collect();
    let buffer = Buffer::from_slice(&queue, &values)?;
    assert!(queue.read_vec(&buffer.slice(1..)?)? == values[1..]);
    assert_eq!(staged(&queue), 2);
    Ok(())
}

#[test]
fn an_empty_transfer_pins_nothing() -> Result<()> {
    let queue = staging_queue()?;
    let buffer = Buffer::<u32>::from_slice(&queue, &[])?;
    assert_eq!(queue.read_vec(&buffer)?, [0; 0]);
    assert_eq!(queue.context().staging().stats().bytes, 0);
    Ok(())
}

#[test]
fn a_mapped_or_foreign_buffer_is_refused() -> Result<()> {
    if simulated() {
        return Ok(());
    }
    let queue = staging_queue()?;
    let values = pattern(4 * MIB, 0);
    let mut buffer = Buffer::<u8>::zeros(&queue, 8 * MIB)?;
    let (mut front, mut back) = buffer.split_at_mut(4 * MIB)?;
    let map = queue.map_mut(&mut front)?;
    assert!(matches!(
        queue.write(&mut back, &values),
        Err(Error::Mapped { .. })
    ));
    drop(map);
    assert!(matches!(
        staging_queue()?.write(&mut back, &values),
        Err(Error::ForeignContext { .. })
    ));
    queue.write(&mut back, &values)
}

#[test]
fn a_profile_covers_the_chunks() -> Result<()> {
    if simulated() {
        return Ok(());
    }
    let queue = Queue::builder(staging_queue()?.context())
        .profiling(true)
        .build()?;
    Buffer::from_slice(&queue, &pattern(4 * MIB, 0))?;
    let profile = queue.take_profile()?;
    assert_eq!(
        profile
            .commands()
            .iter()
            .filter(|command| command.name() == "write")
            .count(),
        8
    );
    Ok(())
}

#[test]
fn never_stages_nothing_and_trim_unpins() -> Result<()> {
    isolated(|kit| {
        if simulated() {
            return Ok(());
        }
        let queue = staging_queue()?;
        let (staging, values) = (queue.context().staging(), pattern(4 * MIB, 0));
        let buffer = Buffer::from_slice(&queue, &values)?;
        queue.read_vec(&buffer.slice(..1)?)?;
        assert_eq!(
            (staging.stats().bytes, kit.memory().pinned),
            (34 * MIB, 34 * MIB)
        );

        staging.set_mode(StagingMode::Never);
        assert_eq!(staging.mode(), StagingMode::Never);
        assert_same(&queue.read_vec(&buffer)?, &values);
        assert_eq!(staged(&queue), 2);
        assert_eq!(staging.trim(), 34 * MIB);
        assert_eq!((staging.stats().bytes, kit.memory().pinned), (0, 0));
        Ok(())
    })
}

#[test]
fn a_vector_too_large_for_the_host_is_an_error() -> Result<()> {
    let queue = queue()?;
    let buffer = Buffer::<u8>::zeros(&queue, REFUSED_SIZE)?;
    let error = queue.read_vec(&buffer).map(drop).unwrap_err();
    assert!(
        error
            .to_string()
            .contains("the host cannot allocate 777773 bytes"),
        "{error}"
    );
    assert_eq!(queue.read_vec(&buffer.slice(..2)?)?, [0, 0]);
    Ok(())
}
