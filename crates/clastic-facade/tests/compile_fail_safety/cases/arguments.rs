use clastic::prelude::*;

unsafe fn a_size_is_an_argument(queue: &Queue, kernel: &Kernel, len: usize) -> Result<()> {
    unsafe { queue.launch(kernel, 1, (&len,)) }
}

fn bytes_are_seen_as_bools(x: &Buffer<u8>) {
    let _ = x.cast::<bool>();
}

fn main() {}
