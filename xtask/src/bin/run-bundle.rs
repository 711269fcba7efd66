//! The `run` program of a bundle: runs the binaries beside it, and prints a summary.

use std::env::consts::DLL_SUFFIX;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, io, thread};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use tempfile::TempDir;

/// Runs the bundle's tests, examples, benchmarks (once each) and comparison.
#[derive(Parser)]
#[command(bin_name = "run")]
struct Options {
    /// Run only binaries whose path in the bundle contains one of these, such as `tests/` or `clastic-core`
    filters: Vec<String>,
    /// Kill a binary after this many seconds
    #[arg(long, default_value_t = 600)]
    timeout: u64,
    /// Arguments for each binary
    #[arg(last = true)]
    arguments: Vec<OsString>,
}

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    let own_path = env::current_exe()?;
    let bundle = own_path.parent().context("the bundle has no folder")?;
    let vendors = vendors()?;
    let mut summary = Vec::new();
    let mut failed = 0;
    for binary in binaries(bundle)? {
        let title = binary.strip_prefix(bundle)?.to_string_lossy();
        if !options.filters.is_empty()
            && !options.filters.iter().any(|filter| title.contains(filter))
        {
            continue;
        }
        println!("\n== {title}");
        let start = Instant::now();
        let mut command = Command::new(&binary);
        if let Some(folder) = &vendors {
            command
                .env_remove("OCL_ICD_FILENAMES")
                // NVIDIA's build of the loader appends file names as they are, so the path ends in a separator.
                .env("OCL_ICD_VENDORS", folder.path().join(""));
        }
        let child = command
            .args(&options.arguments)
            .env("CLASTIC_CACHE_DIR", bundle.join("program-cache"))
            .stdin(Stdio::null())
            .spawn();
        let outcome = child.and_then(|child| finish(child, Duration::from_secs(options.timeout)));
        let seconds = start.elapsed().as_secs_f64();
        failed += usize::from(outcome.is_err());
        summary.push(match outcome {
            Ok(()) => format!("ok     {seconds:6.1} s  {title}"),
            Err(error) => format!("FAILED {seconds:6.1} s  {title} ({error})"),
        });
    }
    ensure!(
        !summary.is_empty(),
        "no binary in {} matches {:?}",
        bundle.display(),
        options.filters
    );
    println!(
        "\n{}\n{failed} of {} binaries failed",
        summary.join("\n"),
        summary.len()
    );
    Ok(if failed == 0 {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

/// The Khronos loader cuts `OCL_ICD_FILENAMES` at its first separator in the process's own environment, so a test's
/// child would find only the first driver. Such a list is therefore passed as a folder of `.icd` files.
fn vendors() -> io::Result<Option<TempDir>> {
    let Some(list) = env::var_os("OCL_ICD_FILENAMES") else {
        return Ok(None);
    };
    let folder = tempfile::tempdir()?;
    for (index, library) in env::split_paths(&list).enumerate() {
        let file = folder.path().join(format!("{index}.icd"));
        fs::write(file, format!("{}\n", library.display()))?;
    }
    Ok(Some(folder))
}

fn binaries(bundle: &Path) -> io::Result<Vec<PathBuf>> {
    let mut binaries = Vec::new();
    for folder in ["tests", "examples", "benches"].map(|name| bundle.join(name)) {
        if folder.exists() {
            let mut files = fs::read_dir(folder)?
                .map(|entry| Ok(entry?.path()))
                .collect::<io::Result<Vec<_>>>()?;
            files.retain(|file| !file.to_string_lossy().ends_with(DLL_SUFFIX));
            files.sort();
            binaries.extend(files);
        }
    }
    let compare = bundle
        .join("compare")
        .with_extension(env::consts::EXE_EXTENSION);
    binaries.extend(compare.exists().then_some(compare));
    Ok(binaries)
}

fn finish(mut child: Child, timeout: Duration) -> io::Result<()> {
    let start = Instant::now();
    while start.elapsed() < timeout {
        match child.try_wait()? {
            Some(status) if status.success() => return Ok(()),
            Some(status) => return Err(io::Error::other(status.to_string())),
            None => thread::sleep(Duration::from_millis(20)),
        }
    }
    child.kill()?;
    child.wait()?;
    Err(io::ErrorKind::TimedOut.into())
}
