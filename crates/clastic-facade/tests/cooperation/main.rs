//! Scatters, rows, local memory and collectives, on the device and on the host.
#![forbid(unsafe_code)]

mod branches;
mod code;
mod collectives;
mod faults;
mod harness;
mod launches;
mod locals;
mod long_sums;
mod rotation;
mod words;
mod writes;
