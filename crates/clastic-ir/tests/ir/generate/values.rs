//! Random loads, indices, conditions and arithmetic.

use super::*;

impl Generator<'_> {
    pub(super) fn field(&mut self, param: usize) -> (usize, Type) {
        let field = self.random.below(self.params[param].layout.fields.len());
        (field, self.params[param].layout.fields[field].ty)
    }

    pub(super) fn checked(&mut self, memory: Memory, name: &str) -> Value {
        let (mut index, length) = (self.index(2), self.b.length(memory));
        if matches!(memory, Memory::Array(_)) && !self.random.one_in(6) {
            index = self.b.binary(Binary::Rem, index, length);
        }
        self.b.check_index(name, index, length);
        self.b.load(memory, 0, index);
        index
    }

    pub(super) fn load(&mut self) -> Value {
        let (memory, field) = match self.random.below(4) {
            0 => (Memory::Array(self.private), 0),
            1 | 2 if !self.shared.is_empty() => (Memory::Array(self.random.pick(&self.shared)), 0),
            _ => (Memory::Param(TABLE), self.field(TABLE).0),
        };
        let index = if let Memory::Param(_) = memory {
            let (index, length) = (self.index(2), self.b.length(memory));
            self.b.check_index("table", index, length);
            index
        } else {
            self.checked(memory, "array")
        };
        self.b.load(memory, field, index)
    }

    pub(super) fn index(&mut self, depth: usize) -> Value {
        let (dim, has_group) = (
            self.random.pick(&[0, 0, 1, 2]),
            self.b.module().group.is_some(),
        );
        let index = match (self.random.below(14), depth.checked_sub(1)) {
            (0..4, _) if !self.indices.is_empty() => return self.random.pick(&self.indices),
            (4..10, Some(depth)) => {
                let ty = self.random.pick(&[
                    Type::U64,
                    Type::U64,
                    Type::U64,
                    Type::U32,
                    Type::I32,
                    Type::I64,
                    Type::I8,
                ]);
                let [a, b] =
                    [self.index(depth), self.index(depth)].map(|side| self.b.cast(side, ty));
                let result = self.b.binary(self.random.pick(&INDEX_OPS), a, b);
                self.b.cast(result, Type::U64)
            }
            (10, Some(depth)) => {
                let (cond, a, b) = (self.condition(0), self.index(depth), self.index(depth));
                self.b.select(cond, a, b)
            }
            _ => match self.random.below(8) {
                0 => self.b.item(Item::Index),
                1 | 2 => self.b.item(Item::GlobalId(dim)),
                3 => self.b.item(Item::GlobalSize(dim)),
                4 if has_group => self.b.item(self.random.pick(&[
                    Item::LocalId,
                    Item::GroupId,
                    Item::NumGroups,
                ])(dim)),
                5 => {
                    let scalar = self.b.read(SCALAR, 0);
                    self.b.cast(scalar, Type::U64)
                }
                _ => {
                    return self
                        .b
                        .int(Type::U64, self.random.pick(&[0, 1, 1, 1, 2, 3, 5, 40, -1]));
                }
            },
        };
        self.indices.push(index);
        index
    }

    pub(super) fn condition(&mut self, depth: usize) -> Value {
        match (self.random.below(6), depth.checked_sub(1)) {
            // `&&` or `||`
            (0 | 1, Some(depth)) => {
                let first = self.condition(depth);
                let result = self.b.variable(first);
                self.b.begin_if(first);
                if self.random.one_in(2) {
                    self.b.begin_else();
                }
                self.nested(|this| {
                    let second = this.condition(depth);
                    this.b.set(result, second);
                });
                self.b.end_if();
                self.b.get(result)
            }
            (2, Some(_)) if self.params.len() > BINS => {
                let ty = self.random.pick(&TYPES);
                let (a, b) = (self.value(ty, 1), self.value(ty, 1));
                self.b.binary(self.random.pick(&COMPARISONS), a, b)
            }
            _ => {
                let (a, b) = (self.index(depth.min(1)), self.index(depth.min(1)));
                self.b.binary(self.random.pick(&COMPARISONS), a, b)
            }
        }
    }

    pub(super) fn value(&mut self, ty: Type, depth: usize) -> Value {
        use {Binary::*, Unary::*};
        let any = match (self.random.below(10), depth.checked_sub(1)) {
            (0..5, Some(depth)) => {
                let is_exact = |op: &Binary| {
                    !ty.is_float() || matches!(op, Add | Sub | Mul | Min | Max | CopySign)
                };
                let ops = Binary::ALL
                    .iter()
                    .copied()
                    .filter(|op| op.accepts(ty, ty) && is_exact(op));
                let (op, a, b) = (
                    self.random.pick(&ops.collect::<Vec<_>>()),
                    self.value(ty, depth),
                    self.value(ty, depth),
                );
                if matches!(op, Div | Rem) && self.random.one_in(4) {
                    self.b.divide(op, a, b)
                } else {
                    self.b.binary(op, a, b)
                }
            }
            (5, Some(depth)) => {
                let ops = if ty.is_float() {
                    [Neg, Abs, Floor, Ceil, Trunc, RoundTiesEven]
                } else {
                    [Neg, Abs, Not, LeadingZeros, TrailingZeros, CountOnes]
                };
                let a = self.value(ty, depth);
                self.b.unary(self.random.pick(&ops), a)
            }
            _ => match self.random.below(6) {
                0 => return self.b.constant(ty, self.random.bits(ty)),
                1 => self.b.get(self.random.pick(&self.vars)),
                2 => self.index(1),
                3 if !self.values.is_empty() => self.random.pick(&self.values),
                _ => {
                    let param = self.random.pick(&[INPUT, INPUT, OTHER]);
                    let (field, _) = self.field(param);
                    self.b.read(param, field)
                }
            },
        };
        let value = self.b.cast(any, ty);
        if !ty.is_float() {
            return value;
        }
        // Devices differ on NaN, on denormals and on the sign of the lesser zero.
        let (size, tiny, zero) = (
            self.b.unary(Abs, value),
            self.b.float(ty, 1e-10),
            self.b.zero(ty),
        );
        let is_ordinary = self.b.binary(Ge, size, tiny);
        self.b.select(is_ordinary, value, zero)
    }
}
