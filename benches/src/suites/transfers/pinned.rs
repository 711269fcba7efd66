//! `Pinned`, blocking and not, against memory that raw calls have pinned.

use std::cell::RefCell;

use anyhow::{Context as _, Result};
use clastic::prelude::*;

use super::bandwidth::{Direction, add_transfers, require_counting};
use super::clastic_calls::Clastic;
use super::library::{Library, repeats, round_of};
use super::raw_calls::Raw;
use crate::case::{Case, Contender, Harness};

struct Owning<'a> {
    queue: &'a Queue,
    direction: Direction,
    buffer: Buffer<u32>,
    host: Option<Pinned<u32>>,
}

impl Owning<'_> {
    fn transfer(&mut self, direction: Direction) -> Result<&mut Pinned<u32>> {
        let host = self.host.take().context("an earlier transfer failed")?;
        let transfer = match direction {
            Direction::Write => self.queue.write_async(&mut self.buffer, host),
            Direction::Read => self.queue.read_async(&self.buffer, host),
        }?;
        Ok(self.host.insert(transfer.wait()?))
    }
}

impl Contender for Owning<'_> {
    fn run(&mut self) -> Result<()> {
        (0..repeats(self.buffer.len() * size_of::<u32>()))
            .try_for_each(|_| self.transfer(self.direction).map(drop))
    }

    fn verify(&mut self) -> Result<()> {
        self.queue.fill(&mut self.buffer, u32::MAX)?;
        self.transfer(Direction::Write)?.fill(u32::MAX);
        require_counting(self.transfer(Direction::Read)?, 0)
    }
}

pub(super) fn run(device: &Device, harness: &mut dyn Harness) -> Result<()> {
    let (clastic, raw) = (Clastic::new(device)?, Raw::new(device)?);
    let queue = &clastic.queue;
    for bytes in [4 << 10, 1 << 20, 256 << 20] {
        let values: Vec<u32> = (0..(bytes / size_of::<u32>()) as u32).collect();
        let (mut ours, mut theirs) = (Pinned::from_slice(queue, &values)?, raw.pin(&values)?);
        let (ours, theirs) = (RefCell::new(&mut ours[..]), RefCell::new(&mut theirs[..]));
        let (mut our_memory, mut their_memory) =
            (clastic.allocate(values.len())?, raw.allocate(values.len())?);
        for direction in Direction::BOTH {
            let mut case = Case::new(format!("{}, pinned", direction.row(bytes)), round_of(bytes));
            let (buffer, host) = (
                Buffer::from_slice(queue, &values)?,
                Some(Pinned::from_slice(queue, &values)?),
            );
            case.push(
                "Clastic, async",
                Owning {
                    queue,
                    direction,
                    buffer,
                    host,
                },
            );
            add_transfers(
                &mut case,
                "Clastic, blocking",
                direction,
                bytes,
                &mut *our_memory,
                &ours,
            );
            add_transfers(
                &mut case,
                "raw",
                direction,
                bytes,
                &mut *their_memory,
                &theirs,
            );
            harness.measure(case)?;
        }
    }
    Ok(())
}
