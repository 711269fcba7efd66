//! Releasing pinned memory while a context has nothing in flight.
//!
//! NVIDIA's driver frees it by waiting for all the context's work, under a lock that its own threads need in order to
//! serve a transfer of unpinned memory. If such a transfer is in flight, that wait never ends.

use std::sync::{Arc, MutexGuard, Weak};
use std::thread;
use std::time::{Duration, Instant};

use super::watcher::{self, Action};
use super::{Event, Timeline};
use crate::context::ContextRef;
use crate::driver::{Owned, kind};
use crate::lock::Mutex;

/// How long an attempt may hold the queues up, at first and at most. It doubles, so that a busy context gets a lull too.
const FIRST_PATIENCE: Duration = Duration::from_millis(2);
const MOST_PATIENCE: Duration = Duration::from_secs(1);

/// What a context needs for lulls, if its driver needs those.
#[derive(Default)]
pub(crate) struct Lulls(Mutex<State>);

#[derive(Default)]
struct State {
    queues: Vec<Weak<Timeline>>,
    /// These are released under every queue's lock, so they are bare handles, which own nothing of ours.
    due: Vec<Owned<kind::Mem>>,
    has_retry: bool,
}

pub(super) fn register(timeline: &Arc<Timeline>) {
    if timeline.context.quirks().frees_pinned_memory_under_its_lock {
        let queues = &mut timeline.context.lulls().0.lock().queues;
        queues.retain(|timeline| timeline.strong_count() > 0);
        queues.push(Arc::downgrade(timeline));
    }
}

/// The last reference to a pinned buffer, which whatever else has one must drop after its own.
///
/// It is released at a moment when no queue of the context has a command or can get one: at once if that comes soon,
/// and otherwise on the watcher's thread.
#[derive(Debug)]
pub(crate) struct LastReference(ContextRef, Option<Owned<kind::Mem>>);

impl LastReference {
    pub(crate) fn new(context: &ContextRef, memory: Owned<kind::Mem>) -> Arc<Self> {
        Arc::new(Self(context.clone(), Some(memory)))
    }
}

impl Drop for LastReference {
    fn drop(&mut self) {
        let mut state = self.0.lulls().0.lock();
        state.due.extend(self.1.take());
        if !state.has_retry {
            attempt(&self.0, state, FIRST_PATIENCE);
        }
    }
}

/// The next attempt, which runs when it is dropped. It holds the queue that was busy.
struct Retry(Arc<Timeline>, Duration);

impl Drop for Retry {
    fn drop(&mut self) {
        let context = &self.0.context;
        attempt(context, context.lulls().0.lock(), self.1);
    }
}

fn attempt(context: &ContextRef, mut state: MutexGuard<'_, State>, patience: Duration) {
    state.has_retry = false;
    let all = Vec::from_iter(state.queues.iter().filter_map(Weak::upgrade));
    let deadline = Instant::now() + patience;
    // The locks are only tried, since they are taken in no order, and this thread may have one.
    let mut locks = Vec::new();
    for timeline in &all {
        let lock = poll(deadline, || timeline.try_lock());
        let is_locked = lock.is_some();
        locks.extend(lock);
        let marker = timeline.enqueue_marker();
        let Ok(marker) = marker.or_else(|_| timeline.enqueue_marker()) else {
            // The memory is left to the next release, or to the context's end.
            return;
        };
        let marker = Event::detached(marker, context);
        let _ = timeline.flush().or_else(|_| timeline.flush());
        if is_locked && poll(deadline, || marker.is_over().then_some(())).is_some() {
            continue;
        }
        // More patience helps only against a backlog: whoever would complete a user event may first need a queue.
        let next = match is_locked && !context.has_open_user_event() {
            true => (2 * patience).min(MOST_PATIENCE),
            false => FIRST_PATIENCE,
        };
        state.has_retry = true;
        drop((locks, state));
        let retry = Retry(timeline.clone(), next);
        return watcher::watch(&marker, Action::Release(Box::new(retry)));
    }
    state.due.clear();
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
