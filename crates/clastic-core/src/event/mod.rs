//! Events: waiting for a command, by blocking or as a future, and timing it.

mod exit;
mod handle;
mod lull;
mod profile;
mod timeline;
mod user;
mod watch;
mod watcher;

pub use handle::Event;
pub(crate) use lull::{LastReference, Lulls};
pub use profile::{Profile, ProfileLog, ProfiledCommand};
pub(crate) use timeline::Timeline;
pub use user::UserEvent;
pub use watch::{Watch, Watches};
