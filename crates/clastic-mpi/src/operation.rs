//! What `all_reduce` asks MPI to compute.

use std::any::type_name;
use std::ffi::{c_int, c_void};
use std::num::Wrapping;
use std::ops::Add;

use clastic_core::Result;
use clastic_core::internal::invalid;
use mpi::collective::{SystemOperation, UnsafeUserOperation};
use mpi::datatype::SystemDatatype;
use mpi::ffi;
use mpi::traits::{AsRaw, Equivalence};

/// An operation's handle differs from rank to rank.
pub(crate) fn name_of(operation: SystemOperation) -> &'static str {
    macro_rules! named {
        ($($name:ident)*) => { [$((stringify!($name), SystemOperation::$name())),*] };
    }
    let all = named!(max min sum product logical_and bitwise_and logical_or bitwise_or logical_xor bitwise_xor);
    let found = all.iter().find(|it| it.1.as_raw() == operation.as_raw());
    found.map_or("an operation", |it| it.0)
}

/// Refuses what MPI would end the job for.
pub(crate) fn check<T: Equivalence<Out = SystemDatatype>>(
    operation: SystemOperation,
) -> Result<()> {
    let floats = [f32::equivalent_datatype(), f64::equivalent_datatype()].map(|it| it.as_raw());
    let name = name_of(operation);
    if floats.contains(&T::equivalent_datatype().as_raw())
        && !matches!(name, "max" | "min" | "sum" | "product")
    {
        let reason = format!(
            "`{name}` takes integers, and the elements are `{}`",
            type_name::<T>()
        );
        return Err(invalid("operation", reason));
    }
    Ok(())
}

/// Our own form of `operation` on elements of this size, if MPI's cannot be trusted. Open MPI 4.1 saturates sums of 8 and
/// 16 bits in its vector loops, and wraps the elements that are left over.
pub(crate) fn substitute(operation: SystemOperation, size: usize) -> Option<UnsafeUserOperation> {
    let function = match (name_of(operation), size) {
        ("sum", 1) => wrapping_sum::<u8>,
        ("sum", 2) => wrapping_sum::<u16>,
        _ => return None,
    };
    // SAFETY: it is for elements of that size, and wrapping is the same with a sign as without.
    Some(unsafe { UnsafeUserOperation::commutative(function) })
}

/// # Safety
/// `from` and `to` each have `*len` elements of the size of `T`, which is an integer.
unsafe extern "C" fn wrapping_sum<T>(
    from: *mut c_void,
    to: *mut c_void,
    len: *mut c_int,
    _: *mut ffi::MPI_Datatype,
) where
    Wrapping<T>: Add<Output = Wrapping<T>>,
{
    let (from, to) = (from.cast::<Wrapping<T>>(), to.cast::<Wrapping<T>>());
    // SAFETY: the caller vouches for the pointers and the length.
    unsafe {
        for at in 0..*len as usize {
            let sum = from.add(at).read_unaligned() + to.add(at).read_unaligned();
            to.add(at).write_unaligned(sum);
        }
    }
}
