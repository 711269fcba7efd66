use clastic::prelude::*;

fn a_shared_view_is_written(queue: &Queue, x: &Buffer<u32>) -> Result<()> {
    queue.fill(&mut x.slice(..)?, 1)
}

fn a_reading_guard_is_written(queue: &Queue, x: &Buffer<u32>) -> Result<()> {
    queue.map(x)?[0] = 1;
    Ok(())
}

fn a_transfer_borrows_its_memory(queue: &Queue, x: &Buffer<u32>, to: &'static mut [u32]) {
    let _ = queue.read_async(x, to);
}

fn a_writable_view_is_cloned(view: clastic::ViewMut<'_, u32>) {
    let _ = view.clone();
}

fn main() {}
