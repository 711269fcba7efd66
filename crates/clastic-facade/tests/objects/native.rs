//! Rust closures as commands.

use std::sync::Arc;

use clastic::*;
use clastic_testkit::isolated;

use crate::{across_queues, assert_refused, queue, supported};

#[test]
fn a_closure_gets_its_views_as_slices_and_returns_a_value() -> Result<()> {
    let queue = queue()?;
    let input = Buffer::from_slice(&queue, &[1u8, 2, 3])?;
    let mut output = Buffer::<u32>::zeros(&queue, 5)?;
    let (mut low, mut high) = output.split_at_mut(2)?;
    let empty = Buffer::<f64>::zeros(&queue, 0)?;
    let run = queue.launch_native(
        (&input.slice(1..)?, (&mut low, &mut high), &empty),
        |(input, (low, high), empty)| {
            low[1] = input[0].into();
            high[0] += u32::from(input[1]);
            [input.len(), low.len(), high.len(), empty.len()]
        },
    );
    let Some(run) = supported(run)? else {
        return Ok(());
    };
    assert_eq!(queue.read_vec(&output)?, [0, 2, 3, 0, 0]);
    assert_eq!(run.wait()?, [2, 2, 3, 0]);
    assert_eq!(pollster::block_on(queue.launch_native((), |()| 7)?)?, 7);
    Ok(())
}

#[test]
fn each_slice_is_its_own_buffer_s_in_any_order() -> Result<()> {
    let queue = Queue::builder(queue()?.context()).profiling(true).build()?;
    let buffers = (0..4)
        .map(|value| Buffer::from_slice(&queue, &[value; 3]))
        .collect::<Result<Vec<Buffer<u8>>>>()?;
    for order in [[0, 1, 2, 3], [3, 2, 1, 0], [2, 0, 2, 1]] {
        let [a, b, c, d] = order.map(|index: u8| &buffers[usize::from(index)]);
        let run = queue.launch_native((a, b, c, d), |(a, b, c, d)| [a[2], b[2], c[2], d[2]]);
        let Some(run) = supported(run)? else {
            return Ok(());
        };
        assert_eq!(run.wait()?, order);
    }
    let profile = queue.take_profile()?;
    assert_eq!(
        profile
            .commands()
            .iter()
            .filter(|command| command.name() == "native kernel")
            .count(),
        3
    );
    Ok(())
}

#[test]
fn it_is_ordered_against_other_queues() -> Result<()> {
    let queue = queue()?;
    let mut x = Buffer::<u32>::zeros(&queue, 4)?;
    let sum = |x: &Buffer<u32>| {
        supported(
            queue
                .launch_native(x, |x| x.iter().sum::<u32>())
                .and_then(NativeRun::wait),
        )
    };
    if let Some(sum) = across_queues(&queue, &mut x, |held, x| held.fill(x, 5), sum)? {
        assert_eq!(sum, 20);
    }
    Ok(())
}

#[test]
fn a_panic_is_an_error_and_the_queue_goes_on() -> Result<()> {
    let queue = queue()?;
    let mut x = Buffer::<u32>::zeros(&queue, 2)?;
    let run = queue.launch_native(&mut x, |x| (1..=x.len()).for_each(|i| x[i] = 1));
    let Some(run) = supported(run)? else {
        return Ok(());
    };
    assert_refused(run.wait(), &["panicked", "index out of bounds"]);
    assert_eq!(queue.read_vec(&x)?, [0, 1]);
    Ok(())
}

#[test]
fn a_refused_closure_is_dropped_unrun() -> Result<()> {
    isolated(|kit| {
        let queue = queue()?;
        let captured = Arc::new(());
        let launch = || {
            let captured = captured.clone();
            queue.launch_native((), move |()| std::mem::forget(captured))
        };
        kit.reply(
            sys::CL_DEVICE_EXECUTION_CAPABILITIES,
            sys::CL_EXEC_KERNEL.to_ne_bytes(),
        );
        assert_refused(launch(), &["unsupported", "EXEC_NATIVE_KERNEL"]);
        assert_eq!(kit.calls().of("clEnqueueNativeKernel"), 0);

        kit.reply(
            sys::CL_DEVICE_EXECUTION_CAPABILITIES,
            sys::CL_EXEC_NATIVE_KERNEL.to_ne_bytes(),
        );
        kit.fail("clEnqueueNativeKernel", 1, sys::CL_INVALID_OPERATION);
        assert_refused(launch(), &["CL_INVALID_OPERATION"]);
        assert_eq!(Arc::strong_count(&captured), 1);
        Ok(())
    })
}
