//! Why a text, a kernel or a fusion was refused.

use std::fmt;

/// A text that does not parse, or a kernel that does not verify.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    message: String,
    line: Option<usize>,
    tag: Option<u32>,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            line: None,
            tag: None,
        }
    }

    pub(crate) fn on_line(self, line: usize) -> Self {
        Self {
            line: Some(line),
            ..self
        }
    }

    pub(crate) fn tagged(self, tag: Option<u32>) -> Self {
        Self { tag, ..self }
    }

    /// The line of the text where parsing stopped, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// The tag of the `share` at fault.
    #[doc(hidden)]
    pub fn tag(&self) -> Option<u32> {
        self.tag
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Returns an [`Error`] with this message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err($crate::error::Error::new(format!($($message)*)));
        }
    };
}
pub(crate) use ensure;
