//! What the cases ask of each library.

use anyhow::Result;
use clastic::Device;

use super::clastic_calls::Clastic;
use super::raw_calls::Raw;
use crate::case::Unit;

pub(super) const COUNT: &str = "
kernel void count(global uint *x, uint first) {
    x[get_global_id(0)] = first + get_global_id(0);
}";

/// A context and a queue, with [`COUNT`] built.
pub(super) trait Library {
    fn name(&self) -> &'static str;

    /// A buffer that is not initialised.
    fn allocate(&self, len: usize) -> Result<Box<dyn Memory + '_>>;

    fn finish(&self) -> Result<()>;
}

/// A buffer. Each method works on its first elements, and is given no more than it has.
pub(super) trait Memory {
    /// Blocks.
    fn write(&mut self, from: &[u32]) -> Result<()>;

    /// Blocks.
    fn read(&self, to: &mut [u32]) -> Result<()>;

    /// Launches a kernel that numbers `len` elements from `first`, and does not wait.
    fn count(&mut self, len: usize, first: u32) -> Result<()>;

    fn read_vec(&self, len: usize) -> Result<Vec<u32>> {
        // Large zeroed allocations are fresh pages, which nothing writes before the read does.
        let mut values = vec![0; len];
        self.read(&mut values).map(|()| values)
    }
}

pub(super) fn all(device: &Device) -> Result<Vec<Box<dyn Library>>> {
    Ok(vec![
        Box::new(Clastic::new(device)?),
        Box::new(Raw::new(device)?),
        #[cfg(feature = "peers")]
        Box::new(super::peer_calls::WithOcl::new(device)?),
        #[cfg(feature = "peers")]
        Box::new(super::peer_calls::WithOpencl3::new(device)?),
    ])
}

/// A size that is a power of two, as rows and charts name it.
pub(super) fn size_name(bytes: usize) -> String {
    let unit = bytes.ilog2() / 10;
    format!(
        "{} {}",
        bytes >> (10 * unit),
        ["B", "KiB", "MiB", "GiB"][unit as usize]
    )
}

/// How many transfers of this size make a round that is long enough to time.
pub(super) fn repeats(bytes: usize) -> usize {
    ((32 << 20) / bytes).clamp(1, 128)
}

/// A round of transfers of this size: small ones are shown as times, and large ones as rates.
pub(super) fn round_of(bytes: usize) -> Unit {
    if bytes < 1 << 20 {
        Unit::Operations(repeats(bytes))
    } else {
        Unit::Bytes(bytes * repeats(bytes))
    }
}
