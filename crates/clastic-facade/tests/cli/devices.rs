//! `clastic devices`.

use clastic::{Device, Result};

use crate::command::{clastic, run};

#[test]
fn each_device_has_a_line_and_the_default_a_mark() -> Result<()> {
    let outcome = run(&mut clastic(&["devices"]));
    let devices = Device::all()?;
    assert_eq!(
        (outcome.code, outcome.stdout.lines().count()),
        (Some(0), devices.len())
    );
    for (line, device) in outcome.stdout.lines().zip(devices) {
        assert!(line.contains(&device.name()?), "{line}");
        assert_eq!(line.starts_with('*'), device == Device::best()?, "{line}");
    }
    Ok(())
}

#[test]
fn a_wrong_choice_of_device_still_gets_the_list() -> Result<()> {
    let outcome = run(clastic(&["devices"]).env("CLASTIC_DEVICE", "no such thing"));
    assert_eq!(
        (outcome.code, outcome.stdout.lines().count()),
        (Some(1), Device::all()?.len())
    );
    assert!(
        outcome.stderr.contains("no such thing"),
        "{}",
        outcome.stderr
    );
    Ok(())
}

#[test]
fn without_opencl_every_command_gives_the_diagnosis() {
    for arguments in [&["devices"][..], &["info"], &["check", "any.cl"]] {
        let outcome = run(clastic(arguments).env("CLASTIC_OPENCL_LIBRARY", "absent.so"));
        assert_eq!(outcome.code, Some(1));
        assert!(outcome.stderr.contains("absent.so"), "{}", outcome.stderr);
    }
}
