//! Macros that the host defines.

use clastic::Float8;
use clastic::prelude::*;

use crate::fixture::{Fixture, assert_mentions};

#[test]
fn a_value_is_any_text() -> Result<()> {
    let fixture = Fixture::new()?;
    let builder = fixture
        .builder()
        .define("SUM", "2 + 3")
        .define("TEXT", r#""a \"b\" \\ // c""#)
        .define("LINES", "(1 + // one\r\n 2 + \\\n /* three */ 3)")
        .define("TWICE(x)", "(2 * (x))")
        .define("NOTHING", "")
        .define("LAST", 1)
        .define("LAST", 100)
        .source("#define VALUE NOTHING (TWICE(SUM) + sizeof(TEXT) + LINES + LAST)");
    assert_eq!(
        fixture.value(builder)?,
        10 + r#"a "b" \ // c"#.len() + 1 + 6 + 100
    );
    Ok(())
}

#[test]
fn a_number_keeps_its_kind() -> Result<()> {
    let fixture = Fixture::new()?;
    let source = "#define JOIN(a, b) a ## b\n#define VECTOR(n) JOIN(float, n)\n\
        kernel void put(global float8 *out) {
            *out = (float8)(ONE / 2, TINY, 1-MINUS, sizeof(VECTOR(WIDTH)), YES, HUGE >> 63, -ENDLESS, LOWEST < 0);
        }";
    let builder = fixture
        .builder()
        .define("ONE", 1.0f32)
        .define("TINY", 1e-30f32)
        .define("MINUS", -2)
        .define("WIDTH", 4usize)
        .define("YES", true)
        .define("HUGE", u64::MAX)
        .define("ENDLESS", f32::NEG_INFINITY)
        .define("LOWEST", i64::MIN);
    let values: [f32; 8] = fixture
        .put::<Float8>(&builder.source(source).build()?)?
        .into();
    assert_eq!(
        values,
        [0.5, 1e-30, 3.0, 16.0, 1.0, 1.0, f32::INFINITY, 1.0]
    );
    Ok(())
}

#[test]
fn what_would_spill_into_the_source_is_refused() -> Result<()> {
    let fixture = Fixture::new()?;
    let refusal = |name, value| {
        fixture
            .builder()
            .define(name, value)
            .source("")
            .build()
            .unwrap_err()
    };
    for name in ["", "1A", "A B", "A=1", "A\n#error", "F(x) y", "F(/*)"] {
        assert_mentions(refusal(name, "1"), &[&format!("{name:?}"), "macro name"]);
    }
    for value in ["1 /* open", "C:\\", "a\0b"] {
        assert_mentions(refusal("NAME", value), &[&format!("{value:?}"), "`NAME`"]);
    }
    Ok(())
}
