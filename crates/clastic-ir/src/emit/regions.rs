//! Keeps PoCL from miscompiling the code between barriers, which it runs as a loop over a group's items.
//!
//! Where a path with a barrier joins one without, it can send every item the way of the first at a branch just before;
//! a barrier at the end of the path stops that. PoCL 7 has three more faults. At such a join it can lose what the first
//! item did; a barrier at the join, and one where the paths part, stop that. To save keeping a value across a
//! barrier it computes it again, and repeats a load although the memory may have changed. And it loses a value
//! that one of a loop's variables hands to another. A call stops both.

use std::collections::HashSet;

use super::code::type_name;
use super::tiling::Order;
use super::{ArgSource, Emitter, Target};
use crate::analysis::{Dominators, Uniformity};
use crate::ir::*;

pub(super) const BARRIER: &str = "barrier(CLK_LOCAL_MEM_FENCE);";
/// Follows the barrier at the end of a path, so that LLVM does not sink those of several paths into their join.
pub(super) const ANCHOR: &str = "{ volatile int anchor = 0; }";

/// The blocks that have a barrier which only the driver needs.
#[derive(Default)]
pub(super) struct Joins {
    pub at_start: HashSet<Block>,
    pub at_end: HashSet<Block>,
}

pub(super) fn joins(module: &Module, dominators: &Dominators, target: Target) -> Joins {
    if !(target.cpu || target.has_fragile_barriers)
        || !module.cooperates()
        || module.group_items() == 1
    {
        return Joins::default();
    }
    let (body, uniformity) = (module.body(), Uniformity::new(module));
    let waits =
        |block: Block| (body[block].insts.iter()).any(|&it| body[it].op.effects().convergent);
    let construct = |&opener: &Block| {
        let (Terminator::If {
            merge: Some(merge), ..
        }
        | Terminator::Loop { merge, .. }) = body[opener].end
        else {
            return None;
        };
        let is_inside = |block| block != opener && !dominators.dominates(merge, block);
        let has_barrier = (dominators.subtree(opener).iter()).any(|&it| is_inside(it) && waits(it));
        has_barrier.then_some((opener, merge))
    };
    let (mut openers, mut joins): (HashSet<_>, HashSet<_>) =
        dominators.order().iter().filter_map(construct).unzip();
    joins.retain(|&merge| !uniformity.is_divergent_block(merge));
    let mut at_start = joins.clone();
    if !target.has_fragile_barriers {
        openers.clear();
        at_start.clear();
    }
    joins.extend(latches(body, dominators));

    let needs_one = |&block: &Block| {
        let data = &body[block];
        let may_have_branched = match data.insts.last() {
            Some(&last) => body[last].op != Op::Barrier,
            None => data.mark.is_some() && !at_start.contains(&block),
        };
        let joins_others = (data.end.edge()).is_some_and(|(to, _)| joins.contains(&to));
        may_have_branched
            && !uniformity.is_divergent_block(block)
            && (joins_others || openers.contains(&block))
    };
    let blocks = dominators.order().iter().copied();
    let at_end = blocks.filter(needs_one).collect();
    Joins { at_start, at_end }
}

/// Those of the loops with a barrier. Even one that a single jump reaches leads to a join, at its loop's head.
fn latches(body: &Function, dominators: &Dominators) -> Vec<Block> {
    let loops = dominators.loops_with_barriers(body);
    let edges = body.blocks.values().filter_map(|block| block.end.edge());
    let is_latch = |&to: &Block| {
        body[to].mark == Some(BlockUse::ContinueTarget)
            && (body[to].end.edge()).is_some_and(|(header, _)| loops.contains(&header))
    };
    edges.map(|(to, _)| to).filter(is_latch).collect()
}

impl Emitter<'_> {
    pub(super) fn has_fragile_barriers(&self) -> bool {
        self.tiling.target.has_fragile_barriers
            && self.tiling.group_items > 1
            && (self.module.cooperates() || self.tiling.combines_in_groups())
    }

    /// A zero that the driver cannot see through.
    pub(super) fn declare_nothing(&mut self) {
        if self.has_fragile_barriers() {
            let size = self.signature.arg(match self.tiling.order {
                Order::Grid => ArgSource::Size(0),
                _ => ArgSource::Count,
            });
            self.code
                .line(format!("const uint nothing = {size} >> 56;"));
        }
    }

    /// The value of `place`, which the kernel may write later, in a form that the driver takes for a new one.
    pub(super) fn opaque(&self, place: String, ty: Type) -> String {
        if !self.has_fragile_barriers() {
            return place;
        }
        if ty == Type::Bool {
            return format!("max((uint){place}, nothing)");
        }
        let (name, bits) = (type_name(ty), type_name(ty.unsigned()));
        format!("as_{name}(max(as_{bits}({place}), ({bits})nothing))")
    }
}
