//! Literals get the types that rustc gives them, and names mean what they mean to rustc.

use clastic::prelude::*;

use crate::harness::{agree, has_f64, queue, run};

#[clastic::kernels]
mod gpu {
    #[kernel]
    #[expect(
        clippy::unnecessary_cast,
        reason = "the cast gives the literal its type"
    )]
    pub fn integers(out: &mut [u64; 9], input: &u8) {
        let falls_back = !0;
        let from_a_later_use = !0;
        let mut from_an_element = [!0; 2];
        from_an_element[1] = *input;
        let (shifted, by) = (1_u64, 40);
        let index = 1;
        let mut from_a_branch = None;
        if *input > 3 {
            from_a_branch = Some(!0_u16);
        }
        *out = [
            falls_back as u64,
            from_a_later_use as u64 + u64::from(*input & from_a_later_use),
            from_an_element[0] as u64,
            shifted << by,
            !index as u64 ^ u64::from(from_an_element[index]),
            0xff_ffff_ffff_u64 ^ !0 as u32 as u64,
            (!0 >> 1) as u64,
            from_a_branch.unwrap_or(!1).into(),
            (2 * input + 1).into(),
        ];
    }

    #[kernel]
    pub fn floats(out: &mut [u64; 3], input: &f32) {
        let (falls_back, narrowed) = (0.1, 0.1);
        // Halfway between two `f32` if it is rounded to `f64` first, and just above that in truth.
        #[allow(clippy::excessive_precision)]
        let above_a_tie = 1.000_000_059_604_644_775_390_625_01_f32;
        *out = [
            (falls_back * if *input > 0.5 { 1e18 } else { 1e17 }) as u64,
            (narrowed * 1e18 + input.abs()) as u64,
            above_a_tie.to_bits().into(),
        ];
    }

    /// Every name is a word of OpenCL C.
    #[kernel]
    pub fn kernel(global: &mut u32, half: &u32, local: u32, float4: &[u32], r#if: u32) {
        let (barrier, größe) = (*half + local, float4[0]);
        *global = barrier * größe + r#if;
    }

    #[cfg(test)]
    #[kernel]
    pub fn configured(out: &mut u32) {
        *out = 1;
    }

    #[cfg(not(test))]
    #[kernel]
    pub fn configured(out: &mut u32) {
        *out = unknown();
    }

    /// No kernel calls this, so it can be any Rust.
    pub fn host_only() -> String {
        (1..3).map(|n| n.to_string()).collect()
    }
}

#[test]
fn integer_literals_follow_their_uses_or_fall_back() -> Result<()> {
    agree!(gpu::integers, [0, 1, 100]);
    Ok(())
}

#[test]
fn float_literals_follow_their_uses_or_fall_back() -> Result<()> {
    if has_f64()? {
        agree!(gpu::floats, [0.0, 1.0]);
    } else {
        let error = run(&[0.0], |queue, out, input| {
            gpu::floats::launch(queue, 1, (out, input))
        })
        .unwrap_err();
        assert!(
            matches!(error, Error::Unsupported { .. }) && error.to_string().contains("`f64`"),
            "{error}"
        );
    }
    Ok(())
}

#[test]
fn names_that_c_reserves_are_ordinary() -> Result<()> {
    let found = run(&[5], |queue, out, input| {
        gpu::kernel::launch(queue, 1, (out, input, &2, input, &1))
    })?;
    assert_eq!(found, [36]);
    Ok(())
}

#[test]
fn a_module_may_hold_host_code_and_conditional_kernels() -> Result<()> {
    let queue = queue()?;
    let mut out = Buffer::zeros(&queue, 1)?;
    gpu::configured::launch(&queue, 1, (&mut out,))?;
    assert_eq!(
        (queue.read_vec(&out)?, gpu::host_only()),
        (vec![1], "12".into())
    );
    Ok(())
}

macro_rules! with_fragments {
    ($sum:expr, $negative:expr) => {
        #[clastic::kernels]
        mod fragments {
            #[kernel]
            pub fn scale(out: &mut [i32; 4], x: &i32) {
                let bare = $sum;
                let picked = match *x {
                    $negative..=9 => 1,
                    _ => 0,
                };
                *out = [$sum * *x, $negative.pow(2), bare, picked];
            }
        }
    };
}
with_fragments!(1 + 2, -3i32);

#[test]
fn a_macro_s_fragment_stays_one_operand_on_both_sides() -> Result<()> {
    let mut on_host = [0; 4];
    fragments::scale(&mut on_host, &5);
    assert_eq!(on_host, [15, 9, 3, 1]);
    agree!(fragments::scale, [5, -4]);
    Ok(())
}
