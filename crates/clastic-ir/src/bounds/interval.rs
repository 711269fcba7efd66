//! Intervals of mathematical integers. An empty one belongs to code that does not run.

use crate::ir::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Interval {
    pub lo: i128,
    pub hi: i128,
}

/// An operation on two intervals, `a` and `b`. Where it cannot tell, it gives [`Interval::ANY`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Rule {
    Add,
    Mul,
    /// Division that gives zero for a zero divisor, and its remainder.
    Div,
    Rem,
    And,
    /// Covers both `|` and `^`.
    Or,
    /// `2^a`, if `a` lies within `b`.
    PowerOfTwo,
    Min,
    Max,
    Meet,
    Join,
    /// The integers of `a` that are at most, at least, or other than, some integer of `b`.
    AtMost,
    AtLeast,
    OtherThan,
    /// Where a counter can get to from `a` by steps of `b`.
    Drift,
    /// `a` if it lies within `b`, and otherwise `b`: the result of wrapping to a type.
    Wrap,
    /// `b` if `a` lies within these limits.
    Provided(Interval),
    /// Empty if `a` lies within `b`.
    Exceeds,
}

impl Interval {
    pub const ANY: Self = Self::new(i128::MIN, i128::MAX);
    pub const EMPTY: Self = Self::new(1, 0);

    pub const fn new(lo: i128, hi: i128) -> Self {
        Self { lo, hi }
    }

    pub const fn point(value: i128) -> Self {
        Self::new(value, value)
    }

    pub fn of(ty: Type) -> Self {
        Self::new(ty.min(), ty.max())
    }

    pub fn is_empty(self) -> bool {
        self.lo > self.hi
    }

    pub fn is_within(self, outer: Self) -> bool {
        self.is_empty() || (outer.lo <= self.lo && self.hi <= outer.hi)
    }

    fn corners(self, other: Self, op: fn(i128, i128) -> Option<i128>) -> Option<Self> {
        let [a, b, c, d] = [
            op(self.lo, other.lo)?,
            op(self.lo, other.hi)?,
            op(self.hi, other.lo)?,
            op(self.hi, other.hi)?,
        ];
        Some(Self::new(a.min(b).min(c.min(d)), a.max(b).max(c.max(d))))
    }
}

impl Rule {
    pub fn apply(self, a: Interval, b: Interval) -> Interval {
        match self {
            Self::Join if a.is_empty() => b,
            Self::Join | Self::Drift if b.is_empty() => a,
            Self::Provided(limits) => {
                if a.is_within(limits) {
                    b
                } else {
                    Interval::ANY
                }
            }
            _ if a.is_empty() || b.is_empty() => Interval::EMPTY,
            _ => self.apply_to_inhabited(a, b).unwrap_or(Interval::ANY),
        }
    }

    fn apply_to_inhabited(self, a: Interval, b: Interval) -> Option<Interval> {
        let new = Interval::new;
        Some(match self {
            Self::Add => new(a.lo.checked_add(b.lo)?, a.hi.checked_add(b.hi)?),
            Self::Mul => a.corners(b, i128::checked_mul)?,
            Self::Div if b.lo > 0 => a.corners(b, i128::checked_div)?,
            Self::Div if b.lo == 0 => new(a.lo.min(0), a.hi.max(0)),
            Self::Rem if b.lo >= 0 => new(a.lo.max(1 - b.hi).min(0), a.hi.min(b.hi - 1).max(0)),
            Self::And => new(
                0,
                [a, b]
                    .iter()
                    .filter(|side| side.lo >= 0)
                    .map(|side| side.hi)
                    .min()?,
            ),
            Self::Or if a.lo >= 0 && b.lo >= 0 => {
                new(0, (u128::MAX >> (a.hi | b.hi | 1).leading_zeros()) as i128)
            }
            Self::PowerOfTwo if a.is_within(b) => new(1 << a.lo, 1 << a.hi),
            Self::Min => new(a.lo.min(b.lo), a.hi.min(b.hi)),
            Self::Max => new(a.lo.max(b.lo), a.hi.max(b.hi)),
            Self::Meet => new(a.lo.max(b.lo), a.hi.min(b.hi)),
            Self::Join => new(a.lo.min(b.lo), a.hi.max(b.hi)),
            Self::AtMost => new(a.lo, a.hi.min(b.hi)),
            Self::AtLeast => new(a.lo.max(b.lo), a.hi),
            Self::OtherThan if b == Interval::point(a.lo) => new(a.lo.checked_add(1)?, a.hi),
            Self::OtherThan if b == Interval::point(a.hi) => new(a.lo, a.hi - 1),
            Self::OtherThan => a,
            Self::Drift => new(
                if b.lo >= 0 { a.lo } else { i128::MIN },
                if b.hi <= 0 { a.hi } else { i128::MAX },
            ),
            Self::Wrap => {
                if a.is_within(b) {
                    a
                } else {
                    b
                }
            }
            Self::Exceeds if a.is_within(b) => Interval::EMPTY,
            _ => return None,
        })
    }
}
