//! Macro expansion, for the operands of `#include` and `#if`.

use std::rc::Rc;

use super::macros::{Change, Macros};
use super::token::{Token, spell, tokenize};

/// Bounds on one operand, far above what a header's name or a condition needs.
const MAX_TOKENS: usize = 4096;
const MAX_NESTING: usize = 64;

/// Why an operand's expansion is not known.
pub(super) enum Unknown {
    /// It depends on which definition of this macro the driver reaches.
    DependsOn(String),
    /// It is malformed or too long.
    Unreadable,
}

/// The change taken to be in force for a macro with several candidates, or `None` for none of them.
pub(super) type Assumption = (String, Option<usize>);

pub(super) struct Expander<'a> {
    macros: &'a Macros,
    assumptions: &'a [Assumption],
    tokens_left: usize,
}

impl<'a> Expander<'a> {
    pub fn new(macros: &'a Macros, assumptions: &'a [Assumption]) -> Self {
        Self {
            macros,
            assumptions,
            tokens_left: MAX_TOKENS,
        }
    }

    pub fn expand(mut self, tokens: Vec<Token>) -> Result<Vec<Token>, Unknown> {
        self.rescan(tokens, 0)
    }

    fn rescan(&mut self, mut pending: Vec<Token>, depth: usize) -> Result<Vec<Token>, Unknown> {
        pending.reverse();
        let mut done: Vec<Token> = Vec::new();
        while let Some(token) = pending.pop() {
            if depth > MAX_NESTING || token.origins.len() > MAX_NESTING {
                return Err(Unknown::Unreadable);
            }
            let is_tested = done
                .iter()
                .rfind(|earlier| earlier.text != "(")
                .is_some_and(|earlier| earlier.text == "defined");
            let definition = match is_tested || token.origins.contains(&token.text) {
                true => None,
                false => self.definition(&token.text)?,
            };
            let is_called = pending.last().is_some_and(|next| next.text == "(");
            let mut replacement = match definition {
                Some(body) if !body.starts_with('(') => self.substitute(body, &[], depth)?,
                Some(definition) if is_called => {
                    let (parameters, body) =
                        definition[1..].split_once(')').ok_or(Unknown::Unreadable)?;
                    self.substitute(body, &take_arguments(parameters, &mut pending)?, depth)?
                }
                _ => {
                    done.push(token);
                    continue;
                }
            };
            let origins: Rc<[String]> = token.origins.iter().cloned().chain([token.text]).collect();
            for (index, new) in replacement.iter_mut().enumerate() {
                new.origins = origins.clone();
                if index == 0 {
                    new.spaced = token.spaced;
                }
            }
            pending.extend(replacement.into_iter().rev());
        }
        Ok(done)
    }

    fn definition(&self, name: &str) -> Result<Option<&'a str>, Unknown> {
        let (candidates, is_exhaustive) = self.macros.candidates(name);
        let assumed = self.assumptions.iter().find(|(other, _)| other == name);
        let change = match (assumed, &*candidates) {
            (Some(&(_, number)), _) => candidates
                .into_iter()
                .find(|change| Some(change.number) == number),
            (None, []) => None,
            (None, [only]) if is_exhaustive => Some(*only),
            (None, _) => return Err(Unknown::DependsOn(name.to_owned())),
        };
        Ok(change.and_then(Change::definition))
    }

    /// A macro's body with its arguments, and `#` and `##` applied.
    fn substitute(
        &mut self,
        body: &str,
        arguments: &[(&str, Vec<Token>)],
        depth: usize,
    ) -> Result<Vec<Token>, Unknown> {
        let body = tokenize(body);
        let text_at = |index: usize| body.get(index).map_or("", |token| &token.text);
        let mut result: Vec<Token> = Vec::new();
        for (index, token) in body.iter().enumerate() {
            let (before, after) = (text_at(index.wrapping_sub(1)), text_at(index + 1));
            let mut tokens = match arguments.iter().find(|(name, _)| *name == token.text) {
                _ if token.text == "#" || token.text == "##" => continue,
                Some((_, argument)) if before == "#" => {
                    vec![Token::new(format!("\"{}\"", spell(argument)))]
                }
                Some((_, argument)) if before == "##" || after == "##" => argument.clone(),
                Some((_, argument)) => self.rescan(argument.clone(), depth + 1)?,
                None => vec![token.clone()],
            };
            // An empty argument leaves an empty token, so that `##` joins nothing further away.
            if tokens.is_empty() {
                tokens.push(Token::default());
            }
            let cost = tokens.len() + tokens[0].text.len() / 16;
            self.tokens_left = self
                .tokens_left
                .checked_sub(cost)
                .ok_or(Unknown::Unreadable)?;
            tokens[0].spaced = token.spaced;
            if let Some(last) = result.last_mut().filter(|_| before == "##") {
                last.text += &tokens.remove(0).text;
            }
            result.append(&mut tokens);
        }
        result.retain(|token| !token.text.is_empty());
        Ok(result)
    }
}

/// Takes a parenthesised argument list off the end of `pending` and pairs it with the parameters' names.
fn take_arguments<'a>(
    parameters: &'a str,
    pending: &mut Vec<Token>,
) -> Result<Vec<(&'a str, Vec<Token>)>, Unknown> {
    let mut arguments: Vec<_> = parameters
        .split(',')
        .map(|name| match name.trim() {
            "..." => ("__VA_ARGS__", Vec::new()),
            name => (name, Vec::new()),
        })
        .collect();
    let (mut index, mut open) = (0, 0);
    pending.pop();
    loop {
        let token = pending.pop().ok_or(Unknown::Unreadable)?;
        match &*token.text {
            ")" if open == 0 => return Ok(arguments),
            "," if open == 0 && index + 1 < arguments.len() => {
                index += 1;
                continue;
            }
            "(" => open += 1,
            ")" => open -= 1,
            _ => {}
        }
        arguments[index].1.push(token);
    }
}
