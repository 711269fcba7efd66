//! Copies sources to the output, with each header in place of its `#include`.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::expand::{Assumption, Expander, Unknown};
use super::macros::Macros;
use super::search::{File, HeaderName, Search};
use super::token::{quote, spell, split_identifier, tokenize};
use super::unit::{Directive, Flaw, Unit};
use super::{Assembled, DRIVER_NAMES, Piece, Sources, condition};
use crate::error::invalid;
use crate::{Error, Result};

const MAX_DEPTH: usize = 64;
const MAX_INCLUDES: usize = 20_000;
const MAX_MIB: usize = 64;

/// Text whose meaning changes with the clock, or that can spell a directive that we do not recognise.
const OPAQUE: [&str; 5] = ["__DATE__", "__TIME", "??=", "??/", "%:"];

/// `prelude` holds generated texts, with their names, that go first.
pub(super) fn inline(sources: &Sources, prelude: &[(&str, &str)]) -> Result<Assembled> {
    let mut search = Search::new(sources);
    let mut tracked = HashSet::new();
    loop {
        let known = tracked.len();
        let mut inliner = Inliner {
            search: &mut search,
            tracked: &mut tracked,
            macros: Macros::new(),
            text: String::new(),
            self_contained: true,
            chain: Vec::new(),
            includes: 0,
            edits: 0,
        };
        inliner.all(sources, prelude)?;
        let Inliner {
            text,
            self_contained,
            ..
        } = inliner;
        // A macro is found to need tracking only after its definitions have been copied.
        if tracked.len() == known {
            let self_contained = self_contained && !OPAQUE.iter().any(|word| text.contains(word));
            return Ok(Assembled {
                text,
                self_contained,
            });
        }
    }
}

struct Inliner<'a> {
    search: &'a mut Search,
    /// Macros that name a header and have several possible definitions. A [`tracker`] follows each.
    tracked: &'a mut HashSet<String>,
    macros: Macros,
    text: String,
    self_contained: bool,
    /// The files being copied, outermost first, by id and name.
    chain: Vec<(usize, String)>,
    includes: usize,
    /// How often lines have been added or removed.
    edits: usize,
}

/// The progress of copying one unit.
struct Cursor<'a> {
    unit: &'a Unit,
    folder: Option<&'a Path>,
    /// The macro that stands for `#pragma once`.
    once: &'a str,
    /// The unit's name as a C literal, and what to add to its line numbers. Its own `#line` changes both.
    name: String,
    shift: isize,
    copied: usize,
}

/// An `#if` whose `#endif` is still to come.
struct Conditional {
    /// Whether an earlier branch is compiled.
    settled: Option<bool>,
    has_scope: bool,
    is_guard: bool,
    edits_before: usize,
}

/// The macro whose value tells which `#define` of `name` the driver reached last.
fn tracker(name: &str) -> String {
    format!("__clastic_which_{name}")
}

impl Inliner<'_> {
    fn all(&mut self, sources: &Sources, prelude: &[(&str, &str)]) -> Result<()> {
        for (name, text) in prelude.iter().filter(|(_, text)| !text.is_empty()) {
            self.unit(&Unit::new(text), name, None, "")?;
        }
        let mut texts = 0;
        for piece in &sources.pieces {
            match piece {
                Piece::Text(text) => {
                    texts += 1;
                    let name = match texts {
                        1 => "<source>".to_owned(),
                        _ => format!("<source {texts}>"),
                    };
                    self.unit(&Unit::new(text), &name, None, "__clastic_once")?;
                }
                Piece::File(path) => {
                    let file = self.search.read(path).map_err(|error| Error::Io {
                        path: path.clone(),
                        error: Arc::new(error),
                    })?;
                    self.file(&file, path)?;
                }
            }
        }
        Ok(())
    }

    fn file(&mut self, file: &File, path: &Path) -> Result<()> {
        let once = format!("__clastic_once_{}", file.id);
        let seen = self.macros.is_guard_defined(&once);
        match seen {
            Some(true) => return Ok(()),
            Some(false) => {}
            None => {
                self.emit(format!("#ifndef {once}"));
                self.macros.open_scope();
            }
        }
        let mut name = path.display().to_string();
        if DRIVER_NAMES.contains(&&*name) {
            name.insert_str(0, "./");
        }
        self.chain.push((file.id, name.clone()));
        self.unit(&file.unit, &name, path.parent(), &once)?;
        self.chain.pop();
        if seen.is_none() {
            self.macros.close_guard_scope();
            self.emit("#endif");
        }
        Ok(())
    }

    fn unit(
        &mut self,
        unit: &Result<Unit, Flaw>,
        name: &str,
        folder: Option<&Path>,
        once: &str,
    ) -> Result<()> {
        let name = quote(name);
        let unit = match unit {
            Ok(unit) => unit,
            Err(flaw) => {
                self.emit(format!(
                    "#line {} {name}\n#error {}",
                    flaw.line,
                    quote(&flaw.message)
                ));
                return Ok(());
            }
        };
        let cursor = &mut Cursor {
            unit,
            folder,
            once,
            name,
            shift: 0,
            copied: 0,
        };
        self.resume(cursor, 1);
        let mut open = Vec::new();
        let mut index = 0;
        while let Some(directive) = unit.directives.get(index) {
            if directive.branch_end > 0 || directive.keyword == "endif" {
                index = self.branch(cursor, index, &mut open);
            } else {
                self.directive(cursor, directive)?;
                index += 1;
            }
        }
        self.copy(cursor, unit.text.len());
        Ok(())
    }

    /// Handles a directive of a conditional, and returns the index of the next one that may be reached.
    fn branch(&mut self, cursor: &mut Cursor, index: usize, open: &mut Vec<Conditional>) -> usize {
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

    fn directive(&mut self, cursor: &mut Cursor, directive: &Directive) -> Result<()> {
        let edits_before = self.edits;
        let (word, rest) = split_identifier(&directive.operand);
        match &*directive.keyword {
            "define" | "undef" => {
                let number = match &*directive.keyword {
                    "define" => self.macros.define(word, rest),
                    _ => self.macros.undefine(word),
                };
                if self.tracked.contains(word) {
                    self.copy(cursor, directive.span.end);
                    self.emit(format!("#undef {0}\n#define {0} {number}", tracker(word)));
                }
            }
            "include" => {
                self.cut(cursor, directive);
                self.include(cursor, directive, &mut Vec::new())?;
            }
            "pragma" if directive.is_pragma_once() => {
                self.cut(cursor, directive);
                self.emit(format!("#define {}", cursor.once));
                self.macros.define(cursor.once, "");
                self.macros.note_guard(cursor.once);
            }
            "line" => {
                if let Ok(line) = word.parse::<i32>() {
                    cursor.shift = line as isize - directive.next_line as isize;
                    if rest.trim_start().starts_with('"') {
                        cursor.name = rest.trim_start().to_owned();
                    }
                }
            }
            "include_next" | "import" | "embed" => self.self_contained = false,
            _ => {}
        }
        if self.edits != edits_before {
            self.resume(cursor, directive.next_line);
        }
        Ok(())
    }

    /// Inlines the header that `directive` names, or each one that it may name.
    fn include(
        &mut self,
        cursor: &Cursor,
        directive: &Directive,
        assumptions: &mut Vec<Assumption>,
    ) -> Result<()> {
        self.check_limits(cursor, directive)?;
        let operand = match HeaderName::parse(&directive.operand) {
            Some(_) => Ok(directive.operand.clone()),
            None => Expander::new(&self.macros, assumptions)
                .expand(tokenize(&directive.operand))
                .map(|tokens| spell(&tokens)),
        };
        match operand {
            Ok(operand) if operand == "__FILE__" => self.header(cursor, directive, &cursor.name),
            Ok(operand) => self.header(cursor, directive, &operand),
            Err(Unknown::Unreadable) => self.header(cursor, directive, ""),
            Err(Unknown::DependsOn(name)) => {
                let (candidates, _) = self.macros.candidates(&name);
                let numbers: Vec<_> = candidates
                    .iter()
                    .map(|change| Some(change.number))
                    .collect();
                self.emit("#if 0");
                for number in numbers.into_iter().chain([None]) {
                    match number {
                        Some(number) => self.emit(format!("#elif {} == {number}", tracker(&name))),
                        None if self.macros.candidates(&name).1 => break,
                        None => self.emit("#else"),
                    }
                    assumptions.push((name.clone(), number));
                    self.macros.open_scope();
                    self.include(cursor, directive, assumptions)?;
                    self.macros.close_scope();
                    assumptions.pop();
                }
                self.emit("#endif");
                self.tracked.insert(name);
                Ok(())
            }
        }
    }

    fn header(&mut self, cursor: &Cursor, directive: &Directive, operand: &str) -> Result<()> {
        let found = HeaderName::parse(operand)
            .map(|(name, _)| (name, self.search.find(name, cursor.folder)));
        let problem = match found {
            Some((_, Some(path))) => match self.search.read(&path) {
                Ok(file) if self.chain.len() < MAX_DEPTH => return self.file(&file, &path),
                Ok(file) if self.macros.is_reached() => {
                    return Err(invalid("#include", self.too_deep(&file)));
                }
                Ok(file) => self.too_deep(&file),
                Err(error) => format!("{}: {error}", path.display()),
            },
            Some((name, None)) if name.is_quoted => {
                let folders = self.search.folders(name, cursor.folder);
                let folders: Vec<_> = folders
                    .iter()
                    .map(|folder| match folder.as_os_str().is_empty() {
                        true => "the current directory".to_owned(),
                        false => folder.display().to_string(),
                    })
                    .collect();
                format!(
                    "`{}` was not found in {}; add its folder as an include directory",
                    name.path,
                    folders.join(", ")
                )
            }
            // It may be one of the driver's own headers, or be named by one of the driver's macros.
            _ => {
                self.self_contained = false;
                self.resume(cursor, directive.line);
                self.emit(&cursor.unit.text[directive.span.clone()]);
                return Ok(());
            }
        };
        self.resume(cursor, directive.line);
        self.emit(format!("#error {}", quote(&problem)));
        Ok(())
    }

    fn too_deep(&self, next: &File) -> String {
        let start = self.chain.iter().position(|(id, _)| *id == next.id);
        let later = |start: usize| {
            self.chain[start + 1..]
                .iter()
                .position(|(id, _)| *id == next.id)
        };
        let Some((start, length)) = start.and_then(|start| Some((start, later(start)? + 1))) else {
            let (_, last) = &self.chain[MAX_DEPTH - 1];
            return format!(
                "headers nest deeper than the limit of {MAX_DEPTH} in {last}; include them side by side"
            );
        };
        let cycle: Vec<_> = self.chain[start..=start + length]
            .iter()
            .map(|(_, name)| &**name)
            .collect();
        format!(
            "the cycle {} nests deeper than the limit of {MAX_DEPTH}; add `#pragma once` or an include guard",
            cycle.join(" -> ")
        )
    }

    fn check_limits(&mut self, cursor: &Cursor, directive: &Directive) -> Result<()> {
        self.includes += 1;
        if self.includes <= MAX_INCLUDES && self.text.len() <= MAX_MIB << 20 {
            return Ok(());
        }
        let reason = format!(
            "at line {} of {} the program passes the limit of {MAX_INCLUDES} includes or {MAX_MIB} MiB; \
             add `#pragma once` or an include guard to headers that are included again and again",
            directive.line, cursor.name
        );
        Err(invalid("#include", reason))
    }

    fn copy(&mut self, cursor: &mut Cursor, end: usize) {
        self.text += &cursor.unit.text[cursor.copied..end];
        cursor.copied = end;
    }

    /// Copies up to `directive` and leaves it out.
    fn cut(&mut self, cursor: &mut Cursor, directive: &Directive) {
        self.copy(cursor, directive.span.start);
        cursor.copied = directive.span.end;
        self.edits += 1;
    }

    fn emit(&mut self, lines: impl AsRef<str>) {
        self.text += lines.as_ref();
        self.text.push('\n');
        self.edits += 1;
    }

    /// Tells the driver that the unit's line `line` comes next.
    fn resume(&mut self, cursor: &Cursor, line: usize) {
        self.emit(format!(
            "#line {} {}",
            line.saturating_add_signed(cursor.shift),
            cursor.name
        ));
    }
}
