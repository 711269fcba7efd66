//! The Rust side. `by_hand.cl` has each kernel's twin.

pub(super) use rust::*;

#[clastic::kernels]
mod rust {
    use clastic::lang::*;

    const TILE: usize = 16;

    #[kernel]
    pub fn saxpy(y: &mut f32, x: &f32, a: f32) {
        *y += a * *x;
    }

    #[kernel]
    pub fn stencil(out: &mut f32, grid: &[f32]) {
        let (x, y) = (global_id(0), global_id(1));
        let (width, height) = (global_size(0), global_size(1));
        let at = y * width + x;
        *out = if x > 0 && y > 0 && x + 1 < width && y + 1 < height {
            0.2 * (grid[at] + grid[at - 1] + grid[at + 1] + grid[at - width] + grid[at + width])
        } else {
            grid[at]
        };
    }

    #[kernel]
    pub fn naive_product(c: &mut f32, a: &[f32], b: &[f32]) {
        let n = global_size(0);
        let (column, row) = (global_id(0), global_id(1));
        let mut sum = 0.0f32;
        for k in 0..n {
            sum = a[row * n + k].mul_add(b[k * n + column], sum);
        }
        *c = sum;
    }

    #[kernel(group = [16, 16])]
    pub fn tiled_product(c: &mut f32, a: &[f32], b: &[f32]) {
        let n = global_size(0);
        let (column, row) = (global_id(0), global_id(1));
        let (x, y) = (local_id(0), local_id(1));
        let mut sum = 0.0f32;
        for tile in 0..n / TILE {
            let left = share(a[row * n + tile * TILE + x]);
            let right = share(b[(tile * TILE + y) * n + column]);
            for k in 0..TILE {
                sum = left[y * TILE + k].mul_add(right[k * TILE + x], sum);
            }
        }
        *c = sum;
    }

    /// The strength of the pull on each body. A body is a position and a mass.
    #[kernel]
    pub fn n_body(pull: &mut f32, own: &Float4, bodies: &[Float4]) {
        let (mut x, mut y, mut z) = (0.0f32, 0.0f32, 0.0f32);
        for other in bodies {
            let (dx, dy, dz) = (other[0] - own[0], other[1] - own[1], other[2] - own[2]);
            let squared = dx.mul_add(dx, dy.mul_add(dy, dz.mul_add(dz, 0.01)));
            let scale = other[3] / (squared * squared.sqrt());
            x = dx.mul_add(scale, x);
            y = dy.mul_add(scale, y);
            z = dz.mul_add(scale, z);
        }
        *pull = (x * x + y * y + z * z).sqrt();
    }

    #[kernel]
    pub fn sparse_product(y: &mut f32, starts: &[u32], columns: &[u32], values: &[f32], x: &[f32]) {
        let mut sum = 0.0;
        for entry in starts[index()]..starts[index() + 1] {
            sum += values[entry as usize] * x[columns[entry as usize] as usize];
        }
        *y = sum;
    }

    #[kernel]
    pub fn total(sum: &mut Sum<f32>, x: &f32) {
        sum.add(*x);
    }
}
