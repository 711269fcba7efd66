//! What both forms of the demo do around their kernels: options, files, timing and the check.

mod picture;
mod reference;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Parser;
use clastic::prelude::*;
use picture::Picture;
pub use picture::Pixel;

const RENDERED_SIZE: [usize; 2] = [1536, 1024];

/// The device's side of the demo. A `size` is a width and a height, and every buffer has that many elements.
pub trait Kernels {
    /// Draws the Mandelbrot set.
    fn render(queue: &Queue, size: [usize; 2], pixels: &mut Buffer<Pixel>) -> clastic::Result<()>;

    /// Records the search for edges.
    fn record(
        context: &Context,
        size: [usize; 2],
        pixels: &Buffer<Pixel>,
        edges: &mut Buffer<u8>,
    ) -> clastic::Result<Graph>;
}

/// Finds the edges in a picture on an OpenCL device, checks them against the host, and writes them as a PNG.
#[derive(Parser)]
struct Options {
    /// A PNG or JPEG [default: a picture rendered on the device]
    image: Option<PathBuf>,
    /// The file to write [default: NAME-edges.png in the current folder]
    #[arg(short, long)]
    output: Option<PathBuf>,
    /// Print the graph in Graphviz's DOT language, and do nothing else
    #[arg(long)]
    dot: bool,
}

pub fn main<K: Kernels>() -> ExitCode {
    match run::<K>(Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run<K: Kernels>(Options { image, output, dot }: Options) -> Result<()> {
    let output = picture::destination(image.as_deref(), output)?;
    let loaded = image.as_deref().map(picture::load).transpose()?;
    let device = Device::best()?;
    let context = Context::new(&device)?;
    let queue = Queue::new(&context)?;
    let picture = match loaded {
        Some(picture) => picture,
        None => render::<K>(&queue, RENDERED_SIZE)?,
    };

    let Found { edges, time, graph } = find_edges::<K>(&context, &queue, &picture)?;
    if dot {
        print!("{graph}");
        return Ok(());
    }
    reference::check(&picture, &edges)?;
    picture::save_grey(&output, picture.size, &edges)?;

    let [width, height] = picture.size;
    let source = image.map_or("rendered on the device".into(), |path| {
        path.display().to_string()
    });
    println!("Device   {}", device.name()?);
    println!("Picture  {width} x {height}, {source}");
    println!("Time     {time:.2?} for grey, blur and Sobel; the host gets the same result");
    println!("Wrote    {}", output.display());
    Ok(())
}

fn render<K: Kernels>(queue: &Queue, size: [usize; 2]) -> Result<Picture> {
    let mut pixels = Buffer::zeros(queue, size[0] * size[1])?;
    K::render(queue, size, &mut pixels)?;
    Ok(Picture {
        size,
        pixels: queue.read_vec(&pixels)?,
    })
}

struct Found {
    edges: Vec<u8>,
    time: Duration,
    /// In the DOT language.
    graph: String,
}

fn find_edges<K: Kernels>(context: &Context, queue: &Queue, picture: &Picture) -> Result<Found> {
    let pixels = Buffer::from_slice(queue, &picture.pixels)?;
    let mut edges = Buffer::zeros(queue, pixels.len())?;
    let graph = K::record(context, picture.size, &pixels, &mut edges)?;
    let mut plan = graph.instantiate()?;

    // Some drivers compile during the first run.
    plan.run(queue)?;
    queue.finish()?;
    let start = Instant::now();
    plan.run(queue)?;
    queue.finish()?;
    let time = start.elapsed();
    Ok(Found {
        edges: queue.read_vec(&edges)?,
        time,
        graph: plan.to_dot(),
    })
}

/// Checks `K` against the host, on a rendered picture and on noise of awkward sizes.
#[cfg(test)]
pub fn check_against_host<K: Kernels>() -> Result<()> {
    let context = Context::new(&Device::best()?)?;
    let queue = Queue::new(&context)?;
    let rendered = render::<K>(&queue, [24, 16])?;
    assert!(
        rendered
            .pixels
            .iter()
            .any(|pixel| *pixel != rendered.pixels[0])
    );
    let noise = [[1, 1], [1, 7], [7, 1], [37, 19]].map(|size| {
        let pixel = |at: usize| (at as u32 + 1).wrapping_mul(0x9E37_79B9).to_le_bytes();
        Picture {
            size,
            pixels: (0..size[0] * size[1]).map(pixel).collect(),
        }
    });
    for picture in noise.iter().chain([&rendered]) {
        reference::check(picture, &find_edges::<K>(&context, &queue, picture)?.edges)?;
    }
    Ok(())
}
