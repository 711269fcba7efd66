//! Graphs of tiny kernels, against one queue of kernel objects whose arguments are already set.

use anyhow::Result;
use clastic::{Buffer, Context, Device, Graph, Launch, Program, Queue};

use crate::case::{Case, Harness, Unit, require_equal};
use crate::raw;

pub(super) const ITEMS: usize = 256;
const NODES: u32 = 100;
const RUNS: u32 = 10;

/// The result depends on the order of the nodes.
pub(super) const SOURCE: &str = "
kernel void stir(global uint *y, uint node) {
    size_t i = get_global_id(0);
    y[i] = 3 * y[i] + node;
}
";

/// A buffer that began as zeros, after the kernel has run with each of `nodes`.
pub(super) fn stirred(nodes: impl Iterator<Item = u32>) -> [u32; ITEMS] {
    [nodes.fold(0u32, |y, node| y.wrapping_mul(3).wrapping_add(node)); ITEMS]
}

pub(super) fn measure(device: &Device, harness: &mut dyn Harness) -> Result<()> {
    let context = Context::new(device)?;
    let queue = &Queue::new(&context)?;
    let stir = Program::build(&context, SOURCE)?.kernel("stir")?;
    let raw_context = raw::Context::new(device)?;
    let (raw_queue, raw_program) = (&raw_context.queue()?, raw_context.program(SOURCE, "")?);

    // Node k works on buffer k modulo the width.
    for (name, width) in [
        ("a chain of 100 small kernels, per node", 1),
        ("100 independent small kernels, per node", NODES),
    ] {
        let verify = |rounds: u32, read: &dyn Fn(usize) -> Result<Vec<u32>>| {
            (0..width).try_for_each(|first| {
                let nodes = (0..rounds * RUNS).flat_map(|_| (first..NODES).step_by(width as usize));
                require_equal(&read(first as usize)?, &stirred(nodes))
            })
        };
        let mut case = Case::new(name, Unit::Operations((NODES * RUNS) as usize));

        let mut buffers = (0..width)
            .map(|_| Buffer::<u32>::zeros(queue, ITEMS))
            .collect::<Result<Vec<_>, _>>()?;
        let graph = Graph::new(&context);
        for node in 0..NODES {
            // SAFETY: the buffer has one element for each item.
            unsafe { graph.launch(&stir, ITEMS, (&mut buffers[(node % width) as usize], &node)) }?;
        }
        let mut plan = graph.instantiate()?;
        case.add(
            "Clastic",
            0,
            move |rounds| {
                for _ in 0..RUNS {
                    plan.run(queue)?;
                }
                *rounds += 1;
                Ok(queue.finish()?)
            },
            move |rounds| verify(*rounds, &|at| Ok(queue.read_vec(&buffers[at])?)),
        );

        let buffers = (0..width)
            .map(|_| raw_context.buffer(&[0u32; ITEMS]))
            .collect::<Result<Vec<_>>>()?;
        // SAFETY: the kernel takes a buffer and a `uint`.
        let bind = |node: u32| unsafe {
            raw_program.kernel("stir", &[&buffers[(node % width) as usize], &node])
        };
        let kernels = (0..NODES).map(bind).collect::<Result<Vec<_>>>()?;
        case.add(
            "raw, one queue",
            (0, buffers),
            move |(rounds, _)| {
                for kernel in (0..RUNS).flat_map(|_| &kernels) {
                    // SAFETY: the state holds the buffers, which have one element for each item.
                    unsafe { raw_queue.launch(kernel, [ITEMS], None) }?;
                }
                *rounds += 1;
                raw_queue.finish()
            },
            move |(rounds, buffers)| verify(*rounds, &|at| raw_queue.read(&buffers[at])),
        );
        harness.measure(case)?;
    }
    Ok(())
}
