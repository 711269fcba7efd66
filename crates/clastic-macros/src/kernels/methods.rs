//! The signatures of the numbers' methods and the values of their constants.
//!
//! Rustc rejects a method on a type that lacks it (`abs` on `u32`), so the table does not have to.

use super::infer::Class;
use super::types::{Scalar, Ty, Wrapper};

/// A type in a signature, given the type of the number.
#[derive(Clone, Copy)]
pub(super) enum Role {
    Same,
    Fixed(Scalar),
    Signed,
    Unsigned,
    Bytes,
    Pair,
    Flagged,
    Optional,
}

impl Role {
    /// `None` when the number's type is needed and is not known yet.
    pub fn of(self, number: &Ty) -> Option<Ty> {
        Some(match self {
            Same => number.clone(),
            Fixed(scalar) => Ty::Scalar(scalar),
            Signed => Ty::Scalar(number.scalar()?.signed()),
            Unsigned => Ty::Scalar(number.scalar()?.unsigned()),
            Bytes => Ty::Scalar(Scalar::U8).array(number.scalar()?.bits() as usize / 8),
            Pair => Ty::Tuple(vec![number.clone(); 2]),
            Flagged => Ty::Tuple(vec![number.clone(), Ty::BOOL]),
            Optional => number.clone().wrapped(Wrapper::Option),
        })
    }
}

use Role::*;

const U32: Role = Fixed(Scalar::U32);
const BOOL: Role = Fixed(Scalar::Bool);

/// Names, parameters (the receiver included) and result.
type Row = (&'static str, &'static [Role], Role);

const NUMBER: &[Row] = &[
    ("abs signum", &[Same], Same),
    ("min max div_euclid rem_euclid", &[Same, Same], Same),
    ("clamp", &[Same, Same, Same], Same),
    ("to_le_bytes to_be_bytes", &[Same], Bytes),
    ("from_le_bytes from_be_bytes", &[Bytes], Same),
];

const INTEGER: &[Row] = &[
    ("wrapping_abs wrapping_neg", &[Same], Same),
    ("saturating_abs saturating_neg", &[Same], Same),
    ("swap_bytes reverse_bits", &[Same], Same),
    ("next_power_of_two isqrt", &[Same], Same),
    ("wrapping_add wrapping_sub wrapping_mul", &[Same; 2], Same),
    ("wrapping_div wrapping_rem", &[Same; 2], Same),
    ("saturating_add saturating_sub", &[Same; 2], Same),
    ("saturating_mul saturating_div", &[Same; 2], Same),
    ("div_ceil next_multiple_of midpoint", &[Same; 2], Same),
    ("checked_add checked_sub checked_mul", &[Same; 2], Optional),
    ("checked_div checked_rem", &[Same; 2], Optional),
    ("checked_add_signed", &[Same, Signed], Optional),
    ("overflowing_add overflowing_sub", &[Same; 2], Flagged),
    ("overflowing_mul", &[Same; 2], Flagged),
    ("wrapping_add_signed", &[Same, Signed], Same),
    ("saturating_add_signed", &[Same, Signed], Same),
    ("pow wrapping_pow saturating_pow", &[Same, U32], Same),
    (
        "checked_pow checked_shl checked_shr",
        &[Same, U32],
        Optional,
    ),
    ("checked_neg", &[Same], Optional),
    ("overflowing_neg", &[Same], Flagged),
    ("wrapping_shl wrapping_shr", &[Same, U32], Same),
    ("rotate_left rotate_right", &[Same, U32], Same),
    ("count_ones count_zeros ilog2 ilog10", &[Same], U32),
    ("leading_zeros leading_ones", &[Same], U32),
    ("trailing_zeros trailing_ones", &[Same], U32),
    ("is_power_of_two is_positive is_negative", &[Same], BOOL),
    ("is_multiple_of", &[Same; 2], BOOL),
    ("unsigned_abs cast_unsigned", &[Same], Unsigned),
    ("cast_signed", &[Same], Signed),
    ("abs_diff", &[Same; 2], Unsigned),
];

const FLOAT: &[Row] = &[
    ("floor ceil round round_ties_even trunc", &[Same], Same),
    ("fract recip sqrt cbrt", &[Same], Same),
    ("exp exp2 exp_m1 ln log2 log10 ln_1p", &[Same], Same),
    ("sin cos tan asin acos atan", &[Same], Same),
    ("sinh cosh tanh asinh acosh atanh", &[Same], Same),
    ("to_degrees to_radians", &[Same], Same),
    ("powf log atan2 hypot copysign", &[Same; 2], Same),
    ("powi", &[Same, Fixed(Scalar::I32)], Same),
    ("mul_add", &[Same; 3], Same),
    ("sin_cos", &[Same], Pair),
    ("is_nan is_infinite is_finite is_normal", &[Same], BOOL),
    ("is_subnormal", &[Same], BOOL),
    ("is_sign_positive is_sign_negative", &[Same], BOOL),
    ("to_bits", &[Same], Unsigned),
    ("from_bits", &[Unsigned], Same),
];

pub(super) fn signature(class: Class, name: &str) -> Option<(&'static [Role], Role)> {
    let own = match class {
        Class::Integer => INTEGER,
        Class::Float => FLOAT,
        Class::Any => return None,
    };
    (own.iter().chain(NUMBER))
        .find(|row| row.0.split(' ').any(|known| known == name))
        .map(|row| (row.1, row.2))
}

/// The type and bits of `scalar::NAME`, or of `scalar::consts::NAME`.
pub(super) fn constant(scalar: Scalar, name: &str) -> Option<(Scalar, u64)> {
    macro_rules! float {
        ($float:ident) => {
            float!($float: MIN MAX MIN_POSITIVE EPSILON INFINITY NEG_INFINITY NAN;
                E PI TAU SQRT_2 LN_2 LN_10 LOG2_E LOG2_10 LOG10_E LOG10_2 FRAC_1_PI FRAC_2_PI
                FRAC_2_SQRT_PI FRAC_1_SQRT_2 FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 FRAC_PI_6 FRAC_PI_8)
        };
        ($float:ident: $($limit:ident)*; $($number:ident)*) => {
            match name {
                $(stringify!($limit) => $float::$limit,)*
                $(stringify!($number) => std::$float::consts::$number,)*
                _ => return None,
            }
        };
    }
    Some(match (scalar, name) {
        (Scalar::Bool, _) => return None,
        (Scalar::F32, _) => (scalar, float!(f32).to_bits().into()),
        (Scalar::F64, _) => (scalar, float!(f64).to_bits()),
        (_, "MIN") => (scalar, scalar.wrap(scalar.min())),
        (_, "MAX") => (scalar, scalar.wrap(scalar.max())),
        (_, "BITS") => (Scalar::U32, scalar.bits().into()),
        _ => return None,
    })
}
