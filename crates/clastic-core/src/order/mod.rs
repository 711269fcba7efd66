//! Command order: commands on one allocation take effect as they were issued, whichever queue or thread issued them.
//!
//! Every command goes through [`Stream::submit`] with the memory that it touches. Locks are taken in this order:
//! kernel or plan, fault log, allocations by id, queue. They are held while the driver enqueues, and never during a
//! wait, a callback's registration or a user's code. The one exception is a staged transfer: to be one command, it
//! waits under the locks for its own pieces, having first seen without them that everything before it is over.

mod command;
mod record;
mod stream;

pub use command::{Command, Enqueue, Mode, Touch};
pub(crate) use record::{Home, Record};
pub use stream::Stream;
