//! Variables that hand their values on to each other, in a loop in which the group waits.

use clastic::prelude::*;

use crate::harness::{noise, on_both, queue};

#[clastic::kernels]
mod gpu {
    use core::mem;

    use clastic::lang::*;

    fn opposite(value: u32) -> u32 {
        let mut all = Local::<u32, 32>::new();
        all.scatter(|all| all.set(local_id(0), value));
        all[31 - local_id(0)]
    }

    fn swapped(mut a: u32, mut b: u32, x: &[u32]) -> u32 {
        let mut sum = x[index()];
        for round in 0..x[0] {
            sum = opposite(sum) * 3 + a;
            mem::swap(&mut a, &mut b);
            if group::any(x[round as usize] == 1000) {
                break;
            }
        }
        sum
    }

    #[kernel(group = [32])]
    pub fn arguments(out: &mut u32, x: &[u32], a: u32, b: u32) {
        *out = swapped(a, b, x);
    }

    #[kernel(group = [32])]
    pub fn constants(out: &mut u32, x: &[u32]) {
        *out = swapped(5, 900, x);
    }

    #[kernel(group = [32])]
    pub fn own_values(out: &mut u32, x: &[u32]) {
        *out = swapped(x[index() + 1], x[index() + 2], x);
    }

    #[kernel(group = [32])]
    pub fn three_in_turn(out: &mut u32, x: &[u32]) {
        let (mut a, mut b, mut c) = (x[index()], 7, x.len() as u32);
        for _ in 0..x[0] {
            *out = *out * 3 + opposite(a);
            (a, b, c) = (b, c, a);
            if group::any(*out == 1) {
                break;
            }
        }
    }

    #[kernel(group = [32])]
    pub fn the_last_round_s(out: &mut u32, x: &[u32]) {
        let (mut now, mut before) = (x[index()], 0);
        for _ in 0..x[0] {
            (before, now) = (now, opposite(now) * 3 + before);
            if group::any(now == 1) {
                break;
            }
        }
        *out = before;
    }

    #[kernel(group = [32])]
    pub fn in_some_rounds(out: &mut u32, x: &[u32]) {
        let (mut a, mut b) = (x[index()], 900);
        for round in 0..x[0] {
            *out = opposite(*out) * 3 + a;
            if group::any(*out == 1) {
                break;
            }
            if round != 2 {
                *out += opposite(round);
                mem::swap(&mut a, &mut b);
            }
        }
    }

    #[kernel(group = [32])]
    pub fn before_a_continue(out: &mut u32, x: &[u32]) {
        let (mut a, mut b, mut round) = (x[index()], 900, 0);
        while round < x[0] {
            *out = opposite(*out) * 3 + a;
            round += 1;
            mem::swap(&mut a, &mut b);
            if round % 3 == 0 {
                continue;
            }
            if group::any(*out == 1) {
                break;
            }
        }
    }

    #[kernel(group = [32])]
    pub fn floats_and_flags(out: &mut u32, x: &[u32]) {
        let (mut a, mut b) = ((-(x[index()] as f32), true), (0.5, false));
        for _ in 0..x[0] {
            *out = (opposite(*out) * 3 + a.0.to_bits() % 1009 + u32::from(a.1)) % 100_000;
            mem::swap(&mut a, &mut b);
            if group::any(*out == 100_000) {
                break;
            }
        }
    }

    #[kernel(group = [32])]
    pub fn arrays(out: &mut u32, x: &[u32]) {
        let (mut a, mut b) = ([x[index()], 2], [900, x[1]]);
        for round in 0..x[0] as usize {
            *out = opposite(*out) * 3 + a[0] + a[round / 2 % 2];
            mem::swap(&mut a, &mut b);
            if group::any(*out == 1) {
                break;
            }
        }
    }

    #[kernel(group = [32])]
    pub fn elements(out: &mut u32, x: &[u32]) {
        let mut all = [x[index()], 900, 17, x[1]];
        all[x[2] as usize % 4] += 1;
        for _ in 0..x[0] {
            *out = opposite(*out) * 3 + all[0];
            all.swap(0, 1);
            all.swap(1, 3);
            if group::any(*out == 1) {
                break;
            }
        }
    }

    #[kernel(group = [32])]
    pub fn slices(out: &mut u32, x: &[u32]) {
        let (mut a, mut b) = x.split_at(32);
        for _ in 0..x[0] {
            *out = opposite(*out) * 3 + a[index()];
            mem::swap(&mut a, &mut b);
            if group::any(*out == 1) {
                break;
            }
        }
    }
}

/// The first is the number of rounds.
fn input() -> Vec<u32> {
    [vec![7], noise(65)].concat()
}

macro_rules! agree {
    ($($kernel:ident)*) => {$(
        #[test]
        fn $kernel() -> Result<()> {
            on_both!($kernel, 32, [0; 32], input());
            Ok(())
        }
    )*};
}

agree!(constants own_values three_in_turn the_last_round_s in_some_rounds before_a_continue);
agree!(floats_and_flags arrays elements slices);

#[test]
fn arguments() -> Result<()> {
    let (queue, x) = (queue()?, input());
    let (mut out, mut on_host) = (Buffer::zeros(&queue, 32)?, [0; 32]);
    gpu::arguments::launch(
        &queue,
        32,
        (&mut out, &Buffer::from_slice(&queue, &x)?, &5, &900),
    )?;
    gpu::arguments::run_on_host(32, (&mut on_host[..], &x[..], &5, &900))?;
    assert_eq!(queue.read_vec(&out)?, on_host);
    Ok(())
}
