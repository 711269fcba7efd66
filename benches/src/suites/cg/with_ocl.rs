//! The solver in `ocl`: one kernel for each step, with every argument set beforehand.

use anyhow::Result;
use clastic::Device;

use super::{CHECK_EVERY, GROUP, MOST_ITERATIONS, Problem};
use crate::case::Case;
use crate::peers::Ocl;

const SOURCE: &str = concat!(include_str!("prelude.cl"), include_str!("steps.cl"));

pub(super) fn add<'a>(case: &mut Case<'a>, device: &Device, problem: &'a Problem) -> Result<()> {
    let Problem { a, b, goal, groups } = problem;
    let peer = Ocl::new(device)?;
    let program = peer.program(SOURCE)?;
    let (starts, columns) = (peer.buffer(&a.starts)?, peer.buffer(&a.columns)?);
    let (values, b) = (peer.buffer(&a.values)?, peer.buffer(b)?);
    let zeros = |length| peer.buffer(&vec![0.0f64; length]);
    let (x, r, p, q) = (
        zeros(a.rows())?,
        zeros(a.rows())?,
        zeros(a.rows())?,
        zeros(a.rows())?,
    );
    let (parts, pq, rr, next_rr) = (zeros(*groups)?, zeros(1)?, zeros(1)?, zeros(1)?);
    let (n, count, items) = (a.rows() as u32, *groups as u32, problem.items());

    macro_rules! bind {
        ($name:literal, $size:expr, $($argument:expr),*) => {
            ocl::Kernel::builder().program(&program).name($name).queue(peer.queue.clone())
                .global_work_size($size).local_work_size(GROUP)$(.arg($argument))*.build()?
        };
    }
    let start = [
        bind!("start", items, &x, &r, &p, &b, n),
        bind!("dot_parts", groups * GROUP, &parts, &r, &r, n),
        bind!("dot_total", GROUP, &rr, &parts, count),
    ];
    let mut two_iterations = Vec::new();
    for (rr, next_rr) in [(&rr, &next_rr), (&next_rr, &rr)] {
        two_iterations.extend([
            bind!("multiply", items, &q, &starts, &columns, &values, &p, n),
            bind!("dot_parts", groups * GROUP, &parts, &p, &q, n),
            bind!("dot_total", GROUP, &pq, &parts, count),
            bind!("advance", items, &x, &p, 1.0f64, rr, &pq, n),
            bind!("advance", items, &r, &q, -1.0f64, rr, &pq, n),
            bind!("dot_parts", groups * GROUP, &parts, &r, &r, n),
            bind!("dot_total", GROUP, next_rr, &parts, count),
            bind!("turn", items, &p, &r, next_rr, rr, n),
        ]);
    }

    case.add(
        "ocl",
        peer,
        move |peer| {
            // SAFETY: the kernels retain their buffers, and stay below `n` and the number of groups.
            let launch = |kernel: &ocl::Kernel| unsafe { kernel.enq() };
            start.iter().try_for_each(launch)?;
            for _ in 0..MOST_ITERATIONS / CHECK_EVERY {
                (0..CHECK_EVERY / 2)
                    .flat_map(|_| &two_iterations)
                    .try_for_each(launch)?;
                if peer.read(&rr)?[0] <= *goal {
                    break;
                }
            }
            Ok(())
        },
        move |peer| problem.verify(&peer.read(&x)?),
    );
    Ok(())
}
