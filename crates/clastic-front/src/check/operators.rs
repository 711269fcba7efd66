//! Operators and casts.

use super::Checker;
use crate::error::{Result, Span};
use crate::operators::Operator;
use crate::scalar::{Class, Scalar};
use crate::syntax::{self, Ident, Name};
use crate::tree::{Expr, Kind};
use crate::types::{Head, Ty};

impl Checker<'_> {
    /// The scalar that a type is, or refers to.
    fn scalar_in(&mut self, ty: Ty, most_references: usize) -> Option<Ty> {
        let ty = self.s.shallow(ty);
        let ty = if self.s.is_open(ty) {
            self.settled(ty)
        } else {
            ty
        };
        match most_references.checked_sub(1) {
            Some(fewer) if ty.is_ref() => self.scalar_in(ty.arg(0), fewer),
            _ => (self.s.class(ty).is_some() || self.supplied_with(ty).is_some()).then_some(ty),
        }
    }

    pub(super) fn unary(
        &mut self,
        operator: Name,
        operand: &syntax::Expr,
        span: Span,
    ) -> Result<Expr> {
        let value = self.expr(operand, None)?;
        self.notes.negated(operand.span, span);
        let name = if operator == "-" { "Neg" } else { "Not" };
        let ty = self
            .scalar_in(value.ty, 1)
            .unwrap_or_else(|| self.projection("ops", name, "Output", &[value.ty]));
        Ok(Expr::new(Kind::Unary(operator, Box::new(value)), ty, span))
    }

    pub(super) fn infix(
        &mut self,
        symbol: Ident,
        left: &syntax::Expr,
        right: &syntax::Expr,
        span: Span,
    ) -> Result<Expr> {
        match symbol.name {
            "=" => self.assignment(left, right, span),
            "&&" | "||" => {
                let (left, diverges) = (self.checked(left, Ty::bool())?, self.diverges);
                let right = self.checked(right, Ty::bool())?;
                self.diverges = diverges;
                Ok(Expr::new(
                    Kind::Binary(symbol.name, Box::new(left), Box::new(right)),
                    Ty::bool(),
                    span,
                ))
            }
            _ => {
                let left = self.expr(left, None)?;
                let is_shift = symbol.name.starts_with("<<") || symbol.name.starts_with(">>");
                let right = |this: &mut Self, expected| match this.supplied_as(
                    right,
                    Ty::scalar(Scalar::U32),
                    is_shift,
                )? {
                    Some(amount) => Ok(amount),
                    None => this.expr(right, expected),
                };
                let checked = self.operation(symbol.name, left, right, span)?;
                if matches!(symbol.name, "/" | "%") {
                    self.notes.may_panic(span);
                }
                Ok(checked)
            }
        }
    }

    /// An operator that a trait can give, or its assigning form.
    pub(super) fn operation(
        &mut self,
        symbol: Name,
        left: Expr,
        right: impl FnOnce(&mut Self, Option<Ty>) -> Result<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let (operator, assigns) = Operator::of(symbol);
        let references = if operator.compares() { usize::MAX } else { 1 };
        let (module, name, _) = operator.method(assigns);
        let result = |this: &mut Self, right: Ty| {
            this.s.span = span;
            this.require(module, name, &[left.ty, right]);
            if assigns || operator.compares() {
                Ty::unit()
            } else {
                this.projection(module, name, "Output", &[left.ty, right])
            }
        };
        let (right, ty) = if let Some(scalar) = self.scalar_in(left.ty, references) {
            let right = right(self, None)?;
            let ty = match self.scalar_in(right.ty, references) {
                Some(_) if operator.shifts() => scalar,
                Some(other) => self.demand(scalar, other, right.span).map(|()| scalar)?,
                None if self.s.shallow(right.ty).is_never() => scalar,
                None => result(self, right.ty),
            };
            (right, ty)
        } else if self.s.p.vector(self.s.resolve(left.ty)).is_some() && !operator.compares() {
            // A vector has several of each operator, so asking which would tell the right side nothing.
            let right = right(self, None)?;
            let ty = result(self, right.ty);
            (right, ty)
        } else {
            let wanted = self.s.fresh();
            let (ty, wanted) = (result(self, wanted), self.settled(wanted));
            let right = right(self, Some(wanted))?;

            (self.coerce(right, wanted)?, ty)
        };
        let (left, right) = (Box::new(left), Box::new(right));
        Ok(match assigns {
            true => Expr::new(
                Kind::Assign(Some(operator.symbol), left, right),
                Ty::unit(),
                span,
            ),
            false => Expr::new(
                Kind::Binary(symbol, left, right),
                if operator.compares() { Ty::bool() } else { ty },
                span,
            ),
        })
    }

    pub(super) fn cast(
        &mut self,
        operand: &syntax::Expr,
        ty: &syntax::Type,
        expected: Option<Ty>,
        span: Span,
    ) -> Result<Expr> {
        let ty = match self.ty(ty)? {
            ty if self.s.is_open(ty) => self.hint_or_fresh(expected),
            ty => ty,
        };
        let ty = self.s.shallow(ty);
        if let Some(supplied) = self.supplied_as(operand, ty, ty.as_scalar().is_some())? {
            return Ok(supplied);
        }
        if matches!(ty.head(), Head::Ref(_) | Head::Pointer) {
            return self.checked(operand, ty);
        }
        let value = self.expr(operand, None)?;
        if let Some(pointer) = self
            .pointer_to(self.s.shallow(value.ty))
            .filter(|_| self.s.is_open(ty))
        {
            return self.coerce(value, pointer);
        }
        // A cast tells a bare literal its type, as it would not through a call.
        if let Some(literal) = bare_literal(&value) {
            self.notes.forget(literal.span);
            self.notes.forget(operand.span);
            let wanted = if ty.as_scalar() == Some(Scalar::CHAR) {
                Ty::scalar(Scalar::U8)
            } else {
                ty
            };
            if !matches!(wanted.head(), Head::Var(_))
                && (self.s.class(wanted) != Some(Class::FLOAT) || wanted.as_scalar().is_some())
            {
                self.s.unify(value.ty, wanted);
            }
        }
        Ok(Expr::new(Kind::Cast(Box::new(value)), ty, span))
    }
}

/// The literal that gives a value, perhaps negated or at the end of a block.
fn bare_literal(value: &Expr) -> Option<&Expr> {
    match &value.kind {
        Kind::Int(_) | Kind::Float(_) => Some(value),
        Kind::Unary(_, inner) | Kind::Const(inner) | Kind::Block(_, Some(inner)) => {
            bare_literal(inner)
        }
        _ => None,
    }
}
