//! The first transfer of a new context, with whatever it has to set up.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use anyhow::Result;
use clastic::Device;

use super::bandwidth::{Direction, require_counting};
use super::clastic_calls::Clastic;
use super::library::Library;
use super::raw_calls::Raw;
use crate::case::{Case, Contender, Harness, Unit};

struct First<'a, F> {
    open: F,
    direction: Direction,
    /// Both contenders use it, since a transfer's speed depends on where the pages lie.
    host: &'a RefCell<Vec<u32>>,
}

impl<L: Library, F: Fn() -> Result<L>> Contender for First<'_, F> {
    fn run(&mut self) -> Result<()> {
        self.time().map(drop)
    }

    fn time(&mut self) -> Result<Duration> {
        let host = &mut self.host.borrow_mut()[..];
        let (library, len) = ((self.open)()?, host.len());
        let mut memory = library.allocate(len)?;
        let on_host = match self.direction {
            Direction::Write => 0,
            Direction::Read => 1,
        };
        (on_host..)
            .zip(&mut *host)
            .for_each(|(number, value)| *value = number);
        // This also makes the driver allocate the buffer.
        memory.count(len, 1 - on_host)?;
        library.finish()?;

        let start = Instant::now();
        match self.direction {
            Direction::Write => memory.write(host),
            Direction::Read => memory.read(host),
        }?;
        let time = start.elapsed();
        if let Direction::Write = self.direction {
            memory.read(host)?;
        }
        Ok(time)
    }

    fn verify(&mut self) -> Result<()> {
        self.run()?;
        require_counting(&self.host.borrow(), 0)
    }
}

pub(super) fn run(device: &Device, harness: &mut dyn Harness) -> Result<()> {
    for direction in Direction::BOTH {
        for bytes in [4 << 20, 256 << 20] {
            let host = &RefCell::new(vec![0; bytes / size_of::<u32>()]);
            let mut case = Case::new(
                format!("{}, first in its context", direction.row(bytes)),
                Unit::Operations(1),
            );
            case.push(
                "Clastic",
                First {
                    open: || Clastic::new(device),
                    direction,
                    host,
                },
            );
            case.push(
                "raw",
                First {
                    open: || Raw::new(device),
                    direction,
                    host,
                },
            );
            harness.measure(case)?;
        }
    }
    Ok(())
}
