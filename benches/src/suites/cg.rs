//! Conjugate gradients on Poisson's equation. Clastic's solver is that of the `cg` example.
//!
//! Every solver keeps its scalars on the device, and looks at the residual equally seldom. A round is one whole solve.

mod by_hand;
#[path = "../../../crates/clastic-facade/examples/cg/matrix.rs"]
mod matrix;
#[path = "../../../crates/clastic-facade/examples/cg/solver.rs"]
mod solver;
#[cfg(feature = "peers")]
mod with_ocl;
#[cfg(feature = "peers")]
mod with_opencl3;

use anyhow::{Result, ensure};
use clastic::{Context, Device, Queue};
use matrix::{Matrix, squared_length};
use solver::{CHECK_EVERY, Solver};

use crate::case::{Case, Harness, Unit};

const TOLERANCE: f64 = 1e-5;
const MOST_ITERATIONS: u32 = 10_000;

/// The group size of the OpenCL C kernels.
const GROUP: usize = 256;

struct Problem {
    a: Matrix,
    b: Vec<f64>,
    /// The squared length of a residual that is small enough.
    goal: f64,
    /// The groups that a dot product is split into.
    groups: usize,
}

impl Problem {
    /// The rows, rounded up to whole groups.
    fn items(&self) -> usize {
        self.a.rows().next_multiple_of(GROUP)
    }

    fn verify(&self, x: &[f64]) -> Result<()> {
        let residual = self.a.residual(x, &self.b);
        ensure!(
            residual <= 1.001 * TOLERANCE,
            "the residual is {residual:e}"
        );
        Ok(())
    }
}

pub(super) fn run(device: &Device, harness: &mut dyn Harness) -> Result<()> {
    for (unknowns, side) in [("10,000", 100), ("1,000,000", 1000)] {
        let a = Matrix::poisson(side);
        let b = a.right_hand_side();
        let groups = a
            .rows()
            .div_ceil(GROUP)
            .min(8 * device.max_compute_units()? as usize);
        let problem = &Problem {
            goal: TOLERANCE * TOLERANCE * squared_length(&b),
            groups,
            a,
            b,
        };

        let queue = Queue::new(&Context::new(device)?)?;
        let mut solver = Solver::new(&queue, &problem.a, &problem.b, TOLERANCE, MOST_ITERATIONS)?;
        let iterations = solver.solve(&queue)?;
        let mut case = Case::new(
            format!("{unknowns} unknowns, {iterations} iterations"),
            Unit::Operations(1),
        );
        case.add(
            "Clastic",
            solver,
            |solver| Ok(solver.solve(&queue).map(drop)?),
            |solver| problem.verify(&queue.read_vec(&solver.x)?),
        );
        #[cfg(feature = "peers")]
        {
            with_ocl::add(&mut case, device, problem)?;
            with_opencl3::add(&mut case, device, problem)?;
        }
        by_hand::add(&mut case, device, problem)?;
        harness.measure(case)?;
    }
    Ok(())
}
