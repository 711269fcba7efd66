//! The kinds and sizes of images.

use std::fmt;

use crate::error::invalid;
use crate::{Device, MemObjectType, Result, sys};

/// The kind of an image and its size in pixels.
///
/// A number converts to a 1D shape, `[width, height]` to a 2D one and `[width, height, depth]` to a 3D one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageShape {
    kind: MemObjectType,
    size: [usize; 3],
}

impl ImageShape {
    /// An `image1d_array_t`. The layer is the second coordinate.
    pub const fn array_1d(width: usize, layers: usize) -> Self {
        Self {
            kind: MemObjectType::IMAGE1D_ARRAY,
            size: [width, layers, 1],
        }
    }

    /// An `image2d_array_t`. The layer is the third coordinate.
    pub const fn array_2d([width, height]: [usize; 2], layers: usize) -> Self {
        Self {
            kind: MemObjectType::IMAGE2D_ARRAY,
            size: [width, height, layers],
        }
    }

    pub(super) const fn new(kind: MemObjectType, size: [usize; 3]) -> Self {
        Self { kind, size }
    }

    /// Which kind of image it is.
    pub const fn kind(self) -> MemObjectType {
        self.kind
    }

    /// The extent along each coordinate, layers included, and one along those that the image lacks.
    pub const fn size(self) -> [usize; 3] {
        self.size
    }

    /// How many coordinates a pixel has, its layer included.
    pub const fn dimensions(self) -> usize {
        match self.kind {
            MemObjectType::IMAGE3D | MemObjectType::IMAGE2D_ARRAY => 3,
            MemObjectType::IMAGE2D | MemObjectType::IMAGE1D_ARRAY => 2,
            _ => 1,
        }
    }

    /// The bytes in an image of this shape, if `device` can hold it.
    pub(super) fn bytes_on(self, device: &Device, pixel_size: usize) -> Result<usize> {
        let (width, height, layers) = (
            Device::image2d_max_width,
            Device::image2d_max_height,
            Device::image_max_array_size,
        );
        let limits: &[fn(&Device) -> Result<usize>] = match self.kind {
            MemObjectType::IMAGE1D_BUFFER => &[Device::image_max_buffer_size],
            MemObjectType::IMAGE1D_ARRAY => &[width, layers],
            MemObjectType::IMAGE3D => &[
                Device::image3d_max_width,
                Device::image3d_max_height,
                Device::image3d_max_depth,
            ],
            _ => &[width, height, layers],
        };
        let limits = limits[..self.dimensions()]
            .iter()
            .map(|limit| limit(device))
            .collect::<Result<Vec<_>>>()?;
        if self
            .size
            .iter()
            .zip(&limits)
            .any(|(extent, limit)| !(1..=*limit).contains(extent))
        {
            return Err(invalid(
                "image size",
                format!(
                    "`{device}` has no {self}; make each extent at least 1 and at most {limits:?}"
                ),
            ));
        }
        let most = device.global_mem_size()?;
        let bytes = self
            .size
            .into_iter()
            .try_fold(pixel_size, usize::checked_mul);
        bytes.filter(|&bytes| bytes as u64 <= most).ok_or_else(|| {
            let reason = format!("a {self} of {pixel_size}-byte pixels exceeds the {most} bytes of `{device}`; split it");
            invalid("image size", reason)
        })
    }

    /// The descriptor of an image with tightly packed rows, over `buffer` unless that is null.
    pub(super) fn descriptor(self, buffer: sys::cl_mem) -> sys::_cl_image_desc {
        let [width, second, third] = self.size;
        let (height, depth, layers) = match self.kind {
            MemObjectType::IMAGE1D_ARRAY => (0, 0, second),
            MemObjectType::IMAGE2D => (second, 0, 0),
            MemObjectType::IMAGE2D_ARRAY => (second, 0, third),
            MemObjectType::IMAGE3D => (second, third, 0),
            _ => (0, 0, 0),
        };
        sys::_cl_image_desc {
            image_type: self.kind.raw(),
            image_width: width,
            image_height: height,
            image_depth: depth,
            image_array_size: layers,
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer,
        }
    }
}

impl From<usize> for ImageShape {
    fn from(width: usize) -> Self {
        Self::new(MemObjectType::IMAGE1D, [width, 1, 1])
    }
}

impl From<[usize; 1]> for ImageShape {
    fn from([width]: [usize; 1]) -> Self {
        width.into()
    }
}

impl From<[usize; 2]> for ImageShape {
    fn from([width, height]: [usize; 2]) -> Self {
        Self::new(MemObjectType::IMAGE2D, [width, height, 1])
    }
}

impl From<[usize; 3]> for ImageShape {
    fn from(size: [usize; 3]) -> Self {
        Self::new(MemObjectType::IMAGE3D, size)
    }
}

impl fmt::Display for ImageShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = format!("{:?}", self.kind).to_lowercase();
        write!(f, "{:?} {kind}_t", &self.size[..self.dimensions()])
    }
}
