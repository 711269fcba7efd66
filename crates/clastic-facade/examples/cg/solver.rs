//! Conjugate gradients as one graph. Each step is its own kernel, and fusion joins them.

use clastic::Node;
use clastic::prelude::*;

use super::matrix::{Matrix, squared_length};

/// Iterations between looks at the residual, each of which stalls the device. It must be even.
pub const CHECK_EVERY: u32 = 16;

#[clastic::kernels]
mod gpu {
    use clastic::lang::*;

    /// An exact solution makes both terms zero, and the iterations up to the next check must then change nothing.
    fn ratio(above: f64, below: f64) -> f64 {
        if below == 0.0 { 0.0 } else { above / below }
    }

    #[kernel]
    pub fn multiply(q: &mut f64, starts: &[u32], columns: &[u32], values: &[f64], p: &[f64]) {
        let mut sum = 0.0;
        for entry in starts[index()]..starts[index() + 1] {
            sum += values[entry as usize] * p[columns[entry as usize] as usize];
        }
        *q = sum;
    }

    #[kernel]
    pub fn dot(total: &mut Sum<f64>, a: &f64, b: &f64) {
        total.add(*a * *b);
    }

    #[kernel]
    pub fn advance(y: &mut f64, x: &f64, sign: f64, above: f64, below: f64) {
        *y += sign * ratio(above, below) * *x;
    }

    #[kernel]
    pub fn turn(p: &mut f64, r: &f64, above: f64, below: f64) {
        *p = *r + ratio(above, below) * *p;
    }

    #[kernel]
    pub fn check(done: &mut u32, rr: f64, goal: f64) {
        *done = (rr <= goal || rr.is_nan()) as u32;
    }
}

/// Solves `Ax = b` for a symmetric, positive-definite `A`.
pub struct Solver {
    pub plan: Plan,
    pub x: Buffer<f64>,
    main_loop: Node,
}

impl Solver {
    /// Plans a solve that ends at a relative residual of `tolerance`, or after about `most` iterations.
    pub fn new(queue: &Queue, a: &Matrix, b: &[f64], tolerance: f64, most: u32) -> Result<Self> {
        let n = a.rows();
        let goal = tolerance * tolerance * squared_length(b);
        let starts = Buffer::from_slice(queue, &a.starts)?;
        let columns = Buffer::from_slice(queue, &a.columns)?;
        let values = Buffer::from_slice(queue, &a.values)?;
        let b = Buffer::from_slice(queue, b)?;
        let zeros = |length| Buffer::<f64>::zeros(queue, length);
        let (mut x, mut r, mut p, mut q) = (zeros(n)?, zeros(n)?, zeros(n)?, zeros(n)?);
        let (mut pq, mut rr, mut next_rr) = (zeros(1)?, zeros(1)?, zeros(1)?);
        let mut done = Buffer::<u32>::zeros(queue, 1)?;

        let mut graph = Graph::new(queue.context());
        graph.fill(&mut x, 0.0)?;
        graph.copy(&b, &mut r)?;
        graph.copy(&b, &mut p)?;
        gpu::dot::launch(&graph, n, (&mut rr, &r, &r))?;
        let main_loop = graph.repeat(most.div_ceil(CHECK_EVERY) as usize, |body| {
            for _ in 0..CHECK_EVERY {
                gpu::multiply::launch(body, n, (&mut q, &starts, &columns, &values, &p))?;
                gpu::dot::launch(body, n, (&mut pq, &p, &q))?;
                gpu::advance::launch(body, n, (&mut x, &p, &1.0, &rr, &pq))?;
                gpu::advance::launch(body, n, (&mut r, &q, &-1.0, &rr, &pq))?;
                gpu::dot::launch(body, n, (&mut next_rr, &r, &r))?;
                gpu::turn::launch(body, n, (&mut p, &r, &next_rr, &rr))?;
                std::mem::swap(&mut rr, &mut next_rr);
            }
            gpu::check::launch(body, 1, (&mut done, &rr, &goal))?;
            body.break_if(&done)
        })?;
        Ok(Self {
            plan: graph.instantiate()?,
            x,
            main_loop,
        })
    }

    /// Solves from a guess of zero, and returns the number of iterations.
    pub fn solve(&mut self, queue: &Queue) -> Result<u32> {
        self.plan.run(queue)?;
        Ok(self.plan.iterations(self.main_loop)? as u32 * CHECK_EVERY)
    }
}
