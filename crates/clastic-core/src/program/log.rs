//! Build logs, with the files and lines that the user wrote.
//!
//! Most compilers obey `#line` in their messages. Some, such as Oclgrind's, count the lines of the text that they
//! were given, and those are translated here.

use super::info::RawBuild;
use super::source::{DRIVER_NAMES, Locations};
use crate::info::get;
use crate::{Result, sys};

pub(super) fn read(build: &RawBuild) -> Result<String> {
    let log: String = get(build, sys::CL_PROGRAM_BUILD_LOG)?;
    if !log.lines().any(|message| untranslated(message).is_some()) {
        return Ok(log);
    }
    let source: std::ffi::CString = get(build.program, sys::CL_PROGRAM_SOURCE)?;
    let locations = Locations::of(&source.to_string_lossy());
    let translate = |message: &str| {
        let (line, rest) = untranslated(message)?;
        let (file, line) = locations.find(line)?;
        Some(format!("{file}:{line}:{rest}"))
    };
    let messages: Vec<_> = log
        .lines()
        .map(|message| translate(message).unwrap_or_else(|| message.to_owned()))
        .collect();
    Ok(messages.join("\n"))
}

/// The line number and the rest of a message that starts with a driver's name for the whole text.
fn untranslated(message: &str) -> Option<(usize, &str)> {
    let (file, rest) = message.split_once(':')?;
    let (line, rest) = rest.split_once(':')?;
    Some((line.parse().ok()?, rest)).filter(|_| DRIVER_NAMES.contains(&file))
}
