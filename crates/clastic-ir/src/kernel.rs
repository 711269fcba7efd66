//! A verified kernel.

use std::fmt;
use std::sync::Arc;

use crate::error::Error;
use crate::fault::Fault;
use crate::ir::{BlockUse, Module, Param};
use crate::passes::{add_fault_exits, inline, optimise};
use crate::verify::{verify, verify_sharing};

/// A kernel that has passed the verifier. `Display` gives its text form.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// As it was written.
    source: Arc<Module>,
    /// The same, as one function in which a faulting item leaves its loops.
    flat: Arc<Module>,
}

/// A basic block of a [`Kernel`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BlockInfo<'k> {
    /// The name of the function that holds it.
    pub function: &'k str,
    /// Its number there: 2 for `b2` in the printed kernel.
    pub number: usize,
    /// The part that it plays in the structure, if any.
    pub block_use: Option<BlockUse>,
    /// How many instructions come before its terminator.
    pub instructions: usize,
}

impl Kernel {
    /// Parses and verifies the text form.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::verify(crate::text::parse(text)?)
    }

    /// The kernel's name.
    pub fn name(&self) -> &str {
        &self.source.name
    }

    /// The blocks of all its functions, in the order of the text form.
    pub fn blocks(&self) -> impl Iterator<Item = BlockInfo<'_>> {
        self.source.functions.values().flat_map(|function| {
            function
                .blocks
                .values()
                .enumerate()
                .map(|(number, block)| BlockInfo {
                    function: &function.name,
                    number,
                    block_use: block.mark,
                    instructions: block.insts.len(),
                })
        })
    }

    /// The same kernel after inlining, constant folding, value numbering, dead-code removal, branch folding and
    /// block merging.
    #[must_use]
    pub fn optimise(&self) -> Self {
        let optimised = Arc::new(optimise(&self.flat));
        Self {
            source: optimised.clone(),
            flat: optimised,
        }
    }

    /// Verifies a module.
    #[doc(hidden)]
    pub fn verify(module: Module) -> Result<Self, Error> {
        verify(&module)?;
        let flat = inline(&module);
        verify_sharing(&flat)?;
        Ok(Self {
            source: Arc::new(module),
            flat: Arc::new(add_fault_exits(flat)?),
        })
    }

    /// Its parameters.
    #[doc(hidden)]
    pub fn params(&self) -> &[Param] {
        &self.source.params
    }

    /// The group size that it must run with.
    #[doc(hidden)]
    pub fn group(&self) -> Option<[u32; 3]> {
        self.flat.group
    }

    /// Whether it uses `share`.
    #[doc(hidden)]
    pub fn shares(&self) -> bool {
        self.flat.shares()
    }

    /// Whether its floats may be contracted and approximated.
    #[doc(hidden)]
    pub fn fast_math(&self) -> bool {
        self.source.fast_math
    }

    /// Its size once helpers are inlined.
    #[doc(hidden)]
    pub fn instruction_count(&self) -> usize {
        self.flat.body().insts().count()
    }

    /// Runs it on the host, on the bytes of each argument, and gives the first fault.
    #[doc(hidden)]
    pub fn interpret(
        &self,
        size: [u64; 3],
        args: &mut [Vec<u8>],
        max_steps: u64,
    ) -> Result<Option<Fault>, Error> {
        crate::interpret::interpret(&self.flat, size, args, max_steps)
    }

    pub(crate) fn flat(&self) -> &Module {
        &self.flat
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.source.fmt(f)
    }
}
