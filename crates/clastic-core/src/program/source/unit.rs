//! One source text, cleaned and divided into its preprocessor directives.

use std::ops::Range;

use super::token::split_identifier;

/// A text with LF line ends, whose conditionals and comments all close.
pub(super) struct Unit {
    pub text: String,
    pub directives: Vec<Directive>,
}

/// A line that starts with `#`.
pub(super) struct Directive {
    /// From the `#` to the start of the next line.
    pub span: Range<usize>,
    pub line: usize,
    pub next_line: usize,
    pub keyword: String,
    /// What follows the keyword, without comments or line continuations.
    pub operand: String,
    /// For a branch of a conditional, the index of the directive that ends it.
    pub branch_end: usize,
}

/// Why a text cannot stand beside others: it would swallow or cut off what follows it.
pub(super) struct Flaw {
    pub line: usize,
    pub message: String,
}

impl Directive {
    pub fn is_pragma_once(&self) -> bool {
        self.keyword == "pragma" && self.operand == "once"
    }
}

impl Unit {
    pub fn new(text: &str) -> Result<Self, Flaw> {
        let text = clean(text);
        if let Some(at) = text.find('\0') {
            return Err(Flaw {
                line: text[..at].matches('\n').count() + 1,
                message: "a NUL byte is no OpenCL C; save the file as UTF-8 text".to_owned(),
            });
        }
        let mut directives = find_directives(&text)?;
        pair_branches(&mut directives)?;
        Ok(Self { text, directives })
    }

    /// The macro that the directive at `index` tests and then defines, as an include guard does.
    pub fn guard(&self, index: usize) -> Option<&str> {
        let test = &self.directives[index];
        let define = self.directives[index + 1..]
            .iter()
            .find(|directive| directive.keyword != "pragma")?;
        let (name, value) = split_identifier(&define.operand);
        // Any other value makes it a default, perhaps for a macro that some drivers define.
        let is_flag = ["", "1", name].contains(&value.trim());
        let tests_name = match &*test.keyword {
            "ifndef" => test.operand == name,
            "if" => {
                test.operand
                    .replace([' ', '(', ')'], "")
                    .strip_prefix("!defined")
                    == Some(name)
            }
            _ => false,
        };
        let has_one_branch = self.directives[test.branch_end].keyword == "endif";
        (tests_name && is_flag && define.keyword == "define" && has_one_branch).then_some(name)
    }
}

/// `text` on one line and without comments, or `None` if a comment is left open.
pub(super) fn one_line(text: &str) -> Option<String> {
    let text = clean(text);
    let mut lexer = Lexer::new(&text);
    let mut line = Vec::new();
    while let Some(byte) = lexer.next_outside_comments().ok()? {
        line.push(if byte == b'\n' { b' ' } else { byte });
    }
    Some(String::from_utf8_lossy(&line).trim().to_owned())
}

fn clean(text: &str) -> String {
    // C strings end in NUL, and DOS files in Ctrl-Z.
    let mut text = text.trim_end_matches(['\0', '\x1a']).to_owned();
    for (from, to) in [("\u{feff}", ""), ("\r\n", "\n"), ("\r", "\n")] {
        if text.contains(from) {
            text = text.replace(from, to);
        }
    }
    if !text.ends_with('\n') {
        text.push('\n');
    }
    if text.trim_end().ends_with('\\') {
        text.push('\n');
    }
    text
}

fn find_directives(text: &str) -> Result<Vec<Directive>, Flaw> {
    let mut lexer = Lexer::new(text);
    let mut directives = Vec::new();
    let mut at_line_start = true;
    while let Some(byte) = lexer.next_outside_comments()? {
        match byte {
            b'#' if at_line_start => directives.push(lexer.directive()?),
            b'\n' => at_line_start = true,
            b' ' | b'\t' | b'\x0b' | b'\x0c' => {}
            _ => at_line_start = false,
        }
    }
    Ok(directives)
}

fn pair_branches(directives: &mut [Directive]) -> Result<(), Flaw> {
    let unpaired = |directive: &Directive, partner| Flaw {
        line: directive.line,
        message: format!("this #{} has no #{partner} in its file", directive.keyword),
    };
    let mut open = Vec::new();
    for index in 0..directives.len() {
        let (closes, opens) = match &*directives[index].keyword {
            "if" | "ifdef" | "ifndef" => (false, true),
            "elif" | "elifdef" | "elifndef" | "else" => (true, true),
            "endif" => (true, false),
            _ => continue,
        };
        if closes {
            let start: usize = open
                .pop()
                .ok_or_else(|| unpaired(&directives[index], "if"))?;
            directives[start].branch_end = index;
        }
        if opens {
            open.push(index);
        }
    }
    match open.pop() {
        Some(start) => Err(unpaired(&directives[start], "endif")),
        None => Ok(()),
    }
}

/// Reads a text as the first phases of C translation do.
struct Lexer<'a> {
    bytes: &'a [u8],
    at: usize,
    line: usize,
    /// The quote that opened the literal being read.
    quote: Option<u8>,
    escaped: bool,
}

impl<'a> Lexer<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            bytes: text.as_bytes(),
            at: 0,
            line: 1,
            quote: None,
            escaped: false,
        }
    }

    /// The next byte after any line continuations. Compilers allow blanks after the backslash.
    fn peek(&mut self) -> Option<u8> {
        while self.bytes.get(self.at) == Some(&b'\\') {
            let rest = &self.bytes[self.at + 1..];
            match rest.iter().position(|byte| !b" \t".contains(byte)) {
                Some(blanks) if rest[blanks] == b'\n' => self.at += blanks + 2,
                _ => break,
            }
            self.line += 1;
        }
        self.bytes.get(self.at).copied()
    }

    fn next(&mut self) -> Option<u8> {
        let byte = self.peek()?;
        self.at += 1;
        self.line += usize::from(byte == b'\n');
        Some(byte)
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.peek() == Some(byte) && self.next().is_some()
    }

    /// The next byte, with a space for a whole comment.
    fn next_outside_comments(&mut self) -> Result<Option<u8>, Flaw> {
        let Some(byte) = self.next() else {
            return Ok(None);
        };
        match (self.quote, byte) {
            // An unclosed literal, such as an apostrophe under `#if 0`, ends with its line.
            (_, b'\n') => (self.quote, self.escaped) = (None, false),
            (Some(quote), _) if byte == quote && !self.escaped => self.quote = None,
            (Some(_), _) => self.escaped = byte == b'\\' && !self.escaped,
            (None, b'"' | b'\'') => self.quote = Some(byte),
            (None, b'/') if self.eat(b'/') => {
                while self.peek().is_some_and(|byte| byte != b'\n') {
                    self.at += 1;
                }
                return Ok(Some(b' '));
            }
            (None, b'/') if self.eat(b'*') => return self.block_comment().map(|()| Some(b' ')),
            _ => {}
        }
        Ok(Some(byte))
    }

    fn block_comment(&mut self) -> Result<(), Flaw> {
        let line = self.line;
        while let Some(byte) = self.next() {
            if byte == b'*' && self.eat(b'/') {
                return Ok(());
            }
        }
        Err(Flaw {
            line,
            message: "this /* comment has no */ in its file".to_owned(),
        })
    }

    /// The directive whose `#` was just read.
    fn directive(&mut self) -> Result<Directive, Flaw> {
        let (start, line) = (self.at - 1, self.line);
        let mut bytes = Vec::new();
        while let Some(byte) = self.next_outside_comments()?.filter(|&byte| byte != b'\n') {
            bytes.push(byte);
        }
        let text = String::from_utf8_lossy(&bytes);
        let (keyword, operand) = split_identifier(text.trim_start());
        Ok(Directive {
            span: start..self.at,
            line,
            next_line: self.line,
            keyword: keyword.to_owned(),
            operand: operand.trim().to_owned(),
            branch_end: 0,
        })
    }
}
