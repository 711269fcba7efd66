//! The steady launches, in `ocl` and `opencl3`.

use std::ptr::null;

use anyhow::Result;
use clastic::Device;
use opencl3::memory::ClMem;

use super::steady::{ITEMS, LAUNCHES, SOURCE, Work};
use crate::case::Case;
use crate::peers::{Ocl, Opencl3};

pub(super) fn with_ocl(case: &mut Case, device: &Device, work: Work) -> Result<()> {
    let peer = Ocl::new(device)?;
    let program = peer.program(SOURCE)?;
    let y = peer.buffer(&[0u32; ITEMS])?;
    let x = work
        .inputs()
        .map(|x| peer.buffer(&x))
        .collect::<Result<Vec<_>>>()?;
    let mut builder = ocl::Kernel::builder();
    builder
        .program(&program)
        .name(work.kernel)
        .queue(peer.queue.clone())
        .global_work_size(ITEMS)
        .arg(&y);
    for x in &x {
        builder.arg(x);
    }
    for constant in work.constants() {
        builder.arg(constant);
    }
    let kernel = builder.arg(0u32).build()?;
    case.add(
        "ocl",
        (peer, y, 0),
        move |(peer, _, rounds)| {
            for step in 0..LAUNCHES {
                kernel.set_arg(work.last_argument(), step)?;
                // SAFETY: the kernel retains its buffers, which have one element for each item.
                unsafe { kernel.enq() }?;
            }
            *rounds += 1;
            Ok(peer.queue.finish()?)
        },
        move |(peer, y, rounds)| work.verify(&peer.read(y)?, *rounds),
    );
    Ok(())
}

/// This avoids `ExecuteKernel`, which sets every argument each time. No call of `opencl3` avoids the event.
pub(super) fn with_opencl3(case: &mut Case, device: &Device, work: Work) -> Result<()> {
    let peer = Opencl3::new(device)?;
    let kernel = opencl3::kernel::Kernel::create(&peer.program(SOURCE)?, work.kernel)?;
    let mut buffers = vec![peer.buffer(&[0u32; ITEMS])?];
    for x in work.inputs() {
        buffers.push(peer.buffer(&x)?);
    }
    for (index, buffer) in (0..).zip(&buffers) {
        // SAFETY: the first parameters are the buffers.
        unsafe { kernel.set_arg(index, &buffer.get()) }?;
    }
    for (index, constant) in (buffers.len() as u32..).zip(work.constants()) {
        // SAFETY: the constants follow them.
        unsafe { kernel.set_arg(index, &constant) }?;
    }
    case.add(
        "opencl3",
        (peer, buffers, 0),
        move |(peer, _, rounds)| {
            for step in 0..LAUNCHES {
                // SAFETY: the last parameter is a `uint`, and the state holds buffers of one element for each item.
                unsafe {
                    kernel.set_arg(work.last_argument(), &step)?;
                    peer.queue.enqueue_nd_range_kernel(
                        kernel.get(),
                        1,
                        null(),
                        &ITEMS,
                        null(),
                        &[],
                    )?;
                }
            }
            *rounds += 1;
            Ok(peer.queue.finish()?)
        },
        move |(peer, buffers, rounds)| work.verify(&peer.read(&buffers[0], ITEMS)?, *rounds),
    );
    Ok(())
}
