#[clastic::kernels]
mod gpu {
    use clastic::lang::*;

    #[kernel]
    fn no_group(y: &mut u32) {
        *y = share(*y)[0];
    }

    #[kernel(group = [8])]
    fn in_a_divergent_branch(y: &mut u32) {
        if local_id(0) < 4 {
            *y = share(*y)[0];
        }
    }

    fn first(x: u32) -> u32 {
        share(x)[0]
    }

    #[kernel(group = [8])]
    fn in_a_divergent_loop(y: &mut u32) {
        for _ in 0..*y {
            *y += first(1);
        }
    }

    #[kernel(group = [8])]
    fn after_a_divergent_return(y: &mut u32) {
        if !in_range() {
            return;
        }
        *y = share(*y)[0];
    }

    #[kernel(group = [8])]
    fn kept_for_the_next_round(y: &mut u32) {
        let mut previous = share(0);
        for round in 0..4 {
            let current = share(round);
            *y += previous[0];
            previous = current;
        }
    }

    #[kernel(group = [8])]
    fn copied_and_overwritten(y: &mut u32) {
        let mut current = share(0);
        let old = current;
        current = share(1);
        *y = old[0] + current[0];
    }
}

fn main() {}
