//! What a group does with its stretch of the input, a tile at a time.
//!
//! An algorithm that does not [look back](crate::look_back) first takes a total of each stretch, then scans those
//! totals, and then goes over each stretch again with what came before it. So no group waits for another, and values
//! are always combined in the same order.

#[clastic::kernels(export)]
pub(crate) mod device {
    use core::array::from_fn;
    use core::ops::Range;

    use clastic::lang::*;

    /// Calls `step` with each number below `N`, with no loop, so that neighbouring accesses can be joined.
    pub fn written_out<const N: usize>(step: impl FnMut(usize)) {
        let _: [(); N] = from_fn(step);
    }

    /// The elements of one group, whose `G` items take `I` each at a time.
    #[derive(Clone, Copy, Debug)]
    pub struct Stretch<const G: usize, const I: usize> {
        number: usize,
        stretch: usize,
        len: usize,
    }

    impl<const G: usize, const I: usize> Stretch<G, I> {
        /// Each group has `stretch` of the `len` elements, which is a whole number of tiles.
        pub fn new(stretch: usize, len: usize) -> Self {
            Self::numbered(group_id(0), stretch, len)
        }

        /// The elements of another group.
        pub fn numbered(number: usize, stretch: usize, len: usize) -> Self {
            Self {
                number,
                stretch,
                len,
            }
        }

        /// Calls `visit` with each of a lone item's elements. The loops are not nested, since llvmpipe counts all their rounds.
        fn in_turn(self, mut visit: impl FnMut(usize)) {
            let mut first = self.number * self.stretch;
            let end = (first + self.stretch).min(self.len);
            if I > 1 {
                let runs = self.stretch / I;
                for run in self.number * runs..(self.number * runs + runs).min(self.len / I) {
                    written_out::<I>(|k| visit(run * I + k));
                }
                first = first.max(self.len / I * I);
            }
            (first..end).for_each(visit);
        }

        /// The numbers of its tiles, if each has `size` elements.
        fn tiles(self, size: usize) -> Range<usize> {
            let tiles = self.stretch / size;
            let first = self.number * tiles;
            first..(first + tiles).min(self.len.div_ceil(size))
        }

        /// Calls `visit` with the item's first element in each tile. Those past the end are the caller's to skip.
        fn each_tile(self, mut visit: impl FnMut(usize)) {
            for tile in self.tiles(G * I) {
                visit((tile * G + local_id(0)) * I);
            }
        }

        /// Calls `visit` with each of the item's elements.
        pub fn each(self, mut visit: impl FnMut(usize)) {
            if G == 1 {
                return self.in_turn(visit);
            }
            self.each_tile(|first| {
                if first + I <= self.len {
                    written_out::<I>(|k| visit(first + k));
                } else {
                    (first..self.len).for_each(&mut visit);
                }
            });
        }

        /// As [`Self::each`], with the elements of `x`. The item's runs of `N` tiles are loaded before any is visited, and
        /// the stretch is a multiple of so many.
        pub fn each_of<T: Copy, const N: usize>(self, x: &[T], mut visit: impl FnMut(T)) {
            if G == 1 {
                return self.in_turn(|at| visit(x[at]));
            }
            for batch in self.tiles(N * G * I) {
                let start = |run: usize| ((batch * N + run) * G + local_id(0)) * I;
                if start(N - 1) + I <= self.len {
                    let runs: [[T; I]; N] = from_fn(|run| from_fn(|k| x[start(run) + k]));
                    written_out::<N>(|run| written_out::<I>(|k| visit(runs[run][k])));
                } else {
                    let all = (0..N * I).map(|k| start(k / I) + k % I);
                    all.filter_map(|at| x.get(at))
                        .for_each(|&element| visit(element));
                }
            }
        }

        /// Only a whole run has loads that can be joined.
        fn run<T: Copy>(self, first: usize, identity: T, load: &impl Fn(usize) -> T) -> [T; I] {
            if first + I <= self.len {
                from_fn(|k| load(first + k))
            } else {
                from_fn(|k| {
                    if first + k < self.len {
                        load(first + k)
                    } else {
                        identity
                    }
                })
            }
        }

        /// Combines what `load` gives for each element, in order.
        pub fn total<T: Copy>(
            self,
            identity: T,
            op: impl Fn(T, T) -> T,
            load: impl Fn(usize) -> T,
        ) -> T {
            let mut total = identity;
            if G == 1 {
                self.in_turn(|at| total = op(total, load(at)));
                return total;
            }
            self.each_tile(|first| {
                let own = self
                    .run(first, identity, &load)
                    .into_iter()
                    .fold(identity, &op);
                total = op(total, group::reduce(own, &op));
            });
            total
        }

        /// The same for a count, in which order does not matter.
        pub fn count(self, holds: impl Fn(usize) -> bool) -> u32 {
            let mut count = 0;
            self.each(|at| count += u32::from(holds(at)));
            group::reduce(count, |a: u32, b| a + b)
        }

        /// Calls `visit` with each element's position, the total of `start` and all before it, and its own value.
        pub fn scan<T: Copy>(
            self,
            [start, identity]: [T; 2],
            op: impl Fn(T, T) -> T,
            load: impl Fn(usize) -> T,
            mut visit: impl FnMut(usize, T, T),
        ) {
            let mut carry = start;
            if G == 1 {
                return self.in_turn(|at| {
                    let own = load(at);
                    visit(at, carry, own);
                    carry = op(carry, own);
                });
            }
            self.each_tile(|first| {
                let run = self.run(first, identity, &load);
                let own = run.into_iter().fold(identity, &op);
                let mut before = group::exclusive_scan(own, carry, &op);
                carry = group::broadcast(op(before, own), G - 1);
                let mut step = |k: usize| {
                    visit(first + k, before, run[k]);
                    before = op(before, run[k]);
                };
                if first + I <= self.len {
                    written_out::<I>(step);
                } else {
                    (0..I).filter(|k| first + k < self.len).for_each(&mut step);
                }
            });
        }
    }
}
