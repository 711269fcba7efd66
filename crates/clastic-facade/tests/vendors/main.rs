//! Drivers that CI does not have. The kit gives the real driver their names, replies and refusals.

mod amd;
mod intel;
#[cfg(feature = "kernels")]
mod lulls;
mod nvidia;
mod others;

use clastic::prelude::*;
use clastic::sys;
use clastic_testkit::Kit;

fn queue() -> Result<Queue> {
    Queue::new(&Context::new(&Device::best()?)?)
}

/// A queue of a platform that has this name.
fn queue_on(kit: &Kit, platform: &str) -> Result<Queue> {
    kit.reply(sys::CL_PLATFORM_NAME, format!("{platform}\0"));
    queue()
}

/// Checks that `outcome` is an error whose message has each of `parts`.
#[track_caller]
fn refused<T>(outcome: Result<T>, parts: &[&str]) {
    let message = outcome.err().expect("the call should fail").to_string();
    for part in parts {
        assert!(message.contains(part), "{part} is missing from: {message}");
    }
}

/// `None`, with a line of output, if the device lacks what `attempt` needed.
fn supported<T>(attempt: Result<T>) -> Result<Option<T>> {
    match attempt {
        Err(error @ (Error::Unsupported { .. } | Error::MissingFunction { .. })) => {
            println!("skipped: {error}");
            Ok(None)
        }
        attempt => attempt.map(Some),
    }
}
