//! What a run asks of the driver and the heap.

use std::thread;
use std::time::{Duration, Instant};

use clastic::prelude::*;
use clastic::sys;
use clastic_testkit::{count_allocations, isolated};

use crate::Fixture;

#[test]
fn a_chain_is_its_enqueues_and_nothing_else() -> Result<()> {
    isolated(|kit| {
        let f = Fixture::new()?;
        let (graph, mut y, x) = (f.graph(), f.buffer(&[0]), f.buffer(&[0]));
        (0..100u32).try_for_each(|a| f.step(&graph, &mut y, &x, &a).map(drop))?;
        let mut plan = graph.instantiate()?;
        plan.run(&f.queue)?;

        kit.take_calls();
        let (allocations, outcome) = count_allocations(|| plan.run(&f.queue));
        let calls = kit.take_calls();
        outcome?;
        assert_eq!(
            (
                allocations,
                calls.events(),
                calls.of("clEnqueueNDRangeKernel"),
                calls.total()
            ),
            (0, 0, 100, 100)
        );
        assert_eq!(
            f.read(&y),
            [(0..200u32).fold(0u32, |y, a| y.wrapping_mul(3).wrapping_add(a % 100))]
        );
        Ok(())
    })
}

#[test]
fn branches_stay_on_several_queues_only_if_they_take_long_enough() -> Result<()> {
    for (nanoseconds, queues, events) in [(1_000_000u64, 4, 4), (1_000, 1, 0)] {
        isolated(|kit| {
            kit.reply(sys::CL_PROFILING_COMMAND_START, 0u64.to_ne_bytes());
            kit.reply(sys::CL_PROFILING_COMMAND_END, nanoseconds.to_ne_bytes());
            let f = Fixture::new()?;
            let (graph, x, mut ys) = (f.graph(), f.buffer(&[1]), [(); 4].map(|()| f.buffer(&[0])));
            for y in &mut ys {
                (0..3).try_for_each(|_| f.step(&graph, y, &x, &0u32).map(drop))?;
            }
            let mut plan = graph.instantiate()?;
            assert_eq!(plan.queues(), 4);
            (0..3).try_for_each(|_| plan.run(&f.queue).and(f.queue.finish()))?;

            kit.take_calls();
            plan.run(&f.queue)?;
            assert_eq!((plan.queues(), kit.calls().events()), (queues, events));
            assert_eq!(
                ys.each_ref().map(|y| f.read(y)[0]),
                [(3u32.pow(12) - 1) / 2; 4]
            );
            Ok::<_, Error>(())
        })?;
    }
    Ok(())
}

#[test]
fn a_run_that_fails_at_any_call_leaves_a_plan_that_works_and_leaks_nothing() -> Result<()> {
    isolated(|kit| {
        let f = Fixture::new()?;
        let (graph, x, mut y) = (f.graph(), f.buffer(&[1]), f.buffer(&[0]));
        let (mut left, mut right, array) = (graph.temp(1)?, graph.temp(1)?, graph.host_array(1)?);
        f.step(&graph, &mut left, &x, &1u32)
            .and(f.step(&graph, &mut right, &x, &2u32))?;
        f.step(&graph, &mut left, &right, &0u32)?;
        graph
            .copy(&left, &mut y)
            .and(graph.download(&left, &array))?;

        for nth in 1.. {
            kit.fail_any(nth, sys::CL_INVALID_OPERATION);
            let mut plan = graph.instantiate();
            let outcome = plan.as_mut().map(|plan| plan.run(&f.queue));
            if kit.take_faults().is_empty() {
                assert!(matches!(outcome, Ok(Ok(()))) && nth > 20);
                break;
            }
            let mut plan = plan.or_else(|_| graph.instantiate())?;
            f.queue.fill(&mut y, 0)?;
            plan.run(&f.queue)?;
            assert_eq!(
                (f.read(&y), plan.host().get(&array)?),
                (vec![9], &[9][..]),
                "after a failure of call {nth}"
            );
        }
        f.queue.finish()?;
        drop((f, graph, x, y, left, right, array));
        // The last plan's transfer is let go of by another thread.
        let started = Instant::now();
        while !kit.live_handles().is_empty() {
            assert!(
                started.elapsed() < Duration::from_secs(30),
                "{:?}",
                kit.live_handles()
            );
            thread::sleep(Duration::from_millis(1));
        }
        Ok(())
    })
}
