//! The bad kernel by which `cargo xtask test --all-drivers` knows that Oclgrind is watching.

use std::ptr::{null, null_mut};

use clastic_sys::*;
use clastic_testkit::isolated;

use crate::raw::{Session, cl};

#[test]
#[ignore = "only Oclgrind can run this kernel safely"]
fn control() {
    isolated(|_| {
        let session = Session::new();
        if !session
            .device_info(CL_DEVICE_NAME)
            .unwrap()
            .starts_with(b"Oclgrind")
        {
            return println!("skipped: the device is not Oclgrind");
        }
        let source = c"kernel void bad(global int *x) { x[0] = get_global_id(0); x[1] = 0; }";
        let program = cl!(clCreateProgramWithSource(
            session.context,
            1,
            &mut source.as_ptr(),
            null(),
            null_mut()
        ));
        assert_eq!(
            cl!(clBuildProgram(program, 0, null(), null(), None, null_mut())),
            CL_SUCCESS
        );
        let kernel = cl!(clCreateKernel(program, c"bad".as_ptr(), null_mut()));
        let buffer = session.buffer(0, 4).unwrap();
        cl!(clSetKernelArg(
            kernel,
            0,
            size_of::<cl_mem>(),
            (&raw const buffer).cast()
        ));
        let status = cl!(clEnqueueNDRangeKernel(
            session.queue,
            kernel,
            1,
            null(),
            &2,
            null(),
            0,
            null(),
            null_mut()
        ));
        assert_eq!(status, CL_SUCCESS);
    });
}
