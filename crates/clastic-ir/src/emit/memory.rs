//! The statements of instructions that touch memory or report a fault.

use super::code::{literal, type_name};
use super::regions::BARRIER;
use super::{ArgSource, Emitter};
use crate::ir::*;

impl Emitter<'_> {
    pub(super) fn statement(&mut self, inst: Value) {
        let node = &self.function[inst];
        if self.speculate(inst) {
            return;
        }
        let mut guards = Vec::new();
        if self.shares && self.module.is_skipped_by_padding(node.op) {
            guards.push("in_range".to_owned());
        }
        if let Some(memory) = node.op.memory().filter(|_| !self.is_in_bounds(inst)) {
            guards.push(format!(
                "{} < {}",
                self.operand(node.args[0]),
                self.length(memory)
            ));
        }
        if self.is_part_of_wide(inst, &guards) {
            return;
        }
        let last = node
            .args
            .last()
            .map(|&arg| self.operand(arg))
            .unwrap_or_default();

        let text = match node.op {
            Op::Item(item) => self.item(item),
            Op::Length(param) => self.length(Memory::Param(param)),
            Op::Read(param, field) if self.module.params[param].kind == ParamKind::Value => {
                self.signature.value(param, field)
            }
            Op::Read(param, field) if self.module.params[param].kind == ParamKind::In => {
                self.own(param, field)
            }
            Op::Read(param, field) => {
                let place = self.own(param, field);
                self.opaque(place, node.ty)
            }
            Op::Write(param, field) => format!("{} = {last};", self.own(param, field)),
            Op::Contribute(param, field) => self.contribution(param, field, &last),
            Op::Load(Memory::Array(array), _)
                if node.ty.is_float() && self.stored_type(array).is_int() =>
            {
                format!("as_{}({})", type_name(node.ty), self.element(inst))
            }
            Op::Load(memory, _)
                if matches!(memory, Memory::Array(_)) || self.module.is_row(memory) =>
            {
                let place = self.element(inst);
                self.opaque(place, node.ty)
            }
            Op::Load(..) => self.element(inst),
            Op::Store(..) => format!("{} = {last};", self.element(inst)),
            Op::Atomic(op, _) if node.ty.is_float() && op.binary().is_some() => {
                return self.float_atomic(inst, op, &guards);
            }
            Op::Atomic(Atomic::Store, _) => self.atomic(inst) + ";",
            Op::Atomic(..) | Op::CompareExchange(_) => self.atomic(inst),
            Op::Zero(array) => return self.zero(array),
            Op::Shuffle | Op::Ballot => self.in_warp(inst),
            Op::Barrier if self.tiling.group_items == 1 => return,
            Op::Barrier => BARRIER.to_owned(),
            Op::Check(site) => {
                let fails = self.rarely(&format!("!{}", self.operand(node.args[0])));
                guards.insert(0, format!("{fails} && fault_site == 0"));
                self.note_fault(site, &node.args[1..])
            }
            Op::Print(site) => return self.print(site, &node.args, &guards),
            Op::Unary(_) | Op::Binary(_) | Op::MulAdd | Op::Select | Op::Cast | Op::Bitcast => {
                self.arithmetic(inst)
            }
            Op::Const(_) | Op::Param | Op::Share(..) | Op::Clear(_) | Op::Any => {
                unreachable!("{:?} is no statement of a lowered kernel", node.op)
            }
        };
        let guard = guards.join(" && ");
        self.code
            .line(match (node.op.has_result(), guards.is_empty()) {
                (true, true) => format!("const {} = {text};", self.declaration(inst)),
                (true, false) => format!(
                    "const {} = {guard} ? {text} : {};",
                    self.declaration(inst),
                    literal(node.ty, 0)
                ),
                (false, true) => text,
                (false, false) => format!("if ({guard}) {text}"),
            });
    }

    fn is_in_bounds(&self, access: Value) -> bool {
        self.proved.in_bounds.contains(&access)
            || self
                .speculating
                .as_ref()
                .is_some_and(|fast| fast.settled.contains(&access))
    }

    /// Writes what an instruction is in the fast copy of a loop, if it is any different there.
    fn speculate(&mut self, inst: Value) -> bool {
        let (node, Some(fast)) = (&self.function[inst], self.speculating.clone()) else {
            return false;
        };
        match node.op {
            Op::Check(_) if fast.settled.contains(&node.args[0]) => {}
            Op::Check(_) => self.doubt(&fast, &format!("!{}", self.operand(node.args[0]))),
            Op::Binary(_) if fast.settled.contains(&inst) => self
                .code
                .line(format!("const {} = true;", self.declaration(inst))),
            Op::Load(memory @ Memory::Param(slice), field) if !self.is_in_bounds(inst) => {
                let (index, length) = (self.operand(node.args[0]), self.length(memory));
                let (name, member) = (
                    self.signature.arg(ArgSource::Buffer(slice)),
                    self.signature.member(slice, field),
                );
                self.doubt(&fast, &format!("{index} >= {length}"));
                let index = if fast.stops_at_once {
                    index
                } else {
                    format!("{index} < {length} ? {index} : 0")
                };
                self.code.line(format!(
                    "const {} = {name}[{index}]{member};",
                    self.declaration(inst)
                ));
            }
            _ => return false,
        }
        true
    }

    fn length(&mut self, memory: Memory) -> String {
        match memory {
            Memory::Param(param) if self.module.is_row(memory) => {
                self.signature.arg(ArgSource::RowLen(param))
            }
            Memory::Param(param) => self.signature.arg(ArgSource::Len(param)),
            Memory::Array(array) => literal(Type::U64, self.module.array_len(array)),
        }
    }

    fn own(&mut self, param: usize, field: usize) -> String {
        if self.combine.is_some() {
            let [_, name] = self.total_names(param, field);
            return name;
        }
        let (name, member) = (
            self.signature.arg(ArgSource::Buffer(param)),
            self.signature.member(param, field),
        );
        if self.staged[param] {
            format!("{}.lane[lane]{member}", self.staging_name(param))
        } else {
            format!("{name}[index]{member}")
        }
    }

    /// The scalar that an access names.
    pub(super) fn element(&mut self, access: Value) -> String {
        let node = &self.function[access];
        let index = self.operand_as(node.args[0], self.held_as(node.args[0]));
        match node.op.memory().expect("an access has a memory") {
            memory @ Memory::Param(param) => {
                let name = self.signature.arg(ArgSource::Buffer(param));
                let member = self.signature.member(param, node.op.field());
                if self.module.is_row(memory) {
                    format!(
                        "({name} + index * {})[{index}]{member}",
                        self.length(memory)
                    )
                } else {
                    format!("{name}[{index}]{member}")
                }
            }
            Memory::Array(array) => format!("{}[{index}]", self.array_name(array)),
        }
    }
}
