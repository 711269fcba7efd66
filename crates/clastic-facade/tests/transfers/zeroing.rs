//! Zeros that are filled only if they would be seen, in buffers that held other data.

use clastic::prelude::*;
use clastic_testkit::isolated;
use proptest::prelude::*;
use proptest::test_runner::{Config, TestRunner};

use crate::fixture::*;

const LEN: usize = 64;

/// Zeros in memory that was full of other data.
fn recycled(queue: &Queue) -> Result<Buffer<u8>> {
    let pool = queue.context().pool();
    pool.trim();
    drop(Buffer::from_slice(queue, &[0xaau8; 256])?);
    let buffer = Buffer::zeros(queue, LEN)?;
    assert_eq!(pool.stats().buffers, 0);
    Ok(buffer)
}

#[test]
fn the_fill_is_skipped_unless_a_command_would_see_it() -> Result<()> {
    isolated(|kit| {
        if simulated() {
            return Ok(());
        }
        let queue = queue()?;
        let ones = Buffer::from_slice(&queue, &[1u8; LEN])?;
        let fills = |first_use: &dyn Fn(&mut Buffer<u8>) -> Result<()>| -> Result<usize> {
            let mut buffer = recycled(&queue)?;
            kit.take_calls();
            first_use(&mut buffer)?;
            assert!(!queue.read_vec(&buffer)?.contains(&0xaa));
            Ok(kit.calls().of("clEnqueueFillBuffer"))
        };
        assert_eq!(fills(&|_| Ok(()))?, 1);
        assert_eq!(fills(&|buffer| queue.write(buffer, &[1; LEN]))?, 0);
        assert_eq!(
            fills(&|buffer| queue.write_async(buffer, vec![1; LEN])?.wait().map(drop))?,
            0
        );
        assert_eq!(fills(&|buffer| queue.copy(&ones, buffer))?, 0);
        assert_eq!(
            fills(&|buffer| queue.fill(buffer, 1))?,
            1,
            "only the user's"
        );
        assert_eq!(
            fills(&|buffer| queue.write(&mut buffer.slice_mut(1..)?, &[1; LEN - 1]))?,
            1
        );
        let in_halves = |buffer: &mut Buffer<u8>| {
            let (mut front, mut back) = buffer.split_at_mut(LEN / 2)?;
            queue.write(&mut front, &[1; LEN / 2])?;
            queue.write(&mut back, &[1; LEN / 2])
        };
        assert_eq!(fills(&in_halves)?, 0);
        queue
            .context()
            .staging()
            .set_mode(clastic::StagingMode::Always);
        assert_eq!(fills(&in_halves)?, 0);
        Ok(())
    })
}

#[test]
fn uninit_never_fills() -> Result<()> {
    isolated(|kit| {
        let queue = queue()?;
        // SAFETY: only the element that is written is read.
        let mut buffer = unsafe { Buffer::<u32>::uninit(&queue, 3) }?;
        queue.write(&mut buffer.slice_mut(1..2)?, &[7])?;
        assert_eq!(queue.read_vec(&buffer.slice(1..2)?)?, [7]);
        assert_eq!(kit.calls().of("clEnqueueFillBuffer"), 0);
        Ok(())
    })
}

#[test]
fn any_first_commands_on_any_queues_see_zeros() -> Result<()> {
    if simulated() {
        return Ok(());
    }
    let first = staging_queue()?;
    let queues = [Queue::new(first.context())?, first];
    let source = "kernel void increment(global uchar *x) { x[get_global_id(0)]++; }";
    let increment = Program::build(queues[0].context(), source)?.kernel("increment")?;
    let edge = || (0..=8usize).prop_map(|eighths| eighths * LEN / 8);
    let steps = prop::collection::vec((0..7, 0..2usize, edge(), edge()), 0..6);
    let mut runner = TestRunner::new(Config {
        failure_persistence: None,
        ..Config::default()
    });
    let outcome = runner.run(&steps, |steps| {
        let (mut buffer, mut model) = (recycled(&queues[0])?, [0; LEN]);
        for (value, (command, queue, a, b)) in (1u8..).zip(steps) {
            let (queue, range) = (&queues[queue], a.min(b)..a.max(b));
            if command == 0 {
                // SAFETY: there is one item for each element.
                unsafe { queue.launch(&increment, LEN, (&mut buffer,)) }?;
                model.iter_mut().for_each(|byte| *byte += 1);
                continue;
            }
            let (mut view, part) = (buffer.slice_mut(range.clone())?, &mut model[range]);
            match command {
                1 => prop_assert_eq!(queue.read_vec(&view)?, &*part),
                2 => prop_assert_eq!(&queue.map_mut(&mut view)?[..], &*part),
                _ => part.fill(value),
            }
            match command {
                3 => queue.write(&mut view, part)?,
                4 => queue.fill(&mut view, value)?,
                5 => queue.copy(&Buffer::from_slice(queue, part)?, &mut view)?,
                6 => drop(queue.write_async(&mut view, part.to_vec())?.wait()?),
                _ => {}
            }
        }
        prop_assert_eq!(queues[1].read_vec(&buffer)?, model);
        Ok(())
    });
    outcome.unwrap();
    Ok(())
}

#[test]
fn a_long_fill_reaches_the_driver_in_pieces() -> Result<()> {
    const PIECE: usize = 1 << 30;
    isolated(|kit| {
        let queue = queue()?;
        if queue.device().max_mem_alloc_size()? < 2 * PIECE as u64 {
            eprintln!("skipped: the device has no buffers of 2 GiB");
            return Ok(());
        }
        let mut buffer = Buffer::zeros(&queue, PIECE / 2 + 16)?;
        kit.take_calls();
        queue.fill(&mut buffer, 0x0102u16)?;
        assert_eq!(kit.calls().of("clEnqueueFillBuffer"), 2);
        assert_eq!(
            queue.read_vec(&buffer.slice(PIECE / 2 - 16..)?)?,
            [0x0102; 32]
        );
        Ok(())
    })
}

#[test]
fn a_long_fill_with_ragged_ends_has_a_wide_middle() -> Result<()> {
    const LEN: usize = (8 << 20) + 24;
    isolated(|kit| {
        if simulated() {
            return Ok(());
        }
        let queue = queue()?;
        let mut expected = vec![0u16; LEN];
        let mut buffer = Buffer::from_slice(&queue, &expected)?;
        for (value, range, calls) in [
            (0x0102, 3..LEN - 1, 3),
            (0x0304, 8..LEN - 3, 2),
            (0x0505, 7..LEN - 8, 2),
        ] {
            kit.take_calls();
            queue.fill(&mut buffer.slice_mut(range.clone())?, value)?;
            assert_eq!(kit.calls().of("clEnqueueFillBuffer"), calls);
            expected[range].fill(value);
            assert!(queue.read_vec(&buffer)? == expected);
        }
        Ok(())
    })
}
