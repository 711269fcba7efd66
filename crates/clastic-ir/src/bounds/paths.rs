//! The conditions that are known to hold in each block.

use std::collections::HashMap;

use crate::analysis::Dominators;
use crate::ir::*;

/// Conditions are followed through this many `&&`, `||`, `!` and merges.
const MAX_STEPS: usize = 64;

/// A list of conditions. The lists form a tree, in which each extends its parent by one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Path(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Condition {
    /// A comparison of integers.
    Holds(Binary, Value, Value),
    /// The item is not padding.
    InRange,
}

#[derive(Debug)]
pub(super) struct Paths<'f> {
    function: &'f Function,
    /// The parent and the last condition of each path but the empty one. A parent comes before its children.
    links: Vec<(Path, Condition)>,
    children: HashMap<(Path, Condition), Path>,
    of_block: HashMap<Block, Path>,
    /// What each jump passes to a parameter, and on which path. The parameters of loop headers are left out.
    incoming: HashMap<Value, Vec<(Value, Path)>>,
}

impl<'f> Paths<'f> {
    pub fn new(function: &'f Function, dominators: &Dominators) -> Self {
        let (links, children, of_block, incoming) = Default::default();
        let mut paths = Self {
            function,
            links,
            children,
            of_block,
            incoming,
        };
        for &block in dominators.order() {
            let path = paths.of(block);
            match function[block].end {
                Terminator::If {
                    cond,
                    then,
                    otherwise,
                    ..
                } => {
                    for (arm, truth) in [(then, true), (otherwise, false)] {
                        let arm_path = paths.assume(path, cond, truth);
                        paths.of_block.insert(arm, arm_path);
                    }
                }
                // What held in the last round of a loop is forgotten after it.
                Terminator::Loop {
                    header,
                    latch: Some(_),
                    merge,
                    ..
                } => {
                    paths.of_block.extend([(header, path), (merge, path)]);
                }
                _ if function[block].mark == Some(BlockUse::ContinueTarget) => {}
                ref end => {
                    let Some((to, args)) = end.edge() else {
                        continue;
                    };
                    let common = paths
                        .of_block
                        .get(&to)
                        .map_or(path, |&other| paths.common(path, other));
                    paths.of_block.insert(to, common);
                    for (&param, &arg) in function[to].params.iter().zip(args) {
                        paths.incoming.entry(param).or_default().push((arg, path));
                    }
                }
            }
        }
        paths
    }

    pub fn of(&self, block: Block) -> Path {
        self.of_block.get(&block).copied().unwrap_or_default()
    }

    pub fn last(&self, path: Path) -> Option<(Path, Condition)> {
        Some(self.links[path.0.checked_sub(1)?])
    }

    pub fn incoming(&self, param: Value) -> &[(Value, Path)] {
        self.incoming.get(&param).map_or(&[], Vec::as_slice)
    }

    /// Sees through parameters that only one jump supplies.
    pub fn source(&self, mut value: Value) -> Value {
        while let &[(only, _)] = self.incoming(value) {
            value = only;
        }
        value
    }

    /// `path`, and what follows from `cond` having this truth.
    pub fn assume(&mut self, mut path: Path, cond: Value, truth: bool) -> Path {
        let function = self.function;
        let mut pending = vec![(cond, truth)];
        for _ in 0..MAX_STEPS {
            let Some((cond, truth)) = pending.pop() else {
                break;
            };
            match (function[cond].op, &function[cond].args[..], truth) {
                (Op::Unary(Unary::Not), &[a], _) => pending.push((a, !truth)),
                (Op::Binary(Binary::And), &[a, b], true)
                | (Op::Binary(Binary::Or), &[a, b], false) => {
                    pending.extend([(b, truth), (a, truth)]);
                }
                (Op::Binary(op), &[a, b], _) if function[a].ty.is_int() => {
                    if let Some(op) = if truth { Some(op) } else { op.negated() } {
                        path = self.extend(path, Condition::Holds(op, a, b));
                    }
                }
                (Op::Item(Item::InRange), _, true) => path = self.extend(path, Condition::InRange),
                // If only one jump can have passed this truth, as with `a && b`, then that jump was taken.
                (Op::Param, ..) => {
                    let may_pass = |(arg, _): &&(Value, Path)| {
                        function.constant(*arg) != Some((!truth).into())
                    };
                    let mut jumps = self.incoming(cond).iter().filter(may_pass);
                    if let (Some(&(arg, taken)), None) = (jumps.next(), jumps.next()) {
                        path = self.append(path, taken);
                        pending.push((arg, truth));
                    }
                }
                _ => {}
            }
        }
        path
    }

    fn extend(&mut self, path: Path, condition: Condition) -> Path {
        *self.children.entry((path, condition)).or_insert_with(|| {
            self.links.push((path, condition));
            Path(self.links.len())
        })
    }

    /// `path`, and the latest conditions of `other` that it lacks.
    fn append(&mut self, path: Path, mut other: Path) -> Path {
        let (common, mut missing) = (self.common(path, other), Vec::new());
        while let Some((parent, condition)) = self
            .last(other)
            .filter(|_| other != common && missing.len() < MAX_STEPS)
        {
            missing.push(condition);
            other = parent;
        }
        missing
            .into_iter()
            .rev()
            .fold(path, |path, condition| self.extend(path, condition))
    }

    fn common(&self, mut a: Path, mut b: Path) -> Path {
        while a != b {
            (a, b) = (a.min(b), self.links[a.max(b).0 - 1].0);
        }
        a
    }
}
