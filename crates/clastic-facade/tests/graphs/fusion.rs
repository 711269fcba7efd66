//! What is fused, what is not, and that it changes no result.

use clastic::prelude::*;
use clastic_testkit::isolated;

use crate::{Fixture, gpu, mentions, refused};

#[test]
fn fills_copies_neighbours_and_a_reduction_become_one_launch() -> Result<()> {
    let f = Fixture::new()?;
    let (graph, x, mut y, mut other, mut sum) = (
        f.graph(),
        f.buffer(&[1, 2, 3]),
        f.buffer(&[0; 3]),
        f.buffer(&[0; 3]),
        f.buffer(&[9]),
    );
    let mut temp = graph.temp(3)?.with_label("scratch");
    graph.fill(&mut temp, 10)?;
    gpu::step::launch(&graph, 3, (&mut temp, &x, &0u32))?;
    gpu::assign::launch(&graph, 3, (&mut other, &x, &1u32))?;
    graph.copy(&temp, &mut y)?;
    gpu::total::launch(&graph, 3, (&mut sum, &y))?;

    let queue = Queue::builder(f.queue.context()).profiling(true).build()?;
    let mut plan = graph.instantiate()?;
    plan.run(&queue)?;
    assert_eq!(
        [f.read(&y), f.read(&other), f.read(&sum)],
        [vec![31, 32, 33], vec![0, 3, 2], vec![96]]
    );
    assert_eq!(plan.kernel_launches(), 1);
    assert!(
        queue
            .take_profile()?
            .commands()
            .iter()
            .any(|command| command.name() == "fill + step + assign + copy + total")
    );
    mentions(
        &plan.explain(),
        &["fused `fill` (node 0), `step`", "removed `scratch`"],
    );
    mentions(&plan.to_dot(), &["fused launch 1"]);

    graph.set_fusion(false);
    let plan = graph.instantiate()?;
    assert_eq!(plan.kernel_launches(), 3);
    mentions(&plan.explain(), &["fusion is turned off"]);
    Ok(())
}

#[test]
fn each_boundary_has_its_reason() -> Result<()> {
    let f = Fixture::new()?;
    let (graph, mut x, mut y) = (
        f.graph(),
        f.buffer(&[1, 2, 3, 4]).with_label("x"),
        f.buffer(&[0; 4]),
    );
    gpu::assign::launch(&graph, 4, (&mut y, &x, &0u32))?;
    gpu::reversed::launch(&graph, 4, (&mut x, &y))?;
    gpu::step::launch(&graph, [2, 2], (&mut y, &x, &0u32))?;
    f.step(&graph, &mut x, &y, &0u32)?;
    gpu::assign::launch(&graph, 3, (&mut y.slice_mut(1..)?, &x.slice(..3)?, &0u32))?;
    // It reads what the item before it has just written.
    gpu::assign::launch(&graph, 3, (&mut x.slice_mut(..3)?, &y.slice(..3)?, &0u32))?;

    let mut plan = graph.instantiate()?;
    plan.run(&f.queue)?;
    assert_eq!(
        (plan.kernel_launches(), f.read(&x)),
        (6, vec![7, 19, 18, 16])
    );
    mentions(
        &plan.explain(),
        &[
            "beyond each item's own element",
            "its size is [2, 2]",
            "it is written in OpenCL C",
            "(node 3) is written in OpenCL C",
        ],
    );
    Ok(())
}

#[test]
fn a_product_and_a_sum_are_not_contracted_across_kernels() -> Result<()> {
    let f = Fixture::new()?;
    let values: Vec<f32> = (1..=1001).map(|i| 1.0 + i as f32 / 8191.0).collect();
    let (graph, x, mut y) = (
        f.graph(),
        Buffer::from_slice(&f.queue, &values)?,
        Buffer::<f32>::zeros(&f.queue, 1001)?,
    );
    let mut temp = graph.temp(1001)?;
    gpu::product::launch(&graph, 1001, (&mut temp, &x, &1.000_3f32))?;
    gpu::offset::launch(&graph, 1001, (&mut y, &temp, &-1f32))?;
    let mut plan = graph.instantiate()?;
    plan.run(&f.queue)?;
    assert_eq!(plan.kernel_launches(), 1);
    assert_eq!(
        f.queue.read_vec(&y)?,
        values.iter().map(|x| x * 1.000_3 - 1.0).collect::<Vec<_>>()
    );
    Ok(())
}

#[test]
fn a_temp_keeps_its_zeros_and_its_values_between_iterations() -> Result<()> {
    let f = Fixture::new()?;
    let (mut graph, x, mut once, mut carried) = (
        f.graph(),
        f.buffer(&[1, 2]),
        f.buffer(&[0; 2]),
        f.buffer(&[0; 2]),
    );
    let (mut partial, mut state, mut fresh) = (
        graph.temp(2)?,
        graph.temp(2)?.with_label("state"),
        graph.temp(2)?.with_label("fresh"),
    );
    gpu::odd_only::launch(&graph, 2, (&mut partial, &x))?;
    gpu::assign::launch(&graph, 2, (&mut once, &partial, &8u32))?;
    graph.repeat(3, |body| {
        gpu::step::launch(body, 2, (&mut state, &x, &0u32))?;
        gpu::assign::launch(body, 2, (&mut fresh, &state, &0u32))?;
        body.copy(&fresh, &mut carried)
    })?;
    let mut plan = graph.instantiate()?;
    for _ in 0..2 {
        plan.run(&f.queue)?;
        assert_eq!([f.read(&once), f.read(&carried)], [[9, 8], [13, 26]]);
    }
    assert_eq!(plan.kernel_launches(), 2);
    mentions(&plan.explain(), &["zero `state`", "removed `fresh`"]);
    Ok(())
}

#[test]
fn a_param_that_breaks_the_proof_faults_in_the_users_kernel() -> Result<()> {
    let f = Fixture::new()?;
    let (graph, table, mut y) = (f.graph(), f.buffer(&[10, 20, 30]), f.buffer(&[0; 2]));
    let (mut temp, by) = (graph.temp(2)?, graph.param(1u32));
    gpu::shifted::launch(&graph, 2, (&mut temp, &table, &by))?;
    gpu::assign::launch(&graph, 2, (&mut y, &temp, &0u32))?;
    let mut plan = graph.instantiate()?;
    assert_eq!(plan.kernel_launches(), 1);

    plan.set(&by, 2)?;
    plan.run(&f.queue)?;
    refused(
        Queue::new(f.queue.context())?.read_vec(&y),
        &["`shifted`", "`table`", "index 3", "is 3"],
    );
    f.queue.finish()?;
    plan.set(&by, 1)?;
    plan.run(&f.queue)?;
    assert_eq!(f.read(&y), [20, 30]);
    Ok(())
}

#[test]
fn a_fused_plan_is_resized_and_disabled_node_by_node() -> Result<()> {
    let f = Fixture::new()?;
    let (graph, mut y) = (f.graph(), f.buffer(&[0; 4]));
    let mut temp = graph.temp(4)?;
    let first = gpu::position::launch(&graph, 4, (&mut temp,))?;
    gpu::assign::launch(&graph, 4, (&mut y, &temp, &0u32))?;
    let mut plan = graph.instantiate()?;
    let mut run = |change: &dyn Fn(&mut Plan) -> Result<()>| {
        change(&mut plan)
            .and(plan.run(&f.queue))
            .map(|()| (plan.kernel_launches(), f.read(&y)))
    };
    refused(
        run(&|plan| plan.resize(first, 5)),
        &["`position`", "5 elements"],
    );
    assert_eq!(run(&|_| Ok(()))?, (1, vec![0, 1, 2, 3]));
    assert_eq!(
        run(&|plan| plan.resize(first, [2, 2]))?,
        (2, vec![0, 1, 10, 11])
    );
    assert_eq!(
        run(&|plan| plan.set_enabled(first, false))?,
        (1, vec![0; 4])
    );
    Ok(())
}

#[test]
fn a_long_chain_is_cut_to_fit_and_set_compiles_nothing() -> Result<()> {
    isolated(|kit| {
        kit.reply(
            clastic::sys::CL_DEVICE_MAX_PARAMETER_SIZE,
            512usize.to_ne_bytes(),
        );
        let f = Fixture::new()?;
        let (graph, mut y) = (f.graph(), f.buffer(&[0]));
        let amount = graph.param(0u32);
        (0..130).try_for_each(|i| {
            gpu::step::launch(&graph, 1, (&mut y, &f.buffer(&[i]), &amount)).map(drop)
        })?;
        let mut plan = graph.instantiate()?;
        assert!(
            (4..=16).contains(&plan.kernel_launches()),
            "{}",
            plan.explain()
        );
        mentions(
            &plan.explain(),
            &["the device allows 512", "at most 128 nodes"],
        );

        kit.take_calls();
        plan.set(&amount, 5)?;
        assert_eq!(kit.calls().total(), kit.calls().of("clSetKernelArg"));
        plan.run(&f.queue)?;
        assert_eq!(
            f.read(&y),
            [(0..130u32).fold(0u32, |y, x| y.wrapping_mul(3).wrapping_add(x + 5))]
        );
        Ok(())
    })
}
