//! `for` loops over ranges and slices, with every adaptor.

use clastic::prelude::*;

use crate::harness::{agree, compare, pairs, run};

#[clastic::kernels]
mod gpu {
    /// Depends on every value and on their order.
    fn mix(hash: &mut u64, value: i64) {
        *hash = hash
            .wrapping_mul(1_000_003)
            .wrapping_add(value as u64 ^ 0x55);
    }

    #[kernel]
    pub fn narrow_ranges(out: &mut [u64; 12], &[a, b, step]: &[i16; 3]) {
        let (a, b, step) = (a as i8, b as i8, step as usize);
        for x in a..b {
            mix(&mut out[0], x.into());
        }
        for x in a..=b {
            mix(&mut out[1], x.into());
        }
        for x in (a..b).rev() {
            mix(&mut out[2], x.into());
        }
        for x in (a..=b).rev() {
            mix(&mut out[3], x.into());
        }
        for x in (a..=b).step_by(step) {
            mix(&mut out[4], x.into());
        }
        for x in (a..b).rev().step_by(step) {
            mix(&mut out[5], x.into());
        }
        for x in (a..b).step_by(step).rev() {
            mix(&mut out[6], x.into());
        }
        for x in (a as u8..=b as u8).rev().step_by(3).rev().step_by(step) {
            mix(&mut out[7], x.into());
        }
        for x in (a..b).step_by(100) {
            mix(&mut out[8], x.into());
        }
        for x in (a..=b).step_by(200) {
            mix(&mut out[9], x.into());
        }
        for (at, x) in (a..b).skip(step).enumerate().take(7).rev() {
            mix(&mut out[10], at as i64 * 1000 + i64::from(x));
        }
        for (x, y) in (a..=b).rev().zip(5_u32..) {
            mix(&mut out[11], i64::from(x) * i64::from(y));
        }
    }

    #[kernel]
    pub fn wide_ranges(out: &mut [u64; 5], &[a, b]: &[i64; 2]) {
        for x in (a..=b).step_by(1 << 62) {
            mix(&mut out[0], x);
        }
        for x in (a..b).rev().step_by(usize::MAX) {
            mix(&mut out[1], x);
        }
        for x in (a as u64..=b as u64).step_by(3 << 61) {
            mix(&mut out[2], x as i64);
        }
        for x in (a..=b).take(3) {
            mix(&mut out[3], x);
        }
        for x in a.max(b.saturating_sub(2))..=b {
            mix(&mut out[4], x);
        }
    }

    fn promoted() -> &'static [i32] {
        &[1, -2]
    }

    fn total(values: &[i32]) -> i64 {
        let mut total = 0;
        for value in values {
            total += i64::from(*value);
        }
        total
    }

    #[kernel]
    pub fn slices(out: &mut [u64; 8], &[a, b]: &[u32; 2], data: &[i32]) {
        let (from, to) = (a.min(b) as usize, a.max(b) as usize);
        let part = &data[from..to];
        for (at, &x) in part.iter().enumerate().rev() {
            mix(&mut out[0], i64::from(x) + at as i64);
        }
        for (x, y) in part.iter().zip(data.iter().copied().step_by(2)) {
            mix(&mut out[1], i64::from(x * y));
        }
        mix(
            &mut out[2],
            total(part) + total(&data[..from]) * 3 + total(&data[to..]) * 7 + total(promoted()),
        );
        if !part.is_empty() {
            mix(
                &mut out[3],
                total(&part[1..][..part.len() / 2])
                    + total(&part[..=0])
                    + i64::from(part[part.len() - 1]),
            );
        }
        if let Some(x) = data.get(from + to) {
            mix(&mut out[4], i64::from(*x));
        }
        let mut local = [3, 1, 4, 1, 5, 9, 2, 6, 5];
        for x in &mut local[from..to] {
            *x *= 10;
        }
        for x in local {
            local[8] += x;
            mix(&mut out[5], x.into());
        }
        mix(&mut out[6], total(&local));
        for x in local[from..].iter().skip(1) {
            mix(&mut out[7], i64::from(*x));
        }
    }
}

#[test]
fn ranges_reach_the_ends_of_a_narrow_type_whatever_the_step() -> Result<()> {
    let ends = pairs(&[-128, -127, -1, 0, 1, 10, 126, 127]);
    let inputs: Vec<_> = (ends.iter())
        .flat_map(|&[a, b]| [1, 2, 7, 127, 128, 255, 256, 300].map(|step| [a, b, step]))
        .collect();
    agree!(gpu::narrow_ranges, inputs);
    Ok(())
}

#[test]
fn ranges_span_all_of_a_wide_type() -> Result<()> {
    agree!(
        gpu::wide_ranges,
        pairs(&[i64::MIN, -1, 0, 5, i64::MAX - 1, i64::MAX])
    );
    Ok(())
}

#[test]
fn slices_of_buffers_and_of_arrays_walk_as_on_the_host() -> Result<()> {
    let (data, inputs) = ([7, -2, 0, 11, 5, -9, 3, 8, 1], pairs(&[0, 1, 4, 8, 9]));
    let found = run(&inputs, |queue, out, input| {
        gpu::slices::launch(
            queue,
            inputs.len(),
            (out, input, &Buffer::from_slice(queue, &data)?),
        )
    })?;
    compare(
        &inputs,
        &found,
        |out, input| gpu::slices(out, input, &data),
        |a, b| a == b,
    );
    Ok(())
}
