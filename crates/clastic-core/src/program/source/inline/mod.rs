//! Copies sources to the output, with each header in place of its `#include`.

mod branch;
mod include;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::macros::Macros;
use super::search::{File, Search};
use super::token::{quote, split_identifier};
use super::unit::{Directive, Flaw, Unit};
use super::{Assembled, DRIVER_NAMES, Piece, Sources};
use crate::{Error, Result};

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
