//! Releasing pinned memory while a context has nothing in flight.
//!
//! NVIDIA's driver frees it by waiting for all the context's work, under a lock that its own threads need in order to
//! serve a transfer of unpinned memory. If such a transfer is in flight, that wait never ends.

use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use super::watcher::{self, Action};
use super::{Event, Timeline};
use crate::context::ContextRef;
use crate::lock::Mutex;

/// How long the first attempt may hold the queues up. Each later one takes twice as long, so a busy context gets a lull too.
const FIRST_PATIENCE: Duration = Duration::from_millis(2);

/// The queues of a context whose driver needs lulls.
#[derive(Default)]
pub(crate) struct Queues(Mutex<Vec<Weak<Timeline>>>);

pub(super) fn register(timeline: &Arc<Timeline>) {
    if timeline.context.quirks().frees_pinned_memory_under_its_lock {
        let mut all = timeline.context.queues().0.lock();
        all.retain(|timeline| timeline.strong_count() > 0);
        all.push(Arc::downgrade(timeline));
    }
}

/// Drops `owned` at a moment when no queue of the context has a command or can get one: now if that comes soon, and
/// otherwise on the watcher's thread.
pub(crate) fn release_in_a_lull(context: &ContextRef, owned: impl Send + 'static) {
    attempt(context, Box::new(owned), FIRST_PATIENCE);
}

/// The next attempt, which runs when it is dropped. It holds the queue that was busy.
struct Retry(Arc<Timeline>, Option<Box<dyn Send>>, Duration);

impl Drop for Retry {
    fn drop(&mut self) {
        if let Some(owned) = self.1.take() {
            attempt(&self.0.context, owned, self.2);
        }
    }
}

fn attempt(context: &ContextRef, owned: Box<dyn Send>, patience: Duration) {
    let registered = context.queues().0.lock();
    let all = Vec::from_iter(registered.iter().filter_map(Weak::upgrade));
    let deadline = Instant::now() + patience;
    // The locks are only tried, since they are taken in no order, and this thread may have one.
    let mut locks = Vec::new();
    let busy = all.iter().find_map(|timeline| {
        let lock = poll(deadline, || timeline.try_lock());
        let is_locked = lock.is_some();
        locks.extend(lock);
        // A queue that takes no marker has failed, and its commands will not run.
        let marker = Event::detached(timeline.enqueue_marker().ok()?, context);
        timeline.flush().ok()?;
        let is_over = is_locked && poll(deadline, || marker.is_over().then_some(())).is_some();
        (!is_over).then(|| (timeline.clone(), marker))
    });
    let Some((timeline, marker)) = busy else {
        return drop(owned);
    };
    drop((locks, registered));
    let retry = Retry(timeline, Some(owned), 2 * patience);
    watcher::watch(&marker, Action::Release(Box::new(retry)));
}

/// What `ask` gives, unless it gives nothing until the deadline.
fn poll<T>(deadline: Instant, mut ask: impl FnMut() -> Option<T>) -> Option<T> {
    loop {
        match ask() {
            None if Instant::now() < deadline => thread::yield_now(),
            answer => return answer,
        }
    }
}
