//! How many iterations one launch of a resident loop takes.

use std::time::Duration;

/// In nanoseconds. Display drivers kill a kernel after seconds, so a launch aims at some tens of milliseconds.
pub(super) const LAUNCH_TIME: u64 = 32_000_000;

/// It starts from a cautious estimate. The host waits for each launch of a loop that can break, which costs as much as many
/// small iterations, so it also sees how long they really take. No result depends on where a launch ends.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stride {
    pub(super) now: usize,
    least: usize,
    most: usize,
}

impl Stride {
    pub(super) fn new(least: usize, most: usize) -> Self {
        Self {
            now: least,
            least,
            most,
        }
    }

    /// Forgets what it has learnt, since the work may have changed.
    pub(super) fn forget(&mut self) {
        self.now = self.least;
    }

    /// Follows a launch whose `iterations` took at most so long.
    pub(super) fn learn(&mut self, iterations: u32, time: Duration) {
        let fitting = u128::from(LAUNCH_TIME) * u128::from(iterations) / time.as_nanos().max(1);
        self.now = fitting.clamp(self.least as u128, self.most as u128) as usize;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stride_follows_the_latest_launch_within_its_limits() {
        let mut stride = Stride::new(2, 16);
        let after = [(2, 8), (8, 1), (16, 64), (8, 0), (16, 5000)].map(|(iterations, ms)| {
            stride.learn(iterations, Duration::from_millis(ms));
            stride.now
        });
        assert_eq!(after, [8, 16, 8, 16, 2]);
    }
}
