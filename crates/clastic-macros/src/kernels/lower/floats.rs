//! The methods of `f32` and `f64`, by the formulas that Rust documents for them.

use clastic_ir::internal::{Binary, Type, Unary};

use super::formula::Number;

pub(super) fn method<'a, 'b, 'm>(
    name: &str,
    args: &[Number<'a, 'b, 'm>],
) -> Vec<Number<'a, 'b, 'm>> {
    let (a, b) = (args[0], args[args.len() - 1]);
    let ty = a.ty();
    let by_width = |single: f32, double: f64| {
        if ty == Type::F32 {
            single.into()
        } else {
            double
        }
    };
    // Classifying by bits gives the right answer under `fast_math` too.
    let bits = || a.bitcast(ty.unsigned());
    let sign = 1_i128 << (ty.bits() - 1);
    let magnitude = || bits() & (sign - 1);
    let infinity = i128::from(ty.float_bits(f64::INFINITY));
    let least_normal = i128::from(ty.float_bits(by_width(f32::MIN_POSITIVE, f64::MIN_POSITIVE)));

    vec![match name {
        "sin_cos" => return vec![a.unary(Unary::Sin), a.unary(Unary::Cos)],
        "round_ties_even" => a.unary(Unary::RoundTiesEven),
        "exp_m1" => a.unary(Unary::ExpM1),
        "ln" => a.unary(Unary::Ln),
        "ln_1p" => a.unary(Unary::Ln1p),
        "log" => a.unary(Unary::Ln) / b.unary(Unary::Ln),
        "powf" => a.binary(Binary::Pow, b),
        "powi" => {
            let power = a.power(b);
            b.lt(0).select(a.int(1) / power, power)
        }
        "atan2" => a.binary(Binary::Atan2, b),
        "hypot" => a.binary(Binary::Hypot, b),
        "copysign" => a.binary(Binary::CopySign, b),
        "mul_add" => a.mul_add(args[1], args[2]),
        "fract" => a - a.unary(Unary::Trunc),
        "recip" => a.int(1) / a,
        "signum" => magnitude()
            .gt(infinity)
            .select(a, a.int(1).binary(Binary::CopySign, a)),
        "to_degrees" => a * a.float(by_width(1_f32.to_degrees(), 1_f64.to_degrees())),
        "to_radians" => a * a.float(by_width(1_f32.to_radians(), 1_f64.to_radians())),
        "div_euclid" => {
            let quotient = (a / b).unary(Unary::Trunc);
            (a % b)
                .lt(0)
                .select(b.gt(0).select(quotient - 1, quotient + 1), quotient)
        }
        "rem_euclid" => (a % b).lt(0).select(a % b + b.unary(Unary::Abs), a % b),
        "to_bits" => bits(),
        "is_nan" => magnitude().gt(infinity),
        "is_infinite" => magnitude().eq(infinity),
        "is_finite" => magnitude().lt(infinity),
        "is_normal" => magnitude().ge(least_normal) & magnitude().lt(infinity),
        "is_subnormal" => magnitude().ne(0) & magnitude().lt(least_normal),
        "is_sign_positive" => bits().lt(sign),
        "is_sign_negative" => bits().ge(sign),
        _ => a.unary(Unary::from_name(name).expect("the other methods have the IR's names")),
    }]
}
