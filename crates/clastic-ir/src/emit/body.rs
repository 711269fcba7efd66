//! Rebuilds `if`, loops, `break` and `continue` from the marks of the blocks.

use super::Emitter;
use super::code::{literal, type_name};
use super::regions::{ANCHOR, BARRIER};
use crate::ir::*;

/// Where a region is.
#[derive(Clone, Copy, Default)]
struct Place {
    /// The block that control gets to by running off the end of the braces.
    falls_to: Option<Block>,
    /// The innermost loop's latch, if it is written out at the one jump to it.
    inline_latch: Option<Block>,
    /// The test of a loop's counter, if it is left to the loop's C head.
    counted: Option<Block>,
    is_in_loop: bool,
}

impl Emitter<'_> {
    /// Emits the body for the element `index`.
    pub(super) fn body(&mut self) {
        self.private_arrays();
        self.region(self.function.entry(), Place::default());
    }

    /// The C type of a value: `int` if it is proved to fit one.
    pub(super) fn held_as(&self, value: Value) -> Type {
        if self.proved.small.contains(&value) {
            Type::I32
        } else {
            self.function[value].ty
        }
    }

    /// A value as an operand of type `ty`, which is its own or one that it fits.
    pub(super) fn operand_as(&self, value: Value, ty: Type) -> String {
        match (self.function.constant(value), self.function.int(value)) {
            (_, Some(int)) => literal(ty, ty.wrap(int)),
            (Some(bits), _) => literal(ty, bits),
            _ if self.held_as(value) == ty => self.name(value),
            _ => format!("({}){}", type_name(ty), self.name(value)),
        }
    }

    pub(super) fn operand(&self, value: Value) -> String {
        self.operand_as(value, self.function[value].ty)
    }

    pub(super) fn name(&self, value: Value) -> String {
        format!("v{}", self.numbers[&value])
    }

    pub(super) fn declaration(&self, value: Value) -> String {
        format!("{} {}", type_name(self.held_as(value)), self.name(value))
    }

    /// Starts a scope with a label, after which Clang gives its variables no lifetimes.
    ///
    /// To end those, it would lead every `break` and `continue` through one block and a `switch`. That hides a loop's
    /// shape: PoCL then miscompiles its barriers, and takes ten times as long over a large kernel.
    fn label(&mut self) {
        let combine = self.combine.map_or(String::new(), |it| format!("{it}_"));
        self.code.line(format!("scope{combine}{}:;", self.labels));
        self.labels += 1;
    }

    fn region(&mut self, mut block: Block, place: Place) {
        let function = self.function;
        let is_bare = function[block].insts.is_empty() && function.block_after(block).is_none();
        let target = self.tiling.target;
        if place.is_in_loop && !is_bare && (target.cpu || target.has_fragile_barriers) {
            self.label();
        }
        loop {
            if self.joins.at_start.contains(&block) {
                self.code.line(BARRIER);
            }
            function[block]
                .insts
                .iter()
                .for_each(|&inst| self.statement(inst));
            if self.joins.at_end.contains(&block) {
                self.code.line(BARRIER);
                self.code.line(ANCHOR);
            }
            let fast = self
                .speculating
                .as_ref()
                .filter(|fast| fast.header == block);
            let redo = fast.map(|fast| fast.redo());
            match function[block].end {
                Terminator::Jump { to, ref args } => self.jump(to, args, place),
                Terminator::If { cond, .. } if redo.is_some() => {
                    let (redo, cond) = (redo.unwrap_or_default(), self.operand(cond));
                    self.code.line(format!("{redo} |= {cond};"));
                }
                Terminator::If { .. } if place.counted == Some(block) => {}
                Terminator::If {
                    cond,
                    then,
                    otherwise,
                    merge,
                } => self.selection(cond, [then, otherwise], merge, place),
                Terminator::Loop {
                    header,
                    ref args,
                    latch,
                    merge,
                } => {
                    self.declare(&function[merge].params);
                    match self.speculations.get(&header).cloned() {
                        Some(fast) => {
                            self.twice(fast, |this| this.repeat(header, args, latch, merge))
                        }
                        None => self.repeat(header, args, latch, merge),
                    }
                }
                Terminator::Call { .. } => unreachable!("helpers are inlined first"),
                Terminator::Return(_) => {}
            }
            let Some(next) = function.block_after(block) else {
                return;
            };
            block = next;
        }
    }

    fn selection(&mut self, cond: Value, arms: [Block; 2], merge: Option<Block>, place: Place) {
        let function = self.function;
        let place = Place {
            falls_to: merge.or(place.falls_to),
            ..place
        };
        merge
            .into_iter()
            .for_each(|merge| self.declare(&function[merge].params));
        let is_empty = |arm: Block| {
            function[arm].insts.is_empty()
                && merge.is_some_and(|merge| function[arm].end.edge() == Some((merge, &[])))
        };
        let name = self.operand(cond);
        let (test, only) = match (function.constant(cond), arms.map(is_empty)) {
            (Some(0), [_, true]) | (Some(1), [true, _]) | (_, [true, true]) => return,
            (_, [_, true]) => (name, Some(arms[0])),
            (_, [true, _]) => (format!("!{name}"), Some(arms[1])),
            _ => (name, None),
        };
        self.code.open(format!("if ({test})"));
        self.region(only.unwrap_or(arms[0]), place);
        if only.is_none() {
            self.code.otherwise();
            self.region(arms[1], place);
        }
        self.code.close();
    }

    fn repeat(&mut self, header: Block, args: &[Value], latch: Option<Block>, merge: Block) {
        self.define(header, args, "");
        let function = self.function;
        let Some(latch) = latch else {
            self.code.open("do");
            self.region(
                header,
                Place {
                    falls_to: Some(merge),
                    is_in_loop: true,
                    ..Place::default()
                },
            );
            return self.code.close_with(" while (false);");
        };
        let jumps = function
            .blocks
            .values()
            .filter(|block| block.end.edge().is_some_and(|(to, _)| to == latch));
        let inline_latch = (jumps.count() == 1).then_some(latch);
        if inline_latch.is_some() {
            // Drivers lose the pragma of a loop that does not count in its head.
            let head = match self.unrolled.get(&header) {
                Some(it) => {
                    let turns = it.rounds + usize::from(it.only_exit.is_none());
                    format!("for (uint turn = 0; turn < {turns}; turn++)")
                }
                None => "for (;;)".to_owned(),
            };
            self.open_loop(head, Some(header));
        } else {
            // Every `continue` has to pass through the latch, so it becomes the third clause of the `for`.
            self.declare(&function[latch].params);
            self.declare(&function[latch].insts);
            let mut steps: Vec<String> = Vec::new();
            for &inst in &function[latch].insts {
                steps.push(format!("{} = {}", self.name(inst), self.arithmetic(inst)));
            }
            steps.extend(self.back_edge(latch));
            self.open_loop(format!("for (;; {})", steps.join(", ")), Some(header));
        }
        let exit = inline_latch.and(self.unrolled.get(&header).and_then(|it| it.only_exit));
        self.region(
            header,
            Place {
                falls_to: Some(latch),
                is_in_loop: true,
                inline_latch,
                counted: exit.map(|[test, _]| test),
            },
        );
        self.code.close();
        if let Some([test, exit]) = exit {
            self.code.open("");
            for block in [header].into_iter().chain((test != header).then_some(test)) {
                (function[block].insts.iter()).for_each(|&inst| self.statement(inst));
            }
            let falls_to = Some(merge);
            self.region(
                exit,
                Place {
                    falls_to,
                    ..Place::default()
                },
            );
            self.code.close();
        }
    }

    fn jump(&mut self, to: Block, args: &[Value], place: Place) {
        let target = &self.function[to];
        if target.mark.is_none() {
            return self.define(to, args, "const ");
        }
        if place.inline_latch == Some(to) {
            for (&param, &arg) in target.params.iter().zip(args) {
                // The latch's own name for a value is needed only if the value is about to change.
                let is_stable =
                    self.numbers.contains_key(&arg) && self.function[arg].op != Op::Param;
                if is_stable && self.held_as(arg) == self.held_as(param) {
                    self.numbers.insert(param, self.numbers[&arg]);
                } else {
                    self.code.line(format!(
                        "const {} = {};",
                        self.declaration(param),
                        self.operand_as(arg, self.held_as(param))
                    ));
                }
            }
            target.insts.iter().for_each(|&inst| self.statement(inst));
            self.back_edge(to)
                .into_iter()
                .for_each(|step| self.code.line(step + ";"));
        } else {
            for (&param, &arg) in target.params.iter().zip(args) {
                self.code.line(format!(
                    "{} = {};",
                    self.name(param),
                    self.operand_as(arg, self.held_as(param))
                ));
            }
        }
        if place.falls_to != Some(to) {
            self.code.line(if target.mark == Some(BlockUse::Merge) {
                "break;"
            } else {
                "continue;"
            });
        }
    }

    /// The assignments to the header's parameters. They happen at once, so one that another reads is saved first.
    fn back_edge(&mut self, latch: Block) -> Vec<String> {
        let (header, args) = self.function[latch]
            .end
            .edge()
            .expect("a latch jumps to its header");
        let params = &self.function[header].params;
        let (mut saves, mut assignments) = (Vec::new(), Vec::new());
        for (&param, &arg) in params.iter().zip(args).filter(|(param, arg)| param != arg) {
            let (name, mut value) = (self.name(param), self.operand_as(arg, self.held_as(param)));
            if params.contains(&arg) {
                value = self.opaque(value, self.held_as(param));
                self.code.line(format!("{}_next;", self.declaration(param)));
                saves.push(format!("{name}_next = {value}"));
                value = format!("{name}_next");
            }
            assignments.push(format!("{name} = {value}"));
        }
        saves.into_iter().chain(assignments).collect()
    }

    fn declare(&mut self, values: &[Value]) {
        values
            .iter()
            .for_each(|&value| self.code.line(self.declaration(value) + ";"));
    }

    fn define(&mut self, block: Block, args: &[Value], qualifier: &str) {
        for (&param, &arg) in self.function[block].params.iter().zip(args) {
            self.code.line(format!(
                "{qualifier}{} = {};",
                self.declaration(param),
                self.operand_as(arg, self.held_as(param))
            ));
        }
    }
}
