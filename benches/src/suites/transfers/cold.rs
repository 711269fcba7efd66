//! The first transfer of a new context, with whatever it has to set up.

use std::time::{Duration, Instant};

use anyhow::Result;
use clastic::Device;

use super::bandwidth::{Direction, require_counting};
use super::clastic_calls::Clastic;
use super::library::Library;
use super::raw_calls::Raw;
use crate::case::{Case, Contender, Harness, Unit};

struct First<F> {
    open: F,
    direction: Direction,
    host: Vec<u32>,
}

impl<L: Library, F: Fn() -> Result<L>> Contender for First<F> {
    fn run(&mut self) -> Result<()> {
        self.time().map(drop)
    }

    fn time(&mut self) -> Result<Duration> {
        let (library, len) = ((self.open)()?, self.host.len());
        let mut memory = library.allocate(len)?;
        let on_host = match self.direction {
            Direction::Write => 0,
            Direction::Read => 1,
        };
        (on_host..)
            .zip(&mut self.host)
            .for_each(|(number, value)| *value = number);
        // This also makes the driver allocate the buffer.
        memory.count(len, 1 - on_host)?;
        library.finish()?;

        let start = Instant::now();
        match self.direction {
            Direction::Write => memory.write(&self.host),
            Direction::Read => memory.read(&mut self.host),
        }?;
        let time = start.elapsed();
        if let Direction::Write = self.direction {
            memory.read(&mut self.host)?;
        }
        Ok(time)
    }

    fn verify(&mut self) -> Result<()> {
        require_counting(&self.host, 0)
    }
}

pub(super) fn run(device: &Device, harness: &mut dyn Harness) -> Result<()> {
    for direction in Direction::BOTH {
        for bytes in [4 << 20, 256 << 20] {
            let host = || vec![0; bytes / size_of::<u32>()];
            let mut case = Case::new(
                format!("{}, first in its context", direction.row(bytes)),
                Unit::Operations(1),
            );
            case.push(
                "Clastic",
                First {
                    open: || Clastic::new(device),
                    direction,
                    host: host(),
                },
            );
            case.push(
                "raw",
                First {
                    open: || Raw::new(device),
                    direction,
                    host: host(),
                },
            );
            harness.measure(case)?;
        }
    }
    Ok(())
}
