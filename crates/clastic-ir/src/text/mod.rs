//! The text form of a module.

mod parse;
mod print;
mod tokens;

pub(crate) use parse::parse;
