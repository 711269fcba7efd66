//! What all ranks do together.

use clastic::prelude::*;
use mpi::collective::SystemOperation;

use crate::{PIECE, assert_says, own, passes, values};

#[test]
fn collectives_agree_with_the_host() {
    passes(3, |ranks| {
        let queue = ranks.queue();
        for len in [0, 5, 5 * PIECE + 1] {
            let (mut x, mut all) = (
                own(ranks, len)?,
                queue.scratch(if ranks.rank() == 2 { 3 * len } else { 0 })?,
            );
            ranks.gather(&x, &mut all, 2)?;
            let parts = [0, 1, 2].map(|rank| values(rank, len));
            assert!(ranks.rank() != 2 || queue.read_vec(&all)? == parts.concat());
            ranks.all_reduce(&mut x, SystemOperation::sum())?;
            assert!(queue.read_vec(&x)? == Vec::from_iter(parts[1].iter().map(|it| 3 * it)));
            let mut x = own(ranks, len)?;
            ranks.broadcast(&mut x, 1)?;
            assert!(queue.read_vec(&x)? == parts[1]);
        }
        Ok(())
    });
}

#[test]
fn a_gather_takes_more_ranks_than_it_receives_at_once() {
    passes(10, |ranks| {
        let mut all = ranks.queue().scratch(10 * 5000)?;
        ranks.gather(&own(ranks, 5000)?, &mut all, 9)?;
        let expected = Vec::from_iter((0..10).flat_map(|rank| values(rank, 5000)));
        assert!(ranks.rank() != 9 || ranks.queue().read_vec(&all)? == expected);
        Ok(())
    });
}

/// The length leaves some elements over after an MPI's vector loops.
#[test]
fn every_operation_on_every_integer_is_the_host_s() {
    let bits = |rank: u64, at: u64| {
        (at + 331 * rank)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .rotate_left(29)
            * (at >> rank).min(1)
    };
    passes(3, |ranks| {
        macro_rules! check {
            ($($ty:ty)*) => {$(
                let operations: [(_, fn($ty, $ty) -> $ty); 10] = [
                    (SystemOperation::sum(), <$ty>::wrapping_add),
                    (SystemOperation::product(), <$ty>::wrapping_mul),
                    (SystemOperation::min(), Ord::min),
                    (SystemOperation::max(), Ord::max),
                    (SystemOperation::bitwise_and(), |a, b| a & b),
                    (SystemOperation::bitwise_or(), |a, b| a | b),
                    (SystemOperation::bitwise_xor(), |a, b| a ^ b),
                    (SystemOperation::logical_and(), |a, b| (a != 0 && b != 0).into()),
                    (SystemOperation::logical_or(), |a, b| (a != 0 || b != 0).into()),
                    (SystemOperation::logical_xor(), |a, b| ((a != 0) != (b != 0)).into()),
                ];
                for (number, (operation, host)) in operations.into_iter().enumerate() {
                    let own = Vec::from_iter((0..259).map(|at| bits(ranks.rank() as u64, at) as $ty));
                    let mut x = Buffer::from_slice(ranks.queue(), &own)?;
                    ranks.all_reduce(&mut x, operation)?;
                    let expected = (0..259).flat_map(|at| (0..3).map(|rank| bits(rank, at) as $ty).reduce(host));
                    assert!(ranks.queue().read_vec(&x)? == Vec::from_iter(expected), "operation {number} of {}", stringify!($ty));
                }
            )*};
        }
        check!(u8 i8 u16 i16 u32 i32 u64 i64);
        Ok(())
    });
}

#[test]
fn floats_are_summed_and_have_no_bits_to_combine() {
    passes(2, |ranks| {
        let mut x = Buffer::from_slice(ranks.queue(), &[0.25f32 + ranks.rank() as f32])?;
        for operation in [
            SystemOperation::bitwise_and(),
            SystemOperation::logical_or(),
        ] {
            assert_says(
                ranks.all_reduce(&mut x, operation),
                "takes integers, and the elements are `f32`",
            );
        }
        ranks.all_reduce(&mut x, SystemOperation::sum())?;
        assert_eq!(ranks.queue().read_vec(&x)?, [1.5]);
        Ok(())
    });
}

#[test]
fn a_rank_that_has_left_is_an_error_to_the_others() {
    passes(2, |ranks| {
        for _ in 0..2 * ranks.rank() {
            assert_says(
                ranks.broadcast(&mut own(ranks, 1)?, 0),
                "another rank does not",
            );
        }
        Ok(())
    });
}
