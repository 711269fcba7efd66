//! Other systems than this one.

pub mod arm;
pub mod toolchain;
pub mod windows;

use std::path::PathBuf;

use anyhow::Result;

use crate::cargo;
use crate::process::Run;

/// Nothing can run their programs here.
const CHECKED_ONLY: [&str; 2] = ["aarch64-apple-darwin", "aarch64-linux-android"];

fn folder() -> PathBuf {
    cargo::root().join("target/cross")
}

/// Type-checks the published crates for those systems, and with the oldest Rust that they claim.
pub fn check() -> Result<()> {
    let mut elsewhere = cargo::command("check");
    toolchain::for_targets(&mut elsewhere, &CHECKED_ONLY)?;
    // What the macro writes has to suit that Rust too.
    let mut oldest = toolchain::oldest_check()?;
    oldest.args(["--lib", "--test", "kernels", "--test", "contract"]);
    let mut commands = [oldest, elsewhere];
    let everything = ["--package", "clastic-facade", "--features", "half,tracing"];
    commands
        .iter_mut()
        .try_for_each(|check| check.args(everything).run())
}
