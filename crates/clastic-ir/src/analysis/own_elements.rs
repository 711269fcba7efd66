//! How an optimised kernel uses its items' own elements.

use std::collections::HashSet;

use crate::ir::{Module, Op};

#[derive(Clone, Copy, Debug)]
pub(crate) struct OwnUse {
    /// Some field may be read.
    pub reads: bool,
    /// Some field may be written.
    pub writes: bool,
    /// Every byte is written on every path.
    pub fills: bool,
}

/// The use of each parameter; none for one that is not of own elements.
pub(crate) fn own_uses(module: &Module) -> Vec<OwnUse> {
    let body = module.body();
    let top_level = std::iter::successors(Some(body.entry()), |&block| body.block_after(block));
    let always: HashSet<Op> = top_level
        .flat_map(|block| &body[block].insts)
        .map(|&inst| body[inst].op)
        .collect();
    let ever: HashSet<Op> = body.ops().collect();
    let uses = module.params.iter().enumerate().map(|(position, param)| {
        let fields = || (0..param.layout.fields.len()).filter(|_| param.kind.is_own());
        let writes = fields().any(|field| ever.contains(&Op::Write(position, field)));
        OwnUse {
            reads: fields().any(|field| ever.contains(&Op::Read(position, field))),
            writes,
            fills: writes
                && fields().all(|field| always.contains(&Op::Write(position, field)))
                && param.layout.padding().is_empty(),
        }
    });
    uses.collect()
}
