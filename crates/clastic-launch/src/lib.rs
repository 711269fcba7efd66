//! Checked OpenCL kernel launches and replayable graphs.

mod args;
mod bind;
mod check;
mod config;
#[cfg(feature = "kernels")]
#[doc(hidden)]
pub mod kernels;
mod launch;
mod range;

pub use args::{KernelLaunchArgs, KernelParameters, LocalMem, Null, Param};
pub use config::{LaunchConfig, LaunchSize};
pub use launch::Launch;
