//! Building a kernel without parameters on NVIDIA.
//!
//! Given `-cl-kernel-arg-info`, NVIDIA's compiler describes such a kernel by metadata entries that have a key and no
//! value, which its own assembler cannot parse. The failed program still has that PTX as its binary, so the entries
//! are given a value and the program is built from the result. Failing that, it is built without the option, and its
//! launches go unchecked.

use std::ffi::{CStr, CString};

use super::compiler::Compiler;
use super::handle::Origin;
use super::info::RawProgram;
use super::options::ARG_INFO;
use crate::{Device, Error, Program, Result};

/// Whether `device` is run by NVIDIA's own driver.
pub(super) fn is_nvidia(device: &Device) -> Result<bool> {
    Ok(device.platform()?.name()? == "NVIDIA CUDA")
}

impl Compiler<'_> {
    /// Builds an executable from source.
    pub fn build_text(&self, text: &str, options: &CStr) -> Result<Program> {
        let raw = self.load_source(text)?;
        match self.build(&raw, options) {
            Err(Error::Build { log, .. })
                if log.contains("ptxas") && log.contains("syntax error") => {}
            built => return built.map(|()| self.executable(raw, Origin::Plain, None)),
        }
        let mended = self.load_mended(&self.linkable(raw, Origin::Plain));
        if let Some(raw) = mended.filter(|raw| self.build(raw, options).is_ok()) {
            return Ok(self.executable(
                raw,
                Origin::Mended {
                    source: text.to_owned(),
                },
                None,
            ));
        }
        let raw = self.load_source(text)?;
        self.build(&raw, &without_arg_info(&options.to_string_lossy()))?;
        Ok(self.executable(raw, Origin::Plain, None))
    }

    /// Links objects and libraries. An object with the faulty metadata compiles, and fails only here.
    pub fn link_objects(&self, inputs: &[Program], options: &CStr) -> Result<RawProgram> {
        let error = match self.link(inputs, options) {
            Err(error @ Error::Build { .. }) if is_nvidia(&self.devices[0])? => error,
            linked => return linked,
        };
        let mut inputs = inputs.to_vec();
        let mut faulty = Vec::new();
        for (index, input) in inputs.iter_mut().enumerate() {
            if let Some(raw) = self.load_mended(input) {
                faulty.push((
                    index,
                    std::mem::replace(input, self.linkable(raw, Origin::Plain)),
                ));
            }
        }
        if faulty.is_empty() {
            return Err(error);
        }
        if let Ok(linked) = self.link(&inputs, options) {
            return Ok(linked);
        }
        for (index, original) in faulty {
            let source = original.source()?;
            if source.is_empty() {
                return Err(error);
            }
            let raw = self.load_source(&source)?;
            self.compile(
                &raw,
                &without_arg_info(&original.on(&self.devices[0]).build_options()?),
            )?;
            inputs[index] = self.linkable(raw, Origin::Plain);
        }
        self.link(&inputs, options)
    }

    /// `None` unless `program` has faulty PTX for each of our devices.
    fn load_mended(&self, program: &Program) -> Option<RawProgram> {
        let binaries = program.binaries().ok()?;
        let mend_for =
            |device| mend(&binaries[program.devices().iter().position(|other| other == device)?]);
        let mended: Vec<_> = self.devices.iter().map(mend_for).collect::<Option<_>>()?;
        // SAFETY: each is this driver's own PTX, which is text that it parses, with whole tokens added.
        unsafe { self.load_binaries(&mended) }.ok()
    }
}

fn without_arg_info(options: &str) -> CString {
    let words: Vec<_> = options
        .split_whitespace()
        .filter(|word| *word != ARG_INFO)
        .collect();
    CString::new(words.join(" ")).expect("options hold no NUL")
}

/// `ptx` with a value for each entry about arguments that has none, or `None` if it has no such entry.
fn mend(ptx: &[u8]) -> Option<Vec<u8>> {
    let mut mended = Vec::new();
    let mut lines = ptx.split_inclusive(|&byte| byte == b'\n').peekable();
    while let Some(line) = lines.next() {
        let entry = line.trim_ascii();
        let is_key = entry.starts_with(b"\"cl_kernel_arg_") && entry.ends_with(b"\"");
        if is_key && lines.peek().is_some_and(|next| next.trim_ascii() == b"}") {
            mended.extend(line.trim_ascii_end());
            mended.extend(b",\n\t\"\"\n");
        } else {
            mended.extend(line);
        }
    }
    (mended != ptx).then_some(mended)
}

#[cfg(test)]
mod tests {
    use super::*;

    const GOOD: &str = ".metadata 5 {\n\t\"cl_kernel_arg_name\",\n\t\"x\"\n}\n\0";

    #[test]
    fn only_a_key_without_a_value_gets_one() {
        let faulty = format!(".metadata 4 {{\n\t\"cl_kernel_arg_type\"\n}}\n{GOOD}");
        let expected = format!(".metadata 4 {{\n\t\"cl_kernel_arg_type\",\n\t\"\"\n}}\n{GOOD}");
        assert_eq!(mend(faulty.as_bytes()), Some(expected.into_bytes()));
        assert_eq!(mend(GOOD.as_bytes()), None);
    }
}
