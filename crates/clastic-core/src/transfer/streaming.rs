//! A copy whose result goes to memory instead of the writer's cache, where a device is slow to fetch it.

/// # Safety
/// As for [`std::ptr::copy_nonoverlapping`].
#[cfg(target_arch = "x86_64")]
pub(super) unsafe fn copy_past_cache(from: *const u8, to: *mut u8, bytes: usize) {
    const LINE: usize = 64;
    let head = to.align_offset(LINE).min(bytes);
    let tail = head + (bytes - head) / LINE * LINE;
    // SAFETY: the three parts make up the caller's range, the stores are aligned, and the fence orders them before
    // whatever this thread does next.
    unsafe {
        to.copy_from_nonoverlapping(from, head);
        // Intrinsics would be function calls in an unoptimised build, and slower than the driver's own copy.
        std::arch::asm!(
            "jmp 3f",
            "2:",
            "movups {a}, [{from} + {at}]",
            "movups {b}, [{from} + {at} + 16]",
            "movups {c}, [{from} + {at} + 32]",
            "movups {d}, [{from} + {at} + 48]",
            "movntps [{to} + {at}], {a}",
            "movntps [{to} + {at} + 16], {b}",
            "movntps [{to} + {at} + 32], {c}",
            "movntps [{to} + {at} + 48], {d}",
            "add {at}, 64",
            "3:",
            "cmp {at}, {tail}",
            "jb 2b",
            "sfence",
            from = in(reg) from,
            to = in(reg) to,
            at = inout(reg) head => _,
            tail = in(reg) tail,
            a = out(xmm_reg) _,
            b = out(xmm_reg) _,
            c = out(xmm_reg) _,
            d = out(xmm_reg) _,
            options(nostack),
        );
        to.add(tail)
            .copy_from_nonoverlapping(from.add(tail), bytes - tail);
    }
}

#[cfg(not(target_arch = "x86_64"))]
pub(super) use std::ptr::copy_nonoverlapping as copy_past_cache;
