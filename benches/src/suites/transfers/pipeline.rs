//! Upload, kernel and download of each chunk of some data: overlapped on several queues, and one after the other.

use std::thread;

use anyhow::{Result, anyhow};
use clastic::prelude::*;

use crate::case::{Case, Contender, Harness, Unit, require_equal};

const CHUNK: usize = 2 << 20;
const CHUNKS: usize = 32;

#[clastic::kernels]
mod gpu {
    use clastic::lang::*;

    pub fn scrambled(value: u32) -> u32 {
        let mut x = value;
        for _ in 0..8 {
            x = (x ^ (x >> 15)).wrapping_mul(0x2c1b_3c6d);
        }
        x
    }

    #[kernel]
    pub fn scramble(x: &mut u32) {
        *x = scrambled(*x);
    }
}

/// Queues with a buffer each. Chunks take turns on them, so one lane is the serial form.
fn lanes(context: &Context, count: usize) -> Result<Vec<(Queue, Buffer<u32>)>> {
    let lane = |_| {
        let queue = Queue::new(context)?;
        let buffer = Buffer::zeros(&queue, CHUNK)?;
        Ok((queue, buffer))
    };
    (0..count).map(lane).collect()
}

/// Data in pinned chunks, which one thread streams.
struct FromPinned<'a> {
    lanes: Vec<(Queue, Buffer<u32>)>,
    chunks: Vec<(Pinned<u32>, Pinned<u32>)>,
    expected: &'a [u32],
}

impl Contender for FromPinned<'_> {
    fn run(&mut self) -> Result<()> {
        let mut started = Vec::new();
        for ((input, output), lane) in self.chunks.drain(..).zip((0..self.lanes.len()).cycle()) {
            let (queue, buffer) = &mut self.lanes[lane];
            let upload = queue.write_async(buffer, input)?;
            gpu::scramble::launch(queue, CHUNK, (&mut *buffer,))?;
            started.push((upload, queue.read_async(buffer, output)?));
        }
        for (upload, download) in started {
            self.chunks.push((upload.wait()?, download.wait()?));
        }
        Ok(())
    }

    fn verify(&mut self) -> Result<()> {
        let mut pairs = self.chunks.iter().zip(self.expected.chunks(CHUNK));
        pairs.try_for_each(|((_, output), expected)| require_equal(output, expected))
    }
}

/// Data in a `Vec`. Its transfers block, so each lane has a thread.
struct FromVec<'a> {
    lanes: Vec<(Queue, Buffer<u32>)>,
    input: &'a [u32],
    output: Vec<u32>,
    expected: &'a [u32],
}

impl Contender for FromVec<'_> {
    fn run(&mut self) -> Result<()> {
        let share = self.input.len() / self.lanes.len();
        let shares = self.input.chunks(share).zip(self.output.chunks_mut(share));
        thread::scope(|scope| {
            let threads: Vec<_> = shares
                .zip(&mut self.lanes)
                .map(|((input, output), (queue, buffer))| {
                    scope.spawn(move || {
                        input
                            .chunks(CHUNK)
                            .zip(output.chunks_mut(CHUNK))
                            .try_for_each(|(input, output)| {
                                queue.write(buffer, input)?;
                                gpu::scramble::launch(queue, CHUNK, (&mut *buffer,))?;
                                queue.read(buffer, output)
                            })
                    })
                })
                .collect();
            threads.into_iter().try_for_each(|thread| {
                Ok(thread.join().map_err(|_| anyhow!("a lane panicked"))??)
            })
        })
    }

    fn verify(&mut self) -> Result<()> {
        require_equal(&self.output, self.expected)
    }
}

pub(super) fn run(device: &Device, harness: &mut dyn Harness) -> Result<()> {
    let context = Context::new(device)?;
    let input: Vec<u32> = (0..(CHUNK * CHUNKS) as u32).collect();
    let expected: Vec<u32> = input.iter().copied().map(gpu::scrambled).collect();
    let (input, expected, unit) = (
        &input[..],
        &expected[..],
        Unit::Bytes(size_of_val(&input[..])),
    );

    let mut case = Case::new("stream 256 MiB in pinned chunks through a kernel", unit);
    for (name, count) in [("overlapped", 3), ("serial", 1)] {
        let lanes = lanes(&context, count)?;
        let pin = |chunk| {
            Ok((
                Pinned::from_slice(&lanes[0].0, chunk)?,
                Pinned::zeros(&lanes[0].0, CHUNK)?,
            ))
        };
        let chunks = input.chunks(CHUNK).map(pin).collect::<Result<_>>()?;
        case.push(
            name,
            FromPinned {
                lanes,
                chunks,
                expected,
            },
        );
    }
    harness.measure(case)?;

    let mut case = Case::new("stream 256 MiB in a Vec through a kernel", unit);
    for (name, count) in [("overlapped", 2), ("serial", 1)] {
        case.push(
            name,
            FromVec {
                lanes: lanes(&context, count)?,
                input,
                output: vec![0; input.len()],
                expected,
            },
        );
    }
    harness.measure(case)
}
