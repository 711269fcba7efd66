//! Blocks, branches and loops. Their results travel in cells.

use clastic_ir::internal::Value;
use syn::Result;

use super::memory::Cells;
use super::{Leaf, Lowerer};
use crate::kernels::tree::{Arm, Expr, LabelId, Statement};
use crate::kernels::types::Ty;

impl Lowerer<'_, '_> {
    pub(super) fn block(
        &mut self,
        statements: &[Statement],
        tail: Option<&Expr>,
        ty: &Ty,
    ) -> Result<Vec<Leaf>> {
        for statement in statements {
            match statement {
                Statement::Expr(expr) => drop(self.value(expr)?),
                Statement::Let {
                    pattern,
                    value: None,
                    ..
                } => self.declare_only(pattern),
                Statement::Let {
                    pattern,
                    value: Some(value),
                    otherwise: None,
                } => self.bind(pattern, value)?,
                Statement::Let {
                    pattern,
                    value: Some(value),
                    otherwise: Some(otherwise),
                } => {
                    let place = self.place(value)?;
                    let matched = self.matches(pattern, None, &place)?;
                    self.b.begin_if(matched);
                    self.b.begin_else();
                    self.value(otherwise)?;
                    self.b.end_if();
                }
            }
        }
        match tail {
            Some(tail) => self.value(tail),
            None => Ok(self.zeros(ty)),
        }
    }

    pub(super) fn yield_into(&mut self, result: &Cells, expr: &Expr) -> Result<()> {
        let value = self.value(expr)?;
        self.set(result, value, expr.span)
    }

    pub(super) fn labelled(&mut self, id: LabelId, body: &Expr, ty: &Ty) -> Result<Vec<Leaf>> {
        let result = self.cells(ty);
        let label = self.b.begin_scope();
        self.frame.labels.insert(id, (label, result.clone()));
        self.yield_into(&result, body)?;
        self.b.end_scope();
        Ok(self.get(&result))
    }

    pub(super) fn branch(
        &mut self,
        condition: &Expr,
        then: &Expr,
        otherwise: Option<&Expr>,
        ty: &Ty,
    ) -> Result<Vec<Leaf>> {
        let condition = self.scalar(condition)?;
        let result = self.cells(ty);
        self.b.begin_if(condition);
        self.yield_into(&result, then)?;
        if let Some(otherwise) = otherwise {
            self.b.begin_else();
            self.yield_into(&result, otherwise)?;
        }
        self.b.end_if();
        Ok(self.get(&result))
    }

    /// `left && right`, or `left || right`.
    pub(super) fn short_circuit(
        &mut self,
        is_and: bool,
        left: &Expr,
        right: &Expr,
    ) -> Result<Value> {
        let left = self.scalar(left)?;
        self.lazily(is_and, left, |this| this.scalar(right))
    }

    pub(super) fn lazily(
        &mut self,
        is_and: bool,
        left: Value,
        right: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        if self.b.as_int(left) == Some(is_and.into()) {
            return right(self);
        }
        let result = self.b.variable(left);
        self.b.begin_if(left);
        let decided = self.b.bool(!is_and);
        if !is_and {
            self.b.set(result, decided);
            self.b.begin_else();
        }
        let right = right(self)?;
        self.b.set(result, right);
        if is_and {
            self.b.begin_else();
            self.b.set(result, decided);
        }
        self.b.end_if();
        Ok(self.b.get(result))
    }

    /// Rustc has proved the arms exhaustive, so the last one needs no test.
    pub(super) fn choice(&mut self, value: &Expr, arms: &[Arm], ty: &Ty) -> Result<Vec<Leaf>> {
        let place = self.place(value)?;
        let result = self.cells(ty);
        let mut open = 0;
        for (at, arm) in arms.iter().enumerate() {
            let matched = self.matches(&arm.pattern, arm.guard.as_ref(), &place)?;
            if at + 1 == arms.len() {
                self.yield_into(&result, &arm.body)?;
            } else {
                self.b.begin_if(matched);
                self.yield_into(&result, &arm.body)?;
                self.b.begin_else();
                open += 1;
            }
        }
        (0..open).for_each(|_| self.b.end_if());
        Ok(self.get(&result))
    }

    pub(super) fn repeat(
        &mut self,
        id: LabelId,
        condition: Option<&Expr>,
        body: &Expr,
        ty: &Ty,
    ) -> Result<Vec<Leaf>> {
        let result = self.cells(ty);
        let label = self.b.begin_loop();
        self.frame.labels.insert(id, (label, result.clone()));
        if let Some(condition) = condition {
            let more = self.scalar(condition)?;
            self.b.begin_if(more);
            self.b.begin_else();
            self.b.break_to(label);
            self.b.end_if();
        }
        self.value(body)?;
        self.b.end_loop();
        Ok(self.get(&result))
    }
}
