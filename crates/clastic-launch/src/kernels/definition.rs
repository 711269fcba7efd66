//! A kernel as the macro embeds it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use clastic_core::__private::invalid;
use clastic_core::Result;
use clastic_ir::Kernel;

/// The text of a kernel's IR, which is parsed and verified when it is first needed.
#[derive(Debug)]
pub struct RustKernel {
    text: &'static str,
    /// The kernel, and a small number that no other kernel in the process has.
    parsed: OnceLock<Result<(Kernel, usize)>>,
}

impl RustKernel {
    /// Any text is safe: one that does not verify is an error at launch.
    pub const fn new(text: &'static str) -> Self {
        Self {
            text,
            parsed: OnceLock::new(),
        }
    }

    #[inline]
    pub(super) fn parsed(&self) -> Result<&(Kernel, usize)> {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let parse = || match Kernel::parse(self.text) {
            Ok(kernel) => Ok((kernel, COUNT.fetch_add(1, Ordering::Relaxed))),
            Err(error) => Err(invalid("kernel IR", error.to_string())),
        };
        self.parsed
            .get_or_init(parse)
            .as_ref()
            .map_err(Clone::clone)
    }

    /// The verified IR.
    pub fn ir(&self) -> Result<&Kernel> {
        Ok(&self.parsed()?.0)
    }

    /// The IR after optimisation. It panics unless the text verifies, as the macro's does.
    pub fn optimised_ir(&self) -> String {
        self.ir()
            .expect("the macro verified this kernel")
            .optimise()
            .to_string()
    }

    /// The C of the variant that keeps every check. It panics as [`Self::optimised_ir`] does.
    pub fn opencl_c(&self) -> String {
        self.ir()
            .expect("the macro verified this kernel")
            .optimise()
            .emit()
    }
}
