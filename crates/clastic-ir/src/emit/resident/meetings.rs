//! The words that a resident loop keeps in global memory, and how its groups meet there.
//!
//! A group that has not started may never start while the others wait. So a launch begins with a roll call, which the
//! first group to arrive soon closes. Those on the roll are running, share all the parts among them, and wait only for
//! each other. Any that come later do nothing. The last group to leave puts the words back to zero.

use super::{Crew, MOST_TOTALS};
use crate::emit::Target;
use crate::emit::code::Code;
use crate::emit::{Warps, warps};

// Positions among the words, after the two of the outcome.
const ROLL: u32 = 2;
const PRESENT: u32 = 3;
const LEFT: u32 = 4;
/// It has a cache line to itself.
const ARRIVALS: u32 = 32;
const PARTIALS: u32 = 64;

const CLOSED: u32 = 1 << 31;
/// How often the first group looks for the others. A GPU with room for them starts them all in a tenth of that time.
const POLLS: u32 = 64;

const PLAIN_ARRIVE: &str = "void arrive(global uint* arrivals, uint due) {
    FENCE();
    atomic_inc(arrivals);
    while ((int)(LOAD(arrivals) - due) < 0) {}
    FENCE();
}";
/// An acquiring load only empties the cache, where a second fence would wait for memory again.
const PTX_ARRIVE: &str = r#"void arrive(global uint* arrivals, uint due) {
    uint seen;
    asm volatile("red.release.gpu.global.add.u32 [%0], 1;" :: "l"(arrivals) : "memory");
    do asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(arrivals) : "memory");
    while ((int)(seen - due) < 0);
}"#;

/// How a launch ended: the first two words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The iterations that it started.
    pub iterations: u32,
    /// The number of the condition at which the last of them ended early.
    pub condition: Option<usize>,
    /// Whether the reason for that was a fault.
    pub is_fault: bool,
}

impl Outcome {
    pub(super) fn code(condition: usize, is_fault: bool) -> usize {
        2 * (condition + 1) + usize::from(is_fault)
    }

    /// From the first bytes of a loop's words.
    pub fn from_bytes([a, b, c, d, e, f, g, h]: [u8; 8]) -> Self {
        let code = u32::from_ne_bytes([e, f, g, h]) as usize;
        Self {
            iterations: u32::from_ne_bytes([a, b, c, d]),
            condition: (code / 2).checked_sub(1),
            is_fault: code % 2 == 1,
        }
    }
}

impl Crew {
    /// The size of a loop's words, which start as zero.
    pub fn state_bytes(self) -> usize {
        4 * PARTIALS as usize + 2 * 8 * MOST_TOTALS * self.groups as usize
    }

    pub(super) fn define(self, source: &mut Code, target: Target) {
        let has_ptx = target.warps == Warps::Ptx;
        if has_ptx {
            source.line(warps::PTX);
        }
        if !self.is_spread() {
            return;
        }
        source.line(match target.volatile_is_atomic {
            true => "#define LOAD(word) (*(volatile global uint*)(word))",
            false => "#define LOAD(word) atomic_add(word, 0u)",
        });
        source.line(match has_ptx {
            true => r#"#define FENCE() asm volatile("fence.acq_rel.gpu;" ::: "memory")"#,
            false => "#define FENCE() mem_fence(CLK_GLOBAL_MEM_FENCE)",
        });
        source.line(if has_ptx { PTX_ARRIVE } else { PLAIN_ARRIVE });
        source.line(
            "void meet(global uint* arrivals, uint due) {
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0) arrive(arrivals, due);
    barrier(CLK_GLOBAL_MEM_FENCE);
}
",
        );
    }

    /// Declares `own`, the group's first part, and `rounds`, which is zero for a group that came too late.
    pub(super) fn call_roll(self, code: &mut Code, rounds: &str) {
        if !self.is_spread() {
            return code.line(format!("const uint own = 0, rounds = {rounds};"));
        }
        let text = format!(
            "local uint roll[2];
if (get_local_id(0) == 0) {{
    const uint ticket = atomic_inc(state + {ROLL});
    uint present = 0;
    if (ticket == 0) {{
        #pragma unroll 1
        for (uint polls = 0; polls < {POLLS} && LOAD(state + {ROLL}) < get_num_groups(0); polls++) {{}}
        present = atomic_or(state + {ROLL}, {CLOSED}u);
        atomic_xchg(state + {PRESENT}, present);
    }}
    while (ticket < {CLOSED}u && present == 0) present = LOAD(state + {PRESENT});
    roll[0] = ticket;
    roll[1] = present;
}}
barrier(CLK_LOCAL_MEM_FENCE);
const uint own = roll[0], present = roll[1], rounds = present == 0 ? 0 : {rounds};
uint due = 0, side = 0, part;"
        );
        text.lines().for_each(|line| code.line(line));
    }

    /// The statement after which every item sees what all have written.
    pub(super) fn meeting(self) -> Option<String> {
        if self.is_spread() {
            return Some(format!("meet(state + {ARRIVALS}, due += present);"));
        }
        (self.items > 1).then(|| "barrier(CLK_GLOBAL_MEM_FENCE);".to_owned())
    }

    /// Reductions take two sets in turn, since a slow group may still be adding up the last one's.
    pub(super) fn partials(self) -> String {
        if !self.is_spread() {
            return "0".to_owned();
        }
        format!("(global ulong*)(state + {PARTIALS}) + side * {MOST_TOTALS} * get_num_groups(0)")
    }

    pub(super) fn leave(self, code: &mut Code) {
        code.open("if (get_local_id(0) == 0)");
        code.line("if (own == 0) { state[0] = round; state[1] = stop; }");
        if self.is_spread() {
            code.line("FENCE();");
            code.open(format!(
                "if (atomic_inc(state + {LEFT}) == get_num_groups(0) - 1)"
            ));
            code.line("FENCE();");
            for word in [ROLL, PRESENT, LEFT, ARRIVALS] {
                code.line(format!("atomic_xchg(state + {word}, 0u);"));
            }
            code.close();
        }
        code.close();
    }
}
