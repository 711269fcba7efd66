//! Counts, faults and rewritten replies.

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::mpsc;
use std::time::Duration;

use clastic_sys::*;
use clastic_testkit::{ExtraPlatform, Isolation, Kind, MemoryUse, count_allocations, isolated};

use crate::raw::{Session, cl, first_device, platforms};

#[test]
fn every_core_function_is_exported() {
    isolated(|_| {
        let library = format!("{:?}", library().unwrap());
        assert!(
            library.contains("clastic_testkit") && library.contains("missing: []"),
            "{library}"
        );
    });
}

#[test]
fn newer_symbols_can_be_hidden() {
    Isolation::new().only_1_2_symbols().run(|kit| {
        let library = library().unwrap();
        assert!(library.clSVMAlloc.is_none() && library.clCloneKernel.is_none());
        assert!(
            library.clCreateBufferWithProperties.is_none() && library.clEnqueueFillBuffer.is_some()
        );
        let _session = Session::new();
        assert_eq!(kit.live(Kind::Queue), 1);
    });
}

#[test]
fn calls_events_and_handles_are_counted() {
    isolated(|kit| {
        let session = Session::new();
        let buffer = session.buffer(0, 8).unwrap();
        kit.take_calls();
        let (allocations, (byte, event)) = count_allocations(|| {
            session.fill(buffer, 7);
            session.read(buffer)
        });
        assert_eq!((allocations, byte), (0, 7));
        let calls = kit.take_calls();
        assert_eq!(
            calls.list(),
            [("clEnqueueFillBuffer", 1), ("clEnqueueReadBuffer", 1)]
        );
        assert_eq!((calls.total(), calls.events(), calls.queries()), (2, 1, 0));

        cl!(clRetainMemObject(buffer));
        cl!(clReleaseMemObject(buffer));
        assert_eq!((kit.live(Kind::Memory), kit.live(Kind::Event)), (1, 1));
        cl!(clReleaseMemObject(buffer));
        cl!(clReleaseEvent(event));
        drop(session);
        assert!(kit.live_handles().is_empty());
        assert_eq!(kit.stray_releases(), 0);
    });
}

#[test]
fn the_chosen_call_fails_once() {
    isolated(|kit| {
        let session = Session::new();
        kit.fail("clCreateBuffer", 2, CL_OUT_OF_RESOURCES);
        let errors = [(); 3].map(|()| session.buffer(0, 8).err());
        assert_eq!(errors, [None, Some(CL_OUT_OF_RESOURCES), None]);

        kit.fail_any(2, CL_OUT_OF_HOST_MEMORY);
        assert_eq!(
            cl!(clReleaseMemObject(session.buffer(0, 8).unwrap())),
            CL_SUCCESS
        );
        assert_eq!(cl!(clFlush(session.queue)), CL_OUT_OF_HOST_MEMORY);
        assert_eq!(kit.take_faults(), ["clCreateBuffer", "clFlush"]);
    });
}

#[test]
fn memory_runs_out_at_the_budget() {
    isolated(|kit| {
        let session = Session::new();
        kit.limit_memory(3072);
        let pinned = session.buffer(CL_MEM_ALLOC_HOST_PTR, 2048).unwrap();
        session.buffer(0, 1024).unwrap();
        assert_eq!(
            session.buffer(0, 1024),
            Err(CL_MEM_OBJECT_ALLOCATION_FAILURE)
        );
        cl!(clReleaseMemObject(pinned));
        session.buffer(0, 1024).unwrap();
        assert_eq!(
            kit.memory(),
            MemoryUse {
                total: 2048,
                pinned: 0
            }
        );
        assert_eq!(
            kit.peak_memory(),
            MemoryUse {
                total: 3072,
                pinned: 2048
            }
        );
    });
}

#[test]
fn replies_can_be_replaced() {
    isolated(|kit| {
        let session = Session::new();
        let name = session.device_info(CL_DEVICE_NAME).unwrap();
        kit.rewrite_info(CL_DEVICE_NAME, |_, reply| Ok([reply?, vec![0]].concat()));
        assert_eq!(
            session.device_info(CL_DEVICE_NAME),
            Ok([&name[..], &[0]].concat())
        );
        kit.reply(CL_DEVICE_NAME, b"\xff");
        assert_eq!(session.device_info(CL_DEVICE_NAME), Ok(vec![0xff]));
        kit.reply(CL_DEVICE_NAME, [b'x'; 1025]);
        assert_eq!(session.device_info(CL_DEVICE_NAME), Err(CL_INVALID_VALUE));
        kit.fail_info(CL_DEVICE_NAME, CL_INVALID_DEVICE);
        assert_eq!(session.device_info(CL_DEVICE_NAME), Err(CL_INVALID_DEVICE));
        kit.restore_info(CL_DEVICE_NAME);
        assert_eq!(session.device_info(CL_DEVICE_NAME), Ok(name));
    });
}

#[test]
fn platforms_and_formats_can_be_added() {
    isolated(|kit| {
        let real = platforms();
        kit.add_platform(ExtraPlatform::Failing);
        kit.add_platform(ExtraPlatform::Empty);
        let all = platforms();
        assert_eq!(all[2..], real);
        assert_eq!(first_device(all[0]), Err(CL_OUT_OF_HOST_MEMORY));
        assert_eq!(first_device(all[1]), Err(CL_DEVICE_NOT_FOUND));

        let session = Session::new();
        kit.add_image_format(0x410E, CL_UNORM_INT8);
        let (mut formats, mut count) = ([[0u32; 2]; 512], 0);
        let (list, kind) = (formats.as_mut_ptr().cast(), CL_MEM_OBJECT_IMAGE2D);
        cl!(clGetSupportedImageFormats(
            session.context,
            CL_MEM_READ_ONLY,
            kind,
            512,
            list,
            &mut count
        ));
        assert_eq!(formats[count as usize - 1], [0x410E, CL_UNORM_INT8]);

        kit.hide_real_platforms();
        assert_eq!(platforms(), all[..2]);
    });
}

#[test]
fn a_failed_command_shows_only_in_events() {
    unsafe extern "C" fn report(_: cl_event, status: cl_int, sender: *mut c_void) {
        // SAFETY: the test passes a leaked sender.
        _ = unsafe { &*sender.cast::<mpsc::Sender<cl_int>>() }.send(status);
    }

    isolated(|kit| {
        let session = Session::new();
        let buffer = session.buffer(0, 8).unwrap();
        session.fill(buffer, 7);
        kit.fail_command("clEnqueueFillBuffer", 1, CL_OUT_OF_RESOURCES);
        assert_eq!(session.fill(buffer, 9), CL_SUCCESS);
        let (byte, event) = session.read(buffer);
        assert_eq!(byte, 0);
        assert_eq!(
            cl!(clWaitForEvents(1, &event)),
            CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
        );
        let mut status = 0;
        let value = (&raw mut status).cast();
        cl!(clGetEventInfo(
            event,
            CL_EVENT_COMMAND_EXECUTION_STATUS,
            4,
            value,
            null_mut()
        ));
        assert_eq!(CL_OUT_OF_RESOURCES, status);

        // Oclgrind calls back only for commands that have yet to run.
        let mut event = null_mut();
        cl!(clEnqueueMarkerWithWaitList(
            session.queue,
            0,
            null(),
            &mut event
        ));
        let (sender, statuses) = mpsc::channel::<cl_int>();
        let sender = Box::into_raw(Box::new(sender)).cast();
        for swallow in [true, false] {
            kit.swallow_callbacks(swallow);
            assert_eq!(
                cl!(clSetEventCallback(event, CL_COMPLETE, Some(report), sender)),
                CL_SUCCESS
            );
        }
        cl!(clFinish(session.queue));
        assert_eq!(
            statuses.recv_timeout(Duration::from_secs(60)),
            Ok(CL_OUT_OF_RESOURCES)
        );
        assert!(statuses.try_recv().is_err());
    });
}
