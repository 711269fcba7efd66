//! What a plan with a resident loop still does.

use clastic::prelude::*;
use clastic_testkit::isolated;

use super::{Way, gpu};
use crate::{Fixture, mentions, refused};

#[test]
fn a_simulation_is_one_launch_and_has_the_bits_of_the_host() -> Result<()> {
    const SIZE: [usize; 2] = [13, 9];
    isolated(|kit| {
        let f = Fixture::new()?;
        let start = Vec::from_iter((0..SIZE[0] * SIZE[1]).map(|at| (at as f32).sqrt()));
        let (mut expected, mut other) = (start.clone(), start.clone());
        for _ in 0..41 {
            gpu::heat::run_on_host(SIZE, (&mut other[..], &expected[..]))?;
            std::mem::swap(&mut expected, &mut other);
        }
        for way in Way::all(&f)? {
            let (mut graph, mut now) = (way.graph(&f), Buffer::from_slice(&f.queue, &start)?);
            let mut next = graph.temp(start.len())?;
            graph.repeat(41, |body| {
                gpu::heat::launch(body, SIZE, (&mut next, &now))?;
                body.swap_contents(&mut now, &mut next)
            })?;
            let mut plan = graph.instantiate()?;
            kit.take_calls();
            plan.run(&f.queue)?;
            let launches = match way {
                Way::Launches => 41,
                Way::Chosen => 1,
                Way::Forced(.., at_once) => 41usize.div_ceil(at_once),
            };
            assert_eq!(kit.calls().of("clEnqueueNDRangeKernel"), launches);
            assert_eq!(plan.kernel_launches(), 1);
            assert_eq!(f.queue.read_vec(&now)?, expected, "{way:?}");
        }
        Ok(())
    })
}

#[test]
fn a_float_sum_is_the_same_on_every_run() -> Result<()> {
    let f = Fixture::new()?;
    let host = Vec::from_iter((1..250).map(|at| 1.0 / at as f32));
    let (x, mut sum) = (
        Buffer::from_slice(&f.queue, &host)?,
        Buffer::zeros(&f.queue, 1)?,
    );
    for way in [Way::Chosen].into_iter().chain(Way::spread(&f, 8)?) {
        let mut graph = way.graph(&f);
        graph.repeat(4, |body| gpu::add_up::launch(body, x.len(), (&mut sum, &x)))?;
        let mut plan = graph.instantiate()?;
        way.check(&plan);
        let sums = (0..20).map(|_| plan.run(&f.queue).and_then(|()| f.queue.read_one(&sum)));
        let sums = sums.collect::<Result<Vec<_>>>()?;
        assert_eq!(sums, [sums[0]; 20]);
        assert!((sums[0] - host.iter().sum::<f32>()).abs() < 1e-4);
    }
    Ok(())
}

#[test]
fn the_proof_covers_the_last_iteration() -> Result<()> {
    let f = Fixture::new()?;
    for way in [Way::Launches, Way::Chosen] {
        for count in [5, 6] {
            let (mut graph, mut y) = (way.graph(&f), f.buffer(&[0]));
            let table = f.buffer(&[1, 2, 3, 4, 5]);
            graph.repeat(count, |body| {
                gpu::pick::launch(body, 1, (&mut y, &table, &body.iteration()?))
            })?;
            graph.instantiate()?.run(&f.queue)?;
            if count == 6 {
                refused(f.queue.finish(), &["`pick`", "index 5"]);
            }
            assert_eq!(f.read(&y), [15]);
        }
    }
    Ok(())
}

#[test]
fn updates_reach_a_resident_loop_within_another() -> Result<()> {
    let f = Fixture::new()?;
    let (mut graph, mut y, table) = (f.graph(), f.buffer(&[0]), f.buffer(&[1, 10]));
    let (at, mut inner, mut node) = (graph.param(0u64), None, None);
    graph.repeat(2, |outer| {
        let round = outer.iteration()?;
        let repeat = outer.repeat(4, |body| {
            gpu::pick::launch(body, 1, (&mut y, &table, &round))?;
            gpu::pick::launch(body, 1, (&mut y, &table, &at)).map(|it| node = Some(it))
        });
        repeat.map(|it| inner = Some(it))
    })?;
    let mut plan = graph.instantiate()?;
    mentions(
        &plan.explain(),
        &["(node 2) is resident", "(node 3) is not resident"],
    );
    let mut gain = |plan: &mut Plan| {
        f.queue.fill(&mut y, 0)?;
        plan.run(&f.queue).and_then(|()| f.queue.read_one(&y))
    };
    assert_eq!(gain(&mut plan)?, 44 + 8);
    assert_eq!(plan.iterations(inner.unwrap())?, 8);
    plan.set(&at, 2)?;
    refused(gain(&mut plan), &["`pick`", "index 2"]);
    plan.set(&at, 1)?;
    plan.rebind(&table, &f.buffer(&[2, 100]))?;
    assert_eq!(gain(&mut plan)?, 408 + 800);
    plan.set_enabled(node.unwrap(), false)?;
    assert_eq!(gain(&mut plan)?, 408);
    Ok(())
}

#[test]
fn a_profile_names_the_loop_and_its_kernels() -> Result<()> {
    let f = Fixture::new()?;
    let queue = Queue::builder(f.queue.context()).profiling(true).build()?;
    let (mut graph, mut y, table) = (f.graph(), f.buffer(&[0]), f.buffer(&[1]));
    let repeat = graph.repeat(9, |body| gpu::pick::launch(body, 1, (&mut y, &table, &0)))?;
    graph.set_name(repeat, "nine")?;
    let mut plan = graph.instantiate()?;
    plan.run(&queue)?;
    let profile = queue.take_profile()?;
    mentions(&profile.to_string(), &["nine: pick"]);
    Ok(())
}

#[test]
fn explain_says_why_a_loop_is_not_resident() -> Result<()> {
    let f = Fixture::new()?;
    let (mut x, mut y) = (f.buffer(&[0; 2]), f.buffer(&[0; 2]));
    let why = |count, body: &mut dyn FnMut(&mut Graph) -> Result<clastic::Node>| {
        let mut graph = f.graph();
        graph.repeat(count, body)?;
        graph.instantiate().map(|plan| plan.explain())
    };
    let text = why(9, &mut |body| f.step(body, &mut y, &x, &0u32))?;
    mentions(
        &text,
        &["`repeat` (node 1) is not resident: `step` is written in OpenCL C"],
    );
    mentions(
        &why(9, &mut |body| body.record_event())?,
        &["needs the host"],
    );
    mentions(
        &why(3, &mut |body| body.fill(&mut x, 1))?,
        &["fewer than 4 launches"],
    );
    let text = why(9, &mut |body| gpu::together::launch(body, 2, (&mut x,)))?;
    mentions(&text, &["`together` cooperate"]);
    let text = why(9, &mut |body| {
        gpu::spin::launch(body, 2, (&mut x, &9))?;
        gpu::spin::launch(body, 2, (&mut y, &9))
    })?;
    mentions(&text, &["side by side"]);
    let text = why(9, &mut |body| body.fill(&mut body.temp(1 << 20)?, 1u8))?;
    mentions(
        &text,
        &["`fill`, with 1048576 items, is faster as a launch"],
    );
    Ok(())
}

#[test]
fn an_earlier_fault_is_reported_first_and_the_swaps_still_count() -> Result<()> {
    for way in [Way::Launches, Way::Chosen] {
        let f = Fixture::new()?;
        let (mut graph, mut a, mut b) = (way.graph(&f), f.buffer(&[1]), f.buffer(&[2]));
        let (table, never) = (f.buffer(&[0]), graph.temp::<u32>(1)?);
        gpu::pick::launch(&graph, 1, (&mut a, &table, &7))?;
        let repeat = graph.repeat(9, |body| {
            gpu::pick::launch(body, 1, (&mut a, &table, &8))?;
            body.swap_contents(&mut a, &mut b)?;
            body.break_if(&never)
        })?;
        let mut plan = graph.instantiate()?;
        way.check(&plan);
        refused(plan.run(&f.queue), &["index 7"]);
        let _ = f.queue.finish();
        assert_eq!(
            (plan.iterations(repeat)?, f.read(&a), f.read(&b)),
            (1, vec![2], vec![1])
        );
    }
    Ok(())
}

#[test]
fn a_loop_that_can_break_takes_more_at_once_when_it_proves_quick() -> Result<()> {
    clastic_testkit::isolated(|kit| {
        let f = Fixture::new()?;
        if f.queue
            .device()
            .name()
            .is_ok_and(|it| it.contains("llvmpipe") || it.contains("Oclgrind"))
        {
            println!("skipped: a launch on this device holds too few iterations");
            return Ok(());
        }
        let (mut y, never) = (
            Buffer::<u32>::zeros(&f.queue, 4)?,
            Buffer::<u32>::zeros(&f.queue, 1)?,
        );
        let mut graph = Graph::new(f.queue.context());
        let rounds = graph.param(1u32);
        let node = graph.repeat(64, |body| {
            gpu::spin::launch(body, 4, (&mut y, &rounds))?;
            body.break_if(&never)
        })?;
        let mut plan = graph.instantiate()?;
        let launches = |plan: &mut Plan| {
            kit.take_calls();
            plan.run(&f.queue).unwrap();
            assert_eq!(plan.iterations(node).unwrap(), 64);
            kit.calls().of("clEnqueueNDRangeKernel")
        };
        assert_eq!(launches(&mut plan), 2);
        // A busy host can make any one launch look slow.
        assert!((0..100).any(|_| launches(&mut plan) == 1));
        plan.set(&rounds, 2)?;
        assert_eq!(launches(&mut plan), 2);
        Ok(())
    })
}
