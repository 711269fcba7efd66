//! Integers as sums of multiples of simpler ones.
//!
//! A value equals its sum modulo the size of its type. So however often the steps in between wrapped, the two are
//! equal whenever the sum's range fits the type.

use smallvec::SmallVec;

use super::paths::Paths;
use crate::ir::*;

/// These limits keep every sum far inside `i128`.
const MAX_FACTOR: i128 = 1 << 40;
const MAX_TERMS: usize = 8;
const MAX_EXPANSIONS: usize = 32;

/// An integer that is not looked into, named so that equal ones compare equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Atom {
    Value(Value),
    Item(Item),
    /// A quotient or a remainder, whether or not the kernel computes it.
    Divided(Binary, Value, Value),
}

impl Atom {
    pub fn of(function: &Function, value: Value) -> Self {
        match (function[value].op, &function[value].args[..]) {
            (Op::Item(item), _) => Self::Item(item),
            (Op::Binary(op @ (Binary::Div | Binary::Rem)), &[a, b]) => Self::Divided(op, a, b),
            _ => Self::Value(value),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Sum {
    pub terms: SmallVec<[(Atom, i128); 4]>,
    pub constant: i128,
}

impl Sum {
    pub fn atom(atom: Atom) -> Self {
        Self {
            terms: [(atom, 1)].into_iter().collect(),
            constant: 0,
        }
    }

    /// The sum that `value` wraps.
    pub fn of(function: &Function, paths: &Paths, value: Value) -> Self {
        let mut budget = MAX_EXPANSIONS;
        Self::expand(function, paths, value, &mut budget)
    }

    /// `self + factor * other`, unless that is too large.
    pub fn plus(&self, factor: i128, other: &Self) -> Option<Self> {
        let mut sum = self.clone();
        sum.constant = sum
            .constant
            .checked_add(factor.checked_mul(other.constant)?)?;
        for &(atom, times) in &other.terms {
            let times = times.checked_mul(factor)?;
            match sum.terms.iter_mut().find(|(known, _)| *known == atom) {
                Some((_, known)) => *known = known.checked_add(times)?,
                None => sum.terms.push((atom, times)),
            }
        }
        sum.terms.retain(|(_, times)| *times != 0);
        let is_small = sum
            .terms
            .iter()
            .all(|(_, times)| (-MAX_FACTOR..MAX_FACTOR).contains(times));
        (is_small && sum.terms.len() <= MAX_TERMS && sum.constant.unsigned_abs() >> 100 == 0)
            .then_some(sum)
    }

    pub fn factor(&self, atom: Atom) -> i128 {
        self.terms
            .iter()
            .find(|(known, _)| *known == atom)
            .map_or(0, |&(_, times)| times)
    }

    fn expand(function: &Function, paths: &Paths, value: Value, budget: &mut usize) -> Self {
        let value = paths.source(value);
        Self::definition(function, paths, value, budget)
            .unwrap_or_else(|| Self::atom(Atom::of(function, value)))
    }

    fn definition(
        function: &Function,
        paths: &Paths,
        value: Value,
        budget: &mut usize,
    ) -> Option<Self> {
        let Node { op, ty, ref args } = function[value];
        if let Some(constant) = function.int(value) {
            return Some(Self {
                constant,
                ..Self::default()
            });
        }
        *budget = budget.checked_sub(1)?;
        let mut expand = |value| Self::expand(function, paths, value, budget);
        let zero = Self::default();
        match (op, &args[..]) {
            (Op::Binary(Binary::Add), &[a, b]) => match function.int(b) {
                // Adding `usize::MAX` is how one subtracts with `wrapping_add`.
                Some(huge) if ty.bits() == 64 && huge > i64::MAX.into() => expand(a).plus(
                    1,
                    &Self {
                        constant: huge - (1 << 64),
                        ..zero
                    },
                ),
                _ => expand(a).plus(1, &expand(b)),
            },
            (Op::Binary(Binary::Sub), &[a, b]) => expand(a).plus(-1, &expand(b)),
            (Op::Binary(Binary::Mul), &[a, b]) => zero.plus(function.int(b)?, &expand(a)),
            (Op::Binary(Binary::Shl), &[a, b]) => {
                zero.plus(1 << (function.int(b)? as u32 % ty.bits()), &expand(a))
            }
            (Op::Unary(Unary::Neg), &[a]) => zero.plus(-1, &expand(a)),
            (Op::Cast | Op::Bitcast, &[a])
                if function[a].ty.is_int() && function[a].ty.bits() >= ty.bits() =>
            {
                Some(expand(a))
            }
            // The narrower value has wrapped in its own type, so it is taken whole.
            (Op::Cast, &[a]) if function[a].ty.is_int() => {
                Some(Self::atom(Atom::of(function, paths.source(a))))
            }
            _ => None,
        }
    }
}
