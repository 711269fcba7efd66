//! CLBlast's matrix product on Clastic's buffers.

use std::error::Error;
use std::ffi::c_int;
use std::ptr;

use clastic::sys::{cl_command_queue, cl_event, cl_mem};
use clastic::{Queue, View, ViewMut};
use libloading::Library;

const NAME: &str = if cfg!(windows) {
    "clblast.dll"
} else if cfg!(target_vendor = "apple") {
    "libclblast.dylib"
} else {
    "libclblast.so.1"
};
const ROW_MAJOR: c_int = 101;
const NOT_TRANSPOSED: c_int = 111;

/// `CLBlastSgemm`: the layout, two transpositions, `m`, `n`, `k`, alpha, A, B, beta and C. Each matrix is a buffer, an
/// offset and the length of a row.
#[rustfmt::skip]
type Sgemm = unsafe extern "C" fn(
    c_int, c_int, c_int, usize, usize, usize,
    f32, cl_mem, usize, usize, cl_mem, usize, usize,
    f32, cl_mem, usize, usize,
    *mut cl_command_queue, *mut cl_event,
) -> c_int;

/// The library, loaded for good: it caches programs, which it must not release after the driver has shut down.
pub struct ClBlast(Sgemm);

impl ClBlast {
    /// Loads CLBlast, which must use the same OpenCL library as Clastic.
    pub fn load() -> Result<Self, Box<dyn Error>> {
        // SAFETY: this is the system's CLBlast, trusted as a linked library would be.
        let library = unsafe { Library::new(NAME) }.map_err(|error| {
            format!("cannot load {NAME} ({error}); on Debian, install `libclblast1`")
        })?;
        // SAFETY: the type is that of the function in `clblast_c.h`.
        let sgemm = *unsafe { library.get::<Sgemm>("CLBlastSgemm") }?;
        std::mem::forget(library);
        Ok(Self(sgemm))
    }

    /// Enqueues `c = a * b` for row-major matrices: `a` has `m` rows of `k`, and `b` has `k` rows of `n`.
    pub fn multiply(
        &self,
        queue: &Queue,
        [m, n, k]: [usize; 3],
        a: View<'_, f32>,
        b: View<'_, f32>,
        mut c: ViewMut<'_, f32>,
    ) -> Result<(), Box<dyn Error>> {
        let lengths = [a.len(), b.len(), c.len()];
        if lengths.map(Some) != [m.checked_mul(k), k.checked_mul(n), m.checked_mul(n)] {
            return Err(format!(
                "{lengths:?} elements are not matrices of {m}x{k}, {k}x{n} and {m}x{n}"
            )
            .into());
        }
        let status = queue.lend((&a, &b, &mut c), |mut queue, (a, b, c)| {
            // SAFETY: the handles are live, each matrix fills its view, and only `c` is written.
            unsafe {
                (self.0)(
                    ROW_MAJOR,
                    NOT_TRANSPOSED,
                    NOT_TRANSPOSED,
                    m,
                    n,
                    k,
                    1.0,
                    a.mem,
                    a.offset,
                    k,
                    b.mem,
                    b.offset,
                    n,
                    0.0,
                    c.mem,
                    c.offset,
                    n,
                    &mut queue,
                    ptr::null_mut(),
                )
            }
        })?;
        match status {
            0 => Ok(()),
            _ => Err(format!("CLBlastSgemm failed with status {status}").into()),
        }
    }
}

/// The same product on the host.
pub fn multiply_on_host([m, n, k]: [usize; 3], a: &[f32], b: &[f32]) -> Vec<f32> {
    (0..m * n)
        .map(|at| (0..k).map(|i| a[at / n * k + i] * b[i * n + at % n]).sum())
        .collect()
}
