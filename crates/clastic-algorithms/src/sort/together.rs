//! A sort's passes on a GPU, after Adinets and Merrill's Onesweep.
//!
//! One launch counts every digit of every key. A pass then reads the keys once: a group sorts its tile in local memory,
//! and each of its items [looks back](crate::look_back) for how many keys with one digit the earlier tiles have.

use std::ops::Range;

use clastic_core::{Buffer, DeviceCopy, Result, View};
use clastic_launch::Launch;

use self::device::{MARGIN, MOST_EACH};
use super::Pairs;
use super::digits::device::{DIGITS, Pass, bytes};
use crate::Key;
use crate::lang::words;
use crate::shape::{Cut, keys_at_once, manners};

#[clastic::kernels]
mod device {
    use core::array::from_fn;

    use clastic::lang::*;

    #[device]
    use crate::look_back::device::{Manners, OWN, UP_TO_HERE, wait_for};
    #[device]
    use crate::operators::device::Key;
    #[device]
    use crate::sort::digits::device::{Pass, bytes};
    #[device]
    use crate::stretches::device::{Stretch, written_out};

    /// Also the items in a group, each of which looks after one.
    const DIGITS: usize = 256;
    const WARPS: usize = DIGITS / 32;
    /// The words that an item puts in order, in local memory. Looking back costs as much for a small tile as for a large one.
    pub const MOST_EACH: usize = 24;
    const STAGE: usize = MOST_EACH * DIGITS;
    /// The posts that an item asks for at once.
    const AHEAD: usize = 8;
    /// A board starts with empty rows, so that there are always so many to ask for.
    pub const MARGIN: usize = (AHEAD - 1) * DIGITS;
    /// A post has its kind above a count of so many bits.
    const COUNT_BITS: u32 = 30;

    #[kernel(group = [DIGITS])]
    pub fn count_digits<K: Key>(counts: &[Atomic<u32>], keys: &[K], stretch: usize, flip: u32) {
        let mut own = Local::<u32, { 8 * DIGITS }>::new();
        own.update(|own| {
            Stretch::<DIGITS, 8>::new(stretch, keys.len()).each_of::<K, 2>(keys, |key| {
                for byte in 0..bytes::<K>() {
                    own[byte * DIGITS + Pass::new(byte, flip).digit(&key)].fetch_add(1);
                }
            });
        });
        for cell in (0..bytes::<K>()).map(|byte| byte * DIGITS + local_id(0)) {
            if own[cell] != 0 {
                counts[cell].fetch_add(own[cell]);
            }
        }
    }

    /// Where each digit's keys start, with a group for each pass. `counts` has such a row for each portion.
    #[kernel(group = [DIGITS])]
    pub fn first_places(start: &mut u64, counts: &[u32]) {
        let column = counts.iter().skip(index()).step_by(global_size(0));
        let total = column.map(|&count| u64::from(count)).sum();
        *start = group::exclusive_scan(total, 0, |a: u64, b| a + b);
    }

    /// Where in its tile an item's element is. A warp's are together, and each load of theirs is too.
    fn place<const EACH: usize>(k: usize) -> usize {
        32 * (EACH * (local_id(0) / 32) + k) + warp::lane()
    }

    /// What `take` makes of each of the item's elements, and of whether it is one. Past the end, it gets the first of `x`.
    fn load<T, R, const EACH: usize>(x: &[T], take: impl Fn(&T, bool) -> R) -> [R; EACH] {
        let at = |k: usize| group_id(0) * DIGITS * EACH + place::<EACH>(k);
        if at(EACH - 1) < x.len() {
            from_fn(|k| take(&x[at(k)], true))
        } else {
            from_fn(|k| take(x.get(at(k)).unwrap_or(&x[0]), at(k) < x.len()))
        }
    }

    /// How many keys with this digit the item's warp has had before this one. For each warp and digit, `seen` has such a
    /// count, and after all those a word in which the lanes that now have the digit find each other.
    ///
    /// Atomics on one word take turns, so the lanes that have the first one's digit vote instead.
    fn rank_in_warp(seen: &[Atomic<u32>], digit: u32) -> u32 {
        let cell = local_id(0) / 32 * DIGITS + digit as usize % DIGITS;
        let (count, lanes) = (&seen[cell], &seen[WARPS * DIGITS + cell]);
        let (own, votes) = (1 << warp::lane(), digit == warp::broadcast(digit, 0));
        if !votes {
            lanes.fetch_xor(own);
        }
        let voters = warp::ballot(votes);
        let peers = if votes { voters } else { lanes.load() };
        let (lower, last) = ((peers & (own - 1)).count_ones(), 31 - peers.leading_zeros());
        let is_last = last == warp::lane() as u32;
        let before = if is_last {
            count.fetch_add(lower + 1)
        } else {
            0
        };
        let rank = warp::shuffle(before, last as usize % 32) + lower;
        if is_last && !votes {
            lanes.fetch_xor(peers);
        }
        rank
    }

    /// How many keys of earlier tiles have the item's digit. It calls `tell` with that as soon as it knows.
    fn before_tile<K: Key>(
        board: &[Atomic<u32>],
        keys: &[K],
        tile: usize,
        pass: Pass,
        tell: impl Fn(u32),
    ) -> u32 {
        let (me, mut end, mut count) = (local_id(0), group_id(0), 0);
        loop {
            while end > 0 {
                let window = board.get((end - 1) * DIGITS + me..).unwrap_or(&[]);
                if window.len() <= MARGIN {
                    break;
                }
                let read = |back: usize| window[MARGIN - back * DIGITS].load();
                let ask = || Some(from_fn(read)).filter(|posts: &[u32; AHEAD]| posts[0] != 0);
                let Some(posts) = wait_for(ask) else {
                    break;
                };
                let (mut is_open, mut taken, mut kinds) = (true, 0u32, 0);
                written_out::<AHEAD>(|back| {
                    let post = if is_open { posts[back] } else { 0 };
                    (count, kinds) = (count + post % (1 << COUNT_BITS), kinds | post);
                    is_open = post >> COUNT_BITS == OWN;
                    taken += u32::from(is_open);
                });
                end = if kinds >> COUNT_BITS >= UP_TO_HERE {
                    0
                } else {
                    end - taken as usize
                };
            }
            if end == 0 {
                tell(count);
            }
            if !group::any(end > 0) {
                return count;
            }
            let latest = group::reduce(end, usize::max);
            let mut missing = Local::<u32, DIGITS>::new();
            missing.update(|missing| {
                Stretch::<DIGITS, 1>::numbered(latest - 1, tile, keys.len()).each(|at| {
                    if let Some(key) = keys.get(at) {
                        missing[pass.digit(key)].fetch_add(1);
                    }
                });
            });
            if end == latest {
                (count, end) = (count + missing[me], end - 1);
            }
        }
    }

    /// Puts a tile of `x` in order, with each of the item's elements going `to` a new place.
    ///
    /// What is staged is an element's words, in a row of the tile's length for each, or if it has more than two, its place.
    fn stage_tile<T: DeviceCopy, const EACH: usize>(
        stage: &mut Local<u32, STAGE>,
        x: &[T],
        to: &[u32; EACH],
    ) {
        let mut row = |number: usize, own: [u32; EACH]| {
            stage.scatter(|stage| {
                written_out::<EACH>(|k| {
                    let place = (to[k] as usize).min(DIGITS * EACH - 1);
                    stage.set(number * DIGITS * EACH + place, own[k]);
                });
            });
        };
        if words::count::<T>() > 2 {
            return row(0, from_fn(|k| place::<EACH>(k) as u32));
        }
        row(0, load(x, |element, _| words::get(*element, 0)));
        if words::count::<T>() == 2 {
            row(1, load(x, |element, _| words::get(*element, 1)));
        }
    }

    /// The element of `x` that is staged at this place in the tile.
    fn staged<T: DeviceCopy, const EACH: usize>(stage: &[u32; STAGE], x: &[T], place: usize) -> T {
        if words::count::<T>() <= 2 {
            words::from_fn(|word| stage[word * DIGITS * EACH + place])
        } else {
            *x.get(group_id(0) * DIGITS * EACH + stage[place] as usize)
                .unwrap_or(&x[0])
        }
    }

    /// Moves one portion of the keys, whose digits have these `starts`. Those of the `next`, if there is one, follow. If
    /// the portion `IS_ALL`, positions fit 32 bits.
    ///
    /// Places past the end take the last digit. That puts them after every key of their tile, where they are dropped.
    /// Keys are loaded twice, since holding them would take the registers of a third of the groups.
    #[kernel(group = [DIGITS])]
    pub fn sweep<
        K: Key,
        V: DeviceCopy,
        const PAIRS: bool,
        const EACH: usize,
        const IS_ALL: bool,
    >(
        out_keys: &mut Scatter<K>,
        out_values: &mut Scatter<V>,
        next: &mut Scatter<u64>,
        board: &[Atomic<u32>],
        keys: &[K],
        values: &[V],
        starts: &[u64],
        pass: Pass,
        manners: Manners,
    ) {
        let (me, warp, tile) = (local_id(0), local_id(0) / 32, DIGITS * EACH);
        let digit_of = |key: &K, is_real| if is_real { pass.digit(key) } else { DIGITS - 1 } as u32;
        let digits: [u32; EACH] = load(keys, digit_of);
        let mut seen = Local::<u32, { 2 * WARPS * DIGITS }>::new();
        let ranked: [u32; EACH] =
            seen.update(|seen| from_fn(|k| rank_in_warp(seen, digits[k]) << 8 | digits[k]));

        let counts: [u32; WARPS] = from_fn(|warp| seen[warp * DIGITS + me]);
        let own = counts.iter().sum();
        let post = |kind: u32, count: u32| {
            let cell = MARGIN + index();
            if manners.posts() && cell < board.len() {
                board[cell].store(kind << COUNT_BITS | count);
            }
        };
        post(OWN, own);
        let start = group::exclusive_scan(own, 0, |a: u32, b| a + b);
        seen.scatter(|firsts| {
            let mut first = start;
            for (warp, count) in counts.iter().enumerate() {
                firsts.set(warp * DIGITS + me, first);
                first += count;
            }
        });
        let to: [u32; EACH] =
            from_fn(|k| seen[warp * DIGITS + ranked[k] as usize % DIGITS] + (ranked[k] >> 8));
        let mut stage = Local::new();
        stage_tile(&mut stage, keys, &to);

        let before = before_tile(board, keys, tile, pass, |before| {
            post(UP_TO_HERE, before + own)
        });
        let first = starts[me] + u64::from(before);
        if !IS_ALL && group_id(0) + 1 == num_groups(0) && me < next.len() {
            next.set(me, first + u64::from(own));
        }
        let mut shifts = Local::<u64, DIGITS>::new();
        shifts.scatter(|shifts| shifts.set(me, first.wrapping_sub(start.into())));

        let left = (keys.len() - group_id(0) * tile).min(tile);
        let targets: [usize; EACH] = from_fn(|k| {
            let place = DIGITS * k + me;
            let key = staged::<K, EACH>(&stage, keys, place);
            let at = shifts[pass.digit(&key)].wrapping_add(place as u64);
            let at = if IS_ALL {
                at as u32 as usize
            } else {
                at as usize
            };
            put(out_keys, place < left, at, key);
            at
        });
        if PAIRS {
            stage_tile(&mut stage, values, &to);
            written_out::<EACH>(|k| {
                let place = DIGITS * k + me;
                let value = staged::<V, EACH>(&stage, values, place);
                put(out_values, place < left, targets[k], value);
            });
        }
    }

    /// The counts keep `at` in bounds, which no proof can see.
    fn put<T: DeviceCopy>(out: &mut Scatter<T>, is_real: bool, at: usize, value: T) {
        if is_real && at < out.len() {
            out.set(at, value);
        }
    }
}

/// What all the passes of one sort need.
pub(super) struct Sweeps {
    /// Where each pass's digits start, as `u64`s, then their counts, and then a board for each launch. Being one buffer,
    /// they take one fill.
    zeros: Buffer<u32>,
    used: usize,
    /// The keys that an item takes.
    each: usize,
}

fn portions(len: usize) -> impl Iterator<Item = Range<usize>> {
    let most = keys_at_once();
    ((0..len).step_by(most)).map(move |first| first..len.min(first + most))
}

impl Sweeps {
    pub(super) fn new<K: Key, V: DeviceCopy>(
        on: &impl Launch,
        keys: View<'_, K>,
        flip: u32,
    ) -> Result<Self> {
        let has_two_words = words::count::<K>() == 2 || words::count::<V>() == 2;
        let each = if has_two_words || keys.len() > keys_at_once() {
            MOST_EACH / 2
        } else {
            MOST_EACH
        };
        let (len, row) = (keys.len(), bytes::<K>() * DIGITS);
        let used = row * (2 + portions(len).count());
        let boards = DIGITS * len.div_ceil(DIGITS * each) + MARGIN * portions(len).count();
        let mut zeros = on.scratch(used + bytes::<K>() * boards)?;
        let mut head = zeros.slice_mut(..used)?;
        let (mut starts, mut counts) = head.split_at_mut(2 * row)?;
        for (number, portion) in portions(len).enumerate() {
            let cut = Cut::new(
                portion.len(),
                Cut::tiles(portion.len(), 16 * DIGITS),
                DIGITS,
            );
            let mut counts = counts.slice_mut(number * row..(number + 1) * row)?;
            let args = (&mut counts, &keys.slice(portion)?, &cut.stretch, &flip);
            device::count_digits::<K>::launch(on, cut.items, args)?;
        }
        device::first_places::launch(on, row, (&mut starts.cast_mut()?, &counts))?;
        Ok(Self { zeros, used, each })
    }

    pub(super) fn run<K: Key, V: DeviceCopy, const PAIRS: bool>(
        &mut self,
        on: &impl Launch,
        pass: Pass,
        (keys, values): (View<'_, K>, View<'_, V>),
        (out_keys, out_values): &mut Pairs<'_, K, V>,
    ) -> Result<()> {
        let (is_all, mut carried) = (keys.len() <= keys_at_once(), None::<Buffer<u64>>);
        for portion in portions(keys.len()) {
            let items = portion.len().div_ceil(DIGITS * self.each) * DIGITS;
            let (head, mut boards) = self.zeros.split_at_mut(self.used)?;
            self.used += MARGIN + items;
            let first = pass.byte as usize * DIGITS;
            let starts = match &carried {
                Some(starts) => starts.slice(..)?,
                None => head.cast()?.slice(first..first + DIGITS)?,
            };
            let mut next = on.scratch(if portion.end < keys.len() { DIGITS } else { 0 })?;
            let args = (
                &mut *out_keys,
                &mut *out_values,
                &mut next,
                &mut boards.slice_mut(..MARGIN + items)?,
                &keys.slice(portion.clone())?,
                &values.slice(if PAIRS { portion } else { 0..0 })?,
                &starts,
                &pass,
                &manners(),
            );
            match (self.each, is_all) {
                (MOST_EACH, _) => {
                    device::sweep::<K, V, PAIRS, MOST_EACH, true>::launch(on, items, args)
                }
                (_, true) => {
                    device::sweep::<K, V, PAIRS, { MOST_EACH / 2 }, true>::launch(on, items, args)
                }
                (_, false) => {
                    device::sweep::<K, V, PAIRS, { MOST_EACH / 2 }, false>::launch(on, items, args)
                }
            }?;
            carried = Some(next);
        }
        Ok(())
    }
}
