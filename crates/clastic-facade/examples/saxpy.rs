//! `y += a * x` twice: with a kernel in OpenCL C, and with the same one in Rust.

use clastic::prelude::*;

const SOURCE: &str = "
kernel void saxpy(global float *y, global const float *x, float a) {
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}";

#[clastic::kernels]
mod gpu {
    #[kernel]
    pub fn saxpy(y: &mut f32, x: &f32, a: f32) {
        *y += a * *x;
    }
}

fn main() -> Result<()> {
    let device = Device::best()?;
    let queue = Queue::new(&Context::new(&device)?)?;
    let x = Buffer::from_slice(&queue, &[1.0f32, 2.0, 3.0])?;
    let mut y = Buffer::<f32>::zeros(&queue, x.len())?;

    let saxpy = Program::build(queue.context(), SOURCE)?.kernel("saxpy")?;
    // SAFETY: one item for each element of both buffers.
    unsafe { queue.launch(&saxpy, x.len(), (&mut y, &x, &10.0f32))? };
    gpu::saxpy::launch(&queue, x.len(), (&mut y, &x, &0.5f32))?;

    let y = queue.read_vec(&y)?;
    assert_eq!(y, [10.5, 21.0, 31.5]);
    println!("{y:?} on {device}");
    Ok(())
}
