//! The cases' operations in Clastic.

use anyhow::Result;
use clastic::prelude::*;

use super::library::{COUNT, Library, Memory};

pub(super) struct Clastic {
    pub(super) queue: Queue,
    count: Kernel,
}

impl Clastic {
    pub(super) fn new(device: &Device) -> Result<Self> {
        let context = Context::new(device)?;
        Ok(Self {
            queue: Queue::new(&context)?,
            count: Program::build(&context, COUNT)?.kernel("count")?,
        })
    }
}

impl Library for Clastic {
    fn name(&self) -> &'static str {
        "Clastic"
    }

    fn allocate(&self, len: usize) -> Result<Box<dyn Memory + '_>> {
        // SAFETY: the cases read only what they have written.
        Ok(Box::new((self, unsafe {
            Buffer::<u32>::uninit(&self.queue, len)
        }?)))
    }

    fn finish(&self) -> Result<()> {
        Ok(self.queue.finish()?)
    }
}

impl Memory for (&Clastic, Buffer<u32>) {
    fn write(&mut self, from: &[u32]) -> Result<()> {
        Ok(self
            .0
            .queue
            .write(&mut self.1.slice_mut(..from.len())?, from)?)
    }

    fn read(&self, to: &mut [u32]) -> Result<()> {
        Ok(self.0.queue.read(&self.1.slice(..to.len())?, to)?)
    }

    fn count(&mut self, len: usize, first: u32) -> Result<()> {
        // SAFETY: the buffer has at least `len` elements.
        Ok(unsafe {
            self.0
                .queue
                .launch(&self.0.count, len, (&mut self.1, &first))
        }?)
    }

    fn read_vec(&self, len: usize) -> Result<Vec<u32>> {
        Ok(self.0.queue.read_vec(&self.1.slice(..len)?)?)
    }
}
