//! Borrows of what rustc may promote to a constant. They must also compile on the oldest Rust.

use clastic::Result;

use crate::harness::agree;

#[clastic::kernels]
mod gpu {
    const TABLE: [u32; 3] = [1, 2, 3];

    macro_rules! lasting {
        ($value:expr) => {
            &$value
        };
    }

    fn lasting(n: u32) -> &'static u32 {
        match n % 5 {
            0 => &TABLE[0],
            1 => &[4, 5][1],
            2 => &(60 / 7 + 9 % 5),
            3 => lasting!(TABLE[2] / 2),
            _ => &[[6, 7], [8, 9]][1][0],
        }
    }

    #[kernel]
    pub fn borrows(out: &mut [u32; 6], x: &u32) {
        let (value, pair) = (*x, [*x, 3]);
        out[0] = *lasting(value);
        out[1] = x.max(&TABLE[1]) + x.min(&pair[1]) + x.max(&(value % 4));
        out[2] = match (value % 4, value / 4) {
            (a, b) if a > b => a,
            (_, b) => b,
        };
        out[3] = TABLE[..value as usize % 3].iter().sum();
        out[4] = (value as i32).cmp(&(-7 / -1)) as u32;
        out[5] = (value as f32).total_cmp(&(9.0 / 2.0)) as u32;
    }
}

#[test]
fn indices_and_divisions_can_be_borrowed() -> Result<()> {
    agree!(gpu::borrows, Vec::from_iter(0..20u32));
    Ok(())
}
