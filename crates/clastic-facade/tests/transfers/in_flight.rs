//! Transfers that own their host memory.

use std::pin::Pin;
use std::task::{self, Waker};
use std::time::Duration;
use std::{mem, thread};

use clastic::prelude::*;
use clastic::sys::{CL_INVALID_VALUE, CL_OUT_OF_RESOURCES};
use clastic_testkit::isolated;

use crate::fixture::*;
use crate::heap;

#[test]
fn a_transfer_gives_back_the_memory_it_was_given() -> Result<()> {
    let queue = queue()?;
    let mut buffer = Buffer::<u32>::zeros(&queue, 5)?;
    let (from, to) = (vec![7, 8], Pinned::zeros(&queue, 4)?);
    let addresses = (from.as_ptr(), to.as_ptr());
    let upload = queue.write_async(&mut buffer.slice_mut(2..4)?, from)?;
    let download = Queue::new(queue.context())?.read_async(&buffer.slice(1..)?, to)?;
    drop(buffer);
    let (to, from) = (download.wait()?, upload.wait()?);
    assert_eq!(to[..], [0, 7, 8, 0]);
    assert_eq!((from.as_ptr(), to.as_ptr()), addresses);
    Ok(())
}

#[test]
fn awaiting_is_pending_until_the_transfer_has_run() -> Result<()> {
    if simulated() {
        return Ok(());
    }
    let queue = queue()?;
    let mut buffer = Buffer::<u32>::zeros(&queue, 2)?;
    let gate = stall(&queue)?;
    let upload = queue.write_async(&mut buffer, Pinned::from_slice(&queue, &[4, 5])?)?;
    let mut download = queue.read_async(&buffer, vec![0; 2])?;
    assert!(
        Pin::new(&mut download)
            .poll(&mut task::Context::from_waker(Waker::noop()))
            .is_pending()
    );
    assert!(!upload.is_complete()?);

    let awaited = thread::spawn(|| pollster::block_on(async { (upload.await, download.await) }));
    gate.complete()?;
    let (from, to) = awaited.join().unwrap();
    assert_eq!((&from?[..], &to?[..]), (&[4, 5][..], &[4, 5][..]));
    Ok(())
}

#[test]
fn a_dropped_transfer_frees_its_memory_only_after_it_has_run() -> Result<()> {
    isolated(|kit| {
        if simulated() {
            return Ok(());
        }
        let (queue, values) = (queue()?, pattern(MIB, 0));
        let mut buffer = Buffer::<u8>::zeros(&queue, MIB)?;
        let (from, to) = (Pinned::from_slice(&queue, &values)?, vec![0; MIB]);
        let freed = heap::watch(to.as_ptr());
        let gate = stall(&queue)?;
        drop(queue.write_async(&mut buffer, from)?);
        drop(queue.read_async(&buffer, to)?);
        thread::sleep(Duration::from_millis(50));
        assert_eq!((freed(), kit.memory().pinned), (false, MIB));

        gate.complete()?;
        eventually("both are freed", || freed() && kit.memory().pinned == 0);
        assert_same(&queue.read_vec(&buffer)?, &values);
        drop((queue, buffer));
        assert_no_leaks(kit);
        Ok(())
    })
}

#[test]
fn a_forgotten_transfer_still_runs_and_keeps_its_memory() -> Result<()> {
    isolated(|_| {
        let (queue, values) = (queue()?, pattern(MIB, 0));
        let mut buffer = Buffer::<u8>::zeros(&queue, MIB)?;
        let from = values.clone();
        let freed = heap::watch(from.as_ptr());
        mem::forget(queue.write_async(&mut buffer, from)?);
        mem::forget(queue.read_async(&buffer, Pinned::zeros(&queue, MIB)?)?);
        assert_same(&queue.read_vec(&buffer)?, &values);
        assert!(!freed());
        Ok(())
    })
}

#[test]
fn a_poisoned_context_does_not_free_memory_under_a_command() -> Result<()> {
    isolated(|kit| {
        if simulated() {
            return Ok(());
        }
        let stalled = queue()?;
        let failing = Queue::new(stalled.context())?;
        let buffer = Buffer::from_slice(&stalled, &[1u8; 4096])?;
        let (waited, awaited) = (vec![0; 4096], Pinned::zeros(&stalled, 4096)?);
        let freed = heap::watch(waited.as_ptr());
        let gate = stall(&stalled)?;
        let (waited, awaited) = (
            stalled.read_async(&buffer, waited)?,
            stalled.read_async(&buffer, awaited)?,
        );

        kit.fail_command("clEnqueueWriteBuffer", 1, CL_OUT_OF_RESOURCES);
        assert!(Buffer::from_slice(&failing, &[1]).is_err());
        assert!(waited.wait().is_err() && pollster::block_on(awaited).is_err());
        assert_eq!((freed(), kit.memory().pinned), (false, 4096));
        gate.complete()?;
        eventually("both are freed", || freed() && kit.memory().pinned == 0);
        Ok(())
    })
}

#[test]
fn a_refused_or_failed_transfer_gives_the_memory_back() -> Result<()> {
    isolated(|kit| {
        let (queue, foreign) = (queue()?, queue()?);
        let mut buffer = Buffer::<u32>::zeros(&queue, 2)?;
        let refused = queue.write_async(&mut buffer, vec![1, 2, 3]).unwrap_err();
        assert!(matches!(
            refused.error,
            Error::LengthMismatch { from: 3, to: 2, .. }
        ));
        assert_eq!(refused.to_string(), refused.error.to_string());
        assert_eq!(refused.host, [1, 2, 3]);

        let refused = foreign
            .read_async(&buffer, Pinned::from_slice(&queue, &[4, 5])?)
            .unwrap_err();
        assert!(matches!(refused.error, Error::ForeignContext { .. }));
        kit.fail("clEnqueueWriteBuffer", 1, CL_INVALID_VALUE);
        let refused = queue.write_async(&mut buffer, refused.host).unwrap_err();
        assert_eq!(refused.error.code(), Some(CL_INVALID_VALUE));

        kit.fail_command("clEnqueueWriteBuffer", 1, CL_OUT_OF_RESOURCES);
        let (host, outcome) = queue
            .write_async(&mut buffer, refused.host)?
            .wait_and_keep();
        assert_eq!(outcome.unwrap_err().code(), Some(CL_OUT_OF_RESOURCES));
        assert_eq!(host[..], [4, 5]);
        Ok(())
    })
}

#[cfg(feature = "kernels")]
#[clastic::kernels]
mod gpu {
    use clastic::lang::*;

    #[kernel]
    pub fn look_up(x: &mut u32, table: &[u32]) {
        *x = table[*x as usize];
    }
}

#[cfg(feature = "kernels")]
#[test]
fn every_kind_of_read_reports_a_fault_once() -> Result<()> {
    if simulated() {
        return Ok(());
    }
    let queue = staging_queue()?;
    let reader = Queue::new(queue.context())?;
    let table = Buffer::from_slice(&queue, &[0u32])?;
    let mut buffer = Buffer::<u32>::zeros(&queue, MIB)?;
    for way in 0..5 {
        queue.fill(&mut buffer, 9)?;
        gpu::look_up::launch(&queue, 1, (&mut buffer.slice_mut(..1)?, &table))?;
        let first = buffer.slice(..1)?;
        let outcome = match way {
            0 => reader.read_async(&first, vec![0])?.wait().map(drop),
            1 => pollster::block_on(reader.read_async(&first, vec![0])?).map(drop),
            2 => reader.read_vec(&first).map(drop),
            3 => reader.read_vec(&buffer).map(drop),
            // A dropped read leaves the fault to the next.
            _ => reader
                .read_async(&first, vec![0])
                .map(drop)
                .map_err(Error::from)
                .and_then(|()| queue.finish()),
        };
        assert!(
            matches!(outcome, Err(Error::Fault { .. })),
            "{way}: {outcome:?}"
        );
        assert_eq!(reader.read_vec(&first)?, [0]);
    }
    Ok(())
}
