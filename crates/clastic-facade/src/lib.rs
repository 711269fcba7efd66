//! OpenCL for Rust: checked launches, graphs and kernels in safe Rust.
