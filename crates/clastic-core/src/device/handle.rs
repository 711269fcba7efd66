//! One processor that runs kernels.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use super::{Platform, Version};
use crate::driver::{Owned, kind};
use crate::error::{invalid, unsupported};
use crate::info::{Need, Source, get};
use crate::{Result, sys};

/// A GPU, a CPU or a part of one. `Display` gives its name.
#[derive(Clone)]
pub struct Device(Arc<Inner>);

struct Inner {
    raw: sys::cl_device_id,
    version: OnceLock<Version>,
    extensions: OnceLock<Vec<String>>,
    /// Only sub-devices are counted. The parent comes second, so that it is released after its part.
    part: Option<(Owned<kind::Device>, Device)>,
}

// SAFETY: every call on a device is thread-safe.
unsafe impl Send for Inner {}
// SAFETY: as for `Send`.
unsafe impl Sync for Inner {}

impl Device {
    /// # Safety
    /// `raw` is a device that stays alive as long as the result.
    pub(super) unsafe fn uncounted(raw: sys::cl_device_id) -> Self {
        Self(Arc::new(Inner {
            raw,
            version: OnceLock::new(),
            extensions: OnceLock::new(),
            part: None,
        }))
    }

    pub(super) fn part_of(parent: Self, part: Owned<kind::Device>) -> Self {
        Self(Arc::new(Inner {
            raw: part.raw(),
            version: OnceLock::new(),
            extensions: OnceLock::new(),
            part: Some((part, parent)),
        }))
    }

    /// The platform that the device belongs to.
    pub fn platform(&self) -> Result<Platform> {
        let raw = get(self, sys::CL_DEVICE_PLATFORM)?;
        // SAFETY: the driver answers this query with a platform.
        unsafe { Platform::from_raw(raw) }
    }

    /// The device that this one was split from, if any.
    pub fn parent_device(&self) -> Result<Option<Self>> {
        Ok(self.0.part.as_ref().map(|(_, parent)| parent.clone()))
    }

    /// The version of OpenCL that it implements: 1.2 if its version string is empty or malformed.
    pub fn version(&self) -> Result<Version> {
        if let Some(version) = self.0.version.get() {
            return Ok(*version);
        }
        let version = Version::parse(&self.version_string()?).unwrap_or(Version::FLOOR);
        Ok(*self.0.version.get_or_init(|| version))
    }

    /// The names of its extensions.
    pub fn extensions(&self) -> Result<Vec<String>> {
        Ok(self
            .extensions_string()?
            .split_whitespace()
            .map(str::to_owned)
            .collect())
    }

    /// Whether it has the extension of exactly this name.
    pub fn has_extension(&self, name: &str) -> Result<bool> {
        // An algorithm asks at each call, and the query takes microseconds.
        let all = match self.0.extensions.get() {
            Some(all) => all,
            None => self
                .extensions()
                .map(|all| self.0.extensions.get_or_init(|| all))?,
        };
        Ok(all.iter().any(|extension| extension == name))
    }

    /// The driver's handle, valid as long as `self`.
    #[inline]
    pub fn as_raw(&self) -> sys::cl_device_id {
        self.0.raw
    }

    /// Wraps a handle. The caller keeps its own reference.
    ///
    /// # Safety
    ///
    /// `raw` is null, which is an error, or a live device of the library that Clastic loaded.
    pub unsafe fn from_raw(raw: sys::cl_device_id) -> Result<Self> {
        if raw.is_null() {
            return Err(invalid("device", "the handle is null"));
        }
        // SAFETY: a whole device lives as long as the library, and a part is retained before this call returns.
        let device = unsafe { Self::uncounted(raw) };
        // A driver that does not know the query has no sub-devices.
        match get::<sys::cl_device_id>(&device, sys::CL_DEVICE_PARENT_DEVICE) {
            Ok(parent) if !parent.is_null() && parent != raw => {
                // SAFETY: the caller vouches for the part, and the driver for its parent.
                unsafe { Ok(Self::part_of(Self::from_raw(parent)?, Owned::retain(raw)?)) }
            }
            _ => Ok(device),
        }
    }

    /// Fails with `Error::Unsupported` if the device is older than `version`.
    #[doc(hidden)]
    pub fn require(&self, version: Version, what: &str) -> Result<()> {
        self.meet(Need::Version(version), what)
    }

    /// Fails with `Error::Unsupported` unless `met`.
    #[doc(hidden)]
    pub fn require_that(&self, met: bool, what: &str, needs: impl fmt::Display) -> Result<()> {
        met.then_some(())
            .ok_or_else(|| unsupported(what, self.to_string(), needs.to_string()))
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        self.as_raw() == other.as_raw()
    }
}

impl Eq for Device {}

impl Hash for Device {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_raw().hash(state);
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name().as_deref().unwrap_or("unnamed device"))
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&self.to_string()).finish()
    }
}
