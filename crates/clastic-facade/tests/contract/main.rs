//! The public API by example.

#[cfg(feature = "kernels")]
mod fusion;
mod graph;
#[cfg(feature = "kernels")]
mod kernels;
mod launch;
mod objects;
mod transfers;
