//! Keeping some elements, in their order.

use clastic_core::{AsView, AsViewMut, Buffer, Device, DeviceCopy, Result, View, ViewMut};
use clastic_launch::Launch;

use crate::lang::words;
use crate::look_back::device::GROUP;
use crate::scan::scan_on;
use crate::shape::{Shape, manners, shaped};
use crate::{Plus, Predicate, lengths};

#[clastic::kernels]
mod device {
    use core::array::from_fn;

    use clastic::lang::*;

    #[device]
    use crate::look_back::device::{GROUP, Manners, Tiles};
    #[device]
    use crate::operators::device::Predicate;
    #[device]
    use crate::stretches::device::{Stretch, written_out};

    /// Which elements to keep.
    pub trait Choice<T>: DeviceCopy {
        fn keeps(&self, x: &[T], at: usize) -> bool;
    }

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct Passing<P>(pub P);

    impl<T: Copy, P: Predicate<T>> Choice<T> for Passing<P> {
        fn keeps(&self, x: &[T], at: usize) -> bool {
            self.0.test(x[at])
        }
    }

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct FirstOfRun;

    impl<T: PartialEq> Choice<T> for FirstOfRun {
        fn keeps(&self, x: &[T], at: usize) -> bool {
            at == 0 || x[at - 1] != x[at]
        }
    }

    #[kernel(group = [G])]
    pub fn count<T: DeviceCopy, C: Choice<T>, const G: usize, const I: usize>(
        counts: &mut Scatter<u64>,
        x: &[T],
        stretch: usize,
        choice: C,
    ) {
        let count = Stretch::<G, I>::new(stretch, x.len()).count(|at| choice.keeps(x, at));
        if local_id(0) == 0 {
            counts.set(group_id(0), count.into());
        }
    }

    /// `starts` ends with the number of all that are kept.
    #[kernel(group = [G])]
    pub fn place<T: DeviceCopy, C: Choice<T>, const G: usize, const I: usize>(
        out: &mut Scatter<T>,
        x: &[T],
        starts: &[u64],
        stretch: usize,
        with_rest: bool,
        choice: C,
    ) {
        let (start, all) = (starts[group_id(0)] as usize, starts[num_groups(0)] as usize);
        let flag = |at| u32::from(choice.keeps(x, at));
        Stretch::<G, I>::new(stretch, x.len()).scan(
            [0, 0],
            |a, b| a + b,
            flag,
            |at, before, flag| {
                let before = start + before as usize;
                if flag == 1 {
                    out.set(before, x[at]);
                } else if with_rest {
                    out.set(all + at - before, x[at]);
                }
            },
        );
    }

    /// `x` is not empty, and 32 bits can count it. An item holds `EACH` elements, which interleave with those of its warp.
    #[kernel(group = [GROUP])]
    pub fn place_once<T: DeviceCopy, C: Choice<T>, const EACH: usize>(
        out: &mut Scatter<T>,
        count: &mut Scatter<u64>,
        board: &[Atomic<u64>],
        x: &[T],
        manners: Manners,
        choice: C,
    ) {
        let (len, tile, warp) = (x.len(), GROUP * EACH, local_id(0) / 32);
        let at = |k: usize| group_id(0) * tile + 32 * (EACH * warp + k) + warp::lane();
        let mut flags = 0u32;
        let mut take = |k: usize| {
            flags |= u32::from(choice.keeps(x, at(k))) << k;
            x[at(k)]
        };
        let values: [T; EACH] = if at(EACH - 1) < len {
            from_fn(take)
        } else {
            from_fn(|k| if at(k) < len { take(k) } else { x[0] })
        };

        let tiles = Tiles {
            len,
            tile,
            identity: 0u32,
            op: |a: u32, b: u32| a + b,
            load: |at: usize| u32::from(at < len && choice.keeps(x, at)),
        };
        let of_warp = warp::reduce(flags.count_ones(), |a: u32, b| a + b);
        let [mut next, all] = tiles.around_warp(board, manners, of_warp);
        if index() + 1 == global_size(0) {
            count.set(0, all.into());
        }
        written_out::<EACH>(|k| {
            let is_kept = flags >> k & 1 == 1;
            let kept = warp::ballot(is_kept);
            let to = (next + (kept & ((1 << warp::lane()) - 1)).count_ones()) as usize;
            if is_kept && to < out.len() {
                out.set(to, values[k]);
            }
            next += kept.count_ones();
        });
    }
}

/// Copies the elements that pass to the front of `output`, in their order, and sets the one element of `count`.
///
/// `output` is at least as long as `input`, and the rest of it stays as it was.
pub fn select<T: DeviceCopy, L: Launch>(
    on: &L,
    input: &impl AsView<Element = T>,
    output: &mut impl AsViewMut<Element = T>,
    count: &mut impl AsViewMut<Element = u64>,
    predicate: impl Predicate<T>,
) -> Result<L::Output> {
    let (output, count) = (output.as_view_mut(), count.as_view_mut());
    keep(
        on,
        "select",
        false,
        input.as_view(),
        output,
        count,
        device::Passing(predicate),
    )
}

/// As [`select`], and the elements that fail follow those that pass, also in their order.
pub fn partition<T: DeviceCopy, L: Launch>(
    on: &L,
    input: &impl AsView<Element = T>,
    output: &mut impl AsViewMut<Element = T>,
    count: &mut impl AsViewMut<Element = u64>,
    predicate: impl Predicate<T>,
) -> Result<L::Output> {
    let (output, count) = (output.as_view_mut(), count.as_view_mut());
    keep(
        on,
        "partition",
        true,
        input.as_view(),
        output,
        count,
        device::Passing(predicate),
    )
}

/// As [`select`], for each element that differs from the one before it.
pub fn unique<T: DeviceCopy + PartialEq, L: Launch>(
    on: &L,
    input: &impl AsView<Element = T>,
    output: &mut impl AsViewMut<Element = T>,
    count: &mut impl AsViewMut<Element = u64>,
) -> Result<L::Output> {
    let (output, count) = (output.as_view_mut(), count.as_view_mut());
    keep(
        on,
        "unique",
        false,
        input.as_view(),
        output,
        count,
        device::FirstOfRun,
    )
}

fn keep<T: DeviceCopy, C: device::Choice<T>, L: Launch>(
    on: &L,
    name: &str,
    with_rest: bool,
    x: View<'_, T>,
    mut out: ViewMut<'_, T>,
    mut count: ViewMut<'_, u64>,
    choice: C,
) -> Result<L::Output> {
    lengths::at_least(name, ("output", out.len()), ("input", x.len()))?;
    lengths::one(name, ("count", count.len()))?;
    on.sequence(name, |on, device| {
        let shape = Shape::of::<T>(device)?;
        let is_countable = (1..=u32::MAX as usize).contains(&x.len());
        // The rest can be placed only once all that are kept have been counted.
        if !with_rest && is_countable && shape.posts(device)? {
            return match words::count::<T>() {
                1 => keep_once::<T, C, 32>(on, x, &mut out, &mut count, choice),
                _ => keep_once::<T, C, 16>(on, x, &mut out, &mut count, choice),
            };
        }
        let cut = shape.cut(x.len());
        let mut counts = on.scratch(cut.count + 1)?;
        let args = (&mut counts, &x, &cut.stretch, &choice);
        shaped!(
            shape,
            device::count::<T, C, G, I>::launch(on, cut.items, args)
        )?;
        let starts = starts_of(on, device, &counts)?;
        let args = (&mut out, &x, &starts, &cut.stretch, &with_rest, &choice);
        shaped!(
            shape,
            device::place::<T, C, G, I>::launch(on, cut.items, args)
        )?;
        on.copy(&starts.slice(cut.count..)?, &mut count).map(drop)
    })
}

fn keep_once<T: DeviceCopy, C: device::Choice<T>, const EACH: usize>(
    on: &impl Launch,
    x: View<'_, T>,
    out: &mut ViewMut<'_, T>,
    count: &mut ViewMut<'_, u64>,
    choice: C,
) -> Result<()> {
    let tiles = x.len().div_ceil(GROUP * EACH);
    let mut board = on.scratch(tiles)?;
    let args = (out, count, &mut board, &x, &manners(), &choice);
    device::place_once::<T, C, EACH>::launch(on, tiles * GROUP, args).map(drop)
}

/// The sum of the counts before each.
pub(crate) fn starts_of(
    on: &impl Launch,
    device: &Device,
    counts: &Buffer<u64>,
) -> Result<Buffer<u64>> {
    let mut starts = on.scratch(counts.len())?;
    scan_on(
        on,
        device,
        false,
        counts.as_view(),
        &mut starts.as_view_mut(),
        Plus,
    )?;
    Ok(starts)
}
