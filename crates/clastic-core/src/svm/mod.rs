//! The memory that OpenCL 2.0 added: shared virtual memory and pipes.

mod buffer;
mod commands;
mod indirect;
mod map;
mod pipe;

pub use buffer::SvmBuffer;
pub use map::{SvmMap, SvmMapMut};
pub use pipe::Pipe;
