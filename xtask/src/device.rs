//! Makes sure that there is an OpenCL device.

use std::env;
use std::process::Command;
use std::ptr::null_mut;

use anyhow::{Context, Result, bail, ensure};
use clastic_sys::CL_DEVICE_TYPE_ALL;

use crate::packages;

/// PoCL links each kernel with the system's tools and C library, which its package does not always bring.
pub const POCL: &[&str] = &["ocl-icd-libopencl1", "pocl-opencl-icd", "gcc", "libc6-dev"];

/// Installs PoCL unless there is a device already.
pub fn require() -> Result<()> {
    let Some(diagnosis) = diagnose()? else {
        return Ok(());
    };
    for variable in ["CLASTIC_OPENCL_LIBRARY", "OCL_ICD_VENDORS"] {
        // A new driver would stay hidden behind the user's choice, unless that choice is PoCL.
        if let Ok(value) = env::var(variable) {
            ensure!(
                value.is_empty() || value.contains("pocl"),
                "there is no OpenCL device with {variable}={value}; correct or unset it\n{diagnosis}"
            );
        }
    }
    packages::install(
        "There is no OpenCL device. PoCL provides one on the CPU",
        POCL,
    )?;
    match diagnose()? {
        None => Ok(()),
        Some(diagnosis) => bail!("PoCL is installed, but there is no OpenCL device\n{diagnosis}"),
    }
}

/// Probes in another process, since a process looks for drivers only once.
fn diagnose() -> Result<Option<String>> {
    let output = Command::new(env::current_exe()?).arg("probe").output()?;
    Ok((!output.status.success())
        .then(|| String::from_utf8_lossy(&output.stderr).trim().to_owned()))
}

/// Succeeds if this process can see a device.
pub fn probe() -> Result<()> {
    let library = clastic_sys::library()?;
    let (get_platforms, get_devices) = (library.clGetPlatformIDs.zip(library.clGetDeviceIDs))
        .with_context(|| format!("{} lacks OpenCL's basic functions", library.name()))?;
    let mut platforms = [null_mut(); 64];
    // SAFETY: the array has room for as many platforms as are asked for.
    unsafe { get_platforms(platforms.len() as u32, platforms.as_mut_ptr(), null_mut()) };
    let mut platforms = platforms.into_iter().filter(|platform| !platform.is_null());
    let found = platforms.any(|platform| {
        let mut devices = 0;
        // SAFETY: the platform is the library's, and the call writes one integer.
        unsafe { get_devices(platform, CL_DEVICE_TYPE_ALL, 0, null_mut(), &mut devices) };
        devices > 0
    });
    ensure!(
        found,
        "{} loaded, but no driver offers a device",
        library.name()
    );
    Ok(())
}
