//! Queues, and the profiles of their commands.

mod builder;
mod handle;
mod profile;

pub use builder::QueueBuilder;
pub use handle::Queue;
pub use profile::{Profile, ProfileLog, ProfiledCommand};
