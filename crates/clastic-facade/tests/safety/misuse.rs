//! What safe code can try against the library.
#![forbid(unsafe_code)]

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::time::Duration;
use std::{mem, thread};

use clastic::prelude::*;
use clastic::{Fault, UserEvent};
use clastic_testkit::Isolation;

use crate::simulator::skipped_on_oclgrind;
use crate::{PATIENCE, eventually, gpu, queue, refused};

#[test]
fn a_forgotten_guard_shuts_out_kernels_and_plans_on_the_buffer_s_own_queue() -> Result<()> {
    let queue = queue()?;
    let (x, mut out) = (
        Buffer::from_slice(&queue, &[1u32; 4])?,
        Buffer::zeros(&queue, 4)?,
    );
    let graph = Graph::new(queue.context());
    graph.copy(&x, &mut out)?;
    let mut plan = graph.instantiate()?;
    gpu::triple::launch(&queue, 4, (&mut out, &x))?;

    mem::forget(queue.map(&out)?);
    refused(gpu::triple::launch(&queue, 4, (&mut out, &x)), &["mapped"]);
    refused(plan.run(&queue), &["mapped"]);
    refused(queue.map_mut(&mut out), &["mapped"]);
    assert_eq!(queue.read_vec(&out)?, [3; 4]);
    Ok(())
}

#[test]
fn a_plan_cannot_be_rebound_to_write_under_a_guard() -> Result<()> {
    let queue = queue()?;
    let (mut x, victim) = (
        Buffer::zeros(&queue, 4)?,
        Buffer::from_slice(&queue, &[1u32; 4])?,
    );
    let graph = Graph::new(queue.context());
    graph.fill(&mut x, 9)?;
    let mut plan = graph.instantiate()?;
    plan.run(&queue)?;

    let guard = queue.map(&victim)?;
    plan.rebind(&x, &victim)?;
    refused(plan.run(&queue), &["mapped"]);
    queue.finish()?;
    assert_eq!(*guard, [1; 4]);
    Ok(())
}

#[test]
fn sibling_guards_on_two_queues_keep_each_other_s_writes() -> Result<()> {
    let first = queue()?;
    let (second, mut x) = (
        Queue::new(first.context())?,
        Buffer::<u8>::zeros(&first, 5)?,
    );
    let (mut left, mut right) = x.split_at_mut(3)?;
    let mut left = first.map_mut(&mut left)?;
    left[..2].fill(1);
    second.map_mut(&mut right)?.fill(2);
    left[1] = 3;
    refused(second.read_vec(&right), &["mapped"]);
    drop(left);
    assert_eq!(second.read_vec(&x)?, [1, 3, 0, 2, 2]);
    Ok(())
}

#[test]
fn a_panic_under_a_guard_unmaps_it() -> Result<()> {
    let queue = queue()?;
    let mut x = Buffer::<u8>::zeros(&queue, 2)?;
    let interrupted = catch_unwind(AssertUnwindSafe(|| {
        let mut guard = queue.map_mut(&mut x).unwrap();
        guard[0] = 1;
        panic!("this panic is part of the test");
    }));
    assert!(interrupted.is_err());
    assert_eq!(queue.read_vec(&x)?, [1, 0]);
    Ok(())
}

#[test]
fn elements_of_no_size_never_reach_the_driver() -> Result<()> {
    let queue = queue()?;
    let mut x = Buffer::<[u64; 0]>::zeros(&queue, usize::MAX)?;
    queue.fill(&mut x, [])?;
    let (mut left, right) = x.split_at_mut(usize::MAX / 2)?;
    queue.copy(&right.slice(1..)?, &mut left)?;
    assert_eq!(queue.read_vec(&x)?.len(), usize::MAX);
    assert_eq!(queue.map_mut(&mut x)?.len(), usize::MAX);
    assert!(x.cast::<u8>()?.is_empty());
    refused(
        Buffer::<u8>::zeros(&queue, 4)?.cast::<[u64; 0]>(),
        &["cast"],
    );

    let graph = Graph::new(queue.context());
    let host = graph.host_array(usize::MAX)?;
    graph.fill(&mut x, [])?;
    graph.download(&x, &host)?;
    let mut plan = graph.instantiate()?;
    plan.run(&queue)?;
    assert_eq!(plan.host().get(&host)?.len(), usize::MAX);
    Ok(())
}

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C, align(4096))]
struct Page {
    words: [u32; 1024],
}

#[test]
fn an_over_aligned_element_is_never_shown_misaligned() -> Result<()> {
    let queue = queue()?;
    let words = std::array::from_fn(|index| index as u32);
    let mut buffers = Vec::new();
    for _ in 0..8 {
        let mut x = Buffer::zeros(&queue, 2)?;
        queue.fill(&mut x, Page { words })?;
        match queue.map(&x) {
            Ok(guard) => assert!(guard.as_ptr().is_aligned() && guard[1].words == words),
            outcome => refused(outcome, &["not aligned", "read_vec"]),
        }
        queue.fill(&mut x.slice_mut(..1)?, Page { words: [1; 1024] })?;
        assert_eq!(queue.read_vec(&x)?[1].words, words);
        buffers.push(x);
    }
    let bytes = buffers[0].cast::<u8>()?;
    refused(bytes.slice(4..4100)?.cast::<Page>(), &["4096"]);

    let graph = Graph::new(queue.context());
    let host = graph.host_array::<Page>(1)?;
    assert!(
        graph
            .instantiate()?
            .host()
            .get(&host)?
            .as_ptr()
            .is_aligned()
    );
    Ok(())
}

#[test]
fn a_recycled_buffer_is_zero_beside_what_a_kernel_or_plan_writes() -> Result<()> {
    let queue = queue()?;
    let x = Buffer::from_slice(&queue, &[1u32; 2])?;
    let recycled = || {
        let hits = queue.context().pool().stats().hits;
        drop(Buffer::from_slice(&queue, &[u32::MAX; 5])?);
        let buffer = Buffer::<u32>::zeros(&queue, 5)?;
        assert!(queue.context().pool().stats().hits > hits);
        Ok::<_, Error>(buffer)
    };
    let mut out = recycled()?;
    gpu::triple::launch(&queue, 2, (&mut out.slice_mut(..2)?, &x))?;
    assert_eq!(queue.read_vec(&out)?, [3, 3, 0, 0, 0]);

    let mut out = recycled()?;
    refused(queue.write(&mut out, &[1]), &["1 elements"]);
    refused(queue.write(&mut out, &[]), &["0 elements"]);
    assert_eq!(queue.read_vec(&out)?, [0; 5]);

    let (mut graph, mut out) = (Graph::new(queue.context()), recycled()?);
    graph.repeat(0, |body| body.fill(&mut out, 7))?;
    let mut plan = graph.instantiate()?;
    plan.run(&queue)?;
    assert_eq!(queue.read_vec(&out)?, [0; 5]);

    let rebound = recycled()?;
    plan.rebind(&out, &rebound)?;
    plan.run(&queue)?;
    assert_eq!(queue.read_vec(&rebound)?, [0; 5]);
    Ok(())
}

#[test]
fn a_temp_is_zero_again_once_its_writer_is_disabled() -> Result<()> {
    let queue = queue()?;
    let (graph, mut out) = (Graph::new(queue.context()), Buffer::zeros(&queue, 2)?);
    let mut temp = graph.temp(2)?;
    let writer = graph.fill(&mut temp, 7u32)?;
    graph.copy(&temp, &mut out)?;
    let mut plan = graph.instantiate()?;
    for (enabled, expected) in [(true, 7), (false, 0), (true, 7)] {
        plan.set_enabled(writer, enabled)?;
        plan.run(&queue)?;
        assert_eq!(queue.read_vec(&out)?, [expected; 2]);
    }
    Ok(())
}

#[test]
fn a_body_that_escapes_its_closure_records_nothing() -> Result<()> {
    let queue = queue()?;
    let (mut graph, mut stolen) = (Graph::new(queue.context()), Graph::new(queue.context()));
    let mut x = Buffer::zeros(&queue, 1)?;
    graph.repeat(1, |body| {
        mem::swap(body, &mut stolen);
        stolen.fill(&mut x, 1u8)
    })?;
    refused(stolen.fill(&mut x, 2), &["body"]);
    refused(stolen.instantiate(), &["body"]);
    refused(Graph::new(queue.context()).child(&stolen), &["body"]);
    graph.instantiate()?.run(&queue)?;
    assert_eq!(queue.read_vec(&x)?, [1]);
    Ok(())
}

#[test]
fn a_body_that_outlives_the_one_around_it_undoes_nothing_more() -> Result<()> {
    let queue = queue()?;
    let (mut graph, mut x) = (Graph::new(queue.context()), Buffer::zeros(&queue, 1)?);
    let ((entered, has_entered), (leave, may_leave)) = (mpsc::channel(), mpsc::channel());
    let mut worker = None;
    let outer = graph.repeat(2, |body| {
        body.empty()?;
        let mut escaped = mem::replace(body, Graph::new(queue.context()));
        let wait = move |_: &mut Graph| {
            entered.send(()).unwrap();
            may_leave.recv().unwrap();
            Ok(())
        };
        worker = Some(thread::spawn(move || escaped.repeat(2, wait)));
        has_entered.recv().unwrap();
        Ok(())
    });
    refused(outer, &["body"]);
    graph.fill(&mut x, 1u8)?;
    graph.fill(&mut x, 2u8)?;
    leave.send(()).unwrap();
    refused(worker.unwrap().join().unwrap(), &["body"]);
    graph.instantiate()?.run(&queue)?;
    assert_eq!(queue.read_vec(&x)?, [2]);
    Ok(())
}

#[clastic::kernels]
mod sharing {
    use clastic::lang::*;

    #[kernel(group = [4, 1])]
    pub fn by_groups(total: &mut Sum<u32>, table: &[u32]) {
        total.add(share(table[global_size(1) - num_groups(1)])[0]);
    }

    /// Arrays this small become separate values, which no limit on arrays counts.
    #[kernel(group = [1024])]
    pub fn hoard(out: &mut u64, rows: &[[u64; 16]]) {
        let a = rows[0];
        let b = rows[1];
        let c = rows[2];
        let d = rows[3];
        let e = rows[4];
        let f = rows[5];
        let g = rows[6];
        let h = rows[7];
        let i = rows[8];
        let j = rows[9];
        let k = rows[10];
        let l = rows[11];
        let m = rows[12];
        let at = share(local_id(0))[1] % 16;
        *out = a[at] + b[at] + c[at] + d[at] + e[at] + f[at] + g[at];
        *out += h[at] + i[at] + j[at] + k[at] + l[at] + m[at];
    }
}

#[test]
fn the_one_group_of_an_empty_launch_stays_in_bounds() -> Result<()> {
    let queue = queue()?;
    let (mut total, table) = (Buffer::from_slice(&queue, &[5])?, Buffer::zeros(&queue, 1)?);
    sharing::by_groups::launch(&queue, [0, 1 << 40], (&mut total, &table))?;
    assert_eq!(queue.read_vec(&total)?, [0]);
    Ok(())
}

#[test]
fn a_group_cannot_overflow_the_stack_of_a_cpu_s_driver() -> Result<()> {
    let queue = queue()?;
    if !queue.device().platform()?.name()?.contains("Portable") {
        eprintln!("skipped: the limit is PoCL's");
        return Ok(());
    }
    let (mut out, x) = (Buffer::zeros(&queue, 1)?, Buffer::zeros(&queue, 1)?);
    refused(
        sharing::hoard::launch(&queue, 1, (&mut out, &x)),
        &["`hoard`", "across `share`", "1536"],
    );
    Ok(())
}

#[test]
fn a_failed_assertion_is_told_from_arithmetic() -> Result<()> {
    #[clastic::kernels]
    mod checked {
        #[kernel]
        pub fn halve(x: &mut u32) {
            assert!(*x != 1, "one has no half");
            *x = 2 / *x;
        }
    }
    let queue = queue()?;
    let fault = |value| {
        checked::halve::launch(&queue, 1, (&mut Buffer::from_slice(&queue, &[value])?,))?;
        match queue.finish() {
            Err(Error::Fault { fault, .. }) => Ok::<_, Error>(fault),
            outcome => panic!("{outcome:?}"),
        }
    };
    assert!(matches!(fault(1)?, Fault::Panic { message, .. } if message == "one has no half"));
    assert!(matches!(fault(0)?, Fault::Arithmetic { .. }));
    Ok(())
}

#[test]
fn host_arrays_take_their_transfers_along_to_another_plan() -> Result<()> {
    if skipped_on_oclgrind("is not thread-safe") {
        return Ok(());
    }
    let queue = queue()?;
    let x = Buffer::from_slice(&queue, &[5u32; 1000])?;
    let graph = Graph::new(queue.context());
    let host = graph.host_array(1000)?;
    graph.download(&x, &host)?;
    let (mut plan, mut other) = (
        graph.instantiate()?,
        Graph::new(queue.context()).instantiate()?,
    );
    let gate = UserEvent::new(queue.context())?;
    queue.wait_for(gate.event())?;
    plan.run(&queue)?;

    mem::swap(plan.host_mut(), other.host_mut());
    refused(plan.run(&queue), &["host array", "another graph"]);
    drop(plan);
    gate.complete()?;
    assert_eq!(other.host().get(&host)?, [5; 1000]);
    Ok(())
}

#[test]
fn a_buffer_and_its_fault_outlive_their_queue_and_context() -> Result<()> {
    let queue = queue()?;
    let (at, mut out) = (
        Buffer::from_slice(&queue, &[1u32, 2])?,
        Buffer::zeros(&queue, 2)?,
    );
    gpu::gather::launch(&queue, 2, (&mut out, &at, &at))?;
    drop((queue, at));

    let queue = Queue::new(&out.context())?;
    refused(queue.read_vec(&out), &["`gather`", "index 2"]);
    assert_eq!(queue.read_vec(&out)?, [2, 0]);
    Ok(())
}

#[test]
fn an_event_that_is_only_polled_completes() -> Result<()> {
    let queue = queue()?;
    queue.fill(&mut Buffer::zeros(&queue, 4)?, 1u8)?;
    let marker = queue.marker()?;
    assert!(eventually(|| marker.is_complete().unwrap()));
    Ok(())
}

#[test]
fn a_stalled_reader_of_faults_does_not_stall_the_queue_that_launched() -> Result<()> {
    Isolation::new().timeout(PATIENCE).run_without_kit(|| {
        if skipped_on_oclgrind("is not thread-safe") {
            return Ok(());
        }
        let queue = queue()?;
        let (stalled, gate) = (
            Queue::new(queue.context())?,
            UserEvent::new(queue.context())?,
        );
        let (at, mut out) = (
            Buffer::from_slice(&queue, &[1u32, 0])?,
            Buffer::zeros(&queue, 2)?,
        );
        gpu::gather::launch(&queue, 2, (&mut out, &at, &at))?;
        stalled.wait_for(gate.event())?;
        let read = stalled.read_async(&out, vec![9; 2])?;
        queue.finish()?;
        gate.complete()?;
        assert_eq!(read.wait()?, [0, 1]);
        Ok(())
    })
}

/// PoCL finds a map by its address, so an unmap that overtook the other map would free that one's record.
#[test]
fn an_unmap_follows_a_map_that_another_queue_has_yet_to_do() -> Result<()> {
    // The C library then spoils whatever is freed.
    let isolation = Isolation::new()
        .env("MALLOC_PERTURB_", "165")
        .timeout(PATIENCE);
    isolation.run(|kit| {
        if skipped_on_oclgrind("is not thread-safe") {
            return Ok(());
        }
        let stalled = queue()?;
        let (other, gate) = (
            Queue::new(stalled.context())?,
            UserEvent::new(stalled.context())?,
        );
        let x = Buffer::from_slice(&other, &[7u32; 64])?;
        stalled.wait_for(gate.event())?;
        kit.take_calls();
        thread::scope(|scope| {
            let late = scope.spawn(|| stalled.map(&x).map(|guard| guard.to_vec()));
            assert!(eventually(|| kit.calls().of("clEnqueueMapBuffer") == 1));
            assert_eq!(*other.map(&x)?, [7; 64]);
            other.flush()?;
            thread::sleep(Duration::from_millis(200));
            gate.complete()?;
            assert_eq!(late.join().unwrap()?, [7; 64]);
            other.finish()
        })
    })
}
