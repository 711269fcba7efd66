//! Scans.

use clastic_core::{AsView, AsViewMut, Device, DeviceCopy, Result, View, ViewMut};
use clastic_launch::Launch;

use crate::lang::words;
use crate::look_back::device::GROUP;
use crate::reduce::totals;
use crate::shape::{Shape, manners, shaped};
use crate::{Monoid, lengths};

#[clastic::kernels]
mod device {
    use core::array::from_fn;

    use clastic::lang::*;

    #[device]
    use crate::look_back::device::{GROUP, Manners, Tiles};
    #[device]
    use crate::operators::device::Monoid;
    #[device]
    use crate::stretches::device::Stretch;

    /// The first group reads no start.
    #[kernel(group = [G])]
    pub fn scan<
        T: DeviceCopy,
        M: Monoid<T>,
        const G: usize,
        const I: usize,
        const INCLUSIVE: bool,
    >(
        out: &mut Scatter<T>,
        x: &[T],
        starts: &[T],
        stretch: usize,
        monoid: M,
    ) {
        let (identity, op) = (monoid.identity(), |a, b| monoid.combine(a, b));
        let start = if group_id(0) == 0 {
            identity
        } else {
            starts[group_id(0)]
        };
        Stretch::<G, I>::new(stretch, x.len()).scan(
            [start, identity],
            op,
            |at| x[at],
            |at, before, own| {
                out.set(at, if INCLUSIVE { op(before, own) } else { before });
            },
        );
    }

    /// An item holds `RUNS` runs of four elements, which interleave with those of its warp.
    #[kernel(group = [GROUP])]
    pub fn scan_once<T: DeviceCopy, M: Monoid<T>, const RUNS: usize, const INCLUSIVE: bool>(
        out: &mut Scatter<T>,
        board: &[Atomic<u64>],
        x: &[T],
        manners: Manners,
        monoid: M,
    ) {
        let (identity, op) = (monoid.identity(), |a, b| monoid.combine(a, b));
        let (len, tile, warp) = (x.len(), GROUP * RUNS * 4, local_id(0) / 32);
        let first = group_id(0) * tile + 4 * (32 * RUNS * warp + warp::lane());
        let at = |run: usize, k: usize| first + 128 * run + k;
        let is_whole = at(RUNS - 1, 3) < len;
        let mut runs: [[T; 4]; RUNS] = if is_whole {
            from_fn(|run| from_fn(|k| x[at(run, k)]))
        } else {
            from_fn(|run| from_fn(|k| x.get(at(run, k)).copied().unwrap_or(identity)))
        };

        let mut of_warp = identity;
        for run in &mut runs {
            let own = op(op(run[0], run[1]), op(run[2], run[3]));
            let mut total = warp::exclusive_scan(own, of_warp, op);
            *run = run.map(|value| {
                let before = total;
                total = op(before, value);
                if INCLUSIVE { total } else { before }
            });
            of_warp = warp::broadcast(total, 31);
        }
        let load = |at: usize| x.get(at).copied().unwrap_or(identity);
        let tiles = Tiles {
            len,
            tile,
            identity,
            op,
            load,
        };
        let [before, _] = tiles.around_warp(board, manners, of_warp);

        let mut store = |run: usize, k: usize| out.set(at(run, k), op(before, runs[run][k]));
        if is_whole {
            let _: [[(); 4]; RUNS] = from_fn(|run| from_fn(|k| store(run, k)));
        } else {
            let _: [[(); 4]; RUNS] = from_fn(|run| {
                from_fn(|k| {
                    if at(run, k) < len {
                        store(run, k);
                    }
                })
            });
        }
    }
}

/// Sets each element of `output` to the combination of `input` up to and with that position.
pub fn inclusive_scan<T: DeviceCopy, L: Launch>(
    on: &L,
    input: &impl AsView<Element = T>,
    output: &mut impl AsViewMut<Element = T>,
    monoid: impl Monoid<T>,
) -> Result<L::Output> {
    scan(
        on,
        "inclusive_scan",
        true,
        input.as_view(),
        output.as_view_mut(),
        monoid,
    )
}

/// Sets each element of `output` to the combination of `input` before that position, and the first to the identity.
pub fn exclusive_scan<T: DeviceCopy, L: Launch>(
    on: &L,
    input: &impl AsView<Element = T>,
    output: &mut impl AsViewMut<Element = T>,
    monoid: impl Monoid<T>,
) -> Result<L::Output> {
    scan(
        on,
        "exclusive_scan",
        false,
        input.as_view(),
        output.as_view_mut(),
        monoid,
    )
}

fn scan<T: DeviceCopy, L: Launch>(
    on: &L,
    name: &str,
    inclusive: bool,
    input: View<'_, T>,
    mut output: ViewMut<'_, T>,
    monoid: impl Monoid<T>,
) -> Result<L::Output> {
    lengths::same(name, ("output", output.len()), ("input", input.len()))?;
    on.sequence(name, |on, device| {
        scan_on(on, device, inclusive, input, &mut output, monoid)
    })
}

pub(crate) fn scan_on<T: DeviceCopy, M: Monoid<T>>(
    on: &impl Launch,
    device: &Device,
    inclusive: bool,
    x: View<'_, T>,
    out: &mut ViewMut<'_, T>,
    monoid: M,
) -> Result<()> {
    let shape = Shape::of::<T>(device)?;
    let (cut, mut before) = (shape.cut(x.len()), None);
    if cut.count > 1 && !T::HOLDS_FLOAT && shape.posts(device)? {
        return match words::count::<T>() {
            1 => scan_once::<T, M, 8>(on, inclusive, x, out, monoid),
            _ => scan_once::<T, M, 4>(on, inclusive, x, out, monoid),
        };
    }
    if cut.count > 1 {
        let (mut parts, starts) = (
            on.scratch(cut.count)?,
            before.insert(on.scratch(cut.count)?),
        );
        totals(on, shape, x, &mut parts.as_view_mut(), monoid)?;
        scan_on(
            on,
            device,
            false,
            parts.as_view(),
            &mut starts.as_view_mut(),
            monoid,
        )?;
    }
    let starts = before.as_ref().map_or(x, AsView::as_view);
    let args = (out, &x, &starts, &cut.stretch, &monoid);
    if inclusive {
        shaped!(shape, light T,
            device::scan::<T, M, G, I, true>::launch(on, cut.items, args)
        )
        .map(drop)
    } else {
        shaped!(shape, light T,
            device::scan::<T, M, G, I, false>::launch(on, cut.items, args)
        )
        .map(drop)
    }
}

fn scan_once<T: DeviceCopy, M: Monoid<T>, const RUNS: usize>(
    on: &impl Launch,
    inclusive: bool,
    x: View<'_, T>,
    out: &mut ViewMut<'_, T>,
    monoid: M,
) -> Result<()> {
    let tiles = x.len().div_ceil(GROUP * RUNS * 4);
    let mut board = on.scratch(tiles * words::count::<T>())?;
    let args = (out, &mut board, &x, &manners(), &monoid);
    if inclusive {
        device::scan_once::<T, M, RUNS, true>::launch(on, tiles * GROUP, args)
    } else {
        device::scan_once::<T, M, RUNS, false>::launch(on, tiles * GROUP, args)
    }
    .map(drop)
}
