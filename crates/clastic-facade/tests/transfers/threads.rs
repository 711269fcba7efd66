//! Staged transfers among other threads and queues.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use clastic::prelude::*;
use clastic_testkit::isolated;
use rayon::prelude::*;

use crate::automatic::queue_on;
use crate::fixture::*;

fn round_trip(queue: &Queue, seed: usize) -> Result<()> {
    let values = pattern(MIB + seed * 100_003, seed);
    assert_same(
        &queue.read_vec(&Buffer::from_slice(queue, &values)?)?,
        &values,
    );
    Ok(())
}

#[test]
fn more_threads_than_rings_all_get_their_own_data() -> Result<()> {
    if simulated() {
        return Ok(());
    }
    let shared = staging_queue()?;
    thread::scope(|scope| {
        for number in 0..8 {
            let shared = &shared;
            scope.spawn(move || {
                let own = Queue::new(shared.context()).unwrap();
                let queue = if number % 2 == 0 { shared } else { &own };
                (0..4).for_each(|turn| round_trip(queue, number * 4 + turn).unwrap());
            });
        }
    });
    let stats = shared.context().staging().stats();
    assert!(stats.transfers > 0 && stats.bytes <= stats.cap, "{stats:?}");
    Ok(())
}

#[test]
fn transfers_work_inside_a_rayon_pool() -> Result<()> {
    if simulated() {
        return Ok(());
    }
    for threads in [1, 4] {
        let queue = staging_queue()?;
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| {
            (0..24)
                .into_par_iter()
                .try_for_each(|seed| round_trip(&queue, seed))
        })?;
        assert!(staged(&queue) > 0);
    }
    Ok(())
}

#[test]
fn stalled_transfers_hold_up_neither_their_queues_nor_others() -> Result<()> {
    isolated(|kit| {
        if simulated() {
            return Ok(());
        }
        let free = queue_on(kit, false)?;
        free.context()
            .staging()
            .set_mode(clastic::StagingMode::Always);
        let stalled = [(); 8].map(|()| Queue::new(free.context()).unwrap());
        let gate = stall(&stalled[0])?;
        stalled[1..]
            .iter()
            .try_for_each(|queue| queue.wait_for(gate.event()))?;
        let small = Buffer::<u8>::zeros(&free, 1)?;
        free.read_vec(&small)?;
        kit.take_calls();

        thread::scope(|scope| {
            // Three large writes are more than there are rings, and five small reads more than there are slots.
            for (number, queue) in stalled.iter().enumerate() {
                let small = &small;
                scope.spawn(move || match number {
                    0..3 => round_trip(queue, 20 + number).unwrap(),
                    _ => assert_eq!(queue.read_vec(small).unwrap(), [0]),
                });
            }
            eventually("all eight wait", || kit.calls().of("clWaitForEvents") >= 8);
            thread::sleep(Duration::from_millis(100));
            let before = staged(&free);
            round_trip(&free, 30)?;
            assert_eq!(staged(&free), before + 2);
            stalled
                .iter()
                .try_for_each(|queue| queue.marker().map(drop))?;
            gate.complete()
        })
    })
}

#[test]
fn a_staged_read_follows_a_write_that_another_queue_has_yet_to_do() -> Result<()> {
    if simulated() {
        return Ok(());
    }
    let reader = staging_queue()?;
    let writer = Queue::new(reader.context())?;
    let mut buffer = Buffer::from_slice(&reader, &vec![1u8; 4 * MIB])?;
    let gate = stall(&writer)?;
    writer.fill(&mut buffer, 2)?;
    thread::scope(|scope| {
        let read = scope.spawn(|| reader.read_vec(&buffer));
        thread::sleep(Duration::from_millis(100));
        assert!(!read.is_finished());
        gate.complete()?;
        assert_same(&read.join().unwrap()?, &vec![2; 4 * MIB]);
        assert_eq!(staged(&reader), 2);
        Ok(())
    })
}

#[test]
fn other_queues_know_that_a_staged_write_has_finished() -> Result<()> {
    isolated(|kit| {
        if simulated() {
            return Ok(());
        }
        let writer = staging_queue()?;
        let reader = Queue::new(writer.context())?;
        let buffer = Buffer::from_slice(&writer, &pattern(4 * MIB, 0))?;
        kit.take_calls();
        reader.read_vec(&buffer.slice(..1)?)?;
        assert_eq!(kit.calls().of("clEnqueueMarkerWithWaitList"), 0);
        Ok(())
    })
}

#[test]
fn no_command_comes_between_the_chunks_of_a_read() -> Result<()> {
    if simulated() {
        return Ok(());
    }
    let reader = staging_queue()?;
    let source =
        "kernel void set_ends(global uint *x, uint last, uint value) { x[0] = x[last] = value; }";
    let set_ends = Program::build(reader.context(), source)?.kernel("set_ends")?;
    let (buffer, last) = (Buffer::<u32>::zeros(&reader, MIB)?, MIB - 1);
    for writer in [reader.clone(), Queue::new(reader.context())?] {
        let (stop, before) = (AtomicBool::new(false), staged(&reader));
        let mut ends = Vec::new();
        thread::scope(|scope| {
            scope.spawn(|| {
                for value in (1u32..).take_while(|_| !stop.load(Ordering::Relaxed)) {
                    // SAFETY: `last` is the buffer's last element.
                    unsafe { writer.launch(&set_ends, 1, (&buffer, &(last as u32), &value)) }
                        .unwrap();
                    writer.finish().unwrap();
                }
            });
            eventually("the writer runs", || {
                reader
                    .read_vec(&buffer.slice(..1).unwrap())
                    .is_ok_and(|first| first != [0])
            });
            ends.extend((0..40).map(|_| {
                reader
                    .read_vec(&buffer)
                    .map(|values| (values[0], values[last]))
            }));
            stop.store(true, Ordering::Relaxed);
        });
        for pair in ends {
            let (first, last) = pair?;
            assert_eq!(first, last);
        }
        assert!(staged(&reader) > before + 20);
    }
    Ok(())
}
