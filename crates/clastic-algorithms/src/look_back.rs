//! How a tile learns the total of all before it, within the launch that reads them: Merrill and Garland's decoupled
//! look-back, with a fallback.
//!
//! Each group has one tile. It posts that tile's own total on a board, adds up earlier posts as far back as one that
//! covers all before it, and then posts such a total itself. Every word of a post says what kind it is, since atomics
//! order nothing else. A group that does not find a post soon works that total out itself, so none depends on another.
//!
//! Indices are guarded and not checked, since a kernel that can fault needs seven more registers.
//!
//! Which posts are combined varies from run to run, so floats do not come this way.

#[clastic::kernels(export)]
pub(crate) mod device {
    use clastic::lang::*;

    #[device]
    use crate::stretches::device::Stretch;

    pub const GROUP: usize = 256;
    pub const WARPS: usize = GROUP / 32;

    /// The kinds of post. Zero is none.
    pub const OWN: u32 = 1;
    pub const UP_TO_HERE: u32 = 2;

    /// How often an item asks for a post. On a GPU that takes ten times as long as a running group needs to make one.
    const POLLS: u32 = 256;

    /// Which groups post.
    #[derive(Clone, Copy, Debug, DeviceCopy)]
    #[repr(C)]
    pub struct Manners {
        /// Those whose number has any of these bits stay silent, as if they had not started. Only tests set any.
        pub silent: u32,
    }

    impl Manners {
        pub fn posts(self) -> bool {
            group_id(0) as u32 & self.silent == 0
        }
    }

    /// What `ask` gives, unless it keeps giving nothing.
    pub fn wait_for<R>(ask: impl Fn() -> Option<R>) -> Option<R> {
        (0..POLLS).find_map(|_| ask())
    }

    /// For a `T` of at most two words.
    pub fn post<T: DeviceCopy>(board: &[Atomic<u64>], kind: u32, total: T) {
        let word = |at| u64::from(kind) << 32 | u64::from(words::get(total, at));
        let first = group_id(0) * words::count::<T>();
        if first + words::count::<T>() <= board.len() {
            board[first].store(word(0));
            if words::count::<T>() > 1 {
                board[first + 1].store(word(1));
            }
        }
    }

    /// The kind and the total of a group's post, if all of it shows.
    pub fn read<T: DeviceCopy>(board: &[Atomic<u64>], tile: usize) -> Option<(u32, T)> {
        let first = tile * words::count::<T>();
        let low = board.get(first)?.load();
        let high = if words::count::<T>() > 1 {
            board.get(first + 1)?.load()
        } else {
            low
        };
        let total = words::from_fn(|at| if at == 0 { low } else { high } as u32);
        (low >> 32 != 0 && low >> 32 == high >> 32).then_some(((low >> 32) as u32, total))
    }

    /// Where the posts that the items have found stop adding up: nowhere, at the start, or else at a gap, which is
    /// this much more than the item that found it.
    const OPEN: u32 = 0;
    const COMPLETE: u32 = 1;
    const GAP: u32 = 2;

    /// The launch's elements, of which each group has a tile, and how their values combine.
    pub struct Tiles<T, O, L> {
        pub len: usize,
        pub tile: usize,
        pub identity: T,
        pub op: O,
        /// The value of the element at a position.
        pub load: L,
    }

    impl<T: DeviceCopy, O: Fn(T, T) -> T, L: Fn(usize) -> T> Tiles<T, O, L> {
        /// Takes the total of the item's warp. Gives that of all before the warp, and that of all up to the tile's end.
        pub fn around_warp(&self, board: &[Atomic<u64>], manners: Manners, of_warp: T) -> [T; 2] {
            let warp = local_id(0) / 32;
            let mut of_warps = Local::<T, WARPS>::new();
            of_warps.scatter(|of_warps| {
                if warp::lane() == 0 {
                    of_warps.set(warp, of_warp);
                }
            });
            let (mut earlier, mut own) = (self.identity, self.identity);
            for (other, &total) in of_warps.iter().enumerate() {
                if other == warp {
                    earlier = own;
                }
                own = (self.op)(own, total);
            }
            let posts = local_id(0) == 0 && manners.posts();
            if posts {
                post(board, OWN, own);
            }
            let before = self.before_tile(board);
            let all = (self.op)(before, own);
            if posts {
                post(board, UP_TO_HERE, all);
            }
            [(self.op)(before, earlier), all]
        }

        /// In each round the items look at one tile each, of those just before `end`.
        fn before_tile(&self, board: &[Atomic<u64>]) -> T {
            let (me, mut end, mut total) = (local_id(0), group_id(0), self.identity);
            while end > 0 {
                let found = match (end + me).checked_sub(GROUP) {
                    None => (COMPLETE, self.identity),
                    Some(tile) => match wait_for(|| read(board, tile)) {
                        None => (GAP + me as u32, self.identity),
                        Some((kind, total)) => (if kind == OWN { OPEN } else { COMPLETE }, total),
                    },
                };
                let (stop, since) = group::reduce(found, |first: (u32, T), then: (u32, T)| {
                    if then.0 == OPEN {
                        (first.0, (self.op)(first.1, then.1))
                    } else {
                        then
                    }
                });
                total = (self.op)(since, total);
                if stop == OPEN {
                    end -= GROUP;
                } else if stop == COMPLETE {
                    end = 0;
                } else {
                    end = end + (stop - GAP) as usize - GROUP;
                    let missing = Stretch::<GROUP, 1>::numbered(end, self.tile, self.len);
                    total = (self.op)(missing.total(self.identity, &self.op, &self.load), total);
                }
            }
            total
        }
    }
}
