//! Many launches of a tiny kernel, of which only the last argument changes. Every baseline sets only that one.

use anyhow::Result;
use clastic::{Buffer, Context, Device, Launch, Program, Queue};

use crate::case::{Case, Harness, Unit, require_equal};
use crate::raw;

pub(super) const ITEMS: usize = 256;
pub(super) const LAUNCHES: u32 = 1000;

pub(super) const SOURCE: &str = "
kernel void four(global uint *y, global const uint *x0, uint c0, uint step) {
    size_t i = get_global_id(0);
    y[i] += x0[i] + c0 + step;
}

kernel void sixteen(
    global uint *y, global const uint *x0, global const uint *x1, global const uint *x2, global const uint *x3,
    global const uint *x4, global const uint *x5, global const uint *x6,
    uint c0, uint c1, uint c2, uint c3, uint c4, uint c5, uint c6, uint step
) {
    size_t i = get_global_id(0);
    y[i] += x0[i] + x1[i] + x2[i] + x3[i] + x4[i] + x5[i] + x6[i] + c0 + c1 + c2 + c3 + c4 + c5 + c6 + step;
}
";

/// A kernel that takes an output, `inputs` buffers, as many constants, and the number of the launch.
#[derive(Clone, Copy)]
pub(super) struct Work {
    pub(super) kernel: &'static str,
    inputs: u32,
}

impl Work {
    pub(super) fn inputs(self) -> impl Iterator<Item = Vec<u32>> {
        (1..=self.inputs).map(|k| (0..ITEMS as u32).map(|i| i * k).collect())
    }

    pub(super) fn constants(self) -> Vec<u32> {
        (1..=self.inputs).collect()
    }

    pub(super) fn last_argument(self) -> u32 {
        2 * self.inputs + 1
    }

    pub(super) fn verify(self, output: &[u32], rounds: u32) -> Result<()> {
        let weight: u32 = self.constants().iter().sum();
        let round = |i| {
            (0..LAUNCHES)
                .map(|step| (i + 1) * weight + step)
                .sum::<u32>()
        };
        let expected: Vec<_> = (0..ITEMS as u32)
            .map(|i| round(i).wrapping_mul(rounds))
            .collect();
        require_equal(output, &expected)
    }
}

pub(super) fn measure(device: &Device, harness: &mut dyn Harness) -> Result<()> {
    for (kernel, inputs) in [("four", 1), ("sixteen", 7)] {
        let work = Work { kernel, inputs };
        let name = format!("launch, {} arguments", work.last_argument() + 1);
        let mut case = Case::new(name, Unit::Operations(LAUNCHES as usize));
        with_clastic(&mut case, device, work)?;
        with_raw_calls(&mut case, device, work)?;
        #[cfg(feature = "peers")]
        {
            super::peers::with_ocl(&mut case, device, work)?;
            super::peers::with_opencl3(&mut case, device, work)?;
        }
        harness.measure(case)?;
    }
    Ok(())
}

fn with_clastic(case: &mut Case, device: &Device, work: Work) -> Result<()> {
    let context = Context::new(device)?;
    let queue = Queue::new(&context)?;
    let kernel = Program::build(&context, SOURCE)?.kernel(work.kernel)?;
    let y = Buffer::<u32>::zeros(&queue, ITEMS)?;
    let x = work
        .inputs()
        .map(|x| Buffer::from_slice(&queue, &x))
        .collect::<Result<Vec<_>, _>>()?;
    let c = work.constants();
    case.add(
        "Clastic",
        (queue, y, 0),
        move |(queue, y, rounds)| {
            for step in 0..LAUNCHES {
                // SAFETY: every buffer has one element for each item.
                unsafe {
                    if let ([x0, x1, x2, x3, x4, x5, x6], [c0, c1, c2, c3, c4, c5, c6]) = (&x[..], &c[..]) {
                        #[rustfmt::skip]
                        let arguments = (&mut *y, x0, x1, x2, x3, x4, x5, x6, c0, c1, c2, c3, c4, c5, c6, &step);
                        queue.launch(&kernel, ITEMS, arguments)?;
                    } else {
                        queue.launch(&kernel, ITEMS, (&mut *y, &x[0], &c[0], &step))?;
                    }
                }
            }
            *rounds += 1;
            Ok(queue.finish()?)
        },
        move |(queue, y, rounds)| work.verify(&queue.read_vec(&*y)?, *rounds),
    );
    Ok(())
}

fn with_raw_calls(case: &mut Case, device: &Device, work: Work) -> Result<()> {
    let context = raw::Context::new(device)?;
    let y = context.buffer(&[0u32; ITEMS])?;
    let x = work
        .inputs()
        .map(|x| context.buffer(&x))
        .collect::<Result<Vec<_>>>()?;
    let constants = work.constants();
    let mut arguments: Vec<&dyn raw::Argument> = vec![&y];
    arguments.extend(x.iter().map(|x| x as &dyn raw::Argument));
    arguments.extend(constants.iter().map(|c| c as &dyn raw::Argument));
    // SAFETY: `Work` describes the kernel's parameters.
    let kernel = unsafe { context.program(SOURCE, "")?.kernel(work.kernel, &arguments) }?;
    case.add(
        "raw",
        (context.queue()?, y, x, 0),
        move |(queue, _, _, rounds)| {
            for step in 0..LAUNCHES {
                // SAFETY: the last parameter is a `uint`, and the state holds buffers of one element for each item.
                unsafe {
                    kernel.set(work.last_argument(), &step)?;
                    queue.launch(&kernel, [ITEMS], None)?;
                }
            }
            *rounds += 1;
            queue.finish()
        },
        move |(queue, y, _, rounds)| work.verify(&queue.read(y)?, *rounds),
    );
    Ok(())
}
