//! The annotated copy of a function's body.

use rustc_hash::FxHashSet;

use super::{QUIET, SUPPORT};
use crate::error::Span;
use crate::program::{Def, Program, ScopeId};
use crate::scalar::Scalar;
use crate::syntax::{
    Expr, ExprKind, Ident, Item, ItemKind, Literal, Name, Statement, TokenKind, Tokens,
};
use crate::template::{Edit, HERE, at, edited};
use crate::tree::{Body, LocalId};
use crate::types::{OPAQUES, Ty};

/// An expression whose type is asserted, if that is a scalar.
struct Inferred {
    span: Span,
    /// Where a mistake is reported.
    blamed: Span,
    ty: Ty,
    is_literal: bool,
    /// Whether it is part of a constant that may be borrowed for ever, as the result of a call may not.
    is_promoted: bool,
    /// Whether rustc may need its value to decide on that.
    is_evaluated: bool,
}

/// What checking learnt about one body.
#[derive(Default)]
pub(crate) struct Notes {
    inferred: Vec<Inferred>,
    /// A local that hides another gets a name of its own. Hygiene, which the macro cannot see, may make rustc take a
    /// use for one of the other, and then the new name is not found.
    hiding: FxHashSet<LocalId>,
    mentions: Vec<(Ident, LocalId)>,
    /// Names that are also written where they cannot be changed.
    kept_names: FxHashSet<Name>,
    /// Each method, with the receivers for which there was none.
    passed_over: Vec<(Ident, ScopeId, Vec<Ty>)>,
    trait_members: Vec<(Ident, ScopeId, Def, Ty)>,
    has_impls: bool,
}

impl Notes {
    pub fn literal(&mut self, literal: &Literal, span: Span, ty: Ty) {
        if let Literal::Int(_, "") | Literal::Float(_, "") = literal {
            self.inferred.push(Inferred {
                span,
                blamed: span,
                ty,
                is_literal: true,
                is_promoted: false,
                is_evaluated: false,
            });
        }
    }

    /// `-128` fits a type that `128` does not.
    pub fn negated(&mut self, operand: Span, whole: Span) {
        if let Some(last) = self
            .inferred
            .last_mut()
            .filter(|last| last.is_literal && last.span == operand)
        {
            last.span = whole;
        }
    }

    /// Leaves alone what has just been checked, whose meaning would change in a call.
    pub fn forget(&mut self, span: Span) {
        while self
            .inferred
            .pop_if(|last| span.contains(last.span.lo))
            .is_some()
        {}
    }

    fn latest_within(&mut self, span: Span) -> impl Iterator<Item = &mut Inferred> {
        let latest = self.inferred.iter_mut().rev();
        latest
            .skip_while(move |it| it.span.lo >= span.hi)
            .take_while(move |it| span.contains(it.span.lo))
    }

    /// What has just been checked may be borrowed.
    pub fn borrowed(&mut self, value: &Expr) {
        if is_constant(value) {
            self.latest_within(value.span)
                .for_each(|it| it.is_promoted = it.is_literal);
        }
    }

    /// What has just been checked is an index or a division, which is promoted only if it cannot panic.
    pub fn may_panic(&mut self, span: Span) {
        self.latest_within(span)
            .for_each(|it| it.is_evaluated |= !it.is_promoted);
    }

    /// What has just been checked may be borrowed without a `&`.
    pub fn received(&mut self, value: &Expr) {
        match &value.kind {
            ExprKind::Paren(inner) => self.received(inner),
            ExprKind::Range(Some(a), Some(b), _) | ExprKind::Binary(_, a, b)
                if is_variable(a) || is_variable(b) => {}
            _ => self.borrowed(value),
        }
    }

    pub fn method(
        &mut self,
        name: Ident,
        scope: ScopeId,
        passed_over: Vec<Ty>,
        span: Span,
        ty: Ty,
    ) {
        self.inferred.push(Inferred {
            span,
            blamed: name.span,
            ty,
            is_literal: false,
            is_promoted: false,
            is_evaluated: false,
        });
        self.passed_over.push((name, scope, passed_over));
    }

    pub fn trait_member(&mut self, name: Ident, scope: ScopeId, of_trait: Def, own: Ty) {
        self.trait_members.push((name, scope, of_trait, own));
    }

    pub fn declared(&mut self, name: Ident, local: LocalId, hides_another: bool) {
        self.hiding.extend(hides_another.then_some(local));
        self.used(name, local);
    }

    pub fn used(&mut self, name: Ident, local: LocalId) {
        if self.hiding.contains(&local) {
            self.kept_names
                .extend((name.mark != 0).then_some(name.name));
            self.mentions.push((name, local));
        }
    }

    /// A field of a literal or a pattern, whose name may also be its value's.
    pub fn field(&mut self, name: Ident, value: Span) {
        self.kept_names
            .extend(value.contains(name.span.lo).then_some(name.name));
    }

    pub fn keep_names(&mut self, tokens: &Tokens) {
        let is_between = |c: char| !c.is_alphanumeric() && c != '_';
        self.kept_names.extend(
            tokens
                .as_slice()
                .iter()
                .flat_map(|token| token.text.split(is_between)),
        );
    }

    pub fn item(&mut self, item: &Item) {
        // One may also be in another item, or come from a macro that is called there.
        self.has_impls |= matches!(item.kind, ItemKind::Impl | ItemKind::Module)
            || item.kind != ItemKind::MacroRules
                && item.tokens.as_slice().iter().any(|it| it.text == "impl");
        if item.kind == ItemKind::MacroRules {
            self.keep_names(&item.tokens);
        }
    }
}

fn is_variable(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Path(path) if path.as_ident().is_some_and(|it| it.name.starts_with(char::is_lowercase)))
}

/// Whether it has only parts that rustc can promote to a constant.
fn is_constant(expr: &Expr) -> bool {
    let is_constructor = |callee: &Expr| matches!(&callee.kind, ExprKind::Path(path) if path.last().ident.name.starts_with(char::is_uppercase));
    match &expr.kind {
        ExprKind::Literal(_)
        | ExprKind::Path(_)
        | ExprKind::Const(_)
        | ExprKind::Macro(..)
        | ExprKind::Closure(_) => true,
        ExprKind::Block(statements) => {
            matches!(statements.last(), Some(Statement::Expr(tail, false)) if is_constant(tail))
        }
        ExprKind::Unary(_, inner)
        | ExprKind::Repeat(inner, _)
        | ExprKind::Paren(inner)
        | ExprKind::Borrow(_, inner)
        | ExprKind::Cast(inner, _)
        | ExprKind::Field(inner, _) => is_constant(inner),
        ExprKind::Array(parts) | ExprKind::Tuple(parts) => parts.iter().all(is_constant),
        ExprKind::Binary(_, left, right) | ExprKind::Index(left, right) => {
            is_constant(left) && is_constant(right)
        }
        ExprKind::Range(start, end, _) => start.iter().chain(end).all(|it| is_constant(it)),
        ExprKind::Call(callee, args) => is_constructor(callee) && args.iter().all(is_constant),
        ExprKind::Struct(_, fields, _) => fields.iter().all(|(_, value)| is_constant(value)),
        _ => false,
    }
}

impl Program {
    pub fn annotate(&mut self, def: Def, body: &Body, notes: Notes, tokens: &Tokens) {
        if !self.is_expanding(self[def].scope) {
            return;
        }
        for (name, scope, receivers) in notes.passed_over.iter().filter(|it| !it.2.is_empty()) {
            if self.has_foreign_traits(*scope) {
                receivers.iter().for_each(|&receiver| {
                    self.confirm_no_method(*scope, *name, body.known(receiver))
                });
            }
        }
        for &(name, scope, of_trait, own) in &notes.trait_members {
            self.confirm_imports_of(scope, of_trait);
            self.confirm_no_inherent(scope, name, of_trait, body.known(own));
        }
        let Some(statements) =
            statements_of(tokens).filter(|_| self.kind(def) == ItemKind::Function)
        else {
            return;
        };
        let hides_its_type = self.type_of(def).is_ok_and(|ty| ty.has(OPAQUES));
        let untouchable: Vec<_> = self
            .assertions
            .untouchable
            .iter()
            .filter(|it| it.lo < statements.hi && statements.lo < it.hi)
            .collect();
        let is_free = |position| {
            statements.contains(position) && !untouchable.iter().any(|it| it.contains(position))
        };
        let mut edits = Vec::new();
        let mut wrap = |span: Span, before: String, after: &str| {
            if span.lo < span.hi && is_free(span.lo) && is_free(span.hi - 1) {
                // What is wider opens earlier and closes later, and all closes come before all opens.
                let width = (span.hi - span.lo) as isize;
                edits.push(Edit {
                    order: -width,
                    ..Edit::insert(span.lo, before)
                });
                edits.push(Edit {
                    order: isize::MIN + width,
                    ..Edit::insert(span.hi, format!("{}{after}", at(span)))
                });
            }
        };
        for inferred in &notes.inferred {
            // Rust 1.88 finds a cycle if it needs the integer in a `const` block in order to promote something.
            let is_needed = inferred.is_promoted && inferred.is_evaluated;
            let scalar = body.known(inferred.ty).as_scalar();
            if let Some(scalar) = scalar.filter(|it| !is_needed || it.ir.is_float()) {
                // A literal that may be an `i32` or an `f64` is one. Leaving it open would make rustc's time quadratic.
                let (ty, is_fallback) = (
                    format!("::core::primitive::{scalar}"),
                    inferred.is_literal && matches!(scalar, Scalar::I32 | Scalar::F64),
                );
                let (open, close) = if inferred.is_promoted {
                    ("(const {", ")})")
                } else {
                    ("", ")")
                };
                let known = if is_fallback { &ty } else { "_" };
                wrap(
                    inferred.span,
                    format!(
                        "{}{open}{SUPPORT}::number::<{ty}, {known}>(",
                        at(inferred.blamed)
                    ),
                    close,
                );
            }
        }
        // A copy would make a second type for an `impl Trait`, and a second `impl`.
        if notes.has_impls || hides_its_type {
            return self.assertions.edits.extend(edits);
        }
        for (name, local) in notes
            .mentions
            .iter()
            .filter(|(name, _)| !notes.kept_names.contains(name.name) && is_free(name.span.lo))
        {
            edits.push(Edit::replace(
                name.span,
                format!("{} {}_{local}_", at(name.span), name.name),
            ));
        }
        if !edits.is_empty() {
            let copy = edited(statements, edits.iter().chain(&self.assertions.repairs));
            // Under a `forbid`, only `warnings` may be allowed.
            let quiet = self[def]
                .item
                .attribute("forbid")
                .map_or(QUIET, |_| "#[allow(warnings)]");
            let text = format!("{quiet} if false {{ return {{ {copy} {HERE} }}; }}");
            self.assertions.edits.push(Edit {
                order: isize::MIN,
                ..Edit::insert(statements.lo, text)
            });
        }
    }
}

/// What is in a function's braces, after any inner attributes.
fn statements_of(body: &Tokens) -> Option<Span> {
    let mut block = body.parser();
    while !block.is("{") {
        block = block.group().ok()?.parser();
    }
    let (open, mut inside) = (block.token_at(0)?, block.inside().parser());
    while inside.is("#") && inside.peek_at(1) == "!" {
        (0..3).for_each(|_| inside.skip());
    }
    (open.kind == TokenKind::Open && !inside.is_done()).then(|| inside.until(|_| false).span())
}
