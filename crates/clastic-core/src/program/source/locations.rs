//! The way back from a line of the assembled text to the line that the user wrote.

use super::token::{split_identifier, unquote};
use super::unit::Unit;

/// What drivers call the whole text in their messages. No file of the user's is given one of these names.
pub(in crate::program) const DRIVER_NAMES: [&str; 4] =
    ["input.cl", "<kernel>", "<program source>", "<stdin>"];

/// The stretches of a text that each follow a `#line`.
pub(in crate::program) struct Locations(Vec<Stretch>);

struct Stretch {
    /// Its first line in the text, and what that line is called.
    start: usize,
    line: usize,
    file: String,
}

impl Locations {
    pub fn of(text: &str) -> Self {
        let directives = Unit::new(text)
            .map(|unit| unit.directives)
            .unwrap_or_default();
        let mut stretches: Vec<Stretch> = Vec::new();
        for directive in directives
            .iter()
            .filter(|directive| directive.keyword == "line")
        {
            let (number, name) = split_identifier(&directive.operand);
            let file = unquote(name.trim()).or_else(|| Some(stretches.last()?.file.clone()));
            if let (Ok(line), Some(file)) = (number.parse(), file) {
                stretches.push(Stretch {
                    start: directive.next_line,
                    line,
                    file,
                });
            }
        }
        Self(stretches)
    }

    pub fn find(&self, line: usize) -> Option<(&str, usize)> {
        let stretch = self.0.iter().rfind(|stretch| stretch.start <= line)?;
        Some((
            &stretch.file,
            stretch.line.saturating_add(line - stretch.start),
        ))
    }
}
