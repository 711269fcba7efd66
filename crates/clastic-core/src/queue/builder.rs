//! Creating a queue.

use crate::driver::Owned;
use crate::error::invalid;
use crate::order::Stream;
use crate::{Context, Device, Queue, Result, Version, create, sys};

/// The options of a new [`Queue`]. Made by [`Queue::builder`].
#[derive(Clone, Debug)]
#[must_use]
pub struct QueueBuilder {
    context: Context,
    device: Device,
    profiling: bool,
}

impl QueueBuilder {
    pub(super) fn new(context: &Context) -> Self {
        Self {
            context: context.clone(),
            device: context.devices()[0].clone(),
            profiling: false,
        }
    }

    /// The device to run on, instead of the context's first.
    pub fn device(mut self, device: &Device) -> Self {
        self.device = device.clone();
        self
    }

    /// Whether to time every command, for [`Queue::take_profile`].
    pub fn profiling(mut self, profiling: bool) -> Self {
        self.profiling = profiling;
        self
    }

    /// Creates the queue.
    pub fn build(self) -> Result<Queue> {
        if !self.context.devices().contains(&self.device) {
            let name = self.device.name()?;
            return Err(invalid(
                "device",
                format!("`{name}` is not in the context; pass it to `Context::with_devices`"),
            ));
        }
        let (context, device) = (self.context.as_raw(), self.device.as_raw());
        let flags = if self.profiling {
            sys::CL_QUEUE_PROFILING_ENABLE
        } else {
            0
        };
        let modern = self
            .device
            .version()
            .is_ok_and(|version| version >= Version::new(2, 0))
            && crate::function!(clCreateCommandQueueWithProperties).is_ok();
        let raw = if modern {
            let properties = [sys::CL_QUEUE_PROPERTIES.into(), flags, 0];
            // SAFETY: the device is in the context, and the property list ends in zero.
            unsafe {
                create!(clCreateCommandQueueWithProperties(
                    context,
                    device,
                    properties.as_ptr()
                ))
            }
        } else {
            // SAFETY: the device is in the context.
            unsafe { create!(clCreateCommandQueue(context, device, flags)) }
        }?;
        // SAFETY: the new reference is ours.
        let raw = unsafe { Owned::adopt(raw) };
        let stream = Stream::new(
            raw,
            self.context.shared().clone(),
            self.device,
            self.profiling,
        );
        Ok(Queue::around(stream, self.context))
    }
}
