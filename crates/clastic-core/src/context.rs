//! Contexts.
//!
//! A context caches objects that point back at it: pooled memory, compiled kernels. Those hold a [`ContextRef`]. Only
//! [`Context`] counts as a user, and the last user to go empties the caches, which breaks the cycles.

use std::sync::Arc;
use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering};
use std::{fmt, hash, ptr};

use crate::device::Quirks;
use crate::driver::{Owned, Unwrapped, kind};
use crate::error::invalid;
use crate::event::Lulls;
use crate::extensions::Extensions;
use crate::memory::Pool;
use crate::{Device, Error, Result, Version, create, function, sys};

/// Devices that share memory and programs. Clones are handles to the same context.
pub struct Context(ContextRef);

/// A reference to a context that does not keep its caches alive.
#[derive(Clone)]
pub struct ContextRef(Arc<Shared>);

struct Shared {
    pool: Pool,
    extensions: Extensions,
    raw: Owned<kind::Context>,
    devices: Vec<Device>,
    quirks: Quirks,
    /// The strictest sub-buffer alignment of any device, in bytes.
    alignment: usize,
    /// The memory of the smallest device, in bytes.
    memory: u64,
    users: AtomicUsize,
    lulls: Lulls,
    /// How many `UserEvent`s have not been set.
    user_events: AtomicUsize,
    /// The status of the first command that failed, or zero.
    failure: AtomicI32,
}

impl Context {
    /// A context for one device.
    pub fn new(device: &Device) -> Result<Self> {
        Self::with_devices(std::slice::from_ref(device))
    }

    /// A context for several devices of one platform.
    pub fn with_devices(devices: &[Device]) -> Result<Self> {
        // SAFETY: there are no properties to be wrong.
        unsafe { Self::with_properties(devices, &[]) }
    }

    /// A context with properties beside its platform, as names and values: those for sharing with OpenGL, for example.
    ///
    /// # Safety
    /// Each value is what its property calls for, and any handle among them outlives the context.
    pub unsafe fn with_properties(
        devices: &[Device],
        properties: &[[sys::cl_context_properties; 2]],
    ) -> Result<Self> {
        let Some(first) = devices.first() else {
            return Err(invalid(
                "device list",
                "a context needs at least one device",
            ));
        };
        let platform = first.platform()?;
        let mut distinct: Vec<Device> = Vec::new();
        for device in devices {
            if device.platform()?.as_raw() != platform.as_raw() {
                let (a, b) = (first.name()?, device.name()?);
                return Err(invalid(
                    "device list",
                    format!(
                        "`{a}` and `{b}` are on different platforms; give each its own context"
                    ),
                ));
            }
            if !distinct.contains(device) {
                distinct.push(device.clone());
            }
        }
        let ids: Vec<_> = distinct.iter().map(Device::as_raw).collect();
        let platform = [
            sys::CL_CONTEXT_PLATFORM,
            platform.as_raw() as sys::cl_context_properties,
        ];
        let properties = [&platform[..], properties.as_flattened(), &[0]].concat();
        // SAFETY: the property list ends in zero, `ids` are live devices, and the new reference is ours.
        let raw = unsafe {
            Owned::adopt(create!(clCreateContext(
                properties.as_ptr(),
                ids.len() as u32,
                ids.as_ptr(),
                None,
                ptr::null_mut()
            ))?)
        };
        Self::assemble(raw, distinct)
    }

    /// Wraps a context that other code created. The caller keeps its own reference.
    ///
    /// Objects are matched to the `Context` they were made in, so wrap a handle once and clone the result.
    ///
    /// # Safety
    /// `raw` is a live context of the OpenCL library that Clastic loaded.
    pub unsafe fn from_raw(raw: sys::cl_context) -> Result<Self> {
        // SAFETY: the caller vouches for the handle.
        let (owned, unwrapped) = unsafe {
            (
                Owned::retain(raw)?,
                Unwrapped::new(raw, function!(clGetContextInfo)?),
            )
        };
        let ids: Vec<sys::cl_device_id> = unwrapped.get(sys::CL_CONTEXT_DEVICES)?;
        // SAFETY: the context keeps its devices alive.
        let devices = ids
            .into_iter()
            .map(|id| unsafe { Device::from_raw(id) })
            .collect::<Result<_>>()?;
        Self::assemble(owned, devices)
    }

    fn assemble(raw: Owned<kind::Context>, devices: Vec<Device>) -> Result<Self> {
        let (mut alignment, mut memory) = (1, u64::MAX);
        for device in &devices {
            let version = device.version().unwrap_or(Version::FLOOR);
            let needs = format!(
                "OpenCL {}, and the driver has {version}; choose another device or driver",
                Version::FLOOR
            );
            device.require_that(version >= Version::FLOOR, "Clastic", needs)?;
            alignment = alignment.max(device.mem_base_addr_align()? as usize / 8);
            memory = memory.min(device.global_mem_size()?);
        }
        Ok(Self(ContextRef(Arc::new(Shared {
            pool: Pool::for_memory(memory),
            extensions: Extensions::default(),
            raw,
            quirks: devices[0].quirks()?,
            lulls: Lulls::default(),
            devices,
            alignment,
            memory,
            users: AtomicUsize::new(1),
            user_events: AtomicUsize::new(0),
            failure: AtomicI32::new(0),
        }))))
    }

    /// The driver's handle, valid while this context is.
    pub fn as_raw(&self) -> sys::cl_context {
        self.0.raw()
    }

    /// The context's devices, of which there is at least one.
    pub fn devices(&self) -> &[Device] {
        self.0.devices()
    }

    /// The error that all its commands and waits now give, if one has been found to have failed on the device.
    ///
    /// This does not wait, and only a wait or a read finds a failure. To go on, drop everything of this context and
    /// make a new one.
    pub fn health(&self) -> Result<()> {
        self.0.healthy()
    }

    /// The pool that recycles this context's buffers.
    pub fn pool(&self) -> &Pool {
        self.0.pool()
    }

    #[doc(hidden)]
    #[inline]
    pub fn shared(&self) -> &ContextRef {
        &self.0
    }

    /// This context's one value of type `T`, which must not hold a `Context` or a `Queue`.
    #[doc(hidden)]
    pub fn extension<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        self.0.0.extensions.get()
    }
}

impl ContextRef {
    /// The driver's handle.
    pub fn raw(&self) -> sys::cl_context {
        self.0.raw.raw()
    }

    /// The context's devices.
    pub fn devices(&self) -> &[Device] {
        &self.0.devices
    }

    /// What is known about the driver of its first device.
    pub fn quirks(&self) -> &Quirks {
        &self.0.quirks
    }

    pub(crate) fn lulls(&self) -> &Lulls {
        &self.0.lulls
    }

    /// A counted handle.
    pub fn handle(&self) -> Context {
        self.0.users.fetch_add(1, Ordering::SeqCst);
        Context(self.clone())
    }

    /// The byte alignment that a view needs in order to become a sub-buffer.
    pub fn alignment(&self) -> usize {
        self.0.alignment
    }

    /// The error of the first command that failed on the device, if one has.
    #[inline]
    pub fn healthy(&self) -> Result<()> {
        match self.0.failure.load(Ordering::SeqCst) {
            0 => Ok(()),
            code => Err(Error::CommandFailed { code }),
        }
    }

    /// Notes that a command failed, and returns the error that later calls will give.
    pub(crate) fn poison(&self, code: i32) -> Error {
        let earlier = self
            .0
            .failure
            .compare_exchange(0, code, Ordering::SeqCst, Ordering::SeqCst);
        Error::CommandFailed {
            code: earlier.err().unwrap_or(code),
        }
    }

    /// Whether a user event may be holding back a queue.
    pub fn has_open_user_event(&self) -> bool {
        self.0.user_events.load(Ordering::SeqCst) > 0
    }

    pub(crate) fn user_events(&self) -> &AtomicUsize {
        &self.0.user_events
    }

    pub(crate) fn pool(&self) -> &Pool {
        &self.0.pool
    }

    pub(crate) fn memory(&self) -> u64 {
        self.0.memory
    }

    pub(crate) fn has_users(&self) -> bool {
        self.0.users.load(Ordering::SeqCst) > 0
    }
}

impl Clone for Context {
    fn clone(&self) -> Self {
        self.0.handle()
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        let shared = &self.0.0;
        if shared.users.fetch_sub(1, Ordering::SeqCst) == 1 {
            shared.extensions.clear();
            shared.pool.trim();
        }
    }
}

impl PartialEq for ContextRef {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for ContextRef {}

impl PartialEq for Context {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Eq for Context {}

impl hash::Hash for Context {
    fn hash<H: hash::Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0.0).hash(state);
    }
}

impl fmt::Debug for ContextRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context")
            .field("devices", &self.0.devices)
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
