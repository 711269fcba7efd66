//! Sorting, and searching what is sorted.

use std::cmp::{Ordering, Reverse};
use std::fmt::Debug;

use clastic::algorithms::internal::{Shape, with_shape, with_stragglers};
use clastic::algorithms::{self, Key};
use clastic::prelude::*;

use crate::harness::operators::Particle;
use crate::harness::*;

#[test]
fn pairs_are_sorted_stably_both_ways() -> Result<()> {
    in_each_shape(|queue, lengths| {
        // The second has all keys equal, and of the digit that places past the end take.
        for (&len, mask) in lengths
            .iter()
            .zip([0, u16::MAX, 0x7ef0].into_iter().cycle())
        {
            let keys = Vec::from_iter(noise(len).iter().map(|&it| it as u16 | mask));
            let mut expected =
                Vec::from_iter(keys.iter().copied().zip((0..len as u32).map(|at| [at; 3])));
            let (keys, values): (Vec<_>, Vec<_>) = expected.iter().copied().unzip();
            let (mut keys, mut values) = (
                Buffer::from_slice(queue, &keys)?,
                Buffer::from_slice(queue, &values)?,
            );
            for descending in [false, true] {
                if descending {
                    algorithms::sort_pairs_descending(queue, &mut keys, &mut values)?;
                    expected.sort_by_key(|it| Reverse(it.0));
                } else {
                    algorithms::sort_pairs(queue, &mut keys, &mut values)?;
                    expected.sort_by_key(|it| it.0);
                }
                let pairs = queue
                    .read_vec(&keys)?
                    .into_iter()
                    .zip(queue.read_vec(&values)?);
                assert_same(&Vec::from_iter(pairs), &expected);
            }
        }
        Ok(())
    })
}

/// Compares by `order`, which tells NaNs and zeros apart.
fn sorts_as<K: Key + Debug>(
    queue: &Queue,
    host: &[K],
    order: fn(&K, &K) -> Ordering,
) -> Result<()> {
    let (mut keys, mut expected) = (Buffer::from_slice(queue, host)?, host.to_vec());
    algorithms::sort(queue, &mut keys.slice_mut(1..)?)?;
    expected[1..].sort_by(order);
    let sorted = queue.read_vec(&keys)?;
    assert!(
        sorted
            .iter()
            .map(|it| format!("{it:?}"))
            .eq(expected.iter().map(|it| format!("{it:?}")))
    );
    assert!(
        sorted
            .iter()
            .zip(&expected)
            .all(|(a, b)| order(a, b).is_eq()),
        "{sorted:?}"
    );
    Ok(())
}

#[test]
fn integers_sort_over_their_whole_range() -> Result<()> {
    let queue = queue()?;
    sorts_as(&queue, &[9, i8::MAX, 0, i8::MIN, -1, 1], Ord::cmp)?;
    sorts_as(
        &queue,
        &[9, i64::MAX, 0, i64::MIN, -1, 1 << 40, 1],
        Ord::cmp,
    )?;
    sorts_as(&queue, &[9, u32::MAX, 0, 1 << 31, 256, 255], Ord::cmp)
}

#[test]
fn floats_sort_in_the_order_of_total_cmp() -> Result<()> {
    let queue = queue()?;
    let (nan, infinity) = (f32::NAN, f32::INFINITY);
    let host = [
        9.0, nan, 0.0, -infinity, -0.0, -nan, infinity, -1.5, 1e-40, 1.5, -2.0,
    ];
    sorts_as(&queue, &host, f32::total_cmp)?;
    if !queue.device().has_extension("cl_khr_fp64")? {
        eprintln!("skipped in part: the device has no f64");
        return Ok(());
    }
    sorts_as(&queue, &host.map(f64::from), f64::total_cmp)
}

#[test]
fn a_users_key_sorts_by_the_bits_that_count() -> Result<()> {
    let particle = |(at, &cell): (usize, &u32)| Particle {
        cell,
        position: [at as f32; 2],
    };
    let host = Vec::from_iter(
        [7, 0x801, 2, 0x7ff, 1, 0x1000]
            .iter()
            .enumerate()
            .map(particle),
    );
    sorts_as(&queue()?, &host, |a, b| {
        (a.cell % 2048).cmp(&(b.cell % 2048))
    })
}

#[test]
fn lower_bounds_count_what_comes_before() -> Result<()> {
    let queue = queue()?;
    let sorted = Buffer::from_slice(&queue, &[-2.0f32, -0.0, 0.0, 3.0, 3.0, f32::NAN])?;
    let keys = Buffer::from_slice(&queue, &[3.0, 0.0, -9.0, f32::NAN, 4.0])?;
    let mut positions = Buffer::zeros(&queue, 5)?;
    algorithms::lower_bound(&queue, &sorted, &keys, &mut positions)?;
    assert_eq!(queue.read_vec(&positions)?, [3, 2, 0, 5, 5]);
    algorithms::lower_bound(&queue, &sorted.slice(..0)?, &keys, &mut positions)?;
    assert_eq!(queue.read_vec(&positions)?, [0; 5]);
    Ok(())
}

#[test]
fn a_gpus_sort_moves_keys_of_two_words_with_their_values() -> Result<()> {
    let queue = queue()?;
    let len = if is_on(&queue, "Oclgrind") { 3 } else { 30_001 };
    let key = |&it: &u32| i64::from(it as i32 >> 22) << 30 | i64::from(it % 4);
    let mut expected = Vec::from_iter(noise(len).iter().map(key).zip(0u32..));
    let (keys, values): (Vec<_>, Vec<_>) = expected.iter().copied().unzip();
    let (mut keys, mut values) = (
        Buffer::from_slice(&queue, &keys)?,
        Buffer::from_slice(&queue, &values)?,
    );
    let graph = Graph::new(queue.context());
    with_stragglers(|| algorithms::sort_pairs(&graph, &mut keys, &mut values))?;
    let mut plan = graph.instantiate()?;
    expected.sort_by_key(|it| it.0);
    // The second run meets the posts of the first, unless they are cleared.
    for _ in 0..2 {
        plan.run(&queue)?;
        let pairs = std::iter::zip(queue.read_vec(&keys)?, queue.read_vec(&values)?);
        assert_same(&Vec::from_iter(pairs), &expected);
    }
    Ok(())
}

#[test]
fn a_gpus_sort_moves_larger_keys_with_values_of_two_words() -> Result<()> {
    let queue = queue()?;
    let len = if is_on(&queue, "Oclgrind") { 3 } else { 10_001 };
    let pair = |(at, cell): (usize, u32)| {
        let position = [at as f32, -1.0];
        (Particle { cell, position }, (at as u64) << 31)
    };
    let mut expected = Vec::from_iter(noise(len).into_iter().enumerate().map(pair));
    let (keys, values): (Vec<_>, Vec<_>) = expected.iter().copied().unzip();
    let mut keys = Buffer::from_slice(&queue, &keys)?;
    let mut values = Buffer::from_slice(&queue, &values)?;
    with_shape(Shape::Wide, || {
        algorithms::sort_pairs(&queue, &mut keys, &mut values)
    })?;
    expected.sort_by_key(|it| it.0.cell % 2048);
    let pairs = std::iter::zip(queue.read_vec(&keys)?, queue.read_vec(&values)?);
    assert_same(&Vec::from_iter(pairs), &expected);
    Ok(())
}
