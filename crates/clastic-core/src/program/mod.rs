//! Programs: assembling their source, building and linking them, and caching their binaries.

mod builder;
mod cache;
mod compiler;
mod handle;
mod info;
mod log;
mod options;
mod parameterless;
mod ptx;
mod source;
mod verify;

pub use builder::ProgramBuilder;
pub use handle::Program;
pub use info::ProgramOnDevice;
pub use options::BuildOption;
pub use source::DefineValue;
