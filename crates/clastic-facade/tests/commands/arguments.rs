//! Which arguments a signature takes, and what is said of the rest.

use clastic::prelude::*;
use clastic::{KernelLaunchArgs, LaunchProblem};

use crate::{queue, refused};

const SOURCE: &str = "
typedef float real;
typedef struct { float x, y; } Point;
struct Pair { int a, b; };
kernel void scale(global float *y, global const float *x, float a) { y[0] = a * x[0]; }
kernel void vectors(global float4 *y, float4 v) { y[0] = v; }
kernel void triples(global float3 *y, float3 v) { y[0] = v; }
kernel void scratch(global int *y, local int *first, local int *second) { *first = 1; *second = 2; *y = *first + *second; }
kernel void opaque(global Point *p, Point q, struct Pair pair, real r, unsigned int u, global real *out) {
    out[0] = p->x + q.y + pair.b + r + u;
}
kernel void optional(global int *y, global const void *maybe, constant int *table) { y[0] = (maybe ? 10 : 20) + table[0]; }
kernel void narrow(global long *y, char a, ushort b, long c) { y[0] = a + b + c; }
";

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Point {
    x: f32,
    y: f32,
}

struct Fixture(Queue, Program);

impl Fixture {
    fn new() -> Result<Self> {
        let queue = queue()?;
        Program::build(queue.context(), SOURCE).map(|program| Self(queue, program))
    }

    fn one<T: DeviceCopy>(&self, len: usize) -> Buffer<T> {
        Buffer::zeros(&self.0, len).unwrap()
    }

    fn launch<'a>(&self, name: &str, args: impl KernelLaunchArgs<'a>) -> Result<()> {
        // SAFETY: each kernel has one item, which touches the first element of each buffer.
        unsafe { self.0.launch(&self.1.kernel(name)?, 1, args) }
    }
}

#[test]
fn a_mismatch_names_the_kernel_the_parameter_and_both_types() -> Result<()> {
    let f = Fixture::new()?;
    let (mut y, x, mut ints) = (f.one::<f32>(4), f.one::<f32>(4), f.one::<i32>(4));
    let scratch = LocalMem::<i32>::new(1);

    refused(
        f.launch("scale", (&mut y, &x)),
        &["`scale`", "expected 3", "got 2", "float a"],
    );
    refused(
        f.launch("scale", (&mut y, &x, &1f32, &1f32)),
        &["expected 3", "got 4"],
    );
    refused(
        f.launch("scale", (&mut y, &x, &2.0)),
        &["`scale`, argument 2 (`a`)", "float", "f64", "2.0f32"],
    );
    refused(
        f.launch("scale", (&mut y, &x, &2u32)),
        &["`a`", "float", "u32"],
    );
    refused(
        f.launch("scale", (&mut y, &x, &x)),
        &["`a`", "float", "Buffer<f32>"],
    );
    refused(
        f.launch("scale", (&mut y, &x, &Null)),
        &["`a`", "float", "Null"],
    );
    refused(
        f.launch("scale", (&mut y, &ints, &1f32)),
        &["`x`", "global float", "Buffer<i32>"],
    );
    refused(
        f.launch("scale", (&mut y, &7u64, &1f32)),
        &["`x`", "global float", "u64"],
    );
    refused(
        f.launch("scale", (&mut y, &scratch, &1f32)),
        &["`x`", "global float", "LocalMem<i32>"],
    );
    refused(
        f.launch("scale", (&mut y, &f.one::<Float4>(1), &1f32)),
        &["`x`", "Buffer<Float4>"],
    );
    refused(
        f.launch("scale", (&mut y, &f.one::<Point>(1), &1f32)),
        &["`x`", "Buffer<Point>"],
    );
    refused(
        f.launch("scratch", (&mut ints, &f.one::<i32>(1), &scratch)),
        &["`first`", "local int", "Buffer<i32>", "LocalMem<i32>"],
    );
    refused(
        f.launch("scratch", (&mut ints, &scratch, &LocalMem::<u32>::new(1))),
        &["`second`", "LocalMem<u32>"],
    );
    refused(
        f.launch("narrow", (&mut f.one::<i64>(1), &1u8, &1u16, &1i64)),
        &["`a`", "char", "u8"],
    );
    refused(
        f.launch("vectors", (&mut y, &Float3::splat(1.0))),
        &["`v`", "float4", "Float3"],
    );
    refused(
        f.launch("triples", (&mut f.one::<[f32; 3]>(2), &Float3::splat(1.0))),
        &["`y`", "float3", "[f32; 3]"],
    );
    refused(
        f.launch("opaque", (&0u64, &x, &x, &x, &x, &x)),
        &["`p`", "Point", "u64"],
    );

    let Err(Error::Launch {
        kernel, problem, ..
    }) = f.launch("scale", (&mut y, &x, &2i32))
    else {
        panic!("a launch error")
    };
    assert_eq!(kernel, "scale");
    assert!(
        matches!(*problem, LaunchProblem::Argument { index: 2, ref parameter, .. } if parameter == "a")
    );
    Ok(())
}

#[test]
fn typedefs_structs_and_other_spellings_are_taken() -> Result<()> {
    let f = Fixture::new()?;
    let (point, mut out) = (Point { x: 1.0, y: 20.0 }, f.one::<f32>(1));
    let points = Buffer::from_slice(&f.0, &[point])?;
    f.launch(
        "opaque",
        (
            &points,
            &point,
            &[0i32, 300],
            &4000f32,
            &50_000u32,
            &mut out,
        ),
    )?;
    assert_eq!(f.0.read_vec(&out)?, [54_321.0]);

    let mut long = f.one::<i64>(1);
    f.launch("narrow", (&mut long, &-1i8, &65_535u16, &(1i64 << 40)))?;
    assert_eq!(f.0.read_vec(&long)?, [(1 << 40) + 65_534]);
    Ok(())
}

#[test]
fn a_pointer_to_vectors_takes_vectors_lanes_and_arrays() -> Result<()> {
    let f = Fixture::new()?;
    let value = Float4::new(1.0, 2.0, 3.0, 4.0);
    let (mut vectors, mut lanes, mut arrays) =
        (f.one::<Float4>(1), f.one::<f32>(4), f.one::<[f32; 4]>(1));
    f.launch("vectors", (&mut vectors, &value))?;
    f.launch("vectors", (&mut lanes, &value))?;
    f.launch("vectors", (&mut arrays, &value))?;
    assert_eq!(f.0.read_vec(&vectors)?, [value]);
    assert_eq!(f.0.read_vec(&lanes)?, value.to_array());
    assert_eq!(f.0.read_vec(&arrays)?, [value.to_array()]);
    Ok(())
}

#[test]
fn null_and_empty_buffers_are_null_pointers() -> Result<()> {
    let f = Fixture::new()?;
    let (mut y, table) = (f.one::<i32>(1), Buffer::from_slice(&f.0, &[3])?);
    let kernel = f.1.kernel("optional")?;
    let mut seen = Vec::new();
    let (some, empty) = (f.one::<u8>(1), f.one::<f64>(0));
    for round in 0..4 {
        let mut args = KernelParameters::new();
        args.arg_mut(&mut y);
        match round {
            1 => args.arg(&Null),
            3 => args.arg(&empty),
            _ => args.arg(&some),
        };
        // SAFETY: the kernel does not read through `maybe`.
        unsafe { f.0.launch(&kernel, 1, args.arg(&table)) }?;
        drop(args);
        seen.extend(f.0.read_vec(&y)?);
    }
    assert_eq!(seen, [13, 23, 13, 23]);
    Ok(())
}

#[test]
fn local_memory_is_added_up_before_the_driver_sees_it() -> Result<()> {
    let f = Fixture::new()?;
    let (mut y, limit) = (f.one::<i32>(1), f.0.device().local_mem_size()?);
    let most = LocalMem::<i32>::new(limit as usize / 4 * 3 / 4);

    refused(
        f.launch("scratch", (&mut y, &most, &most)),
        &["`scratch`", "`second`", &limit.to_string()],
    );
    refused(
        f.launch(
            "scratch",
            (&mut y, &LocalMem::<i32>::new(usize::MAX), &most),
        ),
        &["`first`", &limit.to_string()],
    );
    f.launch("scratch", (&mut y, &most, &LocalMem::<i32>::new(0)))?;
    assert_eq!(f.0.read_vec(&y)?, [3]);
    Ok(())
}

#[test]
fn objects_of_another_context_are_refused() -> Result<()> {
    let (f, other) = (Fixture::new()?, queue()?);
    let (mut y, foreign) = (
        f.one::<f32>(1),
        Buffer::<f32>::zeros(&other, 1)?.with_label("stranger"),
    );
    refused(
        f.launch("scale", (&mut y, &foreign, &1f32)),
        &["`scale`", "`x`", "`stranger`", "another context"],
    );
    // SAFETY: one item, one element.
    refused(
        unsafe { other.launch(&f.1.kernel("scale")?, 1, (&foreign, &foreign, &1f32)) },
        &["`scale`", "another context"],
    );
    refused(
        f.0.copy(&foreign, &mut y),
        &["`stranger`", "another context"],
    );
    refused(f.0.read_vec(&foreign), &["another context"]);
    refused(
        f.0.wait_for(&other.marker()?),
        &["event", "another context"],
    );
    Ok(())
}

#[test]
fn a_view_is_a_sub_buffer_if_it_is_aligned() -> Result<()> {
    let f = Fixture::new()?;
    let step = f.0.device().mem_base_addr_align()? as usize / 32;
    let mut y = Buffer::from_slice(&f.0, &(0..3 * step).map(|i| i as f32).collect::<Vec<_>>())?;

    let (mut front, back) = y.split_at_mut(2 * step)?;
    f.launch("scale", (&mut front.slice_mut(step..)?, &back, &3f32))?;
    refused(
        f.launch("scale", (&mut front.slice_mut(1..)?, &back, &3f32)),
        &["`y`", "byte 4", &(step * 4).to_string()],
    );

    let values = f.0.read_vec(&y)?;
    assert_eq!(
        values[step - 1..step + 2],
        [step - 1, 6 * step, step + 1].map(|value| value as f32)
    );
    Ok(())
}

#[test]
fn a_kernel_follows_its_arguments_through_refusals_and_reused_handles() -> Result<()> {
    let f = Fixture::new()?;
    f.0.context().pool().set_cap(0);
    let (kernel, mut y) = (f.1.kernel("scale")?, f.one::<f32>(1));
    for round in 1..20u8 {
        let x = Buffer::from_slice(&f.0, &[f32::from(round)])?;
        // SAFETY: one item, one element.
        unsafe {
            f.0.launch(&kernel, 1, (&mut y, &x, &2f32))?;
            // The same bytes as the argument that is set, but of another type.
            refused(
                f.0.launch(&kernel, 1, (&mut y, &x, &2f32.to_bits())),
                &["`a`"],
            );
            refused(
                f.0.launch(&kernel, 1, (&mut y, &x.cast::<u32>()?, &2f32)),
                &["`x`"],
            );
        }
        assert_eq!(f.0.read_vec(&y)?, [f32::from(2 * round)]);
    }
    Ok(())
}
