//! Following `#if` and its branches.

use super::{Cursor, Inliner};
use crate::program::source::condition;
use crate::program::source::search::HeaderName;
use crate::program::source::unit::Directive;

/// An `#if` whose `#endif` is still to come.
pub(super) struct Conditional {
    /// Whether an earlier branch is compiled.
    settled: Option<bool>,
    has_scope: bool,
    is_guard: bool,
    edits_before: usize,
}

impl Inliner<'_> {
    /// Handles a directive of a conditional, and returns the index of the next one that may be reached.
    pub(super) fn branch(
        &mut self,
        cursor: &mut Cursor,
        index: usize,
        open: &mut Vec<Conditional>,
    ) -> usize {
        let unit = cursor.unit;
        let directive = &unit.directives[index];
        let guard = unit.guard(index);
        let mut conditional = match directive.keyword.starts_with("if") {
            true => Conditional {
                settled: Some(false),
                has_scope: false,
                is_guard: guard.is_some(),
                edits_before: self.edits,
            },
            false => open.pop().expect("a unit's conditionals are balanced"),
        };
        match (conditional.has_scope, conditional.is_guard) {
            (true, true) => self.macros.close_guard_scope(),
            (true, false) => self.macros.close_scope(),
            (false, _) => {}
        }
        let operand = self.answer_has_include(cursor, directive);
        // The driver counts the lines of a branch that it skips, but obeys no `#line` in it.
        if self.edits != conditional.edits_before {
            self.copy(cursor, directive.span.end);
            self.resume(cursor, directive.next_line);
        }
        if directive.keyword == "endif" {
            return index + 1;
        }

        let holds = match guard {
            Some(guard) => self.macros.is_guard_defined(guard).map(|defined| !defined),
            None => condition::evaluate(&directive.keyword, &operand, &self.macros),
        };
        let (taken, settled) = match (conditional.settled, holds) {
            (Some(true), _) | (_, Some(false)) => (Some(false), conditional.settled),
            (Some(false), Some(true)) => (Some(true), Some(true)),
            (_, holds) => (None, holds),
        };
        conditional.settled = settled;
        conditional.has_scope = taken.is_none();
        if conditional.has_scope {
            self.macros.open_scope();
        }
        open.push(conditional);
        match (taken, guard) {
            // A header's text is left out from its second inclusion on, which keeps the output small.
            (Some(false), Some(guard)) if cursor.folder.is_some() => {
                self.copy(cursor, directive.span.end);
                self.emit(format!("#error {guard} was expected to be defined here"));
                cursor.copied = unit.directives[directive.branch_end].span.start;
            }
            (Some(true) | None, Some(guard)) => self.macros.note_guard(guard),
            _ => {}
        }
        match taken {
            Some(false) => directive.branch_end,
            _ => index + 1,
        }
    }

    /// Replaces each `__has_include` that we can answer, since the driver has no include path.
    fn answer_has_include(&mut self, cursor: &mut Cursor, directive: &Directive) -> String {
        let mut parts = directive.operand.split("__has_include");
        let mut operand = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let argument = part.trim_start().strip_prefix('(').map(str::trim_start);
            let answer = argument
                .and_then(HeaderName::parse)
                .and_then(|(name, rest)| {
                    let found = self.search.find(name, cursor.folder).is_some();
                    (found || name.is_quoted).then(|| format!("({}{rest}", u8::from(found)))
                });
            self.self_contained &= answer.is_some() || argument.is_none();
            operand += &answer.unwrap_or_else(|| format!("__has_include{part}"));
        }
        if operand != directive.operand {
            self.cut(cursor, directive);
            self.emit(format!("#{} {operand}", directive.keyword));
        }
        operand
    }
}
