//! Packs binaries for a machine that has a GPU and no Rust.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use clap::ValueEnum;

use crate::cargo::{self, Artifact, Role};
use crate::process::Run;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Part {
    /// The test binaries and the test kit
    Tests,
    /// The examples and the `clastic` command
    Examples,
    /// The `compare` program, with ocl and opencl3
    Compare,
    /// The criterion benchmarks, with ocl and opencl3
    Benches,
}

const FOLDER: &str = "clastic-bundle";

/// Writes `bundle/clastic-bundle.tar.gz`, with every part if `parts` is empty.
pub fn pack(parts: &[Part], dev: bool) -> Result<()> {
    let parts = if parts.is_empty() {
        Part::value_variants()
    } else {
        parts
    };
    let output = cargo::root().join("bundle");
    let staging = output.join(FOLDER);
    if staging.exists() {
        fs::remove_dir_all(&staging)?;
    }
    let runner =
        cargo::build(cargo::command("build").args(["--package", "xtask", "--bin", "run-bundle"]))?;
    stage(
        &runner.first().context("the runner was not built")?.path,
        &staging.join(format!("run{EXE_SUFFIX}")),
    )?;
    for part in parts {
        for artifact in part.build(dev)? {
            if let Some(place) = part.place(&artifact) {
                stage(&artifact.path, &staging.join(place))?;
            }
        }
    }

    let archive = output.join(format!("{FOLDER}.tar.gz"));
    Command::new("tar")
        .arg("-czf")
        .arg(&archive)
        .arg("-C")
        .arg(&output)
        .arg(FOLDER)
        .run()?;
    fs::remove_dir_all(&staging)?;
    let mebibytes = fs::metadata(&archive)?.len() as f64 / f64::from(1 << 20);
    println!("Wrote {} ({mebibytes:.1} MiB).", archive.display());
    println!("On the other machine: tar -xzf {FOLDER}.tar.gz && {FOLDER}/run");
    Ok(())
}

impl Part {
    fn build(self, dev: bool) -> Result<Vec<Artifact>> {
        match self {
            Self::Tests => cargo::build_tests(),
            Self::Examples if dev => cargo::build_examples(),
            Self::Examples => cargo::build(
                cargo::command("build")
                    .args(["--release", "--package", "clastic-facade", "--all-features"])
                    .args(["--examples", "--bins"]),
            ),
            Self::Compare => cargo::build(cargo::with_peers("build")?.args(["--bin", "compare"])),
            Self::Benches => cargo::build(cargo::with_peers("build")?.args(["--bench", "suites"])),
        }
    }

    /// Where this part puts `artifact`. As under `target/`, programs are one folder above the tests.
    fn place(self, artifact: &Artifact) -> Option<PathBuf> {
        let Artifact {
            role,
            package,
            name,
            path,
        } = artifact;
        let place = match (self, role) {
            (Self::Tests, Role::Kit) => return Some(Path::new("tests").join(path.file_name()?)),
            // The file's name ends in a hash, which keeps a library's tests apart from a program's of the same name.
            (Self::Tests, Role::Test) => format!("tests/{package}.{}", path.file_stem()?.display()),
            (Self::Tests | Self::Examples, Role::Program) if name == "clastic" => name.clone(),
            (Self::Examples, Role::Example) => format!("examples/{name}"),
            (Self::Compare, Role::Program) => name.clone(),
            (Self::Benches, Role::Bench) => format!("benches/{name}"),
            _ => return None,
        };
        Some((place + EXE_SUFFIX).into())
    }
}

fn stage(built: &Path, place: &Path) -> Result<()> {
    fs::create_dir_all(place.parent().context("a staged file has a folder")?)?;
    Command::new("strip").arg("-o").arg(place).arg(built).run()
}
