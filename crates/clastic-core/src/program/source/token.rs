//! The tokens of a directive's operand.

use std::rc::Rc;

#[derive(Clone, Debug, Default)]
pub(super) struct Token {
    pub text: String,
    /// Whether white space comes before it, which matters in a header's name.
    pub spaced: bool,
    /// The macros whose expansion produced it, and which therefore do not expand in it again.
    pub origins: Rc<[String]>,
}

impl Token {
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }
}

/// The leading identifier or number, which may be empty, and the rest.
pub(super) fn split_identifier(text: &str) -> (&str, &str) {
    let end = text.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '$');
    text.split_at(end.unwrap_or(text.len()))
}

pub(super) fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && split_identifier(text).1.is_empty()
}

pub(super) fn tokenize(mut text: &str) -> Vec<Token> {
    const OPERATORS: [&str; 10] = ["...", "##", "&&", "||", "==", "!=", "<=", ">=", "<<", ">>"];
    let mut tokens = Vec::new();
    loop {
        let rest = text.trim_start();
        let Some(first) = rest.chars().next() else {
            return tokens;
        };
        let length = match split_identifier(rest).0.len() {
            0 if first == '"' => literal_length(rest),
            0 => OPERATORS
                .iter()
                .find(|operator| rest.starts_with(**operator))
                .map_or(first.len_utf8(), |operator| operator.len()),
            length => length,
        };
        tokens.push(Token {
            spaced: rest.len() < text.len(),
            ..Token::new(&rest[..length])
        });
        text = &rest[length..];
    }
}

fn literal_length(text: &str) -> usize {
    let mut escaped = false;
    for (at, byte) in text.bytes().enumerate().skip(1) {
        if byte == b'"' && !escaped {
            return at + 1;
        }
        escaped = byte == b'\\' && !escaped;
    }
    text.len()
}

/// The tokens as text again.
pub(super) fn spell(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.spaced && !text.is_empty() {
            text.push(' ');
        }
        text += &token.text;
    }
    text
}

/// `text` as a C string literal.
pub(super) fn quote(text: &str) -> String {
    let mut literal = String::from('"');
    for c in text.chars() {
        match c {
            // Two question marks could start a trigraph.
            '?' if literal.ends_with('?') => literal += "\\?",
            '"' | '\\' => literal.extend(['\\', c]),
            _ if c.is_ascii_control() => literal += &format!("\\{:03o}", c as u32),
            _ => literal.push(c),
        }
    }
    literal + "\""
}

/// The text of a literal from [`quote`]. Control characters stay escaped.
pub(super) fn unquote(literal: &str) -> Option<String> {
    let mut chars = literal
        .strip_prefix('"')?
        .strip_suffix('"')?
        .chars()
        .peekable();
    let mut text = String::new();
    while let Some(c) = chars.next() {
        text.push(
            chars
                .next_if(|next| c == '\\' && "\"\\?".contains(*next))
                .unwrap_or(c),
        );
    }
    Some(text)
}
