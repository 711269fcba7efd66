//! Where a work-item is in its launch, and what it shares with its group.

use std::marker::PhantomData;
use std::ops::Deref;

#[track_caller]
fn only_on_a_device(function: &str) -> ! {
    panic!("`{function}` has a meaning only on a device; call the kernel's `launch`")
}

macro_rules! work_item_functions {
    ($($(#[$doc:meta])* fn $name:ident($($dimension:ident)?) -> $result:ty;)*) => {$(
        $(#[$doc])*
        ///
        /// # Panics
        /// On the host.
        #[track_caller]
        pub fn $name($($dimension: usize)?) -> $result {
            $(let _ = $dimension;)?
            only_on_a_device(stringify!($name))
        }
    )*};
}

work_item_functions! {
    /// The item's position in the launch, row-major with dimension 0 fastest: the number of its own element.
    fn index() -> usize;
    /// Whether the item is within the size of the launch. Only a kernel that calls [`share`] runs others.
    fn in_range() -> bool;
    /// The item's position along dimension 0, 1 or 2 of the launch.
    fn global_id(dimension) -> usize;
    /// The size that the launch asked for, along a dimension; 1 along those that it left out.
    fn global_size(dimension) -> usize;
    /// The item's position within its group, along a dimension.
    fn local_id(dimension) -> usize;
    /// The size of a group along a dimension: the kernel's `group`, or else `[64, 1, 1]`.
    fn local_size(dimension) -> usize;
    /// The position of the item's group, along a dimension.
    fn group_id(dimension) -> usize;
    /// The number of groups along a dimension.
    fn num_groups(dimension) -> usize;
}

/// Offers one value to the item's group, and gives those of all its items. The barriers are implied.
///
/// The kernel must declare its `group`, and every item of a group must reach the call together.
/// Both are checked at compile time.
///
/// # Panics
/// On the host.
#[track_caller]
pub fn share<T: Copy>(value: T) -> Shared<T> {
    let _ = value;
    only_on_a_device("share")
}

/// The values that a group gave to [`share`]: a read-only slice, row-major by [`local_id`].
#[derive(Clone, Copy, Debug)]
pub struct Shared<T>(PhantomData<T>);

impl<T> Deref for Shared<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        only_on_a_device("share")
    }
}
