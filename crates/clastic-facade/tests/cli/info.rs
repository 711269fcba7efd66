//! `clastic info`.

use std::io;
use std::process::Command;

use clastic::{Device, Result};
use serde_json::Value;

use crate::command::{clastic, run};

fn devices_of(info: &Value) -> Vec<&Value> {
    let platforms = info["platforms"].as_array().unwrap();
    platforms
        .iter()
        .flat_map(|platform| platform["devices"].as_array().unwrap())
        .collect()
}

#[test]
fn answers_have_their_own_types() -> Result<()> {
    let info = run(&mut clastic(&["info", "--json"])).json();
    let text = run(&mut clastic(&["info"])).stdout;
    let (listed, devices) = (devices_of(&info), Device::all()?);
    assert_eq!(listed.len(), devices.len());
    for (listed, device) in listed.into_iter().zip(devices) {
        assert_eq!(listed["CL_DEVICE_NAME"], device.name()?);
        assert_eq!(
            listed["CL_DEVICE_MAX_COMPUTE_UNITS"],
            device.max_compute_units()?
        );
        assert_eq!(listed["CL_DEVICE_AVAILABLE"], true);
        assert_eq!(
            listed["CL_DEVICE_MAX_WORK_ITEM_SIZES"],
            Value::from(device.max_work_item_sizes()?)
        );
        assert!(text.contains(&device.name()?) && text.contains("CL_DEVICE_MAX_COMPUTE_UNITS"));
    }
    Ok(())
}

#[test]
fn numbers_and_truth_values_agree_with_clinfo() {
    // These follow the machine's free memory and load.
    const UNSTEADY: [&str; 3] = [
        "CL_DEVICE_GLOBAL_MEM_SIZE",
        "CL_DEVICE_MAX_MEM_ALLOC_SIZE",
        "CL_DEVICE_MAX_CLOCK_FREQUENCY",
    ];
    let info = run(&mut clastic(&["info", "--json"])).json();
    let (Ok(clinfo), [device]) = (
        Command::new("clinfo").arg("--raw").output(),
        &devices_of(&info)[..],
    ) else {
        return println!("the comparison needs clinfo and exactly one device");
    };
    let mut compared = 0;
    for line in String::from_utf8_lossy(&clinfo.stdout).lines() {
        let [_, name, theirs] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            continue;
        };
        let ours = match &device[name] {
            Value::Bool(truth) => format!("CL_{truth}").to_uppercase(),
            Value::Number(number) if theirs.starts_with("0x") => {
                format!("{:#x}", number.as_u64().unwrap())
            }
            Value::Number(number) => number.to_string(),
            _ => continue,
        };
        assert!(
            ours == theirs || UNSTEADY.contains(&name),
            "{name} is {ours}, and for clinfo {theirs}"
        );
        compared += 1;
    }
    assert!(compared > 40, "only {compared} answers were compared");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    let outcome = run(clastic(&["info"]).stdout(writer));
    assert_eq!(outcome.code, Some(0), "{}", outcome.stderr);
}
