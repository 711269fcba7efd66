//! Errors name the file and line that the user wrote.

use clastic::prelude::*;

use crate::fixture::{Fixture, assert_mentions, log_of};

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Pair {
    first: f32,
    second: f32,
}

#[test]
fn defines_and_declarations_do_not_shift_lines() -> Result<()> {
    let fixture = Fixture::new()?;
    let builder = fixture.builder().define("A", 1).declare::<Pair>();
    let log = log_of(
        builder
            .source("\n\nkernel void k() { first_slip; }")
            .source("\nkernel void l() { second_slip; }"),
    );
    assert_mentions(
        log,
        &[
            "<source>:3:19",
            "first_slip",
            "<source 2>:2:19",
            "second_slip",
        ],
    );
    Ok(())
}

#[test]
fn lines_are_true_in_and_after_headers() -> Result<()> {
    let fixture = Fixture::new()?;
    let main = "#include \"sub dir/bad.h\"\nconstant int a = after;\n\
                #ifdef NO_SUCH_DEVICE\n#include \"long.h\"\n#else\nconstant int b = in_else;\n#endif\n\
                #ifdef NO_SUCH_DEVICE\n#if 1\n#include \"long.h\"\n#endif\n#endif\nconstant int c = after_skipped;\n";
    let files = [
        ("main.cl", main),
        (
            "sub dir/bad.h",
            "\u{feff}#pragma once\r\n\r\nconstant int h = inside;",
        ),
        ("long.h", &"\n".repeat(50)),
    ];
    let log = log_of(fixture.files(&files));
    let header = format!("{}:3:", fixture.path("sub dir/bad.h").display());
    assert_mentions(log, &[&header, "main.cl:2:", "main.cl:6:", "main.cl:13:"]);
    Ok(())
}

#[test]
fn a_generators_own_line_directive_outlasts_an_include() -> Result<()> {
    let fixture = Fixture::new()?;
    let main = "#line 100 \"model.tpl\"\n#include \"empty.h\"\nconstant int a = slip;";
    assert_mentions(
        log_of(fixture.files(&[("main.cl", main), ("empty.h", "")])),
        &["model.tpl:101:"],
    );
    Ok(())
}

#[test]
fn a_missing_header_is_located() -> Result<()> {
    let fixture = Fixture::new()?;
    let builder = fixture.files(&[
        ("main.cl", "\n#include \"outer.h\""),
        ("outer.h", "\n\n#include \"absent.h\""),
    ]);
    assert_mentions(
        log_of(builder.include_dir(fixture.path("extra"))),
        &["outer.h:3:", "absent.h", "extra", "include directory"],
    );
    assert_mentions(
        log_of(fixture.files(&[("main.cl", "\n#include <absent.h>")])),
        &["main.cl:2:", "absent.h"],
    );
    Ok(())
}

#[test]
fn a_header_cannot_swallow_what_follows_it() -> Result<()> {
    let fixture = Fixture::new()?;
    let main = "#include \"open.h\"\nkernel void lost() {}\n/* */";
    for (header, part) in [
        ("\n/* open", "*/"),
        ("\n#if 0", "#endif"),
        ("\n#endif", "#if"),
    ] {
        assert_mentions(
            log_of(fixture.files(&[("main.cl", main), ("open.h", header)])),
            &["open.h:2:", part],
        );
    }
    Ok(())
}

#[test]
fn a_misspelt_kernel_lists_the_real_ones() -> Result<()> {
    let fixture = Fixture::new()?;
    let program = fixture
        .builder()
        .source("kernel void blur() {} kernel void sobel() {}")
        .build()?;
    for name in ["blurr", "", "blur\0"] {
        assert_mentions(
            program.kernel(name).unwrap_err(),
            &[name, "`blur`", "`sobel`"],
        );
    }
    Ok(())
}

#[test]
fn a_builder_with_nothing_or_too_much_says_so() -> Result<()> {
    let fixture = Fixture::new()?;
    let source = || fixture.builder().source("kernel void k() {}");
    assert_mentions(
        fixture.builder().build().unwrap_err(),
        &["nothing to build"],
    );
    assert_mentions(
        source().built_in_kernels(&["k"]).build().unwrap_err(),
        &["do not mix"],
    );
    assert_mentions(
        source().specialize(1, 2u32).build().unwrap_err(),
        &["SPIR-V", "define"],
    );
    assert_mentions(
        source().devices(&[]).build().unwrap_err(),
        &["at least one device"],
    );
    Ok(())
}

#[test]
fn a_log_that_ignores_line_directives_is_translated() -> Result<()> {
    clastic_testkit::isolated(|kit| {
        let fixture = Fixture::new()?;
        let program = fixture
            .files(&[
                ("main.cl", "#include \"k.h\""),
                ("k.h", "\n\nkernel void k() {}"),
            ])
            .build()?;
        let counted = program
            .source()?
            .lines()
            .position(|line| line.starts_with("kernel"))
            .unwrap()
            + 1;
        kit.reply(
            clastic::sys::CL_PROGRAM_BUILD_LOG,
            format!("<kernel>:{counted}:13: warning: idle\nother.h:1:1: note\0").as_bytes(),
        );
        let expected = format!(
            "{}:3:13: warning: idle\nother.h:1:1: note",
            fixture.path("k.h").display()
        );
        assert_eq!(program.on(&fixture.device).build_log()?, expected);
        Ok(())
    })
}
