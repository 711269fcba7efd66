//! Inferred and explicit edges, and what recording refuses.

use clastic::prelude::*;

use crate::{Fixture, mentions, refused};

#[test]
fn edges_follow_reads_and_writes_byte_by_byte() -> Result<()> {
    let f = Fixture::new()?;
    let (mut x, mut y, mut z) = (f.buffer(&[0; 4]), f.buffer(&[0; 4]), f.buffer(&[0; 4]));
    let graph = f.graph();
    let front = graph.fill(&mut x.slice_mut(..2)?, 1)?;
    let back = graph.fill(&mut x.slice_mut(2..)?, 2)?;
    let first_reader = f.step(&graph, &mut y, &x, &0u32)?;
    let second_reader = graph.copy(&x.slice(2..)?, &mut z.slice_mut(..2)?)?;
    let front_again = graph.fill(&mut x.slice_mut(..2)?, 3)?;
    // SAFETY: four items, four elements. The first parameter is not `const`, so this writes `x`.
    let in_place = unsafe { graph.launch(&f.step, 4, (&x, &x, &0u32)) }?;

    let expected = [
        vec![],
        vec![],
        vec![front, back],
        vec![back],
        vec![first_reader],
        vec![first_reader, second_reader, front_again],
    ];
    for (node, expected) in graph.nodes().into_iter().zip(expected) {
        let mut found = graph.dependencies(node)?;
        // An edge that others imply may or may not be listed.
        found.retain(|before| node != in_place || *before != back);
        assert_eq!(found, expected, "{}", graph.name(node)?);
    }
    mentions(
        &graph.summary(),
        &["nodes: 6", "fill: 3", "kernel: 2", "memory objects: 3"],
    );
    graph.instantiate()?.run(&f.queue)?;
    assert_eq!(
        [f.read(&x), f.read(&y), f.read(&z)],
        [[12, 12, 8, 8], [1, 1, 2, 2], [2, 2, 0, 0]]
    );
    Ok(())
}

#[test]
fn an_explicit_edge_orders_unrelated_nodes_even_backwards() -> Result<()> {
    let f = Fixture::new()?;
    let queue = Queue::builder(f.queue.context()).profiling(true).build()?;
    let (mut x, mut y) = (f.buffer(&[0]), f.buffer(&[0]));
    let graph = f.graph();
    let (late, between, early) = (
        graph.fill(&mut x, 1)?,
        graph.empty()?,
        graph.fill(&mut y, 2)?,
    );
    graph
        .set_name(late, "late")
        .and(graph.set_name(early, "early"))?;
    graph
        .add_dependency(early, between)
        .and(graph.add_dependency(between, late))?;
    refused(
        graph.add_dependency(late, early),
        &["`late`", "`early`", "cycle"],
    );
    refused(graph.add_dependency(late, late), &["cycle"]);
    assert_eq!(graph.dependencies(late)?, [between]);

    let mut plan = graph.instantiate()?;
    for enabled in [true, false] {
        plan.set_enabled(between, enabled)?;
        plan.run(&queue)?;
        let profile = queue.take_profile()?;
        let [first, second] = profile.commands() else {
            panic!("{profile}")
        };
        assert_eq!(
            (first.name(), second.name(), plan.queues()),
            ("early", "late", 1)
        );
    }
    Ok(())
}

#[test]
fn what_belongs_to_another_graph_is_refused() -> Result<()> {
    let f = Fixture::new()?;
    let (graph, other) = (f.graph(), f.graph());
    let (mut temp, param, node, array) = (
        other.temp::<u32>(1)?,
        other.param(1u32),
        other.empty()?,
        other.host_array::<u32>(1)?,
    );
    let (mut x, y) = (f.buffer(&[0]), f.buffer(&[0]));

    refused(
        f.step(&graph, &mut x, &temp, &0u32),
        &["`step`", "argument 1", "another graph"],
    );
    refused(
        f.step(&graph, &mut x, &y, &param),
        &["`step`", "Param<u32>", "another graph"],
    );
    refused(graph.fill(&mut temp, 1), &["another graph"]);
    refused(graph.upload(&array, &mut x), &["another graph"]);
    refused(graph.dependencies(node), &["another graph"]);
    refused(
        graph.add_dependency(graph.empty()?, node),
        &["another graph"],
    );
    refused(graph.child(&graph), &["cycle"]);
    mentions(&graph.summary(), &["nodes: 1", "memory objects: 0"]);

    let mut plan = graph.instantiate()?;
    refused(plan.set(&param, 2), &["another graph"]);
    refused(plan.set_enabled(node, false), &["another graph"]);
    refused(plan.host().get(&array), &["another graph"]);
    refused(plan.run(&Fixture::new()?.queue), &["another context"]);

    refused(f.step(&f.queue, &mut x, &temp, &0u32), &["temp"]);
    refused(f.step(&f.queue, &mut x, &y, &param), &["`a`", "param"]);
    refused(f.queue.read_vec(&temp), &["temp"]);
    Ok(())
}

#[test]
fn a_launch_is_checked_when_it_is_recorded() -> Result<()> {
    let f = Fixture::new()?;
    let (graph, mut x, y) = (f.graph(), f.buffer(&[0; 4]), f.buffer(&[0; 4]));
    let beyond = 2 * f.queue.device().max_work_group_size()?;
    refused(
        f.step(&graph, &mut x, &y, &1.5f32),
        &["`step`", "`a`", "uint", "f32"],
    );
    refused(
        f.step(&graph, &mut x, &y, &graph.param(1i32)),
        &["`a`", "Param<i32>"],
    );
    refused(
        f.step(&graph, &mut x, &Fixture::new()?.buffer(&[0; 4]), &1u32),
        &["`x`", "another context"],
    );
    // SAFETY: the graph is never run.
    unsafe {
        refused(
            graph.launch(&f.step, 4, (&mut x, &y)),
            &["expected 3", "got 2"],
        );
        refused(
            graph.launch(&f.step, LaunchConfig::new(4).local(3), (&mut x, &y, &1u32)),
            &["3", "4"],
        );
        refused(
            graph.launch(
                &f.step,
                LaunchConfig::new(beyond).local(beyond),
                (&mut x, &y, &1u32),
            ),
            &[&beyond.to_string()],
        );
    }
    refused(graph.copy(&y.slice(1..)?, &mut x), &["3", "4"]);
    assert!(graph.nodes().is_empty());
    Ok(())
}

#[test]
fn the_limits_on_nesting_and_nodes_are_errors() -> Result<()> {
    fn nest(graph: &mut Graph, depth: usize) -> Result<()> {
        if depth == 0 {
            Ok(())
        } else {
            graph.repeat(1, |body| nest(body, depth - 1)).map(drop)
        }
    }
    let f = Fixture::new()?;
    let mut graph = f.graph();
    refused(nest(&mut graph, 33), &["nested", "32"]);
    nest(&mut graph, 32)?;
    assert_eq!(graph.nodes().len(), 32);
    refused(f.graph().child(&graph), &["nested", "32"]);

    let (large, parent) = (f.graph(), f.graph());
    (0..500_000).try_for_each(|_| large.empty().map(drop))?;
    parent.child(&large)?;
    refused(parent.child(&large), &["nodes", "1000000"]);
    Ok(())
}
