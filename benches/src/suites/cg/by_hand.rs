//! The solver fused by hand, on raw calls: what fusion could reach.

use anyhow::Result;
use clastic::Device;

use super::{CHECK_EVERY, GROUP, MOST_ITERATIONS, Problem};
use crate::case::Case;
use crate::raw;

const SOURCE: &str = concat!(include_str!("prelude.cl"), include_str!("fused.cl"));

pub(super) fn add<'a>(case: &mut Case<'a>, device: &Device, problem: &'a Problem) -> Result<()> {
    let Problem { a, b, goal, groups } = problem;
    let context = raw::Context::new(device)?;
    let program = context.program(SOURCE, "")?;
    let (starts, columns) = (context.buffer(&a.starts)?, context.buffer(&a.columns)?);
    let (values, b) = (context.buffer(&a.values)?, context.buffer(b)?);
    let zeros = |length| context.buffer(&vec![0.0f64; length]);
    let (x, r, p, q) = (
        zeros(a.rows())?,
        zeros(a.rows())?,
        zeros(a.rows())?,
        zeros(a.rows())?,
    );
    let (pq_parts, rr_parts, rr, next_rr) =
        (zeros(*groups)?, zeros(*groups)?, zeros(1)?, zeros(1)?);
    let (n, count, strided) = (a.rows() as u32, *groups as u32, groups * GROUP);

    let bind = |name, size, arguments: &[&dyn raw::Argument]| {
        // SAFETY: every call below lists its kernel's parameters.
        anyhow::Ok((unsafe { program.kernel(name, arguments) }?, size))
    };
    let start = [
        bind("start", problem.items(), &[&x, &r, &p, &b, &n])?,
        bind("dot_parts", strided, &[&rr_parts, &r, &r, &n])?,
        bind("dot_total", GROUP, &[&rr, &rr_parts, &count])?,
    ];
    let mut two_iterations = Vec::new();
    for (rr, next_rr) in [(&rr, &next_rr), (&next_rr, &rr)] {
        two_iterations.extend([
            bind(
                "multiply_dot",
                strided,
                &[&q, &pq_parts, &starts, &columns, &values, &p, &n],
            )?,
            bind(
                "advance_dot",
                strided,
                &[&x, &r, &rr_parts, &p, &q, rr, &pq_parts, &n],
            )?,
            bind("total_turn", strided, &[&p, next_rr, &r, rr, &rr_parts, &n])?,
        ]);
    }

    let held = (
        starts,
        columns,
        [values, b, r, p, q, pq_parts, rr_parts, next_rr],
    );
    case.add(
        "raw, fused by hand",
        (context.queue()?, x, held),
        move |(queue, ..)| {
            // SAFETY: the state holds the buffers, and the kernels stay below `n` and the number of groups.
            let launch = |(kernel, size): &(raw::Kernel, usize)| unsafe {
                queue.launch(kernel, [*size], Some([GROUP]))
            };
            start.iter().try_for_each(launch)?;
            for _ in 0..MOST_ITERATIONS / CHECK_EVERY {
                (0..CHECK_EVERY / 2)
                    .flat_map(|_| &two_iterations)
                    .try_for_each(launch)?;
                if queue.read(&rr)?[0] <= *goal {
                    break;
                }
            }
            Ok(())
        },
        |(queue, x, _)| problem.verify(&queue.read(x)?),
    );
    Ok(())
}
