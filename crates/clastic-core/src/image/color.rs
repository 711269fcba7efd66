//! The colour that fills an image.

use crate::error::invalid;
use crate::{ChannelType, Float4, ImageFormat, Int4, Result, Uint4};

/// Red, green, blue and alpha as a kernel would write them, whatever order the image stores them in.
///
/// It converts from arrays and vectors of four `f32`, `i32` or `u32`. Normalised and floating-point formats take
/// floats, and the others integers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color(Channels);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Channels {
    Floats([f32; 4]),
    Integers([i64; 4]),
}

macro_rules! conversions {
    ($($channel:ty, $vector:ty => $variant:ident;)*) => {$(
        impl From<[$channel; 4]> for Color {
            fn from(channels: [$channel; 4]) -> Self {
                Self(Channels::$variant(channels.map(Into::into)))
            }
        }

        impl From<$vector> for Color {
            fn from(channels: $vector) -> Self {
                channels.to_array().into()
            }
        }
    )*};
}

conversions! {
    f32, Float4 => Floats;
    i32, Int4 => Integers;
    u32, Uint4 => Integers;
}

impl Color {
    /// The words that the driver takes for an image of `format`.
    pub(super) fn words(self, format: ImageFormat) -> Result<Uint4> {
        let range = match format.channel_type {
            ChannelType::SIGNED_INT8 => Some(i8::MIN.into()..=i8::MAX.into()),
            ChannelType::SIGNED_INT16 => Some(i16::MIN.into()..=i16::MAX.into()),
            ChannelType::SIGNED_INT32 => Some(i32::MIN.into()..=i32::MAX.into()),
            ChannelType::UNSIGNED_INT8 => Some(0..=u8::MAX.into()),
            ChannelType::UNSIGNED_INT16 => Some(0..=u16::MAX.into()),
            ChannelType::UNSIGNED_INT32 => Some(0..=i64::from(u32::MAX)),
            _ => None,
        };
        match (self.0, range) {
            (Channels::Floats(channels), None) => Ok(channels.map(f32::to_bits).into()),
            (Channels::Integers(channels), Some(range))
                if channels.iter().all(|channel| range.contains(channel)) =>
            {
                Ok(channels.map(|channel| channel as u32).into())
            }
            (given, range) => {
                let wanted = range.map_or("floats".to_owned(), |range| {
                    format!("integers in {range:?}")
                });
                Err(invalid(
                    "colour",
                    format!("the format {format} takes {wanted}, not {given:?}"),
                ))
            }
        }
    }
}
