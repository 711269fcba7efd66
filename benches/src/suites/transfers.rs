//! Moving memory between the host and the device.

use anyhow::Result;
use clastic::{Buffer, Context, Device, Queue};

use crate::case::{Case, Harness, Unit, require_equal};
use crate::raw;

pub(super) fn run(device: &Device, harness: &mut dyn Harness) -> Result<()> {
    let data: Vec<u32> = (0..1 << 22).collect();
    let verify = |read: &mut Vec<u32>| require_equal(read, &data);
    let queue = Queue::new(&Context::new(device)?)?;
    let buffer = Buffer::from_slice(&queue, &data)?;
    let raw_context = raw::Context::new(device)?;
    let (raw_queue, raw_buffer) = (raw_context.queue()?, raw_context.buffer(&data)?);

    let mut case = Case::new(
        "read 16 MiB into a new Vec",
        Unit::Bytes(size_of_val(&data[..])),
    );
    case.add(
        "Clastic",
        Vec::new(),
        |read| Ok(queue.read_vec(&buffer).map(|data| *read = data)?),
        verify,
    );
    case.add(
        "raw",
        Vec::new(),
        |read| raw_queue.read(&raw_buffer).map(|data| *read = data),
        verify,
    );
    harness.measure(case)
}
