//! Reductions over no group, one and many, in each way that elements are dealt out.

use clastic_ir::Kernel;

use crate::device::{Runner, TARGETS, queue};
use crate::generate::Random;

fn totals(group: &str) -> Kernel {
    Kernel::parse(&format!(
        r#"kernel "totals" {group}
        param p0 "x" in f32
        param p1 "sums" sum size 16 align 8 (u64 at 0, u8 at 8)
        param p2 "least" min f32
        param p3 "sum" sum f32
        fn f0 "totals" {{
        b0:
            v0: f32 = read p0
            v1: u64 = index
            v2: u64 = mul(v1, 4000000007u64)
            contribute p1(v2)
            contribute p1.1(3u8)
            contribute p2(v0)
            contribute p2(0x7fc00000f32)
            contribute p3(v0)
            return
        }}"#
    ))
    .unwrap()
}

fn arguments(values: impl Iterator<Item = f32>) -> Vec<Vec<u8>> {
    vec![
        values.flat_map(f32::to_ne_bytes).collect(),
        vec![9; 16],
        vec![9; 4],
        vec![9; 4],
    ]
}

#[test]
fn every_element_is_counted_once() {
    let queue = queue();
    for kernel in [totals(""), totals("group 3 2 1")] {
        for target in TARGETS {
            let mut runner = Runner::new(&queue, &kernel, target);
            for size in [[0, 2, 1], [3, 2, 1], [67, 3, 1], [1031, 8, 1]] {
                let args = arguments((0..size[0] * size[1]).map(|i| (i % 19) as f32 - 7.0));
                runner.agrees(size, &args, "totals");
            }
        }
    }
}

#[test]
fn a_float_sum_does_not_depend_on_where_its_view_starts() {
    let (queue, kernel, mut random) = (queue(), totals(""), Random(1));
    let args = arguments((0..1500).map(|_| random.next() as f32));
    for target in TARGETS {
        let [aligned, misaligned] = [0, 1].map(|skip| {
            let (mut runner, mut args) = (Runner::new(&queue, &kernel, target), args.clone());
            runner.skip = skip;
            runner.run([1500, 1, 1], &mut args);
            args.pop()
        });
        assert_eq!(aligned, misaligned);
    }
}
