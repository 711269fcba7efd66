//! Finds and opens the OpenCL library.

use std::error::Error;
use std::ffi::{OsStr, OsString};
use std::mem::ManuallyDrop;
use std::sync::OnceLock;

use crate::error::{Attempt, LoadError};
use crate::functions::Library;

/// The environment variable that names a library to open instead of the system's.
pub const OVERRIDE_VARIABLE: &str = "CLASTIC_OPENCL_LIBRARY";

const USUAL_NAMES: &[&str] = if cfg!(target_os = "android") {
    if cfg!(target_pointer_width = "64") {
        &[
            "libOpenCL.so",
            "/vendor/lib64/libOpenCL.so",
            "/system/vendor/lib64/libOpenCL.so",
            "/vendor/lib64/egl/libGLES_mali.so",
        ]
    } else {
        &[
            "libOpenCL.so",
            "/vendor/lib/libOpenCL.so",
            "/system/vendor/lib/libOpenCL.so",
            "/vendor/lib/egl/libGLES_mali.so",
        ]
    }
} else if cfg!(target_vendor = "apple") {
    &[
        "/System/Library/Frameworks/OpenCL.framework/OpenCL",
        "libOpenCL.dylib",
    ]
} else if cfg!(windows) {
    &["OpenCL.dll"]
} else {
    // The unversioned name comes only with development packages, and may be an SDK's stub.
    &["libOpenCL.so.1", "libOpenCL.so"]
};

/// The process's OpenCL library, opened by the first call.
///
/// The library is the one that `CLASTIC_OPENCL_LIBRARY` names, or else the system's. It is never unloaded, because
/// drivers leave threads and exit handlers behind. A failure is remembered too.
pub fn library() -> Result<&'static Library, &'static LoadError> {
    static LIBRARY: OnceLock<Result<Library, LoadError>> = OnceLock::new();
    LIBRARY
        .get_or_init(|| open(std::env::var_os(OVERRIDE_VARIABLE)))
        .as_ref()
}

/// Opens the library `chosen`, or the system's if that is absent or empty.
pub fn open(chosen: Option<OsString>) -> Result<Library, LoadError> {
    let chosen = chosen.filter(|name| !name.is_empty());
    let overridden = chosen.is_some();
    let names = match chosen {
        Some(name) => vec![name],
        None => USUAL_NAMES.iter().map(OsString::from).collect(),
    };
    let mut attempts = Vec::new();
    for name in names {
        match open_named(&name) {
            Ok(library) => return Ok(library),
            Err(reason) => attempts.push(Attempt {
                name: name.to_string_lossy().into_owned(),
                reason,
            }),
        }
    }
    Err(LoadError {
        attempts,
        overridden,
    })
}

fn open_named(name: &OsStr) -> Result<Library, String> {
    // SAFETY: opening runs the library's initialisers. It is the system's OpenCL library or one that the user named,
    // and is trusted as a linked library would be.
    let opened = unsafe { libloading::Library::new(name) }
        .map_err(|error| error.source().unwrap_or(&error).to_string())?;
    let opened = ManuallyDrop::new(opened);
    // SAFETY: the library is never closed, and what it exports under OpenCL's names is trusted to be OpenCL.
    let library = unsafe { Library::resolve(&opened, name.to_string_lossy().into_owned()) };
    match library.clGetPlatformIDs {
        Some(_) => Ok(library),
        None => Err("it does not export clGetPlatformIDs".to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_system_library_lists_a_platform() {
        let get_platforms = library().unwrap().clGetPlatformIDs.unwrap();
        let mut count = 0;
        // SAFETY: the call writes one integer, to `count`.
        let status = unsafe { get_platforms(0, std::ptr::null_mut(), &mut count) };
        assert_eq!(status, crate::CL_SUCCESS);
        assert!(count > 0);
    }

    #[test]
    fn an_empty_override_is_no_override() {
        assert!(USUAL_NAMES.contains(&open(Some("".into())).unwrap().name()));
    }

    #[test]
    fn a_missing_override_is_an_error_with_a_remedy() {
        let error = open(Some("absent/libNothing.so".into())).unwrap_err();
        let message = format!("{error:?}");
        for part in ["absent/libNothing.so", OVERRIDE_VARIABLE, "install"] {
            assert!(message.contains(part), "{part} is missing from: {message}");
        }
    }

    #[test]
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    fn another_kind_of_library_is_refused() {
        let message = open(Some("libm.so.6".into())).unwrap_err().to_string();
        assert!(message.contains("clGetPlatformIDs"), "{message}");
    }
}
