//! Creating an image. Drivers crash on some images that they cannot make, so everything is checked first.

use std::ptr;

use super::format::image_device;
use super::handle::ImageMemory;
use super::{AsImageView, Image, ImageAccess, ImageFormat, ImageShape};
use crate::driver::{Owned, kind};
use crate::error::{invalid, is_out_of_memory, unsupported};
use crate::info::get;
use crate::memory::{Allocation, Backing, Reserve};
use crate::{
    Buffer, Context, Device, DeviceCopy, MemObjectType, Queue, Result, Uint4, create, sys,
};

/// The options of a new [`Image`]. Made by [`Image::builder`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ImageBuilder {
    format: ImageFormat,
    shape: ImageShape,
    access: ImageAccess,
}

/// What the checks found out about an image that can be made.
struct Checked<'a> {
    device: &'a Device,
    pixel_size: usize,
    bytes: usize,
}

impl ImageBuilder {
    pub(super) fn new(format: ImageFormat, shape: ImageShape) -> Self {
        Self {
            format,
            shape,
            access: ImageAccess::default(),
        }
    }

    /// What kernels may do with the image. Some formats exist only for reading.
    pub fn access(mut self, access: ImageAccess) -> Self {
        self.access = access;
        self
    }

    /// Creates the image with every byte zero.
    pub fn zeros(self, queue: &Queue) -> Result<Image> {
        let image = self.uninit(queue.context())?;
        queue.fill_image_with(image.as_image_view(), Uint4::splat(0))?;
        Ok(image)
    }

    /// Creates the image with a copy of `pixels`.
    pub fn with_pixels<T: DeviceCopy>(self, queue: &Queue, pixels: &[T]) -> Result<Image> {
        let mut image = self.uninit(queue.context())?;
        queue.write_image(&mut image, pixels)?;
        Ok(image)
    }

    /// Creates the image over the start of `buffer`, without a copy.
    ///
    /// The two share their memory and their order: each shows what earlier commands wrote through the other. Either
    /// can be dropped first. A 1D shape gives an `image1d_buffer_t`. A 2D shape needs a device with an
    /// [`image_pitch_alignment`](Device::image_pitch_alignment), and a width that is a multiple of it.
    pub fn over<T: DeviceCopy>(mut self, buffer: &Buffer<T>) -> Result<Image> {
        match self.shape.kind() {
            MemObjectType::IMAGE1D => {
                self.shape = ImageShape::new(MemObjectType::IMAGE1D_BUFFER, self.shape.size())
            }
            MemObjectType::IMAGE1D_BUFFER | MemObjectType::IMAGE2D => {}
            _ => {
                return Err(invalid(
                    "image",
                    format!(
                        "a {} cannot lie over a buffer; use a 1D or 2D shape",
                        self.shape
                    ),
                ));
            }
        }
        let (context, allocation) = (buffer.context(), buffer.allocation().clone());
        allocation.check_usable_in(context.shared())?;
        let Checked {
            device,
            pixel_size,
            bytes,
        } = self.check(&context)?;
        if bytes > allocation.bytes() {
            let (shape, format, has) = (self.shape, self.format, allocation.bytes());
            return Err(invalid(
                "image",
                format!("a {shape} of {format} needs {bytes} bytes, and the buffer has {has}"),
            ));
        }
        if self.shape.kind() == MemObjectType::IMAGE2D {
            check_pitch(device, self.shape.size()[0])?;
        }
        let over_buffer = Some(allocation.child(self.create(&context, allocation.raw())?));
        self.finish(
            ImageMemory {
                over_buffer,
                allocation,
            },
            pixel_size,
        )
    }

    pub(super) fn uninit(mut self, context: &Context) -> Result<Image> {
        // That shape comes from an image over a buffer, and asks for one of the same size.
        if self.shape.kind() == MemObjectType::IMAGE1D_BUFFER {
            self.shape = self.shape.size()[0].into();
        }
        let Checked {
            pixel_size, bytes, ..
        } = self.check(context)?;
        // The first command follows at once.
        drop(Reserve::new(context.shared(), bytes)?);
        let allocation = Allocation::adopt(
            context.shared(),
            Backing::Mem(self.create(context, ptr::null_mut())?),
            bytes,
        );
        self.finish(
            ImageMemory {
                over_buffer: None,
                allocation,
            },
            pixel_size,
        )
    }

    fn check<'a>(&self, context: &'a Context) -> Result<Checked<'a>> {
        let Self {
            format,
            shape,
            access,
        } = *self;
        context.shared().healthy()?;
        let Some(device) = image_device(context)? else {
            return Err(unsupported(
                "an image",
                context.devices()[0].to_string(),
                "image support",
            ));
        };
        let Some(pixel_size) = format.pixel_size() else {
            let reason = format!(
                "{format} is a vendor's own, of unknown layout; create the image through `sys` and wrap it"
            );
            return Err(invalid("image format", reason));
        };
        let formats = context.image_formats(shape.kind(), access)?;
        if !formats.contains(&format) {
            let what = format!("the format {format} for a {access:?} {:?}", shape.kind());
            return Err(unsupported(
                what,
                device.to_string(),
                "one of the formats from `Context::image_formats`",
            ));
        }
        Ok(Checked {
            device,
            pixel_size,
            bytes: shape.bytes_on(device, pixel_size)?,
        })
    }

    fn create(&self, context: &Context, buffer: sys::cl_mem) -> Result<Owned<kind::Mem>> {
        let flags = self.access.flags();
        // SAFETY: both handles are live, the format and shape have been checked, and the flags are only of access.
        let create =
            || unsafe { create_image(context.as_raw(), flags, self.format, self.shape, buffer) };
        match create() {
            Err(error) if is_out_of_memory(&error) && context.pool().trim() > 0 => create(),
            outcome => outcome,
        }
    }

    fn finish(self, memory: ImageMemory, pixel_size: usize) -> Result<Image> {
        let Self {
            format,
            shape,
            access,
        } = self;
        let image = Image {
            memory,
            format,
            shape,
            access,
            pixel_size,
        };
        // Transfers are checked against our figure and carried out with the driver's.
        match image.element_size()? {
            size if size == pixel_size => Ok(image),
            size if size < pixel_size && format.has_padding() => Ok(Image {
                pixel_size: size,
                ..image
            }),
            size => Err(invalid(
                "image format",
                format!(
                    "the driver gives a pixel of {format} {size} bytes, not {pixel_size}; use another format"
                ),
            )),
        }
    }
}

fn check_pitch(device: &Device, width: usize) -> Result<()> {
    // Some 1.2 devices have the query through an extension.
    let pixels = get::<u32>(device, sys::CL_DEVICE_IMAGE_PITCH_ALIGNMENT).unwrap_or(0) as usize;
    device.require_that(
        pixels > 0,
        "a 2D image over a buffer",
        "cl_khr_image2d_from_buffer",
    )?;
    if !width.is_multiple_of(pixels) {
        let reason = format!(
            "over a buffer on `{device}` the width must be a multiple of {pixels}, and it is {width}"
        );
        return Err(invalid("image size", reason));
    }
    Ok(())
}

/// Makes the driver call.
///
/// # Safety
/// `context` is live, and `buffer` is null or a live buffer of it that holds the shape. The context supports the format
/// and the shape, and `flags` name no host pointer.
pub(super) unsafe fn create_image(
    context: sys::cl_context,
    flags: sys::cl_mem_flags,
    format: ImageFormat,
    shape: ImageShape,
    buffer: sys::cl_mem,
) -> Result<Owned<kind::Mem>> {
    let descriptor = shape.descriptor(buffer);
    // SAFETY: both structs are laid out as the driver's, the caller vouches for the rest, and the reference is ours.
    unsafe {
        create!(clCreateImage(
            context,
            flags,
            (&raw const format).cast(),
            (&raw const descriptor).cast(),
            ptr::null_mut()
        ))
        .map(|raw| Owned::adopt(raw))
    }
}
