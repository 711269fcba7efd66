// Written by `cargo xtask codegen`. Edit xtask/src/codegen.rs instead.

//! The argument lists that are tuples.

use super::{Arg, ArgRef, KernelLaunchArgs, Sealed};

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>> KernelLaunchArgs<'a> for (A0,) {}

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>> Sealed<'a> for (A0,) {
    #[inline]
    fn with_args<R>(&self, body: impl FnOnce(&[Arg<'_>]) -> R) -> R {
        body(&[self.0.as_arg()])
    }
}

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>, A1: ArgRef<'a>> KernelLaunchArgs<'a> for (A0, A1) {}

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>, A1: ArgRef<'a>> Sealed<'a> for (A0, A1) {
    #[inline]
    fn with_args<R>(&self, body: impl FnOnce(&[Arg<'_>]) -> R) -> R {
        body(&[self.0.as_arg(), self.1.as_arg()])
    }
}

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>, A1: ArgRef<'a>, A2: ArgRef<'a>> KernelLaunchArgs<'a> for (A0, A1, A2) {}

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>, A1: ArgRef<'a>, A2: ArgRef<'a>> Sealed<'a> for (A0, A1, A2) {
    #[inline]
    fn with_args<R>(&self, body: impl FnOnce(&[Arg<'_>]) -> R) -> R {
        body(&[self.0.as_arg(), self.1.as_arg(), self.2.as_arg()])
    }
}

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>, A1: ArgRef<'a>, A2: ArgRef<'a>, A3: ArgRef<'a>> KernelLaunchArgs<'a> for (A0, A1, A2, A3) {}

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>, A1: ArgRef<'a>, A2: ArgRef<'a>, A3: ArgRef<'a>> Sealed<'a> for (A0, A1, A2, A3) {
    #[inline]
    fn with_args<R>(&self, body: impl FnOnce(&[Arg<'_>]) -> R) -> R {
        body(&[self.0.as_arg(), self.1.as_arg(), self.2.as_arg(), self.3.as_arg()])
    }
}

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>, A1: ArgRef<'a>, A2: ArgRef<'a>, A3: ArgRef<'a>, A4: ArgRef<'a>> KernelLaunchArgs<'a> for (A0, A1, A2, A3, A4) {}

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>, A1: ArgRef<'a>, A2: ArgRef<'a>, A3: ArgRef<'a>, A4: ArgRef<'a>> Sealed<'a> for (A0, A1, A2, A3, A4) {
    #[inline]
    fn with_args<R>(&self, body: impl FnOnce(&[Arg<'_>]) -> R) -> R {
        body(&[self.0.as_arg(), self.1.as_arg(), self.2.as_arg(), self.3.as_arg(), self.4.as_arg()])
    }
}

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>, A1: ArgRef<'a>, A2: ArgRef<'a>, A3: ArgRef<'a>, A4: ArgRef<'a>, A5: ArgRef<'a>> KernelLaunchArgs<'a> for (A0, A1, A2, A3, A4, A5) {}

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>, A1: ArgRef<'a>, A2: ArgRef<'a>, A3: ArgRef<'a>, A4: ArgRef<'a>, A5: ArgRef<'a>> Sealed<'a> for (A0, A1, A2, A3, A4, A5) {
    #[inline]
    fn with_args<R>(&self, body: impl FnOnce(&[Arg<'_>]) -> R) -> R {
        body(&[self.0.as_arg(), self.1.as_arg(), self.2.as_arg(), self.3.as_arg(), self.4.as_arg(), self.5.as_arg()])
    }
}

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>, A1: ArgRef<'a>, A2: ArgRef<'a>, A3: ArgRef<'a>, A4: ArgRef<'a>, A5: ArgRef<'a>, A6: ArgRef<'a>> KernelLaunchArgs<'a> for (A0, A1, A2, A3, A4, A5, A6) {}

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>, A1: ArgRef<'a>, A2: ArgRef<'a>, A3: ArgRef<'a>, A4: ArgRef<'a>, A5: ArgRef<'a>, A6: ArgRef<'a>> Sealed<'a> for (A0, A1, A2, A3, A4, A5, A6) {
    #[inline]
    fn with_args<R>(&self, body: impl FnOnce(&[Arg<'_>]) -> R) -> R {
        body(&[self.0.as_arg(), self.1.as_arg(), self.2.as_arg(), self.3.as_arg(), self.4.as_arg(), self.5.as_arg(), self.6.as_arg()])
    }
}

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>, A1: ArgRef<'a>, A2: ArgRef<'a>, A3: ArgRef<'a>, A4: ArgRef<'a>, A5: ArgRef<'a>, A6: ArgRef<'a>, A7: ArgRef<'a>> KernelLaunchArgs<'a> for (A0, A1, A2, A3, A4, A5, A6, A7) {}

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>, A1: ArgRef<'a>, A2: ArgRef<'a>, A3: ArgRef<'a>, A4: ArgRef<'a>, A5: ArgRef<'a>, A6: ArgRef<'a>, A7: ArgRef<'a>> Sealed<'a> for (A0, A1, A2, A3, A4, A5, A6, A7) {
    #[inline]
    fn with_args<R>(&self, body: impl FnOnce(&[Arg<'_>]) -> R) -> R {
        body(&[self.0.as_arg(), self.1.as_arg(), self.2.as_arg(), self.3.as_arg(), self.4.as_arg(), self.5.as_arg(), self.6.as_arg(), self.7.as_arg()])
    }
}

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>, A1: ArgRef<'a>, A2: ArgRef<'a>, A3: ArgRef<'a>, A4: ArgRef<'a>, A5: ArgRef<'a>, A6: ArgRef<'a>, A7: ArgRef<'a>, A8: ArgRef<'a>> KernelLaunchArgs<'a> for (A0, A1, A2, A3, A4, A5, A6, A7, A8) {}

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>, A1: ArgRef<'a>, A2: ArgRef<'a>, A3: ArgRef<'a>, A4: ArgRef<'a>, A5: ArgRef<'a>, A6: ArgRef<'a>, A7: ArgRef<'a>, A8: ArgRef<'a>> Sealed<'a> for (A0, A1, A2, A3, A4, A5, A6, A7, A8) {
    #[inline]
    fn with_args<R>(&self, body: impl FnOnce(&[Arg<'_>]) -> R) -> R {
        body(&[self.0.as_arg(), self.1.as_arg(), self.2.as_arg(), self.3.as_arg(), self.4.as_arg(), self.5.as_arg(), self.6.as_arg(), self.7.as_arg(), self.8.as_arg()])
    }
}

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>, A1: ArgRef<'a>, A2: ArgRef<'a>, A3: ArgRef<'a>, A4: ArgRef<'a>, A5: ArgRef<'a>, A6: ArgRef<'a>, A7: ArgRef<'a>, A8: ArgRef<'a>, A9: ArgRef<'a>> KernelLaunchArgs<'a> for (A0, A1, A2, A3, A4, A5, A6, A7, A8, A9) {}

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>, A1: ArgRef<'a>, A2: ArgRef<'a>, A3: ArgRef<'a>, A4: ArgRef<'a>, A5: ArgRef<'a>, A6: ArgRef<'a>, A7: ArgRef<'a>, A8: ArgRef<'a>, A9: ArgRef<'a>> Sealed<'a> for (A0, A1, A2, A3, A4, A5, A6, A7, A8, A9) {
    #[inline]
    fn with_args<R>(&self, body: impl FnOnce(&[Arg<'_>]) -> R) -> R {
        body(&[self.0.as_arg(), self.1.as_arg(), self.2.as_arg(), self.3.as_arg(), self.4.as_arg(), self.5.as_arg(), self.6.as_arg(), self.7.as_arg(), self.8.as_arg(), self.9.as_arg()])
    }
}

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>, A1: ArgRef<'a>, A2: ArgRef<'a>, A3: ArgRef<'a>, A4: ArgRef<'a>, A5: ArgRef<'a>, A6: ArgRef<'a>, A7: ArgRef<'a>, A8: ArgRef<'a>, A9: ArgRef<'a>, A10: ArgRef<'a>> KernelLaunchArgs<'a> for (A0, A1, A2, A3, A4, A5, A6, A7, A8, A9, A10) {}

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>, A1: ArgRef<'a>, A2: ArgRef<'a>, A3: ArgRef<'a>, A4: ArgRef<'a>, A5: ArgRef<'a>, A6: ArgRef<'a>, A7: ArgRef<'a>, A8: ArgRef<'a>, A9: ArgRef<'a>, A10: ArgRef<'a>> Sealed<'a> for (A0, A1, A2, A3, A4, A5, A6, A7, A8, A9, A10) {
    #[inline]
    fn with_args<R>(&self, body: impl FnOnce(&[Arg<'_>]) -> R) -> R {
        body(&[self.0.as_arg(), self.1.as_arg(), self.2.as_arg(), self.3.as_arg(), self.4.as_arg(), self.5.as_arg(), self.6.as_arg(), self.7.as_arg(), self.8.as_arg(), self.9.as_arg(), self.10.as_arg()])
    }
}

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>, A1: ArgRef<'a>, A2: ArgRef<'a>, A3: ArgRef<'a>, A4: ArgRef<'a>, A5: ArgRef<'a>, A6: ArgRef<'a>, A7: ArgRef<'a>, A8: ArgRef<'a>, A9: ArgRef<'a>, A10: ArgRef<'a>, A11: ArgRef<'a>> KernelLaunchArgs<'a> for (A0, A1, A2, A3, A4, A5, A6, A7, A8, A9, A10, A11) {}

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>, A1: ArgRef<'a>, A2: ArgRef<'a>, A3: ArgRef<'a>, A4: ArgRef<'a>, A5: ArgRef<'a>, A6: ArgRef<'a>, A7: ArgRef<'a>, A8: ArgRef<'a>, A9: ArgRef<'a>, A10: ArgRef<'a>, A11: ArgRef<'a>> Sealed<'a> for (A0, A1, A2, A3, A4, A5, A6, A7, A8, A9, A10, A11) {
    #[inline]
    fn with_args<R>(&self, body: impl FnOnce(&[Arg<'_>]) -> R) -> R {
        body(&[self.0.as_arg(), self.1.as_arg(), self.2.as_arg(), self.3.as_arg(), self.4.as_arg(), self.5.as_arg(), self.6.as_arg(), self.7.as_arg(), self.8.as_arg(), self.9.as_arg(), self.10.as_arg(), self.11.as_arg()])
    }
}

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>, A1: ArgRef<'a>, A2: ArgRef<'a>, A3: ArgRef<'a>, A4: ArgRef<'a>, A5: ArgRef<'a>, A6: ArgRef<'a>, A7: ArgRef<'a>, A8: ArgRef<'a>, A9: ArgRef<'a>, A10: ArgRef<'a>, A11: ArgRef<'a>, A12: ArgRef<'a>> KernelLaunchArgs<'a> for (A0, A1, A2, A3, A4, A5, A6, A7, A8, A9, A10, A11, A12) {}

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>, A1: ArgRef<'a>, A2: ArgRef<'a>, A3: ArgRef<'a>, A4: ArgRef<'a>, A5: ArgRef<'a>, A6: ArgRef<'a>, A7: ArgRef<'a>, A8: ArgRef<'a>, A9: ArgRef<'a>, A10: ArgRef<'a>, A11: ArgRef<'a>, A12: ArgRef<'a>> Sealed<'a> for (A0, A1, A2, A3, A4, A5, A6, A7, A8, A9, A10, A11, A12) {
    #[inline]
    fn with_args<R>(&self, body: impl FnOnce(&[Arg<'_>]) -> R) -> R {
        body(&[self.0.as_arg(), self.1.as_arg(), self.2.as_arg(), self.3.as_arg(), self.4.as_arg(), self.5.as_arg(), self.6.as_arg(), self.7.as_arg(), self.8.as_arg(), self.9.as_arg(), self.10.as_arg(), self.11.as_arg(), self.12.as_arg()])
    }
}

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>, A1: ArgRef<'a>, A2: ArgRef<'a>, A3: ArgRef<'a>, A4: ArgRef<'a>, A5: ArgRef<'a>, A6: ArgRef<'a>, A7: ArgRef<'a>, A8: ArgRef<'a>, A9: ArgRef<'a>, A10: ArgRef<'a>, A11: ArgRef<'a>, A12: ArgRef<'a>, A13: ArgRef<'a>> KernelLaunchArgs<'a> for (A0, A1, A2, A3, A4, A5, A6, A7, A8, A9, A10, A11, A12, A13) {}

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>, A1: ArgRef<'a>, A2: ArgRef<'a>, A3: ArgRef<'a>, A4: ArgRef<'a>, A5: ArgRef<'a>, A6: ArgRef<'a>, A7: ArgRef<'a>, A8: ArgRef<'a>, A9: ArgRef<'a>, A10: ArgRef<'a>, A11: ArgRef<'a>, A12: ArgRef<'a>, A13: ArgRef<'a>> Sealed<'a> for (A0, A1, A2, A3, A4, A5, A6, A7, A8, A9, A10, A11, A12, A13) {
    #[inline]
    fn with_args<R>(&self, body: impl FnOnce(&[Arg<'_>]) -> R) -> R {
        body(&[self.0.as_arg(), self.1.as_arg(), self.2.as_arg(), self.3.as_arg(), self.4.as_arg(), self.5.as_arg(), self.6.as_arg(), self.7.as_arg(), self.8.as_arg(), self.9.as_arg(), self.10.as_arg(), self.11.as_arg(), self.12.as_arg(), self.13.as_arg()])
    }
}

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>, A1: ArgRef<'a>, A2: ArgRef<'a>, A3: ArgRef<'a>, A4: ArgRef<'a>, A5: ArgRef<'a>, A6: ArgRef<'a>, A7: ArgRef<'a>, A8: ArgRef<'a>, A9: ArgRef<'a>, A10: ArgRef<'a>, A11: ArgRef<'a>, A12: ArgRef<'a>, A13: ArgRef<'a>, A14: ArgRef<'a>> KernelLaunchArgs<'a> for (A0, A1, A2, A3, A4, A5, A6, A7, A8, A9, A10, A11, A12, A13, A14) {}

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>, A1: ArgRef<'a>, A2: ArgRef<'a>, A3: ArgRef<'a>, A4: ArgRef<'a>, A5: ArgRef<'a>, A6: ArgRef<'a>, A7: ArgRef<'a>, A8: ArgRef<'a>, A9: ArgRef<'a>, A10: ArgRef<'a>, A11: ArgRef<'a>, A12: ArgRef<'a>, A13: ArgRef<'a>, A14: ArgRef<'a>> Sealed<'a> for (A0, A1, A2, A3, A4, A5, A6, A7, A8, A9, A10, A11, A12, A13, A14) {
    #[inline]
    fn with_args<R>(&self, body: impl FnOnce(&[Arg<'_>]) -> R) -> R {
        body(&[self.0.as_arg(), self.1.as_arg(), self.2.as_arg(), self.3.as_arg(), self.4.as_arg(), self.5.as_arg(), self.6.as_arg(), self.7.as_arg(), self.8.as_arg(), self.9.as_arg(), self.10.as_arg(), self.11.as_arg(), self.12.as_arg(), self.13.as_arg(), self.14.as_arg()])
    }
}

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>, A1: ArgRef<'a>, A2: ArgRef<'a>, A3: ArgRef<'a>, A4: ArgRef<'a>, A5: ArgRef<'a>, A6: ArgRef<'a>, A7: ArgRef<'a>, A8: ArgRef<'a>, A9: ArgRef<'a>, A10: ArgRef<'a>, A11: ArgRef<'a>, A12: ArgRef<'a>, A13: ArgRef<'a>, A14: ArgRef<'a>, A15: ArgRef<'a>> KernelLaunchArgs<'a> for (A0, A1, A2, A3, A4, A5, A6, A7, A8, A9, A10, A11, A12, A13, A14, A15) {}

#[rustfmt::skip]
impl<'a, A0: ArgRef<'a>, A1: ArgRef<'a>, A2: ArgRef<'a>, A3: ArgRef<'a>, A4: ArgRef<'a>, A5: ArgRef<'a>, A6: ArgRef<'a>, A7: ArgRef<'a>, A8: ArgRef<'a>, A9: ArgRef<'a>, A10: ArgRef<'a>, A11: ArgRef<'a>, A12: ArgRef<'a>, A13: ArgRef<'a>, A14: ArgRef<'a>, A15: ArgRef<'a>> Sealed<'a> for (A0, A1, A2, A3, A4, A5, A6, A7, A8, A9, A10, A11, A12, A13, A14, A15) {
    #[inline]
    fn with_args<R>(&self, body: impl FnOnce(&[Arg<'_>]) -> R) -> R {
        body(&[self.0.as_arg(), self.1.as_arg(), self.2.as_arg(), self.3.as_arg(), self.4.as_arg(), self.5.as_arg(), self.6.as_arg(), self.7.as_arg(), self.8.as_arg(), self.9.as_arg(), self.10.as_arg(), self.11.as_arg(), self.12.as_arg(), self.13.as_arg(), self.14.as_arg(), self.15.as_arg()])
    }
}
