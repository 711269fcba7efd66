use clastic::prelude::*;

fn a_view_outlives_its_buffer(queue: &Queue, x: Buffer<u32>) -> Result<Vec<u32>> {
    let view = x.slice(..2)?;
    drop(x);
    queue.read_vec(&view)
}

fn a_guard_outlives_its_buffer(queue: &Queue, x: Buffer<u32>) -> Result<u32> {
    let guard = queue.map(&x)?;
    drop(x);
    Ok(guard[0])
}

fn a_slice_outlives_its_guard(queue: &Queue, x: &Buffer<u32>) -> Result<u32> {
    let guard = queue.map(x)?;
    let elements = &guard[..];
    guard.unmap()?;
    Ok(elements[0])
}

fn a_guard_is_alive_across_a_write(queue: &Queue, mut x: Buffer<u32>) -> Result<u32> {
    let guard = queue.map(&x)?;
    queue.fill(&mut x, 1)?;
    Ok(guard[0])
}

fn a_writing_guard_is_alive_across_a_read(queue: &Queue, mut x: Buffer<u32>) -> Result<()> {
    let mut guard = queue.map_mut(&mut x)?;
    guard[0] = queue.read_vec(&x)?[1];
    Ok(())
}

fn an_image_s_guard_is_alive_across_a_write(queue: &Queue, mut image: Image) -> Result<usize> {
    let guard = queue.map_image::<u8>(&image)?;
    queue.fill_image(&mut image, [0.0; 4])?;
    Ok(guard.rows().count())
}

fn a_copy_overlaps_itself(queue: &Queue, mut x: Buffer<u32>) -> Result<()> {
    queue.copy(&x.slice(..2)?, &mut x.slice_mut(1..3)?)
}

fn memory_is_used_during_its_transfer(queue: &Queue, x: &Buffer<u32>, to: Vec<u32>) -> u32 {
    std::mem::forget(queue.read_async(x, to));
    to[0]
}

fn a_host_array_is_borrowed_across_a_run(
    queue: &Queue,
    mut plan: Plan,
    array: &clastic::HostArray<u32>,
) -> Result<u32> {
    let elements = plan.host().get(array)?;
    plan.run(queue)?;
    Ok(elements[0])
}

fn a_body_records_around_itself(mut graph: Graph) -> Result<clastic::Node> {
    graph.repeat(2, |_| graph.empty())
}

fn a_native_kernel_keeps_its_slice(queue: &Queue, x: &Buffer<u32>) {
    let _ = queue.launch_native(x, |elements| elements);
}

fn main() {}
