//! Pixel formats, and which of them a context has.

use std::{fmt, ptr};

use crate::error::invalid;
use crate::info::hidden::{ToValue, Value};
use crate::info::{Decode, readable};
use crate::{
    ChannelOrder, ChannelType, Context, Device, MemObjectType, Result, Version, call, sys,
};

/// The channels of a pixel and how they are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct ImageFormat {
    /// The channels.
    pub channel_order: ChannelOrder,
    /// How they are stored.
    pub channel_type: ChannelType,
}

/// What kernels may do with an image. The host can always read and write it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ImageAccess {
    /// They only read it.
    ReadOnly,
    /// They only write it.
    WriteOnly,
    /// Some read it and others write it.
    #[default]
    ReadWrite,
    /// One kernel does both, through a `read_write` parameter. This needs OpenCL 2.0, and fewer formats allow it.
    KernelReadAndWrite,
}

impl ImageAccess {
    /// The flags that an image is created with.
    pub(super) fn flags(self) -> sys::cl_mem_flags {
        match self {
            Self::ReadOnly => sys::CL_MEM_READ_ONLY,
            Self::WriteOnly => sys::CL_MEM_WRITE_ONLY,
            Self::ReadWrite | Self::KernelReadAndWrite => sys::CL_MEM_READ_WRITE,
        }
    }
}

impl ImageFormat {
    /// The format with these channels, stored in this way.
    pub const fn new(channel_order: ChannelOrder, channel_type: ChannelType) -> Self {
        Self {
            channel_order,
            channel_type,
        }
    }

    /// Whether a pixel ends in an unused channel, which some drivers do not store.
    pub(super) fn has_padding(self) -> bool {
        use ChannelOrder as O;
        matches!(self.channel_order, O::RX | O::RGX | O::RGBX | O::SRGBX)
    }

    /// The bytes in one pixel, or `None` for a vendor's own format.
    ///
    /// Some drivers leave out the unused channel of `RX` and its like: [`Image::element_size`](crate::Image::element_size) tells.
    pub const fn pixel_size(self) -> Option<usize> {
        use {ChannelOrder as O, ChannelType as T};
        let channels = match self.channel_order {
            O::R | O::A | O::INTENSITY | O::LUMINANCE | O::DEPTH => 1,
            O::RG | O::RA | O::RX => 2,
            O::RGB | O::RGX | O::SRGB => 3,
            O::RGBA | O::BGRA | O::ARGB | O::ABGR | O::RGBX | O::SRGBA | O::SBGRA | O::SRGBX => 4,
            _ => return None,
        };
        Some(match self.channel_type {
            T::SNORM_INT8 | T::UNORM_INT8 | T::SIGNED_INT8 | T::UNSIGNED_INT8 => channels,
            T::SNORM_INT16
            | T::UNORM_INT16
            | T::SIGNED_INT16
            | T::UNSIGNED_INT16
            | T::HALF_FLOAT => 2 * channels,
            T::SIGNED_INT32 | T::UNSIGNED_INT32 | T::FLOAT => 4 * channels,
            T::UNORM_SHORT_565 | T::UNORM_SHORT_555 => 2,
            T::UNORM_INT_101010 | T::UNORM_INT_101010_2 => 4,
            _ => return None,
        })
    }
}

impl fmt::Display for ImageFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {:?}", self.channel_order, self.channel_type)
    }
}

impl Decode for ImageFormat {
    fn decode(bytes: &[u8]) -> Option<Self> {
        let [order, storage] = Decode::decode(bytes)?;
        Some(Self::new(
            ChannelOrder::new(order),
            ChannelType::new(storage),
        ))
    }
}

readable!(in ImageFormat);

impl ToValue for ImageFormat {
    fn to_value(&self) -> Value {
        Value::Record(vec![
            ("order", self.channel_order.to_value()),
            ("type", self.channel_type.to_value()),
        ])
    }
}

impl Context {
    /// The formats in which the context has images of one kind, vendors' own included. It is empty if no device has
    /// images.
    pub fn image_formats(
        &self,
        kind: MemObjectType,
        access: ImageAccess,
    ) -> Result<Vec<ImageFormat>> {
        use MemObjectType as M;
        if ![
            M::IMAGE1D,
            M::IMAGE1D_ARRAY,
            M::IMAGE1D_BUFFER,
            M::IMAGE2D,
            M::IMAGE2D_ARRAY,
            M::IMAGE3D,
        ]
        .contains(&kind)
        {
            return Err(invalid(
                "kind of image",
                format!("{kind:?} is none; name one such as `MemObjectType::IMAGE2D`"),
            ));
        }
        let Some(device) = image_device(self)? else {
            return Ok(Vec::new());
        };
        let flags = if access == ImageAccess::KernelReadAndWrite {
            device.require(Version::new(2, 0), "a `read_write` image")?;
            sys::CL_MEM_KERNEL_READ_AND_WRITE
        } else {
            access.flags()
        };
        let ask = |room, formats: *mut ImageFormat| {
            let mut count = 0;
            // SAFETY: there is room for that many formats, which are laid out as `cl_image_format` is.
            unsafe {
                call!(clGetSupportedImageFormats(
                    self.as_raw(),
                    flags,
                    kind.raw(),
                    room,
                    formats.cast(),
                    &mut count
                ))
            }
            .map(|()| count)
        };
        let count = ask(0, ptr::null_mut())?;
        let mut formats =
            vec![ImageFormat::new(ChannelOrder::new(0), ChannelType::new(0)); count as usize];
        if count > 0 {
            let written = ask(count, formats.as_mut_ptr())?;
            formats.truncate(written as usize);
        }
        Ok(formats)
    }
}

/// The first device of `context` that has images.
pub(super) fn image_device(context: &Context) -> Result<Option<&Device>> {
    for device in context.devices() {
        if device.image_support()? {
            return Ok(Some(device));
        }
    }
    Ok(None)
}
