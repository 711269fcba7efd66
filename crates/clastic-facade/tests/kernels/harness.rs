//! Running one kernel on the device and on the host.

use std::fmt::Debug;

use clastic::prelude::*;

pub fn queue() -> Result<Queue> {
    Queue::new(&Context::new(&Device::best()?)?)
}

/// Says so when the device has no `f64`.
pub fn has_f64() -> Result<bool> {
    let has = Device::best()?.has_extension("cl_khr_fp64")?;
    if !has {
        eprintln!("skipped: the device has no f64");
    }
    Ok(has)
}

/// Every pair of `values`; on the simulator, which is slow, at most 40 of them.
pub fn pairs<T: Copy>(values: &[T]) -> Vec<[T; 2]> {
    let all = values
        .iter()
        .flat_map(|&a| values.iter().map(move |&b| [a, b]));
    let count = values.len().pow(2);
    if count > 40 && is_on("Oclgrind") {
        eprintln!("Oclgrind runs only a sample of the {count} pairs");
        return all.step_by(count.div_ceil(40)).collect();
    }
    all.collect()
}

pub fn is_on(device: &str) -> bool {
    let name = Device::best().and_then(|device| device.name());
    name.is_ok_and(|name| name.contains(device))
}

/// The device's output for each input.
pub fn run<I: DeviceCopy, O: DeviceCopy>(
    inputs: &[I],
    launch: impl FnOnce(&Queue, &mut Buffer<O>, &Buffer<I>) -> Result<()>,
) -> Result<Vec<O>> {
    let queue = queue()?;
    let mut outputs = Buffer::zeros(&queue, inputs.len())?;
    launch(&queue, &mut outputs, &Buffer::from_slice(&queue, inputs)?)?;
    queue.read_vec(&outputs)
}

/// Compares each slot of each output with the host's.
#[track_caller]
pub fn compare<I: Debug, T: Copy + Default + Debug, const N: usize>(
    inputs: &[I],
    found: &[[T; N]],
    host: impl Fn(&mut [T; N], &I),
    same: impl Fn(T, T) -> bool,
) {
    assert!(!inputs.is_empty() && inputs.len() == found.len());
    for (input, found) in inputs.iter().zip(found) {
        let mut wanted = [T::default(); N];
        host(&mut wanted, input);
        for (slot, (&found, wanted)) in found.iter().zip(wanted).enumerate() {
            assert!(
                same(found, wanted),
                "slot {slot} for {input:?}: the device gives {found:?}, the host {wanted:?}"
            );
        }
    }
}

/// Checks that a kernel `(out: &mut [T; N], input: &I)` gives on the device what it gives on the host.
macro_rules! agree {
    ($($kernel:ident)::+, $inputs:expr) => {
        agree!($($kernel)::+, $inputs, |found, wanted| found == wanted)
    };
    ($($kernel:ident)::+, $inputs:expr, $same:expr) => {{
        let inputs = &$inputs[..];
        let found = $crate::harness::run(inputs, |queue, out, input| $($kernel)::+::launch(queue, inputs.len(), (out, input)))?;
        $crate::harness::compare(inputs, &found, $($kernel)::+, $same);
    }};
}
pub(crate) use agree;
