//! The cost of a launch, and of leaving the group size to the driver.

mod covering;
#[cfg(feature = "peers")]
mod peers;
mod steady;

use anyhow::Result;
use clastic::Device;

use crate::case::Harness;

pub(super) fn run(device: &Device, harness: &mut dyn Harness) -> Result<()> {
    steady::measure(device, harness)?;
    covering::measure(device, harness)
}
