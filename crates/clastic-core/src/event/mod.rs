//! Events: waiting for a command, by blocking or as a future.

mod handle;
mod user;
mod watcher;

pub use handle::Event;
pub use user::UserEvent;
