//! Elements that may be missing.

use clastic::prelude::*;

use crate::harness::{compare, pairs, run};

#[allow(clippy::unnecessary_literal_unwrap)]
#[clastic::kernels]
mod gpu {
    #[kernel]
    pub fn lookups(out: &mut [i32; 16], &[a, b]: &[u32; 2], data: &[i32]) {
        let (from, to) = (a.min(b) as usize, a.max(b) as usize);
        let (part, mut local) = (&data[from..to], [3, 1, 4, 1, 5]);
        out[0] = data.get(from.wrapping_sub(1)).copied().unwrap_or(-1);
        out[1] = *part.get(2).unwrap_or(&local[from % 5]);
        out[2] = part.first().cloned().unwrap_or(-2);
        out[3] = *part.last().unwrap_or(&-3);
        out[4] = (part.get(1).copied() == part.get(9).copied()).into();
        let none: Option<&i32> = None;
        out[5] = none.copied().unwrap_or(-4) + *none.unwrap_or(&8);
        local[from..to].fill(9);
        out[6] = local.get(to).copied().unwrap_or(-5);
        out[7] = *local.last().expect("an array of five has a last");
        for x in local {
            out[8] = out[8] * 10 + x;
        }
        out[9 + from..9 + to].fill(data[0]);
    }

    #[kernel]
    pub fn demand(out: &mut i32, at: &u32, data: &[i32]) {
        *out = *data.get(*at as usize).expect("no such entry");
    }
}

#[test]
fn a_missing_element_is_none_and_no_fault() -> Result<()> {
    let (data, inputs) = ([7, -2, 6, 11, 5], pairs(&[0, 1, 4, 5]));
    let found = run(&inputs, |queue, out, input| {
        let data = Buffer::from_slice(queue, &data)?;
        gpu::lookups::launch(queue, inputs.len(), (out, input, &data))
    })?;
    compare(
        &inputs,
        &found,
        |out, input| gpu::lookups(out, input, &data),
        |a, b| a == b,
    );
    Ok(())
}

#[test]
fn expect_faults_with_its_message() {
    let outcome = run(&[1], |queue, out, at| {
        gpu::demand::launch(queue, 1, (out, at, &Buffer::zeros(queue, 1)?))
    });
    assert!(outcome.unwrap_err().to_string().contains("no such entry"));
}
