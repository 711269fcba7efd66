//! What the driver says of parameters, and that no legal signature is refused.

use clastic::prelude::*;
use clastic::{
    ArgAccessQualifier, ArgAddressQualifier, ArgTypeQualifier, ChannelOrder, ChannelType,
    ImageFormat,
};

use crate::fixture::{Fixture, assert_mentions};

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Point {
    x: i32,
    y: i32,
}

#[test]
fn every_spelling_of_a_type_takes_its_argument() -> Result<()> {
    let fixture = Fixture::new()?;
    let source = "
        typedef struct { int x, y; } Point;
        struct Tagged { int x, y; };
        typedef float real;
        typedef global const int *ints;
        typedef enum { OFF, ON } Switch;
        kernel void sum(
            __global unsigned int * restrict out, unsigned int a, unsigned b, unsigned char c, signed char d,
            unsigned long int e, const short int f, global const Point  *  g, struct Tagged h, real i,
            ints j, Switch k, constant uint4 *l, global const int (*m)[2], global void *n, local volatile real *o
        ) {
            *out = a + b + c + d + e + f + g->y + h.x + i + j[1] + k + l->w + m[0][1];
        }";
    let kernel = fixture.builder().source(source).build()?.kernel("sum")?;
    let queue = &fixture.queue;
    let mut out = Buffer::<u32>::zeros(queue, 1)?;
    let point = Point { x: 128, y: 64 };
    let points = Buffer::from_slice(queue, &[point])?;
    let ints = Buffer::from_slice(queue, &[0i32, 512])?;
    let vectors = Buffer::from_slice(queue, &[0u32, 0, 0, 2048])?;
    let scratch = LocalMem::<f32>::new(1);
    let arguments = (
        &mut out, &1u32, &2u32, &4u8, &8i8, &16u64, &32i16, &points, &point, &256f32, &ints, &1i32,
        &vectors, &ints, &points, &scratch,
    );

    // SAFETY: one item, and each buffer is as long as the kernel reads.
    unsafe { queue.launch(&kernel, 1, arguments) }?;

    assert_eq!(queue.read_vec(&out)?, [1023 + 1 + 2048 + 512]);
    Ok(())
}

#[test]
fn a_long_spelling_is_still_checked() -> Result<()> {
    let fixture = Fixture::new()?;
    let program = fixture
        .builder()
        .source("kernel void put(global unsigned int * x) {}")
        .build()?;
    assert_mentions(
        fixture.put::<i32>(&program).unwrap_err(),
        &["`x`", "uint", "i32"],
    );
    Ok(())
}

#[test]
fn a_kernel_shows_its_declaration() -> Result<()> {
    let fixture = Fixture::new()?;
    let declaration = "kernel void all(global const float4 *restrict a, constant int *b, local volatile uint *c, uchar d, \
                       read_only image2d_t e, write_only image2d_t f, sampler_t g)";
    let kernel = fixture
        .builder()
        .source(format!("{declaration} {{}}"))
        .build()?
        .kernel("all")?;
    assert_eq!(kernel.to_string(), declaration);

    let [a, _, c, _, _, f, _] = kernel.parameters() else {
        panic!("{kernel}")
    };
    assert_eq!((a.name(), a.type_name()), ("a", "float4*"));
    assert_eq!(
        a.type_qualifier(),
        Some(ArgTypeQualifier::CONST | ArgTypeQualifier::RESTRICT)
    );
    assert_eq!(c.address_qualifier(), Some(ArgAddressQualifier::LOCAL));
    assert_eq!(f.access_qualifier(), Some(ArgAccessQualifier::WRITE_ONLY));
    Ok(())
}

#[test]
fn names_of_built_in_functions_stay_as_written() -> Result<()> {
    let fixture = Fixture::new()?;
    let source = "kernel void mix(global float *length, float step) { *length = step; }";
    let program = fixture.builder().source(source).build()?;
    assert_eq!(program.kernel_names()?, ["mix"]);
    let kernel = program.kernel("mix")?;
    assert_eq!(
        kernel.to_string(),
        "kernel void mix(global float *length, float step)"
    );
    assert_mentions(program.kernel("mixx").unwrap_err(), &["it has `mix`"]);

    let mut out = Buffer::<f32>::zeros(&fixture.queue, 1)?;
    // SAFETY: one item, one element.
    unsafe { fixture.queue.launch(&kernel, 1, (&mut out, &2.5f32)) }?;
    assert_eq!(fixture.queue.read_vec(&out)?, [2.5]);
    Ok(())
}

/// Builds `look` with these parameter types, with or without `verify_types`, and has it read one pixel.
fn look(fixture: &Fixture, image_type: &str, sampler_type: &str, verify: bool) -> Result<u32> {
    let source = format!(
        "typedef read_only image2d_t Picture; typedef sampler_t Lens;
        kernel void look(global uint *out, {image_type} picture, {sampler_type} lens) {{
            *out = read_imageui(picture, lens, (int2)(0)).y;
        }}"
    );
    let kernel = fixture
        .builder()
        .source(source)
        .verify_types(verify)
        .build()?
        .kernel("look")?;
    let queue = &fixture.queue;
    let mut out = Buffer::<u32>::zeros(queue, 1)?;
    let format = ImageFormat::new(ChannelOrder::RGBA, ChannelType::UNSIGNED_INT8);
    let image = Image::from_slice(queue, format, [1, 1], &[1u8, 2, 3, 4])?;
    let sampler = Sampler::builder(&fixture.context)
        .normalized_coords(false)
        .build()?;
    // SAFETY: one item, one element, one pixel.
    unsafe { queue.launch(&kernel, 1, (&mut out, &image, &sampler)) }?;
    Ok(queue.read_vec(&out)?[0])
}

#[test]
fn typedefs_of_images_and_samplers_work_unless_the_driver_mistakes_them() -> Result<()> {
    let fixture = Fixture::new()?;
    assert_eq!(
        look(&fixture, "read_only image2d_t", "sampler_t", false)?,
        2
    );
    for (image_type, sampler_type, culprit) in [
        ("Picture", "sampler_t", "Picture picture"),
        ("read_only image2d_t", "Lens", "Lens lens"),
    ] {
        for verify in [false, true] {
            let outcome = look(&fixture, image_type, sampler_type, verify);
            match fixture.is_on("Portable Computing Language") {
                true => assert_mentions(outcome.unwrap_err(), &["`look`", culprit, "written out"]),
                false => assert_eq!(outcome?, 2),
            }
        }
    }
    Ok(())
}
