//! Independent chains of kernels that each leave most of a GPU idle.

use anyhow::Result;
use clastic::{Buffer, Context, Device, Graph, Launch, Program, Queue};

use crate::case::{Case, Harness, Unit, require_equal};
use crate::raw;

const ITEMS: usize = 128;
const CHAINS: u32 = 4;
const LINKS: u32 = 10;
/// About 100 µs of dependent instructions on a recent GPU.
const STEPS: u32 = 12_000;

/// A chain's first kernel starts from `seed`, and the others, whose `seed` is zero, from its result.
const SOURCE: &str = "
kernel void churn(global uint *y, uint seed, uint steps) {
    uint i = get_global_id(0);
    uint v = seed ? seed + i : y[i];
    for (uint step = 0; step < steps; step++) v = (v ^ (v >> 15)) * 0x2C1B3C6Du;
    y[i] = v;
}
";

fn seed(chain: u32, link: u32) -> u32 {
    if link == 0 { 1000 * (chain + 1) } else { 0 }
}

pub(super) fn measure(device: &Device, harness: &mut dyn Harness) -> Result<()> {
    let churned = |start: u32| {
        (0..LINKS * STEPS).fold(start, |v, _| (v ^ (v >> 15)).wrapping_mul(0x2C1B_3C6D))
    };
    let starts = (0..CHAINS).flat_map(|chain| (seed(chain, 0)..).take(ITEMS));
    let expected: &Vec<_> = &starts.map(churned).collect();
    let mut case = Case::new(
        "4 independent chains of 10 small-grid kernels",
        Unit::Operations(1),
    );

    let context = Context::new(device)?;
    let queue = Queue::new(&context)?;
    let churn = Program::build(&context, SOURCE)?.kernel("churn")?;
    let mut buffers = (0..CHAINS)
        .map(|_| Buffer::<u32>::zeros(&queue, ITEMS))
        .collect::<Result<Vec<_>, _>>()?;
    let graph = Graph::new(&context);
    for (chain, y) in (0..).zip(&mut buffers) {
        for link in 0..LINKS {
            // SAFETY: the buffer has one element for each item.
            unsafe { graph.launch(&churn, ITEMS, (&mut *y, &seed(chain, link), &STEPS)) }?;
        }
    }
    let mut plan = graph.instantiate()?;
    case.add(
        "Clastic",
        queue,
        move |queue| {
            plan.run(queue)?;
            Ok(queue.finish()?)
        },
        move |queue| {
            let results = buffers
                .iter()
                .map(|y| queue.read_vec(y))
                .collect::<Result<Vec<_>, _>>()?;
            require_equal(&results.concat(), expected)
        },
    );

    let context = raw::Context::new(device)?;
    let program = context.program(SOURCE, "")?;
    for (name, queue_count) in [("raw, one queue", 1), ("raw, four queues", CHAINS)] {
        let queues = (0..queue_count)
            .map(|_| context.queue())
            .collect::<Result<Vec<_>>>()?;
        let buffers = (0..CHAINS)
            .map(|_| context.buffer(&[0u32; ITEMS]))
            .collect::<Result<Vec<_>>>()?;
        let mut kernels = Vec::new();
        for link in 0..LINKS {
            for (chain, y) in (0..).zip(&buffers) {
                // SAFETY: the kernel takes a buffer and two `uint`s.
                kernels.push(unsafe { program.kernel("churn", &[y, &seed(chain, link), &STEPS]) }?);
            }
        }
        case.add(
            name,
            (queues, buffers),
            move |(queues, _)| {
                for (kernel, queue) in kernels.iter().zip(queues.iter().cycle()) {
                    // SAFETY: the state holds the buffers, which have one element for each item.
                    unsafe { queue.launch(kernel, [ITEMS], None) }?;
                }
                queues.iter().try_for_each(raw::Queue::flush)?;
                queues.iter().try_for_each(raw::Queue::finish)
            },
            move |(queues, buffers)| {
                let results = buffers
                    .iter()
                    .map(|y| queues[0].read(y))
                    .collect::<Result<Vec<_>>>()?;
                require_equal(&results.concat(), expected)
            },
        );
    }
    harness.measure(case)
}
