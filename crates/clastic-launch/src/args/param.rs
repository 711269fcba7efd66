//! Scalars that change between the runs of a plan.

use std::marker::PhantomData;

use clastic_core::__private::{Arg, AsArg, ParamKey};
use clastic_core::DeviceCopy;

/// A value that a graph's kernels take, and that a plan can change between runs.
///
/// Only the graph that made it can use it.
#[derive(Clone, Copy, Debug)]
pub struct Param<T> {
    pub(crate) key: ParamKey,
    pub(crate) value: PhantomData<T>,
}

impl<T: DeviceCopy> AsArg for Param<T> {
    #[inline]
    fn arg(&self, _mutable: bool) -> Arg<'_> {
        Arg::Param(self.key, T::TYPE)
    }
}
