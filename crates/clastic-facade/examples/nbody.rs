//! Two galaxies collide, simulated and drawn by kernels written in safe Rust.
//!
//! `cargo run --release --example nbody -- --bodies 8192 --output nbody.png`
#![forbid(unsafe_code)]

use std::f32::consts::TAU;
use std::path::PathBuf;

use anyhow::Context as _;
use clap::Parser;
use clastic::prelude::*;

#[clastic::kernels]
mod gpu {
    use clastic::lang::*;

    /// Keeps the force between close bodies finite.
    pub const SOFTENING: f32 = 0.06;
    const TILE: usize = 64;

    #[derive(Clone, Copy, Default, DeviceCopy)]
    #[repr(C)]
    pub struct Body {
        pub at: Float2,
        pub mass: f32,
        pub galaxy: u32,
    }

    fn square(v: Float2) -> f32 {
        v.x * v.x + v.y * v.y
    }

    fn inverse_distance(apart: Float2) -> f32 {
        (square(apart) + SOFTENING * SOFTENING).sqrt().recip()
    }

    /// Each group loads a tile of bodies once, and all its items are pulled by them.
    #[kernel(group = [TILE])]
    pub fn kick(velocity: &mut Float2, own: &Body, all: &[Body], dt: f32) {
        let mut pull = Float2::splat(0.0);
        for start in (0..all.len()).step_by(TILE) {
            let at = start + local_id(0);
            let tile = share(if at < all.len() {
                all[at]
            } else {
                Body::default()
            });
            for other in tile.iter() {
                let apart = other.at - own.at;
                pull += apart * (other.mass * inverse_distance(apart).powi(3));
            }
        }
        *velocity += pull * dt;
    }

    #[kernel]
    pub fn drift(body: &mut Body, velocity: &Float2, dt: f32) {
        body.at += *velocity * dt;
    }

    #[kernel]
    pub fn energy(total: &mut Sum<f32>, velocity: &Float2, own: &Body, all: &[Body]) {
        let mut potential = 0.0;
        for (at, other) in all.iter().enumerate() {
            if at != index() {
                potential -= other.mass * inverse_distance(other.at - own.at);
            }
        }
        total.add(0.5 * own.mass * (square(*velocity) + potential));
    }

    /// Adds each body's glow to its galaxy's layer of the picture.
    #[kernel]
    pub fn splat(light: &[Atomic<f32>], body: &Body, side: i32, radius: f32) {
        let centre = (body.at / radius + Float2::splat(1.0)) * (side as f32 / 2.0);
        for dy in -3..=3 {
            for dx in -3..=3 {
                let (x, y) = (centre.x as i32 + dx, centre.y as i32 + dy);
                if (0..side).contains(&x) && (0..side).contains(&y) {
                    let off = Float2::new(x as f32 + 0.5, y as f32 + 0.5) - centre;
                    let pixel = (y * side + x) as usize;
                    light[2 * pixel + body.galaxy as usize].fetch_add((-0.6 * square(off)).exp());
                }
            }
        }
    }

    const COLOURS: [Float3; 2] = [Float3::new(1.0, 0.55, 0.2), Float3::new(0.25, 0.55, 1.0)];

    #[kernel]
    pub fn expose(pixel: &mut [u8; 3], light: &[f32; 2], exposure: f32) {
        let colour = (COLOURS[0] * light[0] + COLOURS[1] * light[1]) * exposure;
        for (channel, value) in pixel.iter_mut().zip(colour.to_array()) {
            *channel = (255.0 * (1.0 - (-value).exp()).sqrt()) as u8;
        }
    }
}

/// Simulates two galaxies that collide, and draws the result.
#[derive(Parser)]
struct Options {
    /// The number of bodies.
    #[arg(long, default_value_t = 2048, value_parser = clap::value_parser!(u32).range(4..))]
    bodies: u32,
    /// The number of time steps.
    #[arg(long, default_value_t = 500)]
    steps: u32,
    /// The picture to write.
    #[arg(long, default_value = "nbody.png")]
    output: PathBuf,
}

const DT: f32 = 0.015;
const SIDE: usize = 800;
/// Half the width of the picture, in the simulation's units.
const RADIUS: f32 = 4.5;

/// A heavy core and a light disc on circular orbits, laid out like the seeds of a sunflower.
fn galaxy(
    galaxy: u32,
    count: u32,
    centre: Float2,
    velocity: Float2,
) -> impl Iterator<Item = (gpu::Body, Float2)> {
    const DISC_MASS: f32 = 0.05;
    let core = gpu::Body {
        at: centre,
        mass: 1.0,
        galaxy,
    };
    let stars = (1..count).map(move |n| {
        let inside = n as f32 / count as f32;
        let radius = 0.15 + 0.8 * inside.powf(0.7);
        let (sin, cos) = (TAU * (f64::from(n) * 0.381_966_011_25).fract() as f32).sin_cos();
        let softened = radius.hypot(gpu::SOFTENING);
        let speed = radius * ((core.mass + DISC_MASS * inside) / softened.powi(3)).sqrt();
        let star = gpu::Body {
            at: centre + Float2::new(cos, sin) * radius,
            mass: DISC_MASS / count as f32,
            galaxy,
        };
        (star, velocity + Float2::new(-sin, cos) * speed)
    });
    [(core, velocity)].into_iter().chain(stars)
}

fn main() -> anyhow::Result<()> {
    let options = Options::parse();
    let queue = Queue::new(&Context::new(&Device::best()?)?)?;

    let (half, centre, velocity) = (
        options.bodies / 2,
        Float2::new(2.0, -0.6),
        Float2::new(-0.2, 0.4),
    );
    let first = galaxy(0, half, centre, velocity);
    let (bodies, velocities): (Vec<_>, Vec<_>) = first
        .chain(galaxy(1, options.bodies - half, -centre, -velocity))
        .unzip();
    let n = bodies.len();
    let mut bodies = Buffer::from_slice(&queue, &bodies)?;
    let mut velocities = Buffer::from_slice(&queue, &velocities)?;
    let mut energies = Buffer::zeros(&queue, 2)?;

    gpu::energy::launch(
        &queue,
        n,
        (&mut energies.slice_mut(..1)?, &velocities, &bodies, &bodies),
    )?;
    for _ in 0..options.steps {
        gpu::drift::launch(&queue, n, (&mut bodies, &velocities, &(DT / 2.0)))?;
        gpu::kick::launch(&queue, n, (&mut velocities, &bodies, &bodies, &DT))?;
        gpu::drift::launch(&queue, n, (&mut bodies, &velocities, &(DT / 2.0)))?;
    }
    gpu::energy::launch(
        &queue,
        n,
        (&mut energies.slice_mut(1..)?, &velocities, &bodies, &bodies),
    )?;

    let mut light = Buffer::zeros(&queue, 2 * SIDE * SIDE)?;
    let mut pixels = Buffer::zeros(&queue, SIDE * SIDE)?;
    gpu::splat::launch(&queue, n, (&mut light, &bodies, &(SIDE as i32), &RADIUS))?;
    gpu::expose::launch(
        &queue,
        [SIDE, SIDE],
        (&mut pixels, &light.cast()?, &(3000.0 / n as f32)),
    )?;

    let (pixels, side) = (queue.read_vec(&pixels)?, SIDE as u32);
    image::save_buffer(
        &options.output,
        pixels.as_flattened(),
        side,
        side,
        image::ColorType::Rgb8,
    )
    .with_context(|| format!("cannot write {}", options.output.display()))?;
    let energies = queue.read_vec(&energies)?;
    println!(
        "{n} bodies, {} steps on {}",
        options.steps,
        queue.device().name()?
    );
    println!(
        "energy: {:.5} before, {:.5} after",
        energies[0], energies[1]
    );
    println!("wrote {}", options.output.display());
    Ok(())
}
