//! Literals, aggregates and places.

use super::Checker;
use super::coercion::dereferenced;
use crate::error::{Result, Span, refuse};
use crate::limits::{VALUE_SCALARS, too_large};
use crate::scalar::{Class, Scalar};
use crate::syntax::{self, ExprKind, Ident, Literal, Path};
use crate::tree::{Expr, Kind};
use crate::types::{Head, Ty};

impl Checker<'_> {
    pub(super) fn any_expr(&mut self, expr: &syntax::Expr, expected: Option<Ty>) -> Result<Expr> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Literal(literal) => {
                let value = self.literal(literal, span)?;
                self.notes.literal(literal, span, value.ty);
                Ok(value)
            }
            ExprKind::Path(path) => self.path(path, expected),
            ExprKind::Paren(inner) => self.expr(inner, expected),
            ExprKind::Unary("*", inner) => self.deref(inner, span),
            ExprKind::Unary(operator, inner) => self.unary(operator, inner, span),
            ExprKind::Borrow(is_mut, inner) => self.borrow(*is_mut, inner, expected, span),
            ExprKind::Binary(operator, left, right) => self.infix(*operator, left, right, span),
            ExprKind::Cast(value, ty) => self.cast(value, ty, expected, span),
            ExprKind::Range(start, end, is_inclusive) => {
                self.range([start, end].map(Option::as_deref), *is_inclusive, span)
            }
            ExprKind::Call(callee, args) => self.call(callee, args, expected),
            ExprKind::Method(receiver, name, args) => {
                self.method_call(receiver, name, args, expected, span)
            }
            ExprKind::Field(base, name) => self.field(base, *name, span),
            ExprKind::Index(base, index) => self.index(base, index, span),
            ExprKind::Try(value) => self.question(value, span),
            ExprKind::Tuple(parts) => self.tuple(parts, expected, span),
            ExprKind::Array(elements) => self.array(elements, expected, span),
            ExprKind::Repeat(element, len) => self.repeat(element, len, expected, span),
            ExprKind::Struct(path, fields, base) => {
                self.struct_literal(path, fields, base.as_deref(), expected)
            }
            ExprKind::Block(statements) => {
                self.scoped(|this| this.block(statements, expected, span))
            }
            ExprKind::Const(block) => self.expr(block, expected).map(|it| {
                let ty = it.ty;
                it.wrapped(ty, Kind::Const)
            }),
            ExprKind::Labelled(label, inner) => self.labelled(Some(*label), inner, expected),
            ExprKind::Loop(..) | ExprKind::For(..) => self.labelled(None, expr, expected),
            ExprKind::If(..) => self.branch(expr, expected),
            ExprKind::Let(pattern, value) => self.condition(pattern, value, span),
            ExprKind::Match(value, arms) => self.choice(value, arms, expected, span),
            ExprKind::Break(label, value) => self.leave(*label, value.as_deref(), span),
            ExprKind::Continue(label) => self.go_on(*label, span),
            ExprKind::Return(value) => self.return_with(value.as_deref(), span),
            ExprKind::Closure(closure) => self.closure(closure, expected, span),
            ExprKind::Macro(path, input) => self.macro_call(path, input, expected, span),
            ExprKind::Underscore => refuse!(span, "`_` can only be assigned to"),
        }
    }

    pub(super) fn literal(&mut self, literal: &Literal, span: Span) -> Result<Expr> {
        let mut number = |suffix: &str, class| match self.s.p.primitive(suffix) {
            Some(ty) => Ok(ty),
            None if suffix.is_empty() => Ok(self.s.fresh_in(Some(class))),
            None => refuse!(
                span,
                "a device has no `{suffix}`; use `f32`, or store a `half::f16`"
            ),
        };
        let (kind, ty) = match literal {
            Literal::Int(value, suffix) => (Kind::Int(*value), number(suffix, Class::INTEGER)?),
            Literal::Float(digits, suffix) => {
                (Kind::Float(digits.clone()), number(suffix, Class::FLOAT)?)
            }
            Literal::Bool(value) => (Kind::Int((*value).into()), Ty::bool()),
            Literal::Char(value) => (Kind::Int((*value).into()), Ty::scalar(Scalar::CHAR)),
            Literal::Text(text) => (
                Kind::Bytes(text.clone().into()),
                Ty::of(Head::Str).borrowed(false),
            ),
            Literal::Bytes(bytes) => (
                Kind::Bytes(bytes.clone()),
                Ty::scalar(Scalar::U8).array(bytes.len()).borrowed(false),
            ),
        };
        Ok(Expr::new(kind, ty, span))
    }

    /// The arguments of the hint, if its root is `head`.
    fn hinted(&self, expected: Option<Ty>, is_head: impl Fn(Head) -> bool) -> &'static [Ty] {
        expected
            .map(|ty| self.s.shallow(ty))
            .filter(|ty| is_head(ty.head()))
            .map_or(&[], Ty::args)
    }

    fn deref(&mut self, inner: &syntax::Expr, span: Span) -> Result<Expr> {
        let inner = self.expr(inner, None)?;
        let ty = self.structure(inner.ty, span)?;
        let Some(target) = self.deref_target(ty) else {
            refuse!(span, "kernel code cannot dereference `{}`", self.show(ty))
        };
        Ok(Expr::new(Kind::Deref(Box::new(inner)), target, span))
    }

    fn borrow(
        &mut self,
        is_mut: bool,
        inner: &syntax::Expr,
        expected: Option<Ty>,
        span: Span,
    ) -> Result<Expr> {
        let is_array = matches!(inner.kind, ExprKind::Array(_) | ExprKind::Repeat(..));
        let hint = self
            .hinted(expected, |head| matches!(head, Head::Ref(_)))
            .first()
            .copied();
        let value = self.expr(
            inner,
            hint.filter(|_| is_array || matches!(inner.kind, ExprKind::Closure(_))),
        )?;
        if !is_mut {
            self.notes.borrowed(inner);
        }
        if self.hinted(hint, |head| head == Head::Slice).len() == 1 {
            self.supply_as_slice(&value);
        }
        Ok(Expr {
            span,
            ..value.borrowed(is_mut)
        })
    }

    fn range(
        &mut self,
        ends: [Option<&syntax::Expr>; 2],
        is_inclusive: bool,
        span: Span,
    ) -> Result<Expr> {
        let name = match (ends.map(|end| end.is_some()), is_inclusive) {
            ([true, true], false) => "Range",
            ([true, true], true) => "RangeInclusive",
            ([true, false], _) => "RangeFrom",
            ([false, true], false) => "RangeTo",
            ([false, true], true) => "RangeToInclusive",
            ([false, false], _) => "RangeFull",
        };
        let def = self.s.p.library("ops", name);
        let args = self.s.fresh_args(def);
        let fields = ends
            .into_iter()
            .flatten()
            .map(|end| self.checked(end, args[0]))
            .collect::<Result<Vec<_>>>()?;
        Ok(Expr::new(
            Kind::Aggregate(0, fields.into_iter().enumerate().collect(), None),
            Ty::new(Head::Data(def), &args),
            span,
        ))
    }

    fn field(&mut self, base: &syntax::Expr, name: Ident, span: Span) -> Result<Expr> {
        let base = self.expr(base, None)?;
        let found = self.autoderef(&base, |this, ty| {
            let ty = if this.s.p.lang_type(ty).is_some() {
                this.s.resolve(ty)
            } else {
                ty
            };
            this.s.p.field(ty, 0, name.name, this.site.scope)
        })?;
        let Some(((position, ty), steps)) = found else {
            refuse!(
                name.span,
                "`{}` has no field `{}`",
                self.show(base.ty),
                name.name
            )
        };
        Ok(Expr::new(
            Kind::Field(Box::new(dereferenced(base, &steps)), position),
            self.s.normalise(ty),
            span,
        ))
    }

    fn index(&mut self, base: &syntax::Expr, index: &syntax::Expr, span: Span) -> Result<Expr> {
        let (base, position) = (self.place_operand(base)?, index.span);
        let index = self.expr(index, None)?;
        self.notes.may_panic(position);
        self.supply_as_slice(&base);
        let key = self.settled(index.ty);
        let is_position = key == Ty::usize()
            || self.s.class(key) == Some(Class::INTEGER)
            || self.supplied_with(key).is_some();
        let found = self.autoderef(&base, |this, ty| {
            if is_position
                && matches!(ty.head(), Head::Array | Head::Slice)
                && this.s.unify(key, Ty::usize())
            {
                return Ok(Some(ty.arg(0)));
            }
            let bound = Ty::new(Head::Trait(this.s.p.library("ops", "Index")), &[ty, key]);
            Ok((!ty.is_ref() && this.s.may_hold(bound))
                .then(|| this.projection("ops", "Index", "Output", &[ty, key])))
        })?;
        let Some((ty, steps)) = found else {
            let mut own = self.s.resolve(base.ty);
            while own.is_ref() {
                own = own.arg(0);
            }
            return Err(self.s.p.missing_impl(
                Ty::new(
                    Head::Trait(self.s.p.library("ops", "Index")),
                    &[own, self.s.resolve(key)],
                ),
                span,
            ));
        };
        Ok(Expr::new(
            Kind::Index(Box::new(dereferenced(base, &steps)), Box::new(index)),
            ty,
            span,
        ))
    }

    fn tuple(&mut self, parts: &[syntax::Expr], expected: Option<Ty>, span: Span) -> Result<Expr> {
        let hints = self.hinted(expected, |head| head == Head::Tuple);
        let part = |(at, part)| {
            let ty = hints.get(at).copied().unwrap_or_else(|| self.s.fresh());
            Ok((at, self.checked(part, ty)?))
        };
        let parts = parts
            .iter()
            .enumerate()
            .map(part)
            .collect::<Result<Vec<_>>>()?;
        let ty = Ty::tuple(
            &parts
                .iter()
                .map(|(_, part)| self.s.resolve(part.ty))
                .collect::<Vec<_>>(),
        );
        if ty.weight() > VALUE_SCALARS {
            return Err(too_large(span));
        }
        Ok(Expr::new(Kind::Aggregate(0, parts, None), ty, span))
    }

    fn element_hint(&mut self, expected: Option<Ty>) -> Ty {
        self.hint_or_fresh(
            self.hinted(expected, |head| matches!(head, Head::Array | Head::Slice))
                .first()
                .copied(),
        )
    }

    fn array(
        &mut self,
        elements: &[syntax::Expr],
        expected: Option<Ty>,
        span: Span,
    ) -> Result<Expr> {
        let (mut common, mut values) = (self.element_hint(expected), Vec::new());
        let hint = Some(common).filter(|&ty| !self.s.is_open(ty));
        for element in elements {
            let value = self.expr(element, hint)?;
            self.merge(&mut common, &mut values, value)?;
        }
        Ok(Expr::new(
            Kind::Aggregate(0, values.into_iter().enumerate().collect(), None),
            common.array(elements.len()),
            span,
        ))
    }

    fn repeat(
        &mut self,
        element: &syntax::Expr,
        len: &syntax::Expr,
        expected: Option<Ty>,
        span: Span,
    ) -> Result<Expr> {
        let (ty, len) = (
            self.element_hint(expected),
            self.s.p.length(len, self.site)?,
        );
        let element = self.checked(element, ty)?;
        Ok(Expr::new(
            Kind::Repeat(Box::new(element)),
            Ty::new(Head::Array, &[ty, self.s.fill_holes(len)]),
            span,
        ))
    }

    fn struct_literal(
        &mut self,
        path: &Path,
        fields: &[(Ident, syntax::Expr)],
        base: Option<&syntax::Expr>,
        expected: Option<Ty>,
    ) -> Result<Expr> {
        let (ty, variant) = self.variant(path)?;
        self.anticipate(ty, expected);
        let mut values = Vec::new();
        for (name, value) in fields {
            self.notes.field(*name, value.span);
            let (position, wanted) = self.named_field(ty, variant, *name)?;
            values.push((position, self.checked(value, wanted)?));
        }
        let base = base
            .map(|base| self.checked(base, ty).map(Box::new))
            .transpose()?;
        Ok(Expr::new(
            Kind::Aggregate(variant, values, base),
            ty,
            path.span,
        ))
    }

    pub(super) fn named_field(
        &mut self,
        ty: Ty,
        variant: usize,
        name: Ident,
    ) -> Result<(usize, Ty)> {
        match self
            .s
            .p
            .field(self.s.resolve(ty), variant, name.name, self.site.scope)?
        {
            Some((position, ty)) => Ok((position, self.s.normalise(ty))),
            None => refuse!(
                name.span,
                "`{}` has no field `{}`",
                self.show(ty),
                name.name
            ),
        }
    }

    /// Learns from the hint what it can of a type that no coercion could change.
    pub(super) fn anticipate(&mut self, ty: Ty, expected: Option<Ty>) {
        let is_fixed = |ty: Ty| {
            matches!(
                self.s.shallow(ty).head(),
                Head::Data(_) | Head::Tuple | Head::Array
            )
        };
        if let Some(expected) = expected.filter(|&expected| is_fixed(expected) && is_fixed(ty)) {
            self.s.unify(ty, expected);
        }
    }
}
