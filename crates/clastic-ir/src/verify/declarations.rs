//! Checks the group size, the parameters and the arrays.

use crate::error::{Error, ensure};
use crate::ir::{ArrayKind, Layout, Module, Param, ParamKind, Type};

pub(crate) const MAX_PARAMS: usize = 512;
const MAX_FIELDS: usize = 1024;
const MAX_ELEMENT_BYTES: u32 = 8192;
const MAX_GROUP_ITEMS: u64 = 1024;
/// CPU drivers put the private arrays of a whole group on one thread's stack, and crash when it overflows.
const MAX_PRIVATE_BYTES: u64 = 16 << 10;
pub(crate) const MAX_PRIVATE_BYTES_IN_GROUP: u64 = 1 << 20;
/// Every device has 64 KiB of constant memory, of which its maths library takes some.
const MAX_CONSTANT_BYTES: u64 = 48 << 10;

pub(super) fn verify(module: &Module) -> Result<(), Error> {
    let group = module.group.unwrap_or([1; 3]);
    let items = group
        .iter()
        .fold(1, |items: u64, &side| items.saturating_mul(side.into()));
    ensure!(
        (1..=MAX_GROUP_ITEMS).contains(&items),
        "a group of {group:?} has {items} items; use from 1 to {MAX_GROUP_ITEMS}"
    );
    let count = module.params.len();
    ensure!(
        count <= MAX_PARAMS,
        "the kernel has {count} parameters, and the limit is {MAX_PARAMS}"
    );
    for param in &module.params {
        verify_param(param)
            .map_err(|error| Error::new(format!("parameter `{}`: {error}", param.name)))?;
    }

    for (id, array) in module.arrays.iter() {
        if let ArrayKind::Constant(table) = &array.kind {
            let fits = table.iter().all(|&bits| array.ty.wrap(bits.into()) == bits);
            ensure!(
                fits,
                "an entry of a{} does not fit {}",
                id.into_raw(),
                array.ty
            );
        }
    }
    let private = module.array_bytes(|kind| matches!(kind, ArrayKind::Private(_)));
    let limit = MAX_PRIVATE_BYTES.min(MAX_PRIVATE_BYTES_IN_GROUP / items);
    ensure!(
        private <= limit,
        "arrays with a computed index take {private} bytes for each work-item, and the limit is {limit}; \
         make them smaller, or keep the data in a buffer"
    );
    let constant = module.array_bytes(|kind| matches!(kind, ArrayKind::Constant(_)));
    ensure!(
        constant <= MAX_CONSTANT_BYTES,
        "constant tables take {constant} bytes, and the limit is {MAX_CONSTANT_BYTES}; pass a table as a slice"
    );
    Ok(())
}

fn verify_param(param: &Param) -> Result<(), Error> {
    let Layout {
        size,
        align,
        ref fields,
    } = param.layout;
    ensure!(
        (1..=MAX_ELEMENT_BYTES).contains(&size),
        "its element has {size} bytes; use from 1 to {MAX_ELEMENT_BYTES}"
    );
    ensure!(
        align.is_power_of_two() && size % align == 0,
        "the alignment {align} is not a power of two that divides the size {size}"
    );
    let count = fields.len();
    ensure!(
        count <= MAX_FIELDS,
        "its element has {count} scalars, and the limit is {MAX_FIELDS}"
    );
    let mut fields = fields.clone();
    fields.sort_by_key(|field| field.offset);
    let mut end = 0;
    for field in fields {
        let (ty, offset) = (field.ty, field.offset);
        ensure!(
            ty != Type::Bool,
            "`bool` cannot be passed to a kernel; use `u8` or `u32`"
        );
        ensure!(
            offset % ty.size() == 0 && ty.size() <= align,
            "the {ty} at offset {offset} is not aligned; remove `repr(packed)`"
        );
        ensure!(
            end <= offset.into(),
            "the {ty} at offset {offset} overlaps another field"
        );
        end = field.end();
        ensure!(
            end <= size.into(),
            "the {ty} at offset {offset} does not fit in {size} bytes"
        );
    }
    if param.kind == ParamKind::Atomic {
        let is_word = param.layout.as_scalar().is_some_and(|ty| ty.size() == 4);
        ensure!(is_word, "an atomic is a `u32`, an `i32` or an `f32`");
    }
    Ok(())
}
