//! Binding the launch of a Rust kernel, fused or not.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use clastic_core::__private::{Allocation, Arg};
use clastic_core::{Result, sys};

use super::handle::Resources;
use super::op::Bound;
use crate::LaunchSize;
use crate::kernels::{Extras, Unit, Variant, new_fault_log};

/// The units of a plan's kernels, by the IR's id. Asking the context for one means printing its IR.
pub(super) type Units = HashMap<u64, Arc<Unit>>;

#[derive(Clone)]
pub(super) struct Compiled {
    variant: Arc<Variant>,
    /// The op's own, since other ops may run at the same time.
    scratch: Option<Arc<Allocation>>,
}

/// Evaluates the bounds proof for `args`, which have passed the check, and binds the variant that it allows.
pub(super) fn bind(
    previous: Option<Bound>,
    ir: &clastic_ir::Kernel,
    size: LaunchSize,
    args: &[Arg<'_>],
    resources: &mut Resources,
) -> Result<Bound> {
    let variant = match resources.units.entry(ir.id()) {
        Entry::Occupied(known) => known.get().select(size, args),
        Entry::Vacant(place) => place
            .insert(Unit::get(&resources.context, &resources.device, ir)?)
            .select(size, args),
    }?;
    let (range, scratch_bytes) = variant
        .range(ir.name(), size)?
        .map_or((None, 0), |(range, bytes)| (Some(range), bytes));

    let (kernel, mut scratch) = match previous {
        Some(Bound {
            kernel,
            rust: Some(old),
            ..
        }) if Arc::ptr_eq(&old.variant, &variant) => (kernel, old.scratch),
        _ => (variant.kernel().duplicate()?, None),
    };
    if scratch.as_ref().map_or(0, |scratch| scratch.bytes()) < scratch_bytes {
        let fresh = Allocation::unpooled(
            resources.context.shared(),
            sys::CL_MEM_READ_WRITE,
            scratch_bytes,
        )?;
        resources
            .unzeroed
            .push(Arc::downgrade(scratch.insert(fresh)));
    }
    if variant.can_fault() && resources.faults.is_none() {
        resources.faults = Some(new_fault_log(&resources.side_queues(1)?[0])?);
    }

    if range.is_some() {
        let fault_record = resources
            .faults
            .as_ref()
            .map(|log| &**log.record().allocation);
        let extras = Extras {
            scratch: scratch.as_deref(),
            fault_record,
        };
        // SAFETY: the kernel is a duplicate of the variant's, the arguments passed the check, and the extras are the plan's.
        unsafe { variant.bind(&kernel, &mut kernel.slots().lock(), size, args, extras) }?;
    }
    Ok(Bound {
        kernel,
        range,
        limits: *variant.limits(),
        _sub_buffers: Vec::new(),
        rust: Some(Compiled { variant, scratch }),
    })
}
