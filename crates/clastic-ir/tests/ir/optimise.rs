//! One transformation each.

use clastic_ir::Kernel;
use expect_test::{Expect, expect};

use crate::{kernel, source};

#[track_caller]
fn check(kernel: &Kernel, expected: Expect) {
    let text = kernel.optimise().to_string();
    expected.assert_eq(
        text.split_once("{\n")
            .unwrap()
            .1
            .strip_suffix("}\n")
            .unwrap(),
    );
}

#[test]
fn constants_fold_as_rust_computes_them() {
    let body = "b0: v0: u8 = add(200u8, 100u8)  v1: u32 = cast(v0)  v2: u32 = shl(v1, 33i8)  v3: u32 = cast(-1.5f32)
        v4: u32 = or(v2, v3)  write p0(v4)  return";
    check(
        &kernel(body),
        expect![[r#"
        b0:
            write p0(88u32)
            return
    "#]],
    );
}

#[test]
fn floats_that_devices_may_disagree_on_do_not_fold() {
    let body = "b0: v0: f32 = exp(1f32)  v1: f32 = add(v0, 0f32)  v2: u32 = bitcast(v1)  write p0(v2)  return";
    check(
        &kernel(body),
        expect![[r#"
        b0:
            v0: f32 = exp(1.0f32)
            v1: f32 = add(v0, 0.0f32)
            v2: u32 = bitcast(v1)
            write p0(v2)
            return
    "#]],
    );
}

#[test]
fn a_value_is_computed_once() {
    let body =
        "b0: v0: u32 = read p2  v1: u32 = mul(v0, 3u32)  v2: u32 = read p2  v3: u32 = mul(3u32, v2)
        v4: u32 = add(v1, v3)  write p0(v4)  return";
    check(
        &kernel(body),
        expect![[r#"
        b0:
            v0: u32 = read p2
            v1: u32 = mul(v0, 3u32)
            v2: u32 = add(v1, v1)
            write p0(v2)
            return
    "#]],
    );
}

#[test]
fn dead_code_goes_and_its_check_stays() {
    let body =
        "b0: v0: u64 = index  v1: u64 = length p1  v2: bool = lt(v0, v1)  check s0(v2, v0, v1)
        v3: u32 = load p1(v0)  v4: u32 = add(v3, 1u32)  return";
    check(
        &kernel(body),
        expect![[r#"
        b0:
            v0: u64 = index
            v1: u64 = length p1
            v2: bool = lt(v0, v1)
            check s0(v2, v0, v1)
            return
    "#]],
    );
}

#[test]
fn a_branch_on_a_constant_goes_with_its_merge() {
    let body = "b0: v0: bool = lt(2u8, 1u8)  if v0 then b1 else b2 merge b3  b1: jump b3(1u32)  b2: jump b3(2u32)
        b3(v1: u32) merge: write p0(v1)  return";
    check(
        &kernel(body),
        expect![[r#"
        b0:
            write p0(2u32)
            return
    "#]],
    );
}

#[test]
fn unmarked_blocks_merge_and_marked_ones_stay() {
    let body = "b0: jump b1(0u32)  b1(v0: u32): loop b2(v0) continue b6 merge b7  b2(v1: u32): jump b3
        b3: v2: u32 = read p2  v3: bool = lt(v1, v2)  if v3 then b4 else b5  b4: jump b6  b5: jump b7(v1)
        b6 continue: v4: u32 = add(v1, 2u32)  jump b2(v4)  b7(v5: u32) merge: jump b8  b8: write p0(v5)  return";
    check(
        &kernel(body),
        expect![[r#"
        b0:
            loop b1(0u32) continue b4 merge b5
        b1(v0: u32):
            v1: u32 = read p2
            v2: bool = lt(v0, v1)
            if v2 then b2 else b3
        b2:
            jump b4
        b3:
            jump b5(v0)
        b4 continue:
            v3: u32 = add(v0, 2u32)
            jump b1(v3)
        b5(v4: u32) merge:
            write p0(v4)
            return
    "#]],
    );
}

#[test]
fn a_helper_is_inlined() {
    let text = source("", "", "b0(v0: u32): v1: u32 = mul(v0, v0)  return(v1, v0)")
        + "fn f1 \"k\" { b0: v0: u32 = read p2  call f0(v0) then b1
            b1(v1: u32, v2: u32): call f0(3u32) then b2  b2(v3: u32, v4: u32): v5: u32 = add(v1, v3)  write p0(v5)  return }";
    check(
        &Kernel::parse(&text).unwrap(),
        expect![[r#"
        b0:
            v0: u32 = read p2
            v1: u32 = mul(v0, v0)
            v2: u32 = add(v1, 9u32)
            write p0(v2)
            return
    "#]],
    );
}

#[test]
fn an_own_element_is_read_once_and_written_once() {
    let kernel = kernel(
        "b0: v0: u32 = read p0  v1: u32 = add(v0, 1u32)  write p0(v1)  v2: u32 = read p0  v3: u32 = mul(v2, 5u32)
        write p0(v3)  return",
    );
    assert!(!kernel.overwrites(0));
    check(
        &kernel,
        expect![[r#"
        b0:
            v0: u32 = read p0
            v1: u32 = add(v0, 1u32)
            v2: u32 = mul(v1, 5u32)
            write p0(v2)
            return
    "#]],
    );
}

#[test]
fn a_conditional_write_adds_no_read() {
    let kernel = kernel(
        "b0: v0: u32 = read p2  v1: bool = eq(v0, 0u32)  if v1 then b1 else b2 merge b3  b1: write p0(7u32)  jump b3
        b2: jump b3  b3 merge: return",
    );
    assert!(!kernel.overwrites(0));
    check(
        &kernel,
        expect![[r#"
            b0:
                v0: u32 = read p2
                v1: bool = eq(v0, 0u32)
                if v1 then b1 else b2 merge b3
            b1:
                write p0(7u32)
                jump b3
            b2:
                jump b3
            b3 merge:
                return
        "#]],
    );
}

#[test]
fn a_write_in_both_arms_overwrites() {
    let body = "b0: v0: u32 = read p2  v1: bool = eq(v0, 0u32)  if v1 then b1 else b2 merge b3  b1: write p0(7u32)  jump b3
        b2: write p0(v0)  jump b3  b3 merge: return";
    assert!(kernel(body).overwrites(0));
}
