//! Platforms that no driver stands behind.

use std::ptr::null_mut;

use clastic_sys::*;

use crate::allocations::uncounted;
use crate::queries::{Destination, Reply};
use crate::state::state;

/// A platform that [`Kit::add_platform`](crate::Kit::add_platform) lists ahead of the real ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExtraPlatform {
    /// Every call about it returns `CL_OUT_OF_HOST_MEMORY`.
    Failing,
    /// An OpenCL 1.2 platform named `Empty` that has no devices.
    Empty,
}

/// A platform's handle is the address of its element.
static PLATFORMS: [ExtraPlatform; 2] = [ExtraPlatform::Failing, ExtraPlatform::Empty];

impl ExtraPlatform {
    fn handle(self) -> cl_platform_id {
        (&raw const PLATFORMS[self as usize]).cast_mut().cast()
    }

    pub(crate) fn info(self, param: cl_platform_info) -> Reply {
        let text = match (self, param) {
            (Self::Failing, _) => return Err(CL_OUT_OF_HOST_MEMORY),
            (_, CL_PLATFORM_NAME) => c"Empty",
            (_, CL_PLATFORM_VENDOR) => c"clastic-testkit",
            (_, CL_PLATFORM_PROFILE) => c"FULL_PROFILE",
            (_, CL_PLATFORM_VERSION) => c"OpenCL 1.2 ",
            (_, CL_PLATFORM_EXTENSIONS) => c"",
            _ => return Err(CL_INVALID_VALUE),
        };
        Ok(text.to_bytes_with_nul().into())
    }
}

pub(crate) fn extra(handle: cl_platform_id) -> Option<ExtraPlatform> {
    PLATFORMS
        .into_iter()
        .find(|platform| platform.handle() == handle)
}

/// Fails for an extra platform, whose handle must never reach the real library.
pub(crate) fn require_real(handle: cl_platform_id) -> Result<(), cl_int> {
    match extra(handle) {
        None => Ok(()),
        Some(ExtraPlatform::Failing) => Err(CL_OUT_OF_HOST_MEMORY),
        Some(ExtraPlatform::Empty) => Err(CL_DEVICE_NOT_FOUND),
    }
}

/// Answers `clGetPlatformIDs`. `forward` asks the driver.
///
/// # Safety
///
/// `destination` must be valid, as that function requires.
pub(crate) unsafe fn list(
    destination: Destination<cl_platform_id, cl_uint>,
    forward: impl Fn(cl_uint, *mut cl_platform_id, *mut cl_uint) -> cl_int,
) -> Result<(), cl_int> {
    uncounted(|| {
        let (extra, hidden) =
            state(|state| (state.extra_platforms.clone(), state.real_platforms_hidden));
        let mut platforms: Vec<_> = extra.into_iter().map(ExtraPlatform::handle).collect();
        let real = match hidden {
            true => Err(CL_PLATFORM_NOT_FOUND_KHR),
            false => Destination::fetch(null_mut(), forward),
        };
        match real {
            Ok(real) => platforms.extend(real),
            Err(code) if platforms.is_empty() => return Err(code),
            Err(_) => {}
        }
        // SAFETY: the caller vouches for the destination.
        unsafe { destination.store(&platforms) }
    })
}
