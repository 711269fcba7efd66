//! The shape of a launch, as the user gives it.

/// The number of work-items in one to three dimensions: a `usize`, or an array of up to three.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LaunchSize {
    /// Dimensions that were not given are 1.
    sides: [usize; 3],
    dimensions: usize,
}

impl LaunchSize {
    #[doc(hidden)]
    #[inline]
    pub fn sides(&self) -> [usize; 3] {
        self.sides
    }

    #[doc(hidden)]
    #[inline]
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// The sides that were given.
    #[inline]
    pub(crate) fn given(&self) -> &[usize] {
        &self.sides[..self.dimensions]
    }

    /// The number of items, unless that overflows.
    #[inline]
    pub(crate) fn count(&self) -> Option<usize> {
        let [x, y, z] = self.sides;
        if self.sides.contains(&0) {
            Some(0)
        } else {
            x.checked_mul(y)?.checked_mul(z)
        }
    }
}

macro_rules! sizes {
    ($($size:ty, $dimensions:literal: $given:pat => $sides:expr;)*) => {$(
        impl From<$size> for LaunchSize {
            #[inline]
            fn from($given: $size) -> Self {
                Self { sides: $sides, dimensions: $dimensions }
            }
        }
    )*};
}

sizes! {
    usize, 1: x => [x, 1, 1];
    [usize; 1], 1: [x] => [x, 1, 1];
    [usize; 2], 2: [x, y] => [x, y, 1];
    [usize; 3], 3: sides => sides;
}

/// How many work-items an OpenCL C kernel runs, and in what groups. A plain size converts to [`LaunchConfig::new`].
///
/// ```
/// # use clastic_launch::LaunchConfig;
/// let exact = LaunchConfig::new([640, 480]).local([32, 8]).offset([0, 16]);
/// let padded = LaunchConfig::covering(1_000_003);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct LaunchConfig {
    pub(crate) global: LaunchSize,
    pub(crate) local: Option<LaunchSize>,
    pub(crate) offset: Option<LaunchSize>,
    pub(crate) covering: bool,
}

impl LaunchConfig {
    /// Exactly `size` items. The groups are those that the kernel requires, or else the driver's choice.
    #[inline]
    pub fn new(size: impl Into<LaunchSize>) -> Self {
        Self {
            global: size.into(),
            local: None,
            offset: None,
            covering: false,
        }
    }

    /// At least `size` items, rounded up to whole groups of a good size, for a kernel that guards its own bounds.
    ///
    /// For a size with no small factors a driver would choose groups of one item, which is many times slower.
    #[inline]
    pub fn covering(size: impl Into<LaunchSize>) -> Self {
        Self {
            covering: true,
            ..Self::new(size)
        }
    }

    /// Sets the size of a group, in as many dimensions as the launch has.
    #[inline]
    pub fn local(self, size: impl Into<LaunchSize>) -> Self {
        Self {
            local: Some(size.into()),
            ..self
        }
    }

    /// Sets the first item's global id, in as many dimensions as the launch has.
    #[inline]
    pub fn offset(self, offset: impl Into<LaunchSize>) -> Self {
        Self {
            offset: Some(offset.into()),
            ..self
        }
    }
}

impl<S: Into<LaunchSize>> From<S> for LaunchConfig {
    #[inline]
    fn from(size: S) -> Self {
        Self::new(size)
    }
}
