//! Pictures on the host, and their files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use image::metadata::Orientation;
use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult};

/// Red, green, blue and alpha.
pub type Pixel = [u8; 4];

#[derive(Debug, PartialEq)]
pub struct Picture {
    /// Width and height.
    pub size: [usize; 2],
    /// Row by row, from the top.
    pub pixels: Vec<Pixel>,
}

/// Reads a PNG or JPEG of any colour type, whatever the file is called, and turns it as a viewer would.
pub fn load(path: &Path) -> Result<Picture> {
    let image = decode(path)
        .with_context(|| format!("cannot read {} as a PNG or JPEG", path.display()))?
        .into_rgba8();
    Ok(Picture {
        size: [image.width() as usize, image.height() as usize],
        pixels: image.pixels().map(|pixel| pixel.0).collect(),
    })
}

fn decode(path: &Path) -> ImageResult<DynamicImage> {
    let mut decoder = ImageReader::open(path)?
        .with_guessed_format()?
        .into_decoder()?;
    // A header can claim any size, and decoding allocates that much before it reads a pixel.
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(1 << 31);
    limits.reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    Ok(image)
}

/// Where to write the edges of `input`: `chosen`, or a new name in the current folder. It is never the input itself.
pub fn destination(input: Option<&Path>, chosen: Option<PathBuf>) -> Result<PathBuf> {
    let Some(input) = input else {
        return Ok(chosen.unwrap_or_else(|| "edges.png".into()));
    };
    let output = chosen.unwrap_or_else(|| {
        let mut name = input.file_stem().unwrap_or_default().to_owned();
        name.push("-edges.png");
        name.into()
    });
    ensure!(
        !same_file::is_same_file(input, &output).unwrap_or(false),
        "{} is the input; name another file with --output",
        output.display()
    );
    Ok(output)
}

pub fn save_grey(path: &Path, [width, height]: [usize; 2], grey: &[u8]) -> Result<()> {
    let (width, height) = (width.try_into()?, height.try_into()?);
    image::save_buffer_with_format(path, grey, width, height, ColorType::L8, ImageFormat::Png)
        .with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use image::codecs::jpeg::JpegEncoder;
    use image::{GrayImage, ImageEncoder, Luma};

    use super::*;

    /// Black on the left, white on the right.
    fn halves() -> GrayImage {
        GrayImage::from_fn(16, 8, |x, _| Luma([if x < 8 { 0 } else { 255 }]))
    }

    #[test]
    fn every_colour_type_gives_the_same_picture_under_any_name() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let grey = DynamicImage::from(GrayImage::from_fn(3, 1, |x, _| Luma([x as u8 * 100])));
        let expected = Picture {
            size: [3, 1],
            pixels: [0, 100, 200].map(|v| [v, v, v, 255]).into(),
        };
        let variants: [(&str, DynamicImage); 5] = [
            ("grey.png", grey.clone()),
            ("really a png.jpg", grey.to_rgb8().into()),
            ("no extension", grey.to_luma_alpha8().into()),
            ("GREY16.PNG", grey.to_luma16().into()),
            ("é.jpeg", grey.to_rgba16().into()),
        ];
        for (name, image) in variants {
            let path = folder.path().join(name);
            image.save_with_format(&path, ImageFormat::Png)?;
            assert_eq!(load(&path)?, expected, "{name}");
        }
        Ok(())
    }

    #[test]
    fn a_photograph_is_turned_upright() -> Result<()> {
        // A little-endian TIFF directory whose one entry is orientation 6: turn a quarter clockwise.
        let exif = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
        let file = tempfile::NamedTempFile::new()?;
        let mut encoder = JpegEncoder::new_with_quality(file.as_file(), 100);
        encoder.set_exif_metadata(exif.into())?;
        encoder.encode_image(&halves())?;

        let picture = load(file.path())?;
        assert_eq!(picture.size, [8, 16]);
        assert!(picture.pixels[7][0] < 8 && picture.pixels[15 * 8][0] > 247);
        Ok(())
    }

    #[test]
    fn what_is_no_picture_is_named() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("cut short.png");
        halves().save(&path)?;
        let whole = fs::read(&path)?;
        for contents in [&whole[..whole.len() / 2], b"", b"plain text"] {
            fs::write(&path, contents)?;
            assert!(
                load(&path)
                    .unwrap_err()
                    .to_string()
                    .contains("cut short.png")
            );
        }
        assert!(load(folder.path()).is_err());
        Ok(())
    }

    #[test]
    fn the_input_is_never_the_destination() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let (input, link) = (
            folder.path().join("edges.png"),
            folder.path().join("link.png"),
        );
        halves().save(&input)?;
        fs::hard_link(&input, &link)?;
        assert_eq!(
            destination(Some(&input), None)?,
            Path::new("edges-edges.png")
        );
        for alias in [input.clone(), link] {
            assert!(destination(Some(&input), Some(alias)).is_err());
        }
        Ok(())
    }
}
