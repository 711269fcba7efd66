//! Unification, with Rust's fallbacks for what stays open.

use super::types::{Scalar, Ty};

/// What an unknown type may become.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    Any,
    Integer,
    Float,
}

#[derive(Clone)]
enum Entry {
    Open(Class),
    Known(Ty),
}

#[derive(Clone, Default)]
pub(super) struct Table(Vec<Entry>);

impl Table {
    pub fn fresh(&mut self, class: Class) -> Ty {
        self.0.push(Entry::Open(class));
        Ty::Unknown(self.0.len() - 1)
    }

    /// `ty` with everything known so far filled in.
    pub fn resolve(&self, ty: &Ty) -> Ty {
        let inner = |ty: &Ty| Box::new(self.resolve(ty));
        match ty {
            Ty::Unknown(id) => match &self.0[*id] {
                Entry::Known(ty) => self.resolve(ty),
                Entry::Open(_) => ty.clone(),
            },
            Ty::Tuple(parts) => Ty::Tuple(parts.iter().map(|ty| self.resolve(ty)).collect()),
            Ty::Array(element, len) => Ty::Array(inner(element), *len),
            Ty::Slice(element) => Ty::Slice(inner(element)),
            Ty::Ref { mutable, to } => self.resolve(to).borrowed(*mutable),
            Ty::Wrapped(wrapper, value) => Ty::Wrapped(*wrapper, inner(value)),
            Ty::Scalar(_) | Ty::Vector(..) | Ty::Struct(_) => ty.clone(),
        }
    }

    /// The class of an open type, or of a number.
    pub fn class(&self, ty: &Ty) -> Option<Class> {
        match self.resolve(ty) {
            Ty::Unknown(id) => match self.0[id] {
                Entry::Open(class) => Some(class),
                Entry::Known(_) => None,
            },
            Ty::Scalar(scalar) if scalar.is_float() => Some(Class::Float),
            Ty::Scalar(scalar) if scalar.is_integer() => Some(Class::Integer),
            _ => None,
        }
    }

    /// `ty` for a message.
    pub fn describe(&self, ty: &Ty) -> String {
        match (self.resolve(ty), self.class(ty)) {
            (Ty::Unknown(_), Some(Class::Integer)) => "an integer".into(),
            (Ty::Unknown(_), Some(Class::Float)) => "a float".into(),
            (ty, _) => format!("`{ty}`"),
        }
    }

    pub fn could_unify(&self, a: &Ty, b: &Ty) -> bool {
        self.clone().unify(a, b)
    }

    /// Makes two types the same, if they can be.
    pub fn unify(&mut self, a: &Ty, b: &Ty) -> bool {
        match (self.resolve(a), self.resolve(b)) {
            (a, b) if a == b => true,
            (a @ Ty::Unknown(_), b @ Ty::Unknown(_)) => self.bind(&a, &b) || self.bind(&b, &a),
            (open @ Ty::Unknown(_), ty) | (ty, open @ Ty::Unknown(_)) => self.bind(&open, &ty),
            (Ty::Tuple(a), Ty::Tuple(b)) => {
                a.len() == b.len() && a.iter().zip(&b).all(|(a, b)| self.unify(a, b))
            }
            (Ty::Array(a, m), Ty::Array(b, n)) => m == n && self.unify(&a, &b),
            (Ty::Slice(a), Ty::Slice(b)) => self.unify(&a, &b),
            (Ty::Ref { mutable: m, to: a }, Ty::Ref { mutable: n, to: b }) => {
                m == n && self.unify(&a, &b)
            }
            (Ty::Wrapped(m, a), Ty::Wrapped(n, b)) => m == n && self.unify(&a, &b),
            _ => false,
        }
    }

    fn bind(&mut self, open: &Ty, ty: &Ty) -> bool {
        let &Ty::Unknown(id) = open else { return false };
        let class = self.class(open);
        let fits = (class == Some(Class::Any) || class == self.class(ty)) && !contains(ty, open);
        if fits {
            self.0[id] = Entry::Known(ty.clone());
        }
        fits
    }

    /// Settles every open type: `i32`, `f64`, or `()` for an expression that never yields.
    pub fn fall_back(&mut self) {
        for entry in &mut self.0 {
            if let Entry::Open(class) = entry {
                *entry = Entry::Known(match class {
                    Class::Any => Ty::UNIT,
                    Class::Integer => Ty::Scalar(Scalar::I32),
                    Class::Float => Ty::Scalar(Scalar::F64),
                });
            }
        }
    }
}

fn contains(ty: &Ty, open: &Ty) -> bool {
    match ty {
        Ty::Tuple(parts) => parts.iter().any(|part| contains(part, open)),
        Ty::Array(inner, _) | Ty::Slice(inner) | Ty::Ref { to: inner, .. } => contains(inner, open),
        Ty::Wrapped(_, inner) => contains(inner, open),
        _ => ty == open,
    }
}
