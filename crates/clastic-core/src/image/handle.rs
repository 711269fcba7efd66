//! The owned image.

use std::fmt;
use std::sync::Arc;

use super::view::Place;
use super::{
    AsImageView, ImageAccess, ImageBuilder, ImageFormat, ImageShape, ImageView, ImageViewMut,
};
use crate::arg::{Arg, AsArg, MemoryArg, MemoryKind};
use crate::driver::{Owned, Unwrapped};
use crate::error::invalid;
use crate::info::mem_type_in;
use crate::memory::{Allocation, Backing, Region, SubBuffer};
use crate::{
    Buffer, BufferFlagsInfo, Context, DeviceCopy, MemObjectType, Queue, Result, function, sys,
};

/// Pixels in a context's memory, which kernels reach through `read_image*` and `write_image*`.
///
/// An image is owned and ordered as a [`Buffer`] is. On the host its pixels are a slice of any plain type with the
/// right number of bytes, packed row after row.
///
/// ```
/// use clastic_core::{ChannelOrder, ChannelType, Context, Device, Image, ImageFormat, Queue};
///
/// let queue = Queue::new(&Context::new(&Device::best()?)?)?;
/// let format = ImageFormat::new(ChannelOrder::RGBA, ChannelType::UNORM_INT8);
/// let mut image = Image::zeros(&queue, format, [2, 1])?;
/// queue.fill_image(&mut image.rect_mut([1, 0], [1, 1])?, [1.0, 0.0, 0.0, 1.0])?;
/// assert_eq!(queue.read_image_vec::<[u8; 4]>(&image)?, [[0, 0, 0, 0], [255, 0, 0, 255]]);
/// # Ok::<(), clastic_core::Error>(())
/// ```
pub struct Image {
    pub(super) memory: ImageMemory,
    pub(super) format: ImageFormat,
    pub(super) shape: ImageShape,
    pub(super) access: ImageAccess,
    pub(super) pixel_size: usize,
}

/// An image's driver object, and the allocation by which its commands are ordered.
#[derive(Clone, Debug)]
pub(super) struct ImageMemory {
    /// The image, if `allocation` is a buffer beneath it. It comes first, so that it is released first.
    pub(super) over_buffer: Option<Arc<SubBuffer>>,
    pub(super) allocation: Arc<Allocation>,
}

impl ImageMemory {
    pub(super) fn raw(&self) -> sys::cl_mem {
        self.over_buffer
            .as_ref()
            .map_or_else(|| self.allocation.raw(), |image| image.raw.raw())
    }

    pub(super) fn place(&self, origin: [usize; 3], buffer_offset: Option<usize>) -> Place {
        match buffer_offset {
            Some(offset) => Place::Buffer(self.allocation.raw(), offset),
            None => Place::Image(self.raw(), origin),
        }
    }

    pub(super) fn region(&self) -> Region<'_> {
        Region::whole(&self.allocation)
    }
}

impl Image {
    /// Starts to describe an image, for options that the other constructors lack.
    pub fn builder(format: ImageFormat, shape: impl Into<ImageShape>) -> ImageBuilder {
        ImageBuilder::new(format, shape.into())
    }

    /// An image whose every byte is zero.
    pub fn zeros(queue: &Queue, format: ImageFormat, shape: impl Into<ImageShape>) -> Result<Self> {
        Self::builder(format, shape).zeros(queue)
    }

    /// An image that holds a copy of `pixels`.
    pub fn from_slice<T: DeviceCopy>(
        queue: &Queue,
        format: ImageFormat,
        shape: impl Into<ImageShape>,
        pixels: &[T],
    ) -> Result<Self> {
        Self::builder(format, shape).with_pixels(queue, pixels)
    }

    /// An image whose pixels are the start of `buffer`. See [`ImageBuilder::over`].
    pub fn over<T: DeviceCopy>(
        buffer: &Buffer<T>,
        format: ImageFormat,
        shape: impl Into<ImageShape>,
    ) -> Result<Self> {
        Self::builder(format, shape).over(buffer)
    }

    /// Wraps an image that other code created. The caller keeps its own reference.
    ///
    /// # Safety
    /// `raw` is a live memory object whose contents are initialised, and a transfer moves `CL_IMAGE_ELEMENT_SIZE`
    /// bytes for each of its pixels. Commands on its memory that do not go through this `Image` must be ordered
    /// against those that do.
    pub unsafe fn from_raw(context: &Context, raw: sys::cl_mem) -> Result<Self> {
        // SAFETY: the caller vouches for the handle.
        let (owned, kind) = unsafe { (Owned::retain(raw)?, mem_type_in(context, raw)?) };
        if matches!(kind, MemObjectType::BUFFER | MemObjectType::PIPE) {
            return Err(invalid("image", format!("the handle is a {kind:?}")));
        }
        let getters = (function!(clGetImageInfo)?, function!(clGetMemObjectInfo)?);
        // SAFETY: the handle is a live image.
        let (image, memory) = unsafe {
            (
                Unwrapped::new(raw, getters.0),
                Unwrapped::new(raw, getters.1),
            )
        };
        let extent = |query| image.get::<usize>(query);
        let [second, third] = match kind {
            MemObjectType::IMAGE1D_ARRAY => [extent(sys::CL_IMAGE_ARRAY_SIZE)?, 1],
            MemObjectType::IMAGE2D => [extent(sys::CL_IMAGE_HEIGHT)?, 1],
            MemObjectType::IMAGE2D_ARRAY => [
                extent(sys::CL_IMAGE_HEIGHT)?,
                extent(sys::CL_IMAGE_ARRAY_SIZE)?,
            ],
            MemObjectType::IMAGE3D => [extent(sys::CL_IMAGE_HEIGHT)?, extent(sys::CL_IMAGE_DEPTH)?],
            _ => [1, 1],
        };
        let shape = ImageShape::new(kind, [extent(sys::CL_IMAGE_WIDTH)?, second, third]);
        let access = match memory.get::<BufferFlagsInfo>(sys::CL_MEM_FLAGS)? {
            flags if flags.contains(BufferFlagsInfo::READ_ONLY) => ImageAccess::ReadOnly,
            flags if flags.contains(BufferFlagsInfo::WRITE_ONLY) => ImageAccess::WriteOnly,
            _ => ImageAccess::ReadWrite,
        };
        let (format, pixel_size) = (
            image.get(sys::CL_IMAGE_FORMAT)?,
            extent(sys::CL_IMAGE_ELEMENT_SIZE)?,
        );
        let bytes = pixel_size * shape.size().iter().product::<usize>();
        let (over_buffer, backing) = if kind == MemObjectType::IMAGE1D_BUFFER {
            let buffer = image.get(sys::CL_IMAGE_BUFFER)?;
            // SAFETY: the image keeps its buffer alive.
            (Some(owned), unsafe { Owned::retain(buffer) }?)
        } else {
            (None, owned)
        };
        let allocation = Allocation::adopt(context.shared(), Backing::Mem(backing), bytes);
        let over_buffer = over_buffer.map(|image| allocation.child(image));
        Ok(Self {
            memory: ImageMemory {
                over_buffer,
                allocation,
            },
            format,
            shape,
            access,
            pixel_size,
        })
    }

    /// The driver's handle, valid while this image is.
    ///
    /// If it lies over a buffer whose zeros are still due, the call waits for them. Commands on the handle are not
    /// ordered against Clastic's, unless they are made within [`Queue::lend`].
    pub fn as_raw(&self) -> Result<sys::cl_mem> {
        self.memory.allocation.expose().map(|()| self.raw())
    }

    /// The driver's handle, for a call that shows no pixel.
    pub(crate) fn raw(&self) -> sys::cl_mem {
        self.memory.raw()
    }

    /// The image's context.
    pub fn context(&self) -> Context {
        self.memory.allocation.context().handle()
    }

    /// The format of its pixels.
    pub fn format(&self) -> ImageFormat {
        self.format
    }

    /// Its kind and size.
    pub fn shape(&self) -> ImageShape {
        self.shape
    }

    /// What kernels may do with it.
    pub fn access(&self) -> ImageAccess {
        self.access
    }

    /// A view of `size` pixels from `origin`. Both have one number for each of the image's coordinates.
    pub fn rect<const N: usize>(
        &self,
        origin: [usize; N],
        size: [usize; N],
    ) -> Result<ImageView<'_>> {
        self.as_image_view().part(&origin, &size)
    }

    /// A writable view of `size` pixels from `origin`.
    pub fn rect_mut<const N: usize>(
        &mut self,
        origin: [usize; N],
        size: [usize; N],
    ) -> Result<ImageViewMut<'_>> {
        self.rect(origin, size).map(ImageViewMut)
    }
}

impl AsArg for Image {
    #[inline]
    fn arg(&self, mutable: bool) -> Arg<'_> {
        let kind = MemoryKind::Image {
            object_type: self.shape.kind().raw(),
            readable: self.access != ImageAccess::WriteOnly,
            writable: self.access != ImageAccess::ReadOnly,
        };
        let object = self.memory.over_buffer.as_ref();
        Arg::Memory(MemoryArg {
            region: self.memory.region(),
            object,
            element: u8::TYPE,
            kind,
            mutable,
        })
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Image({}, {}, {:?})",
            self.shape, self.format, self.access
        )
    }
}
