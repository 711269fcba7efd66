//! The public API by example.

mod fusion;
mod graph;
mod kernels;
mod launch;
mod objects;
mod transfers;
