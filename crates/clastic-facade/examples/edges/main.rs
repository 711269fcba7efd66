//! Edge detection as a graph of kernels written in Rust. `edges_opencl_c` is the same program in OpenCL C.
//!
//! `cargo run --release --example edges -- [IMAGE]`

#![forbid(unsafe_code)]

mod demo;

use std::process::ExitCode;

use clastic::prelude::*;
use demo::Pixel;

#[clastic::kernels]
mod gpu {
    use clastic::lang::*;

    /// Luminance, over a mid-grey background so that both black and white shapes show against transparency.
    #[kernel]
    pub fn grey(out: &mut u8, pixel: &[u8; 4]) {
        let luma =
            (77 * pixel[0] as u32 + 150 * pixel[1] as u32 + 29 * pixel[2] as u32 + 128) / 256;
        let alpha = pixel[3] as u32;
        *out = ((luma * alpha + 128 * (255 - alpha)) / 255) as u8;
    }

    /// The pixel `dx` to the right of this item's and `dy` below it. The border's pixels continue outwards.
    fn near(image: &[u8], dx: i32, dy: i32) -> i32 {
        let x = (global_id(0) as i32 + dx)
            .max(0)
            .min(global_size(0) as i32 - 1);
        let y = (global_id(1) as i32 + dy)
            .max(0)
            .min(global_size(1) as i32 - 1);
        image[y as usize * global_size(0) + x as usize] as i32
    }

    /// A binomial blur along the direction `dx`, `dy`.
    #[kernel]
    pub fn blur(out: &mut u8, image: &[u8], dx: i32, dy: i32) {
        let inner = near(image, -dx, -dy) + near(image, dx, dy);
        let outer = near(image, -2 * dx, -2 * dy) + near(image, 2 * dx, 2 * dy);
        *out = ((6 * near(image, 0, 0) + 4 * inner + outer + 8) / 16) as u8;
    }

    /// The gradient's squared length.
    #[kernel]
    pub fn sobel(out: &mut i32, image: &[u8]) {
        let falling = near(image, 1, 1) - near(image, -1, -1);
        let rising = near(image, 1, -1) - near(image, -1, 1);
        let across = falling + rising + 2 * (near(image, 1, 0) - near(image, -1, 0));
        let down = falling - rising + 2 * (near(image, 0, 1) - near(image, 0, -1));
        *out = across * across + down * down;
    }

    #[kernel]
    pub fn shade(out: &mut u8, gradient: &i32) {
        *out = (*gradient as f32).sqrt() as u8;
    }

    #[kernel]
    pub fn mandelbrot(pixel: &mut [u8; 4]) {
        let scale = 3.6 / global_size(0) as f32;
        let re = global_id(0) as f32 * scale - 2.4;
        let im = (global_id(1) as f32 - 0.5 * global_size(1) as f32) * scale;
        let (mut x, mut y) = (0.0f32, 0.0f32);
        let mut steps = 0u32;
        while steps < 64 && x * x + y * y < 4.0 {
            let next = x * x - y * y + re;
            y = 2.0 * x * y + im;
            x = next;
            steps += 1;
        }
        *pixel = [
            (steps * 36) as u8,
            (steps * 20) as u8,
            (steps * 52) as u8,
            255,
        ];
    }
}

struct InRust;

impl demo::Kernels for InRust {
    fn render(queue: &Queue, size: [usize; 2], pixels: &mut Buffer<Pixel>) -> Result<()> {
        gpu::mandelbrot::launch(queue, size, (pixels,))
    }

    fn record(
        context: &Context,
        size: [usize; 2],
        pixels: &Buffer<Pixel>,
        edges: &mut Buffer<u8>,
    ) -> Result<Graph> {
        let graph = Graph::new(context);
        let mut grey = graph.temp::<u8>(pixels.len())?;
        let mut streaked = graph.temp::<u8>(pixels.len())?;
        let mut blurred = graph.temp::<u8>(pixels.len())?;
        let mut gradient = graph.temp::<i32>(pixels.len())?;
        gpu::grey::launch(&graph, size, (&mut grey, pixels))?;
        gpu::blur::launch(&graph, size, (&mut streaked, &grey, &1i32, &0i32))?;
        gpu::blur::launch(&graph, size, (&mut blurred, &streaked, &0i32, &1i32))?;
        // These two meet only at their own pixel, so they become one kernel and `gradient` is never stored.
        gpu::sobel::launch(&graph, size, (&mut gradient, &blurred))?;
        gpu::shade::launch(&graph, size, (edges, &gradient))?;
        Ok(graph)
    }
}

fn main() -> ExitCode {
    demo::main::<InRust>()
}

#[test]
fn the_device_agrees_with_the_host() -> anyhow::Result<()> {
    demo::check_against_host::<InRust>()
}
