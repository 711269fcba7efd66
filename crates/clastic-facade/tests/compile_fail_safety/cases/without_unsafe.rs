use clastic::prelude::*;

fn opencl_c_is_launched(on: &impl Launch, kernel: &Kernel) {
    let _ = on.launch(kernel, 1, ());
}

fn a_launch_is_resized(plan: &mut Plan, node: clastic::Node) {
    let _ = plan.set_config(node, 1 << 20);
}

fn a_buffer_is_left_unfilled(queue: &Queue) {
    let _ = Buffer::<u32>::uninit(queue, 1);
}

fn a_handle_is_wrapped(context: &Context) {
    let _ = Buffer::<u32>::from_raw(context, std::ptr::null_mut());
}

fn a_binary_is_loaded(context: &Context) {
    let _ = Program::builder(context).binaries(&[b"anything"]);
}

fn main() {}
