//! `clastic devices`: one line for each device.

use clastic::{Device, DeviceType, Result};

pub fn run(output: &mut String) -> Result<()> {
    let devices = Device::all()?;
    // The list is what someone with a wrong CLASTIC_DEVICE needs, so it comes before that error.
    let default = Device::best();
    for (index, device) in devices.iter().enumerate() {
        let is_default = default.as_ref().is_ok_and(|default| default == device);
        let (mark, remark) = if is_default {
            ('*', " (default)")
        } else {
            (' ', "")
        };
        *output += &format!(
            "{mark} {index}  {device}  [{}]{remark}\n",
            facts(device).join(", ")
        );
    }
    default.map(drop)
}

/// Whichever of the main facts the driver gives.
fn facts(device: &Device) -> Vec<String> {
    let facts = [
        device
            .device_type()
            .map(|device_type| kind(device_type).to_owned()),
        device
            .max_compute_units()
            .map(|units| format!("{units} compute units")),
        device
            .global_mem_size()
            .map(|bytes| format!("{} MiB", bytes >> 20)),
        device.version().map(|version| format!("OpenCL {version}")),
        device.platform().and_then(|platform| platform.name()),
    ];
    facts.into_iter().flatten().collect()
}

fn kind(device_type: DeviceType) -> &'static str {
    [
        (DeviceType::GPU, "GPU"),
        (DeviceType::ACCELERATOR, "accelerator"),
        (DeviceType::CPU, "CPU"),
        (DeviceType::CUSTOM, "custom"),
    ]
    .into_iter()
    .find(|(bit, _)| device_type.contains(*bit))
    .map_or("other", |(_, name)| name)
}
