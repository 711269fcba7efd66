//! Samplers.

use std::sync::Arc;

use super::format::image_device;
use crate::arg::{Arg, AsArg, SamplerHandle};
use crate::driver::{Owned, kind};
use crate::error::{foreign_context, invalid};
use crate::id::unique_id;
use crate::info::{Need, OclInfo, Reply, Source, get, info};
use crate::{AddressingMode, Context, FilterMode, Result, call, create, sys};

/// How a kernel reads an image between and beyond its pixels. Clones are handles to the same sampler.
#[derive(Clone, Debug)]
pub struct Sampler(Arc<SamplerHandle>);

/// The options of a new [`Sampler`]. Made by [`Sampler::builder`], with OpenCL's defaults.
#[derive(Clone, Debug)]
#[must_use]
pub struct SamplerBuilder {
    context: Context,
    normalized_coords: bool,
    addressing_mode: AddressingMode,
    filter_mode: FilterMode,
}

impl SamplerBuilder {
    /// Whether coordinates run from 0 to 1, as they do by default, instead of counting pixels.
    pub fn normalized_coords(mut self, normalized_coords: bool) -> Self {
        self.normalized_coords = normalized_coords;
        self
    }

    /// What lies outside the image. The default is `CLAMP`, a border of zeros.
    pub fn addressing_mode(mut self, addressing_mode: AddressingMode) -> Self {
        self.addressing_mode = addressing_mode;
        self
    }

    /// What lies between pixels. The default is `NEAREST`.
    pub fn filter_mode(mut self, filter_mode: FilterMode) -> Self {
        self.filter_mode = filter_mode;
        self
    }

    /// Creates the sampler.
    pub fn build(self) -> Result<Sampler> {
        let Self {
            context,
            normalized_coords,
            addressing_mode: addressing,
            filter_mode: filter,
        } = self;
        context.devices()[0].require_that(
            image_device(&context)?.is_some(),
            "a sampler",
            "image support",
        )?;
        let repeats = matches!(
            addressing,
            AddressingMode::REPEAT | AddressingMode::MIRRORED_REPEAT
        );
        if repeats && !normalized_coords {
            return Err(invalid(
                "sampler",
                format!("{addressing:?} needs `normalized_coords(true)`"),
            ));
        }
        let clamps = matches!(
            addressing,
            AddressingMode::NONE | AddressingMode::CLAMP | AddressingMode::CLAMP_TO_EDGE
        );
        if !(repeats || clamps) || !matches!(filter, FilterMode::NEAREST | FilterMode::LINEAR) {
            let reason = format!(
                "{addressing:?} with {filter:?} is not in OpenCL; wrap a vendor's own with `from_raw`"
            );
            return Err(invalid("sampler", reason));
        }
        // SAFETY: the context is live and has images, the modes are OpenCL's, and the new reference is ours.
        let raw = unsafe {
            Owned::adopt(create!(clCreateSampler(
                context.as_raw(),
                normalized_coords.into(),
                addressing.raw(),
                filter.raw()
            ))?)
        };
        Ok(Sampler::around(&context, raw))
    }
}

impl Sampler {
    /// Starts to describe a sampler.
    pub fn builder(context: &Context) -> SamplerBuilder {
        SamplerBuilder {
            context: context.clone(),
            normalized_coords: true,
            addressing_mode: AddressingMode::CLAMP,
            filter_mode: FilterMode::NEAREST,
        }
    }

    fn around(context: &Context, raw: Owned<kind::Sampler>) -> Self {
        Self(Arc::new(SamplerHandle {
            id: unique_id(),
            raw,
            context: context.shared().clone(),
        }))
    }

    /// The context that it was made in.
    pub fn context(&self) -> Context {
        self.0.context.handle()
    }

    /// The driver's handle, valid while this sampler is.
    pub fn as_raw(&self) -> sys::cl_sampler {
        self.0.raw.raw()
    }

    /// Wraps a sampler that other code created. The caller keeps its own reference.
    ///
    /// # Safety
    /// `raw` is a live sampler.
    pub unsafe fn from_raw(context: &Context, raw: sys::cl_sampler) -> Result<Self> {
        // SAFETY: the caller vouches for the handle.
        let sampler = Self::around(context, unsafe { Owned::retain(raw) }?);
        if get::<sys::cl_context>(&sampler, sys::CL_SAMPLER_CONTEXT)? != context.as_raw() {
            return Err(foreign_context("the sampler"));
        }
        Ok(sampler)
    }
}

impl AsArg for Sampler {
    #[inline]
    fn arg(&self, _mutable: bool) -> Arg<'_> {
        Arg::Sampler(&self.0)
    }
}

impl OclInfo for Sampler {
    type Param = sys::cl_sampler_info;
}

impl Source for Sampler {
    fn ask(&self, query: u32, reply: Reply) -> Result<()> {
        // SAFETY: the sampler is live, and a `Reply` is valid for one call.
        unsafe {
            call!(clGetSamplerInfo(
                self.as_raw(),
                query,
                reply.size,
                reply.value,
                reply.size_ret
            ))
        }
    }

    fn meet(&self, need: Need, what: &str) -> Result<()> {
        self.0.context.devices()[0].meet(need, what)
    }
}

info! {
    Sampler:
    /// Whether coordinates run from 0 to 1 instead of counting pixels.
    normalized_coords: bool = CL_SAMPLER_NORMALIZED_COORDS;
    /// What lies outside the image.
    addressing_mode: AddressingMode = CL_SAMPLER_ADDRESSING_MODE;
    /// What lies between pixels.
    filter_mode: FilterMode = CL_SAMPLER_FILTER_MODE;
    /// The property list that it was created with: empty unless other code created it.
    properties: Vec<u64> = CL_SAMPLER_PROPERTIES, since 3.0;
    /// The driver's count of references, which is stale at once and serves only to find leaks.
    reference_count: u32 = CL_SAMPLER_REFERENCE_COUNT;
}
