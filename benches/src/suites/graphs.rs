//! Replaying graphs, overlapping their branches, and building large ones.

mod branches;
mod building;
mod replay;

use anyhow::Result;
use clastic::Device;

use crate::case::Harness;

pub(super) fn run(device: &Device, harness: &mut dyn Harness) -> Result<()> {
    replay::measure(device, harness)?;
    branches::measure(device, harness)?;
    building::measure(device, harness)
}
