//! Changing a plan between runs.

use clastic::prelude::*;
use clastic::sys;
use clastic_testkit::isolated;

use crate::{Fixture, refused};

#[test]
fn swapping_buffers_plays_ping_pong() -> Result<()> {
    let f = Fixture::new()?;
    let (graph, mut a, b) = (f.graph(), f.buffer(&[1]), f.buffer(&[2]));
    f.step(&graph, &mut a, &b, &0u32)?;
    let mut plan = graph.instantiate()?;
    for _ in 0..3 {
        plan.run(&f.queue)?;
        plan.swap(&a, &b)?;
    }
    assert_eq!([f.read(&a), f.read(&b)], [[26], [11]]);
    Ok(())
}

#[test]
fn a_refused_exchange_changes_nothing() -> Result<()> {
    let f = Fixture::new()?;
    let (graph, mut y, x, mut long) = (
        f.graph(),
        f.buffer(&[0]),
        f.buffer(&[1]).with_label("x"),
        f.buffer(&[0, 0]),
    );
    let (mut temp, spare) = (graph.temp(1)?, f.buffer(&[50]));
    f.step(&graph, &mut y, &x, &0u32)?;
    graph.fill(&mut long, 1).and(graph.fill(&mut temp, 1))?;
    let mut plan = graph.instantiate()?;

    refused(plan.rebind(&x, &y), &["already uses", "swap"]);
    refused(plan.rebind(&x, &f.buffer(&[1, 2])), &["1 elements", "2"]);
    refused(
        plan.rebind(&x, &Fixture::new()?.buffer(&[1])),
        &["another context"],
    );
    refused(plan.rebind(&x, &graph.temp(1)?), &["temp"]);
    refused(plan.rebind(&temp, &spare), &["temp"]);
    refused(plan.rebind(&spare, &x), &["not one that the plan uses"]);
    refused(plan.swap(&x, &spare), &["not one that the plan uses"]);
    refused(plan.swap(&x, &long), &["one length"]);
    plan.run(&f.queue)?;
    assert_eq!(f.read(&y), [1]);

    plan.rebind(&x, &spare)?;
    refused(plan.rebind(&x, &spare), &["`x`", "name the new buffer"]);
    plan.run(&f.queue)?;
    assert_eq!(f.read(&y), [53]);
    Ok(())
}

#[test]
fn a_launch_can_be_resized_and_disabled() -> Result<()> {
    let f = Fixture::new()?;
    let (graph, mut y) = (f.graph(), f.buffer(&[0; 4]));
    let mut temp = graph.temp(4)?;
    let fill = graph.fill(&mut temp, 5)?;
    let launch = f.step(&graph, &mut y, &temp, &1u32)?;
    let mut plan = graph.instantiate()?;

    // SAFETY: every configuration stays within the four elements.
    unsafe {
        plan.set_config(launch, LaunchConfig::new(2).offset(1))?;
        refused(
            plan.set_config(launch, LaunchConfig::new(4).local(3)),
            &["3", "4"],
        );
        refused(plan.set_config(fill, 1), &["`fill`", "not the launch"]);
    }
    plan.run(&f.queue)?;
    assert_eq!(f.read(&y), [0, 6, 6, 0]);

    plan.set_enabled(fill, false)?;
    plan.run(&f.queue)?;
    assert_eq!(f.read(&y), [0, 19, 19, 0]);
    plan.set_enabled(launch, false)?;
    plan.run(&f.queue)?;
    assert_eq!(
        (f.read(&y), plan.kernel_launches()),
        (vec![0, 19, 19, 0], 0)
    );
    Ok(())
}

#[test]
fn an_update_that_the_driver_refuses_halfway_is_undone() -> Result<()> {
    isolated(|kit| {
        let f = Fixture::new()?;
        let (graph, mut y, x) = (f.graph(), f.buffer(&[0]), f.buffer(&[0]));
        let amount = graph.param(1u32);
        f.step(&graph, &mut y, &x, &amount)?;
        f.step(&graph, &mut y, &x, &amount)?;
        let mut plan = graph.instantiate()?;

        kit.fail("clSetKernelArg", 2, sys::CL_OUT_OF_HOST_MEMORY);
        refused(plan.set(&amount, 100), &["CL_OUT_OF_HOST_MEMORY"]);
        kit.fail("clSetKernelArg", 2, sys::CL_OUT_OF_HOST_MEMORY);
        refused(
            plan.rebind(&x, &f.buffer(&[1000])),
            &["CL_OUT_OF_HOST_MEMORY"],
        );
        plan.run(&f.queue)?;
        assert_eq!(f.read(&y), [4]);
        Ok(())
    })
}
