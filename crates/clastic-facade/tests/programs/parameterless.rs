//! A kernel without parameters, on which NVIDIA's compiler trips, beside one whose arguments are checked.

use clastic::prelude::*;
use clastic::sys;
use clastic_testkit::isolated;

use crate::cache::cached;
use crate::fixture::{Fixture, assert_mentions};

const SOURCE: &str =
    "typedef uint word; kernel void nothing() {} kernel void put(global word *x) { *x = 7; }";

fn run_both(fixture: &Fixture, program: &Program) -> Result<()> {
    // SAFETY: the kernel touches nothing.
    unsafe { fixture.queue.launch(&program.kernel("nothing")?, 1, ()) }?;
    assert_eq!(fixture.put::<u32>(program)?, 7);
    Ok(())
}

#[test]
fn it_builds_with_checks_source_and_cache_intact() -> Result<()> {
    let fixture = Fixture::new()?;
    let builder = cached(&fixture).source(SOURCE).verify_types(true);
    for is_from_cache in [false, true] {
        let program = builder.build()?;
        run_both(&fixture, &program)?;
        assert_eq!(program.is_from_cache(), is_from_cache);
        assert_mentions(program.source()?, &[SOURCE]);
        assert_mentions(fixture.put::<f32>(&program).unwrap_err(), &["`x`", "f32"]);
    }
    Ok(())
}

#[test]
fn it_compiles_and_links() -> Result<()> {
    let fixture = Fixture::new()?;
    let object = fixture.builder().source(SOURCE).compile()?;
    run_both(&fixture, &fixture.builder().link(&object).build()?)
}

#[test]
fn where_the_binary_cannot_be_mended_the_option_is_dropped() -> Result<()> {
    isolated(|kit| {
        let fixture = Fixture::new()?;
        kit.fail("clBuildProgram", 1, sys::CL_BUILD_PROGRAM_FAILURE);
        kit.reply(
            sys::CL_PROGRAM_BUILD_LOG,
            b"ptxas application ptx input, line 9; fatal : Parsing error near '}': syntax error\0",
        );
        kit.fail_info(
            sys::CL_PROGRAM_BINARY_SIZES,
            sys::CL_INVALID_PROGRAM_EXECUTABLE,
        );
        let program = fixture
            .builder()
            .source(SOURCE)
            .raw_options("-cl-mad-enable")
            .build()?;
        assert_eq!(
            program.on(&fixture.device).build_options()?,
            "-cl-mad-enable"
        );
        run_both(&fixture, &program)
    })
}
