//! Generates the source files that would be tedious to write.

use anyhow::Result;

const TUPLES: &str = "crates/clastic-launch/src/args/tuples.rs";
const LONGEST_TUPLE: usize = 16;

pub fn write_or_check(check: bool) -> Result<()> {
    crate::generated::write_or_check(TUPLES, &tuples(), "codegen", check)
}

fn tuples() -> String {
    let header = "\
// Written by `cargo xtask codegen`. Edit xtask/src/codegen.rs instead.

//! The argument lists that are tuples.

use super::{Arg, ArgRef, KernelLaunchArgs, Sealed};
";
    header.to_owned() + &(1..=LONGEST_TUPLE).map(tuple).collect::<String>()
}

fn tuple(length: usize) -> String {
    let list = |item: fn(usize) -> String| (0..length).map(item).collect::<Vec<_>>().join(", ");
    let bounds = list(|i| format!("A{i}: ArgRef<'a>"));
    let types = list(|i| format!("A{i}")) + if length == 1 { "," } else { "" };
    let arguments = list(|i| format!("self.{i}.as_arg()"));
    format!(
        "
#[rustfmt::skip]
impl<'a, {bounds}> KernelLaunchArgs<'a> for ({types}) {{}}

#[rustfmt::skip]
impl<'a, {bounds}> Sealed<'a> for ({types}) {{
    #[inline]
    fn with_args<R>(&self, body: impl FnOnce(&[Arg<'_>]) -> R) -> R {{
        body(&[{arguments}])
    }}
}}
"
    )
}
