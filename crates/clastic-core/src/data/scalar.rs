//! OpenCL C's number types.

macro_rules! scalars {
    ($($variant:ident $rust:literal $c:literal $size:literal,)*) => {
        /// A number type that Rust and OpenCL C share.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Scalar {
            $(#[doc = concat!("`", $rust, "`, which OpenCL C calls `", $c, "`.")] $variant,)*
        }

        impl Scalar {
            /// The name in OpenCL C.
            pub const fn c_name(self) -> &'static str {
                match self { $(Self::$variant => $c,)* }
            }

            /// The name in Rust.
            pub const fn rust_name(self) -> &'static str {
                match self { $(Self::$variant => $rust,)* }
            }

            /// The size in bytes.
            pub const fn size(self) -> usize {
                match self { $(Self::$variant => $size,)* }
            }

            /// The inverse of [`c_name`](Self::c_name): `uint`, but not `unsigned int`.
            pub fn from_c_name(name: &str) -> Option<Self> {
                match name {
                    $($c => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

scalars! {
    I8 "i8" "char" 1,
    U8 "u8" "uchar" 1,
    I16 "i16" "short" 2,
    U16 "u16" "ushort" 2,
    I32 "i32" "int" 4,
    U32 "u32" "uint" 4,
    I64 "i64" "long" 8,
    U64 "u64" "ulong" 8,
    F16 "f16" "half" 2,
    F32 "f32" "float" 4,
    F64 "f64" "double" 8,
}
