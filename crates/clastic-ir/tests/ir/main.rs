//! The IR without a device.

mod generate;
mod properties;

use clastic_ir::internal::Target;

const GPU: Target = Target {
    cpu: false,
    compute_units: 4,
    max_group: 256,
};
const STEPS: u64 = 50_000_000;
