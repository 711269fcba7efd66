//! Loops over bytes whose length leaves a remainder after a CPU's widest vectors.
//!
//! LLVM 15 runs part of such a remainder in narrower vectors, and there restarts a counter that the body has truncated.

use clastic::prelude::*;

use crate::harness::queue;

#[clastic::kernels]
mod gpu {
    use clastic::lang::*;

    fn pick(table: &[u8], at: usize, last: i32) -> u8 {
        table[(at as i32).min(last).max(0) as usize]
    }

    #[kernel]
    pub fn by_column(out: &mut u8, table: &[u8], last: i32) {
        *out = pick(table, global_id(0), last);
    }

    #[kernel(group = [56])]
    pub fn by_member(out: &mut u8, table: &[u8], last: i32) {
        *out = pick(table, local_id(0), last);
    }

    #[kernel(group = [56])]
    pub fn shared(out: &mut u8, table: &[u8], last: i32) {
        let picks = share(pick(table, local_id(0), last));
        *out = picks[global_id(0) % 56];
    }

    #[kernel]
    pub fn reduced(total: &mut Sum<u8>, table: &[u8], last: i32) {
        total.add(pick(table, index(), last));
    }

    #[kernel]
    pub fn reduced_own(total: &mut Sum<u8>, own: &u8, last: i32) {
        total.add(own.wrapping_mul((index() as i32).min(last) as u8));
    }

    #[kernel]
    pub fn looped(out: &mut u8, table: &[u8], last: i32) {
        let mut sum = 0u8;
        for at in 0..index() {
            sum = sum.wrapping_add(pick(table, at, last));
        }
        *out = sum;
    }
}

const LAST: i32 = 250;
/// Each has eight or sixteen elements left over after vectors of 16, 32, 64 or 128.
const LENGTHS: [usize; 6] = [24, 48, 59, 88, 152, 2048 + 24];

fn table() -> Vec<u8> {
    (0..2100u32).map(|at| (at * at / 7 + 1) as u8).collect()
}

fn clamped(at: usize) -> usize {
    at.min(LAST as usize)
}

fn sum_of_picks(table: &[u8], len: usize) -> u8 {
    let picks = (0..len).map(|at| usize::from(table[clamped(at)]));
    picks.sum::<usize>() as u8
}

fn weighted_sum(bytes: &[u8]) -> u8 {
    let terms = bytes.iter().enumerate();
    terms
        .map(|(at, &byte)| clamped(at) * usize::from(byte))
        .sum::<usize>() as u8
}

#[test]
fn every_element_of_a_row_sees_its_own_position() -> Result<()> {
    let (queue, table) = (queue()?, table());
    let bytes = Buffer::from_slice(&queue, &table)?;
    for len in LENGTHS {
        let row: Vec<u8> = (0..len).map(|at| table[clamped(at)]).collect();
        let mut out = Buffer::<u8>::zeros(&queue, len)?;
        gpu::by_column::launch(&queue, len, (&mut out, &bytes, &LAST))?;
        assert_eq!(queue.read_vec(&out)?, row, "{len} elements");

        let mut out = Buffer::<u8>::zeros(&queue, 2 * len)?;
        gpu::by_column::launch(&queue, [len, 2], (&mut out, &bytes, &LAST))?;
        assert_eq!(queue.read_vec(&out)?, row.repeat(2), "rows of {len}");
    }
    Ok(())
}

#[test]
fn every_member_of_a_group_sees_its_own_position() -> Result<()> {
    let (queue, table) = (queue()?, table());
    let bytes = Buffer::from_slice(&queue, &table)?;
    let mut out = Buffer::<u8>::zeros(&queue, 112)?;
    gpu::by_member::launch(&queue, 112, (&mut out, &bytes, &LAST))?;
    assert_eq!(queue.read_vec(&out)?, table[..56].repeat(2));
    queue.fill(&mut out, 0)?;
    gpu::shared::launch(&queue, 112, (&mut out, &bytes, &LAST))?;
    assert_eq!(queue.read_vec(&out)?, table[..56].repeat(2));
    Ok(())
}

#[test]
fn every_term_of_a_reduction_sees_its_own_position() -> Result<()> {
    let (queue, table) = (queue()?, table());
    let bytes = Buffer::from_slice(&queue, &table)?;
    let mut total = Buffer::<u8>::zeros(&queue, 1)?;
    for len in LENGTHS.into_iter().chain([8 * 23, 16 * 24]) {
        gpu::reduced::launch(&queue, len, (&mut total, &bytes, &LAST))?;
        let sum = sum_of_picks(&table, len);
        assert_eq!(queue.read_vec(&total)?, [sum], "{len} picks");

        let own = Buffer::from_slice(&queue, &table[..len])?;
        gpu::reduced_own::launch(&queue, len, (&mut total, &own, &LAST))?;
        let sum = weighted_sum(&table[..len]);
        assert_eq!(queue.read_vec(&total)?, [sum], "{len} own elements");
    }
    Ok(())
}

#[test]
fn every_round_of_a_loop_sees_its_own_counter() -> Result<()> {
    let (queue, table) = (queue()?, table());
    let bytes = Buffer::from_slice(&queue, &table)?;
    let mut out = Buffer::<u8>::zeros(&queue, 160)?;
    gpu::looped::launch(&queue, 160, (&mut out, &bytes, &LAST))?;
    let sums: Vec<u8> = (0..160).map(|len| sum_of_picks(&table, len)).collect();
    assert_eq!(queue.read_vec(&out)?, sums);
    Ok(())
}
