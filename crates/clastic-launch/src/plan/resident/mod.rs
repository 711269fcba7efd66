//! Loops that run within one launch.
//!
//! [`body`] takes a loop's commands as Rust kernels, [`crew`] decides who runs them and whether that pays, [`barriers`]
//! finds where they have to wait for each other, and [`program`] makes the kernel. Only the [`stride`] heeds timing.

mod barriers;
mod body;
mod crew;
mod program;
mod stride;

use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use clastic_core::internal::Allocation;
use clastic_core::{Error, Result};
use clastic_ir::internal::resident::{Crew, Outcome};

use self::body::Action;
use self::program::Program;
use self::stride::Stride;
use super::batch::Target;
use super::handle::{Latest, Resources};
use super::now::Now;
use super::outline::Block;
use super::pace::Pace;
use crate::graph::structure::{Kind, Structure};

pub(super) struct Resident {
    node: usize,
    /// Its name in profiles and errors.
    name: String,
    pub(super) count: usize,
    shape: Shape,
    program: Program,
    /// Where its groups meet, and where a launch says how it ended.
    pub(super) state: Arc<Allocation>,
}

/// What every variant of its kernel has in common.
struct Shape {
    body: Vec<Action>,
    /// The param that counts its iterations.
    counter: Option<usize>,
    crew: Crew,
    stride: Stride,
}

/// Why a loop is not resident.
pub(super) enum Refusal {
    Because(String),
    /// The kernel cannot run in groups of more than so many items.
    GroupOver(u32),
    Failed(Error),
}

impl Refusal {
    /// The reason, unless this is an error that launches would not avoid.
    pub(super) fn reason(self) -> Result<String> {
        match self {
            Self::Because(why) => Ok(why),
            Self::GroupOver(most) => Ok(format!("the device runs it in groups of at most {most}")),
            Self::Failed(error) => Err(error),
        }
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

fn refuse<T>(why: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal::Because(why.into()))
}

impl Resident {
    pub(super) fn new(
        node: usize,
        block: &Block,
        structure: &Structure,
        resources: &mut Resources,
    ) -> Result<Self, Refusal> {
        let Kind::Repeat { count, counter, .. } = structure.nodes[node].kind else {
            return refuse("it is no loop");
        };
        let body = body::actions(block, structure, resources)?;
        let device = resources.device.clone();
        let choose = |body: &[Action], most| crew::choose(body, count, most, structure, &device);
        let (crew, stride) = choose(&body, u32::MAX)?;
        let mut shape = Shape {
            body,
            counter,
            crew,
            stride,
        };
        let keys = program::prove(&shape, structure);
        let mut built = Program::new(&shape, keys.clone(), structure, resources);
        // Only the built kernel knows how large its groups may be.
        if let Err(Refusal::GroupOver(most)) = built {
            (shape.crew, shape.stride) = choose(&shape.body, most)?;
            built = Program::new(&shape, keys, structure, resources);
        }
        let program = built?;
        let mut names = Vec::new();
        for name in body::launches(&shape.body).map(|launch| &launch.name) {
            names.extend((!names.contains(&&**name)).then_some(&**name));
        }
        Ok(Self {
            node,
            name: format!("{}: {}", structure.nodes[node].name(), names.join(", ")),
            count,
            state: resources.scratch(shape.crew.state_bytes())?,
            shape,
            program,
        })
    }

    /// Evaluates the bounds proofs anew, and builds another kernel if they leave other checks.
    pub(super) fn prove(&mut self, structure: &Structure, resources: &mut Resources) -> Result<()> {
        self.shape.stride.forget();
        let keys = program::prove(&self.shape, structure);
        if keys != self.program.keys {
            match Program::new(&self.shape, keys, structure, resources) {
                Ok(program) => self.program = program,
                Err(refusal) => {
                    let (node, why) = (structure.describe(self.node), refusal.reason()?);
                    let reason = format!(
                        "{node} cannot stay resident, since {why}; use `set_residence(false)`"
                    );
                    return Err(clastic_core::internal::invalid("update", reason));
                }
            }
        }
        Ok(())
    }

    /// In every how many iterations each condition is looked at.
    fn intervals(&self) -> impl Iterator<Item = usize> {
        self.shape.body.iter().filter_map(|action| match *action {
            Action::Break { every, .. } => Some(every),
            _ => None,
        })
    }

    pub(super) fn can_break(&self) -> bool {
        self.intervals().next().is_some()
    }

    /// The iterations of the launch that starts with `first`. A `brief` one ends where a condition is first looked at.
    pub(super) fn launch_from(&self, first: usize, brief: bool) -> Range<usize> {
        let intervals = self.intervals().filter(|_| brief);
        let most = intervals.fold(self.shape.stride.now, usize::min);
        first..first + most.min(self.count - first)
    }

    /// Enqueues some iterations. If the loop can break they fit one launch, and the caller has to [follow](Self::follow).
    ///
    /// # Safety
    /// The target is that of a plan's `submit`, whose touches cover the body, and the proofs are of its structure.
    pub(super) unsafe fn enqueue(
        &self,
        iterations: Range<usize>,
        target: &mut Target<'_>,
        latest: &mut Latest,
        pace: &mut Pace,
    ) -> Result<()> {
        for first in iterations.clone().step_by(self.shape.stride.now) {
            let rounds = self.shape.stride.now.min(iterations.end - first);
            target.command((0, &[], false), Some(&self.name), |target, at| {
                // SAFETY: the caller vouches for the target, and these iterations are within the loop's count.
                unsafe {
                    (self.program).enqueue(at, &self.name, [first, rounds], &self.state, target)
                }
            })?;
            if !self.can_break() {
                let outcome = Outcome {
                    iterations: rounds as u32,
                    condition: None,
                    is_fault: false,
                };
                self.follow(outcome, target.now, latest);
            }
            pace.count(1);
            // SAFETY: the target's queue is the run's.
            unsafe { pace.keep(target.queue, target.context) }?;
        }
        Ok(())
    }

    /// Notes that a launch which ended so took at most this `time`.
    pub(super) fn learn(&mut self, outcome: Outcome, time: Duration) {
        self.shape.stride.learn(outcome.iterations, time);
    }

    /// Does on the host what a launch has done on the device: counts its iterations, and makes its swaps.
    pub(super) fn follow(&self, outcome: Outcome, now: &mut Now, latest: &mut Latest) {
        let body = &self.shape.body;
        latest.add_iterations(self.node, outcome.iterations as usize);
        if !body.iter().any(|action| matches!(action, Action::Swap(..))) {
            return;
        }
        for left in (0..outcome.iterations).rev() {
            let end = outcome.condition.filter(|_| left == 0);
            for action in body.iter().take(end.unwrap_or(body.len())) {
                if let Action::Swap(a, b) = *action {
                    now.swap(a.memory, b.memory);
                }
            }
        }
    }
}

impl fmt::Display for Resident {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Crew { items, groups }, at_once) = (self.shape.crew, self.shape.stride.now);
        write!(
            f,
            "resident, since its launches are short: groups: {groups}, items in each: {items}, barriers in an iteration: {}, \
             iterations in a launch: {}",
            self.program.barriers,
            at_once.min(self.count)
        )
    }
}
