//! A launch of a prime size, which a driver can only split into groups of one.

use anyhow::Result;
use clastic::{Buffer, Context, Device, Launch, LaunchConfig, Program, Queue};

use crate::case::{Case, Harness, Unit, require_equal};
use crate::raw;
use crate::suites::scaled;

const ITEMS: usize = 1_000_003;

const SOURCE: &str = "
kernel void count(global uint *y, uint n) {
    size_t i = get_global_id(0);
    if (i < n) y[i] += 1;
}
";

pub(super) fn measure(device: &Device, harness: &mut dyn Harness) -> Result<()> {
    let launches: u32 = scaled(device, 300, 10);
    let verify =
        |output: &[u32], rounds: u32| require_equal(output, &vec![rounds * launches; ITEMS]);
    let context = Context::new(device)?;
    let queue = Queue::new(&context)?;
    let kernel = Program::build(&context, SOURCE)?.kernel("count")?;
    let raw_context = raw::Context::new(device)?;
    let (raw_queue, raw_program) = (&raw_context.queue()?, raw_context.program(SOURCE, "")?);

    let mut case = Case::new("1,000,003 items", Unit::Operations(launches as usize));
    case.add(
        "Clastic, `covering`",
        (Buffer::<u32>::zeros(&queue, ITEMS)?, 0),
        |(y, rounds)| {
            for _ in 0..launches {
                // SAFETY: the kernel stays below its second argument, the buffer's length.
                unsafe {
                    queue.launch(
                        &kernel,
                        LaunchConfig::covering(ITEMS),
                        (&mut *y, &(ITEMS as u32)),
                    )
                }?;
            }
            *rounds += 1;
            Ok(queue.finish()?)
        },
        |(y, rounds)| verify(&queue.read_vec(&*y)?, *rounds),
    );
    let widest = device.max_work_group_size()?.min(256);
    for (name, group) in [
        ("raw, the driver's group size", None),
        ("raw, padded by hand", Some(widest)),
    ] {
        let y = raw_context.buffer(&vec![0u32; ITEMS])?;
        // SAFETY: the kernel takes a buffer and a `uint`.
        let kernel = unsafe { raw_program.kernel("count", &[&y, &(ITEMS as u32)]) }?;
        let size = ITEMS.next_multiple_of(group.unwrap_or(1));
        case.add(
            name,
            (y, 0),
            move |(_, rounds)| {
                for _ in 0..launches {
                    // SAFETY: the kernel stays below its second argument, the length of the buffer in the state.
                    unsafe { raw_queue.launch(&kernel, [size], group.map(|group| [group])) }?;
                }
                *rounds += 1;
                raw_queue.finish()
            },
            move |(y, rounds)| verify(&raw_queue.read(y)?, *rounds),
        );
    }
    harness.measure(case)
}
