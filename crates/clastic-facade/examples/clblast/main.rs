//! Multiplies two matrices with CLBlast, on buffers that Clastic owns and orders.

mod sgemm;

use std::error::Error;

use clastic::{AsView, AsViewMut, Buffer, Context, Device, Queue};
use sgemm::{ClBlast, multiply_on_host};

fn main() -> Result<(), Box<dyn Error>> {
    let blas = ClBlast::load()?;
    let context = Context::new(&Device::best()?)?;
    let (transfers, compute) = (Queue::new(&context)?, Queue::new(&context)?);

    // Sums of small integers are exact in any order.
    let size @ [m, n, k] = [96, 80, 64];
    let left: Vec<f32> = (0..m * k).map(|i| (i % 7) as f32).collect();
    let right: Vec<f32> = (0..k * n).map(|i| (i % 5) as f32 - 2.0).collect();
    let a = Buffer::from_slice(&transfers, &left)?;
    let b = Buffer::from_slice(&transfers, &right)?;
    let mut c = Buffer::zeros(&transfers, m * n)?;

    // The read is on another queue, and waits for CLBlast's kernels without being told to.
    blas.multiply(&compute, size, a.as_view(), b.as_view(), c.as_view_mut())?;
    if transfers.read_vec(&c)? != multiply_on_host(size, &left, &right) {
        return Err("the product differs from the host's".into());
    }
    println!(
        "CLBlast's {m}x{n} product on {} matches the host's",
        compute.device()
    );
    Ok(())
}
