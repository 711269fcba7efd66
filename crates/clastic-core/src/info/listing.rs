//! Every row of a table with its answer, for `clastic info`.

use std::ffi::CString;
use std::fmt;

use crate::Result;

/// An object with a table of queries.
#[doc(hidden)]
pub trait Listed {
    /// Asks each query of the table, in the table's order.
    fn rows(&self) -> Vec<Row>;
}

/// One query and its answer.
#[derive(Debug)]
pub struct Row {
    /// The specification's name, such as `CL_DEVICE_NAME`.
    pub name: &'static str,
    /// The answer: `Error::Unsupported` where the object lacks the query.
    pub value: Result<Value>,
}

/// An answer with its Rust type forgotten. `Display` gives one line of text.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A truth value.
    Bool(bool),
    /// A number.
    Number(u64),
    /// A number that may be negative.
    Signed(i64),
    /// Text, or the specification's name for an enum's value.
    Text(String),
    /// A list. A bitfield is the list of the specification's names for its bits, with unknown ones in hexadecimal.
    List(Vec<Value>),
    /// Named parts.
    Record(Vec<(&'static str, Value)>),
    /// A handle or address, which means nothing outside this process.
    Handle(usize),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Number(value) => value.fmt(f),
            Self::Signed(value) => value.fmt(f),
            Self::Text(text) => text.fmt(f),
            Self::Handle(address) => write!(f, "{address:#x}"),
            Self::List(items) => Vec::from_iter(items.iter().map(Self::to_string))
                .join(", ")
                .fmt(f),
            Self::Record(parts) => Vec::from_iter(parts.iter().map(|(_, part)| part.to_string()))
                .join(" ")
                .fmt(f),
        }
    }
}

/// A type that a table's getter can return.
#[doc(hidden)]
pub trait ToValue {
    /// The form that is listed.
    fn to_value(&self) -> Value;
}

macro_rules! values {
    ($($($ty:ty),+ => |$value:ident| $make:expr;)*) => {$($(
        impl ToValue for $ty {
            fn to_value(&self) -> Value {
                let $value = self;
                $make
            }
        }
    )+)*};
}
pub(super) use values;

values! {
    bool => |value| Value::Bool(*value);
    u64 => |value| Value::Number(*value);
    u8, u32, usize => |value| Value::Number(*value as u64);
    i32, isize => |value| Value::Signed(*value as i64);
    String => |text| Value::Text(text.clone());
    CString => |text| Value::Text(text.to_string_lossy().into_owned());
}

impl<P> ToValue for *mut P {
    fn to_value(&self) -> Value {
        Value::Handle(self.addr())
    }
}

impl<T: ToValue> ToValue for Vec<T> {
    fn to_value(&self) -> Value {
        Value::List(self.iter().map(T::to_value).collect())
    }
}

impl<T: ToValue, const N: usize> ToValue for [T; N] {
    fn to_value(&self) -> Value {
        Value::List(self.iter().map(T::to_value).collect())
    }
}
