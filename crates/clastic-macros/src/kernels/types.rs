//! The types of the kernel language, and their layout in a buffer.

use std::fmt;
use std::rc::Rc;

use clastic_ir::internal::Type;
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use syn::{Ident, Member};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scalar {
    Bool,
    I8,
    I16,
    I32,
    I64,
    Isize,
    U8,
    U16,
    U32,
    U64,
    Usize,
    F32,
    F64,
}

/// Each scalar with its name, its size in bits, and the prefix of its vector types.
const SCALARS: [(Scalar, &str, u32, Option<&str>); 13] = [
    (Scalar::Bool, "bool", 8, None),
    (Scalar::I8, "i8", 8, Some("Char")),
    (Scalar::I16, "i16", 16, Some("Short")),
    (Scalar::I32, "i32", 32, Some("Int")),
    (Scalar::I64, "i64", 64, Some("Long")),
    (Scalar::Isize, "isize", 64, None),
    (Scalar::U8, "u8", 8, Some("Uchar")),
    (Scalar::U16, "u16", 16, Some("Ushort")),
    (Scalar::U32, "u32", 32, Some("Uint")),
    (Scalar::U64, "u64", 64, Some("Ulong")),
    (Scalar::Usize, "usize", 64, None),
    (Scalar::F32, "f32", 32, Some("Float")),
    (Scalar::F64, "f64", 64, Some("Double")),
];

impl Scalar {
    pub fn named(name: &str) -> Option<Self> {
        SCALARS.iter().find(|row| row.1 == name).map(|row| row.0)
    }

    pub fn name(self) -> &'static str {
        SCALARS[self as usize].1
    }

    pub fn bits(self) -> u32 {
        SCALARS[self as usize].2
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub fn is_signed(self) -> bool {
        self.name().starts_with('i')
    }

    pub fn is_integer(self) -> bool {
        self != Self::Bool && !self.is_float()
    }

    /// The unsigned integer of the same size.
    pub fn unsigned(self) -> Self {
        self.with_prefix('u')
    }

    /// The signed integer of the same size.
    pub fn signed(self) -> Self {
        self.with_prefix('i')
    }

    fn with_prefix(self, prefix: char) -> Self {
        Self::named(&format!("{prefix}{}", &self.name()[1..])).unwrap_or(self)
    }

    /// The least value of an integer type.
    pub fn min(self) -> i128 {
        if self.is_signed() { -self.max() - 1 } else { 0 }
    }

    /// The greatest value of an integer type.
    pub fn max(self) -> i128 {
        (1 << (self.bits() - u32::from(self.is_signed()))) - 1
    }

    pub fn ir(self) -> Type {
        let name = self.name().replace("size", "64");
        Type::from_name(&name).expect("the IR has every scalar")
    }

    /// The low bits of `value`, zero-extended.
    pub fn wrap(self, value: i128) -> u64 {
        value as u64 & u64::MAX >> (64 - self.bits())
    }
}

/// The generic types that the language knows, each of one parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Wrapper {
    Atomic,
    Sum,
    Min,
    Max,
    Shared,
    Option,
}

impl Wrapper {
    pub fn named(name: &str) -> Option<Self> {
        use Wrapper::*;
        [Atomic, Sum, Min, Max, Shared, Option]
            .into_iter()
            .find(|wrapper| format!("{wrapper:?}") == name)
    }

    pub fn is_reduction(self) -> bool {
        matches!(self, Self::Sum | Self::Min | Self::Max)
    }
}

/// A struct that the module defines.
pub(super) struct Struct {
    pub name: Ident,
    pub fields: Vec<(Member, Ty)>,
    /// The least alignment of a `repr(C)` or `repr(transparent)` struct; `None` for Rust's own layout.
    pub c_alignment: Option<usize>,
    pub derives_clone: bool,
    pub derives_eq: bool,
    pub derives_default: bool,
}

impl PartialEq for Struct {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

#[derive(Clone, PartialEq)]
pub(super) enum Ty {
    /// Not inferred yet: an index into the function's [`Table`](super::infer::Table).
    Unknown(usize),
    Scalar(Scalar),
    Vector(Scalar, usize),
    Tuple(Vec<Ty>),
    Array(Box<Ty>, usize),
    Slice(Box<Ty>),
    Struct(Rc<Struct>),
    Ref {
        mutable: bool,
        to: Box<Ty>,
    },
    Wrapped(Wrapper, Box<Ty>),
}

/// Where a type's parts lie in a buffer.
pub(super) struct Layout {
    pub size: usize,
    pub align: usize,
    /// Of a struct's fields.
    pub offsets: Vec<usize>,
}

impl Ty {
    pub const UNIT: Self = Self::Tuple(Vec::new());
    pub const BOOL: Self = Self::Scalar(Scalar::Bool);
    pub const USIZE: Self = Self::Scalar(Scalar::Usize);

    pub fn vector_named(name: &str) -> Option<Self> {
        SCALARS.iter().find_map(|&(lane, _, _, prefix)| {
            let lanes = name.strip_prefix(prefix?)?.parse().ok()?;
            matches!(lanes, 2 | 3 | 4 | 8 | 16).then_some(Self::Vector(lane, lanes))
        })
    }

    pub fn borrowed(self, mutable: bool) -> Self {
        let to = Box::new(self);
        Self::Ref { mutable, to }
    }

    pub fn array(self, len: usize) -> Self {
        Self::Array(Box::new(self), len)
    }

    pub fn wrapped(self, wrapper: Wrapper) -> Self {
        Self::Wrapped(wrapper, Box::new(self))
    }

    pub fn scalar(&self) -> Option<Scalar> {
        match self {
            Self::Scalar(scalar) => Some(*scalar),
            _ => None,
        }
    }

    /// The fields, lanes or elements. An `Option` is a flag and a value.
    pub fn parts(&self) -> Vec<Ty> {
        match self {
            Self::Vector(lane, lanes) => vec![Self::Scalar(*lane); *lanes],
            Self::Tuple(parts) => parts.clone(),
            Self::Array(element, len) => vec![(**element).clone(); *len],
            Self::Struct(def) => def.fields.iter().map(|(_, ty)| ty.clone()).collect(),
            Self::Wrapped(Wrapper::Option, value) => vec![Self::BOOL, (**value).clone()],
            _ => Vec::new(),
        }
    }

    /// How many scalars and references a value holds.
    pub fn leaf_count(&self) -> usize {
        match self {
            Self::Array(element, len) => element.leaf_count().saturating_mul(*len),
            _ if self.is_leaf() => 1,
            _ => (self.parts().iter().map(Self::leaf_count)).fold(0, usize::saturating_add),
        }
    }

    /// The type of each scalar of a value, in order, with `None` for each reference.
    pub fn leaves(&self) -> Vec<Option<Scalar>> {
        match self {
            _ if self.is_leaf() => vec![self.scalar()],
            _ => self.parts().iter().flat_map(Self::leaves).collect(),
        }
    }

    fn is_leaf(&self) -> bool {
        match self {
            Self::Vector(..) | Self::Tuple(_) | Self::Array(..) | Self::Struct(_) => false,
            Self::Wrapped(wrapper, _) => *wrapper != Wrapper::Option,
            _ => true,
        }
    }

    /// How many leaves come before a part.
    pub fn leaves_before(&self, part: usize) -> usize {
        match self {
            Self::Array(element, _) => element.leaf_count() * part,
            _ => self.parts().iter().take(part).map(Self::leaf_count).sum(),
        }
    }

    /// Whether a value is only scalars, so that it can be chosen or stored at run time.
    pub fn is_data(&self) -> bool {
        match self {
            Self::Unknown(_) | Self::Slice(_) | Self::Ref { .. } => false,
            Self::Wrapped(wrapper, value) => *wrapper == Wrapper::Option && value.is_data(),
            Self::Array(element, _) => element.is_data(),
            _ => self.parts().iter().all(Self::is_data),
        }
    }

    /// The layout as a buffer's element, or the reason that the type cannot be one.
    pub fn layout(&self) -> Result<Layout, String> {
        let plain = |size, align| Layout {
            size,
            align,
            offsets: Vec::new(),
        };
        match self {
            Self::Scalar(Scalar::Bool) => {
                Err("a buffer cannot hold `bool`; use `u8` or `u32`".into())
            }
            Self::Scalar(Scalar::Usize | Scalar::Isize) => Err(format!(
                "a buffer cannot hold `{self}`, whose size depends on the host; use a 32-bit or 64-bit integer and cast it"
            )),
            Self::Scalar(scalar) => {
                let size = scalar.bits() as usize / 8;
                Ok(plain(size, size))
            }
            Self::Vector(lane, lanes) => {
                let size = lane.bits() as usize / 8 * lanes.next_power_of_two();
                Ok(plain(size, size))
            }
            Self::Array(element, len @ 1..) => {
                let element = element.layout()?;
                Ok(plain(element.size.saturating_mul(*len), element.align))
            }
            Self::Struct(def) => {
                let align = def.c_alignment.ok_or_else(|| {
                    format!("`{self}` needs `#[repr(C)]` and `#[derive(DeviceCopy)]`")
                })?;
                let mut layout = plain(0, align);
                for (_, ty) in &def.fields {
                    let field = ty.layout()?;
                    let offset = layout.size.next_multiple_of(field.align);
                    layout.offsets.push(offset);
                    layout.size = offset + field.size;
                    layout.align = layout.align.max(field.align);
                }
                layout.size = layout.size.next_multiple_of(layout.align);
                Ok(layout)
            }
            _ => Err(format!(
                "a buffer cannot hold `{self}`; use a number, a vector, an array or a `DeviceCopy` struct"
            )),
        }
    }

    /// The type by paths that nothing can shadow. `root` is the path of Clastic, and `home` is the
    /// path prefix of the kernels' module.
    pub fn tokens(&self, root: &syn::Path, home: &TokenStream) -> TokenStream {
        let inner = |ty: &Ty| ty.tokens(root, home);
        match self {
            Self::Unknown(_) => quote!(_),
            Self::Scalar(_) => {
                let name = format_ident!("{self}");
                quote!(::core::primitive::#name)
            }
            Self::Vector(..) => {
                let name = format_ident!("{self}");
                quote!(#root::lang::#name)
            }
            Self::Tuple(parts) => {
                let parts = parts.iter().map(inner);
                quote!((#(#parts,)*))
            }
            Self::Array(element, len) => {
                let (element, len) = (inner(element), Literal::usize_unsuffixed(*len));
                quote!([#element; #len])
            }
            Self::Slice(element) => {
                let element = inner(element);
                quote!([#element])
            }
            Self::Struct(def) => {
                let name = &def.name;
                quote!(#home #name)
            }
            Self::Ref { mutable, to } => {
                let (mutable, to) = (mutable.then(|| quote!(mut)), inner(to));
                quote!(&#mutable #to)
            }
            Self::Wrapped(Wrapper::Option, value) => {
                let value = inner(value);
                quote!(::core::option::Option<#value>)
            }
            Self::Wrapped(wrapper, value) => {
                let (name, value) = (format_ident!("{}", format!("{wrapper:?}")), inner(value));
                quote!(#root::lang::#name<#value>)
            }
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown(_) => f.write_str("_"),
            Self::Scalar(scalar) => f.write_str(scalar.name()),
            Self::Vector(lane, lanes) => {
                let prefix = SCALARS[*lane as usize].3.unwrap_or_default();
                write!(f, "{prefix}{lanes}")
            }
            Self::Tuple(parts) => {
                let names: Vec<_> = parts.iter().map(Ty::to_string).collect();
                let comma = if names.len() == 1 { "," } else { "" };
                write!(f, "({}{comma})", names.join(", "))
            }
            Self::Array(element, len) => write!(f, "[{element}; {len}]"),
            Self::Slice(element) => write!(f, "[{element}]"),
            Self::Struct(def) => write!(f, "{}", def.name),
            Self::Ref { mutable: true, to } => write!(f, "&mut {to}"),
            Self::Ref { to, .. } => write!(f, "&{to}"),
            Self::Wrapped(wrapper, value) => write!(f, "{wrapper:?}<{value}>"),
        }
    }
}
