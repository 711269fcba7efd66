//! Running a plan.

use std::ops::{ControlFlow, Range};
use std::sync::{Arc, Weak};
use std::{mem, ptr};

use clastic_core::internal::{
    Allocation, Command, Enqueue, Mode, Region, Watch, Watches, contain, enqueue_fill,
    foreign_context, invalid, make,
};
use clastic_core::{Queue, Result};

use super::Plan;
use super::batch::Target;
use super::handle::{Latest, Resources};
use super::lower::{Part, Step, Stretch};
use super::op::Op;
use super::pace::Pace;
use crate::HostArrays;
use crate::graph::structure::{HostFunction, Kind, Role, Structure};
use crate::graph::work::Span;

impl Plan {
    /// Issues the plan's commands. They are ordered against others on `queue`, and on their buffers, like one command.
    ///
    /// The host waits only to read the condition of a `break_if` or `when`, or how a resident loop ended, and before a host function. At those
    /// nodes, and at event nodes, other threads' commands may come in between. A `repeat` also waits rather than get
    /// more than about 16,000 commands ahead of the device.
    ///
    /// # Errors
    /// A wait for a condition or before a host function reports the faults of Rust kernels, and so ends the run.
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
            lowered.bind_all(structure, resources)?;
            *stale = false;
        }
        #[cfg(feature = "kernels")]
        super::rust::report_to(queue, &lowered.ops, resources)?;
        latest.iterations.clear();
        latest.events.clear();
        let mut run = Run {
            queue,
            structure,
            ops: &lowered.ops,
            #[cfg(feature = "kernels")]
            residents: &mut lowered.residents,
            resources,
            host,
            latest,
            pace: Pace::default(),
            buffers_checked: false,
        };
        let outcome = run.steps(&mut lowered.steps, 0);
        let settled = run.settle();
        resources.now.forget();
        outcome.and(settled)
    }
}

struct Run<'a> {
    queue: &'a Queue,
    structure: &'a Structure,
    ops: &'a [Op],
    #[cfg(feature = "kernels")]
    residents: &'a mut [super::resident::Resident],
    resources: &'a mut Resources,
    host: &'a mut HostArrays,
    latest: &'a mut Latest,
    pace: Pace,
    /// Whether the faults that other queues have left in the plan's buffers have been looked for.
    buffers_checked: bool,
}

impl Run<'_> {
    /// Takes `steps`, in this `iteration` of the innermost loop, counting from 1. `Break` leaves that loop.
    fn steps(&mut self, steps: &mut [Step], iteration: usize) -> Result<ControlFlow<()>> {
        for step in steps {
            match step {
                Step::Device(stretch) => self.stretch(stretch)?,
                #[cfg(feature = "kernels")]
                Step::Resident(index, stretch) => self.resident(*index, stretch)?,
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
        if matches!(
            data.kind,
            Kind::Host(_) | Kind::RecordEvent | Kind::WaitEvent(_)
        ) {
            self.settle()?;
        }
        match &data.kind {
            Kind::Repeat { count, .. } if body.is_empty() => {
                self.latest.add_iterations(node, *count)
            }
            Kind::Repeat { count, counter, .. } => {
                for iteration in 1..=*count {
                    self.resources.now.count(*counter, iteration - 1);
                    self.latest.add_iterations(node, 1);
                    if self.steps(body, iteration)?.is_break() {
                        break;
                    }
                    self.keep_pace()?;
                }
            }
            Kind::When { condition, .. } if self.holds(*condition, iteration)? => {
                return self.steps(body, iteration);
            }
            Kind::BreakIf {
                condition,
                every,
                if_zero,
            } if iteration.is_multiple_of(*every)
                && self.holds(*condition, iteration)? != *if_zero =>
            {
                return Ok(ControlFlow::Break(()));
            }
            Kind::Host(function) => {
                self.queue.finish()?;
                (self.pace, self.buffers_checked) = (Pace::default(), false);
                call_host(function, data.name(), self.host)?;
            }
            Kind::RecordEvent => {
                self.latest.events.insert(node, self.queue.marker()?);
                self.pace.count(1);
            }
            Kind::WaitEvent(event) => {
                self.queue.wait_for(event)?;
                self.pace.count(1);
            }
            Kind::When { .. }
            | Kind::BreakIf { .. }
            | Kind::Work(_)
            | Kind::Child { .. }
            | Kind::Swap(..) => {}
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Ends an iteration of a loop that has control nodes, with no lock held during the wait.
    fn keep_pace(&mut self) -> Result<()> {
        if !self.pace.is_due() {
            return Ok(());
        }
        let mut earlier = None;
        let command = Command {
            batch: true,
            ..Command::new("marker")
        };
        self.queue.stream().submit(command, [], |at| {
            // SAFETY: `submit` supplies the run's queue.
            unsafe { self.pace.mark(at.queue) }.map(|marker| earlier = marker)
        })?;
        earlier.map_or(Ok(()), |marker| marker.wait(&self.resources.context))
    }

    /// Runs a resident loop that can break, a launch at a time.
    #[cfg(feature = "kernels")]
    fn resident(&mut self, index: usize, stretch: &mut Stretch) -> Result<()> {
        let mut first = 0;
        while first < self.residents[index].count {
            let inherited = self.inherited_faults(true)?;
            let iterations = self.residents[index].launch_from(first, !inherited.is_empty());
            first = iterations.end;
            stretch.parts[0] = Part::Resident(index, iterations);
            let (start, state) = (
                std::time::Instant::now(),
                self.residents[index].state.clone(),
            );
            self.stretch(stretch)?;
            // What was swapped has to be known even if there is a fault to report.
            let faults = self.queue.collect_watches([])?;
            let bytes = self.read(&state, 0..8)?;
            let outcome = clastic_ir::internal::resident::Outcome::from_bytes(bytes);
            let resident = &mut self.residents[index];
            resident.learn(outcome, start.elapsed());
            resident.follow(outcome, &mut self.resources.now, self.latest);
            inherited.report().and_then(|()| faults.report())?;
            if outcome.is_fault {
                let reason = "a kernel faulted, which ended its loop; another wait on the queue has reported how";
                return Err(invalid("run", reason));
            }
            if outcome.condition.is_some() {
                break;
            }
        }
        Ok(())
    }

    /// A loop may never converge on what a faulted launch of another queue left in its buffers, so it looks for those.
    fn inherited_faults(&mut self, is_in_loop: bool) -> Result<Watches> {
        if !is_in_loop || mem::replace(&mut self.buffers_checked, true) {
            return Ok(Watches::default());
        }
        let buffers = (self.structure.memories.iter())
            .filter(|memory| matches!(memory.role, Role::Buffer | Role::Fixed));
        self.queue.collect_watches(
            buffers.map(|memory| Region::whole(&memory.allocation).touch(Mode::Read)),
        )
    }

    fn holds(&mut self, condition: Span, iteration: usize) -> Result<bool> {
        let inherited = self.inherited_faults(iteration > 0)?;
        let allocation = self
            .resources
            .now
            .allocation(self.structure, condition.memory);
        let faults = (self.queue).collect_watches([Region::whole(allocation).touch(Mode::Read)])?;
        let value = self.read(allocation, condition.range())?;
        faults.report().and_then(|()| inherited.report())?;
        Ok(value != [0; 8])
    }

    /// Reads a few bytes. The plan's own memory has no record to order the read, but this run wrote it, on this queue.
    fn read(&mut self, allocation: &Arc<Allocation>, range: Range<usize>) -> Result<[u8; 8]> {
        let (mut value, offset, bytes) = ([0; 8], range.start, range.len());
        let region = Region {
            allocation,
            offset,
            bytes,
        };
        self.queue.read_unwatched(region, &mut value[..bytes])?;
        self.pace = Pace::default();
        Ok(value)
    }

    #[inline]
    fn settle(&mut self) -> Result<()> {
        if self.resources.now.is_settled() {
            return Ok(());
        }
        self.stretch(&mut Stretch::default().settled())
    }

    fn stretch(&mut self, stretch: &mut Stretch) -> Result<()> {
        let Self {
            queue,
            structure,
            ops,
            host,
            latest,
            pace,
            ..
        } = self;
        let Resources {
            context,
            costs,
            side_queues,
            token,
            faults,
            prints,
            unzeroed,
            signals,
            now,
            touched,
            ..
        } = self.resources;
        // What the stretch swaps it also writes, so these are all the allocations that it can reach.
        touched.clear();
        touched.extend((stretch.touches.iter()).map(|(&memory, &mode)| (now.holder(memory), mode)));
        if stretch.settles {
            touched.extend(now.displaced().map(|memory| (memory, Mode::Write)));
        }
        let own = [
            Some(Region::whole(token)),
            faults.as_ref().map(|log| log.record()),
            faults.as_ref().and_then(|log| log.output(*prints)),
        ];
        let touches = (touched.iter())
            .map(|(memory, mode)| {
                Region::whole(&structure.memories[*memory].allocation).touch(*mode)
            })
            .chain(
                own.into_iter()
                    .flatten()
                    .map(|region| region.touch(Mode::Write)),
            );

        let mut unjoined = false;
        let submit = |watch: Option<&Arc<dyn Watch>>| {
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
                            enqueue_fill(&at.part(false, false), &scratch, 0..scratch.bytes(), &[0])
                        }?;
                    }
                    unzeroed.clear();
                    let mut target = Target {
                        queue: at.queue,
                        side_queues,
                        profile: at.profile.as_deref_mut(),
                        context,
                        costs: *costs,
                        ops,
                        structure,
                        host,
                        now,
                        #[cfg(feature = "kernels")]
                        residents: self.residents,
                        #[cfg(feature = "kernels")]
                        log: faults.as_deref(),
                        signals,
                        unjoined,
                    };
                    // SAFETY: the touches are those of the stretch, and `run` has seen that the ops are bound.
                    let outcome =
                        unsafe { enqueue_parts(&mut stretch.parts, &mut target, latest, pace) };
                    unjoined = target.unjoined;
                    // SAFETY: `submit` supplies `at`.
                    outcome.and_then(|()| unsafe { at.part(false, true).nothing() })
                },
            )
        };
        let outcome = match &*faults {
            Some(log) => log.watch(queue, *prints, |watch| submit(Some(watch))),
            None => submit(None),
        };
        if unjoined && side_queues.iter().any(|side| side.finish().is_err()) {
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

fn call_host(function: &HostFunction, name: &str, host: &mut HostArrays) -> Result<()> {
    contain(|| function.0(host)).map_err(|message| make::host_panic(name, message))?
}

/// A long loop waits in here, under the locks of `submit`, because it has to stay one command.
///
/// # Safety
/// As for [`Batch::enqueue`](super::batch::Batch::enqueue).
unsafe fn enqueue_parts(
    parts: &mut [Part],
    target: &mut Target<'_>,
    latest: &mut Latest,
    pace: &mut Pace,
) -> Result<()> {
    for part in parts {
        match part {
            Part::Batch(batch) => {
                // SAFETY: the caller vouches for the target.
                unsafe { batch.enqueue(target) }?;
                pace.count(batch.ops.len());
            }
            Part::Repeat {
                node,
                count,
                counter,
                parts,
            } => {
                for iteration in 0..*count {
                    target.now.count(*counter, iteration);
                    // SAFETY: as above.
                    unsafe { enqueue_parts(parts, target, latest, pace) }?;
                    // SAFETY: the target's queue is the run's.
                    unsafe { pace.keep(target.queue, target.context) }?;
                }
                latest.add_iterations(*node, *count);
            }
            Part::Swap(a, b) => target.now.swap(*a, *b),
            Part::Settle => {
                let at = Enqueue {
                    queue: target.queue,
                    waits: &[],
                    event: ptr::null_mut(),
                    profile: None,
                };
                // SAFETY: a stretch that settles writes every memory that is out of place, and its side queues have been joined.
                unsafe { target.now.settle(&at, target.structure) }?;
            }
            #[cfg(feature = "kernels")]
            Part::Resident(index, iterations) => {
                let resident = &target.residents[*index];
                // SAFETY: the caller vouches for the target.
                unsafe { resident.enqueue(iterations.clone(), target, latest, pace) }?;
            }
        }
    }
    Ok(())
}

impl Latest {
    pub(super) fn add_iterations(&mut self, node: usize, count: usize) {
        let total = self.iterations.entry(node).or_default();
        *total = total.saturating_add(count);
    }
}
