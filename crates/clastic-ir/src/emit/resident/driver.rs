//! The kernel that holds the loop.

use super::{Crew, Outcome, Routine, Slot, from_bits};
use crate::emit::code::{Code, type_name};
use crate::emit::needs::Needs;
use crate::emit::{ArgSource, Compiled, Packed, Target, Tiling};
use crate::ir::Type;

/// What a routine is given for one of its slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// The start of what one of the loop's memories now holds.
    Memory(usize),
    /// One of the loop's values.
    Value(usize),
    /// The number of the iteration.
    Iteration,
    /// The fault record or the output.
    Log,
}

/// An integer in memory that ends the loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition {
    /// What the [`Outcome`] calls it.
    pub number: usize,
    /// The memory that holds it.
    pub memory: usize,
    /// The value that says at which byte.
    pub offset: usize,
    /// Its size.
    pub bytes: usize,
    /// The value that says in every how many iterations to look, unless that is all.
    pub every: Option<usize>,
    /// Whether it is zero that ends the loop.
    pub if_zero: bool,
}

/// A part of the loop's body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// The first function of a routine.
    Run(usize, Vec<Operand>),
    /// Its second.
    Finish(usize, Vec<Operand>),
    /// Exchanges what two memories hold.
    Swap(usize, usize),
    /// Leaves the loop if a condition holds, or a routine has faulted. No item may be about to write to either.
    Break(Condition),
    /// All items wait for each other.
    Meet,
}

/// A resident loop.
///
/// Its launch has all the crew's items. Its buffers are the memories, and its scratch has [`Crew::state_bytes`]. One
/// argument follows, of `u64`s: the first iteration, the number of iterations, and the values.
#[derive(Debug)]
pub struct Loop<'a> {
    /// Who runs it.
    pub crew: Crew,
    /// In the order of their numbers. All have `fast_math`, or none.
    pub routines: &'a [Routine],
    /// One iteration.
    pub steps: &'a [Step],
    /// For each memory, whether the loop writes or swaps it.
    pub changes: &'a [bool],
    /// How many values there are.
    pub values: usize,
}

impl Loop<'_> {
    /// Its OpenCL C.
    pub fn compile(&self, target: Target) -> Compiled {
        let needs = (self.routines.iter()).fold(Needs::default(), |all, it| all.and(it.needs));
        let (mut source, Crew { items, .. }) = (needs.pragmas(), self.crew);
        self.crew.define(&mut source, target);
        (self.routines.iter()).for_each(|routine| source.append(&routine.source));
        source.open("typedef struct");
        source.line("ulong first, rounds;");
        (0..self.values).for_each(|value| source.line(format!("ulong v{value};")));
        source.close_with(" values_t;\n");

        let memories = self.changes.iter().enumerate().map(|(memory, &changes)| {
            let pointer = match changes {
                true => "global uchar*",
                false => "global const uchar* restrict",
            };
            (ArgSource::Buffer(memory), format!("{pointer} m{memory}"))
        });
        let mut params = Vec::from_iter(memories);
        params.push((ArgSource::Scratch, "global uint* state".to_owned()));
        for log in [ArgSource::FaultRecord, ArgSource::Output] {
            let declaration = || format!("global uint* {}", log_name(log));
            params.extend(self.takes(log).then(|| (log, declaration())));
        }
        let values = ArgSource::Scalar {
            param: self.changes.len(),
            offset: 0,
            size: 8 * (2 + self.values as u32),
        };
        params.push((values, "values_t values".to_owned()));
        let (args, declarations): (Vec<_>, Vec<_>) = params.into_iter().unzip();
        source.line(format!(
            "__attribute__((reqd_work_group_size({items}, 1, 1)))"
        ));
        source.open(format!(
            "kernel void k_loop(\n    {}\n)",
            declarations.join(",\n    ")
        ));

        let reduces = self.routines.iter().any(|routine| routine.reduces);
        let room = if reduces { items } else { 1 };
        source.line(format!("local ulong room[{room}];"));
        self.crew.call_roll(&mut source, "values.rounds");
        source.line("uint round = 0, stop = 0, turn;");
        source.line("global uchar* spare;");
        source.open("while (round < rounds)");
        source.line("round++;");
        self.rolled(&mut source);
        if target.has_fragile_barriers && items > 1 {
            // Adding an opaque zero keeps the driver from losing a pointer that a swap has handed on.
            for memory in (0..self.changes.len()).filter(|&it| self.changes[it]) {
                source.line(format!("m{memory} += values.rounds >> 56;"));
            }
        }
        source.close();
        self.crew.leave(&mut source);
        source.close();
        Compiled {
            source: source.into_text(),
            entry: "k_loop".to_owned(),
            options: needs.options(),
            exact_division: !needs.fast_math,
            needs_fp64: needs.fp64,
            atomic_extensions: needs.atomic_extensions,
            local_bytes: 8 * (u64::from(room) + 1),
            args,
            packed: Packed::default(),
            tiling: Tiling::resident(items, 1, target),
        }
    }

    /// The routine of each call that its C has. A driver compiles a routine once for each.
    pub fn calls(&self) -> impl Iterator<Item = usize> {
        let written = self.repetitions().into_iter().flat_map(|(steps, _)| steps);
        written.filter_map(|step| match *step {
            Step::Run(routine, _) => Some(routine),
            _ => None,
        })
    }

    fn takes(&self, source: ArgSource) -> bool {
        self.routines.iter().any(|routine| routine.takes(source))
    }

    /// The steps as runs, each with how often it comes in a row. A body that was recorded unrolled so stays short.
    fn repetitions(&self) -> Vec<(&[Step], usize)> {
        let (mut runs, mut rest) = (Vec::new(), self.steps);
        while !rest.is_empty() {
            // No two breaks are equal, so none ends up in an inner loop.
            let times = |len: usize| {
                rest.chunks(len)
                    .take_while(|it| *it == &rest[..len])
                    .count()
            };
            let saved = |&len: &usize| (len * (times(len) - 1), std::cmp::Reverse(len));
            let len = (1..=rest.len() / 2).max_by_key(saved).unwrap_or(1);
            runs.push((&rest[..len], times(len)));
            rest = &rest[len * times(len)..];
        }
        runs
    }

    fn rolled(&self, code: &mut Code) {
        for (steps, times) in self.repetitions() {
            if times > 1 {
                code.line("#pragma unroll 1");
                code.open(format!("for (turn = 0; turn < {times}; turn++)"));
            }
            steps.iter().for_each(|step| self.step(code, step));
            if times > 1 {
                code.close();
            }
        }
    }

    fn step(&self, code: &mut Code, step: &Step) {
        match *step {
            Step::Run(routine, ref operands) => {
                let rest = self.arguments(&self.routines[routine].run, operands);
                code.line(match self.crew.is_spread() {
                    true => format!(
                        "for (part = own; part < get_num_groups(0); part += present) run{routine}(part, {rest});"
                    ),
                    false => format!("run{routine}(0, {rest});"),
                });
            }
            Step::Finish(routine, ref operands) => {
                let slots = self.routines[routine].finish.as_deref().unwrap_or_default();
                code.line(format!(
                    "finish{routine}(0, {});",
                    self.arguments(slots, operands)
                ));
                code.line("side ^= 1;");
            }
            Step::Swap(a, b) => code.line(format!("spare = m{a}; m{a} = m{b}; m{b} = spare;")),
            Step::Break(condition) => self.leave_if(code, condition),
            Step::Meet => self.crew.meeting().into_iter().for_each(|it| code.line(it)),
        }
    }

    fn arguments(&self, slots: &[Slot], operands: &[Operand]) -> String {
        let argument = |(&(source, ty), operand): (&Slot, &Operand)| {
            let typed = |bits: &str| from_bits(ty.unwrap_or(Type::U64), bits);
            match operand {
                Operand::Memory(memory) => format!("(global void*)m{memory}"),
                Operand::Value(value) => typed(&format!("values.v{value}")),
                Operand::Iteration => typed("values.first + round - 1"),
                Operand::Log => log_name(source).to_owned(),
            }
        };
        let own = slots.iter().zip(operands).map(argument);
        let all = ["room".to_owned(), self.crew.partials()]
            .into_iter()
            .chain(own);
        Vec::from_iter(all).join(", ")
    }

    fn leave_if(&self, code: &mut Code, condition: Condition) {
        let Condition {
            number,
            memory,
            offset,
            ..
        } = condition;
        let ty = type_name(match condition.bytes {
            1 => Type::U8,
            2 => Type::U16,
            4 => Type::U32,
            _ => Type::U64,
        });
        let test = if condition.if_zero { "==" } else { "!=" };
        let held = Outcome::code(number, false);
        let mut stop =
            format!("*(global const {ty}*)(m{memory} + values.v{offset}) {test} 0 ? {held} : 0");
        if self.takes(ArgSource::FaultRecord) {
            stop = format!("fault[0] != 0 ? {} : {stop}", Outcome::code(number, true));
        }
        if let Some(every) = condition.every {
            stop = format!("(values.first + round) % values.v{every} != 0 ? 0 : {stop}");
        }
        code.line(format!("stop = {stop};"));
        code.line("if (stop != 0) break;");
    }
}

fn log_name(source: ArgSource) -> &'static str {
    match source {
        ArgSource::FaultRecord => "fault",
        _ => "output",
    }
}
