//! The driver refuses each call of a workload in turn.
//!
//! A step that fails must name the driver's error, and is then taken again on the same objects. So a refusal that
//! left a buffer, kernel or plan in a wrong state shows as a wrong result.

use std::cell::Cell;

use clastic::prelude::*;
use clastic::{Rect, StagingMode, sys};
use clastic_testkit::{Isolation, Kind, Kit, isolated};

use crate::simulator::skipped_on_oclgrind;
use crate::{SOURCE, assert_all_released, eventually, gpu, refused};

const LEN: usize = 256;
/// Only polling calls one function more often than this.
const MOST_POLLS: usize = 150;

/// One run of a workload, in which one call is refused with `code`.
struct Run {
    code: i32,
    has_failed: Cell<bool>,
}

impl Run {
    fn undisturbed() -> Self {
        Self {
            code: sys::CL_SUCCESS,
            has_failed: Cell::new(true),
        }
    }

    fn step<T>(&self, mut step: impl FnMut() -> Result<T>) -> Result<T> {
        match step() {
            Err(error) if !matches!(error, Error::Fault { .. }) => {
                let names_it = error.to_string().contains(&format!("({})", self.code));
                assert!(names_it, "the driver's error is missing from: {error}");
                assert!(!self.has_failed.replace(true), "a second error: {error}");
                step()
            }
            outcome => outcome,
        }
    }

    #[track_caller]
    fn expect(&self, queue: &Queue, buffer: &Buffer<u32>, element: fn(u32) -> u32) -> Result<()> {
        let expected: Vec<_> = (0..buffer.len() as u32).map(element).collect();
        assert_eq!(self.step(|| queue.read_vec(buffer))?, expected);
        Ok(())
    }

    fn ramp(&self, queue: &Queue) -> Result<Buffer<u32>> {
        self.step(|| Buffer::from_slice(queue, &Vec::from_iter(0..LEN as u32)))
    }

    fn zeros(&self, queue: &Queue, len: usize) -> Result<Buffer<u32>> {
        self.step(|| Buffer::zeros(queue, len))
    }
}

/// Runs `workload` once for each call that it makes, with that call refused. Among them are calls of `functions`.
///
/// Calls are counted function by function, since the number of times that an event is polled varies.
fn refuse_each_call(
    kit: &Kit,
    code: i32,
    functions: &[&str],
    workload: impl Fn(&Run) -> Result<()>,
    check_handles: impl Fn(&str),
) {
    kit.take_calls();
    workload(&Run::undisturbed()).expect("with no call refused");
    let (calls, mut struck) = (kit.take_calls().list(), Vec::new());
    for (function, count) in calls {
        if function.starts_with("clRelease") {
            continue;
        }
        for nth in 1..=count.min(MOST_POLLS) {
            let has_failed = Cell::new(false);
            kit.fail(function, nth, code);
            let outcome = workload(&Run { code, has_failed });
            struck.extend(kit.take_faults());
            let when = format!("with call {nth} of {function} refused");
            outcome.expect(&when);
            check_handles(&when);
        }
    }
    println!("{} calls were refused in turn", struck.len());
    for function in functions {
        assert!(struck.contains(function), "{function} was never refused");
    }
}

/// Each run compiles a program, so this one makes few calls.
#[test]
fn in_a_new_context_and_its_first_build() -> Result<()> {
    Isolation::new().env("CLASTIC_CACHE", "off").run(|kit| {
        let device = Device::best()?;
        let workload = |run: &Run| {
            let queue = run.step(|| Queue::new(&Context::new(&device)?))?;
            let mut out = run.zeros(&queue, 1)?;
            run.step(|| gpu::seven::launch(&queue, 1, (&mut out,)))?;
            run.expect(&queue, &out, |_| 7)
        };
        let functions = ["clCreateContext", "clBuildProgram", "clGetKernelArgInfo"];
        refuse_each_call(
            kit,
            sys::CL_OUT_OF_HOST_MEMORY,
            &functions,
            workload,
            |when| assert_all_released(kit, when),
        );
        Ok(())
    })
}

/// The pool answers a lack of memory by trimming itself and trying again, and passes any other error on.
#[test]
fn in_launches_transfers_the_pool_and_graphs() -> Result<()> {
    const FUNCTIONS: [&str; 13] = [
        "clCreateBuffer",
        "clCreateKernel",
        "clCreateSubBuffer",
        "clEnqueueCopyBuffer",
        "clEnqueueFillBuffer",
        "clEnqueueMapBuffer",
        "clEnqueueMarkerWithWaitList",
        "clEnqueueNDRangeKernel",
        "clEnqueueReadBuffer",
        "clEnqueueWriteBuffer",
        "clFlush",
        "clGetEventInfo",
        "clSetKernelArg",
    ];
    isolated(|kit| {
        if skipped_on_oclgrind("is not thread-safe") {
            return Ok(());
        }
        let context = Context::new(&Device::best()?)?;
        let program = Program::build(&context, SOURCE)?;
        let workload = |run: &Run| {
            let queues = [
                run.step(|| Queue::new(&context))?,
                run.step(|| Queue::new(&context))?,
            ];
            let shift = run.step(|| program.kernel("shift"))?;
            launches(run, &queues, &shift)?;
            rust_kernels(run, &queues)?;
            transfers(run, &queues)?;
            graph(run, &queues, &shift)?;
            queues
                .iter()
                .try_for_each(|queue| run.step(|| queue.finish()))
        };
        // The context keeps its compiled kernels, and a few pinned bytes to read faults into.
        let leftovers = || {
            context.pool().trim();
            context.staging().trim();
            let (mut handles, memory) = (kit.live_handles(), kit.memory());
            handles.remove(&Kind::Memory);
            (handles, memory.total - memory.pinned, memory.pinned >> 10)
        };
        workload(&Run::undisturbed())?;
        assert!(eventually(|| kit.live(Kind::Event) + leftovers().1 == 0));
        let kept = leftovers();
        for code in [sys::CL_OUT_OF_RESOURCES, sys::CL_INVALID_OPERATION] {
            refuse_each_call(kit, code, &FUNCTIONS, workload, |when| {
                let flat = eventually(|| leftovers() == kept);
                assert!(flat, "{when}, {kept:?} became {:?}", leftovers());
            });
        }
        drop((program, context));
        assert_all_released(kit, "at the end");
        Ok(())
    })
}

fn launches(run: &Run, [first, second]: &[Queue; 2], shift: &Kernel) -> Result<()> {
    let (x, mut out) = (run.ramp(first)?, run.zeros(first, LEN)?);
    let (from, mut to) = (x.slice(..100)?, out.slice_mut(..100)?);
    // SAFETY: one item for each element of both views.
    run.step(|| unsafe { first.launch(shift, 100, (&mut to, &from, &7u32)) })?;
    run.expect(second, &out, |i| if i < 100 { i + 7 } else { 0 })?;

    // The pool now holds only buffers that are full of other data.
    drop((x, out));
    let mut recycled = run.zeros(second, LEN)?;
    let mut front = recycled.slice_mut(..30)?;
    let mut triples = front.cast_mut::<[u32; 3]>()?;
    run.step(|| second.fill(&mut triples, [1, 2, 3]))?;
    run.expect(first, &recycled, |i| if i < 30 { i % 3 + 1 } else { 0 })
}

fn rust_kernels(run: &Run, [first, second]: &[Queue; 2]) -> Result<()> {
    let (x, mut out, mut sum) = (
        run.ramp(first)?,
        run.zeros(first, LEN)?,
        run.zeros(second, 1)?,
    );
    run.step(|| gpu::gather::launch(first, LEN, (&mut out, &x, &x)))?;
    run.step(|| gpu::total::launch(second, LEN, (&mut sum, &out)))?;
    run.expect(first, &sum, |_| (0..LEN as u32).sum())?;

    let short = x.slice(..LEN - 1)?;
    run.step(|| gpu::gather::launch(first, LEN, (&mut out, &x, &short)))?;
    refused(run.step(|| second.read_vec(&out)), &["`table`", "255"]);
    run.expect(second, &out, |i| i % 255)?;

    // The fault is not reported again for the next launch that could have one.
    run.step(|| gpu::gather::launch(first, LEN, (&mut out, &x, &x)))?;
    run.expect(second, &out, |i| i)
}

fn transfers(run: &Run, [first, second]: &[Queue; 2]) -> Result<()> {
    let staging = first.context().staging();
    let bytes = [vec![1u8; 1 << 20], vec![2; 1 << 20], vec![3; 5]].concat();
    let mut large = run.step(|| Buffer::zeros(first, bytes.len()))?;
    staging.set_mode(StagingMode::Always);
    run.step(|| first.write(&mut large, &bytes))?;
    assert!(run.step(|| second.read_vec(&large))? == bytes);
    staging.set_mode(StagingMode::Never);

    let mut x = run.zeros(first, 4)?;
    run.step(|| Ok(first.write_async(&mut x, Pinned::from_slice(first, &[0, 1, 2, 3])?)?))?;
    let read = run.step(|| pollster::block_on(second.read_async(&x, vec![9; 4])?))?;
    assert_eq!(read, [0, 1, 2, 3]);

    let (column, mut read) = (Rect::new([1, 2]), [9; 2]);
    run.step(|| second.read_rect(&x, column.at([1, 0]).within([2, 2]), &mut read, column))?;
    assert_eq!(read, [1, 3]);
    assert_eq!(*run.step(|| first.map(&x))?, [0, 1, 2, 3]);
    Ok(())
}

/// Two branches, one of them fused, and a download that the host has to wait for.
fn graph(run: &Run, [first, second]: &[Queue; 2], shift: &Kernel) -> Result<()> {
    let (x, mut left, mut right) = (
        run.ramp(first)?,
        run.zeros(first, LEN)?,
        run.zeros(first, LEN)?,
    );
    let graph = Graph::new(first.context());
    let (amount, mut temp, host) = (graph.param(1u32), graph.temp(LEN)?, graph.host_array(LEN)?);
    gpu::triple::launch(&graph, LEN, (&mut temp, &x))?;
    gpu::triple::launch(&graph, LEN, (&mut left, &temp))?;
    // SAFETY: one item for each element of both buffers, and of any that replaces one.
    run.step(|| unsafe { graph.launch(shift, LEN, (&mut right, &x, &amount)) })?;
    graph.download(&right, &host)?;

    let mut plan = run.step(|| graph.instantiate())?;
    assert_eq!(plan.kernel_launches(), 2);
    // A kernel whose argument information is refused counts as writing `x`, which joins the branches.
    assert!(plan.queues() == 2 || run.code == sys::CL_INVALID_OPERATION);
    run.step(|| plan.run(first))?;
    let other = run.zeros(second, LEN)?;
    run.step(|| plan.set(&amount, 20))?;
    run.step(|| plan.rebind(&left, &other))?;
    run.step(|| plan.run(second))?;
    let downloaded = run.step(|| plan.host().get(&host).map(<[u32]>::to_vec))?;
    assert_eq!(downloaded, Vec::from_iter(20..20 + LEN as u32));
    run.expect(first, &other, |i| 9 * i)?;
    run.expect(second, &left, |i| 9 * i)
}
