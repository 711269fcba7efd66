//! Kernels written in Rust, compared with the same functions on the host.
#![forbid(unsafe_code)]

mod aggregates;
mod constants;
mod control;
mod cooperation;
mod costs;
mod elements;
mod faults;
mod floats;
mod foreign;
mod generic;
mod group_limits;
mod handles;
mod harness;
mod host_code;
mod inference;
mod integers;
mod kept_checks;
mod launches;
mod long;
mod maths;
mod messages;
mod on_host;
mod options;
mod order;
mod promotion;
mod remainders;
mod reports;
mod sequences;
#[path = "../simulator/mod.rs"]
mod simulator;
mod wide_atomics;
