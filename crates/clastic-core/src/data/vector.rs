//! OpenCL C's vector types, with the size and alignment that they have on a device.

use std::{array, fmt, ops, ptr};

use super::DeviceCopy;
use super::element::{ElementType, Shape};
use super::lane::Lane;
use super::scalar::Scalar;

macro_rules! operator {
    ($name:ident, $right:ty, $Op:ident $op:ident, $Assign:ident $assign:ident, |$a:ident, $b:ident, $i:ident| $lane:expr) => {
        impl ops::$Op<$right> for $name {
            type Output = Self;

            #[inline]
            fn $op(self, $b: $right) -> Self {
                let $a = self;
                Self::from_array(array::from_fn(|$i| $lane))
            }
        }

        impl ops::$Assign<$right> for $name {
            #[inline]
            fn $assign(&mut self, other: $right) {
                *self = ops::$Op::$op(*self, other);
            }
        }
    };
}

/// What every vector has, given its `from_array`.
macro_rules! behaviour {
    ($name:ident, $lane:ty, $scalar:ident, $lanes:literal) => {
        impl $name {
            /// A vector with `value` in every lane.
            #[inline]
            pub const fn splat(value: $lane) -> Self {
                Self::from_array([value; $lanes])
            }

            /// The lanes, in order.
            #[inline]
            pub const fn to_array(self) -> [$lane; $lanes] {
                *self.as_array()
            }

            /// The lanes, borrowed.
            #[inline]
            pub const fn as_array(&self) -> &[$lane; $lanes] {
                // SAFETY: the struct is `repr(C)` and starts with these lanes.
                unsafe { &*ptr::from_ref(self).cast() }
            }

            /// The lanes, borrowed for writing.
            #[inline]
            pub const fn as_mut_array(&mut self) -> &mut [$lane; $lanes] {
                // SAFETY: as in `as_array`.
                unsafe { &mut *ptr::from_mut(self).cast() }
            }
        }

        // SAFETY: the struct holds only numbers, and the assertion below shows that they fill it.
        unsafe impl DeviceCopy for $name {
            const TYPE: &'static ElementType = &ElementType::of::<Self>(Shape::Vector(Scalar::$scalar, $lanes));
        }

        const _: () = {
            let size = size_of::<$lane>() * usize::next_power_of_two($lanes);
            assert!(size_of::<$name>() == size && align_of::<$name>() == size);
        };

        impl From<[$lane; $lanes]> for $name {
            #[inline]
            fn from(lanes: [$lane; $lanes]) -> Self {
                Self::from_array(lanes)
            }
        }

        impl From<$name> for [$lane; $lanes] {
            #[inline]
            fn from(vector: $name) -> Self {
                vector.to_array()
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::splat(Lane::ZERO)
            }
        }

        impl PartialEq for $name {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                self.as_array() == other.as_array()
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                debug(f, stringify!($name), self.as_array())
            }
        }

        impl ops::Index<usize> for $name {
            type Output = $lane;

            #[inline]
            fn index(&self, lane: usize) -> &$lane {
                &self.as_array()[lane]
            }
        }

        impl ops::IndexMut<usize> for $name {
            #[inline]
            fn index_mut(&mut self, lane: usize) -> &mut $lane {
                &mut self.as_mut_array()[lane]
            }
        }

        impl ops::Neg for $name {
            type Output = Self;

            #[inline]
            fn neg(self) -> Self {
                Self::from_array(self.to_array().map(Lane::negated))
            }
        }

        impl ops::Mul<$name> for $lane {
            type Output = $name;

            #[inline]
            fn mul(self, vector: $name) -> $name {
                vector * self
            }
        }

        operator!($name, $name, Add add, AddAssign add_assign, |a, b, i| a[i].plus(b[i]));
        operator!($name, $name, Sub sub, SubAssign sub_assign, |a, b, i| a[i].minus(b[i]));
        operator!($name, $name, Mul mul, MulAssign mul_assign, |a, b, i| a[i].times(b[i]));
        operator!($name, $name, Div div, DivAssign div_assign, |a, b, i| a[i].over(b[i]));
        operator!($name, $lane, Mul mul, MulAssign mul_assign, |a, b, i| a[i].times(b));
        operator!($name, $lane, Div div, DivAssign div_assign, |a, b, i| a[i].over(b));
    };
}

macro_rules! narrow {
    ($name:ident, $lane:ty, $scalar:ident, $lanes:literal, $align:literal, $($field:ident)* $(; $unused:ident)?) => {
        #[doc = concat!("A vector of ", $lanes, " `", stringify!($lane), "`, whose size and alignment are ", $align, " bytes.")]
        ///
        /// Arithmetic goes lane by lane. On integers it wraps, and division panics where Rust's does.
        #[derive(Clone, Copy)]
        #[repr(C, align($align))]
        pub struct $name {
            $(#[doc = concat!("Lane `", stringify!($field), "`.")] pub $field: $lane,)*
            $($unused: $lane,)?
        }

        impl $name {
            /// A vector of these lanes.
            #[inline]
            pub const fn new($($field: $lane),*) -> Self {
                Self { $($field,)* $($unused: Lane::ZERO,)? }
            }

            /// A vector of these lanes, in order.
            #[inline]
            pub const fn from_array([$($field),*]: [$lane; $lanes]) -> Self {
                Self::new($($field),*)
            }
        }

        behaviour!($name, $lane, $scalar, $lanes);
    };
}

macro_rules! wide {
    ($name:ident, $lane:ty, $scalar:ident, $lanes:literal, $align:literal) => {
        #[doc = concat!("A vector of ", $lanes, " `", stringify!($lane), "`, whose size and alignment are ", $align, " bytes.")]
        ///
        /// Arithmetic goes lane by lane. On integers it wraps, and division panics where Rust's does.
        #[derive(Clone, Copy)]
        #[repr(C, align($align))]
        pub struct $name([$lane; $lanes]);

        impl $name {
            /// A vector of these lanes, in order.
            #[inline]
            pub const fn from_array(lanes: [$lane; $lanes]) -> Self {
                Self(lanes)
            }
        }

        behaviour!($name, $lane, $scalar, $lanes);
    };
}

macro_rules! vectors {
    ($(
        $lane:ty, $scalar:ident:
        $v2:ident $a2:literal, $v3:ident $v4:ident $a4:literal, $v8:ident $a8:literal, $v16:ident $a16:literal;
    )*) => {$(
        narrow!($v2, $lane, $scalar, 2, $a2, x y);
        narrow!($v3, $lane, $scalar, 3, $a4, x y z; _unused);
        narrow!($v4, $lane, $scalar, 4, $a4, x y z w);
        wide!($v8, $lane, $scalar, 8, $a8);
        wide!($v16, $lane, $scalar, 16, $a16);
    )*};
}

vectors! {
    i8, I8: Char2 2, Char3 Char4 4, Char8 8, Char16 16;
    u8, U8: Uchar2 2, Uchar3 Uchar4 4, Uchar8 8, Uchar16 16;
    i16, I16: Short2 4, Short3 Short4 8, Short8 16, Short16 32;
    u16, U16: Ushort2 4, Ushort3 Ushort4 8, Ushort8 16, Ushort16 32;
    i32, I32: Int2 8, Int3 Int4 16, Int8 32, Int16 64;
    u32, U32: Uint2 8, Uint3 Uint4 16, Uint8 32, Uint16 64;
    i64, I64: Long2 16, Long3 Long4 32, Long8 64, Long16 128;
    u64, U64: Ulong2 16, Ulong3 Ulong4 32, Ulong8 64, Ulong16 128;
    f32, F32: Float2 8, Float3 Float4 16, Float8 32, Float16 64;
    f64, F64: Double2 16, Double3 Double4 32, Double8 64, Double16 128;
}

#[cfg(feature = "half")]
vectors! {
    half::f16, F16: Half2 4, Half3 Half4 8, Half8 16, Half16 32;
}

fn debug<T: fmt::Debug>(f: &mut fmt::Formatter<'_>, name: &str, lanes: &[T]) -> fmt::Result {
    let mut tuple = f.debug_tuple(name);
    for lane in lanes {
        tuple.field(lane);
    }
    tuple.finish()
}
