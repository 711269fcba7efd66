//! Streams a file of any size through the device, and turns its ASCII letters into capitals.
//!
//! Chunks take turns on three lanes, each with a queue, a buffer and pinned memory. While one chunk goes up, another is
//! in the kernel, a third comes down, and the host reads and writes the files.
//!
//! ```text
//! cargo run --release --example stream -- INPUT OUTPUT
//! ```
#![forbid(unsafe_code)]

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use clap::Parser;
use clastic::Transfer;
use clastic::prelude::*;
use indicatif::{HumanBytes, ProgressBar, ProgressStyle};
use same_file::Handle;

const LANES: usize = 3;

#[clastic::kernels]
mod gpu {
    use clastic::lang::*;

    #[kernel]
    pub fn capitalise(byte: &mut u8) {
        if *byte >= 97 && *byte <= 122 {
            *byte -= 32;
        }
    }
}

/// Copies a file through the device, turning a to z into capitals. With no files, it makes and checks a sample.
#[derive(Parser)]
struct Options {
    /// The file to read
    #[arg(requires = "output")]
    input: Option<PathBuf>,
    /// The file to write
    output: Option<PathBuf>,
    /// The size of each buffer, in KiB
    #[arg(long, default_value_t = 4096, value_parser = clap::value_parser!(u32).range(1..=1 << 20))]
    chunk: u32,
}

/// A lane with nothing to do.
struct Lane {
    queue: Queue,
    buffer: Buffer<u8>,
    input: Pinned<u8>,
    output: Pinned<u8>,
}

/// A lane whose transfers have its host memory.
struct Busy {
    queue: Queue,
    buffer: Buffer<u8>,
    upload: Transfer<Pinned<u8>>,
    download: Transfer<Pinned<u8>>,
    /// How much of the chunk came from the file.
    filled: usize,
}

impl Lane {
    fn new(context: &Context, chunk: usize) -> Result<Self> {
        let queue = Queue::new(context)?;
        Ok(Self {
            buffer: Buffer::zeros(&queue, chunk)?,
            input: Pinned::zeros(&queue, chunk)?,
            output: Pinned::zeros(&queue, chunk)?,
            queue,
        })
    }

    /// Issues a chunk's three commands. None of them waits.
    fn start(self, filled: usize) -> Result<Busy> {
        let Self {
            queue,
            mut buffer,
            input,
            output,
        } = self;
        let upload = queue.write_async(&mut buffer, input)?;
        gpu::capitalise::launch(&queue, filled, (&mut buffer.slice_mut(..filled)?,))?;
        let download = queue.read_async(&buffer, output)?;
        Ok(Busy {
            queue,
            buffer,
            upload,
            download,
            filled,
        })
    }
}

impl Busy {
    fn wait(self) -> Result<(Lane, usize)> {
        let Self {
            queue,
            buffer,
            upload,
            download,
            filled,
        } = self;
        Ok((
            Lane {
                queue,
                buffer,
                input: upload.wait()?,
                output: download.wait()?,
            },
            filled,
        ))
    }
}

/// Reads until `chunk` is full or the file ends, and returns how many bytes that was.
fn fill(file: &mut File, chunk: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while filled < chunk.len() {
        match file.read(&mut chunk[filled..]) {
            Ok(0) => break,
            Ok(bytes) => filled += bytes,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}

fn stream(from: &Path, to: &Path, chunk: usize) -> Result<()> {
    let (reading, writing) = (
        || format!("cannot read {}", from.display()),
        || format!("cannot write {}", to.display()),
    );
    let mut input = File::open(from).with_context(reading)?;
    let metadata = input.metadata().with_context(reading)?;
    ensure!(
        !metadata.is_dir(),
        "{} is a folder; name a file",
        from.display()
    );
    let device = Device::best()?;
    let context = Context::new(&device)?;
    let mut idle = (0..LANES)
        .map(|_| Lane::new(&context, chunk))
        .collect::<Result<Vec<_>>>()?;

    // The output is emptied only once it is known not to be the input under another name.
    let mut output = File::options()
        .write(true)
        .create(true)
        .truncate(false)
        .open(to)
        .with_context(writing)?;
    ensure!(
        Handle::from_file(input.try_clone()?)? != Handle::from_file(output.try_clone()?)?,
        "{} is the input file; name another file for the output",
        to.display()
    );
    if output.metadata().with_context(writing)?.is_file() {
        output.set_len(0).with_context(writing)?;
    }

    let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}, {bytes_per_sec}")?;
    let progress = ProgressBar::new(metadata.len()).with_style(style);
    let (mut busy, mut ended) = (VecDeque::new(), false);
    loop {
        while !ended && let Some(mut lane) = idle.pop() {
            let filled = fill(&mut input, &mut lane.input).with_context(reading)?;
            ended = filled < chunk;
            busy.push_back(lane.start(filled)?);
        }
        let Some(oldest) = busy.pop_front() else {
            break;
        };
        let (lane, filled) = oldest.wait()?;
        output
            .write_all(&lane.output[..filled])
            .with_context(writing)?;
        progress.inc(filled as u64);
        idle.push(lane);
    }
    progress.finish_and_clear();
    eprintln!(
        "Streamed {} through {LANES} buffers of {} on {} in {:.2?}.",
        HumanBytes(progress.position()),
        HumanBytes(chunk as u64),
        device.name()?,
        progress.elapsed()
    );
    Ok(())
}

fn main() -> Result<()> {
    let options = Options::parse();
    let chunk = options.chunk as usize * 1024;
    if let Some((input, output)) = options.input.zip(options.output) {
        return stream(&input, &output, chunk);
    }

    let folder = tempfile::tempdir()?;
    let (input, output) = (folder.path().join("sample"), folder.path().join("capitals"));
    let sample = "Sandstone, shale and breccia are clastic rocks.\n".repeat(1_000_000);
    fs::write(&input, &sample)?;
    stream(&input, &output, chunk)?;
    ensure!(
        fs::read(&output)? == sample.to_ascii_uppercase().as_bytes(),
        "the device's result differs from the host's"
    );
    eprintln!("The result matches the host's.");
    Ok(())
}
