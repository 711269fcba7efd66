//! The C declarations of awkward structs, checked by the device's compiler.

use std::mem::offset_of;

use clastic::*;

use crate::{assert_refused, queue};

/// The value of each C expression, where `T` is declared and `p` points to one under the name `name`.
fn evaluate<T: DeviceCopy>(name: &str, expressions: &[String]) -> Result<Vec<usize>> {
    let queue = queue()?;
    let body: String = expressions
        .iter()
        .map(|expression| format!("*out++ = {expression};\n"))
        .collect();
    let source = format!(
        "kernel void evaluate(global ulong *out) {{ global {name} *p = (global void *)out; {body} }}"
    );
    let program = Program::builder(queue.context())
        .declare::<T>()
        .declare::<[T; 2]>()
        .source(source)
        .build()?;
    let mut values = Buffer::<u64>::zeros(&queue, expressions.len())?;
    // SAFETY: one item writes one element for each expression, and nothing is read through `p`.
    unsafe { queue.launch(&program.kernel("evaluate")?, 1, (&mut values,)) }?;
    Ok(queue
        .read_vec(&values)?
        .into_iter()
        .map(|value| value as usize)
        .collect())
}

/// Checks the size and alignment of `T`, and the offset of each member.
fn check<T: DeviceCopy>(name: &str, members: &[(&str, usize)]) -> Result<()> {
    let mut cases = vec![
        (format!("sizeof({name})"), size_of::<T>()),
        (format!("__alignof__({name})"), align_of::<T>()),
    ];
    cases.extend(members.iter().map(|(member, offset)| {
        (
            format!("(global char *)&p->{member} - (global char *)p"),
            *offset,
        )
    }));
    let (expressions, expected): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    assert_eq!(evaluate::<T>(name, &expressions)?, expected);
    Ok(())
}

#[test]
fn reserved_words_get_an_underscore() -> Result<()> {
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    #[expect(non_snake_case)]
    struct Words {
        local: u32,
        local_: u32,
        half: u32,
        float4: u32,
        r#static: u32,
        default: u32,
        kernel: u32,
        M_PI: u32,
        length: u32,
        int5: u32,
        größe: u32,
    }
    let members = [
        "local__", "local_", "half_", "float4_", "static_", "default_", "kernel_", "M_PI_",
        "length", "int5", "größe",
    ];
    check::<Words>(
        "Words",
        &Vec::from_iter(members.into_iter().zip((0..).step_by(4))),
    )
}

#[test]
fn nested_arrays_tuples_and_alignments_keep_their_layout() -> Result<()> {
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    struct Pair(u16, [u8; 2]);

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(transparent)]
    struct Id(u32);

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(64))]
    struct Line {
        normal: Float3,
        grid: [[Pair; 3]; 2],
        nothing: [u64; 0],
        ids: [Id; 6],
    }

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    struct Outer {
        lines: [Line; 2],
        pairs: [Pair; 16],
    }
    let last = 64 + offset_of!(Line, grid) + 4 * size_of::<Pair>() + 3;
    check::<Outer>(
        "Outer",
        &[
            ("lines[1].grid[1][1]._1[1]", last),
            ("lines[0].ids[1]._0", 44),
            ("pairs", 128),
        ],
    )
}

#[test]
fn two_structs_of_one_name_are_refused_unless_they_are_alike() -> Result<()> {
    macro_rules! point {
        ($module:ident, $field:ty) => {
            mod $module {
                #[derive(Clone, Copy, clastic::DeviceCopy)]
                #[repr(C)]
                pub struct Point(pub $field);
            }
        };
    }
    point!(a, f32);
    point!(b, f32);
    point!(c, i32);
    let builder = Program::builder(queue()?.context())
        .source("kernel void k(global Point *p) {}")
        .declare::<a::Point>();
    builder.clone().declare::<b::Point>().build()?;
    assert_refused(
        builder.declare::<c::Point>().build(),
        &["`Point`", "rename"],
    );
    Ok(())
}

#[cfg(feature = "half")]
#[test]
fn halves_are_fields_with_or_without_the_extension() -> Result<()> {
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    struct Texel {
        color: Half3,
        weights: [half::f16; 4],
    }
    check::<Texel>("Texel", &[("weights[1]", 10)])
}
