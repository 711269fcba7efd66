//! Constant folding, and the identities that hold for every bit pattern.

use super::Builder;
use crate::eval::eval;
use crate::ir::*;

/// A simpler form of an instruction.
pub(crate) enum Folded {
    Value(Value),
    Inst(Op, Args),
}

pub(crate) fn fold(b: &mut Builder, op: Op, ty: Type, args: &[Value]) -> Option<Folded> {
    if let Some(bits) = constant(b, op, ty, args) {
        return Some(Folded::Value(b.constant(ty, bits)));
    }
    let inst = |op, args: &[Value]| Some(Folded::Inst(op, args.into()));
    match (op, args) {
        (Op::Binary(op), &[left, right]) if !b.type_of(left).is_float() => {
            binary(b, op, left, right)
        }
        (Op::Cast | Op::Bitcast, &[a]) if b.type_of(a) == ty => Some(Folded::Value(a)),
        (Op::Unary(Unary::Not), &[a]) if b.function()[a].op == op => {
            Some(Folded::Value(b.function()[a].args[0]))
        }
        (Op::Select, &[_, yes, no]) if yes == no => Some(Folded::Value(yes)),
        (Op::Select, &[cond, yes, no]) => match (b.as_int(cond), ty, b.as_int(yes), b.as_int(no)) {
            (Some(truth), ..) => Some(Folded::Value(if truth != 0 { yes } else { no })),
            (_, Type::Bool, Some(0), Some(1)) => inst(Op::Unary(Unary::Not), &[cond]),
            (_, Type::Bool, Some(1), _) => inst(Op::Binary(Binary::Or), &[cond, no]),
            (_, Type::Bool, _, Some(0)) => inst(Op::Binary(Binary::And), &[cond, yes]),
            _ => None,
        },
        _ => None,
    }
}

/// The result, if the operands are constants and every device would compute the same.
fn constant(b: &Builder, op: Op, ty: Type, args: &[Value]) -> Option<u64> {
    if !op.is_arithmetic() {
        return None;
    }
    let function = b.function();
    let bits = args
        .iter()
        .map(|&arg| function.constant(arg))
        .collect::<Option<Vec<_>>>()?;
    let from = function[args[0]].ty;
    let is_exact = match op {
        _ if !from.is_float() => true,
        Op::Unary(op) => matches!(op, Unary::Neg | Unary::Abs),
        Op::Binary(op) => {
            op.is_comparison() || matches!(op, Binary::Add | Binary::Sub | Binary::Mul)
        }
        _ => true,
    };
    // Devices may flush denormals, and choose their own NaN.
    let is_ordinary = |ty: Type, bits| {
        let least = if ty == Type::F32 {
            f32::MIN_POSITIVE.into()
        } else {
            f64::MIN_POSITIVE
        };
        !ty.is_float() || ty.float_value(bits) == 0.0 || ty.float_value(bits).abs() >= least
    };
    let result = eval(op, from, ty, &bits);
    (is_exact && is_ordinary(ty, result) && bits.iter().all(|&bits| is_ordinary(from, bits)))
        .then_some(result)
}

fn binary(b: &mut Builder, op: Binary, left: Value, right: Value) -> Option<Folded> {
    use Binary::*;
    // One order for the operands lets value numbering see `a + b` in `b + a`, and puts a constant last.
    let order = |value: Value| (b.as_int(value).is_some(), value);
    if matches!(op, Add | Mul | And | Or | Xor | Min | Max | Eq | Ne) && order(left) > order(right)
    {
        return Some(Folded::Inst(Op::Binary(op), [right, left][..].into()));
    }
    let ty = b.type_of(left);
    let known = b.function().constant(right);
    let all_ones = known == Some(ty.wrap(-1));
    Some(Folded::Value(match (op, known) {
        (Add | Sub | Or | Xor | Shl | Shr | SaturatingAdd | SaturatingSub, Some(0))
        | (Mul | Div, Some(1)) => left,
        (Mul | And, Some(0)) => right,
        (Rem, Some(1)) => b.zero(ty),
        (And, _) if all_ones => left,
        (Or, _) if all_ones => right,
        (Lt, Some(limit)) if is_remainder_below(b, left, limit) => b.bool(true),
        _ if left != right => return None,
        (And | Or | Min | Max, _) => left,
        (Sub | Xor, _) => b.zero(ty),
        (Eq | Le | Ge, _) => b.bool(true),
        (Ne | Lt | Gt, _) => b.bool(false),
        _ => return None,
    }))
}

/// So `table[at % LEN]` has no check, and a kernel with no other needs no fault log.
fn is_remainder_below(b: &Builder, value: Value, limit: u64) -> bool {
    let function = b.function();
    let Node { op, ty, ref args } = function[value];
    op == Op::Binary(Binary::Rem)
        && !ty.is_signed()
        && (function.constant(args[1])).is_some_and(|divisor| (1..=limit).contains(&divisor))
}
