//! Devices, lengths and data.

use std::fmt::Debug;

use clastic::algorithms::internal::{Shape, with_shape, with_stragglers};
use clastic::prelude::*;

#[clastic::kernels]
pub mod operators {
    #[device]
    use clastic::algorithms::{Key, Monoid, Predicate};
    use clastic::lang::*;

    /// Joins neighbouring ranges of positions. Any other two, such as padding would make, are a fault.
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct Join;

    pub const NO_RANGE: [u32; 2] = [u32::MAX; 2];

    impl Monoid<[u32; 2]> for Join {
        fn identity(&self) -> [u32; 2] {
            NO_RANGE
        }

        fn combine(&self, first: [u32; 2], then: [u32; 2]) -> [u32; 2] {
            if first == NO_RANGE || then == NO_RANGE {
                return if first == NO_RANGE { then } else { first };
            }
            assert!(first[0] < first[1] && first[1] == then[0] && then[0] < then[1]);
            [first[0], then[1]]
        }
    }

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct Below(pub u32);

    impl Predicate<u32> for Below {
        fn test(&self, x: u32) -> bool {
            x < self.0
        }
    }

    #[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
    #[repr(C)]
    pub struct Particle {
        pub cell: u32,
        pub position: [f32; 2],
    }

    impl Key for Particle {
        const BITS: u32 = 11;

        fn rank(&self) -> u64 {
            self.cell.into()
        }
    }
}

pub fn queue() -> Result<Queue> {
    Queue::new(&Context::new(&Device::best()?)?)
}

pub fn is_on(queue: &Queue, name: &str) -> bool {
    queue.device().name().is_ok_and(|it| it.contains(name))
}

/// Runs `test` in each shape, with lengths on either side of its runs, tiles and stretches. Last, most groups
/// post nothing for those that look back, which must then work it out.
pub fn in_each_shape(mut test: impl FnMut(&Queue, &[usize]) -> Result<()>) -> Result<()> {
    let queue = queue()?;
    for (shape, edges) in [
        (Shape::Serial, &[8192, 24 << 10][..]),
        (Shape::Narrow, &[128, 512, 512 * 128]),
        (Shape::Wide, &[8, 2048, 3072, 4096, 6144, 8192, 16384]),
    ] {
        let around = edges.iter().flat_map(|edge| [edge - 1, *edge, edge + 1]);
        let mut lengths = Vec::from_iter([0, 1, 2, 100_003].into_iter().chain(around));
        if is_on(&queue, "Oclgrind") {
            lengths = vec![0, if shape == Shape::Narrow { 600 } else { 40 }];
        }
        with_shape(shape, || test(&queue, &lengths))?;
    }
    if !is_on(&queue, "Oclgrind") {
        with_stragglers(|| test(&queue, &[24 << 10, 100_003]))?;
    }
    Ok(())
}

pub fn noise(len: usize) -> Vec<u32> {
    let mix = |at: u32| (at ^ at >> 15).wrapping_mul(0x2c1b_3c6d).rotate_left(13);
    (0..len as u32)
        .map(|at| mix(at.wrapping_mul(0x9e37_79b9)))
        .collect()
}

pub fn ranges(len: usize) -> Vec<[u32; 2]> {
    (0..len as u32).map(|at| [at, at + 1]).collect()
}

/// Names the first difference, and not a hundred thousand elements.
#[track_caller]
pub fn assert_same<T: PartialEq + Debug>(actual: &[T], expected: &[T]) {
    assert_eq!(actual.len(), expected.len());
    let differs = actual
        .iter()
        .zip(expected)
        .enumerate()
        .find(|(_, (a, b))| a != b);
    assert_eq!(differs, None, "of {} elements", actual.len());
}

#[track_caller]
pub fn assert_says<T: Debug>(outcome: Result<T>, parts: &[&str]) {
    let message = outcome.unwrap_err().to_string();
    for part in parts {
        assert!(message.contains(part), "{part} is missing from: {message}");
    }
}
