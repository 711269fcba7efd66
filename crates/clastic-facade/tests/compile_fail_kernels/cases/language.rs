fn outside(x: u32) -> u32 {
    x
}

const OUTSIDE: u32 = 1;

#[derive(Clone, Copy)]
struct Outside(u32);

#[clastic::kernels]
mod gpu {
    use super::{OUTSIDE, Outside, outside};
    use clastic::lang::*;

    fn even(n: u32) -> bool {
        n == 0 || odd(n - 1)
    }

    fn odd(n: u32) -> bool {
        n != 0 && even(n - 1)
    }

    #[kernel]
    fn recursion(y: &mut u32) {
        *y = even(*y) as u32;
    }

    #[kernel]
    fn closure(y: &mut u32, x: &[u32]) {
        *y = x.iter().map(|x| x + 1).sum();
    }

    #[kernel]
    fn iterator(y: &mut u32, x: &[u32]) {
        *y = x.iter().sum();
    }

    #[kernel]
    fn unknown_call(y: &mut u32) {
        *y = outside(*y);
    }

    #[kernel]
    fn unknown_constant(y: &mut u32) {
        if let OUTSIDE = *y {
            *y = 0;
        }
    }

    #[kernel]
    fn unknown_type(y: &mut u32) {
        let x: Outside = Outside(1);
        *y = x.0;
    }

    #[kernel]
    fn unknown_method(y: &mut u32) {
        *y = y.ilog(3);
    }

    #[kernel]
    fn unknown_macro(y: &u32) {
        println!("{y}");
    }

    #[kernel]
    fn too_wide(y: &mut u64) {
        *y = (*y as u128 >> 1) as u64;
    }

    fn first<T: Copy>(all: &[T]) -> T {
        all[0]
    }

    #[kernel]
    fn generic(y: &mut u32, x: &[u32]) {
        *y = first(x);
    }

    enum Side {
        Left,
    }

    #[kernel]
    fn enumeration(_: &mut u32) {
        let _side: Side = Side::Left;
    }

    #[kernel]
    fn chosen_reference(y: &mut u32, a: &[u32], b: &[u32]) {
        let x = if *y > 0 { a } else { b };
        *y = x[0];
    }

    #[kernel]
    fn moved_reference(y: &mut u32, mut x: &[u32]) {
        while !x.is_empty() {
            *y += x[0];
            x = &x[1..];
        }
    }

    #[kernel]
    fn conditional(y: &mut u32) {
        #[cfg(any())]
        {
            *y = 1;
        }
        *y += 1;
    }

    #[kernel]
    fn fourth_dimension(y: &mut u32) {
        *y = global_id(3) as u32;
    }

    #[kernel]
    fn huge_array(y: &mut u32) {
        let all = [0; 1 << 20];
        *y = all[*y as usize];
    }

    #[kernel]
    fn too_much_private_memory(y: &mut u32) {
        let all = [0; 5000];
        *y = all[*y as usize];
    }
}

fn main() {}
