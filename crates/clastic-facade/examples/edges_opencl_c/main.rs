//! Edge detection as a graph of OpenCL C kernels. `edges` is the same program with its kernels in Rust.
//!
//! `cargo run --release --example edges_opencl_c -- [IMAGE]`

#[path = "../edges/demo/mod.rs"]
mod demo;

use std::process::ExitCode;

use clastic::prelude::*;
use demo::Pixel;

const SOURCE: &str = include_str!("edges.cl");

struct InOpenClC;

impl demo::Kernels for InOpenClC {
    fn render(queue: &Queue, size: [usize; 2], pixels: &mut Buffer<Pixel>) -> Result<()> {
        assert_eq!(pixels.len(), size[0] * size[1]);
        let mandelbrot = Program::build(queue.context(), SOURCE)?.kernel("mandelbrot")?;
        let [width, height] = &size.map(|length| length as i32);
        // SAFETY: the kernel stays within `size`, and the buffer has that many pixels.
        unsafe {
            queue.launch(
                &mandelbrot,
                LaunchConfig::covering(size),
                (pixels, width, height),
            )
        }
    }

    fn record(
        context: &Context,
        size: [usize; 2],
        pixels: &Buffer<Pixel>,
        edges: &mut Buffer<u8>,
    ) -> Result<Graph> {
        assert_eq!([pixels.len(), edges.len()], [size[0] * size[1]; 2]);
        let program = Program::build(context, SOURCE)?;
        let (to_grey, blur, sobel) = (
            program.kernel("grey")?,
            program.kernel("blur")?,
            program.kernel("sobel")?,
        );
        let all = LaunchConfig::covering(size);
        let [width, height] = &size.map(|length| length as i32);

        let graph = Graph::new(context);
        let mut grey = graph.temp::<u8>(pixels.len())?;
        let mut streaked = graph.temp::<u8>(pixels.len())?;
        let mut blurred = graph.temp::<u8>(pixels.len())?;
        // SAFETY: the kernels stay within `size`, and every buffer has that many pixels.
        unsafe {
            graph.launch(&to_grey, all, (&mut grey, pixels, width, height))?;
            graph.launch(
                &blur,
                all,
                (&mut streaked, &grey, width, height, &1i32, &0i32),
            )?;
            graph.launch(
                &blur,
                all,
                (&mut blurred, &streaked, width, height, &0i32, &1i32),
            )?;
            graph.launch(&sobel, all, (edges, &blurred, width, height))?;
        }
        Ok(graph)
    }
}

fn main() -> ExitCode {
    demo::main::<InOpenClC>()
}

#[test]
fn the_device_agrees_with_the_host() -> anyhow::Result<()> {
    demo::check_against_host::<InOpenClC>()
}
