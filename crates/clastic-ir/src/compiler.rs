//! Chooses, for each launch, which variant of a kernel may run, and emits it.

use std::sync::Arc;

use crate::analysis::{bytes_across_barriers, effort};
use crate::bounds::{Claims, Input, Interval};
use crate::emit::resident::{Crew, Routine};
use crate::emit::{Compiled, Offsets, Target, Tiling, VariantKey, Warps, emit};
use crate::error::Error;
use crate::ir::{ArrayKind, IMPLIED_GROUP, Item, Memory, Module, Op, ParamKind, Site, WARP};
use crate::kernel::Kernel;
use crate::passes::{
    group_combines, lower_cooperation, optimise, refresh_indices, specialise, start_loads_early,
};
use crate::verify::verify_lowered;

/// A group that would take more local memory than this gets more barriers if that saves some, so that more groups fit.
const ROOMY_BYTES: u64 = 24 << 10;

/// An algorithm launches one kernel with a few sets of arguments in turn, and a long kernel's proof takes tens of µs.
const REMEMBERED_PROOFS: usize = 8;

/// What a launch passes for a parameter.
#[derive(Clone, Copy, Debug)]
pub enum Actual<'a> {
    /// The bytes of a value.
    Value(&'a [u8]),
    /// An integer that takes each value below this one in turn.
    Counter(u64),
    /// A view of an allocation.
    Buffer {
        /// Where it starts, in bytes; a multiple of the element's alignment.
        offset: u64,
        /// Its number of elements.
        len: u64,
    },
}

/// Space for [`KernelCompiler::select`], which also remembers the latest proofs. It belongs to one compiler.
#[derive(Clone, Debug, Default)]
pub struct Memo {
    inputs: Vec<Interval>,
    scratch: Vec<Interval>,
    /// A ring with the inputs of each, and one with what held for them.
    earlier: Vec<Interval>,
    proved: [u64; REMEMBERED_PROOFS],
    evaluations: usize,
}

impl Memo {
    /// What holds for its `inputs`.
    fn recall_or_evaluate(&mut self, claims: &Claims) -> u64 {
        let len = self.inputs.len();
        let row = |slot: usize| slot * len..(slot + 1) * len;
        let mut filled = 0..self.evaluations.min(REMEMBERED_PROOFS);
        if let Some(slot) = filled.find(|&slot| self.earlier[row(slot)] == self.inputs) {
            return self.proved[slot];
        }
        let slot = self.evaluations % REMEMBERED_PROOFS;
        self.evaluations += 1;
        self.earlier
            .resize(REMEMBERED_PROOFS * len, Interval::EMPTY);
        self.earlier[row(slot)].copy_from_slice(&self.inputs);
        self.proved[slot] = claims.evaluate(&self.inputs, &mut self.scratch);
        self.proved[slot]
    }
}

/// An optimised and analysed kernel, for one kind of device.
#[derive(Debug)]
pub struct KernelCompiler {
    module: Module,
    target: Target,
    /// The device's own, which `target` has only if this kernel's group suits them.
    device_warps: Warps,
    claims: Claims,
    sites: Arc<[Site]>,
    /// The rank of its declared group, if it can tell dimensions apart.
    least_rank: Option<usize>,
}

impl KernelCompiler {
    /// Optimises and analyses a kernel.
    pub fn new(kernel: &Kernel, mut target: Target) -> Self {
        let (module, device_warps) = (optimise(kernel.flat()), target.warps);
        // A driver may cut its sub-groups at the end of each row.
        let consecutive = match (target.warps, module.group) {
            (Warps::SubGroups, Some([row, ..])) => row,
            _ => module.group_items(),
        };
        if !consecutive.is_multiple_of(WARP) {
            target.warps = Warps::Emulated;
        }
        let has_dims = module
            .body()
            .ops()
            .any(|op| matches!(op, Op::Item(Item::GlobalId(_) | Item::GlobalSize(_))));
        Self {
            // A CPU computes in 64 bits for nothing, and vectorises better without the conversions.
            claims: Claims::new(&module, !target.cpu),
            sites: module.sites.values().cloned().collect(),
            least_rank: module
                .group
                .map(|group| rank(group.map(u64::from)))
                .or(has_dims.then_some(1)),
            module,
            target,
            device_warps,
        }
    }

    /// The same for a plain GPU, to answer questions that concern no device.
    pub fn without_device(kernel: &Kernel) -> Self {
        Self::new(kernel, Target::PLAIN)
    }

    /// The variant for a launch of this size with these arguments. It allocates only on a memo's first use.
    pub fn select<'a>(
        &self,
        memo: &mut Memo,
        size: [u64; 3],
        actual: impl Fn(usize) -> Actual<'a>,
    ) -> VariantKey {
        // An empty launch still runs one group for its reductions, which is not the grid that the proof describes.
        let is_padding_only = size.contains(&0) && self.module.shares();
        let mut variant = VariantKey {
            proved: if is_padding_only {
                0
            } else {
                self.prove(memo, size, &actual)
            },
            offsets: Offsets::Zero,
            rank: self.least_rank.map_or(1, |least| least.max(rank(size))),
            buffered: Default::default(),
            is_narrowed: false,
        };
        for (position, param) in self.module.params.iter().enumerate() {
            let Actual::Buffer { offset, .. } = actual(position) else {
                continue;
            };
            variant.buffered[position / 64] |=
                u64::from(param.kind == ParamKind::Value) << (position % 64);
            // A single element gains nothing from alignment, so where it lies does not slow the others.
            let is_single = matches!(param.kind, ParamKind::Value | ParamKind::Reduce(_));
            variant.offsets = variant.offsets.max(match offset {
                0 => Offsets::Zero,
                _ if is_single || offset % 16 == 0 => Offsets::Aligned,
                _ => Offsets::Any,
            });
        }
        variant
    }

    /// The OpenCL C of a variant, and how to launch it. Each value is an argument of its own.
    pub fn compile(&self, variant: VariantKey) -> Result<Compiled, Error> {
        self.emit(variant, false, self.target.max_group)
    }

    /// The same, with the values in one struct if there are many, which is cheaper to launch.
    pub fn compile_packed(&self, variant: VariantKey) -> Result<Compiled, Error> {
        self.emit(variant, true, self.target.max_group)
    }

    /// As [`Self::compile_packed`], with groups of at most `max_group` items unless the kernel needs larger ones.
    pub fn compile_within(&self, variant: VariantKey, max_group: u32) -> Result<Compiled, Error> {
        self.emit(variant, true, max_group.min(self.target.max_group))
    }

    /// A variant as a part of a resident loop, whose other parts have other numbers. The kernel must not cooperate.
    pub fn routine(&self, variant: VariantKey, crew: Crew, number: usize) -> Routine {
        assert!(!self.module.cooperates(), "a crew has groups of its own");
        let proved = self.claims.proved(variant.proved);
        let mut module = self.module.clone();
        specialise(module.body_mut(), &proved.true_conditions);
        Routine::new(&module, &proved, variant, self.target(), crew, number)
    }

    /// Roughly the most instructions that an item executes, unless that depends on the launch or the data.
    pub fn effort(&self) -> Option<u64> {
        effort(self.module.body())
    }

    /// What it compiles for.
    pub fn target(&self) -> Target {
        Target {
            warps: self.device_warps,
            ..self.target
        }
    }

    /// The site of each check that a variant has. They are the same for every target.
    pub fn kept_checks(&self, variant: VariantKey) -> Vec<&Site> {
        let mut body = self.module.body().clone();
        specialise(
            &mut body,
            &self.claims.proved(variant.proved).true_conditions,
        );
        let site = |op| match op {
            Op::Check(site) => Some(&self.module.sites[site]),
            _ => None,
        };
        body.ops().filter_map(site).collect()
    }

    /// The only group that it can run with, if there is one.
    pub fn fixed_group(&self) -> Option<[u32; 3]> {
        (self.module.group).filter(|group| *group != IMPLIED_GROUP || self.module.cooperates())
    }

    fn emit(
        &self,
        mut variant: VariantKey,
        may_pack: bool,
        max_group: u32,
    ) -> Result<Compiled, Error> {
        let mut proved = self.claims.proved(variant.proved);
        let mut module = self.module.clone();
        specialise(module.body_mut(), &proved.true_conditions);
        if module.cooperates() {
            let has_warps = self.target.warps != Warps::Emulated;
            let roomy = ROOMY_BYTES.min(self.target.local_bytes);
            (proved.in_bounds).extend(lower_cooperation(&mut module, has_warps, roomy));
            if self.target.cpu {
                (proved.in_bounds).extend(refresh_indices(&mut module, self.target.local_bytes));
            } else if module.whole_groups {
                start_loads_early(&mut module);
            }
            verify_lowered(&module)?;
        }
        if module.group != self.fixed_group() && max_group < IMPLIED_GROUP[0] {
            module.group = Some([1 << max_group.max(1).ilog2(), 1, 1]);
            variant.is_narrowed = true;
        }
        let target = Target {
            max_group,
            ..self.target
        };
        let tiling = Tiling::new(&module, variant, target);
        let mut combines = Vec::new();
        if tiling.combines_in_groups() {
            combines = group_combines(&module, tiling.group_items, !target.cpu);
        }
        combines
            .iter()
            .try_for_each(|it| verify_lowered(&it.module))?;
        Ok(emit(&module, &combines, &proved, variant, tiling, may_pack))
    }

    /// The variant that assumes nothing about the size or the lengths, for whole buffers and values.
    fn general_variant(&self) -> VariantKey {
        let rank = if self.least_rank.is_some() { 3 } else { 1 };
        VariantKey {
            proved: 0,
            offsets: Offsets::Zero,
            rank,
            buffered: Default::default(),
            is_narrowed: false,
        }
    }

    /// The bytes that each item keeps across a barrier. A CPU's driver holds those of a whole group on one stack.
    pub fn bytes_across_barriers(&self) -> u64 {
        if !self.module.cooperates() {
            return 0;
        }
        let arrays = self
            .module
            .array_bytes(|kind| matches!(kind, ArrayKind::Private(_)));
        arrays + bytes_across_barriers(self.module.body())
    }

    /// What its fault records refer to.
    pub fn sites(&self) -> Arc<[Site]> {
        self.sites.clone()
    }

    fn prove<'a>(
        &self,
        memo: &mut Memo,
        size: [u64; 3],
        actual: impl Fn(usize) -> Actual<'a>,
    ) -> u64 {
        memo.inputs.clear();
        for &input in self.claims.inputs() {
            memo.inputs.push(match input {
                Input::Size(dim) => Interval::point(size[dim].into()),
                Input::Length(param) => match actual(param) {
                    Actual::Buffer { len, .. } if self.module.is_row(Memory::Param(param)) => {
                        let items = size.iter().copied().fold(1, u64::saturating_mul);
                        Interval::point(len.checked_div(items).unwrap_or(0).into())
                    }
                    Actual::Buffer { len, .. } => Interval::point(len.into()),
                    Actual::Value(_) | Actual::Counter(_) => Interval::point(0),
                },
                Input::Scalar { param, field } => {
                    let field = self.module.params[param].layout.fields[field];
                    match actual(param) {
                        Actual::Value(bytes) => {
                            Interval::point(field.ty.int_value(field.read(bytes)))
                        }
                        Actual::Counter(end) => Interval::new(0, end.saturating_sub(1).into()),
                        Actual::Buffer { .. } => Interval::of(field.ty),
                    }
                }
            });
        }
        memo.recall_or_evaluate(&self.claims)
    }
}

impl Kernel {
    /// OpenCL C 1.2 for a GPU, with every check that only a launch could prove unnecessary.
    pub fn emit(&self) -> String {
        let compiler = KernelCompiler::without_device(self);
        let compiled = compiler.compile(compiler.general_variant());
        compiled
            .expect("the passes keep a verified kernel valid")
            .source
    }
}

fn rank(size: [u64; 3]) -> usize {
    size.iter()
        .rposition(|&side| side != 1)
        .map_or(1, |dim| dim + 1)
}
