//! Even bins.

use std::ops::RangeInclusive;

use clastic::algorithms::{self, Sample};
use clastic::prelude::*;

use crate::harness::*;

fn counted<T: Sample>(
    queue: &Queue,
    host: &[T],
    bins: usize,
    range: RangeInclusive<T>,
) -> Result<Vec<u64>> {
    let mut bins = Buffer::from_slice(queue, &vec![99; bins])?;
    algorithms::histogram(queue, &Buffer::from_slice(queue, host)?, &mut bins, range)?;
    queue.read_vec(&bins)
}

fn is_exact<T: Sample + Into<i128>>(
    queue: &Queue,
    host: &[T],
    bins: usize,
    low: T,
    high: T,
) -> Result<()> {
    let mut expected = vec![0; bins];
    for &x in host.iter().filter(|x| (low..=high).contains(x)) {
        expected
            [((x.into() - low.into()) * bins as i128 / (high.into() - low.into() + 1)) as usize] +=
            1;
    }
    assert_same(&counted(queue, host, bins, low..=high)?, &expected);
    Ok(())
}

#[test]
fn few_bins_and_many_count_every_value_in_the_range() -> Result<()> {
    in_each_shape(|queue, lengths| {
        for (&len, bins) in lengths
            .iter()
            .zip([1, 7, 2048, 2049, 70_000].into_iter().cycle())
        {
            let host = Vec::from_iter(noise(len).iter().map(|&it| it as i16));
            is_exact(queue, &host, bins, -20_000, 30_000)?;
            is_exact(queue, &host, bins, -1000, 1047)?;
        }
        Ok(())
    })
}

#[test]
fn bytes_count_only_within_the_range() -> Result<()> {
    in_each_shape(|queue, lengths| {
        for (&len, bins) in lengths.iter().zip([256, 7, 3000].into_iter().cycle()) {
            let host = Vec::from_iter(noise(len).iter().map(|&it| it as i8));
            is_exact(queue, &host, bins, i8::MIN, i8::MAX)?;
            is_exact(queue, &host, bins, -100, 17)?;
        }
        Ok(())
    })
}

#[test]
fn the_edges_of_bins_are_exact_over_a_whole_64_bit_type() -> Result<()> {
    let queue = queue()?;
    for bins in [1, 3, 7, 10] {
        let edges = (0..=bins).map(|bin| (((bin as u128) << 64) / bins as u128) as i64 ^ i64::MIN);
        let host =
            Vec::from_iter(edges.flat_map(|edge| [-1, 0, 1].map(|step| edge.wrapping_add(step))));
        is_exact(&queue, &host, bins, i64::MIN, i64::MAX)?;
        is_exact(&queue, &host, bins, i64::MIN + 1, i64::MAX)?;
        is_exact(&queue, &host, bins, i64::MAX, i64::MAX)?;
    }
    Ok(())
}

#[test]
fn a_range_of_floats_may_be_all_of_them_or_one() -> Result<()> {
    let queue = queue()?;
    let host = [
        f32::MIN,
        -1e38,
        0.0,
        1.0,
        2e38,
        f32::MAX,
        f32::INFINITY,
        f32::NAN,
    ];
    assert_eq!(
        counted(&queue, &host, 4, f32::MIN..=f32::MAX)?,
        [1, 1, 2, 2]
    );
    assert_eq!(counted(&queue, &host, 2, 1.0..=1.0)?, [0, 1]);
    Ok(())
}

#[test]
fn an_empty_or_endless_range_is_refused() -> Result<()> {
    let queue = queue()?;
    for (low, high) in [(2.0, 1.0), (0.0, f32::INFINITY), (f32::NAN, 1.0)] {
        assert_says(
            counted(&queue, &[0.0], 2, low..=high),
            &[&format!("{:?}", low..=high)],
        );
    }
    assert_says(counted(&queue, &[0u8], 0, 0..=1), &["`bins`", "0 elements"]);
    Ok(())
}
