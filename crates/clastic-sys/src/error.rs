//! Why no OpenCL library could be opened.

use std::fmt;

use crate::load::OVERRIDE_VARIABLE;

const REMEDY: &str = if cfg!(target_os = "android") {
    "use a device whose vendor ships OpenCL, and declare `libOpenCL.so` with `uses-native-library` in the manifest"
} else if cfg!(target_vendor = "apple") {
    "OpenCL.framework is part of macOS; where it is missing, install PoCL and an ICD loader"
} else if cfg!(windows) {
    "install your GPU's driver, which includes OpenCL.dll"
} else {
    "install the ICD loader (`ocl-icd-libopencl1` on Debian and Ubuntu, `ocl-icd` elsewhere) and your GPU's driver, \
     or `pocl-opencl-icd` to run on the CPU"
};

/// No OpenCL library could be opened.
///
/// The message lists each name that was tried with the system's reason, and says what to install. `Debug` shows the
/// same message, so that the error is readable when `main` returns it.
#[derive(Clone)]
pub struct LoadError {
    pub(crate) attempts: Vec<Attempt>,
    pub(crate) overridden: bool,
}

#[derive(Clone)]
pub(crate) struct Attempt {
    pub(crate) name: String,
    pub(crate) reason: String,
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("no OpenCL library: tried ")?;
        for (index, Attempt { name, reason }) in self.attempts.iter().enumerate() {
            let separator = if index == 0 { "" } else { ", " };
            write!(f, "{separator}`{name}` ({reason})")?;
        }
        f.write_str("; ")?;
        if self.overridden {
            write!(f, "correct {OVERRIDE_VARIABLE}, or unset it and ")?;
        }
        f.write_str(REMEDY)
    }
}

impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for LoadError {}
