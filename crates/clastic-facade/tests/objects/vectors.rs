//! Vector types.

use clastic::*;

use crate::{kernel, queue};

#[test]
fn sizes_and_alignments_are_the_device_s() -> Result<()> {
    macro_rules! layouts {
        ($($name:ident)*) => { [$((stringify!($name).to_lowercase(), size_of::<$name>(), align_of::<$name>())),*] };
    }
    let queue = queue()?;
    let has_doubles = queue.device().has_extension("cl_khr_fp64")?;
    let mut layouts = Vec::from(layouts! {
        Char2 Char3 Char4 Char8 Char16 Uchar2 Uchar3 Uchar4 Uchar8 Uchar16
        Short2 Short3 Short4 Short8 Short16 Ushort2 Ushort3 Ushort4 Ushort8 Ushort16
        Int2 Int3 Int4 Int8 Int16 Uint2 Uint3 Uint4 Uint8 Uint16
        Long2 Long3 Long4 Long8 Long16 Ulong2 Ulong3 Ulong4 Ulong8 Ulong16
        Float2 Float3 Float4 Float8 Float16 Double2 Double3 Double4 Double8 Double16
    });
    if !has_doubles {
        println!("skipped in part: the device has no doubles");
        layouts.retain(|(name, ..)| !name.starts_with("double"));
    }
    let body: String = layouts
        .iter()
        .map(|(name, ..)| format!("*o++ = sizeof({name}); *o++ = __alignof__({name});"))
        .collect();
    let measure = kernel(
        &queue,
        &format!("kernel void measure(global uint *o) {{ {body} }}"),
    )?;
    let mut measured = Buffer::<u32>::zeros(&queue, 2 * layouts.len())?;
    // SAFETY: one item writes two elements for each type.
    unsafe { queue.launch(&measure, 1, (&mut measured,)) }?;
    for ((name, size, align), device) in layouts.iter().zip(queue.read_vec(&measured)?.chunks(2)) {
        assert_eq!([*size as u32, *align as u32], device, "{name}");
    }
    Ok(())
}

#[test]
fn three_lanes_survive_a_kernel_whatever_it_leaves_in_the_fourth() -> Result<()> {
    let queue = queue()?;
    let source = "kernel void shift(global float3 *v, float3 by) {
        size_t i = get_global_id(0);
        v[i] = v[i].zyx + by;
        ((global float *)v)[4 * i + 3] = NAN;
    }";
    let mut points = Buffer::from_slice(&queue, &[Float3::new(1.0, 2.0, 3.0), Float3::splat(4.0)])?;
    // SAFETY: two items, two elements.
    unsafe {
        queue.launch(
            &kernel(&queue, source)?,
            2,
            (&mut points, &Float3::new(10.0, 20.0, 30.0)),
        )
    }?;
    assert_eq!(
        queue.read_vec(&points)?,
        [[13.0, 22.0, 31.0].into(), [14.0, 24.0, 34.0].into()]
    );
    Ok(())
}

#[test]
fn arithmetic_goes_by_lane_and_integers_wrap() {
    let mut v = Float4::new(1.0, 2.0, 3.0, 4.0);
    v += Float4::splat(1.0);
    v *= 2.0;
    v[3] = 1.0;
    assert_eq!((v.x, v.y, v.z, v.w), (4.0, 6.0, 8.0, 1.0));
    assert_eq!(
        <[f32; 4]>::from(0.5 * -v / Float4::from([1.0, 3.0, 2.0, 1.0])),
        [-2.0, -1.0, -2.0, -0.5]
    );
    assert_eq!(
        Uchar2::new(200, 0) + Uchar2::splat(100) - Uchar2::new(0, 101),
        Uchar2::new(44, 255)
    );
    assert_eq!(
        -Char2::new(i8::MIN, 1) * Char2::new(1, 127) * 2,
        Char2::new(0, 2)
    );
    // The unused lane is zero, and must not be divided by.
    assert_eq!(
        Int3::new(9, 8, -7) / Int3::new(2, 4, 2),
        Int3::new(4, 2, -3)
    );
    assert_eq!((Ulong16::splat(9) / 2)[15], 4);
    assert_eq!(format!("{:?}", Int3::default()), "Int3(0, 0, 0)");
}

#[test]
#[should_panic = "index out of bounds"]
fn the_unused_lane_has_no_index() {
    let _ = Int3::default()[3];
}
