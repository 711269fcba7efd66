//! Loops and conditions.

use std::panic::{AssertUnwindSafe, catch_unwind};

use clastic::prelude::*;

use crate::{Fixture, refused};

#[test]
fn a_loop_stops_at_its_count_or_at_the_next_check() -> Result<()> {
    let f = Fixture::new()?;
    for (count, every, limit, iterations, after_break) in [
        (100, 1, 5, 5, 4),
        (100, 4, 5, 8, 7),
        (3, 1, 5, 3, 3),
        (0, 1, 5, 0, 0),
    ] {
        let (mut graph, mut counter, mut later) = (f.graph(), f.buffer(&[0]), f.buffer(&[0]));
        let (mut reached, mut unused) = (graph.temp(1)?, graph.temp(1)?);
        let repeat = graph.repeat(count, |body| {
            f.count(body, &mut counter, &mut reached, limit)?;
            body.break_if_every(every, &reached)?;
            f.count(body, &mut later, &mut unused, 0)
        })?;
        let mut plan = graph.instantiate()?;
        plan.run(&f.queue)?;
        assert_eq!(
            (
                plan.iterations(repeat)?,
                f.read(&counter)[0],
                f.read(&later)[0]
            ),
            (iterations as usize, iterations, after_break)
        );
    }
    Ok(())
}

#[test]
fn a_break_leaves_the_innermost_loop_through_conditions() -> Result<()> {
    let f = Fixture::new()?;
    let (mut graph, mut total, mut tail) = (f.graph(), f.buffer(&[0]), f.buffer(&[0]));
    let (mut inner_count, mut reached, mut unused) =
        (graph.temp(1)?, graph.temp(1)?, graph.temp(1)?);
    let (mut inner, mut fixed) = (None, None);
    let outer = graph.repeat(3, |body| {
        body.fill(&mut inner_count, 0)?;
        inner = Some(body.repeat(100, |body| {
            f.count(body, &mut inner_count, &mut reached, 4)?;
            body.when(&reached, |body| body.break_if(&reached))?;
            fixed = Some(body.repeat(2, |body| f.count(body, &mut total, &mut unused, 0))?);
            Ok(())
        })?);
        f.count(body, &mut tail, &mut unused, 0)
    })?;
    let mut plan = graph.instantiate()?;
    for run in 1..=2 {
        plan.run(&f.queue)?;
        assert_eq!(
            [outer, inner.unwrap(), fixed.unwrap()].map(|node| plan.iterations(node).unwrap()),
            [3, 12, 18]
        );
        assert_eq!([f.read(&total), f.read(&tail)], [[18 * run], [3 * run]]);
    }
    Ok(())
}

#[test]
fn a_temp_is_zero_in_a_run_that_skips_its_writer() -> Result<()> {
    let f = Fixture::new()?;
    let (mut graph, mut flag, mut out) = (f.graph(), f.buffer(&[1]), f.buffer(&[9]));
    let mut temp = graph.temp(1)?;
    let when = graph.when(&flag, |body| body.fill(&mut temp, 5))?;
    let copy = graph.copy(&temp, &mut out)?;
    assert_eq!(graph.dependencies(copy)?, [when]);

    let mut plan = graph.instantiate()?;
    for (condition, expected) in [(1, 5), (0, 0), (256, 5)] {
        f.queue.fill(&mut flag, condition)?;
        plan.run(&f.queue)?;
        assert_eq!(f.read(&out), [expected]);
    }
    Ok(())
}

#[test]
fn a_failed_body_leaves_the_graph_as_it_was() -> Result<()> {
    let f = Fixture::new()?;
    let (mut graph, mut x, mut y) = (f.graph(), f.buffer(&[0]), f.buffer(&[0, 0]));
    let outside = graph.fill(&mut x, 1)?;
    let before = graph.to_dot();

    refused(graph.break_if(&x), &["no loop"]);
    refused(graph.when(&x, |body| body.break_if(&x)), &["no loop"]);
    refused(
        graph.when(&Buffer::<f32>::zeros(&f.queue, 1)?, |body| body.empty()),
        &["f32", "one integer"],
    );
    refused(
        graph.repeat(2, |body| body.fill(&mut y, 7).and(body.break_if(&y))),
        &["2 elements"],
    );
    refused(
        graph.repeat(2, |body| body.break_if_every(0, &x)),
        &["every 0"],
    );
    refused(graph.repeat(2, |body| body.instantiate()), &["body"]);
    refused(
        graph.repeat(2, |body| body.add_dependency(outside, body.empty()?)),
        &["different bodies"],
    );
    assert!(
        catch_unwind(AssertUnwindSafe(|| graph.repeat::<()>(2, |body| body
            .fill(&mut y, 7)
            .map(|_| panic!("in a body")))))
        .is_err()
    );
    assert_eq!(graph.to_dot(), before);

    graph.instantiate()?.run(&f.queue)?;
    assert_eq!((f.read(&x), f.read(&y)), (vec![1], vec![0, 0]));
    Ok(())
}
