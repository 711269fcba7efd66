//! On NVIDIA's driver, pinned memory is released only while its context has nothing in flight.

use std::time::Duration;
use std::{mem, thread};

use clastic::prelude::*;
use clastic::{UserEvent, sys};
use clastic_testkit::{Kind, Kit, isolated};

use crate::queue_on;

#[clastic::kernels]
mod gpu {
    #[kernel]
    pub fn look_up(x: &mut u32, table: &[u32]) {
        *x = table[*x as usize];
    }
}

fn on_nvidia(body: impl FnOnce(&Kit, Queue) -> Result<()>) -> Result<()> {
    isolated(|kit| {
        let queue = queue_on(kit, "NVIDIA CUDA")?;
        if queue.device().name()?.contains("Oclgrind") {
            println!("skipped: Oclgrind cannot stall a queue");
            return Ok(());
        }
        body(kit, queue)
    })
}

fn stall(queue: &Queue) -> Result<UserEvent> {
    let gate = UserEvent::new(queue.context())?;
    queue.wait_for(gate.event()).map(|()| gate)
}

fn comes_down_to(kit: &Kit, live: usize) -> bool {
    (0..2000).any(|_| {
        thread::sleep(Duration::from_millis(10));
        kit.live(Kind::Memory) == live
    })
}

#[test]
fn a_release_waits_for_every_queue_and_holds_none_up() -> Result<()> {
    on_nvidia(|kit, queue| {
        let other = Queue::new(queue.context())?;
        let mut x = Buffer::<u32>::zeros(&other, 1 << 16)?;
        let pinned = (
            Pinned::<u32>::zeros(&queue, 64)?,
            Buffer::<u32>::host_visible(&queue, 64)?,
        );
        let gate = stall(&other)?;
        let upload = other.write_async(&mut x, vec![7; 1 << 16])?;

        let live = kit.live(Kind::Memory);
        drop(pinned);
        assert_eq!(kit.live(Kind::Memory), live);
        queue.finish()?;
        gate.complete()?;
        upload.wait()?;
        assert!(comes_down_to(kit, live - 2));
        Ok(())
    })
}

#[test]
fn releases_share_one_attempt() -> Result<()> {
    on_nvidia(|kit, queue| {
        let all = (0..50).map(|_| Pinned::<u32>::zeros(&queue, 64));
        let (all, gate) = (all.collect::<Result<Vec<_>>>()?, stall(&queue)?);
        let live = kit.live(Kind::Memory);
        kit.take_calls();
        drop(all);
        assert_eq!(kit.take_calls().of("clEnqueueMarkerWithWaitList"), 1);
        gate.complete()?;
        assert!(comes_down_to(kit, live - 50));
        Ok(())
    })
}

/// If each attempt had twice the patience of the last, this would take weeks.
#[test]
fn a_queue_that_always_waits_for_the_host_keeps_moving() -> Result<()> {
    on_nvidia(|kit, queue| {
        let (pinned, mut gate) = (Pinned::<u32>::zeros(&queue, 64)?, stall(&queue)?);
        let live = kit.live(Kind::Memory);
        drop(pinned);
        for _ in 0..30 {
            mem::replace(&mut gate, stall(&queue)?).complete()?;
            thread::sleep(Duration::from_millis(20));
        }
        assert_eq!(kit.live(Kind::Memory), live);
        gate.complete()?;
        assert!(comes_down_to(kit, live - 1));
        Ok(())
    })
}

#[test]
fn a_queue_that_refuses_a_marker_is_not_taken_for_idle() -> Result<()> {
    on_nvidia(|kit, queue| {
        let [first, second] = [(); 2].map(|()| Pinned::<u32>::zeros(&queue, 64));
        let (gate, live) = (stall(&queue)?, kit.live(Kind::Memory));
        for nth in [1, 2] {
            kit.fail("clEnqueueMarkerWithWaitList", nth, sys::CL_OUT_OF_RESOURCES);
        }
        drop(first?);
        assert_eq!(kit.live(Kind::Memory), live);
        gate.complete()?;
        drop(second?);
        assert!(comes_down_to(kit, live - 2));
        Ok(())
    })
}

/// The buffer is then the last to hold the queue's fault log, which has memory and pinned memory of its own.
#[test]
fn a_buffer_that_a_rust_kernel_wrote_may_outlive_its_queue() -> Result<()> {
    on_nvidia(|kit, first| {
        drop(first);
        for is_finished in [false, true] {
            let queue = queue_on(kit, "NVIDIA CUDA")?;
            let mut x = Buffer::<u32>::host_visible(&queue, 64)?;
            gpu::look_up::launch(&queue, 64, (&mut x, &Buffer::from_slice(&queue, &[5])?))?;
            match is_finished {
                true => queue.finish()?,
                false => thread::sleep(Duration::from_millis(500)),
            }
            drop(queue);
            drop(x);
            assert!(comes_down_to(kit, 0));
        }
        Ok(())
    })
}
