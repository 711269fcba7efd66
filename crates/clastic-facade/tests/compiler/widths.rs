//! An item that takes several elements misses none and takes none twice.

use clastic_ir::Kernel;

use crate::device::{Runner, TARGETS, queue};
use crate::generate::Random;

#[test]
fn every_element_is_updated_once_at_any_size_and_offset() {
    let kernel = Kernel::parse(
        r#"kernel "bump"
        param p0 "x" inout u32
        fn f0 "bump" {
        b0:
            v0: u64 = index
            v1: u32 = cast(v0)
            v2: u32 = read p0
            v3: u32 = add(v1, v2)
            write p0(v3)
            return
        }"#,
    )
    .unwrap();
    let (queue, mut random) = (queue(), Random(0));
    for (target, skip) in [
        (TARGETS[0], 0),
        (TARGETS[0], 4),
        (TARGETS[0], 1),
        (TARGETS[1], 1),
    ] {
        let mut runner = Runner::new(&queue, &kernel, target);
        runner.skip = skip;
        for count in [0, 1, 4, 7, 128, 131, 255, 256, 257, 2048, 4099] {
            runner.agrees(
                [count, 1, 1],
                &random.arguments(kernel.params(), [count, 1, 1]),
                "bump",
            );
        }
    }
}
