//! Transfers that the driver refuses or fails halfway.

use clastic::prelude::*;
use clastic::sys::{CL_INVALID_VALUE, CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_RESOURCES};
use clastic_testkit::isolated;

use crate::automatic::queue_on;
use crate::fixture::*;

/// Eight chunks.
const LEN: usize = 4 * MIB;

#[test]
fn a_write_refused_halfway_shows_no_old_data_and_leaks_nothing() -> Result<()> {
    isolated(|kit| {
        if simulated() {
            return Ok(());
        }
        let queue = staging_queue()?;
        let (old, new) = (vec![0xaau8; LEN], vec![0x55; LEN]);
        for chunk in [1, 4, 8] {
            drop(Buffer::from_slice(&queue, &old)?);
            let hits = queue.context().pool().stats().hits;
            let mut buffer = Buffer::<u8>::zeros(&queue, LEN)?;
            assert_eq!(queue.context().pool().stats().hits, hits + 1);

            kit.fail("clEnqueueWriteBuffer", chunk, CL_INVALID_VALUE);
            assert_eq!(
                queue.write(&mut buffer, &new).unwrap_err().code(),
                Some(CL_INVALID_VALUE)
            );
            assert!(!queue.read_vec(&buffer)?.contains(&0xaa));
            queue.write(&mut buffer, &new)?;
            assert_same(&queue.read_vec(&buffer)?, &new);
        }
        assert_eq!(
            kit.peak_memory().pinned,
            32 * MIB,
            "the one ring served again"
        );
        drop(queue);
        assert_no_leaks(kit);
        Ok(())
    })
}

#[test]
fn a_chunk_that_fails_on_the_device_is_an_error_and_is_not_shown() -> Result<()> {
    isolated(|kit| {
        if simulated() {
            return Ok(());
        }
        for (function, chunk) in [
            ("clEnqueueWriteBuffer", 3),
            ("clEnqueueWriteBuffer", 8),
            ("clEnqueueReadBuffer", 3),
            ("clEnqueueReadBuffer", 8),
        ] {
            let queue = staging_queue()?;
            // This leaves other data in all of the ring.
            drop(Buffer::from_slice(&queue, &vec![0xaau8; 32 * MIB])?);
            let (mut buffer, mut to) = (Buffer::<u8>::zeros(&queue, LEN)?, vec![0; LEN]);
            kit.fail_command(function, chunk, CL_OUT_OF_RESOURCES);
            let outcome = queue
                .write(&mut buffer, &vec![0x55; LEN])
                .and_then(|()| queue.read(&buffer, &mut to));
            assert!(
                matches!(
                    outcome,
                    Err(Error::CommandFailed {
                        code: CL_OUT_OF_RESOURCES,
                        ..
                    })
                ),
                "{outcome:?}"
            );
            assert!(!to.contains(&0xaa));
            assert!(queue.read_vec(&buffer).is_err());
            drop((queue, buffer));
            assert_no_leaks(kit);
        }
        Ok(())
    })
}

#[test]
fn a_small_read_that_fails_on_the_device_is_an_error() -> Result<()> {
    isolated(|kit| {
        if simulated() {
            return Ok(());
        }
        for queue in [
            queue_on(kit, true)?,
            staging_queue()?,
            queue_on(kit, false)?,
        ] {
            let (buffer, mut to) = (Buffer::from_slice(&queue, &[7u32])?, [1]);
            queue.read_vec(&buffer)?;
            kit.fail_command("clEnqueueReadBuffer", 1, CL_OUT_OF_RESOURCES);
            assert_eq!(
                queue.read(&buffer, &mut to).unwrap_err().code(),
                Some(CL_OUT_OF_RESOURCES)
            );
            assert_eq!(to, [1]);
        }
        Ok(())
    })
}

#[test]
fn whichever_call_is_refused_the_result_is_right_or_an_error() -> Result<()> {
    isolated(|kit| {
        if simulated() {
            return Ok(());
        }
        let values = pattern(2 * MIB + 1, 0);
        let queue = staging_queue()?;
        let work = || -> Result<Vec<u8>> {
            let mut buffer = Buffer::from_slice(&queue, &values)?;
            let start = Pinned::from_slice(&queue, &queue.read_vec(&buffer.slice(..9)?)?)?;
            queue
                .write_async(&mut buffer.slice_mut(..9)?, start)?
                .wait()?;
            queue.read_vec(&buffer)
        };
        let pinning = [
            "clCreateCommandQueue",
            "clCreateCommandQueueWithProperties",
            "clCreateBuffer",
            "clEnqueueMapBuffer",
        ];
        let moving = [
            "clEnqueueMarkerWithWaitList",
            "clEnqueueWriteBuffer",
            "clEnqueueReadBuffer",
            "clFlush",
            "clWaitForEvents",
            "clGetEventInfo",
            "clRetainEvent",
        ];
        let mut errors = 0;
        for function in pinning.into_iter().chain(moving) {
            // Polling makes the number of some calls open-ended.
            for nth in 1..=12 {
                kit.fail(function, nth, CL_INVALID_VALUE);
                let outcome = work();
                let struck = !kit.take_faults().is_empty();
                match outcome {
                    Ok(read) => assert_same(&read, &values),
                    Err(error) => {
                        assert_eq!(error.code(), Some(CL_INVALID_VALUE), "{function} {nth}");
                        errors += 1;
                    }
                }
                if pinning.contains(&function) {
                    queue.context().staging().trim();
                }
                queue.context().pool().trim();
                if !struck {
                    break;
                }
            }
        }
        assert!(errors >= 30, "{errors}");
        drop(queue);
        assert_no_leaks(kit);
        Ok(())
    })
}

#[test]
fn a_transfer_that_cannot_pin_goes_directly() -> Result<()> {
    isolated(|kit| {
        if simulated() {
            return Ok(());
        }
        let (queue, values) = (staging_queue()?, pattern(LEN, 0));
        kit.limit_memory(2 * LEN);
        assert_same(
            &queue.read_vec(&Buffer::from_slice(&queue, &values)?)?,
            &values,
        );
        assert_eq!(
            (staged(&queue), queue.context().staging().stats().bytes),
            (0, 0)
        );
        Ok(())
    })
}

#[test]
fn a_staged_write_that_runs_out_of_memory_trims_the_pool_and_starts_again() -> Result<()> {
    isolated(|kit| {
        if simulated() {
            return Ok(());
        }
        let (queue, values) = (staging_queue()?, pattern(LEN, 0));
        drop(Buffer::<u8>::zeros(&queue, KIB)?);
        kit.fail("clEnqueueWriteBuffer", 2, CL_MEM_OBJECT_ALLOCATION_FAILURE);
        let buffer = Buffer::from_slice(&queue, &values)?;
        assert_eq!(
            (
                kit.take_faults().len(),
                queue.context().pool().stats().bytes
            ),
            (1, 0)
        );
        assert_same(&queue.read_vec(&buffer)?, &values);
        Ok(())
    })
}
