//! Every operator and method of every integer type, on every pair of edge values.

use clastic::Result;

use crate::harness::{agree, compare, is_on, pairs, run};

macro_rules! integer {
    ($name:ident, $t:ty as $stored:ty, |$a:ident, $b:ident| [$($only:expr,)*]) => {
        mod $name {
            use super::*;

            #[clastic::kernels]
            mod gpu {
                type T = $t;

                /// Where debug-mode Rust would panic, so the host has its own version.
                #[kernel]
                pub fn wrapping(out: &mut [$stored; 12], &[a, b]: &[$stored; 2]) {
                    let (a, b) = (a as T, b as T);
                    let mut updated = [a; 5];
                    updated[0] += b;
                    updated[1] -= b;
                    updated[2] *= b;
                    updated[3] <<= b;
                    updated[4] >>= b;
                    let all = [a + b, a - b, a * b, a << b, a >> b, a.pow(b as u32), a.pow(5)];
                    for (out, value) in out.iter_mut().zip(all) {
                        *out = value as $stored;
                    }
                    for (out, value) in out[7..].iter_mut().zip(updated) {
                        *out = value as $stored;
                    }
                }

                fn optional(value: Option<T>) -> u64 {
                    match value {
                        Some(value) => value as u64,
                        None => 0xdead_0000_beef,
                    }
                }

                fn flagged((value, flag): (T, bool)) -> u64 {
                    value as u64 ^ u64::from(flag) << 40
                }

                #[kernel]
                pub fn methods(out: &mut [u64; 88], &[$a, $b]: &[$stored; 2]) {
                    let ($a, $b) = ($a as T, $b as T);
                    let (a, b) = ($a, $b);
                    let nonzero = if b == 0 { 1 } else { b };
                    let divisor = if a.checked_div(b).is_some() { b } else { 3 };
                    let mut bits = [a; 5];
                    bits[0] &= b;
                    bits[1] |= b;
                    bits[2] ^= b;
                    bits[3] /= divisor;
                    bits[4] %= divisor;
                    let same = [
                        a & b, a | b, a ^ b, !a, a / divisor, a % divisor,
                        bits[0], bits[1], bits[2], bits[3], bits[4],
                        a.min(b), a.max(b), std::cmp::min(a, b), a.clamp(b.min(9), b.max(9)),
                        a.div_euclid(divisor), a.rem_euclid(divisor), a.midpoint(b),
                        a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b), a.wrapping_neg(),
                        a.wrapping_div(nonzero), a.wrapping_rem(nonzero), a.wrapping_pow(b as u32),
                        a.wrapping_shl(b as u32), a.wrapping_shr(b as u32),
                        a.saturating_add(b), a.saturating_sub(b), a.saturating_mul(b), a.saturating_div(nonzero),
                        a.rotate_left(b as u32), a.rotate_right(b as u32), a.swap_bytes(), a.reverse_bits(),
                        a.max(0).isqrt(), T::from_be_bytes(a.to_le_bytes()), T::from_le_bytes(a.to_be_bytes()),
                        a.checked_mul(b).unwrap_or(T::MAX),
                        a.saturating_pow(b as u32),
                    ];
                    let others = [
                        a.count_ones() as u64, a.count_zeros() as u64, a.max(1).ilog2() as u64,
                        a.leading_zeros() as u64, a.leading_ones() as u64,
                        a.trailing_zeros() as u64, a.trailing_ones() as u64,
                        a.max(1).ilog10() as u64,
                        optional(a.checked_pow(b as u32)),
                        optional(a.checked_shl(b as u32)),
                        optional(a.checked_shr(b as u32)),
                        optional(a.checked_neg()),
                        flagged(a.overflowing_neg()),
                        a.abs_diff(b) as u64, a.to_be_bytes()[0] as u64,
                        optional(a.checked_add(b)), optional(a.checked_sub(b)), optional(a.checked_mul(b)),
                        optional(a.checked_div(b)), optional(a.checked_rem(b)),
                        flagged(a.overflowing_add(b)), flagged(a.overflowing_sub(b)), flagged(a.overflowing_mul(b)),
                        (a == b) as u64, (a != b) as u64, (a < b) as u64, (a <= b) as u64, (a > b) as u64, (a >= b) as u64,
                        a as i8 as u64, a as u8 as u64, a as i16 as u64, a as u16 as u64, a as i32 as u64, a as u32 as u64,
                        (a as f32).to_bits() as u64, T::BITS as u64 ^ T::MIN as u64,
                        $($only as u64,)*
                    ];
                    for (at, value) in same.into_iter().enumerate() {
                        out[at] = value as u64;
                    }
                    for (at, value) in others.into_iter().enumerate() {
                        out[same.len() + at] = value;
                    }
                }
            }

            fn edges() -> Vec<[$stored; 2]> {
                let (min, max) = (<$stored>::MIN, <$stored>::MAX);
                let small = [0_i64, 1, 2, 3, 7, 8, 16, 31, 33, 64, 100, -1, -2, -7, 0x1234_5678_9abc_def1].map(|x| x as $stored);
                pairs(&[&small[..], &[min, min + 1, max / 2, max / 2 + 1, max - 1, max]].concat())
            }

            #[test]
            fn operators_wrap_and_shifts_mask() -> Result<()> {
                let found = run(&edges(), |queue, out, input| gpu::wrapping::launch(queue, input.len(), (out, input)))?;
                let host = |out: &mut [$stored; 12], &[a, b]: &[$stored; 2]| {
                    let five = [a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b), a.wrapping_shl(b as u32), a.wrapping_shr(b as u32)];
                    out.copy_from_slice(&[&five[..], &[a.wrapping_pow(b as u32), a.wrapping_pow(5)], &five].concat());
                };
                compare(&edges(), &found, host, |found, wanted| found == wanted);
                Ok(())
            }

            #[test]
            fn methods_agree_with_the_host() -> Result<()> {
                if stringify!($t) == "i8" && is_on("llvmpipe (LLVM 15") {
                    eprintln!("skipped: LLVM 15 crashes on this kernel, in llvmpipe's vectors of bytes");
                    return Ok(());
                }
                agree!(gpu::methods, edges());
                Ok(())
            }
        }
    };
}

macro_rules! signed {
    ($($name:ident: $t:ty as $stored:ty;)*) => {$(
        integer!($name, $t as $stored, |x, y| [
            x.signum(), x.wrapping_abs(), x.saturating_abs(), x.saturating_neg(), x.unsigned_abs(),
            (x | 1).abs() - 1, -(x | 1), x.is_positive(), y.is_negative(), x.cast_unsigned(),
        ]);
    )*};
}

macro_rules! unsigned {
    ($($name:ident: $t:ty as $stored:ty, $signed:ty;)*) => {$(
        integer!($name, $t as $stored, |x, y| [
            x.div_ceil(y.max(1)), (x / 2).next_multiple_of(y / 2 + 1), x.is_multiple_of(y),
            x.is_power_of_two(), (x / 2).next_power_of_two(), x.cast_signed(),
            x.wrapping_add_signed(y as $signed), x.saturating_add_signed(y as $signed),
            x.checked_add_signed(y as $signed).unwrap_or(77),
        ]);
    )*};
}

signed! {
    of_i8: i8 as i8;
    of_i16: i16 as i16;
    of_i32: i32 as i32;
    of_i64: i64 as i64;
    of_isize: isize as i64;
}

unsigned! {
    of_u8: u8 as u8, i8;
    of_u16: u16 as u16, i16;
    of_u32: u32 as u32, i32;
    of_u64: u64 as u64, i64;
    of_usize: usize as u64, isize;
}

#[clastic::kernels]
mod disguised {
    #[kernel]
    pub fn negations(out: &mut [i64; 8], &x: &i16) {
        *out = [
            0i16.wrapping_sub(x) as i64,
            x.wrapping_mul(-1) as i64,
            (!x).wrapping_add(1) as i64,
            x.wrapping_sub(x.wrapping_mul(2)) as i64,
            -(x as i32) as i16 as i64,
            (x as u16).wrapping_neg() as i16 as i64,
            (x as u16).wrapping_neg() as i64,
            (x.wrapping_neg() < 0) as i64,
        ];
    }
}

/// NVIDIA's assembler gets this wrong for the least value, in whichever way it is written.
#[test]
fn a_16_bit_negation_wraps_before_it_is_widened() -> Result<()> {
    agree!(disguised::negations, [i16::MIN, -32767, -1, 0, 1, i16::MAX]);
    Ok(())
}
