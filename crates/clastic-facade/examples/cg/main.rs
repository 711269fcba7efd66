//! Conjugate gradients on the device: one graph, with the convergence loop inside it and no `unsafe`.
//!
//! `cargo run --release --example cg -- [MATRIX.mtx]`

#![forbid(unsafe_code)]

mod market;
mod matrix;
mod solver;

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context as _, Result, ensure};
use clap::Parser;
use clastic::{Context, Device, Queue};
use matrix::Matrix;
use solver::Solver;

/// Solves Ax = b by conjugate gradients in double precision, for a made-up b, and verifies the residual on the host.
#[derive(Parser)]
struct Options {
    /// A symmetric, positive-definite matrix in a Matrix Market file [default: Poisson's equation]
    file: Option<PathBuf>,
    /// The side of the Poisson problem's square grid
    #[arg(long, default_value_t = 256, conflicts_with = "file", value_parser = clap::value_parser!(u32).range(1..=8192))]
    side: u32,
    /// The residual to reach, relative to b
    #[arg(long, default_value_t = 1e-8)]
    tolerance: f64,
    /// Give up after about this many iterations
    #[arg(long, default_value_t = 100_000)]
    iterations: u32,
    /// Say which kernels were fused
    #[arg(long)]
    explain: bool,
}

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: &Options) -> Result<()> {
    let tolerance = options.tolerance;
    ensure!(
        tolerance > 0.0,
        "the tolerance is {tolerance}, and must be above zero"
    );
    let a = match &options.file {
        Some(path) => (fs::read(path).map_err(Into::into))
            .and_then(|file| market::parse(&file))
            .with_context(|| format!("cannot use {}", path.display()))?,
        None => Matrix::poisson(options.side),
    };
    let b = a.right_hand_side();
    let device = Device::best()?;
    let queue = Queue::new(&Context::new(&device)?)?;
    println!("Device    {}", device.name()?);
    println!(
        "Matrix    {} unknowns, {} entries",
        a.rows(),
        a.values.len()
    );

    // Rounding lets the solver's running residual drift from the true one, so it aims a little lower.
    let mut solver = Solver::new(&queue, &a, &b, 0.9 * tolerance, options.iterations)?;
    if options.explain {
        println!("{}", solver.plan.explain());
    }
    let start = Instant::now();
    let iterations = solver.solve(&queue)?;
    println!(
        "Time      {:.2?} for {iterations} iterations",
        start.elapsed()
    );

    let residual = a.residual(&queue.read_vec(&solver.x)?, &b);
    println!("Residual  {residual:.2e}, computed on the host");
    ensure!(
        residual <= tolerance,
        "the residual is not within {tolerance:e}: raise --iterations or --tolerance, and check that the matrix is positive definite"
    );
    Ok(())
}

#[test]
fn the_solution_is_the_known_one() -> Result<()> {
    let device = Device::best()?;
    if !device
        .double_fp_config()
        .is_ok_and(|config| config.raw() != 0)
    {
        println!("skipped: the device has no double precision");
        return Ok(());
    }
    let queue = Queue::new(&Context::new(&device)?)?;
    // A single unknown is solved exactly by the first iteration, and must survive the rest.
    for side in [1, 9] {
        let a = Matrix::poisson(side);
        let known: Vec<f64> = (1..=side * side).map(f64::from).collect();
        let mut solver = Solver::new(&queue, &a, &a.multiply(&known), 1e-12, 1000)?;
        assert!(solver.solve(&queue)? < 100);
        for (found, known) in queue.read_vec(&solver.x)?.iter().zip(known) {
            assert!((found - known).abs() < 1e-8, "{found} is not {known}");
        }
    }
    Ok(())
}
