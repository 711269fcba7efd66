//! Splits IR text into words, strings and punctuation. `//` starts a comment.

use std::str::FromStr;

use crate::error::{Error, ensure};

/// A cursor over the text.
#[derive(Clone, Debug)]
pub(super) struct Tokens<'t> {
    text: &'t str,
    /// What is left, which starts with a token or is empty.
    rest: &'t str,
    /// Where the last token that was taken starts.
    last: usize,
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-' | '+')
}

impl<'t> Tokens<'t> {
    pub fn new(text: &'t str) -> Self {
        let mut tokens = Self {
            text,
            rest: text.trim_start_matches('\u{feff}'),
            last: 0,
        };
        tokens.take(0);
        tokens
    }

    /// The line of the last token that was taken.
    pub fn line(&self) -> usize {
        self.text[..self.last].matches('\n').count() + 1
    }

    /// The next token, with its quotes if it is a string; empty at the end.
    pub fn peek(&self) -> &'t str {
        let len = match self.rest.chars().next() {
            None => 0,
            Some('"') => self.rest[1..].find('"').map_or(1, |end| end + 2),
            Some(c) if is_word(c) => self.rest.find(|c| !is_word(c)).unwrap_or(self.rest.len()),
            Some(c) => c.len_utf8(),
        };
        &self.rest[..len]
    }

    pub fn next(&mut self) -> &'t str {
        self.take(self.peek().len())
    }

    /// Takes `token` if it is next.
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        if found {
            self.next();
        }
        found
    }

    pub fn expect(&mut self, token: &str) -> Result<(), Error> {
        self.convert(format_args!("`{token}`"), |found| {
            (found == token).then_some(())
        })
    }

    /// Takes a token that `convert` accepts, and otherwise says that `what` was expected.
    pub fn convert<T>(
        &mut self,
        what: impl std::fmt::Display,
        convert: impl FnOnce(&'t str) -> Option<T>,
    ) -> Result<T, Error> {
        let found = self.next();
        ensure!(
            !found.is_empty(),
            "expected {what}, found the end of the text"
        );
        convert(found).ok_or_else(|| Error::new(format!("expected {what}, found `{found:.40}`")))
    }

    pub fn number<T: FromStr>(&mut self) -> Result<T, Error> {
        self.convert("a number that fits", |word| word.parse().ok())
    }

    /// A string, whose only escape is `\u{..}`.
    pub fn string(&mut self) -> Result<String, Error> {
        self.convert("a string", |token| {
            let mut parts = token.strip_prefix('"')?.strip_suffix('"')?.split('\\');
            let mut text = parts.next()?.to_owned();
            for part in parts {
                let (code, rest) = part.strip_prefix("u{")?.split_once('}')?;
                text.push(char::from_u32(u32::from_str_radix(code, 16).ok()?)?);
                text.push_str(rest);
            }
            Some(text)
        })
    }

    fn take(&mut self, len: usize) -> &'t str {
        self.last = self.text.len() - self.rest.len();
        let (token, mut rest) = self.rest.split_at(len);
        rest = rest.trim_start();
        while rest.starts_with("//") {
            rest = rest
                .split_once('\n')
                .map_or("", |(_, rest)| rest.trim_start());
        }
        self.rest = rest;
        token
    }
}
