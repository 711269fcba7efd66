//! What is known about each driver, with the evidence. Nothing else tests a driver's name.
//!
//! A workaround that is harmless on every driver needs no entry, and stands where it applies.

use super::Device;
use crate::{DeviceType, Result};

/// How one device's driver differs from what Clastic assumes of an unknown one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Quirks {
    /// It takes a buffer's memory from the host's heap at the first use, and aborts if there is none.
    pub(crate) allocates_late: bool,
    /// It hands over a program's binary for next to nothing, so the cache is on by default.
    pub(crate) cheap_binaries: bool,
    /// It compiles a launch on a thread of its own, which crashes if the process ends meanwhile.
    pub(crate) compiles_late: bool,
    /// It reports twice the local memory that a kernel declares.
    pub doubles_local_memory: bool,
    /// A fill goes astray beyond the first 2³¹ patterns of its buffer.
    pub(crate) fills_count_in_ints: bool,
    /// It frees pinned memory only after all work, under a lock that some of that work needs.
    pub(crate) frees_pinned_memory_under_its_lock: bool,
    /// It repeats loads and loses swapped values across barriers, and miscompiles what follows a barrier in a branch.
    pub has_fragile_barriers: bool,
    /// Its sub-groups can be held at 32 items, and shuffle and vote in OpenCL C 1.2.
    pub holds_sub_groups: bool,
    /// Every map of an image starts at the same address, whichever part it shows.
    pub(crate) image_maps_share_memory: bool,
    /// Its linker forgets the signatures unless it is given `-cl-kernel-arg-info` again.
    pub(crate) link_forgets_signatures: bool,
    /// It cannot assemble its own description of a kernel that has no parameters.
    pub(crate) miscompiles_empty_signatures: bool,
    /// It takes an image or a sampler behind a typedef for a buffer.
    pub(crate) misses_typedefs_of_objects: bool,
    /// A limit on `constant` arguments that it reports and does not have.
    pub nominal_constant_args: Option<u32>,
    /// It cannot run all that its optimiser produces.
    pub optimiser_is_faulty: bool,
    /// It refuses a map for writing that ends where another of the same object starts.
    pub(crate) refuses_adjacent_maps: bool,
    /// It is a CPU that runs items as the lanes of a GPU, and cuts long loops short.
    pub runs_items_as_lanes: bool,
    /// Setting a pointer to shared virtual memory changes how other kernel objects read that argument.
    pub(crate) svm_pointers_leak_between_kernels: bool,
    /// Its OpenCL C can hold inline PTX, with which the 32 items of a warp exchange values.
    pub takes_ptx: bool,
    /// Its volatile loads and stores of aligned words are indivisible, and pass any cache that other groups do not see.
    pub volatile_is_atomic: bool,
    /// The nanoseconds in a unit of its profiling times, as a fraction, if that is not one.
    pub(crate) tick: Option<(u64, u64)>,
}

impl Device {
    /// What is known about its driver.
    #[doc(hidden)]
    pub fn quirks(&self) -> Result<Quirks> {
        let plain = Quirks::default();
        Ok(match &*self.platform()?.name()? {
            // Read in ROCm's `clr`, and not run.
            "AMD Accelerated Parallel Processing" => Quirks {
                // `CL_PROGRAM_BINARIES` is a `memcpy` in `cl_program.cpp`.
                cheap_binaries: true,
                // `Image::allocMapTarget` in `rocmemory.cpp` returns its one block, without an offset.
                image_maps_share_memory: true,
                // `maxConstantArgs_` is set in `rocdevice.cpp`, and only the query reads it.
                nominal_constant_args: Some(8),
                // `KernelParameters::set` keeps `rawPointer_` in the signature, which those objects share.
                svm_pointers_leak_between_kernels: true,
                ..plain
            },
            // Reported by OpenMM's developers, and not run: times on an M1 are 42 times too short, which is the tick of
            // `mach_absolute_time` on Apple's own processors.
            "Apple" if self.name()?.starts_with("Apple") => Quirks {
                tick: Some((125, 3)),
                ..plain
            },
            // Read in `compute-runtime`, and not run. The name's ending varies with the release.
            name if name.starts_with("Intel(R) OpenCL") => Quirks {
                // `maxConstantArgs` is set in `cl_device_caps.cpp`, and only the query reads it.
                nominal_constant_args: Some(8),
                // `MapOperationsHandler::isOverlapping` compares the new map's end with `>=`.
                refuses_adjacent_maps: true,
                ..plain
            },
            // Seen with driver 580.
            "NVIDIA CUDA" => Quirks {
                // The binary is the PTX that the build produced.
                cheap_binaries: true,
                // Patterns of 1, 2, 4 and 16 bytes end the context at 2, 4, 8 and 32 GiB, but not through a sub-buffer.
                fills_count_in_ints: true,
                // `clReleaseMemObject` spins, while a thread of the driver's and a write from a `Vec` wait for its lock.
                frees_pinned_memory_under_its_lock: true,
                // `ptxas` reports a syntax error. `program/parameterless.rs` has the details.
                miscompiles_empty_signatures: true,
                // `shfl.sync`, `vote.sync` and `bar.warp.sync` all run.
                takes_ptx: true,
                // PTX's memory model takes `ld.volatile` and `st.volatile` for relaxed accesses of the whole system.
                volatile_is_atomic: true,
                ..plain
            },
            // Seen with 21.10.
            "Oclgrind" => Quirks {
                // Its interpreter stops at instructions that it does not know.
                optimiser_is_faulty: true,
                ..plain
            },
            // Seen with 3.1. Asked for a binary, it first generates code for every kernel.
            "Portable Computing Language" => Quirks {
                // `pocl_driver_alloc_mem_obj` ignores a failed `malloc`, and an assertion follows.
                allocates_late: self.device_type()?.contains(DeviceType::CPU),
                // `pocl_pthread_prepare_kernel` runs LLVM, whose static objects `exit` destroys.
                compiles_late: true,
                // Seen with 7.1: `tryToRematerialize` clones any load that is not volatile.
                has_fragile_barriers: (self.driver_version()?.split('.').next())
                    .and_then(|major| major.parse().ok())
                    .is_none_or(|major: u32| major >= 7),
                // Seen with 7.1.
                holds_sub_groups: {
                    let extensions = self.extensions()?;
                    let has = |name: &&str| extensions.iter().any(|it| it == name);
                    [
                        "cl_intel_required_subgroup_size",
                        "cl_khr_subgroup_ballot",
                        "cl_khr_subgroup_shuffle",
                    ]
                    .iter()
                    .all(has)
                        && self.device_type()?.contains(DeviceType::CPU)
                },
                // The queries about arguments then fail.
                link_forgets_signatures: true,
                // It knows those types by their names alone, and the launch crashes or computes nonsense.
                misses_typedefs_of_objects: true,
                // A kernel with eleven runs.
                nominal_constant_args: Some(8),
                // They are the host's own instructions.
                volatile_is_atomic: self.device_type()?.contains(DeviceType::CPU)
                    && cfg!(target_pointer_width = "64"),
                ..plain
            },
            // Seen with rusticl 22.
            _ if self.name()?.starts_with("llvmpipe") => Quirks {
                // A kernel with 32,000 bytes reports 64,000, and runs.
                doubles_local_memory: self.driver_version()?.starts_with("22."),
                // An item silently stops after 65,535 rounds of its loops.
                runs_items_as_lanes: true,
                ..plain
            },
            _ => plain,
        })
    }
}
