//! Builds a function in SSA form from mutable variables and structured control flow.
//!
//! The builder checks no types: that is the verifier's job. Code after a `break` or `continue` is accepted and
//! dropped.

mod control;
mod counted;
mod insts;

use std::collections::HashMap;

pub use control::Label;
pub use counted::Range;

use crate::ir::{Block, Function, FunctionId, Module, Op, Terminator, Type, Value};
use crate::passes::prune;

/// A mutable variable. It reads as zero on any path that has not declared it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Var(usize);

/// Adds one function to a module.
#[derive(Debug)]
pub struct Builder<'m> {
    module: &'m mut Module,
    function: Function,
    /// Where instructions go; `None` in code that cannot be reached.
    block: Option<Block>,
    constants: HashMap<(Type, u64), Value>,
    var_types: Vec<Type>,
    /// What each variable holds here. Those past the end hold zero.
    vars: Vec<Value>,
    frames: Vec<control::Frame>,
    /// Whether a variable declared inside a construct ends with it.
    nested: bool,
}

impl<'m> Builder<'m> {
    /// Starts a function whose arguments have these types.
    pub fn new(module: &'m mut Module, arguments: &[Type]) -> Self {
        let mut function = Function::default();
        let entry = function.add_block(None);
        for &ty in arguments {
            function.add_param(entry, ty);
        }
        Self {
            module,
            function,
            block: Some(entry),
            constants: HashMap::new(),
            var_types: Vec::new(),
            vars: Vec::new(),
            frames: Vec::new(),
            nested: false,
        }
    }

    /// Starts a kernel's body in which no variable outlives the construct that declares it. Passes declare many,
    /// and [forget](Self::forget_variables) them so that each construct carries only a few.
    pub(crate) fn nested(module: &'m mut Module) -> Self {
        Self {
            nested: true,
            ..Self::new(module, &[])
        }
    }

    /// Returns `results` and adds the function to the module. Every construct must have been ended.
    pub fn finish(mut self, name: &str, results: &[Value]) -> FunctionId {
        assert!(
            self.frames.is_empty(),
            "a construct was begun and not ended"
        );
        self.terminate(Terminator::Return(results.to_vec()));
        self.function.name = name.to_owned();
        prune(&mut self.function);
        self.module.functions.alloc(self.function)
    }

    /// The module, in which another builder can make a helper meanwhile.
    pub fn module(&mut self) -> &mut Module {
        self.module
    }

    /// An argument of the function.
    pub fn argument(&self, position: usize) -> Value {
        self.function[self.function.entry()].params[position]
    }

    /// The type of a value.
    pub fn type_of(&self, value: Value) -> Type {
        self.function[value].ty
    }

    /// The value of an integer or `bool` constant.
    pub fn as_int(&self, value: Value) -> Option<i128> {
        self.function.int(value)
    }

    /// The constant with these bits.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        let bits = ty.wrap(bits.into());
        let add = || self.function.add_value(Op::Const(bits), ty, &[]);
        *self.constants.entry((ty, bits)).or_insert_with(add)
    }

    /// An integer constant, wrapped to its type.
    pub fn int(&mut self, ty: Type, value: i128) -> Value {
        self.constant(ty, ty.wrap(value))
    }

    /// A float constant, rounded to its type.
    pub fn float(&mut self, ty: Type, value: f64) -> Value {
        self.constant(ty, ty.float_bits(value))
    }

    /// `true` or `false`.
    pub fn bool(&mut self, value: bool) -> Value {
        self.constant(Type::Bool, value.into())
    }

    /// Zero, or `false`.
    pub fn zero(&mut self, ty: Type) -> Value {
        self.constant(ty, 0)
    }

    /// Declares a variable.
    pub fn variable(&mut self, initial: Value) -> Var {
        let var = Var(self.var_types.len());
        self.var_types.push(self.type_of(initial));
        self.set(var, initial);
        var
    }

    /// What a variable holds here.
    pub fn get(&mut self, var: Var) -> Value {
        self.declare_all();
        self.vars[var.0]
    }

    /// Assigns to a variable.
    pub fn set(&mut self, var: Var, value: Value) {
        self.declare_all();
        self.vars[var.0] = value;
    }

    /// Calls a helper and gives its results.
    pub fn call(&mut self, function: FunctionId, args: &[Value]) -> Vec<Value> {
        let callee = &self.module.functions[function];
        let types: Vec<Type> = callee
            .results()
            .iter()
            .map(|&result| callee[result].ty)
            .collect();
        if self.block.is_none() {
            return types.into_iter().map(|ty| self.zero(ty)).collect();
        }
        let next = self.function.add_block(None);
        self.terminate(Terminator::Call {
            function,
            args: args.to_vec(),
            next,
        });
        self.block = Some(next);
        types
            .into_iter()
            .map(|ty| self.function.add_param(next, ty))
            .collect()
    }

    /// Appends any instruction.
    pub(crate) fn push(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let Some(block) = self.block else {
            return self.zero(ty);
        };
        let inst = self.function.add_value(op, ty, args);
        self.function[block].insts.push(inst);
        inst
    }

    pub(crate) fn function(&self) -> &Function {
        &self.function
    }

    pub(crate) fn is_reachable(&self) -> bool {
        self.block.is_some()
    }

    pub(crate) fn variable_count(&self) -> usize {
        self.var_types.len()
    }

    /// Ends all but the first `count` variables.
    pub(crate) fn forget_variables(&mut self, count: usize) {
        self.var_types.truncate(count);
        self.vars.truncate(count);
    }

    fn declare_all(&mut self) {
        while let Some(&ty) = self.var_types.get(self.vars.len()) {
            let zero = self.zero(ty);
            self.vars.push(zero);
        }
    }

    fn terminate(&mut self, end: Terminator) {
        if let Some(block) = self.block.take() {
            self.function[block].end = end;
        }
    }
}
