//! What is evaluated, in which order and how often, where Rust's rule is easy to miss.

use clastic::prelude::*;

use crate::harness::{agree, pairs, run};

#[allow(clippy::manual_range_patterns)]
#[clastic::kernels]
mod gpu {
    struct Named {
        first: u32,
        second: u32,
    }

    struct Numbered(u32, u32, u32);

    struct Marker;

    impl Marker {
        fn into(self) -> u32 {
            41
        }
    }

    #[kernel]
    pub fn destructure(out: &mut [u32; 12], &[a, b]: &[u32; 2]) {
        let (first, second);
        Named { second, first } = Named {
            first: a,
            second: b,
        };
        (out[0], out[1]) = (first, second);
        Named { second: out[2], .. } = Named {
            first: b,
            second: a,
        };
        Numbered(out[3], .., out[4]) = Numbered(a, 1, b);
        (out[5], ..) = (a + b, 2, 3);
        [.., out[6], _] = [4, a, b, 5];
        (Numbered(_, out[7], _), [out[8], ..]) = (Numbered(6, a, 7), [b, 8]);
        out[9] = Marker.into();
        out[10] = core::cmp::max(a == 1, b == 1).into();
        out[11] = core::cmp::min(a == 1, b == 1).into();
    }

    fn next(count: &mut usize) -> usize {
        *count += 1;
        *count
    }

    #[kernel]
    pub fn effects(out: &mut [u64; 7], &[a, b]: &[u32; 2]) {
        let mut count = 0;
        out[next(&mut count)] += next(&mut count) as u64;
        out[next(&mut count)] += &(next(&mut count) as u64);
        out[5] = match (a, b) {
            (1 | _, 0..=2 | 1..=3) if next(&mut count) > 7 => 1,
            _ => 2,
        };
        out[6] = count as u64;
    }

    #[kernel]
    pub fn endless(out: &mut [u8; 12], &start: &u8) {
        for (slot, x) in out[..4].iter_mut().zip(start..) {
            *slot = x;
        }
        for (slot, x) in out[4..8].iter_mut().zip((start..).skip(2).step_by(100)) {
            *slot = x;
        }
        for (slot, x) in out[8..].iter_mut().zip((start as i8..).step_by(usize::MAX)) {
            *slot = x as u8;
        }
    }
}

#[test]
fn an_assignment_reaches_every_place_that_it_names() -> Result<()> {
    agree!(gpu::destructure, pairs(&[0, 1, 20]));
    Ok(())
}

#[test]
fn operands_and_guards_run_as_on_the_host() -> Result<()> {
    agree!(gpu::effects, pairs(&[0, 1, 2, 3]));
    Ok(())
}

/// The host would panic here, since tests are built with overflow checks.
#[test]
fn a_range_without_an_end_wraps() -> Result<()> {
    let found = run(&[254, 128], |queue, out, start| {
        gpu::endless::launch(queue, 2, (out, start))
    })?;
    let wanted = [
        [254, 255, 0, 1, 0, 100, 200, 44, 254, 253, 252, 251],
        [128, 129, 130, 131, 130, 230, 74, 174, 128, 127, 126, 125],
    ];
    assert_eq!(found, wanted);
    Ok(())
}
