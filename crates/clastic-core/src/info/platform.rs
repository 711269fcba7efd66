//! The queries that a platform answers.

use super::{NameVersion, Need, OclInfo, Reply, Source, info};
use crate::error::unsupported;
use crate::{Platform, Result, Version, call, sys};

impl OclInfo for Platform {
    type Param = sys::cl_platform_info;
}

impl Source for Platform {
    fn ask(&self, query: u32, reply: Reply) -> Result<()> {
        // SAFETY: platforms live as long as the library, and a `Reply` is valid for one call.
        unsafe {
            call!(clGetPlatformInfo(
                self.as_raw(),
                query,
                reply.size,
                reply.value,
                reply.size_ret
            ))
        }
    }

    fn meet(&self, need: Need, what: &str) -> Result<()> {
        let met = match need {
            Need::Version(version) => self.version()? >= version,
            Need::Extension(name) => self.has_extension(name)?,
        };
        met.then_some(())
            .ok_or_else(|| unsupported(what, self.to_string(), need.to_string()))
    }
}

info! {
    Platform:
    /// The platform's name.
    name: String = CL_PLATFORM_NAME;
    /// Who makes the driver.
    vendor: String = CL_PLATFORM_VENDOR;
    /// The version as the driver words it; [`version`](Self::version) has the numbers.
    version_string: String = CL_PLATFORM_VERSION;
    /// `FULL_PROFILE` or `EMBEDDED_PROFILE`.
    profile: String = CL_PLATFORM_PROFILE;
    /// The extensions that all its devices have, separated by spaces; [`extensions`](Self::extensions) splits them.
    extensions_string: String = CL_PLATFORM_EXTENSIONS;
    /// The extensions, each with its version.
    extensions_with_version: Vec<NameVersion> = CL_PLATFORM_EXTENSIONS_WITH_VERSION, since 3.0;
    /// The version of OpenCL, with its patch number.
    numeric_version: Version = CL_PLATFORM_NUMERIC_VERSION, since 3.0;
    /// Nanoseconds between ticks of the host timer, or zero if there is none.
    host_timer_resolution: u64 = CL_PLATFORM_HOST_TIMER_RESOLUTION, since 2.1;
    /// What the names of this vendor's extension functions end in.
    icd_suffix: String = CL_PLATFORM_ICD_SUFFIX_KHR, with "cl_khr_icd";
}
