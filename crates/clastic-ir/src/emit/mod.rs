//! Emits a verified, optimised kernel as structured OpenCL C 1.2.
//!
//! The C has no undefined behaviour: signed arithmetic goes through unsigned types, divisors and indices are
//! guarded, and only what a launch has proved is left plain. Names from users appear behind a prefix, with nothing
//! but letters, digits and underscores.

mod arithmetic;
mod barriers;
mod body;
mod code;
mod epilogues;
mod frame;
mod memory;
mod reduce;
mod shape;
mod signature;
mod speculation;

use std::collections::HashMap;

pub use shape::Geometry;
pub(crate) use signature::argument_bytes;
pub use signature::{Arg, Packed};

use self::barriers::Barriers;
use self::code::Code;
use self::shape::Shape;
use self::signature::Signature;
use self::speculation::{Speculation, speculations};
use crate::bounds::Proved;
use crate::compiler::{Target, Variant};
use crate::ir::{ArrayKind, Block, Function, Module, Type, Value};

/// One variant of a kernel as OpenCL C, and how to launch it.
#[derive(Clone, Debug)]
pub struct Compiled {
    /// The program.
    pub source: String,
    /// The name of its kernel.
    pub entry: String,
    /// Its build options.
    pub options: &'static str,
    /// Whether to ask for correctly rounded division and square root, where the device offers them.
    pub exact_division: bool,
    /// Whether it uses `double`.
    pub needs_fp64: bool,
    /// The local memory that a group takes.
    pub local_bytes: u64,
    /// The kernel's arguments, in order.
    pub args: Vec<Arg>,
    /// What [`Arg::Packed`] holds, if it is among them.
    pub packed: Packed,
    shape: Shape,
}

impl Compiled {
    /// How to launch it for a size; `None` if there is nothing to do.
    pub fn geometry(&self, size: [u64; 3]) -> Option<Geometry> {
        self.shape.geometry(size)
    }

    /// Whether it takes a fault record.
    pub fn can_fault(&self) -> bool {
        self.args.contains(&Arg::FaultRecord)
    }
}

struct Emitter<'a> {
    module: &'a Module,
    function: &'a Function,
    proved: &'a Proved,
    variant: Variant,
    target: Target,
    shape: Shape,
    /// Whether padding items run the body.
    shares: bool,
    barriers: Barriers,
    speculations: &'a HashMap<Block, Speculation>,
    /// The loop whose fast copy is being written.
    speculating: Option<&'a Speculation>,
    signature: Signature<'a>,
    code: Code,
    /// The number in the name of each value.
    numbers: HashMap<Value, usize>,
    /// For each parameter, whether the body finds its own element in a private copy.
    staged: Vec<bool>,
    /// How many loops have been kept from vectorising.
    scalar_loops: usize,
}

pub(crate) fn emit(
    module: &Module,
    proved: &Proved,
    variant: Variant,
    target: Target,
    may_pack: bool,
) -> Compiled {
    let function = module.body();
    let defined = || {
        function
            .blocks
            .values()
            .flat_map(|block| block.params.iter().chain(&block.insts))
            .copied()
    };
    let shape = Shape::new(module, variant, target);
    let mut emitter = Emitter {
        module,
        function,
        proved,
        variant,
        target,
        shape,
        shares: module.shares(),
        barriers: Barriers::new(module),
        speculations: &speculations(function, proved),
        speculating: None,
        signature: Signature::new(module, variant),
        code: Code::indented(1),
        numbers: defined()
            .filter(|&value| function[value].op.has_result())
            .zip(0..)
            .collect(),
        staged: vec![false; module.params.len()],
        scalar_loops: 0,
    };
    emitter.frame();

    let operands = defined().flat_map(|value| function[value].args.iter().copied());
    let fields = module.params.iter().flat_map(|param| &param.layout.fields);
    let needs_fp64 = (defined().chain(operands).map(|value| function[value].ty))
        .chain(fields.map(|field| field.ty))
        .chain(module.arrays.values().map(|array| array.ty))
        .any(|ty| ty == Type::F64);

    let entry = format!("k_{}", code::identifier(&module.name));
    let mut source = Code::indented(0);
    // Not `-w`: NVIDIA's driver carries `-Werror` over to later builds, and may do the same with that.
    source.line("#pragma clang diagnostic ignored \"-Weverything\"");
    source.line(format!(
        "#pragma OPENCL FP_CONTRACT {}",
        if module.fast_math { "ON" } else { "OFF" }
    ));
    if needs_fp64 {
        source.line("#pragma OPENCL EXTENSION cl_khr_fp64 : enable");
    }
    emitter.define_scalar_loops(&mut source);
    source.line("");
    emitter.tables(&mut source);
    let (args, packed) = emitter.signature.args(may_pack);
    emitter.signature.write(&mut source, &entry, &args, &packed);
    source.append(&emitter.code);
    source.close();
    Compiled {
        source: source.into_text(),
        entry,
        // Not `-cl-fast-relaxed-math`, under which a NaN is undefined behaviour and could become an index.
        options: if module.fast_math {
            "-cl-unsafe-math-optimizations"
        } else {
            ""
        },
        exact_division: !module.fast_math,
        needs_fp64,
        local_bytes: module.array_bytes(|kind| matches!(kind, ArrayKind::Shared))
            + shape.reduction_local_bytes(),
        args,
        packed,
        shape,
    }
}
