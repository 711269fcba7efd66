//! `#include` means what it means to a C compiler.

use clastic::prelude::*;

use crate::fixture::{Fixture, assert_mentions, log_of};

#[track_caller]
fn check(files: &[(&str, &str)], expected: usize) -> Result<()> {
    let fixture = Fixture::new()?;
    assert_eq!(fixture.value(fixture.files(files))?, expected);
    Ok(())
}

#[test]
fn a_header_is_sought_beside_its_includer_first() -> Result<()> {
    check(
        &[
            (
                "src/main.cl",
                "#include \"../lib/outer.h\"\n#define VALUE (NEAR + ROOT + ANGLED)",
            ),
            (
                "lib/outer.h",
                "#include \"near.h\"\n#include \"root.h\"\n#include <both.h>",
            ),
            ("lib/near.h", "#define NEAR 1"),
            ("src/near.h", "#error the wrong one"),
            ("src/root.h", "#define ROOT 2"),
            ("lib/both.h", "#error the wrong one"),
            ("src/both.h", "#define ANGLED 4"),
        ],
        7,
    )
}

#[test]
fn include_directories_are_searched_in_order() -> Result<()> {
    let fixture = Fixture::new()?;
    fixture.write("first/value.h", "#define VALUE 1");
    fixture.write("second/value.h", "#define VALUE 2");
    let builder = ["absent", "second", "first"]
        .into_iter()
        .fold(fixture.builder(), |builder, name| {
            builder.include_dir(fixture.path(name))
        });
    assert_eq!(fixture.value(builder.source("#include \"value.h\""))?, 2);
    Ok(())
}

#[test]
fn pragma_once_knows_a_header_by_any_path() -> Result<()> {
    let main = "#include \"sub/one.h\"\n#include \"sub/../sub/one.h\"\n#include \"sub\\one.h\"\n#include <./sub/one.h>";
    check(
        &[
            ("main.cl", main),
            ("sub/one.h", "#pragma once\nenum { VALUE = 5 };"),
        ],
        5,
    )
}

#[test]
fn pragma_once_counts_only_inclusions_that_happen() -> Result<()> {
    let main = "#ifdef NO_SUCH_DEVICE\n#include \"a.h\"\n#endif\n#ifdef CL_VERSION_1_2\n#include \"b.h\"\n#endif\n\
                #include \"a.h\"\n#include \"b.h\"\n#define VALUE (A + B)";
    check(
        &[
            ("main.cl", main),
            ("a.h", "#pragma once\nenum { A = 1 };"),
            ("b.h", "#pragma once\nenum { B = 2 };"),
        ],
        3,
    )
}

#[test]
fn guarded_headers_may_include_each_other() -> Result<()> {
    for (open, close) in [
        ("#ifndef NAME\n#define NAME", "#endif"),
        ("#if !defined(NAME)\n#define NAME 1", "#endif // NAME"),
        ("#ifdef NAME\n#else\n#define NAME", "#endif"),
        ("#pragma once", ""),
    ] {
        let header =
            |name, body| format!("// {name}\n{}\n{body}\n{close}", open.replace("NAME", name));
        let a = header(
            "A_H",
            "#include \"b.h\"\n#include \"a.h\"\nenum { VALUE = B + 1 };",
        );
        let b = header("B_H", "#include \"a.h\"\nenum { B = 7 };\n#include \"a.h\"");
        check(&[("a.h", &a), ("b.h", &b)], 8)?;
    }
    Ok(())
}

#[test]
fn an_unguarded_header_is_read_each_time() -> Result<()> {
    let main = "#define X(n) + n\nenum { SUM = 0\n#include \"list.h\"\n};\n#undef X\n#define X(n) * n\n\
                enum { VALUE = SUM\n#include \"list.h\"\n};";
    check(&[("main.cl", main), ("list.h", "X(2) X(3)")], 30)
}

#[test]
fn a_guard_that_is_undefined_lets_its_header_in_again() -> Result<()> {
    let main = "enum { VALUE = 0\n#include \"one.h\"\n#include \"one.h\"\n#undef ONE_H\n#include \"one.h\"\n\
                #ifdef CL_VERSION_1_2\n#undef ONE_H\n#endif\n#include \"one.h\"\n};";
    check(
        &[
            ("main.cl", main),
            ("one.h", "#ifndef ONE_H\n#define ONE_H\n+ 1\n#endif"),
        ],
        3,
    )
}

#[test]
fn a_file_may_include_itself_as_a_template() -> Result<()> {
    let main = "#ifndef N\n#define N 2\nenum { VALUE = 1\n#include __FILE__\n#undef N\n#define N 5\n#include \"main.cl\"\n};\n\
                #else\n* N\n#endif";
    check(&[("main.cl", main)], 10)
}

#[test]
fn what_is_not_compiled_may_be_missing() -> Result<()> {
    let main = r##"
#if 0
it's not even C
#include "absent.h"
#endif
#ifdef __CUDACC__
#include "absent.h"
#include <cuda.h>
#include "broken.h"
#endif
#ifndef __OPENCL_VERSION__
#include <stdio.h>
#endif
// #include "absent.h"
/*
#include "absent.h"
*/
// continued \
#include "absent.h"
constant char text[] = "/* \
#include \"absent.h\"";
#include "value.h"
"##;
    check(
        &[
            ("main.cl", main),
            ("value.h", "#define VALUE 6"),
            ("broken.h", "#if 1\n/*"),
        ],
        6,
    )
}

#[test]
fn a_directive_may_be_spread_out() -> Result<()> {
    let main = "  #  include\t\"a.h\" // why\n/* one\n two */ # /* three */ include \"b.h\" /* four\n five */\n\
                #inc\\\nlude \\\n \"c.h\"\n#include\"d.h\"\nenum { VALUE = A + B + C + D + __LINE__ };";
    let headers = [
        ("a.h", "#define A 10"),
        ("b.h", "#define B 20"),
        ("c.h", "#define C 30"),
        ("d.h", "#define D 40"),
    ];
    check(&[&[("main.cl", main)], &headers[..]].concat(), 109)
}

#[test]
fn a_macro_may_name_the_header() -> Result<()> {
    let fixture = Fixture::new()?;
    let main = "#include QUOTED\n#define ANGLED <sub/b.h>\n#include ANGLED\n\
                #define TEXT(x) #x\n#define PATH(x) TEXT(x)\n#define JOIN(a, b) a ## b\n\
                #include PATH(FOLDER/JOIN(c, 1).h)\n#define VALUE (A + B + C)";
    let files = [
        ("main.cl", main),
        ("a.h", "#define A 1"),
        ("sub/b.h", "#define B 2"),
        ("my sub/c1.h", "#define C 4"),
    ];
    let builder = fixture
        .files(&files)
        .define("QUOTED", "\"a.h\"")
        .define("FOLDER", "my sub");
    assert_eq!(fixture.value(builder)?, 7);
    Ok(())
}

#[test]
fn the_device_may_decide_which_header_a_macro_names() -> Result<()> {
    for (test, expected) in [("ifdef", 1), ("ifndef", 2)] {
        let main = format!(
            "#{test} CL_VERSION_1_2\n#define HEADER \"one.h\"\n#else\n#define HEADER \"two.h\"\n#endif\n\
             #include HEADER\nenum {{ VALUE = N + 10 * __LINE__ }};"
        );
        check(
            &[
                ("main.cl", &main),
                ("one.h", "#define N 1"),
                ("two.h", "#define N 2"),
            ],
            70 + expected,
        )?;
    }
    Ok(())
}

#[test]
fn conditions_choose_among_headers() -> Result<()> {
    let fixture = Fixture::new()?;
    let main = "#if N * 2 - 1 == 1 && !defined MISSING\n#include \"one.h\"\n#elif N < 0 || (N >= 2 && N != 3)\n#include \"two.h\"\n\
                #elif N % 2\n#include \"odd.h\"\n#else\n#include \"other.h\"\n#endif";
    let files = [
        ("main.cl", main),
        ("one.h", "#define VALUE 1"),
        ("two.h", "#define VALUE 2"),
        ("odd.h", "#define VALUE 3"),
        ("other.h", "#define VALUE 4"),
    ];
    for (n, expected) in [("1", 1), ("-5", 2), ("010", 2), ("3", 3), ("0", 4)] {
        assert_eq!(
            fixture.value(fixture.files(&files).define("N", n))?,
            expected,
            "N = {n}"
        );
    }
    Ok(())
}

#[test]
fn a_default_yields_to_the_drivers_own_macro() -> Result<()> {
    let main = "#ifndef CL_VERSION_1_2\n#define CL_VERSION_1_2 0\n#endif\n#if CL_VERSION_1_2 > 0\n#include \"new.h\"\n#endif";
    check(&[("main.cl", main), ("new.h", "#define VALUE 2")], 2)
}

#[test]
fn has_include_sees_the_include_path() -> Result<()> {
    let main = "#if __has_include(\"absent.h\")\n#define VALUE 1\n#elif __has_include(<there.h>)\nenum { VALUE = __LINE__ };\n#endif";
    check(&[("main.cl", main), ("there.h", "")], 4)
}

/// Thirty levels of two headers, each of which includes both of the next level.
fn write_ladder(fixture: &Fixture, wrap: fn(&str, String) -> String) {
    for level in 0..=30 {
        for side in ["a", "b"] {
            let body = match level {
                30 => String::new(),
                _ => format!("#include \"a{0}.h\"\n#include \"b{0}.h\"\n", level + 1),
            };
            let name = format!("{side}{level}");
            fixture.write(&format!("{name}.h"), wrap(&name, body));
        }
    }
}

#[test]
fn guarded_headers_that_share_headers_do_not_multiply() -> Result<()> {
    let fixture = Fixture::new()?;
    let main = "#ifdef cl_khr_fp64\n#include \"a0.h\"\n#endif\n#include \"a0.h\"\n#include \"b0.h\"\n#define VALUE b30";
    write_ladder(&fixture, |name, body| {
        format!("#ifndef _{name}_H\n#define _{name}_H\n{body}enum {{ {name} = 9 }};\n#endif")
    });
    assert_eq!(fixture.value(fixture.files(&[("main.cl", main)]))?, 9);
    write_ladder(&fixture, |name, body| {
        format!("#pragma once\n{body}enum {{ {name} = 8 }};")
    });
    assert_eq!(fixture.value(fixture.files(&[("main.cl", main)]))?, 8);
    Ok(())
}

#[test]
fn an_explosion_of_includes_is_refused() -> Result<()> {
    let fixture = Fixture::new()?;
    write_ladder(&fixture, |_, body| body);
    let error = fixture
        .builder()
        .file(fixture.path("a0.h"))
        .build()
        .unwrap_err();
    assert_mentions(error, &["20000 includes", "64 MiB", "#pragma once"]);
    Ok(())
}

#[test]
fn an_unguarded_cycle_is_named() -> Result<()> {
    let fixture = Fixture::new()?;
    let files = [
        ("a.h", "#include \"b.h\"\n#include \"b.h\""),
        ("b.h", "#include \"a.h\""),
    ];
    assert_mentions(
        fixture.files(&files).build().unwrap_err(),
        &["a.h -> ", "b.h -> ", "64", "guard"],
    );

    // Only the driver knows whether it gets to this one.
    let files = [
        (
            "main.cl",
            "#define VALUE 1\n#ifdef LOOP\n#include \"c.h\"\n#endif",
        ),
        ("c.h", "#include \"c.h\""),
    ];
    assert_eq!(fixture.value(fixture.files(&files))?, 1);
    let log =
        log_of(fixture.files(&[("main.cl", "#ifdef CL_VERSION_1_2\n#include \"c.h\"\n#endif")]));
    assert_mentions(log, &["c.h:1:", "cycle"]);
    Ok(())
}

#[test]
fn an_explosive_macro_in_a_condition_is_left_to_the_driver() -> Result<()> {
    let doublings: String = (0..40)
        .map(|n| format!("#define M{n} M{0} + M{0}\n", n + 1))
        .collect();
    check(
        &[(
            "main.cl",
            &format!(
                "{doublings}#ifdef NO_SUCH_DEVICE\n#if M0\n#include M0\n#endif\n#endif\n#define VALUE 2"
            ),
        )],
        2,
    )
}
