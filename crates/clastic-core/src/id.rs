//! Identities that, unlike the driver's handles, are never reused.

use std::sync::atomic::{AtomicU64, Ordering};

/// A number that no earlier call in this process returned. It is never zero.
pub fn unique_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
