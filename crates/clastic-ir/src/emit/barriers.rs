//! Where `share` needs barriers.
//!
//! Shares that follow one another, with no read of shared memory and no way out between them, form a run. One
//! barrier after the run publishes it, and one before protects readers of the old contents, if there can be any.

use std::collections::HashSet;

use crate::ir::*;

#[derive(Debug, Default)]
pub(super) struct Barriers {
    pub before: HashSet<Value>,
    pub after: HashSet<Value>,
    /// The headers of the loops that hold a barrier.
    pub loops: HashSet<Block>,
}

impl Barriers {
    pub fn new(module: &Module) -> Self {
        let mut placer = Placer {
            module,
            barriers: Self::default(),
            filled: HashSet::new(),
        };
        placer.region(module.body().entry(), false, None);
        placer.barriers
    }
}

struct Placer<'m> {
    module: &'m Module,
    barriers: Barriers,
    filled: HashSet<ArrayId>,
}

/// What a construct does that ends a run around it.
#[derive(Clone, Copy, Default)]
struct Breaks {
    touches_shared: bool,
    escapes: bool,
}

impl Placer<'_> {
    fn region(&mut self, mut block: Block, in_loop: bool, if_merge: Option<Block>) -> Breaks {
        let body = self.module.body();
        let mut breaks = Breaks::default();
        // The first and the last share of the open run.
        let mut run: Option<(Value, Value)> = None;
        loop {
            for &inst in &body[block].insts {
                match body[inst].op {
                    Op::Share(array, _) => {
                        let first = run.map_or(inst, |(first, last)| {
                            self.barriers.after.remove(&last);
                            first
                        });
                        self.barriers.after.insert(inst);
                        if !self.filled.insert(array) || in_loop {
                            self.barriers.before.insert(first);
                        }
                        run = Some((first, inst));
                    }
                    Op::Load(Memory::Array(array), _)
                        if matches!(self.module.arrays[array].kind, ArrayKind::Shared) =>
                    {
                        run = None;
                    }
                    _ => continue,
                }
                breaks.touches_shared = true;
            }
            let inner = match body[block].end {
                Terminator::If {
                    then,
                    otherwise,
                    merge,
                    ..
                } => {
                    let [a, b] = [then, otherwise].map(|arm| self.region(arm, in_loop, merge));
                    Breaks {
                        touches_shared: a.touches_shared || b.touches_shared,
                        escapes: a.escapes || b.escapes,
                    }
                }
                Terminator::Loop { header, latch, .. } => {
                    let earlier = self.barriers.after.len();
                    let inner = self.region(header, in_loop || latch.is_some(), None);
                    if self.barriers.after.len() > earlier {
                        self.barriers.loops.insert(header);
                    }
                    Breaks {
                        escapes: false,
                        ..inner
                    }
                }
                Terminator::Jump { to, .. } => Breaks {
                    touches_shared: false,
                    escapes: body[to].mark.is_some() && Some(to) != if_merge,
                },
                _ => Breaks::default(),
            };
            run.take_if(|_| inner.touches_shared || inner.escapes);
            breaks.touches_shared |= inner.touches_shared;
            breaks.escapes |= inner.escapes;
            let Some(next) = body.block_after(block) else {
                return breaks;
            };
            block = next;
        }
    }
}
