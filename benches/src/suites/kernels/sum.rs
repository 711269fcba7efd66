//! A sum, against a device copy that moves as many bytes: it reads half as much, and writes the same again.

use std::ptr::{null, null_mut};

use anyhow::Result;
use clastic::Buffer;

use super::contest::Contest;
use super::gpu;
use crate::case::{Case, Unit, require_equal};
use crate::raw::call;

const ITEMS: usize = 64 << 20;

pub(super) fn measure(contest: &mut Contest) -> Result<()> {
    let launches = contest.size(60, 2);
    // The total is below 2^24, so it is exact in any order.
    let host: Vec<f32> = (0..ITEMS).map(|i| f32::from(i % 7 == 0)).collect();
    let half = &host[..ITEMS / 2];
    let (queue, raw_queue) = (&contest.queue, &contest.raw_queue);
    let x = Buffer::from_slice(queue, &host)?;
    let from = contest.raw_context.buffer(half)?;

    let mut case = Case::new(
        "sum of 64 Mi floats",
        Unit::Bytes(launches * size_of_val(&host[..])),
    );
    case.add(
        "Rust",
        Buffer::<f32>::zeros(queue, 1)?,
        |sum| {
            (0..launches).try_for_each(|_| gpu::total::launch(queue, ITEMS, (&mut *sum, &x)))?;
            Ok(queue.finish()?)
        },
        |sum| require_equal(&queue.read_vec(&*sum)?, &[ITEMS.div_ceil(7) as f32]),
    );
    case.add(
        "device copy, bytes read and written",
        contest.raw_context.buffer(&vec![0.0f32; half.len()])?,
        |to| {
            let (queue, from, to) = (raw_queue.queue.handle, from.memory.handle, to.memory.handle);
            for _ in 0..launches {
                // SAFETY: both buffers are of this size.
                unsafe {
                    call!(clEnqueueCopyBuffer(
                        queue,
                        from,
                        to,
                        0,
                        0,
                        size_of_val(half),
                        0,
                        null(),
                        null_mut()
                    ))
                };
            }
            raw_queue.finish()
        },
        |to| require_equal(&raw_queue.read(to)?, half),
    );
    contest.harness.measure(case)
}
