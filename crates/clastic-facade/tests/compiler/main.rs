//! The emitted OpenCL C against the interpreter. Whatever the device, it runs the code for a GPU and for a CPU.

mod device;
#[path = "../../../clastic-ir/tests/ir/generate/mod.rs"]
#[allow(dead_code, reason = "the IR's own tests use the rest")]
mod generate;
mod generated;
mod operations;
mod proofs;
mod reductions;
mod runtime;
#[path = "../simulator/mod.rs"]
mod simulator;
mod widths;
