//! Removes the checks that a launch has proved, and the fault flags that only they could set.
//!
//! It works in place, because the rest of the proof refers to the values by id.

use std::collections::{HashMap, HashSet};

use super::prune;
use crate::ir::*;

pub(crate) fn specialise(function: &mut Function, true_conditions: &HashSet<Value>) {
    let truths = [0, 1].map(|bits| function.add_value(Op::Const(bits), Type::Bool, &[]));
    let mut replaced: HashMap<Value, Value> = true_conditions
        .iter()
        .map(|&condition| (condition, truths[1]))
        .collect();
    loop {
        let known = replaced.len();
        for inst in function.insts().collect::<Vec<_>>() {
            for arg in &mut function.values[inst].args {
                *arg = replaced.get(arg).copied().unwrap_or(*arg);
            }
            let node = &function[inst];
            let constant = node
                .args
                .iter()
                .enumerate()
                .find_map(|(at, &arg)| Some((at, function.constant(arg)?)));
            let simpler = match (node.op, constant.filter(|_| node.ty == Type::Bool)) {
                (Op::Unary(Unary::Not), Some((_, bits))) => truths[usize::from(bits == 0)],
                (Op::Binary(Binary::And), Some((at, 1)))
                | (Op::Binary(Binary::Or), Some((at, 0))) => node.args[1 - at],
                (Op::Binary(Binary::And | Binary::Or), Some((at, _))) => node.args[at],
                _ => continue,
            };
            replaced.insert(inst, simpler);
        }
        let Function { values, blocks, .. } = function;
        for block in blocks.values_mut() {
            let passes = |inst: Value| {
                matches!(values[inst].op, Op::Check(_))
                    && values[values[inst].args[0]].op == Op::Const(1)
            };
            block.insts.retain(|&inst| !passes(inst));
            for operand in block.end.operands_mut() {
                *operand = replaced.get(operand).copied().unwrap_or(*operand);
            }
        }
        let params = |function: &Function| {
            function
                .blocks
                .values()
                .map(|block| block.params.len())
                .sum::<usize>()
        };
        let before = params(function);
        prune(function);
        if replaced.len() == known && params(function) == before {
            return;
        }
        replaced.clear();
    }
}
