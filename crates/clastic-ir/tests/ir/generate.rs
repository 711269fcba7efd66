//! Seeded random kernels and launches. Their results do not depend on the order of the items or on the device.

use clastic_ir::internal::*;

/// The seeds of a property test: `count` of them, or as many as `CLASTIC_SEEDS` says.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    0..std::env::var("CLASTIC_SEEDS").map_or(count, |count| count.parse().unwrap())
}

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (self.next() % limit as u64) as usize
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// Mostly small numbers, and the ends of the type.
    pub fn bits(&mut self, ty: Type) -> u64 {
        match self.below(8) {
            choice if ty.is_float() => {
                ty.float_bits((self.below(4001) as f64 - 2000.0) * [0.125, 1e7][choice / 7])
            }
            0 => ty.wrap(self.next().into()),
            1 => ty.wrap(self.pick(&[ty.min(), ty.max(), -1])),
            _ => ty.wrap(self.below(9) as i128),
        }
    }

    pub fn layout(&mut self) -> Layout {
        use Type::*;
        let (size, align, fields): (_, _, &[(Type, u32)]) = match self.below(8) {
            0 => (4, 1, &[(U8, 0), (U8, 1), (U8, 2), (U8, 3)]),
            1 => (16, 16, &[(F32, 0), (F32, 4), (F32, 8)]),
            2 => (12, 4, &[(I16, 0), (U32, 4), (F32, 8)]),
            3 => (3, 1, &[(I8, 0), (U8, 1), (U8, 2)]),
            _ => return Layout::scalar(self.pick(&[U8, I16, U32, I32, F32, U64])),
        };
        Layout {
            size,
            align,
            fields: fields
                .iter()
                .map(|&(ty, offset)| Field { ty, offset })
                .collect(),
        }
    }

    pub fn elements(&mut self, layout: &Layout, count: u64) -> Vec<u8> {
        let mut bytes = vec![0xa5; layout.size as usize * count as usize];
        for element in bytes.chunks_mut(layout.size as usize) {
            layout
                .fields
                .iter()
                .for_each(|field| field.write(element, self.bits(field.ty)));
        }
        bytes
    }

    pub fn size(&mut self) -> [u64; 3] {
        // Some rows are long enough for a CPU's vectors.
        let widest = self.pick(&[11, 11, 60]);
        let sides = [widest, 4, 3].map(|most| 1 + self.below(most) as u64);
        self.pick(&[
            [sides.iter().product(), 1, 1],
            [sides[0], sides[1], 1],
            sides,
        ])
    }

    pub fn arguments(&mut self, params: &[Param], size: [u64; 3]) -> Vec<Vec<u8>> {
        let count = size.iter().product();
        let argument = |param: &Param| match param.kind {
            ParamKind::In | ParamKind::InOut => self.elements(&param.layout, count),
            ParamKind::Slice | ParamKind::Atomic => {
                let len = self.pick(&[0, 5, count, 5000, 5000, 5000]);
                self.elements(&param.layout, len)
            }
            ParamKind::Value => (self.below(7) as u32).to_ne_bytes().to_vec(),
            ParamKind::Reduce(_) => self.elements(&param.layout, 1),
        };
        params.iter().map(argument).collect()
    }
}

const OUT: usize = 0;
const OTHER: usize = 1;
const INPUT: usize = 2;
const TABLE: usize = 3;
const SCALAR: usize = 4;
const BINS: usize = 5;
const TOTAL: usize = 6;

/// A kernel whose own elements have these layouts. With a group, it may share.
pub fn kernel(
    random: &mut Random,
    name: &str,
    own: [Layout; 3],
    group: Option<[u32; 3]>,
) -> Kernel {
    let [out, other, input] = own;
    let reduction = random.pick(Reduction::ALL);
    let total = random.pick(&[
        Type::U64,
        Type::I32,
        Type::I8,
        if reduction == Reduction::Sum {
            Type::U16
        } else {
            Type::F32
        },
    ]);
    let mut params = vec![
        ("out", ParamKind::InOut, out),
        ("other", ParamKind::InOut, other),
        ("input", ParamKind::In, input),
        ("table", ParamKind::Slice, random.layout()),
        ("scalar", ParamKind::Value, Layout::scalar(Type::U32)),
        ("bins", ParamKind::Atomic, Layout::scalar(Type::U32)),
    ];
    params.extend(
        random
            .one_in(2)
            .then(|| ("total", ParamKind::Reduce(reduction), Layout::scalar(total))),
    );
    let params = params.into_iter().map(|(name, kind, layout)| Param {
        name: name.into(),
        kind,
        layout,
    });
    let mut module = Module::new(name, params.collect());
    module.group = group;

    let is_element_wise = group.is_none() && random.one_in(3);
    let mut helper = Generator::new(
        random,
        &mut module,
        &[Type::U32, Type::U64],
        is_element_wise,
    );
    helper
        .values
        .extend([helper.b.argument(0), helper.b.argument(1)]);
    helper.scope(2);
    let hash = helper.b.get(helper.hash);
    let helper = helper.b.finish("helper", &[hash]);

    let mut body = Generator::new(random, &mut module, &[], is_element_wise);
    body.helper = Some(helper);
    for _ in 0..3 {
        if group.is_some() {
            body.share();
        }
        body.scope(3);
    }
    for field in 0..body.params[OUT].layout.fields.len() {
        let hash = body.b.get(body.hash);
        let value = body.b.cast(hash, body.params[OUT].layout.fields[field].ty);
        body.b.write(OUT, field, value);
    }
    body.b.finish(name, &[]);
    Kernel::verify(module).unwrap()
}

/// A kernel whose only check is on one index into its first parameter, under random guards and loops.
pub fn one_access(random: &mut Random) -> Kernel {
    let slice = |name: &str| Param {
        name: name.into(),
        kind: ParamKind::Slice,
        layout: Layout::scalar(Type::U8),
    };
    let mut params = vec![slice("indexed"); SCALAR];
    params.push(Param {
        name: "scalar".into(),
        kind: ParamKind::Value,
        layout: Layout::scalar(Type::U32),
    });
    let mut module = Module::new("one_access", params);
    module.group = random.one_in(5).then_some([4, 2, 1]);
    let mut generator = Generator::new(random, &mut module, &[], false);
    generator.guarded_access(4);
    generator.b.finish("one_access", &[]);
    Kernel::verify(module).unwrap()
}

struct Generator<'a> {
    random: &'a mut Random,
    b: Builder<'a>,
    params: Vec<Param>,
    is_element_wise: bool,
    /// Values in scope, and those of them that are made like indices.
    values: Vec<Value>,
    indices: Vec<Value>,
    vars: Vec<Var>,
    /// Everything that is computed is mixed into this.
    hash: Var,
    /// Open loops and scopes, and whether each can be continued.
    labels: Vec<(Label, bool)>,
    private: ArrayId,
    shared: Vec<ArrayId>,
    helper: Option<FunctionId>,
}

const TYPES: [Type; 11] = {
    use Type::*;
    [I8, I16, I32, I64, U8, U16, U32, U32, U64, F32, F32]
};

impl<'a> Generator<'a> {
    fn new(
        random: &'a mut Random,
        module: &'a mut Module,
        arguments: &[Type],
        is_element_wise: bool,
    ) -> Self {
        let params = module.params.clone();
        let mut b = Builder::new(module, arguments);
        let zero = b.zero(Type::U32);
        let (hash, private) = (b.variable(zero), b.private_array(Type::U32, 6));
        let vars = [Type::U64, Type::U64, Type::I32, Type::F32].map(|ty| {
            let first = b.constant(ty, random.bits(ty));
            b.variable(first)
        });
        let (values, indices, labels, shared) = Default::default();
        Self {
            random,
            b,
            params,
            is_element_wise,
            values,
            indices,
            vars: vars.into(),
            hash,
            labels,
            private,
            shared,
            helper: None,
        }
    }

    /// Runs `inside`, whose values are not seen afterwards.
    fn nested(&mut self, inside: impl FnOnce(&mut Self)) {
        let lengths = (
            self.values.len(),
            self.indices.len(),
            self.labels.len(),
            self.shared.len(),
        );
        inside(self);
        self.values.truncate(lengths.0);
        self.indices.truncate(lengths.1);
        self.labels.truncate(lengths.2);
        self.shared.truncate(lengths.3);
    }

    fn block(&mut self, depth: usize, label: Option<(Label, bool)>) {
        self.nested(|this| {
            this.labels.extend(label);
            (0..1 + this.random.below(4)).for_each(|_| this.statement(depth));
        });
    }

    fn scope(&mut self, depth: usize) {
        let label = self.b.begin_scope();
        self.block(depth, Some((label, false)));
        self.b.end_scope();
    }

    fn statement(&mut self, depth: usize) {
        let ty = self.random.pick(&TYPES);
        match (
            self.random.below(16),
            depth.checked_sub(1),
            self.is_element_wise,
        ) {
            (0..3, Some(depth), _) => {
                let cond = self.condition(2);
                self.b.begin_if(cond);
                self.block(depth, None);
                if self.random.one_in(2) {
                    self.b.begin_else();
                    self.block(depth, None);
                }
                self.b.end_if();
            }
            (3 | 4, Some(depth), false) => {
                self.count(|this, label| this.block(depth, Some((label, true))))
            }
            (14, _, false) => self.count(|this, _| {
                let value = this.load();
                this.mix(value);
            }),
            (5, ..) if !self.labels.is_empty() => {
                let (cond, (label, repeats)) = (self.condition(1), self.random.pick(&self.labels));
                self.b.begin_if(cond);
                if repeats && self.random.one_in(2) {
                    self.b.continue_to(label)
                } else {
                    self.b.break_to(label)
                }
                self.b.end_if();
            }
            (6, ..) => {
                let [a, b] = [self.random.pick(&self.vars), self.random.pick(&self.vars)];
                let (old, from) = (self.b.get(a), self.b.get(b));
                let new = self.value(self.b.type_of(old), 2);
                if self.b.type_of(old) == self.b.type_of(from) && a != b {
                    self.b.set(b, old);
                    self.b.set(a, from);
                } else {
                    self.b.set(a, new);
                }
            }
            (7, ..) => {
                let (field, ty) = self.field(OTHER);
                let value = self.value(ty, 2);
                self.b.write(OTHER, field, value);
            }
            (8, _, false) => {
                let (index, value) = (
                    self.checked(Memory::Param(BINS), "bins"),
                    self.value(Type::U32, 1),
                );
                self.b.atomic(Atomic::Add, BINS, index, value);
            }
            (9, _, false) => {
                let (index, value) = (
                    self.checked(Memory::Array(self.private), "private"),
                    self.value(Type::U32, 1),
                );
                self.b.store(self.private, index, value);
            }
            (10, ..) if self.params.len() > TOTAL => {
                let value = self.value(self.params[TOTAL].layout.fields[0].ty, 2);
                self.b.contribute(TOTAL, 0, value);
            }
            (11, ..) if self.helper.is_some() => {
                let args = [self.value(Type::U32, 1), self.index(1)];
                let results = self.b.call(self.helper.unwrap(), &args);
                self.mix(results[0]);
            }
            (12 | 13, _, false) => {
                let value = self.load();
                self.mix(value);
            }
            _ => {
                let value = self.value(ty, 3);
                self.mix(value);
            }
        }
    }

    fn mix(&mut self, value: Value) {
        self.values.push(value);
        let bits = self.b.bitcast(value, self.b.type_of(value).unsigned());
        let (wide, hash) = (self.b.cast(bits, Type::U64), self.b.get(self.hash));
        let (hash, odd, half) = (
            self.b.cast(hash, Type::U64),
            self.b.int(Type::U64, 0x9e37_79b9_7f4a_7c15),
            self.b.int(Type::U8, 32),
        );
        let sum = self.b.binary(Binary::Add, hash, wide);
        let product = self.b.binary(Binary::Mul, sum, odd);
        let high = self.b.binary(Binary::Shr, product, half);
        let hash = self.b.cast(high, Type::U32);
        self.b.set(self.hash, hash);
    }

    /// Shares once or twice, in a loop that the whole group runs alike.
    fn share(&mut self) {
        let (start, end) = (self.b.zero(Type::U32), self.b.read(SCALAR, 0));
        let repeats = self.random.one_in(2);
        if repeats {
            self.b.begin_for(Range {
                start,
                end,
                inclusive: false,
                reverse: false,
                step: None,
            });
        }
        self.nested(|this| {
            for _ in 0..1 + this.random.below(2) {
                let ty = this.random.pick(&TYPES);
                let value = this.value(ty, 2);
                let array = this.b.share(value, 0);
                this.shared.push(array);
            }
            let value = this.load();
            this.mix(value);
            this.scope(2);
        });
        if repeats {
            self.b.end_loop();
        }
    }

    /// A `for` loop of a few rounds, sometimes at an end of its type.
    fn count(&mut self, inside: impl FnOnce(&mut Self, Label)) {
        let ty = self
            .random
            .pick(&[Type::U64, Type::U64, Type::U32, Type::I32, Type::U8]);
        let [start, end] = if self.random.one_in(6) {
            let start = self
                .random
                .pick(&[ty.min(), ty.max() - 3, ty.min().max(-2)]);
            [start, start + 3].map(|bound| self.b.int(ty, bound))
        } else {
            [3, 7].map(|most| {
                let (index, most) = (self.index(1), self.b.int(Type::U64, most));
                let bound = self.b.binary(Binary::Min, index, most);
                self.b.cast(bound, ty)
            })
        };
        let step = self.random.one_in(3).then(|| self.b.int(ty, 2));
        let range = Range {
            start,
            end,
            inclusive: self.random.one_in(3),
            reverse: self.random.one_in(3),
            step,
        };
        let (label, counter) = self.b.begin_for(range);
        self.nested(|this| {
            let index = this.b.cast(counter, Type::U64);
            this.indices.extend([index, index]);
            inside(this, label);
        });
        self.b.end_loop();
    }

    fn guarded_access(&mut self, depth: usize) {
        match (self.random.below(6), depth.checked_sub(1)) {
            (0, Some(depth)) => self.count(|this, _| this.guarded_access(depth)),
            // A `while` loop with any update of its counter, cut short by the `for` around it.
            (1, Some(depth)) => {
                let first = self.index(1);
                let counter = self.b.variable(first);
                self.count(|this, label| {
                    let current = this.b.get(counter);
                    this.indices.extend([current; 3]);
                    let (limit, op) = (this.index(1), this.random.pick(&COMPARISONS));
                    let done = this.b.binary(op, current, limit);
                    this.b.begin_if(done);
                    this.b.break_to(label);
                    this.b.end_if();
                    this.guarded_access(depth);
                    let (step, op) = (this.index(0), this.random.pick(&INDEX_OPS));
                    let next = this.b.binary(op, current, step);
                    this.b.set(counter, next);
                });
            }
            (_, Some(depth)) => {
                let cond = self.condition(2);
                self.b.begin_if(cond);
                if self.random.one_in(2) {
                    self.b.begin_else();
                }
                self.nested(|this| this.guarded_access(depth));
                self.b.end_if();
            }
            (_, None) => _ = self.checked(Memory::Param(OUT), "indexed"),
        }
    }

    fn field(&mut self, param: usize) -> (usize, Type) {
        let field = self.random.below(self.params[param].layout.fields.len());
        (field, self.params[param].layout.fields[field].ty)
    }

    fn checked(&mut self, memory: Memory, name: &str) -> Value {
        let (mut index, length) = (self.index(2), self.b.length(memory));
        if matches!(memory, Memory::Array(_)) && !self.random.one_in(6) {
            index = self.b.binary(Binary::Rem, index, length);
        }
        self.b.check_index(name, index, length);
        self.b.load(memory, 0, index);
        index
    }

    fn load(&mut self) -> Value {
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

    fn index(&mut self, depth: usize) -> Value {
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

    fn condition(&mut self, depth: usize) -> Value {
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

    fn value(&mut self, ty: Type, depth: usize) -> Value {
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

const COMPARISONS: [Binary; 8] = {
    use Binary::*;
    [Lt, Lt, Lt, Le, Gt, Ge, Eq, Ne]
};

const INDEX_OPS: [Binary; 19] = {
    use Binary::*;
    [
        Add,
        Add,
        Add,
        Add,
        Sub,
        Sub,
        Sub,
        Mul,
        Mul,
        Div,
        Rem,
        Min,
        Max,
        And,
        Xor,
        Shl,
        Shr,
        SaturatingAdd,
        SaturatingSub,
    ]
};
