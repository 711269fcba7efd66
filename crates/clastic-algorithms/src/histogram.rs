//! Counting values in even bins.

use std::fmt::Debug;
use std::ops::RangeInclusive;

use clastic_core::internal::invalid;
use clastic_core::{AsView, AsViewMut, Buffer, Result, View};
use clastic_launch::Launch;

use crate::shape::{Cut, Shape};

/// Not every device has atomics of 64 bits, so a launch counts no more than 32 can hold.
const AT_ONCE: usize = 1 << 31;
/// Long enough that a lone item's own counts cost little, and within llvmpipe's 65,535 rounds.
const SERIAL_STRETCH: usize = 48 << 10;
/// Each of a GPU's groups ends by adding to every bin, so there are few.
const MOST_GROUPS: usize = 1024;

#[clastic::kernels]
mod device {
    use clastic::lang::*;

    #[device]
    use crate::stretches::device::Stretch;

    /// A group keeps counts of its own for up to this many bins, or values of a range.
    pub const FEW: usize = 2048;
    pub const BYTES: usize = 256;
    pub const GROUP: usize = 256;
    /// An item loads so many runs of `EACH` at a time.
    pub const RUNS: usize = 4;
    pub const EACH: usize = 16;

    /// The number of bins, and for integers the bins for each value in the range, as a whole number and 64 bits more.
    #[derive(Clone, Copy, Debug, DeviceCopy)]
    #[repr(C)]
    pub struct Scale {
        pub bins: u64,
        pub whole: u64,
        pub fraction: u64,
    }

    pub trait Binned: DeviceCopy + PartialOrd {
        /// The bin of a value in the range.
        #[doc(hidden)]
        fn bin(self, low: Self, high: Self, scale: Scale) -> u64;

        /// For an integer, how far it is above `low`.
        #[doc(hidden)]
        fn offset(self, low: Self) -> u64;

        /// How many values the range holds: zero for floats, and `None` if it is not finite.
        #[doc(hidden)]
        fn span(low: Self, high: Self) -> Option<u128>;
    }

    /// `offset * bins / (last + 1)`, with no division. The estimate is that or one less.
    fn exact_bin(offset: u64, last: u64, scale: Scale) -> u64 {
        let wide = |a: u64, b: u64| u128::from(a) * u128::from(b);
        let estimate = offset * scale.whole + (wide(offset, scale.fraction) >> 64) as u64;
        let is_short =
            wide(estimate + 1, last) + u128::from(estimate + 1) <= wide(offset, scale.bins);
        estimate + u64::from(is_short)
    }

    macro_rules! integers {
        ($($number:ident),*) => {$(
            impl Binned for $number {
                fn bin(self, low: Self, high: Self, scale: Scale) -> u64 {
                    exact_bin(self.offset(low), high.offset(low), scale)
                }

                fn offset(self, low: Self) -> u64 {
                    (self as u64).wrapping_sub(low as u64)
                }

                fn span(low: Self, high: Self) -> Option<u128> {
                    Some(high.abs_diff(low) as u128 + 1)
                }
            }
        )*};
    }

    macro_rules! floats {
        ($($number:ident),*) => {$(
            impl Binned for $number {
                fn bin(self, low: Self, high: Self, scale: Scale) -> u64 {
                    // Where the product could overflow, all is first made smaller by a power of two.
                    let bins = scale.bins as $number;
                    let shrink = if ((high - low) * bins).is_finite() { 1.0 } else { 0.25 / (1u64 << 63) as $number };
                    let (offset, width) = (self * shrink - low * shrink, high * shrink - low * shrink);
                    let last = scale.bins - 1;
                    if self == high { last } else { last.min((offset * bins / width) as u64) }
                }

                fn offset(self, _: Self) -> u64 {
                    0
                }

                fn span(low: Self, high: Self) -> Option<u128> {
                    (low.is_finite() && high.is_finite()).then_some(0)
                }
            }
        )*};
    }

    integers!(u8, u16, u32, u64, i8, i16, i32, i64);
    floats!(f32, f64);

    /// What a value counts in at first: its bin, or with `BY_VALUE` its place in the range. A byte counts in its bits,
    /// whatever the range, since that takes no instruction.
    fn slot<T: Binned, const BY_VALUE: bool>(
        value: T,
        [low, high]: [T; 2],
        scale: Scale,
    ) -> Option<usize> {
        if size_of::<T>() == 1 {
            return Some(words::get(value, 0) as usize % BYTES);
        }
        let slot = || if BY_VALUE { value.offset(low) } else { value.bin(low, high, scale) } as usize;
        (low <= value && value <= high).then(slot)
    }

    fn flush<T: Binned, const BY_VALUE: bool>(
        counts: &[Atomic<u32>],
        (slot, count): (usize, u32),
        [low, high]: [T; 2],
        scale: Scale,
    ) {
        if count != 0 && size_of::<T>() == 1 {
            let value: T = words::from_fn(|_| slot as u32);
            if low <= value && value <= high {
                counts[value.bin(low, high, scale) as usize].fetch_add(count);
            }
        } else if count != 0 {
            let bin = if BY_VALUE {
                exact_bin(slot as u64, high.offset(low), scale) as usize
            } else {
                slot
            };
            counts[bin].fetch_add(count);
        }
    }

    /// `own` is a row of zeros.
    #[kernel(group = [1])]
    pub fn count_in_turn<T: Binned, const BY_VALUE: bool>(
        counts: &[Atomic<u32>],
        own: &mut [u32],
        x: &[T],
        stretch: usize,
        range: [T; 2],
        scale: Scale,
    ) {
        Stretch::<1, 1>::new(stretch, x.len()).each_of::<T, 1>(x, |value| {
            if let Some(slot) = slot::<T, BY_VALUE>(value, range, scale) {
                own[slot] += 1;
            }
        });
        for (slot, &count) in own.iter().enumerate() {
            flush::<T, BY_VALUE>(counts, (slot, count), range, scale);
        }
    }

    /// Each slot has `COPIES` among the `CELLS`, so that the lanes of a warp seldom wait for one bank of local memory.
    #[kernel(group = [GROUP])]
    pub fn count_together<
        T: Binned,
        const BY_VALUE: bool,
        const COPIES: usize,
        const CELLS: usize,
    >(
        counts: &[Atomic<u32>],
        x: &[T],
        stretch: usize,
        range: [T; 2],
        scale: Scale,
    ) {
        let (me, mut own) = (local_id(0), Local::<u32, CELLS>::new());
        own.update(|own| {
            Stretch::<GROUP, EACH>::new(stretch, x.len()).each_of::<T, RUNS>(x, |value| {
                if let Some(slot) = slot::<T, BY_VALUE>(value, range, scale) {
                    own[(slot * COPIES + me % COPIES) % CELLS].fetch_add(1);
                }
            });
        });
        for slot in (0..CELLS / COPIES / GROUP).map(|k| GROUP * k + me) {
            let copies = (0..COPIES).map(|copy| own[slot * COPIES + (me + copy) % COPIES]);
            flush::<T, BY_VALUE>(counts, (slot, copies.sum()), range, scale);
        }
    }

    #[kernel]
    pub fn count_directly<T: Binned>(counts: &[Atomic<u32>], x: &T, range: [T; 2], scale: Scale) {
        if let Some(bin) = slot::<T, false>(*x, range, scale) {
            counts[bin].fetch_add(1);
        }
    }

    #[kernel]
    pub fn add(bin: &mut u64, count: &u32, is_first: bool) {
        *bin = u64::from(*count) + if is_first { 0 } else { *bin };
    }
}

/// What a histogram can count: the integers, `f32` and `f64`. This trait is sealed.
pub trait Sample: device::Binned + Debug {}

impl<T: device::Binned + Debug> Sample for T {}

/// Sets `bins` to how many of `input` lie in each of that many equal parts of `range`. NaN and what lies outside are
/// skipped.
///
/// An integer's bin is exactly `(x - low) * bins / (high - low + 1)`. A float's is `(x - low) * bins / (high - low)` in
/// its own precision, and the last bin holds `high`.
pub fn histogram<T: Sample, L: Launch>(
    on: &L,
    input: &impl AsView<Element = T>,
    bins: &mut impl AsViewMut<Element = u64>,
    range: RangeInclusive<T>,
) -> Result<L::Output> {
    let (input, len, (&low, &high)) = (
        input.as_view(),
        bins.as_view().len(),
        (range.start(), range.end()),
    );
    let Some(span) = T::span(low, high).filter(|_| !range.is_empty()) else {
        let reason = format!(
            "{range:?} of `histogram` is empty or not finite; give finite bounds, the lower first"
        );
        return Err(invalid("range", reason));
    };
    if len == 0 {
        return Err(invalid(
            "length",
            "`bins` of `histogram` has 0 elements, and needs at least 1",
        ));
    }
    let by_value = match size_of::<T>() {
        1 => Some(device::BYTES),
        _ => (1..=device::FEW as u128)
            .contains(&span)
            .then_some(span as usize),
    };
    let (count, span) = (len as u128, span.max(1));
    let scale = device::Scale {
        bins: len as u64,
        whole: (count / span) as u64,
        fraction: (((count % span) << 64) / span) as u64,
    };
    on.sequence("histogram", |on, device| {
        let shape = Shape::of::<T>(device)?;
        for first in (0..input.len().max(1)).step_by(AT_ONCE) {
            let x = input.slice(first..input.len().min(first + AT_ONCE))?;
            let (mut counts, range) = (on.scratch(len)?, [low, high]);
            match by_value {
                Some(slots) => {
                    count_in::<T, true>(on, shape, x, (&mut counts, slots), range, scale)
                }
                None if len <= device::FEW => {
                    count_in::<T, false>(on, shape, x, (&mut counts, len), range, scale)
                }
                None => {
                    device::count_directly::launch(on, x.len(), (&mut counts, &x, &range, &scale))
                        .map(drop)
                }
            }?;
            device::add::launch(on, len, (&mut *bins, &counts, &(first == 0)))?;
        }
        Ok(())
    })
}

/// Adds to `counts`, by way of a few `slots` for each group.
fn count_in<T: Sample, const BY_VALUE: bool>(
    on: &impl Launch,
    shape: Shape,
    x: View<'_, T>,
    (counts, slots): (&mut Buffer<u32>, usize),
    range: [T; 2],
    scale: device::Scale,
) -> Result<()> {
    if shape == Shape::Wide {
        let tile = device::RUNS * device::GROUP * device::EACH;
        let Cut { stretch, items, .. } = Cut::at_most(MOST_GROUPS, x.len(), tile, device::GROUP);
        let args = (counts, &x, &stretch, &range, &scale);
        if slots <= device::BYTES {
            device::count_together::<T, BY_VALUE, 16, { 16 * device::BYTES }>::launch(
                on, items, args,
            )
        } else {
            device::count_together::<T, BY_VALUE, 1, { device::FEW }>::launch(on, items, args)
        }
        .map(drop)
    } else {
        let items = Cut::new(x.len(), SERIAL_STRETCH, 1).items;
        let args = (
            counts,
            &mut on.scratch(items * slots)?,
            &x,
            &SERIAL_STRETCH,
            &range,
            &scale,
        );
        device::count_in_turn::<T, BY_VALUE>::launch(on, items, args).map(drop)
    }
}
