//! The same edge detection on the host, written apart from the kernels so that it can check them.

use anyhow::{Result, bail};

use super::picture::Picture;

/// Fails unless `edges` are those of `picture`, give or take one level for the device's square root.
pub fn check(picture: &Picture, edges: &[u8]) -> Result<()> {
    let expected = find_edges(picture);
    if let Some(at) = (0..expected.len()).find(|&at| edges[at].abs_diff(expected[at]) > 1) {
        let (x, y) = (at % picture.size[0], at / picture.size[0]);
        bail!(
            "pixel ({x}, {y}) is {} on the device and {} on the host",
            edges[at],
            expected[at]
        );
    }
    Ok(())
}

fn find_edges(Picture { size, pixels }: &Picture) -> Vec<u8> {
    let grey = pixels.iter().map(|pixel| {
        let [r, g, b, a] = pixel.map(i32::from);
        let luma = (77 * r + 150 * g + 29 * b + 128) / 256;
        (luma * a + 128 * (255 - a)) / 255
    });
    let mut smooth: Vec<i32> = grey.collect();
    for filter in [&[&[1, 4, 6, 4, 1][..]][..], &[&[1], &[4], &[6], &[4], &[1]]] {
        smooth = convolve(&smooth, *size, filter)
            .map(|sum| (sum + 8) / 16)
            .collect();
    }
    let across = convolve(&smooth, *size, &[&[-1, 0, 1], &[-2, 0, 2], &[-1, 0, 1]]);
    let down = convolve(&smooth, *size, &[&[-1, -2, -1], &[0, 0, 0], &[1, 2, 1]]);
    across
        .zip(down)
        .map(|(x, y)| (x * x + y * y).isqrt().min(255) as u8)
        .collect()
}

/// Weighted sums around each pixel. The border's pixels continue outwards.
fn convolve(
    image: &[i32],
    [width, height]: [usize; 2],
    filter: &[&[i32]],
) -> impl Iterator<Item = i32> {
    (0..image.len()).map(move |at| {
        let mut sum = 0;
        for (j, row) in filter.iter().enumerate() {
            let y = (at / width + j)
                .saturating_sub(filter.len() / 2)
                .min(height - 1);
            for (i, weight) in row.iter().enumerate() {
                let x = (at % width + i)
                    .saturating_sub(row.len() / 2)
                    .min(width - 1);
                sum += weight * image[y * width + x];
            }
        }
        sum
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_is_an_edge() {
        // Blurred, the step from 0 to 32 is 0 0 2 10 22 30 32 32, and Sobel is four times the central difference.
        let pixels = [0, 0, 0, 0, 32, 32, 32, 32].map(|v| [v, v, v, 255]).into();
        let picture = Picture {
            size: [8, 1],
            pixels,
        };
        assert_eq!(find_edges(&picture), [0, 8, 40, 80, 80, 40, 8, 0]);
        assert!(check(&picture, &[0; 8]).is_err());
    }

    #[test]
    fn colours_under_transparent_pixels_leave_no_trace() {
        let pixels = [0, 255, 0, 255].map(|v| [v, v, v, 0]).into();
        assert_eq!(
            find_edges(&Picture {
                size: [2, 2],
                pixels
            }),
            [0; 4]
        );
    }
}
