use clastic::prelude::*;

#[clastic::kernels]
mod gpu {
    #[kernel]
    pub fn first(y: &mut f32, x: &[f32]) {
        *y = x[0];
    }
}

fn in_place(queue: &Queue, mut y: Buffer<f32>) -> Result<()> {
    gpu::first::launch(queue, 1, (&mut y, &y))
}

fn main() {}
