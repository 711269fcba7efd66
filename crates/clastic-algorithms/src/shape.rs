//! How work is divided on each kind of device.

use std::cell::Cell;

use clastic_core::{Device, DeviceType, Result};

use crate::look_back::device::Manners;

/// The size of a group, and how many consecutive elements an item takes at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// One item for each long stretch, which suits a CPU and fits any device.
    Serial,
    /// 64 items, with 2 elements each.
    Narrow,
    /// 256 items, with 8 elements each.
    Wide,
}

/// For each shape but the serial one: the largest element, and the items and local bytes that it needs.
const TABLE: [(Shape, usize, usize, u64); 2] = [
    (Shape::Wide, 8, 256, 32 << 10),
    (Shape::Narrow, 64, 64, 16 << 10),
];

/// llvmpipe stops an item after 65,535 rounds of its loops, so no stretch is near that long.
const SERIAL_STRETCH: usize = 8192;
const MOST_TILES: usize = 64;
/// A GPU's stretches grow only once there are this many.
const ENOUGH_STRETCHES: usize = 4096;

thread_local! {
    static FORCED: Cell<Option<Shape>> = const { Cell::new(None) };
    static STRAGGLING: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` as if every device were best served by `shape`, where that fits.
pub fn with_shape<R>(shape: Shape, work: impl FnOnce() -> R) -> R {
    let before = FORCED.replace(Some(shape));
    let result = work();
    FORCED.set(before);
    result
}

/// Runs `work` in the wide shape, as if three groups of every four never started in time for the others. A sort also
/// takes its keys a few tiles at a time, as it does when there are very many.
pub fn with_stragglers<R>(work: impl FnOnce() -> R) -> R {
    let before = STRAGGLING.replace(true);
    let result = with_shape(Shape::Wide, work);
    STRAGGLING.set(before);
    result
}

pub(crate) fn manners() -> Manners {
    let silent = if STRAGGLING.get() { 3 } else { 0 };
    Manners { silent }
}

/// The most keys that one launch of a sort moves, which is whole tiles of any size. A post has 30 bits for a count.
pub(crate) fn keys_at_once() -> usize {
    if STRAGGLING.get() { 6 << 12 } else { 6 << 27 }
}

impl Shape {
    /// Whether its groups can post totals for each other, and so need only one launch.
    pub(crate) fn posts(self, device: &Device) -> Result<bool> {
        Ok(self == Self::Wide && device.has_extension("cl_khr_int64_base_atomics")?)
    }

    /// For elements of type `T`.
    pub(crate) fn of<T>(device: &Device) -> Result<Self> {
        let is_cpu = device.device_type()?.contains(DeviceType::CPU);
        let best = FORCED
            .get()
            .unwrap_or(if is_cpu { Self::Serial } else { Self::Wide });
        let longest_row = device.max_work_item_sizes()?.first().copied().unwrap_or(0);
        let (group, local) = (
            device.max_work_group_size()?.min(longest_row),
            device.local_mem_size()?,
        );
        let fitting =
            (TABLE.iter().skip_while(|row| row.0 != best)).find(|&&(_, size, items, bytes)| {
                size_of::<T>() <= size && items <= group && bytes <= local
            });
        Ok(fitting.map_or(Self::Serial, |row| row.0))
    }

    /// Divides `len` elements among groups. There is one even for none.
    pub(crate) fn cut(self, len: usize) -> Cut {
        let (group, tile) = shaped!(self, (G, G * I));
        let stretch = match self {
            Self::Serial => SERIAL_STRETCH,
            _ => Cut::tiles(len, tile),
        };
        Cut::new(len, stretch, group)
    }
}

/// A division into stretches, one for each group.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cut {
    /// The elements in each but the last.
    pub stretch: usize,
    pub count: usize,
    /// The size of the launch.
    pub items: usize,
}

impl Cut {
    pub fn new(len: usize, stretch: usize, group: usize) -> Self {
        let count = len.div_ceil(stretch).max(1);
        Self {
            stretch,
            count,
            items: count * group,
        }
    }

    /// Into at most `most` stretches, of whole tiles.
    pub fn at_most(most: usize, len: usize, tile: usize, group: usize) -> Self {
        Self::new(len, tile * len.div_ceil(tile * most).max(1), group)
    }

    /// A GPU's stretch, in whole tiles. A few tiles are one stretch, which saves launches.
    pub fn tiles(len: usize, tile: usize) -> usize {
        let tiles = len.div_ceil(tile).max(1);
        tile * if tiles <= 4 {
            tiles
        } else {
            (tiles / ENOUGH_STRETCHES).clamp(1, MOST_TILES)
        }
    }
}

/// Evaluates an expression with a shape's items as `G` and its elements for each as `I`.
///
/// Work that takes only a `light` step for each element says of which type. If that is small, a lone item takes many at once.
macro_rules! shaped {
    ($shape:expr, light $element:ty, $body:expr) => {
        match $shape {
            $crate::shape::Shape::Serial if size_of::<$element>() <= 8 => shaped!(1, 16, $body),
            shape => shaped!(shape, $body),
        }
    };
    ($shape:expr, $body:expr) => {
        match $shape {
            $crate::shape::Shape::Serial => shaped!(1, 1, $body),
            $crate::shape::Shape::Narrow => shaped!(64, 2, $body),
            $crate::shape::Shape::Wide => shaped!(256, 8, $body),
        }
    };
    ($items:literal, $each:literal, $body:expr) => {{
        const G: usize = $items;
        const I: usize = $each;
        $body
    }};
}

pub(crate) use shaped;
