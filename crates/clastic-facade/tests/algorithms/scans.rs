//! Reductions and scans, whole and in runs.

use clastic::algorithms::internal::{Shape, with_shape, with_stragglers};
use clastic::algorithms::{self, Maximum, Minimum, Plus};
use clastic::prelude::*;

use crate::harness::operators::{Join, NO_RANGE};
use crate::harness::*;

#[test]
fn an_operator_sees_neighbours_in_order_and_no_padding() -> Result<()> {
    in_each_shape(|queue, lengths| {
        for &len in lengths {
            let x = Buffer::from_slice(queue, &ranges(len))?;
            let (mut out, mut total) = (Buffer::zeros(queue, len)?, Buffer::zeros(queue, 1)?);
            let upto = Vec::from_iter(
                (0..=len as u32).map(|end| if end == 0 { NO_RANGE } else { [0, end] }),
            );
            algorithms::inclusive_scan(queue, &x, &mut out, Join)?;
            assert_same(&queue.read_vec(&out)?, &upto[1..]);
            algorithms::exclusive_scan(queue, &x, &mut out, Join)?;
            assert_same(&queue.read_vec(&out)?, &upto[..len]);
            algorithms::reduce(queue, &x, &mut total, Join)?;
            assert_eq!(queue.read_vec(&total)?, upto[len..]);
        }
        Ok(())
    })
}

#[test]
fn a_scan_wraps_and_stays_within_views_at_odd_offsets() -> Result<()> {
    let queue = queue()?;
    let x = Buffer::from_slice(&queue, &[9i8, 100, 100, -1, 9])?;
    let mut out = Buffer::from_slice(&queue, &[7i8; 7])?;
    algorithms::inclusive_scan(&queue, &x.slice(1..4)?, &mut out.slice_mut(3..6)?, Plus)?;
    assert_eq!(queue.read_vec(&out)?, [7, 7, 7, 100, -56, -57, 7]);
    Ok(())
}

#[test]
fn the_least_and_greatest_skip_nan() -> Result<()> {
    let queue = queue()?;
    let x = Buffer::from_slice(&queue, &[f32::NAN, 2.0, -f32::NAN, -1.0, f32::NAN])?;
    let mut out = Buffer::zeros(&queue, 3)?;
    algorithms::reduce(&queue, &x, &mut out.slice_mut(..1)?, Minimum)?;
    algorithms::reduce(&queue, &x, &mut out.slice_mut(1..2)?, Maximum)?;
    algorithms::reduce(&queue, &x.slice(..1)?, &mut out.slice_mut(2..)?, Minimum)?;
    assert_eq!(queue.read_vec(&out)?, [-1.0, 2.0, f32::INFINITY]);
    Ok(())
}

#[test]
fn an_extreme_is_found_at_its_first_position() -> Result<()> {
    in_each_shape(|queue, lengths| {
        for &len in lengths {
            let value = |it: u32| {
                if it.is_multiple_of(3) {
                    f32::NAN
                } else {
                    (it % 5000) as f32
                }
            };
            let host = Vec::from_iter(noise(len).into_iter().map(value));
            let (x, mut found) = (Buffer::from_slice(queue, &host)?, Buffer::zeros(queue, 2)?);
            algorithms::arg_min(queue, &x, &mut found.slice_mut(..1)?)?;
            algorithms::arg_max(queue, &x, &mut found.slice_mut(1..)?)?;
            let expected = [f32::min, f32::max].map(|best| {
                let best = host.iter().copied().fold(f32::NAN, best);
                host.iter().position(|&it| it == best).unwrap_or(len) as u64
            });
            assert_eq!(queue.read_vec(&found)?, expected, "of {len}");
        }
        Ok(())
    })
}

/// Short runs, one of nearly all the elements, and short ones again.
fn keys_in_runs(len: usize) -> Vec<u32> {
    let is_short = |at: usize| at < len / 8 || at > len - len / 8;
    (noise(len).iter().enumerate())
        .map(|(at, it)| if is_short(at) { it % 2 } else { 5 })
        .collect()
}

#[test]
fn each_run_of_equal_keys_is_reduced() -> Result<()> {
    in_each_shape(|queue, lengths| {
        for &len in lengths {
            let host = keys_in_runs(len);
            let (keys, values) = (
                Buffer::from_slice(queue, &host)?,
                Buffer::from_slice(queue, &ranges(len))?,
            );
            let (mut firsts, mut totals) = (Buffer::zeros(queue, len)?, Buffer::zeros(queue, len)?);
            let mut count = Buffer::from_slice(queue, &[99])?;
            algorithms::reduce_by_key(
                queue,
                &keys,
                &values,
                &mut firsts,
                &mut totals,
                &mut count,
                Join,
            )?;

            let (mut expected, mut start) = ((Vec::new(), Vec::new()), 0);
            for run in host.chunk_by(u32::eq) {
                expected.extend([(run[0], [start, start + run.len() as u32])]);
                start += run.len() as u32;
            }
            assert_eq!(queue.read_vec(&count)?, [expected.0.len() as u64]);
            expected.extend((expected.0.len()..len).map(|_| (0, [0, 0])));
            assert_same(&queue.read_vec(&firsts)?, &expected.0);
            assert_same(&queue.read_vec(&totals)?, &expected.1);
        }
        Ok(())
    })
}

#[test]
fn segments_may_be_empty_and_leave_both_ends_out() -> Result<()> {
    in_each_shape(|queue, lengths| {
        for &len in lengths {
            let host = [1, 1, 2, 3, 3, 3, 60, 61, 61].map(|part| (len * part / 64) as u64);
            let (x, offsets) = (
                Buffer::from_slice(queue, &ranges(len))?,
                Buffer::from_slice(queue, &host)?,
            );
            let mut out = Buffer::zeros(queue, host.len() - 1)?;
            algorithms::segmented_reduce(queue, &x, &offsets, &mut out, Join)?;
            let total = |it: &[u64]| {
                if it[0] == it[1] {
                    NO_RANGE
                } else {
                    [it[0] as u32, it[1] as u32]
                }
            };
            assert_eq!(
                queue.read_vec(&out)?,
                Vec::from_iter(host.windows(2).map(total))
            );
        }
        Ok(())
    })
}

#[test]
fn an_offset_that_falls_or_passes_the_end_is_a_fault() -> Result<()> {
    let queue = queue()?;
    let (x, mut out) = (
        Buffer::from_slice(&queue, &[1u8; 4])?,
        Buffer::zeros(&queue, 2)?,
    );
    for (offsets, culprit) in [([0, 3, 2], "2 follows 3"), ([0, 2, 5], "follows 5")] {
        let offsets = Buffer::from_slice(&queue, &offsets)?;
        algorithms::segmented_reduce(&queue, &x, &offsets, &mut out, Plus)?;
        assert_says(queue.finish(), &["`segmented_reduce`", culprit]);
    }
    Ok(())
}

/// A group looks at 256 posts at once. Only where groups overlap in time does it need more than the nearest.
#[test]
fn a_scan_of_many_tiles_is_the_running_sum() -> Result<()> {
    let queue = queue()?;
    if is_on(&queue, "Oclgrind") {
        eprintln!("skipped: this is too long for a simulator");
        return Ok(());
    }
    let host = noise(270 * 8192 + 5);
    let (x, mut out) = (
        Buffer::from_slice(&queue, &host)?,
        Buffer::zeros(&queue, host.len() - 1)?,
    );
    with_shape(Shape::Wide, || {
        algorithms::inclusive_scan(&queue, &x.slice(1..)?, &mut out, Plus)
    })?;
    let sums = host[1..].iter().scan(0u32, |sum, &x| {
        *sum = sum.wrapping_add(x);
        Some(*sum)
    });
    let sums = Vec::from_iter(sums);
    assert_same(&queue.read_vec(&out)?, &sums);
    // So many elements also give each group of a reduction more than one tile.
    let mut total = out.slice_mut(..1)?;
    with_shape(Shape::Wide, || {
        algorithms::reduce(&queue, &x.slice(1..)?, &mut total, Plus)
    })?;
    assert_eq!(queue.read_vec(&total)?, sums[sums.len() - 1..]);
    Ok(())
}

#[test]
fn floats_are_combined_in_one_order_whichever_groups_lag() -> Result<()> {
    let queue = queue()?;
    let len = if is_on(&queue, "Oclgrind") { 9 } else { 70_000 };
    let host = Vec::from_iter(noise(len).iter().map(|&it| (it as f32).sqrt()));
    let (x, mut out) = (
        Buffer::from_slice(&queue, &host)?,
        Buffer::zeros(&queue, len)?,
    );
    let mut scan = || {
        algorithms::inclusive_scan(&queue, &x, &mut out, Plus)?;
        let mut totals = queue.read_vec(&out)?;
        let mut total = out.slice_mut(..1)?;
        algorithms::reduce(&queue, &x, &mut total, Plus)?;
        totals.push(queue.read_one(&total)?);
        Result::<_>::Ok(totals)
    };
    let first = with_shape(Shape::Wide, &mut scan)?;
    assert_same(&with_stragglers(&mut scan)?, &first);
    let exact: f64 = host.iter().copied().map(f64::from).sum();
    for total in [first[len - 1], first[len]] {
        assert!((f64::from(total) / exact - 1.0).abs() < 1e-5);
    }
    Ok(())
}
