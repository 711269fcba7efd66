//! Branches that only some items take, at the end of a path on which the group has waited.

use clastic::prelude::*;

use crate::harness::on_both;

#[clastic::kernels]
mod gpu {
    use clastic::lang::*;

    fn plus_opposite(value: u32) -> u32 {
        let mut all = Local::<u32, 32>::new();
        all.scatter(|all| all.set(local_id(0), value));
        value + all[31 - local_id(0)]
    }

    fn stir_most(mut value: u32, rounds: u32) -> u32 {
        if value % 3 != 2 {
            for round in 0..rounds {
                value = value * 3 + round;
            }
        }
        value
    }

    #[kernel(group = [32])]
    pub fn in_an_arm(out: &mut u32, x: &[u32]) {
        let mut value = x[index()];
        if x[0] != 1 {
            value = stir_most(plus_opposite(value), x[1]);
        }
        *out = value * 31;
    }

    #[kernel(group = [32])]
    pub fn after_a_share(out: &mut u32, x: &[u32]) {
        let mut value = x[index()];
        if x[0] != 1 {
            value += share(value)[31 - local_id(0)];
            if value % 3 != 2 {
                value += x[value as usize % 60];
            }
        }
        *out = value * 31;
    }

    #[kernel(group = [32])]
    pub fn before_a_break(out: &mut u32, x: &[u32]) {
        let mut value = x[index()];
        for round in 0..x[0] + 1 {
            value = plus_opposite(value % 1000);
            if round == x[0] {
                value = stir_most(value, x[1]);
                break;
            }
        }
        *out = value * 31;
    }

    #[kernel(group = [32])]
    pub fn before_a_continue(out: &mut u32, x: &[u32]) {
        let mut value = x[index()];
        for round in 0..x[0] + 1 {
            value %= 1000;
            if round == 1 {
                value = stir_most(plus_opposite(value), x[1]);
                continue;
            }
            value += group::reduce(value, u32::max);
        }
        *out = value * 31;
    }

    /// The items with an odd value take turns.
    #[kernel(group = [32])]
    pub fn at_the_end_of_a_round(out: &mut u32, x: &[u32]) {
        let (mut is_due, mut value, mut rounds) = (x[index()] % 2 == 1, x[index()], 0);
        while group::any(is_due) && rounds < 100 {
            let own = if is_due { local_id(0) } else { 32 };
            let next = group::reduce(own, usize::min);
            let sum = (0..x[1]).fold(rounds, |sum, _| plus_opposite(sum));
            rounds += 1;
            if own == next {
                (is_due, value) = (false, value + sum + x[next]);
            }
        }
        *out = value * 31;
    }

    #[kernel(group = [32])]
    pub fn at_the_end_of_a_counted_round(out: &mut u32, x: &[u32]) {
        let mut value = x[index()];
        for _ in 0..x[0] + 1 {
            value = stir_most(plus_opposite(value % 1000), x[1]);
        }
        *out = value * 31;
    }
}

#[test]
fn each_item_takes_its_own_branch_where_a_path_with_a_barrier_ends() -> Result<()> {
    let x = Vec::from_iter((0..66).map(|i| (i * 7 + 2) % 5 + i / 3));
    on_both!(in_an_arm, 32, [0; 32], x);
    on_both!(after_a_share, 32, [0; 32], x);
    on_both!(before_a_break, 32, [0; 32], x);
    on_both!(before_a_continue, 32, [0; 32], x);
    on_both!(at_the_end_of_a_counted_round, 32, [0; 32], x);
    on_both!(at_the_end_of_a_round, 32, [0; 32], x);
    Ok(())
}
