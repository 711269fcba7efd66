//! The value of an `#if`, as far as it is known without the driver's macros.

use super::expand::Expander;
use super::macros::Macros;
use super::token::{Token, tokenize};

/// Longer conditions are left to the driver, which bounds the parser's recursion.
const MAX_TOKENS: usize = 256;

/// From the loosest binding to the tightest. A condition with any other operator is left to the driver.
const OPERATORS: [&[&str]; 6] = [
    &["||"],
    &["&&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["+", "-"],
    &["*"],
];

/// `None` if only the driver can tell.
pub(super) fn evaluate(keyword: &str, operand: &str, macros: &Macros) -> Option<bool> {
    match keyword {
        "else" => Some(true),
        "ifdef" | "elifdef" => macros.is_defined(operand),
        "ifndef" | "elifndef" => macros.is_defined(operand).map(|defined| !defined),
        _ => {
            let tokens = Expander::new(macros, &[]).expand(tokenize(operand)).ok()?;
            let mut parser = Parser {
                tokens: &tokens,
                macros,
            };
            let value = (tokens.len() <= MAX_TOKENS).then(|| parser.binary(0))??;
            value
                .filter(|_| parser.tokens.is_empty())
                .map(|value| value != 0)
        }
    }
}

/// `None` where it depends on the driver.
type Value = Option<i64>;

/// Its methods return `None` for what they cannot parse.
struct Parser<'a> {
    tokens: &'a [Token],
    macros: &'a Macros,
}

impl<'a> Parser<'a> {
    fn next(&mut self) -> Option<&'a str> {
        self.tokens.split_off_first().map(|token| &*token.text)
    }

    fn next_of(&mut self, wanted: &[&str]) -> Option<&'a str> {
        wanted
            .contains(&&*self.tokens.first()?.text)
            .then(|| self.next())?
    }

    fn binary(&mut self, level: usize) -> Option<Value> {
        let Some(operators) = OPERATORS.get(level) else {
            return self.unary();
        };
        let mut left = self.binary(level + 1)?;
        while let Some(operator) = self.next_of(operators) {
            left = apply(operator, left, self.binary(level + 1)?);
        }
        Some(left)
    }

    fn unary(&mut self) -> Option<Value> {
        Some(match self.next()? {
            "!" => self.unary()?.map(|value| i64::from(value == 0)),
            "-" => self.unary()?.and_then(i64::checked_neg),
            "(" => {
                let value = self.binary(0)?;
                self.next_of(&[")"]).map(|_| value)?
            }
            "defined" => {
                let is_parenthesised = self.next_of(&["("]).is_some();
                let name = self.next()?;
                if is_parenthesised {
                    self.next_of(&[")"])?;
                }
                self.macros.is_defined(name).map(i64::from)
            }
            name if self.macros.is_defined(name) == Some(false) => Some(0),
            // Octal, hexadecimal and suffixed numbers are left to the driver, like unknown names.
            word => word
                .parse()
                .ok()
                .filter(|_| word == "0" || !word.starts_with('0')),
        })
    }
}

fn apply(operator: &str, left: Value, right: Value) -> Value {
    let either_is = |truth| {
        [left, right]
            .into_iter()
            .flatten()
            .any(|value| (value != 0) == truth)
    };
    Some(match operator {
        "||" if either_is(true) => 1,
        "&&" if either_is(false) => 0,
        "||" => left.and(right)?,
        "&&" => left.and(right).map(|_| 1)?,
        "==" => i64::from(left? == right?),
        "!=" => i64::from(left? != right?),
        "<" => i64::from(left? < right?),
        "<=" => i64::from(left? <= right?),
        ">" => i64::from(left? > right?),
        ">=" => i64::from(left? >= right?),
        "+" => left?.checked_add(right?)?,
        "-" => left?.checked_sub(right?)?,
        _ => left?.checked_mul(right?)?,
    })
}
