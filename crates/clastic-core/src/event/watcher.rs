//! The one thread that acts when events end.
//!
//! Drivers may never call back for a failed command, may report it as a success, and may call back inside the call
//! that registers. So their callback is only a hint to look now; the thread also looks at every event on a timer, and
//! trusts nothing but its status.

use std::collections::BTreeMap;
use std::ffi::{c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Once, PoisonError};
use std::time::{Duration, Instant};
use std::{mem, ptr, thread};

use crate::lock::Mutex;
use crate::{Event, call, sys};

const SWEEP: Duration = Duration::from_millis(10);

/// What to do when an event is over.
pub(super) enum Action {
    /// Drop something of the library's, which may release the driver's objects.
    Release(Box<dyn Send>),
    /// Call the user's code, which may itself end the process.
    Call(Box<dyn FnOnce() + Send>),
}

struct State {
    /// By the address of the event's handle.
    watched: BTreeMap<usize, (Event, Vec<Action>)>,
    hinted: Vec<usize>,
}

static STATE: Mutex<State> = Mutex::new(State {
    watched: BTreeMap::new(),
    hinted: Vec::new(),
});
static CHANGED: Condvar = Condvar::new();
/// Whether the process is exiting. The thread holds this lock while it calls the driver.
static EXITING: Mutex<bool> = Mutex::new(false);

/// Runs `action` on the watcher's thread once `event` has finished or failed.
pub(super) fn watch(event: &Event, action: Action) {
    static START: Once = Once::new();
    let raw = event.as_raw();
    STATE
        .lock()
        .watched
        .entry(raw.addr())
        .or_insert_with(|| (event.clone(), Vec::new()))
        .1
        .push(action);
    START.call_once(|| {
        // SAFETY: `stop` can run at any time. It runs before the exit handlers of the driver, which came earlier.
        unsafe { atexit(stop) };
        thread::spawn(run);
    });
    CHANGED.notify_one();
    // If either call fails, the timer still finds the event.
    let _ = event.flush();
    // SAFETY: the event is live, and `hint` uses no data of ours.
    let _ = unsafe {
        call!(clSetEventCallback(
            raw,
            sys::CL_COMPLETE,
            Some(hint),
            ptr::null_mut()
        ))
    };
}

unsafe extern "C" {
    fn atexit(handler: extern "C" fn()) -> c_int;
}

extern "C" fn stop() {
    *EXITING.lock() = true;
}

unsafe extern "C" fn hint(event: sys::cl_event, _status: i32, _data: *mut c_void) {
    STATE.lock().hinted.push(event.addr());
    CHANGED.notify_one();
}

fn run() {
    let mut swept = Instant::now();
    loop {
        for event in candidates(&mut swept) {
            let exiting = EXITING.lock();
            if *exiting {
                drop(exiting);
                // The driver may be gone, so the thread must not even release what it holds.
                loop {
                    thread::park();
                }
            }
            let ended = if event.is_over() {
                STATE.lock().watched.remove(&event.as_raw().addr())
            } else {
                None
            };
            drop(event);
            let mut calls = Vec::new();
            for action in ended.into_iter().flat_map(|(_, actions)| actions) {
                match action {
                    Action::Release(owned) => drop(owned),
                    Action::Call(call) => calls.push(call),
                }
            }
            drop(exiting);
            for call in calls {
                // The panic hook has reported it, and the other calls are still due.
                let _ = catch_unwind(AssertUnwindSafe(call));
            }
        }
    }
}

/// Waits until some events are worth a look.
fn candidates(swept: &mut Instant) -> Vec<Event> {
    let mut state = STATE.lock();
    if state.hinted.is_empty() {
        state = if state.watched.is_empty() {
            CHANGED.wait(state).unwrap_or_else(PoisonError::into_inner)
        } else {
            CHANGED
                .wait_timeout(state, SWEEP)
                .unwrap_or_else(PoisonError::into_inner)
                .0
        };
    }
    let hinted = mem::take(&mut state.hinted);
    if swept.elapsed() >= SWEEP {
        *swept = Instant::now();
        return state
            .watched
            .values()
            .map(|(event, _)| event.clone())
            .collect();
    }
    hinted
        .iter()
        .filter_map(|address| Some(state.watched.get(address)?.0.clone()))
        .collect()
}
