//! `verify_types` sees through typedefs and structs.

use clastic::prelude::*;

use crate::fixture::{Fixture, assert_mentions};

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
#[repr(C)]
struct Triple {
    a: i32,
    b: i32,
    c: i32,
}

fn verified(fixture: &Fixture, source: &str) -> Result<Program> {
    fixture
        .builder()
        .declare::<Triple>()
        .source(source)
        .verify_types(true)
        .build()
}

#[test]
fn a_typedef_is_checked_as_the_type_behind_it() -> Result<()> {
    let fixture = Fixture::new()?;
    let program = verified(
        &fixture,
        "typedef float real; kernel void put(global real *x) { *x = 1.5f; }",
    )?;
    assert_eq!(program.kernel_names()?, ["put"]);
    assert_eq!(fixture.put::<f32>(&program)?, 1.5);
    assert_mentions(fixture.put::<f64>(&program).unwrap_err(), &["real", "f64"]);
    assert_mentions(fixture.put::<i32>(&program).unwrap_err(), &["real", "i32"]);
    Ok(())
}

#[test]
fn a_struct_is_checked_by_size() -> Result<()> {
    let fixture = Fixture::new()?;
    let program = verified(&fixture, "kernel void put(global Triple *x) { x->c = 3; }")?;
    assert_eq!(
        fixture.put::<Triple>(&program)?,
        Triple { a: 0, b: 0, c: 3 }
    );
    assert_mentions(
        fixture.put::<Int4>(&program).unwrap_err(),
        &["Triple", "12", "16"],
    );
    Ok(())
}

#[test]
fn nothing_that_fits_is_refused() -> Result<()> {
    let fixture = Fixture::new()?;
    let source = "
        typedef float4 Colour; typedef enum { OFF, ON } Switch; typedef uint Count; typedef void Any; struct Opaque;
        kernel void all(global Colour *colours, Switch on, Count count, global Any *any, global struct Opaque *opaque) {
            colours->w = on + count;
        }";
    let kernel = verified(&fixture, source)?.kernel("all")?;
    let queue = &fixture.queue;
    let mut lanes = Buffer::<f32>::zeros(queue, 4)?;
    let other = Buffer::<u16>::zeros(queue, 1)?;

    // SAFETY: one item, which writes the fourth lane.
    unsafe { queue.launch(&kernel, 1, (&mut lanes, &1i32, &2u32, &other, &other)) }?;
    assert_eq!(queue.read_vec(&lanes)?, [0.0, 0.0, 0.0, 3.0]);

    // The struct without a size does not keep the other types from being verified.
    // SAFETY: as above.
    let refusal = unsafe { queue.launch(&kernel, 1, (&mut lanes, &1i32, &2i32, &other, &other)) };
    assert_mentions(refusal.unwrap_err(), &["`count`", "i32"]);
    Ok(())
}

const REAL: &str = "typedef float real; kernel void put(global real *x) { *x = 2; }";

#[test]
fn a_compiler_that_cannot_compare_types_still_gives_sizes() -> Result<()> {
    clastic_testkit::isolated(|kit| {
        let fixture = Fixture::new()?;
        // The second build is the probe's.
        kit.fail("clBuildProgram", 2, clastic::sys::CL_BUILD_PROGRAM_FAILURE);
        let program = verified(&fixture, REAL)?;
        assert_eq!(fixture.put::<i32>(&program)?, 2f32.to_bits() as i32);
        assert_mentions(fixture.put::<f64>(&program).unwrap_err(), &["real", "f64"]);
        Ok(())
    })
}

#[test]
fn the_sources_macros_do_not_reach_the_probe() -> Result<()> {
    let fixture = Fixture::new()?;
    let macros =
        "#define sizeof(x) (__answers[1L << 40] = 1)\n#define float int\n#define real char";
    let program = verified(&fixture, &format!("{REAL}\n{macros}"))?;
    assert_eq!(fixture.put::<f32>(&program)?, 2.0);
    assert_mentions(fixture.put::<i32>(&program).unwrap_err(), &["real", "i32"]);
    Ok(())
}
