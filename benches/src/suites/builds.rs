//! Building a program for the first time, and again.

use std::cell::Cell;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};
use std::{env, fs, process};

use anyhow::{Context as _, Result, ensure};
use clastic::{Buffer, Context, Device, Kernel, Launch, Program, Queue};

use crate::case::{Case, Harness, Unit, require_equal};
use crate::raw;

const ITEMS: usize = 64;
/// A hit is too quick to time alone.
const REPEATS: usize = 10;

/// Three kernels, of which `stamp` shows the salt that they were built with.
fn source(salt: u32) -> String {
    format!(
        "kernel void stamp(global uint *x) {{ x[get_global_id(0)] = {salt}u ^ get_global_id(0); }}
        kernel void saxpy(global float *y, global const float *x, float a, uint n) {{
            size_t i = get_global_id(0);
            if (i < n) y[i] += a * x[i];
        }}
        kernel void multiply(global float *c, global const float *a, global const float *b, uint n) {{
            size_t row = get_global_id(1), column = get_global_id(0);
            float sum = 0;
            for (uint k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
            c[row * n + column] = sum;
        }}"
    )
}

fn require_stamped(values: &[u32], salt: u32) -> Result<()> {
    require_equal(
        values,
        &Vec::from_iter((0..ITEMS as u32).map(|item| salt ^ item)),
    )
}

pub(super) fn run(device: &Device, harness: &mut dyn Harness) -> Result<()> {
    let folder = env::temp_dir().join(format!("clastic-builds-{}", process::id()));
    fs::create_dir(&folder)?;
    let outcome = Builds::new(device, &folder).and_then(|builds| builds.measure(harness));
    fs::remove_dir_all(&folder)?;
    outcome
}

/// Each contender goes from source text to a kernel, and keeps the last one with its salt.
struct Builds<'a> {
    context: Context,
    raw: raw::Context,
    folder: &'a Path,
}

impl<'a> Builds<'a> {
    fn new(device: &Device, folder: &'a Path) -> Result<Self> {
        Ok(Self {
            context: Context::new(device)?,
            raw: raw::Context::new(device)?,
            folder,
        })
    }

    fn measure(&self, harness: &mut dyn Harness) -> Result<()> {
        // Drivers keep their own caches between runs, so a cold build needs a source that none has seen.
        let last = Cell::new(SystemTime::now().duration_since(UNIX_EPOCH)?.as_micros() as u32);
        let fresh = || last.replace(last.get().wrapping_add(1));

        let mut cold = Case::new("first build of a program", Unit::Operations(1));
        for (name, cache) in [
            ("Clastic", None),
            ("cache off", Some(false)),
            ("cache forced", Some(true)),
        ] {
            let build = move |built: &mut _| self.build(built, fresh(), cache);
            cold.add(name, None, build, |built| self.verify(built, false));
        }
        cold.add(
            "raw",
            None,
            |built| self.build_raw(built, fresh()),
            |built| self.verify_raw(built),
        );
        harness.measure(cold)?;

        let salt = fresh();
        self.build(&mut None, salt, Some(true))?;
        let mut warm = Case::new(
            "same build again: cache hit, or the driver's warm build",
            Unit::Operations(REPEATS),
        );
        for (name, cache) in [("Clastic", true), ("cache off", false)] {
            let build = move |built: &mut _| {
                (0..REPEATS).try_for_each(|_| self.build(built, salt, Some(cache)))
            };
            warm.add(name, None, build, move |built| self.verify(built, cache));
        }
        let build = |built: &mut _| (0..REPEATS).try_for_each(|_| self.build_raw(built, salt));
        warm.add("raw", None, build, |built| self.verify_raw(built));
        harness.measure(warm)
    }

    fn build(
        &self,
        built: &mut Option<(Kernel, u32)>,
        salt: u32,
        cache: Option<bool>,
    ) -> Result<()> {
        let mut builder = Program::builder(&self.context)
            .source(source(salt))
            .cache_dir(self.folder);
        if let Some(enabled) = cache {
            builder = builder.cache(enabled);
        }
        *built = Some((builder.build()?.kernel("stamp")?, salt));
        Ok(())
    }

    fn build_raw(&self, built: &mut Option<(raw::Kernel, u32)>, salt: u32) -> Result<()> {
        let program = self.raw.program(&source(salt), "")?;
        // SAFETY: no argument is set.
        *built = Some((unsafe { program.kernel("stamp", &[]) }?, salt));
        Ok(())
    }

    fn verify(&self, built: &Option<(Kernel, u32)>, is_hit: bool) -> Result<()> {
        let (kernel, salt) = built.as_ref().context("nothing was built")?;
        ensure!(
            kernel.program().is_from_cache() == is_hit,
            "expected a hit to be {is_hit}"
        );
        let queue = Queue::new(&self.context)?;
        let mut values = Buffer::<u32>::zeros(&queue, ITEMS)?;
        // SAFETY: there is an element for each item.
        unsafe { queue.launch(kernel, ITEMS, (&mut values,)) }?;
        require_stamped(&queue.read_vec(&values)?, *salt)
    }

    fn verify_raw(&self, built: &Option<(raw::Kernel, u32)>) -> Result<()> {
        let (kernel, salt) = built.as_ref().context("nothing was built")?;
        let (queue, values) = (self.raw.queue()?, self.raw.buffer(&[0u32; ITEMS])?);
        // SAFETY: the one parameter takes a buffer, which has an element for each item and outlives the read.
        unsafe {
            kernel.set(0, &values)?;
            queue.launch(kernel, [ITEMS], None)?;
        }
        require_stamped(&queue.read(&values)?, *salt)
    }
}
