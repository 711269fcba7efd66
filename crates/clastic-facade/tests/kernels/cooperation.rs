//! Work-item functions, `share`, reductions and atomics.

use clastic::lang::{Atomic, Max, Min, Sum};
use clastic::prelude::*;

use crate::harness::queue;

#[clastic::kernels]
mod gpu {
    use clastic::lang::*;

    #[kernel(group = [4, 2])]
    pub fn whereabouts(out: &mut [[u32; 6]; 3], linear: &mut u32) {
        *linear = index() as u32;
        for (d, out) in out.iter_mut().enumerate() {
            let all = [
                global_id(d),
                global_size(d),
                local_id(d),
                local_size(d),
                group_id(d),
                num_groups(d),
            ];
            for (out, value) in out.iter_mut().zip(all) {
                *out = value as u32;
            }
        }
    }

    const GROUP: usize = 8;

    fn prefix_sum(value: u32) -> u32 {
        let (mut sums, mut distance) = (share(value), 1);
        while distance < GROUP {
            let before = if local_id(0) >= distance {
                sums[local_id(0) - distance]
            } else {
                0
            };
            sums = share(sums[local_id(0)] + before);
            distance *= 2;
        }
        sums[local_id(0)]
    }

    fn count_present(items: &[(bool, u32)]) -> u32 {
        let mut count = 0;
        for &(present, _) in items {
            count += u32::from(present);
        }
        count
    }

    #[kernel(group = [GROUP])]
    pub fn scan(out: &mut [u32; 3], x: &u32) {
        let group = share((in_range(), *x));
        *out = [
            prefix_sum(*x),
            count_present(&group),
            group[group.len() - 1].1,
        ];
    }

    #[kernel]
    pub fn statistics(
        sum: &mut Sum<[i64; 2]>,
        least: &mut Min<f32>,
        most: &mut Max<Float2>,
        x: &f32,
    ) {
        least.add(*x);
        most.add(Float2::new(*x, -x));
        if x.is_nan() {
            return;
        }
        for _ in 0..2 {
            sum.add([*x as i64, 1]);
        }
    }

    #[kernel]
    pub fn update(
        unsigned: &[Atomic<u32>],
        signed: &[Atomic<i32>],
        floats: &[Atomic<f32>],
        x: &i32,
    ) {
        let (u, f) = (*x as u32, *x as f32);
        unsigned[0].fetch_add(u);
        unsigned[1].fetch_sub(u);
        unsigned[2].fetch_min(u);
        unsigned[3].fetch_max(u);
        unsigned[4].fetch_and(u | 0xf0);
        unsigned[5].fetch_or(u & 0xff0);
        unsigned[6].fetch_xor(u);
        unsigned[7].store(3);
        let mut seen = unsigned[8].load();
        loop {
            let old = unsigned[8].compare_and_swap(seen, seen.wrapping_mul(u | 1));
            if old == seen {
                break;
            }
            seen = old;
        }
        signed[0].fetch_min(*x);
        signed[1].fetch_max(*x);
        // One item takes the first value, whichever it is.
        signed[2].fetch_add(signed[3].swap(0));
        floats[0].fetch_add(f);
        floats[1].fetch_sub(f);
        floats[2].fetch_min(f);
        floats[3].fetch_max(if *x == 0 { f32::NAN } else { f });
    }
}

#[test]
fn each_item_knows_its_place_in_a_launch_that_is_padded() -> Result<()> {
    let (queue, size, group) = (queue()?, [5, 3, 2], [4, 2, 1]);
    let (mut out, mut linear) = (Buffer::zeros(&queue, 30)?, Buffer::zeros(&queue, 30)?);
    gpu::whereabouts::launch(&queue, size, (&mut out, &mut linear))?;

    let wanted = (0..30).map(|n| {
        let at = [n % 5, n / 5 % 3, n / 15];
        [0, 1, 2].map(|d| {
            let (at, size, group) = (at[d], size[d] as u32, group[d]);
            [
                at,
                size,
                at % group,
                group,
                at / group,
                size.div_ceil(group),
            ]
        })
    });
    assert_eq!(queue.read_vec(&out)?, wanted.collect::<Vec<_>>());
    assert_eq!(queue.read_vec(&linear)?, (0..30).collect::<Vec<_>>());
    Ok(())
}

#[test]
fn a_group_shares_again_and_again_and_padding_reads_as_zero() -> Result<()> {
    let (queue, x) = (queue()?, (1..=19).collect::<Vec<u32>>());
    let mut out = Buffer::zeros(&queue, 19)?;
    gpu::scan::launch(&queue, 19, (&mut out, &Buffer::from_slice(&queue, &x)?))?;

    let wanted = x.chunks(8).flat_map(|group| {
        let last = group.get(7).copied().unwrap_or(0);
        (0..group.len()).map(move |at| [group[..=at].iter().sum(), group.len() as u32, last])
    });
    assert_eq!(queue.read_vec(&out)?, wanted.collect::<Vec<_>>());
    Ok(())
}

#[test]
fn reductions_skip_nan_and_give_the_identity_when_empty() -> Result<()> {
    let queue = queue()?;
    let (mut sum, mut least, mut most) = (
        Buffer::zeros(&queue, 1)?,
        Buffer::zeros(&queue, 1)?,
        Buffer::zeros(&queue, 1)?,
    );
    for len in [3001, 0, 1, 2, 257] {
        let value = |n: usize| {
            if n.is_multiple_of(7) {
                f32::NAN
            } else {
                (n * 37 % 1009) as f32 - 300.0
            }
        };
        let x: Vec<_> = (0..len).map(value).collect();
        gpu::statistics::launch(
            &queue,
            len,
            (
                &mut sum,
                &mut least,
                &mut most,
                &Buffer::from_slice(&queue, &x)?,
            ),
        )?;

        let mut host = (Sum::new(), Min::new(), Max::new());
        x.iter()
            .for_each(|x| gpu::statistics(&mut host.0, &mut host.1, &mut host.2, x));
        assert_eq!(queue.read_vec(&sum)?, [host.0.into_inner()], "{len}");
        assert_eq!(
            queue.read_vec(&least)?,
            [x.iter().copied().fold(f32::INFINITY, f32::min)],
            "{len}"
        );
        assert_eq!(queue.read_vec(&least)?, [host.1.into_inner()], "{len}");
        assert_eq!(queue.read_vec(&most)?, [host.2.into_inner()], "{len}");
    }
    Ok(())
}

#[test]
fn atomics_lose_no_update() -> Result<()> {
    let (queue, x) = (queue()?, (-200..500).collect::<Vec<i32>>());
    let before = ([5, 5, 90, 90, !0, 0, 0, 0, 1], [0, 0, 0, 42], [0.5; 4]);
    let mut unsigned = Buffer::from_slice(&queue, &before.0)?;
    let mut signed = Buffer::from_slice(&queue, &before.1)?;
    let mut floats = Buffer::from_slice(&queue, &before.2)?;
    gpu::update::launch(
        &queue,
        x.len(),
        (
            &mut unsigned,
            &mut signed,
            &mut floats,
            &Buffer::from_slice(&queue, &x)?,
        ),
    )?;

    let host = (
        before.0.map(Atomic::new),
        before.1.map(Atomic::new),
        before.2.map(Atomic::new),
    );
    x.iter()
        .for_each(|x| gpu::update(&host.0, &host.1, &host.2, x));
    assert_eq!(
        queue.read_vec(&unsigned)?,
        host.0.map(|atomic| atomic.load())
    );
    assert_eq!(queue.read_vec(&signed)?, [-200, 499, 42, 0]);
    assert_eq!(queue.read_vec(&floats)?, host.2.map(|atomic| atomic.load()));
    Ok(())
}

#[test]
#[should_panic(expected = "`index` has a meaning only on a device")]
fn a_work_item_function_panics_on_the_host() {
    gpu::whereabouts(&mut [[0; 6]; 3], &mut 0);
}
