//! The solver in `opencl3`: one kernel for each step, with every argument set beforehand.

use std::ptr::null;

use anyhow::Result;
use clastic::Device;
use opencl3::kernel::Kernel;
use opencl3::memory::ClMem;

use super::{CHECK_EVERY, GROUP, MOST_ITERATIONS, Problem};
use crate::case::Case;
use crate::peers::Opencl3;

const SOURCE: &str = concat!(include_str!("prelude.cl"), include_str!("steps.cl"));

pub(super) fn add<'a>(case: &mut Case<'a>, device: &Device, problem: &'a Problem) -> Result<()> {
    let Problem { a, b, goal, groups } = problem;
    let peer = Opencl3::new(device)?;
    let program = peer.program(SOURCE)?;
    let indices = [peer.buffer(&a.starts)?, peer.buffer(&a.columns)?];
    let zeros = |length| peer.buffer(&vec![0.0f64; length]);
    let vectors = [
        peer.buffer(&a.values)?,
        peer.buffer(b)?,
        zeros(a.rows())?,
        zeros(a.rows())?,
        zeros(a.rows())?,
    ];
    let sums = [zeros(*groups)?, zeros(1)?, zeros(1)?];
    let (solution, residual) = (zeros(a.rows())?, zeros(1)?);
    let [starts, columns] = indices.each_ref().map(ClMem::get);
    let [values, b, r, p, q] = vectors.each_ref().map(ClMem::get);
    let [parts, pq, next_rr] = sums.each_ref().map(ClMem::get);
    let (x, rr) = (solution.get(), residual.get());
    let (n, count, items) = (a.rows() as u32, *groups as u32, problem.items());

    macro_rules! bind {
        ($name:literal, $size:expr, $($argument:expr),*) => {{
            let kernel = Kernel::create(&program, $name)?;
            let mut indices = 0..;
            // SAFETY: every use below lists its kernel's parameters.
            unsafe { $(kernel.set_arg(indices.next().expect("the range is endless"), &$argument)?;)* }
            (kernel, $size)
        }};
    }
    let start = [
        bind!("start", items, x, r, p, b, n),
        bind!("dot_parts", groups * GROUP, parts, r, r, n),
        bind!("dot_total", GROUP, rr, parts, count),
    ];
    let mut two_iterations = Vec::new();
    for (rr, next_rr) in [(rr, next_rr), (next_rr, rr)] {
        two_iterations.extend([
            bind!("multiply", items, q, starts, columns, values, p, n),
            bind!("dot_parts", groups * GROUP, parts, p, q, n),
            bind!("dot_total", GROUP, pq, parts, count),
            bind!("advance", items, x, p, 1.0f64, rr, pq, n),
            bind!("advance", items, r, q, -1.0f64, rr, pq, n),
            bind!("dot_parts", groups * GROUP, parts, r, r, n),
            bind!("dot_total", GROUP, next_rr, parts, count),
            bind!("turn", items, p, r, next_rr, rr, n),
        ]);
    }

    case.add(
        "opencl3",
        (peer, indices, vectors, sums),
        move |(peer, ..)| {
            let launch = |(kernel, size): &(Kernel, usize)| {
                // SAFETY: the state holds the buffers, and the kernels stay below `n` and the number of groups.
                unsafe {
                    peer.queue
                        .enqueue_nd_range_kernel(kernel.get(), 1, null(), size, &GROUP, &[])
                }
                .map(drop)
            };
            start.iter().try_for_each(launch)?;
            for _ in 0..MOST_ITERATIONS / CHECK_EVERY {
                (0..CHECK_EVERY / 2)
                    .flat_map(|_| &two_iterations)
                    .try_for_each(launch)?;
                if peer.read(&residual, 1)?[0] <= *goal {
                    break;
                }
            }
            Ok(())
        },
        move |(peer, ..)| problem.verify(&peer.read(&solution, a.rows())?),
    );
    Ok(())
}
