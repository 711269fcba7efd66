//! A stable radix sort, a byte at a time from the lowest.

mod digits;
mod in_turn;
mod together;

use clastic_core::{AsView, AsViewMut, Device, DeviceCopy, Result, ViewMut};
use clastic_launch::Launch;

use self::digits::device::{Pass, bytes};
use self::together::Sweeps;
use crate::shape::Shape;
use crate::{Key, lengths};

/// Sorts `keys`, and keeps equal ones in their order.
pub fn sort<K: Key, L: Launch>(
    on: &L,
    keys: &mut impl AsViewMut<Element = K>,
) -> Result<L::Output> {
    sort_keys(on, "sort", false, keys.as_view_mut())
}

/// As [`sort`], with the greatest first. Equal keys still keep their order.
pub fn sort_descending<K: Key, L: Launch>(
    on: &L,
    keys: &mut impl AsViewMut<Element = K>,
) -> Result<L::Output> {
    sort_keys(on, "sort_descending", true, keys.as_view_mut())
}

/// As [`sort`], and moves each of `values` with its key.
pub fn sort_pairs<K: Key, V: DeviceCopy, L: Launch>(
    on: &L,
    keys: &mut impl AsViewMut<Element = K>,
    values: &mut impl AsViewMut<Element = V>,
) -> Result<L::Output> {
    sort_both(
        on,
        "sort_pairs",
        false,
        (keys.as_view_mut(), values.as_view_mut()),
    )
}

/// As [`sort_descending`], and moves each of `values` with its key.
pub fn sort_pairs_descending<K: Key, V: DeviceCopy, L: Launch>(
    on: &L,
    keys: &mut impl AsViewMut<Element = K>,
    values: &mut impl AsViewMut<Element = V>,
) -> Result<L::Output> {
    sort_both(
        on,
        "sort_pairs_descending",
        true,
        (keys.as_view_mut(), values.as_view_mut()),
    )
}

type Pairs<'a, K, V> = (ViewMut<'a, K>, ViewMut<'a, V>);

fn sort_keys<K: Key, L: Launch>(
    on: &L,
    name: &str,
    descending: bool,
    mut keys: ViewMut<'_, K>,
) -> Result<L::Output> {
    on.sequence(name, |on, device| {
        let mut nothing = on.scratch::<u8>(0)?;
        passes::<K, u8, false>(
            on,
            device,
            descending,
            (keys.as_view_mut(), nothing.as_view_mut()),
        )
    })
}

fn sort_both<K: Key, V: DeviceCopy, L: Launch>(
    on: &L,
    name: &str,
    descending: bool,
    (mut keys, mut values): Pairs<'_, K, V>,
) -> Result<L::Output> {
    lengths::same(name, ("values", values.len()), ("keys", keys.len()))?;
    on.sequence(name, |on, device| {
        passes::<K, V, true>(
            on,
            device,
            descending,
            (keys.as_view_mut(), values.as_view_mut()),
        )
    })
}

fn passes<K: Key, V: DeviceCopy, const PAIRS: bool>(
    on: &impl Launch,
    device: &Device,
    descending: bool,
    (mut keys, mut values): Pairs<'_, K, V>,
) -> Result<()> {
    if keys.len() < 2 || bytes::<K>() == 0 {
        return Ok(());
    }
    let flip = if descending { u32::MAX } else { 0 };
    // Only words pass through local memory, so the keys' size does not matter.
    let is_wide = Shape::of::<u32>(device)? == Shape::Wide;
    let mut sweeps =
        (is_wide.then(|| Sweeps::new::<K, V>(on, keys.as_view(), flip))).transpose()?;
    let (mut other_keys, mut other_values) = (on.scratch(keys.len())?, on.scratch(values.len())?);
    let mut from = (keys.as_view_mut(), values.as_view_mut());
    let mut to = (other_keys.as_view_mut(), other_values.as_view_mut());
    for byte in 0..bytes::<K>() {
        let (pass, input) = (Pass::new(byte, flip), (from.0.as_view(), from.1.as_view()));
        match &mut sweeps {
            Some(sweeps) => sweeps.run::<K, V, PAIRS>(on, pass, input, &mut to),
            None => in_turn::run::<K, V, PAIRS>(on, device, pass, input, &mut to),
        }?;
        std::mem::swap(&mut from, &mut to);
    }
    if bytes::<K>() % 2 == 1 {
        on.copy(&from.0, &mut to.0)?;
        on.copy(&from.1, &mut to.1)?;
    }
    Ok(())
}
