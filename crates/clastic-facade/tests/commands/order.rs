//! Commands on a buffer take effect in the order they were issued, on whichever queue and thread.

use std::thread;

use clastic::UserEvent;
use clastic::prelude::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::simulator::skipped_on_oclgrind;
use crate::{ADD, add, queue};

fn queues<const N: usize>() -> Result<[Queue; N]> {
    let context = Context::new(&Device::best()?)?;
    Ok(std::array::from_fn(|_| Queue::new(&context).unwrap()))
}

/// Holds `queue` back until the result is completed.
fn stall(queue: &Queue) -> Result<UserEvent> {
    let gate = UserEvent::new(queue.context())?;
    queue.wait_for(gate.event()).map(|()| gate)
}

#[test]
fn a_command_waits_for_a_stalled_queue_that_wrote_or_read_its_buffer() -> Result<()> {
    if skipped_on_oclgrind("blocks on a stalled queue") {
        return Ok(());
    }
    let [slow, fast] = queues()?;
    let buffer = |value: u32| Buffer::from_slice(&slow, &[value]);
    let (mut written, mut read, mut seen, mut copied) =
        (buffer(1)?, buffer(2)?, buffer(0)?, buffer(0)?);
    fast.finish().and(slow.finish())?;

    let gate = stall(&slow)?;
    slow.fill(&mut written, 10)?;
    slow.copy(&read, &mut seen)?;
    fast.fill(&mut read, 20)?;
    fast.copy(&written, &mut copied)?;
    let marker = fast.marker()?;
    fast.flush()?;
    assert!(!marker.is_complete()?);
    gate.complete()?;
    assert_eq!(
        [
            fast.read_vec(&copied)?,
            fast.read_vec(&seen)?,
            slow.read_vec(&read)?
        ],
        [[10], [2], [20]]
    );
    Ok(())
}

#[test]
fn readers_do_not_wait_for_each_other() -> Result<()> {
    let [slow, fast] = queues()?;
    if skipped_on_oclgrind("blocks on a stalled queue") {
        return Ok(());
    }
    let (shared, mut copy) = (
        Buffer::from_slice(&slow, &[7u32])?,
        Buffer::<u32>::zeros(&slow, 1)?,
    );
    assert_eq!(fast.read_vec(&shared)?, [7]);

    let gate = stall(&slow)?;
    slow.copy(&shared, &mut copy)?;
    assert_eq!(fast.read_vec(&shared)?, [7]);
    gate.complete()?;
    assert_eq!(fast.read_vec(&copy)?, [7]);
    Ok(())
}

#[test]
fn threads_that_share_a_kernel_and_buffers_lose_no_update() -> Result<()> {
    let queues = queues::<3>()?;
    if skipped_on_oclgrind("is not thread-safe") {
        return Ok(());
    }
    let kernel = Program::build(queues[0].context(), ADD)?.kernel("add")?;
    let buffers = [
        Buffer::<u32>::zeros(&queues[0], 64)?,
        Buffer::zeros(&queues[1], 64)?,
    ];
    thread::scope(|scope| {
        for thread in 1..=6 {
            let (queue, kernel, buffers) = (&queues[thread as usize % 3], &kernel, &buffers);
            scope.spawn(move || {
                (0..200)
                    .for_each(|round| add(queue, kernel, &buffers[round / 50 % 2], thread).unwrap())
            });
        }
    });
    for buffer in &buffers {
        assert_eq!(queues[2].read_vec(buffer)?, [100 * 21; 64]);
    }
    Ok(())
}

#[test]
fn random_commands_on_three_queues_give_what_one_queue_would() -> Result<()> {
    const LEN: usize = 256;
    let queues = queues::<3>()?;
    let kernel = Program::build(queues[0].context(), ADD)?.kernel("add")?;
    let command = (0..8u8, 0..3usize, 0..3usize, 1..1000u32, 0..LEN, 1..40usize);
    let config = Config {
        cases: 12,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&prop::collection::vec(command, 30), |commands| {
        let mut buffers: Vec<_> = queues
            .iter()
            .map(|queue| Buffer::<u32>::zeros(queue, LEN).unwrap())
            .collect();
        let mut model = vec![vec![0u32; LEN]; 3];
        for (kind, queue, a, value, cut, times) in commands {
            let (queue, b) = (&queues[queue], (a + 1) % 3);
            match kind {
                0 => {
                    queue.fill(&mut buffers[a].slice_mut(cut..)?, value)?;
                    model[a][cut..].fill(value);
                }
                1 => {
                    queue.write(&mut buffers[a].slice_mut(..cut)?, &vec![value; cut])?;
                    model[a][..cut].fill(value);
                }
                2 | 3 => {
                    let [from, to] = buffers.get_disjoint_mut([a, b])?;
                    queue.copy(from, to)?;
                    model[b] = model[a].clone();
                }
                // Long runs on one queue move the buffer's home there.
                4 | 5 => {
                    (0..times).try_for_each(|_| add(queue, &kernel, &buffers[a], value))?;
                    model[a]
                        .iter_mut()
                        .for_each(|element| *element += value * times as u32);
                }
                6 => (buffers[a], model[a]) = (Buffer::zeros(queue, LEN)?, vec![0; LEN]),
                _ => prop_assert_eq!(&queue.read_vec(&buffers[a])?, &model[a]),
            }
        }
        for (buffer, model) in buffers.iter().zip(&model) {
            prop_assert_eq!(&queues[0].read_vec(buffer)?, model);
        }
        Ok(())
    });
    assert_eq!(outcome, Ok(()));
    Ok(())
}

#[test]
fn a_buffer_keeps_its_order_across_the_devices_of_a_context() -> Result<()> {
    let devices = queue()?.device().platform()?.devices()?;
    if devices.len() < 2 {
        eprintln!("skipped: the platform has one device");
        return Ok(());
    }
    let context = Context::with_devices(&devices)?;
    let queues: Vec<_> = devices
        .iter()
        .map(|device| Queue::builder(&context).device(device).build())
        .collect::<Result<_>>()?;
    let kernel = Program::build(&context, ADD)?.kernel("add")?;
    let x = Buffer::<u32>::zeros(&queues[0], 1000)?;
    queues
        .iter()
        .cycle()
        .take(50)
        .try_for_each(|queue| add(queue, &kernel, &x, 2))?;
    assert_eq!(queues[1].read_vec(&x)?, [100; 1000]);
    Ok(())
}

const _: () = {
    const fn shareable<T: Send + Sync>() {}
    shareable::<(
        Platform,
        Device,
        Context,
        Queue,
        Event,
        Program,
        Kernel,
        Error,
        Graph,
        Plan,
    )>();
    shareable::<(
        Buffer<f32>,
        clastic::View<'_, f32>,
        clastic::ViewMut<'_, f32>,
        clastic::MapMut<'_, f32>,
    )>();
};
