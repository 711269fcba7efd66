//! Running a plan.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Weak};

use clastic_core::__private::{
    Command, Mode, Region, Watch, enqueue_fill, foreign_context, invalid, make,
};
use clastic_core::{Buffer, Queue, Result};

use super::Plan;
use super::batch::Target;
use super::handle::{Latest, Resources};
use super::lower::{Part, Step, Stretch};
use super::op::Op;
use crate::HostArrays;
use crate::graph::structure::{Kind, Structure};
use crate::graph::work::Span;

impl Plan {
    /// Issues the plan's commands. They are ordered against others on `queue`, and on their buffers, like one command.
    ///
    /// The host waits only to read the condition of a `break_if` or `when`, and before a host function. At those
    /// nodes, and at event nodes, other threads' commands may come in between.
    pub fn run(&mut self, queue: &Queue) -> Result<()> {
        if *queue.context() != self.resources.context {
            return Err(foreign_context("the queue"));
        }
        if *queue.device() != self.resources.device {
            let (own, other) = (&self.resources.device, queue.device());
            return Err(invalid(
                "queue",
                format!(
                    "it is on `{other}`, but the plan is for another device, `{own}`; use `instantiate_for`"
                ),
            ));
        }
        queue.stream().context().healthy()?;
        let Self {
            structure,
            lowered,
            resources,
            host,
            latest,
            stale,
        } = self;
        if *stale {
            lowered
                .ops
                .iter_mut()
                .try_for_each(|op| op.bind(structure, resources))?;
            *stale = false;
        }
        latest.iterations.clear();
        latest.events.clear();
        Run {
            queue,
            structure,
            ops: &lowered.ops,
            resources,
            host,
            latest,
        }
        .steps(&mut lowered.steps, 0)
        .map(drop)
    }
}

struct Run<'a> {
    queue: &'a Queue,
    structure: &'a Structure,
    ops: &'a [Op],
    resources: &'a mut Resources,
    host: &'a mut HostArrays,
    latest: &'a mut Latest,
}

impl Run<'_> {
    /// Takes `steps`, in this `iteration` of the innermost loop, counting from 1. `Break` leaves that loop.
    fn steps(&mut self, steps: &mut [Step], iteration: usize) -> Result<ControlFlow<()>> {
        for step in steps {
            match step {
                Step::Device(stretch) => self.stretch(stretch)?,
                Step::Control(node, body) => {
                    if self.control(*node, body, iteration)?.is_break() {
                        return Ok(ControlFlow::Break(()));
                    }
                }
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn control(
        &mut self,
        node: usize,
        body: &mut [Step],
        iteration: usize,
    ) -> Result<ControlFlow<()>> {
        let data = &self.structure.nodes[node];
        match &data.kind {
            Kind::Repeat { count, .. } if body.is_empty() => {
                self.latest.add_iterations(node, *count)
            }
            Kind::Repeat { count, .. } => {
                for iteration in 1..=*count {
                    self.latest.add_iterations(node, 1);
                    if self.steps(body, iteration)?.is_break() {
                        break;
                    }
                }
            }
            Kind::When { condition, .. } if self.holds(*condition)? => {
                return self.steps(body, iteration);
            }
            Kind::BreakIf { condition, every }
                if iteration.is_multiple_of(*every) && self.holds(*condition)? =>
            {
                return Ok(ControlFlow::Break(()));
            }
            Kind::Host(function) => {
                self.queue.finish()?;
                catch_unwind(AssertUnwindSafe(|| function.0(self.host)))
                    .map_err(|panic| make::host_panic(data.name(), &*panic))??;
            }
            Kind::RecordEvent => drop(self.latest.events.insert(node, self.queue.marker()?)),
            Kind::WaitEvent(event) => self.queue.wait_for(event)?,
            Kind::When { .. } | Kind::BreakIf { .. } | Kind::Work(_) | Kind::Child { .. } => {}
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Reads a condition. A temp's has no record to order the read, but this run wrote it, on this queue.
    fn holds(&self, condition: Span) -> Result<bool> {
        let allocation = &self.structure.memories[condition.memory].allocation;
        let mut value = [0; size_of::<u64>()];
        let bytes = Buffer::<u8>::around(allocation.clone(), allocation.bytes());
        self.queue.read(
            &bytes.slice(condition.range())?,
            &mut value[..condition.bytes],
        )?;
        Ok(value != [0; size_of::<u64>()])
    }

    fn stretch(&mut self, stretch: &mut Stretch) -> Result<()> {
        let Self {
            queue,
            structure,
            ops,
            host,
            latest,
            ..
        } = self;
        let Resources {
            context,
            costs,
            side_queues,
            token,
            faults,
            unzeroed,
            signals,
            ..
        } = self.resources;
        let own = [
            Some(Region::whole(token)),
            faults.as_ref().map(|log| log.record()),
        ];
        let touches = (stretch.touches.iter())
            .map(|(memory, mode)| {
                Region::whole(&structure.memories[*memory].allocation).touch(*mode)
            })
            .chain(
                own.into_iter()
                    .flatten()
                    .map(|region| region.touch(Mode::Write)),
            );

        let mut adrift = false;
        let submit = |watch: Option<&Arc<Watch>>| {
            queue.stream().submit(
                Command {
                    batch: true,
                    watch,
                    ..Command::new("plan")
                },
                touches,
                |at| {
                    // SAFETY: `submit` supplies `at`.
                    unsafe { at.part(true, false).nothing() }?;
                    for scratch in unzeroed.iter().filter_map(Weak::upgrade) {
                        // SAFETY: as above, and the range is the buffer's.
                        unsafe {
                            enqueue_fill(
                                &at.part(false, false),
                                scratch.raw(),
                                0..scratch.bytes(),
                                &[0],
                            )
                        }?;
                    }
                    unzeroed.clear();
                    let (queue, profile, context) =
                        (at.queue, at.profile.as_deref_mut(), context.shared());
                    let mut target = Target {
                        queue,
                        side_queues,
                        profile,
                        context,
                        costs: *costs,
                        ops,
                        structure,
                        host,
                        signals,
                        adrift,
                    };
                    // SAFETY: the touches are those of the stretch, and `run` has seen that the ops are bound.
                    let outcome = unsafe { enqueue_parts(&mut stretch.parts, &mut target, latest) };
                    adrift = target.adrift;
                    // SAFETY: `submit` supplies `at`.
                    outcome.and_then(|()| unsafe { at.part(false, true).nothing() })
                },
            )
        };
        let outcome = match &*faults {
            Some(log) => log.watch(queue, |watch| submit(Some(watch))),
            None => submit(None),
        };
        if adrift && side_queues.iter().any(|side| side.finish().is_err()) {
            host.lose();
        }
        let followed = if stretch.transfers {
            host.follow(queue)
        } else {
            Ok(())
        };
        outcome.and(followed)
    }
}

/// # Safety
/// As for [`Batch::enqueue`](super::batch::Batch::enqueue).
unsafe fn enqueue_parts(
    parts: &mut [Part],
    target: &mut Target<'_>,
    latest: &mut Latest,
) -> Result<()> {
    for part in parts {
        match part {
            // SAFETY: the caller vouches for the target.
            Part::Batch(batch) => unsafe { batch.enqueue(target) }?,
            Part::Repeat { node, count, parts } => {
                // SAFETY: as above.
                (0..*count).try_for_each(|_| unsafe { enqueue_parts(parts, target, latest) })?;
                latest.add_iterations(*node, *count);
            }
        }
    }
    Ok(())
}

impl Latest {
    fn add_iterations(&mut self, node: usize, count: usize) {
        let total = self.iterations.entry(node).or_default();
        *total = total.saturating_add(count);
    }
}
