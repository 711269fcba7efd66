//! The shape of the C, and the choice of a variant. The facade's tests run it.

use clastic_ir::Kernel;
use clastic_ir::internal::{Actual, ArgSource, Compiled, KernelCompiler, Memo};
use expect_test::expect;

use crate::{GPU, kernel, source};

/// `for k in 0..n { if k == 1 { continue } *out += table[k] }`
const SUM: &str = "b0: v0: u32 = read p2  loop b1(0u32) continue b6 merge b7
    b1(v1: u32): v2: bool = lt(v1, v0)  if v2 then b2 else b5
    b2: v3: bool = eq(v1, 1u32)  if v3 then b3 else b4
    b3: jump b6
    b4: v4: u64 = cast(v1)  v5: u64 = length p1  v6: bool = lt(v4, v5)  check s0(v6, v4, v5)  v7: u32 = load p1(v4)
        v8: u32 = read p0  v9: u32 = add(v8, v7)  write p0(v9)  jump b6
    b5: jump b7
    b6 continue: v10: u32 = add(v1, 1u32)  jump b1(v10)
    b7 merge: return";

fn compile(kernel: &Kernel, offset: u64, len: u64, n: Option<u32>) -> Compiled {
    let (compiler, bytes) = (KernelCompiler::new(kernel, GPU), n.map(u32::to_ne_bytes));
    compiler
        .compile(compiler.select(&mut Memo::default(), [100, 1, 1], |param| {
            match (param, &bytes) {
                (2, Some(bytes)) => Actual::Value(bytes),
                _ => Actual::Buffer { offset, len },
            }
        }))
        .unwrap()
}

#[test]
fn a_proved_loop_has_no_check_and_counts_in_ints() {
    expect![[r##"
        #pragma clang diagnostic ignored "-Weverything"
        #pragma OPENCL FP_CONTRACT OFF

        kernel void k_k(
            global uint* restrict p0_out,
            global const uint* restrict p1_table,
            uint p2_n,
            ulong count
        ) {
            const ulong index = (ulong)get_global_id(0);
            if (index < count) {
                const uint v0 = p0_out[index];
                const int v1 = p2_n;
                uint v13;
                bool v14;
                int v2 = 0;
                uint v3 = v0;
                bool v4 = false;
                uint v10;
                bool v11;
                int v12;
                for (;; v12 = v2 + 1, v2 = v12, v3 = v10, v4 = v11) {
                    const bool v5 = v2 < v1;
                    if (v5) {
                        const bool v6 = v2 == 1;
                        if (v6) {
                            v10 = v3;
                            v11 = v4;
                        } else {
                            const int v7 = (int)v2;
                            const uint v8 = p1_table[v7];
                            const uint v9 = v3 + v8;
                            v10 = v9;
                            v11 = true;
                        }
                    } else {
                        v13 = v3;
                        v14 = v4;
                        break;
                    }
                }
                if (v14) {
                    p0_out[index] = v13;
                }
            }
        }
    "##]]
    .assert_eq(&compile(&kernel(SUM), 0, 10, Some(10)).source);
}

#[test]
fn a_check_stays_unless_the_launch_proves_it() {
    let kernel = kernel(SUM);
    assert!(compile(&kernel, 0, 10, Some(11)).can_fault());
    assert!(compile(&kernel, 0, 10, None).can_fault());
    assert!(!compile(&kernel, 0, 0, Some(0)).can_fault());
    assert!(kernel.emit().contains("< p1_table_len ? p1_table["));
}

#[test]
fn a_memo_follows_the_arguments() {
    let (compiler, mut memo) = (KernelCompiler::new(&kernel(SUM), GPU), Memo::default());
    let select = |memo: &mut Memo, n: u32| {
        let bytes = n.to_ne_bytes();
        let actual = |param| match param {
            2 => Actual::Value(&bytes),
            _ => Actual::Buffer { offset: 0, len: 10 },
        };
        compiler.select(memo, [1; 3], actual)
    };
    let [within, beyond] = [10, 11].map(|n| select(&mut Memo::default(), n));
    assert_ne!(within, beyond);
    // Cycles of every length, both shorter and longer than what it remembers.
    for n in (1..20).flat_map(|len| (0..3 * len).map(move |turn| 3 + turn % len)) {
        let expected = if n <= 10 { within } else { beyond };
        assert_eq!(select(&mut memo, n), expected, "{n}");
    }
}

#[test]
fn wide_accesses_need_aligned_views() {
    let kernel = kernel("b0: v0: u32 = read p0  v1: u32 = not(v0)  write p0(v1)  return");
    let [whole, aligned, misaligned] =
        [0, 32, 4].map(|offset| compile(&kernel, offset, 100, Some(0)));
    assert_eq!(whole.args, [ArgSource::Buffer(0), ArgSource::Count]);
    assert_eq!(
        aligned.args,
        [ArgSource::Buffer(0), ArgSource::Offset(0), ArgSource::Count]
    );
    assert_eq!(
        [whole, aligned, misaligned].map(|compiled| compiled.source.contains("uint4")),
        [true, true, false]
    );
}

#[test]
fn consecutive_shares_use_one_pair_of_barriers() {
    let barriers = |between: &str| {
        let body = format!(
            "b0: loop b1 continue b2 merge b3  b1: share a0(1u32) {between} share a1(2u32)
            v2: u32 = load a0(1u64)  v3: u32 = load a1(1u64)  v4: bool = eq(v2, v3)  check s0(v4, 0u64, 0u64)  jump b2
            b2 continue: jump b1  b3 merge: return"
        );
        let text = source(
            "group 4 1 1",
            "array a0 u32 shared  array a1 u32 shared",
            &body,
        );
        Kernel::parse(&text)
            .unwrap()
            .emit()
            .matches("barrier(")
            .count()
    };
    assert_eq!(
        (
            barriers(""),
            barriers(
                "v0: u32 = load a0(0u64)  check s0(false, 0u64, 0u64)  v1: u64 = cast(v0)  check s0(false, v1, v1)"
            )
        ),
        (2, 3)
    );
}

#[test]
fn names_cannot_become_code() {
    let text = source("", "", "b0: write p0(1u32) return")
        .replace("\"out\"", "\"x); /* é \\u{a}#if\"")
        .replace("\"k\"", "\"local\"");
    let c = Kernel::parse(&text).unwrap().emit();
    assert!(
        c.contains("kernel void k_local(") && c.contains(" p0_x__________if,"),
        "{c}"
    );
}
