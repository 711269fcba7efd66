//! Images and samplers.

mod builder;
mod color;
mod commands;
mod copy;
mod format;
mod handle;
mod layers;
mod map;
mod sampler;
mod shape;
mod view;

pub use builder::ImageBuilder;
pub use color::Color;
pub use format::{ImageAccess, ImageFormat};
pub use handle::Image;
pub use map::{ImageMap, ImageMapMut};
pub use sampler::{Sampler, SamplerBuilder};
pub use shape::ImageShape;
pub use view::{AsImageView, AsImageViewMut, ImageView, ImageViewMut};

pub(crate) mod hidden {
    pub use super::copy::ImageCopy;
}
