//! Finding devices, and saying why there are none.

use std::sync::Barrier;
use std::thread;

use clastic::prelude::*;
use clastic::{Platform, sys};
use clastic_testkit::{ExtraPlatform, Isolation, Kit, isolated};

use crate::{assert_mentions, assert_usable};

/// Runs `body` on PoCL's two devices, which it is given as "Alpha 4090", a CPU, and "Beta 12", of `second_type`.
fn with_two_devices(
    selector: &str,
    second_type: u64,
    body: impl FnOnce(&Kit, &[Device]) -> Result<()>,
) -> Result<()> {
    let isolation = Isolation::new()
        .env("POCL_DEVICES", "pthread pthread")
        .env("CLASTIC_DEVICE", selector);
    isolation.run(|kit| {
        let devices = Device::all()?;
        let [_, second, ..] = &devices[..] else {
            println!("skipped: the drivers give only one device");
            return Ok(());
        };
        let second = second.as_raw().addr();
        kit.rewrite_info(sys::CL_DEVICE_NAME, move |device, _| {
            Ok(if device.addr() == second {
                "Beta 12\0"
            } else {
                "Alpha 4090\0"
            }
            .into())
        });
        kit.rewrite_info(sys::CL_DEVICE_TYPE, move |device, _| {
            Ok(if device.addr() == second {
                second_type
            } else {
                sys::CL_DEVICE_TYPE_CPU
            }
            .to_ne_bytes()
            .into())
        });
        kit.reply(sys::CL_DEVICE_HOST_UNIFIED_MEMORY, 1u32.to_ne_bytes());
        body(kit, &devices)
    })
}

#[test]
fn no_library_says_what_to_install() {
    Isolation::new()
        .env("CLASTIC_OPENCL_LIBRARY", "absent.so")
        .run_without_kit(|| {
            let error = Device::best().unwrap_err();
            assert!(matches!(error, Error::NoLibrary(_)));
            assert_mentions(&error, &["absent.so", "install"]);
        });
}

#[test]
fn no_driver_says_what_to_install() {
    isolated(|kit| {
        kit.hide_real_platforms();
        let error = Device::best().unwrap_err();
        assert!(matches!(error, Error::NoDriver { .. }));
        assert_mentions(&error, &["no driver", "pocl-opencl-icd"]);
        assert_eq!(kit.calls().total(), 1, "it must not try again");
    });
}

#[test]
fn no_device_names_each_platform_and_its_failure() {
    isolated(|kit| {
        kit.hide_real_platforms();
        kit.add_platform(ExtraPlatform::Empty);
        kit.add_platform(ExtraPlatform::Failing);
        let error = Device::best().unwrap_err();
        assert!(matches!(&error, Error::NoDevice { platforms, .. } if platforms.len() == 2));
        let empty = Platform::all()
            .unwrap()
            .into_iter()
            .find(|platform| platform.devices().is_ok())
            .unwrap();
        assert_mentions(
            &error,
            &[&empty.name().unwrap(), "clGetDeviceIDs", "install"],
        );
    });
}

#[test]
fn a_failing_or_empty_platform_hides_no_other() -> Result<()> {
    isolated(|kit| {
        let (platforms, devices, best) = (Platform::all()?, Device::all()?, Device::best()?);
        kit.add_platform(ExtraPlatform::Failing);
        kit.add_platform(ExtraPlatform::Empty);
        assert_eq!(Platform::all()?.len(), platforms.len() + 2);
        assert_eq!(Device::all()?, devices);
        assert_eq!(Device::best()?, best);
        assert_usable(&best)
    })
}

#[test]
fn a_library_with_only_the_1_2_symbols_is_usable() -> Result<()> {
    Isolation::new().only_1_2_symbols().run(|_| {
        assert!(sys::library().unwrap().clSVMAlloc.is_none());
        assert_usable(&Device::best()?)
    })
}

#[test]
fn threads_that_discover_at_once_all_find_the_same() {
    for _process in 0..4 {
        Isolation::new().run_without_kit(|| {
            let start = Barrier::new(16);
            let discover = || {
                start.wait();
                let device = Device::best().unwrap();
                (
                    device.name().unwrap(),
                    device.max_compute_units().unwrap(),
                    Device::all().unwrap(),
                )
            };
            let found: Vec<_> = thread::scope(|scope| {
                let threads: Vec<_> = (0..16).map(|_| scope.spawn(discover)).collect();
                threads
                    .into_iter()
                    .map(|thread| thread.join().unwrap())
                    .collect()
            });
            assert!(
                found[0].1 > 0 && found.iter().all(|one| *one == found[0]),
                "{found:?}"
            );
        });
    }
}

#[test]
fn a_gpu_or_accelerator_wins_wherever_it_is_listed() -> Result<()> {
    let gpu = sys::CL_DEVICE_TYPE_GPU;
    for (second_type, winner) in [
        (gpu, 1),
        (gpu | sys::CL_DEVICE_TYPE_DEFAULT | 1 << 40, 1),
        (sys::CL_DEVICE_TYPE_ACCELERATOR, 1),
        (sys::CL_DEVICE_TYPE_CPU, 0),
        (sys::CL_DEVICE_TYPE_CUSTOM, 0),
    ] {
        with_two_devices("", second_type, |_, devices| {
            assert_eq!(Device::best()?, devices[winner]);
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn the_variable_picks_by_index_or_by_part_of_a_name() -> Result<()> {
    for (selector, winner) in [
        ("0", 0),
        (" 1 ", 1),
        ("ALPH", 0),
        ("ta 1", 1),
        ("4090", 0),
        ("a", 1),
        (" ", 1),
    ] {
        with_two_devices(selector, sys::CL_DEVICE_TYPE_GPU, |_, devices| {
            assert_eq!(Device::best()?, devices[winner]);
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn a_selector_that_matches_nothing_lists_the_devices() -> Result<()> {
    for selector in ["gamma", "9", "12", "409"] {
        with_two_devices(selector, sys::CL_DEVICE_TYPE_GPU, |_, _| {
            let error = Device::best().unwrap_err();
            assert!(matches!(error, Error::NoSuchDevice { .. }));
            assert_mentions(
                &error,
                &["CLASTIC_DEVICE", selector, "0: Alpha 4090", "1: Beta 12"],
            );
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn a_device_is_listed_by_its_own_platform() -> Result<()> {
    let device = Device::best()?;
    let platform = device.platform()?;
    assert!(Platform::all()?.contains(&platform));
    assert!(
        platform
            .devices_of_type(device.device_type()?)?
            .contains(&device)
    );
    assert!(
        !platform
            .devices_of_type(!device.device_type()?)?
            .contains(&device)
    );
    platform.unload_compiler()
}
