//! Queries about programs and kernels, raw handles, and several devices.

use clastic::prelude::*;
use clastic::{ArgAddressQualifier, BuildStatus, FromOclInfo, ProgramBinaryType, Version, sys};
use clastic_testkit::{Isolation, isolated};

use crate::fixture::{Fixture, assert_mentions};

const PUT: &str = "kernel void put(global int *x) { *x = 3; }";

#[test]
fn a_program_describes_itself() -> Result<()> {
    let fixture = Fixture::new()?;
    let program = fixture
        .builder()
        .source(PUT)
        .source("kernel void other() {}")
        .raw_options("-cl-mad-enable")
        .build()?;
    let mut names = program.kernel_names()?;
    names.sort();
    assert_eq!(names, ["other", "put"]);
    assert_eq!((program.num_kernels()?, program.num_devices()?), (2, 1));
    assert_eq!(program.context(), fixture.context);
    assert_mentions(program.source()?, &[PUT]);

    let build = program.on(&fixture.device);
    assert_eq!(build.build_status()?, BuildStatus::SUCCESS);
    assert_eq!(build.binary_type()?, ProgramBinaryType::EXECUTABLE);
    assert_mentions(build.build_options()?, &["-cl-mad-enable"]);
    match fixture.device.version()? >= Version::new(2, 2) {
        true => assert!(program.il()?.is_empty() && !program.scope_global_ctors_present()?),
        false => assert!(matches!(
            program.scope_global_ctors_present(),
            Err(Error::Unsupported { .. })
        )),
    }
    Ok(())
}

/// Whether the driver is PoCL 5, which leaves out a kernel's local arrays and its number of sub-groups.
fn answers_zero(fixture: &Fixture) -> Result<bool> {
    let is_known = fixture.is_on("Portable Computing Language")
        && fixture.device.driver_version()?.starts_with("5.");
    if is_known {
        println!("skipped in part: PoCL 5 answers this query with zero");
    }
    Ok(is_known)
}

#[test]
fn a_kernel_describes_itself() -> Result<()> {
    let fixture = Fixture::new()?;
    let source = "__attribute__((reqd_work_group_size(4, 2, 1))) kernel void turn(global int *x) {
        local int ring[8];
        ring[get_global_id(0)] = x[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        x[get_global_id(0)] = ring[x[0] & 7];
    }";
    let kernel = fixture.builder().source(source).build()?.kernel("turn")?;
    assert_eq!(
        (kernel.function_name()?, kernel.num_args()?),
        ("turn".to_owned(), 1)
    );
    assert_eq!(kernel.arg_info(0)?.name()?, "x");
    assert_eq!(
        ArgAddressQualifier::read(&kernel.arg_info(0)?, sys::CL_KERNEL_ARG_ADDRESS_QUALIFIER)?,
        ArgAddressQualifier::GLOBAL
    );
    assert_mentions(kernel.arg_info(1).unwrap_err(), &["`turn`", "number 1"]);

    let on_device = kernel.on(&fixture.device);
    assert_eq!(on_device.compile_work_group_size()?, [4, 2, 1]);
    assert!(
        on_device.work_group_size()? >= 8 && on_device.preferred_work_group_size_multiple()? >= 1
    );
    assert!(on_device.local_mem_size()? >= 32 || answers_zero(&fixture)?);
    assert!(on_device.private_mem_size()? < 1 << 20);
    assert!(matches!(
        on_device.global_work_size(),
        Err(Error::Unsupported { .. })
    ));
    Ok(())
}

#[test]
fn sub_groups_cover_a_group() -> Result<()> {
    let fixture = Fixture::new()?;
    let kernel = fixture
        .builder()
        .source(PUT)
        .build()?
        .kernel("put")?
        .on(&fixture.device);
    assert_mentions(kernel.sub_group_count(&[]).unwrap_err(), &["one to three"]);
    if !fixture
        .device
        .max_num_sub_groups()
        .is_ok_and(|count| count > 0)
    {
        println!("the device has no sub-groups");
        assert!(matches!(
            kernel.sub_group_count(&[32]),
            Err(Error::Unsupported { .. })
        ));
        return Ok(());
    }
    assert!(kernel.sub_group_count(&[32, 2])? * kernel.max_sub_group_size(&[32, 2])? >= 64);
    assert!(kernel.max_num_sub_groups()? >= 1 || answers_zero(&fixture)?);
    assert_eq!(kernel.compile_num_sub_groups()?, 0);
    let local = kernel.local_size_for_sub_group_count(1)?.unwrap();
    assert_eq!(kernel.sub_group_count(&local)?, 1);
    Ok(())
}

#[test]
fn raw_handles_come_back_with_their_signatures() -> Result<()> {
    let (fixture, other) = (Fixture::new()?, Fixture::new()?);
    let original = fixture.builder().source(PUT).build()?.kernel("put")?;
    // SAFETY: both handles are live, and `original` is never launched.
    let (kernel, program, foreign) = unsafe {
        let program = original.program().as_raw();
        (
            Kernel::from_raw(&fixture.context, original.as_raw())?,
            Program::from_raw(&fixture.context, program)?,
            Program::from_raw(&other.context, program),
        )
    };
    drop(original);
    assert_eq!(kernel.to_string(), "kernel void put(global int *x)");
    assert_eq!(fixture.put::<i32>(&program)?, 3);
    assert!(matches!(foreign, Err(Error::ForeignContext { .. })));
    Ok(())
}

#[test]
fn without_argument_information_a_launch_is_unchecked() -> Result<()> {
    isolated(|kit| {
        kit.fail_info(
            sys::CL_KERNEL_ARG_TYPE_NAME,
            sys::CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
        );
        let fixture = Fixture::new()?;
        let program = fixture.builder().source(PUT).build()?;
        assert_eq!(
            program.kernel("put")?.parameters()[0].address_qualifier(),
            None
        );
        assert_eq!(fixture.put::<u32>(&program)?, 3);
        Ok(())
    })
}

#[test]
fn a_program_is_for_all_devices_or_for_those_named() -> Result<()> {
    Isolation::new()
        .env("POCL_DEVICES", "pthread pthread")
        .run_without_kit(|| {
            let devices = Device::best()?.platform()?.devices()?;
            let [first, second, ..] = &devices[..] else {
                println!("the platform has only one device");
                return Ok(());
            };
            let context = Context::with_devices(&devices)?;
            let folder = tempfile::tempdir().unwrap();
            let builder = Program::builder(&context)
                .source(PUT)
                .cache(true)
                .cache_dir(folder.path());
            let put = |program: &Program, device| -> Result<Vec<i32>> {
                let queue = Queue::builder(&context).device(device).build()?;
                let mut out = Buffer::<i32>::zeros(&queue, 1)?;
                // SAFETY: one item, one element.
                unsafe { queue.launch(&program.kernel("put")?, 1, (&mut out,)) }?;
                queue.read_vec(&out)
            };
            for is_from_cache in [false, true] {
                let program = builder.build()?;
                assert_eq!(program.is_from_cache(), is_from_cache);
                assert_eq!(program.binaries()?.len(), devices.len());
                assert_eq!(
                    (put(&program, first)?, put(&program, second)?),
                    (vec![3], vec![3])
                );
            }

            let program = builder
                .cache(false)
                .devices(std::slice::from_ref(second))
                .build()?;
            assert_eq!(put(&program, second)?, [3]);
            assert_mentions(put(&program, first).unwrap_err(), &["built for"]);
            assert_mentions(
                program.on(first).build_status().unwrap_err(),
                &["built for"],
            );
            Ok(())
        })
}
