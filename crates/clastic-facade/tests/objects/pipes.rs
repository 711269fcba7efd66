//! Pipes.

use clastic::*;
use clastic_testkit::isolated;

use crate::{across_queues, assert_refused, queue, supported};

#[test]
fn packets_pass_from_one_kernel_to_another() -> Result<()> {
    let queue = queue()?;
    let Some(mut pipe) = supported(Pipe::<i32>::new(queue.context(), 8))? else {
        return Ok(());
    };
    assert_eq!(
        (pipe.packet_size()?, pipe.max_packets()?, pipe.mem_type()?),
        (4, 8, MemObjectType::PIPE)
    );
    let source = "
        kernel void produce(write_only pipe int p) { int square = get_global_id(0) * get_global_id(0); write_pipe(p, &square); }
        kernel void consume(global int *sum, read_only pipe int p) { for (int x; read_pipe(p, &x) == 0;) *sum += x; }";
    let standard = BuildOption::Standard(
        queue
            .device()
            .version()?
            .clamp(Version::new(2, 0), Version::new(3, 0)),
    );
    let program = Program::builder(queue.context())
        .source(source)
        .option(standard)
        .build()?;
    let (produce, consume) = (program.kernel("produce")?, program.kernel("consume")?);
    let mut sum = Buffer::<i32>::zeros(&queue, 1)?;
    across_queues(
        &queue,
        &mut pipe,
        // SAFETY: the kernel touches only the pipe.
        |held, pipe| unsafe { held.launch(&produce, 5, (pipe,)) },
        // SAFETY: one item, one element.
        |pipe| unsafe { queue.launch(&consume, 1, (&mut sum, pipe)) },
    )?;
    assert_eq!(queue.read_vec(&sum)?, [30]);

    // SAFETY: the pipe is live and idle.
    let wrapped = unsafe { Pipe::<i32>::from_raw(queue.context(), pipe.as_raw()) }?;
    assert_eq!(wrapped.max_packets()?, 8);
    // SAFETY: as above.
    let narrow = unsafe { Pipe::<u8>::from_raw(queue.context(), pipe.as_raw()) };
    assert_refused(narrow, &["4 bytes", "u8"]);
    // SAFETY: the launch is refused.
    assert_refused(unsafe { queue.launch(&produce, 1, (&mut sum,)) }, &["`p`"]);
    Ok(())
}

#[test]
fn an_impossible_pipe_never_reaches_the_driver() -> Result<()> {
    isolated(|kit| {
        kit.reply(sys::CL_DEVICE_VERSION, "OpenCL 3.0\0");
        kit.reply(sys::CL_DEVICE_PIPE_SUPPORT, 0u32.to_ne_bytes());
        let context = Context::new(&Device::best()?)?;
        assert!(matches!(
            Pipe::<u32>::new(&context, 1),
            Err(Error::Unsupported { .. })
        ));

        kit.reply(sys::CL_DEVICE_PIPE_SUPPORT, 1u32.to_ne_bytes());
        kit.reply(sys::CL_DEVICE_PIPE_MAX_PACKET_SIZE, 16u32.to_ne_bytes());
        assert_refused(Pipe::<Int8>::new(&context, 1), &["32 bytes", "1 to 16"]);
        assert_refused(Pipe::<[u8; 0]>::new(&context, 1), &["0 bytes"]);
        assert_refused(Pipe::<u32>::new(&context, 0), &["not 0"]);
        assert_refused(Pipe::<u32>::new(&context, usize::MAX), &["it can hold"]);
        assert_eq!(kit.calls().of("clCreatePipe"), 0);
        Ok(())
    })
}
