use clastic::prelude::*;
use clastic::{HostMemory, KernelArg, KernelLaunchArgs, View};

struct Own;

impl AsView for Own {
    type Element = u32;

    fn as_view(&self) -> View<'_, u32> {
        unimplemented!()
    }
}

impl HostMemory for Own {}

impl KernelArg for Own {}

impl KernelLaunchArgs<'_> for Own {}

fn main() {}
