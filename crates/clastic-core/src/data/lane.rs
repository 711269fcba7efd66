//! Arithmetic on one lane of a vector. Integers wrap, as they do in kernels.

use std::ops::{Add, Div, Mul, Neg, Sub};

pub(super) trait Lane: Copy {
    const ZERO: Self;

    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    fn over(self, other: Self) -> Self;
    fn negated(self) -> Self;
}

macro_rules! lanes {
    ($($lane:ty = $zero:expr),*; $plus:ident $minus:ident $times:ident $over:ident $negated:ident) => {$(
        impl Lane for $lane {
            const ZERO: Self = $zero;

            #[inline]
            fn plus(self, other: Self) -> Self {
                self.$plus(other)
            }

            #[inline]
            fn minus(self, other: Self) -> Self {
                self.$minus(other)
            }

            #[inline]
            fn times(self, other: Self) -> Self {
                self.$times(other)
            }

            #[inline]
            fn over(self, other: Self) -> Self {
                self.$over(other)
            }

            #[inline]
            fn negated(self) -> Self {
                self.$negated()
            }
        }
    )*};
}

lanes! {
    i8 = 0, u8 = 0, i16 = 0, u16 = 0, i32 = 0, u32 = 0, i64 = 0, u64 = 0;
    wrapping_add wrapping_sub wrapping_mul div wrapping_neg
}
lanes!(f32 = 0.0, f64 = 0.0; add sub mul div neg);
#[cfg(feature = "half")]
lanes!(half::f16 = half::f16::ZERO; add sub mul div neg);
