//! Selections and loops, and the block parameters that carry variables through them.
//!
//! A loop header gets a parameter for every variable, and a merge one for every variable that differs or was
//! computed inside. [`prune`](crate::passes::prune) then removes those that were not needed.

use super::counted::Counter;
use super::{Builder, Var};
use crate::ir::{Block, BlockUse, Terminator, Value};

/// An open loop or scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(usize);

/// A block that will jump to one that does not exist yet, and the variables at its end.
#[derive(Debug)]
struct Exit {
    block: Block,
    vars: Vec<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Leave {
    Break(Label),
    Continue(Label),
}

/// An open construct.
#[derive(Debug)]
pub(super) struct Frame {
    /// The block that opens it, unless it cannot be reached.
    opener: Option<Block>,
    /// The variables on entry.
    before: Vec<Value>,
    /// The number of values made before it.
    outer_values: usize,
    exits: Vec<Exit>,
    kind: Kind,
}

#[derive(Debug)]
enum Kind {
    If { in_else: bool },
    Loop(Loop),
}

#[derive(Debug, Default)]
struct Loop {
    continues: Vec<Exit>,
    /// Jumps to outer loops. Each sets its flag, leaves this loop, and is taken up again after it.
    escapes: Vec<(Leave, Var)>,
    counter: Option<Counter>,
    in_latch: bool,
}

impl Builder<'_> {
    /// Opens a selection and enters its first arm.
    pub fn begin_if(&mut self, cond: Value) {
        self.open(Kind::If { in_else: false });
        if self.block.is_some() {
            let then = self.function.add_block(None);
            self.terminate(Terminator::If {
                cond,
                then,
                otherwise: then,
                merge: None,
            });
            self.block = Some(then);
        }
    }

    /// Enters the second arm of the innermost selection.
    pub fn begin_else(&mut self) {
        let exit = self.exit();
        let frame = self.frames.last_mut().expect("a selection is open");
        assert!(
            matches!(frame.kind, Kind::If { in_else: false }),
            "`else` without `if`"
        );
        frame.kind = Kind::If { in_else: true };
        frame.exits.extend(exit);
        self.vars.clone_from(&frame.before);
        if let Some(opener) = frame.opener {
            let block = self.function.add_block(None);
            if let Terminator::If { otherwise, .. } = &mut self.function[opener].end {
                *otherwise = block;
            }
            self.block = Some(block);
        }
    }

    /// Closes the innermost selection.
    pub fn end_if(&mut self) {
        if !matches!(
            self.frames.last(),
            Some(Frame {
                kind: Kind::If { in_else: true },
                ..
            })
        ) {
            self.begin_else();
        }
        let mut frame = self.frames.pop().expect("a selection is open");
        frame.exits.extend(self.exit());
        if let (Some(opener), false) = (frame.opener, frame.exits.is_empty()) {
            let block = self.join(
                frame.exits,
                frame.before.len(),
                frame.outer_values,
                BlockUse::Merge,
            );
            if let Terminator::If { merge, .. } = &mut self.function[opener].end {
                *merge = Some(block);
            }
        }
    }

    /// Opens a loop, whose body repeats until it is left by [`break_to`](Self::break_to).
    pub fn begin_loop(&mut self) -> Label {
        let label = self.begin_scope();
        if let (Some(opener), Some(header)) = (self.frames[label.0].opener, self.block) {
            if let Terminator::Loop { args, .. } = &mut self.function[opener].end {
                args.clone_from(&self.vars);
            }
            self.vars = self
                .var_types
                .iter()
                .map(|&ty| self.function.add_param(header, ty))
                .collect();
        }
        label
    }

    /// Closes the innermost loop.
    pub fn end_loop(&mut self) {
        self.begin_latch();
        if let Some(counter) = self.innermost_loop().counter.take() {
            self.advance(counter);
        }
        let opener = self.frames.last().and_then(|frame| frame.opener);
        if let (Some(opener), Some(block)) = (opener, self.block)
            && let Terminator::Loop {
                header,
                args,
                latch,
                ..
            } = &mut self.function[opener].end
        {
            *latch = Some(block);
            let (to, carried) = (*header, args.len());
            self.terminate(Terminator::Jump {
                to,
                args: self.vars[..carried].to_vec(),
            });
        }
        self.close_loop();
    }

    /// Opens a block that runs once and can be left early by [`break_to`](Self::break_to).
    pub fn begin_scope(&mut self) -> Label {
        self.open(Kind::Loop(Loop::default()));
        if self.block.is_some() {
            let header = self.function.add_block(None);
            self.terminate(Terminator::Loop {
                header,
                args: Vec::new(),
                latch: None,
                merge: header,
            });
            self.block = Some(header);
        }
        Label(self.frames.len() - 1)
    }

    /// Closes the innermost scope.
    pub fn end_scope(&mut self) {
        assert!(
            self.innermost_loop().continues.is_empty(),
            "`continue` to a scope"
        );
        self.break_to(Label(self.frames.len() - 1));
        self.close_loop();
    }

    /// Leaves an open loop or scope.
    pub fn break_to(&mut self, label: Label) {
        self.leave(Leave::Break(label));
    }

    /// Starts the next round of an open loop.
    pub fn continue_to(&mut self, label: Label) {
        self.leave(Leave::Continue(label));
    }

    /// Ends the body of the innermost loop and enters its latch, if any path gets there.
    pub(crate) fn begin_latch(&mut self) {
        if std::mem::replace(&mut self.innermost_loop().in_latch, true) {
            return;
        }
        self.continue_to(Label(self.frames.len() - 1));
        let continues = std::mem::take(&mut self.innermost_loop().continues);
        if let (Some(frame), false) = (self.frames.last(), continues.is_empty()) {
            // The header's parameters are the first values of the loop, and the latch sees them.
            let carried = frame.before.len();
            self.join(
                continues,
                carried,
                frame.outer_values + carried,
                BlockUse::ContinueTarget,
            );
        }
    }

    pub(super) fn count_with(&mut self, counter: Counter) {
        self.innermost_loop().counter = Some(counter);
    }

    fn open(&mut self, kind: Kind) {
        self.declare_all();
        self.frames.push(Frame {
            opener: self.block,
            before: self.vars.clone(),
            outer_values: self.function.values.len(),
            exits: Vec::new(),
            kind,
        });
    }

    fn innermost_loop(&mut self) -> &mut Loop {
        match self.frames.last_mut() {
            Some(Frame {
                kind: Kind::Loop(open),
                ..
            }) => open,
            _ => panic!("the innermost construct is not a loop"),
        }
    }

    fn close_loop(&mut self) {
        let escapes = std::mem::take(&mut self.innermost_loop().escapes);
        let frame = self.frames.pop().expect("a loop is open");
        self.vars.clone_from(&frame.before);
        let Some(opener) = frame.opener else { return };
        let block = self.join(
            frame.exits,
            frame.before.len(),
            frame.outer_values,
            BlockUse::Merge,
        );
        if let Terminator::Loop { merge, .. } = &mut self.function[opener].end {
            *merge = block;
        }
        for (leave, flag) in escapes {
            let taken = self.get(flag);
            self.begin_if(taken);
            self.leave(leave);
            self.end_if();
        }
    }

    fn leave(&mut self, leave: Leave) {
        if self.block.is_none() {
            return;
        }
        let is_loop = |frame: &Frame| matches!(frame.kind, Kind::Loop(_));
        let innermost = self
            .frames
            .iter()
            .rposition(is_loop)
            .expect("a loop is open");
        let (Leave::Break(target) | Leave::Continue(target)) = leave;
        let flag = (target.0 != innermost).then(|| {
            let taken = self.bool(true);
            self.variable(taken)
        });
        let exit = self.exit();
        let Frame {
            kind: Kind::Loop(open),
            exits,
            ..
        } = &mut self.frames[innermost]
        else {
            return;
        };
        open.escapes.extend(flag.map(|flag| (leave, flag)));
        match (leave, flag) {
            (Leave::Continue(_), None) => open.continues.extend(exit),
            _ => exits.extend(exit),
        }
    }

    fn exit(&mut self) -> Option<Exit> {
        self.block.take().map(|block| Exit {
            block,
            vars: self.vars.clone(),
        })
    }

    /// Makes the block where `exits` meet and enters it. It sees the first `visible` values, and the
    /// first `outer_vars` variables are older than the construct.
    fn join(
        &mut self,
        exits: Vec<Exit>,
        outer_vars: usize,
        visible: usize,
        mark: BlockUse,
    ) -> Block {
        let to = self.function.add_block(Some(mark));
        self.block = Some(to);
        let mut args = vec![Vec::new(); exits.len()];
        let declared = exits.iter().map(|exit| exit.vars.len()).max();
        let Some(declared) = declared else { return to };
        self.vars.clear();
        let mut incoming = Vec::new();
        for var in 0..if self.nested { outer_vars } else { declared } {
            let ty = self.var_types[var];
            incoming.clear();
            incoming.extend(
                exits
                    .iter()
                    .map(|exit| exit.vars.get(var).copied().unwrap_or_else(|| self.zero(ty))),
            );
            let first = incoming[0];
            let is_visible = (first.into_raw().into_u32() as usize) < visible
                || self.function.constant(first).is_some();
            if is_visible && incoming.iter().all(|&value| value == first) {
                self.vars.push(first);
            } else {
                self.vars.push(self.function.add_param(to, ty));
                args.iter_mut()
                    .zip(&incoming)
                    .for_each(|(args, &value)| args.push(value));
            }
        }
        for (exit, args) in exits.into_iter().zip(args) {
            self.function[exit.block].end = Terminator::Jump { to, args };
        }
        to
    }
}
