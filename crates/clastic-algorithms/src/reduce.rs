//! Reductions.

use clastic_core::{AsView, AsViewMut, Device, DeviceCopy, Result, View, ViewMut};
use clastic_launch::Launch;

use crate::lang::words;
use crate::look_back::device::GROUP;
use crate::shape::{Cut, Shape, manners, shaped};
use crate::{Monoid, lengths};

const GROUPS_IN_A_UNIT: usize = 5;

#[clastic::kernels]
mod device {
    use core::array::from_fn;

    use clastic::lang::*;

    #[device]
    use crate::look_back::device::{GROUP, Manners, OWN, post, read};
    #[device]
    use crate::operators::device::Monoid;
    #[device]
    use crate::stretches::device::Stretch;

    #[kernel(group = [G])]
    pub fn totals<T: DeviceCopy, M: Monoid<T>, const G: usize, const I: usize>(
        out: &mut Scatter<T>,
        x: &[T],
        stretch: usize,
        monoid: M,
    ) {
        let stretch = Stretch::<G, I>::new(stretch, x.len());
        let total = stretch.total(monoid.identity(), |a, b| monoid.combine(a, b), |at| x[at]);
        if local_id(0) == 0 {
            out.set(group_id(0), total);
        }
    }

    /// The elements that an item of `total_once` loads at a time, and the posts that it gathers.
    pub const EACH: usize = 12;
    pub const POSTS: usize = 3;

    /// Each group posts its total, and the last to finish combines them. The board's last word counts those that have.
    ///
    /// A total whose post does not show is worked out again and takes its place, so the order is always the same.
    #[kernel(group = [GROUP])]
    pub fn total_once<T: DeviceCopy, M: Monoid<T>>(
        out: &mut Scatter<T>,
        board: &[Atomic<u64>],
        x: &[T],
        stretch: usize,
        manners: Manners,
        monoid: M,
    ) {
        let (identity, op) = (monoid.identity(), |a, b| monoid.combine(a, b));
        let total_of = |number: usize| {
            Stretch::<GROUP, EACH>::numbered(number, stretch, x.len())
                .total(identity, op, |at| x[at])
        };
        let (me, own) = (local_id(0), total_of(group_id(0)));
        if me == 0 && manners.posts() {
            post(board, OWN, own);
        }
        let is_last = me == 0
            && board
                .last()
                .is_some_and(|count| count.fetch_add(1) + 1 == num_groups(0) as u64);
        if !group::any(is_last) {
            return;
        }
        let mut lacking = 0u32;
        let mut totals: [T; POSTS] = from_fn(|k| {
            let (number, post) = (POSTS * me + k, read(board, POSTS * me + k));
            lacking |= u32::from(number < num_groups(0) && post.is_none()) << k;
            post.filter(|_| number < num_groups(0))
                .map_or(identity, |post| post.1)
        });
        while group::any(lacking != 0) {
            let own = if lacking == 0 {
                u32::MAX
            } else {
                (POSTS * me) as u32 + lacking.trailing_zeros()
            };
            let number = group::reduce(own, u32::min);
            let (total, k) = (total_of(number as usize), number as usize % POSTS);
            if own == number {
                totals = from_fn(|other| if other == k { total } else { totals[other] });
                lacking ^= 1 << k;
            }
        }
        let total = group::reduce(totals.into_iter().fold(identity, op), op);
        if me == 0 {
            out.set(0, total);
        }
    }
}

/// Combines all of `input`, in order, into the one element of `result`. With no input that is the identity.
pub fn reduce<T: DeviceCopy, L: Launch>(
    on: &L,
    input: &impl AsView<Element = T>,
    result: &mut impl AsViewMut<Element = T>,
    monoid: impl Monoid<T>,
) -> Result<L::Output> {
    let (input, mut result) = (input.as_view(), result.as_view_mut());
    lengths::one("reduce", ("result", result.len()))?;
    on.sequence("reduce", |on, device| {
        let shape = Shape::of::<T>(device)?;
        if shape.cut(input.len()).count > 1 && shape.posts(device)? {
            return reduce_once(on, device, input, &mut result, monoid);
        }
        reduce_on(on, shape, input, &mut result, monoid)
    })
}

fn reduce_once<T: DeviceCopy, M: Monoid<T>>(
    on: &impl Launch,
    device: &Device,
    x: View<'_, T>,
    result: &mut ViewMut<'_, T>,
    monoid: M,
) -> Result<()> {
    // As many as run at once, so that none is left to run alone at the end.
    let fitting = GROUPS_IN_A_UNIT * device.max_compute_units()? as usize;
    let most = fitting.clamp(64, GROUP * device::POSTS);
    let cut = Cut::at_most(most, x.len(), GROUP * device::EACH, GROUP);
    let mut board = on.scratch(cut.count * words::count::<T>() + 1)?;
    let args = (result, &mut board, &x, &cut.stretch, &manners(), &monoid);
    device::total_once::<T, M>::launch(on, cut.items, args).map(drop)
}

fn reduce_on<T: DeviceCopy, M: Monoid<T>>(
    on: &impl Launch,
    shape: Shape,
    x: View<'_, T>,
    result: &mut ViewMut<'_, T>,
    monoid: M,
) -> Result<()> {
    match shape.cut(x.len()).count {
        1 => totals(on, shape, x, result, monoid),
        count => {
            let mut parts = on.scratch(count)?;
            totals(on, shape, x, &mut parts.as_view_mut(), monoid)?;
            reduce_on(on, shape, parts.as_view(), result, monoid)
        }
    }
}

pub(crate) fn totals<T: DeviceCopy, M: Monoid<T>>(
    on: &impl Launch,
    shape: Shape,
    x: View<'_, T>,
    out: &mut ViewMut<'_, T>,
    monoid: M,
) -> Result<()> {
    let cut = shape.cut(x.len());
    let args = (out, &x, &cut.stretch, &monoid);
    shaped!(shape, light T,
        device::totals::<T, M, G, I>::launch(on, cut.items, args)
    )
    .map(drop)
}
