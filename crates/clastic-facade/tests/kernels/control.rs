//! Branches, loops, jumps, patterns and the order of evaluation.
// The kernels use each construct for its own sake.
#![allow(clippy::all)]

use clastic::Result;

use crate::harness::{agree, pairs};

#[clastic::kernels]
mod gpu {
    const SEVEN: i32 = 7;

    fn classify(x: i32, y: i32) -> i32 {
        match x {
            i32::MIN..-5 => 1,
            -5 | -3 => 2,
            0 if y > 0 => 3,
            n @ (1..=3 | SEVEN) if n != y => n * 10,
            100.. => return 4,
            other => other,
        }
    }

    #[kernel]
    pub fn matching(out: &mut [i32; 10], &[x, y]: &[i32; 2]) {
        out[0] = classify(x, y);
        out[1] = match (x, y) {
            (n, _) | (_, n) if n > 2 => n,
            (0, 0) => -1,
            (.., 1) => -2,
            _ => -3,
        };
        out[2] = match [x > 0, y > 0, x == y] {
            [true, .., true] => 1,
            [first, second, _] if first ^ second => 2,
            _ => 3,
        };
        out[3] = matches!(x, 1..4 | 9 if y < 3) as i32;
        out[4] = if x < y {
            1
        } else if (0..=y).contains(&(x - 2)) {
            2
        } else {
            3
        };
        if let Some(quotient) = x.checked_div(y)
            && quotient > 1
            && let (1, more) = (quotient % 2, quotient + 1)
        {
            out[5] = more;
        }
        out[6] = match x as u8 {
            b'a'..=b'z' => 1,
            _ => match y as f32 {
                -1.0 => 2,
                ..2.5 => 3,
                _ => 4,
            },
        };
        let chosen;
        if x > y {
            chosen = x;
        } else {
            chosen = y;
        }
        out[7] = chosen;
        let 0..=9 = x else {
            out[8] = 1;
            return;
        };
        out[9] = 1;
    }

    fn collatz(mut n: u32) -> u32 {
        let mut steps = 0;
        loop {
            if n <= 1 {
                return steps;
            }
            n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
            steps += 1;
        }
    }

    fn first_factor_pair(n: u32) -> (u32, u32) {
        for a in 2..n {
            for b in a..n {
                if a * b == n {
                    return (a, b);
                }
            }
        }
        (1, n)
    }

    #[kernel]
    pub fn looping(out: &mut [u32; 8], &[x, y]: &[i32; 2]) {
        let (x, y) = (x.unsigned_abs(), y.unsigned_abs());
        out[0] = collatz(x);
        (out[1], out[2]) = first_factor_pair(x);
        let (mut a, mut b) = (x, y);
        while b != 0 {
            (a, b) = (b, a % b);
        }
        out[3] = a;
        let mut n = 0;
        out[4] = 'outer: loop {
            n += 1;
            for k in 0..n {
                if k * n > x {
                    break 'outer k + n;
                }
                if k == y && n < 30 {
                    continue 'outer;
                }
                out[5] += 1;
                if n > 40 {
                    break 'outer 0;
                }
            }
            if n > 40 {
                break 1;
            }
        };
        out[6] = 'found: {
            if x == y {
                break 'found 1;
            }
            2
        };
        let mut left = x;
        while let Some(less) = left.checked_sub(3) {
            left = less;
            if left % 2 == 0 {
                continue;
            }
            out[7] += left;
        }
    }

    fn tick(clock: &mut i32, result: bool) -> bool {
        *clock = *clock * 3 + 1 + result as i32;
        result
    }

    fn next(counter: &mut usize) -> usize {
        *counter += 1;
        *counter
    }

    #[kernel]
    pub fn ordering(out: &mut [i32; 8], &[x, y]: &[i32; 2]) {
        let mut clock = 0;
        out[0] =
            (tick(&mut clock, x > 0) && tick(&mut clock, y > 0) || tick(&mut clock, x == y)) as i32;
        out[1] =
            (tick(&mut clock, x > 1) & tick(&mut clock, y > 1) | !tick(&mut clock, x < y)) as i32;
        out[2] = clock;
        let mut counter = 1;
        out[next(&mut counter)] += 0;
        out[next(&mut counter)] = next(&mut counter) as i32;
        let mut z = x;
        out[5] = z + {
            z = y;
            z
        };
        z += {
            z *= 2;
            1
        };
        let x = x + z;
        {
            let x = x * 2;
            out[6] = x;
        }
        out[7] = x + (y != 0 && x / y > 1) as i32;
    }
}

fn inputs() -> Vec<[i32; 2]> {
    pairs(&[-6, -5, -3, -1, 0, 1, 2, 3, 4, 7, 9, 15, 27, 97, 100])
}

#[test]
fn patterns_and_guards_choose_as_on_the_host() -> Result<()> {
    agree!(gpu::matching, inputs());
    Ok(())
}

#[test]
fn loops_and_jumps_go_where_they_go_on_the_host() -> Result<()> {
    agree!(gpu::looping, inputs());
    Ok(())
}

#[test]
fn side_effects_happen_in_the_order_of_the_host() -> Result<()> {
    agree!(gpu::ordering, inputs());
    Ok(())
}
