//! Discovery and info queries, on the real driver and on one that misbehaves.

mod bitfields;
mod discovery;
mod objects;
mod odd_replies;
mod partitions;
mod reading;

use clastic::prelude::*;

/// Builds and runs a kernel on `device`, and checks what it computed.
fn assert_usable(device: &Device) -> Result<()> {
    let context = Context::new(device)?;
    let queue = Queue::new(&context)?;
    let source = "kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }";
    let twice = Program::build(&context, source)?.kernel("twice")?;
    let mut x = Buffer::from_slice(&queue, &[1, 2, 3])?;
    // SAFETY: three items, three elements.
    unsafe { queue.launch(&twice, 3, (&mut x,)) }?;
    assert_eq!(queue.read_vec(&x)?, [2, 4, 6]);
    Ok(())
}

#[track_caller]
fn assert_mentions(error: &Error, parts: &[&str]) {
    let message = format!("{error:?}");
    for part in parts {
        assert!(message.contains(part), "{part} is missing from: {message}");
    }
}
