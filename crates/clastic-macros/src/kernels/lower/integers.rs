//! The methods of the integers, as release-mode Rust computes them.

use clastic_ir::internal::{Binary, Type, Unary};

use super::formula::Number;

pub(super) fn method<'a, 'b, 'm>(
    name: &str,
    args: &[Number<'a, 'b, 'm>],
) -> Vec<Number<'a, 'b, 'm>> {
    let (a, b) = (args[0], args[args.len() - 1]);
    let ty = a.ty();
    let (min, max, bits) = (a.int(ty.min()), a.int(ty.max()), i128::from(ty.bits()));
    let count = |number: Number<'a, 'b, 'm>, op| number.unary(op).cast(Type::U32);

    if let Some(op) = name.strip_prefix("checked_") {
        let (value, failed) = overflowing(op, a, b);
        return vec![!failed, failed.select(a.int(0), value)];
    }
    if let Some(op) = name.strip_prefix("overflowing_") {
        return <[_; 2]>::from(overflowing(op, a, b)).into();
    }
    vec![match name {
        "abs" | "wrapping_abs" => a.unary(Unary::Abs),
        "unsigned_abs" => a.unary(Unary::Abs).cast(ty.unsigned()),
        "signum" => a.gt(0).cast(ty) - a.lt(0).cast(ty),
        "is_positive" => a.gt(0),
        "is_negative" => a.lt(0),
        "cast_unsigned" => a.cast(ty.unsigned()),
        "cast_signed" => a.cast(signed(ty)),
        "abs_diff" => a.lt(b).select(b - a, a - b).cast(ty.unsigned()),

        "wrapping_neg" => a.int(0) - a,
        "wrapping_add" | "wrapping_add_signed" => a + b.cast(ty),
        "wrapping_sub" => a - b,
        "wrapping_mul" => a * b,
        "wrapping_shl" => a << b,
        "wrapping_shr" => a >> b,
        "wrapping_div" | "wrapping_rem" | "saturating_div" => {
            b.nonzero_or_fault();
            match name {
                "wrapping_rem" => a.binary(Binary::Rem, b),
                "wrapping_div" => division_overflows(a, b).select(min, a.binary(Binary::Div, b)),
                _ => division_overflows(a, b).select(max, a.binary(Binary::Div, b)),
            }
        }
        "pow" | "wrapping_pow" => a.power(b),

        "saturating_add" => a.binary(Binary::SaturatingAdd, b),
        "saturating_sub" => a.binary(Binary::SaturatingSub, b),
        "saturating_neg" => a.int(0).binary(Binary::SaturatingSub, a),
        "saturating_abs" => a.eq(min).select(max, a.unary(Unary::Abs)),
        "saturating_mul" | "saturating_add_signed" => {
            let (value, failed) = overflowing(&name["saturating_".len()..], a, b);
            let downward = if name == "saturating_mul" { a ^ b } else { b }.lt(0);
            failed.select(downward.select(min, max), value)
        }

        "saturating_pow" => {
            let (value, failed) = overflowing("pow", a, b);
            failed.select((a.lt(0) & (b & 1).ne(0)).select(min, max), value)
        }

        "div_euclid" => (a % b)
            .lt(0)
            .select(b.gt(0).select(a / b - 1, a / b + 1), a / b),
        "rem_euclid" => (a % b).lt(0).select(a % b + b.unary(Unary::Abs), a % b),
        "div_ceil" => a / b + (a % b).ne(0).cast(ty),
        "next_multiple_of" => (a % b).eq(0).select(a, a + (b - a % b)),
        "is_multiple_of" => b.eq(0).select(a, a.binary(Binary::Rem, b)).eq(0),
        "midpoint" => {
            let floor = ((a ^ b) >> 1) + (a & b);
            floor + (floor.lt(0).cast(ty) & (a ^ b))
        }

        "rotate_left" => a.binary(Binary::RotateLeft, b),
        "rotate_right" => a.binary(Binary::RotateRight, b),
        "count_ones" => count(a, Unary::CountOnes),
        "count_zeros" => count(!a, Unary::CountOnes),
        "leading_zeros" => count(a, Unary::LeadingZeros),
        "leading_ones" => count(!a, Unary::LeadingZeros),
        "trailing_zeros" => count(a, Unary::TrailingZeros),
        "trailing_ones" => count(!a, Unary::TrailingZeros),
        "swap_bytes" => reverse(a, 8),
        "reverse_bits" => reverse(a, 1),
        "is_power_of_two" => count(a, Unary::CountOnes).eq(1),
        "next_power_of_two" => a
            .le(1)
            .select(a.int(1), (max >> (a - 1).unary(Unary::LeadingZeros)) + 1),
        "ilog2" => {
            a.gt(0)
                .or_fault("`ilog2` was given a number that is not positive");
            let zeros = count(a, Unary::LeadingZeros);
            a.gt(0).select(zeros.int(bits - 1) - zeros, 0)
        }
        "ilog10" => {
            a.gt(0)
                .or_fault("`ilog10` was given a number that is not positive");
            let reached =
                (1..=ty.max().ilog10()).map(|power| a.ge(10_i128.pow(power)).cast(Type::U32));
            reached.fold(a.int(0).cast(Type::U32), |sum, one| sum + one)
        }
        "isqrt" => {
            a.ge(0).or_fault("`isqrt` was given a negative number");
            let square = a.binary(Binary::Max, 0).cast(ty.unsigned());
            let [root] = square
                .int(bits / 2)
                .times([square.int(0)], |[root], round| {
                    let guess = root | square.int(1 << (bits / 2 - 1)) >> round;
                    [(guess * guess).le(square).select(guess, root)]
                });
            root.cast(ty)
        }
        _ => unreachable!("`{name}` is in the table of integer methods"),
    }]
}

/// The wrapped result, and whether the true one does not fit or does not exist.
fn overflowing<'a, 'b, 'm>(
    op: &str,
    a: Number<'a, 'b, 'm>,
    b: Number<'a, 'b, 'm>,
) -> (Number<'a, 'b, 'm>, Number<'a, 'b, 'm>) {
    let ty = a.ty();
    match op {
        "add" => (a + b, (a + b).ne(a.binary(Binary::SaturatingAdd, b))),
        "sub" => (a - b, (a - b).ne(a.binary(Binary::SaturatingSub, b))),
        "neg" => overflowing("sub", a.int(0), a),
        "shl" => (a << b, b.ge(i128::from(ty.bits()))),
        "shr" => (a >> b, b.ge(i128::from(ty.bits()))),
        // From the highest bit down, so that no step is larger than the result.
        "pow" => {
            let bits = b.int(32) - b.unary(Unary::LeadingZeros);
            let [value, failed] = bits.times([a.int(1), b.lt(0)], |[value, failed], round| {
                let factor = (b >> (bits - 1 - round) & 1).ne(0).select(a, 1);
                let (square, first) = overflowing("mul", value, value);
                let (value, second) = overflowing("mul", square, factor);
                [value, failed | first | second]
            });
            (value, failed)
        }
        "add_signed" => {
            let sum = a + b.cast(ty);
            (sum, sum.lt(a) ^ b.lt(0))
        }
        "mul" => {
            let sign = if ty.is_signed() {
                (a * b) >> i128::from(ty.bits() - 1)
            } else {
                a.int(0)
            };
            (a * b, a.binary(Binary::MulHi, b).ne(sign))
        }
        _ => {
            let op = if op == "div" {
                Binary::Div
            } else {
                Binary::Rem
            };
            (a.binary(op, b), b.eq(0) | division_overflows(a, b))
        }
    }
}

/// Never, for an unsigned type, where nothing is below zero.
fn division_overflows<'a, 'b, 'm>(
    a: Number<'a, 'b, 'm>,
    b: Number<'a, 'b, 'm>,
) -> Number<'a, 'b, 'm> {
    a.eq(a.ty().min()) & b.eq(-1) & b.lt(0)
}

/// Reverses the order of runs of `unit` bits, by swapping ever longer neighbours.
fn reverse<'a, 'b, 'm>(number: Number<'a, 'b, 'm>, unit: u32) -> Number<'a, 'b, 'm> {
    let ty = number.ty();
    let mut bits = number.cast(ty.unsigned());
    for run in (unit.ilog2()..ty.bits().ilog2()).map(|power| 1_i128 << power) {
        let mask = i128::from(u64::MAX) / ((1 << run) + 1);
        bits = (bits & mask) << run | (bits >> run) & mask;
    }
    bits.cast(ty)
}

fn signed(ty: Type) -> Type {
    match ty.size() {
        1 => Type::I8,
        2 => Type::I16,
        4 => Type::I32,
        _ => Type::I64,
    }
}
