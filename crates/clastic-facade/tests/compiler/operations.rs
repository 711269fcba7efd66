//! Every exact operation on every pair of edge values.

use clastic_ir::internal::*;

use crate::device::{Runner, TARGETS, queue};

fn edges(ty: Type) -> Vec<u64> {
    if ty.is_float() {
        let sizes = [
            0.0,
            0.5,
            1.0,
            2.5,
            128.5,
            256.0,
            65535.5,
            2f64.powi(31),
            2f64.powi(32),
            2f64.powi(63),
            2f64.powi(64),
            f64::INFINITY,
        ];
        return sizes
            .into_iter()
            .flat_map(|size| [size, -size])
            .chain([f64::NAN])
            .map(|value| ty.float_bits(value))
            .collect();
    }
    let bits = i128::from(ty.bits());
    [
        0,
        1,
        2,
        7,
        bits - 1,
        bits,
        bits + 1,
        -1,
        -2,
        -7,
        ty.min(),
        ty.min() + 1,
        ty.max(),
        ty.max() / 2 + 1,
        0x1234_5678_9abc_def1,
    ]
    .map(|value| ty.wrap(value))
    .into()
}

/// The results of all the operations, as `u64`, with every NaN alike.
fn results(b: &mut Builder, ty: Type, has_doubles: bool) -> Vec<Value> {
    use {Binary::*, Unary::*};
    let (x, y) = (b.read(1, 0), b.read(2, 0));
    let mut results = Vec::new();
    for &op in Unary::ALL.iter().filter(|op| op.accepts(ty)) {
        results.extend(
            (ty.is_int() || matches!(op, Neg | Abs | Floor | Ceil | Round | RoundTiesEven | Trunc))
                .then(|| b.unary(op, x)),
        );
    }
    for &op in Binary::ALL.iter().filter(|op| op.accepts(ty, ty)) {
        match op {
            Div | Rem | Pow | Atan2 | Hypot if ty.is_float() => {}
            // Either zero may be the lesser.
            Min | Max if ty.is_float() => {
                let (result, one) = (b.binary(op, x, y), b.float(ty, 1.0));
                results.push(b.binary(Add, result, one));
            }
            _ => results.push(b.binary(op, x, y)),
        }
    }
    let targets = Type::ALL
        .iter()
        .filter(|&&to| to != Type::Bool && (has_doubles || to != Type::F64));
    results.extend(targets.map(|&to| b.cast(x, to)));
    let widen = |mut value| {
        let ty = b.type_of(value);
        if ty.is_float() {
            let (is_number, marker) = (b.binary(Eq, value, value), b.float(ty, 12345.0));
            value = b.select(is_number, value, marker);
            value = b.bitcast(value, ty.unsigned());
        }
        b.cast(value, Type::U64)
    };
    results.into_iter().map(widen).collect()
}

#[test]
fn edge_values_give_what_they_give_in_rust() {
    let queue = queue();
    let has_doubles = !queue.device().double_fp_config().unwrap().is_empty();
    if !has_doubles {
        eprintln!("skipped f64: the device lacks it");
    }
    for &ty in Type::ALL
        .iter()
        .filter(|&&ty| ty != Type::Bool && (has_doubles || ty != Type::F64))
    {
        let param = |name: &str, kind| Param {
            name: name.into(),
            kind,
            layout: Layout::scalar(ty),
        };
        let params = vec![
            param("results", ParamKind::InOut),
            param("x", ParamKind::In),
            param("y", ParamKind::In),
        ];
        let mut module = Module::new("operations", params);
        let mut b = Builder::new(&mut module, &[]);
        let results = results(&mut b, ty, has_doubles);
        results
            .iter()
            .enumerate()
            .for_each(|(field, &result)| b.write(0, field, result));
        b.finish("operations", &[]);
        let size = 8 * results.len() as u32;
        let fields = (0..size)
            .step_by(8)
            .map(|offset| Field {
                ty: Type::U64,
                offset,
            })
            .collect();
        module.params[0].layout = Layout {
            size,
            align: 8,
            fields,
        };
        let kernel = Kernel::verify(module).unwrap();

        let edges = edges(ty);
        let count = edges.len().pow(2);
        let column = |every: usize| {
            let mut bytes = vec![0; count * ty.size() as usize];
            for (row, element) in bytes.chunks_mut(ty.size() as usize).enumerate() {
                Field { ty, offset: 0 }.write(element, edges[row / every % edges.len()]);
            }
            bytes
        };
        let args = [
            vec![0; count * size as usize],
            column(edges.len()),
            column(1),
        ];
        Runner::new(&queue, &kernel, TARGETS[0]).agrees([count as u64, 1, 1], &args, ty.name());
    }
}
