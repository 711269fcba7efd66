//! Macros that the host defines.

use std::borrow::Cow;

use super::token::{is_identifier, split_identifier};
use super::unit::one_line;
use crate::Result;
use crate::error::invalid;

/// What [`ProgramBuilder::define`](crate::ProgramBuilder::define) takes as a macro's value.
///
/// A string is OpenCL C as it stands. A number becomes a literal of its own kind, so `1.0f32` is `1.0f` and
/// never the integer `1`. A `bool` is `1` or `0`.
pub trait DefineValue: sealed::Spell {}

impl<T: sealed::Spell + ?Sized> DefineValue for T {}

mod sealed {
    pub trait Spell {
        fn spell(&self) -> String;
    }
}

use sealed::Spell;

macro_rules! spell {
    ($($type:ty),* => |$value:ident| $spelling:expr) => {$(
        impl Spell for $type {
            fn spell(&self) -> String {
                let $value = self;
                $spelling
            }
        }
    )*};
}

spell!(str, String, Cow<'_, str>, std::fmt::Arguments<'_> => |text| text.to_string());
spell!(i8, i16, i32, isize, u8, u16, u32 => |number| number.to_string());
spell!(i64 => |number| match *number {
    i64::MIN => format!("({} - 1)", i64::MIN + 1),
    _ => number.to_string(),
});
spell!(u64, usize => |number| match i64::try_from(*number) {
    Ok(_) => number.to_string(),
    Err(_) => format!("{number}UL"),
});
spell!(bool => |truth| u8::from(*truth).to_string());
spell!(f32 => |number| float_literal(&format!("{number:?}"), "f"));
spell!(f64 => |number| float_literal(&format!("{number:?}"), ""));

impl<T: Spell + ?Sized> Spell for &T {
    fn spell(&self) -> String {
        T::spell(self)
    }
}

fn float_literal(rust: &str, suffix: &str) -> String {
    match rust {
        "NaN" => "NAN".to_owned(),
        "inf" | "-inf" => rust.replace("inf", "INFINITY"),
        _ => format!("{rust}{suffix}"),
    }
}

#[derive(Clone, Debug)]
pub(in crate::program) struct Define {
    /// The name, with its parameter list if it has one.
    head: String,
    value: String,
}

impl Define {
    pub fn new(head: &str, value: impl DefineValue) -> Self {
        Self {
            head: head.trim().to_owned(),
            value: value.spell(),
        }
    }

    /// From `NAME=VALUE`, or `NAME` for the value 1, as after `-D`.
    pub fn parse(assignment: &str) -> Self {
        let (head, value) = assignment.split_once('=').unwrap_or((assignment, "1"));
        Self::new(head, value)
    }

    pub fn name(&self) -> &str {
        split_identifier(&self.head).0
    }

    /// One `#define` line, from which nothing in the value can spill into the lines after it.
    pub fn directive(&self) -> Result<String> {
        let Self { head, value } = self;
        let (name, parameters) = split_identifier(head);
        let list = parameters
            .strip_prefix('(')
            .and_then(|list| list.strip_suffix(')'));
        let is_list = list.is_some_and(|list| {
            list.chars()
                .all(|c| c.is_alphanumeric() || "_,. ".contains(c))
        });
        if !is_identifier(name) || !(parameters.is_empty() || is_list) {
            let reason = format!(
                "{head:?} is no macro name; write one like `SIZE` or `SQUARE(x)`, and give its value separately"
            );
            return Err(invalid("define", reason));
        }
        match one_line(value) {
            Some(line) if !value.contains('\0') && !value.trim_end().ends_with('\\') => {
                // The comment keeps a backslash before a removed comment from continuing the line.
                Ok(format!("#define {head} {line} /**/\n"))
            }
            _ => {
                let reason = format!(
                    "the value {value:?} of `{name}` has a NUL byte, an open comment or a final backslash; remove it"
                );
                Err(invalid("define", reason))
            }
        }
    }
}
