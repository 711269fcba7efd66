//! From a fault record back to an error.
//!
//! A record holds a launch's tag and the number of a site. Tags belong to the context, so one record
//! can serve any of its kernels, including those that its cache has since dropped.

use std::sync::Arc;

use clastic_core::__private::{FaultLog, FaultWords, Mutex, make};
use clastic_core::{Context, Error, Queue, Result};
use clastic_ir::internal::{Fault, FaultKind, Site};

/// The sites of each tag, from tag 1.
#[derive(Default)]
struct Tags(Mutex<Vec<Arc<[Site]>>>);

/// The tag, never zero, under which launches report `sites`.
pub(super) fn tag(context: &Context, sites: Arc<[Site]>) -> u32 {
    let tags = context.extension::<Tags>();
    let mut all = tags.0.lock();
    let position = all
        .iter()
        .position(|known| *known == sites)
        .unwrap_or_else(|| {
            all.push(sites);
            all.len() - 1
        });
    position as u32 + 1
}

/// A log for launches of any Rust kernel in the queue's context.
pub(crate) fn new_fault_log(queue: &Queue) -> Result<Arc<FaultLog>> {
    let tags = queue.context().extension::<Tags>();
    FaultLog::new(queue, move |words| explain(&tags, words))
}

fn explain(tags: &Tags, words: &FaultWords) -> Error {
    let sites = tags
        .0
        .lock()
        .get((words[0] as usize).wrapping_sub(1))
        .cloned();
    let Some(Fault {
        kernel,
        subject,
        kind,
        index,
        length,
    }) = sites.and_then(|sites| Fault::decode(&sites, words))
    else {
        return make::panic_fault(
            "?",
            format!("the device's record of it is damaged: {words:?}"),
        );
    };
    match kind {
        FaultKind::Bounds => make::out_of_bounds(&kernel, &subject, index, length),
        FaultKind::DivideByZero => make::arithmetic_fault(&kernel, "attempt to divide by zero"),
        FaultKind::DivideOverflow => {
            make::arithmetic_fault(&kernel, "attempt to divide with overflow (`MIN / -1`)")
        }
        FaultKind::Panic => make::panic_fault(&kernel, subject),
    }
}
