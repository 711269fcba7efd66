//! What the conditions along a path say about the integers in them.

use std::collections::HashMap;
use std::rc::Rc;

use super::Ranges;
use crate::bounds::interval::{Interval, Rule};
use crate::bounds::linear::{Atom, Sum};
use crate::bounds::paths::{Condition, Path};
use crate::bounds::tape::{Input, Range};
use crate::ir::*;

#[derive(Clone, Debug, Default)]
pub(super) struct Facts {
    pub atoms: HashMap<Atom, Range>,
    /// Sums of several terms.
    pub sums: Vec<(Sum, Range)>,
}

impl Ranges<'_> {
    pub(super) fn facts(&mut self, path: Path) -> Rc<Facts> {
        // Oldest first, so that a long path does not recurse deeply.
        let mut missing = Vec::new();
        let mut at = path;
        while let Some((parent, condition)) = self
            .paths
            .last(at)
            .filter(|_| !self.memo.facts.contains_key(&at))
        {
            missing.push((at, parent, condition));
            at = parent;
        }
        let mut facts = self.memo.facts.get(&at).cloned().unwrap_or_default();
        for (at, parent, condition) in missing.into_iter().rev() {
            self.limited(|this| {
                this.fuel = this
                    .fuel
                    .saturating_sub((facts.atoms.len() + facts.sums.len()) / 8);
                this.learn(Rc::make_mut(&mut facts), condition, parent);
            });
            self.memo.facts.insert(at, facts.clone());
        }
        facts
    }

    /// Adds what a condition says to the facts of `path`.
    fn learn(&mut self, facts: &mut Facts, condition: Condition, path: Path) {
        let (op, a, b) = match condition {
            Condition::Holds(Binary::Gt, a, b) => (Binary::Lt, b, a),
            Condition::Holds(Binary::Ge, a, b) => (Binary::Le, b, a),
            Condition::Holds(op, a, b) => (op, a, b),
            Condition::InRange => {
                for dim in 0..3 {
                    let (natural, size) = (
                        self.tape.known(Interval::of(Type::U64)),
                        self.tape.input(Input::Size(dim.into())),
                    );
                    let last = self.tape.offset(size, -1);
                    let range = self.tape.apply(Rule::AtMost, natural, last);
                    self.narrow(facts, Atom::Item(Item::GlobalId(dim)), range, path);
                }
                return;
            }
        };
        let gap = i128::from(op == Binary::Lt);
        let (left, right) = (self.of(a, path), self.of(b, path));
        let (below, above) = (self.tape.offset(right, -gap), self.tape.offset(left, gap));
        let (left_rule, right_rule, difference) = match op {
            Binary::Ne => (Rule::OtherThan, Rule::OtherThan, None),
            Binary::Eq => (Rule::Meet, Rule::Meet, Some(Interval::point(0))),
            _ => (
                Rule::AtMost,
                Rule::AtLeast,
                Some(Interval::new(-(1 << 65), -gap)),
            ),
        };
        for (value, rule, own, limit) in
            [(a, left_rule, left, below), (b, right_rule, right, above)]
        {
            let range = self.tape.apply(rule, own, limit);
            self.narrow(
                facts,
                Atom::of(self.function, self.paths.source(value)),
                range,
                path,
            );
        }
        if let Some((difference, sum)) = difference.zip(self.linear(a).plus(-1, &self.linear(b))) {
            let difference = self.tape.known(difference);
            let difference = self.unless_wrapped(&[a, b], path, difference);
            facts
                .sums
                .extend((sum.terms.len() > 1).then_some((sum, difference)));
        }
    }

    /// Records that an atom lies in `range`, and what that says of the values it was computed from.
    fn narrow(&mut self, facts: &mut Facts, atom: Atom, range: Range, path: Path) {
        let range = facts
            .atoms
            .get(&atom)
            .map_or(range, |&known| self.tape.apply(Rule::Meet, known, range));
        facts.atoms.insert(atom, range);
        self.limited(|this| match atom {
            Atom::Value(value) => this.narrow_terms(facts, value, range, path),
            Atom::Divided(op, a, b) => {
                let [quotient, remainder] = [Binary::Div, Binary::Rem].map(|part| {
                    let before = this.atom(Atom::Divided(part, a, b), path);
                    if part == op {
                        this.tape.apply(Rule::Meet, before, range)
                    } else {
                        before
                    }
                });
                let divisor = this.of(b, path);
                let multiple = this.tape.apply(Rule::Mul, quotient, divisor);
                let dividend = this.tape.apply(Rule::Add, multiple, remainder);
                let dividend = this.tape.apply(
                    Rule::Provided(Interval::new(1, i128::MAX)),
                    divisor,
                    dividend,
                );
                this.narrow(
                    facts,
                    Atom::of(this.function, this.paths.source(a)),
                    dividend,
                    path,
                );
            }
            Atom::Item(_) => {}
        });
    }

    fn narrow_terms(&mut self, facts: &mut Facts, value: Value, range: Range, path: Path) {
        let sum = self.linear(value);
        if sum == Sum::atom(Atom::Value(value)) {
            return;
        }
        let range = self.unless_wrapped(&[value], path, range);
        for &(atom, times) in sum.terms.iter().filter(|(_, times)| times.abs() == 1) {
            let Some(rest) = sum.plus(-times, &Sum::atom(atom)) else {
                continue;
            };
            let rest = self.sum(&rest, path);
            let term = self.tape.sub(range, rest);
            let term = self.tape.scale(term, times);
            self.narrow(facts, atom, term, path);
        }
        facts
            .sums
            .extend((sum.terms.len() > 1).then_some((sum, range)));
    }
}
