//! What `#[kernels]` calls to have rustc confirm its reading of a module.

/// Holds only for `T` itself.
#[diagnostic::on_unimplemented(
    message = "`#[kernels]` reads this name as `{T}`, but here it means `{Self}`",
    note = "the macro sees only its own module: define the type there, or remove the import that hides `{T}`"
)]
pub trait Same<T> {}

impl<T> Same<T> for T {}

/// Compiles if the two types are one.
pub const fn same_type<Written: Same<Assumed>, Assumed>() {}

/// Compiles if the two paths name one function, since each function has a type of its own.
pub const fn same_function<F>(_assumed: &F, _written: &F) {}

/// A scalar. Rustc cannot choose an impl from `Is`, so this bound never decides a literal's type.
pub trait Number {
    /// The type itself.
    type Is;
}

macro_rules! numbers {
    ($($number:ty)*) => {$(
        impl Number for $number {
            type Is = Self;
        }
    )*};
}

numbers!(bool i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f32 f64);

/// Compiles if rustc, left to itself, infers `Assumed` for the value.
pub const fn number<Assumed, Inferred: Number<Is = Assumed>>(value: Inferred) -> Inferred {
    value
}

/// The macros that kernels may use.
pub mod macros {
    pub use std::{
        assert as standard_assert, assert_eq as standard_assert_eq,
        assert_ne as standard_assert_ne, debug_assert as standard_debug_assert,
        debug_assert_eq as standard_debug_assert_eq, debug_assert_ne as standard_debug_assert_ne,
        matches as standard_matches, panic as standard_panic, todo as standard_todo,
        unimplemented as standard_unimplemented, unreachable as standard_unreachable,
    };
}
