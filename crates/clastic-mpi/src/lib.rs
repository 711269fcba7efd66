#![doc = include_str!("../README.md")]

mod collectives;
mod engine;
mod messages;
mod operation;
mod pieces;
mod ranks;

pub use messages::Pending;
pub use mpi;
pub use ranks::{Ranks, device_for, run};
