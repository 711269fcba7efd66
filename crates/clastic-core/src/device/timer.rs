//! Relating a device's clock to the host's.

use super::{Device, Version};
use crate::{Result, call};

/// One moment on two clocks, each in nanoseconds from its own start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Timestamps {
    /// On the clock that times the device's commands.
    pub device: u64,
    /// On the clock that [`Device::host_timer`] reads.
    pub host: u64,
}

impl Device {
    /// Reads the device's clock and the host's together, which relates a command's times to the host's.
    pub fn device_and_host_timer(&self) -> Result<Timestamps> {
        self.require_timers()?;
        let (mut device, mut host) = (0, 0);
        // SAFETY: the platform has the function, which writes two integers.
        unsafe {
            call!(clGetDeviceAndHostTimer(
                self.as_raw(),
                &mut device,
                &mut host
            ))
        }?;
        Ok(Timestamps { device, host })
    }

    /// Reads the host's clock as the driver sees it, in nanoseconds. This is cheaper than reading both.
    pub fn host_timer(&self) -> Result<u64> {
        self.require_timers()?;
        let mut host = 0;
        // SAFETY: the platform has the function, which writes one integer.
        unsafe { call!(clGetHostTimer(self.as_raw(), &mut host)) }?;
        Ok(host)
    }

    fn require_timers(&self) -> Result<()> {
        const WHAT: &str = "reading the timers";
        self.require(Version::new(2, 1), WHAT)?;
        let met = self.platform()?.host_timer_resolution()? > 0;
        self.require_that(met, WHAT, "a platform with a host timer")
    }
}
