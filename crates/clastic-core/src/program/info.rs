//! The queries about a program, and about its build for one device.

use super::handle::Origin;
use crate::driver::{Owned, kind};
use crate::info::{Need, Reply, Source, info};
use crate::{BuildStatus, Device, OclInfo, Program, ProgramBinaryType, Result, call, sys};

/// A program that may not have been built yet.
pub(super) struct RawProgram(pub Owned<kind::Program>);

pub(super) struct RawBuild<'a> {
    pub program: &'a RawProgram,
    pub device: &'a Device,
}

/// A program's build for one device, from [`Program::on`].
#[derive(Clone, Debug)]
pub struct ProgramOnDevice {
    program: Program,
    device: Device,
}

impl Program {
    /// The outcome of the build for one of its devices.
    pub fn on(&self, device: &Device) -> ProgramOnDevice {
        ProgramOnDevice {
            program: self.clone(),
            device: device.clone(),
        }
    }
}

impl ProgramOnDevice {
    /// The compiler's warnings and remarks. A program from the cache has those of its first build.
    pub fn build_log(&self) -> Result<String> {
        self.program.check_device(&self.device)?;
        let index = self
            .program
            .devices()
            .iter()
            .position(|device| *device == self.device);
        match (&self.program.0.origin, index) {
            (Origin::Cache { logs, .. }, Some(index)) => Ok(logs[index].clone()),
            _ => super::log::read(&RawBuild {
                program: &self.program.0.raw,
                device: &self.device,
            }),
        }
    }
}

impl OclInfo for Program {
    type Param = sys::cl_program_info;
}

impl OclInfo for ProgramOnDevice {
    type Param = sys::cl_program_build_info;
}

impl Source for RawProgram {
    fn ask(&self, query: u32, reply: Reply) -> Result<()> {
        let Reply {
            size,
            value,
            size_ret,
        } = reply;
        // SAFETY: `self` keeps the program alive, and a `Reply` is valid for one call. `get` never asks for the
        // binaries, whose reply holds pointers.
        unsafe { call!(clGetProgramInfo(self.0.raw(), query, size, value, size_ret)) }
    }
}

impl Source for RawBuild<'_> {
    fn ask(&self, query: u32, reply: Reply) -> Result<()> {
        let Reply {
            size,
            value,
            size_ret,
        } = reply;
        let (program, device) = (self.program.0.raw(), self.device.as_raw());
        // SAFETY: `self` keeps the program and the device alive, and a `Reply` is valid for one call.
        unsafe {
            call!(clGetProgramBuildInfo(
                program, device, query, size, value, size_ret
            ))
        }
    }
}

impl Source for Program {
    fn ask(&self, query: u32, reply: Reply) -> Result<()> {
        self.0.raw.ask(query, reply)
    }

    fn meet(&self, need: Need, what: &str) -> Result<()> {
        self.devices()
            .iter()
            .try_for_each(|device| device.meet(need, what))
    }
}

impl Source for ProgramOnDevice {
    fn ask(&self, query: u32, reply: Reply) -> Result<()> {
        self.program.check_device(&self.device)?;
        RawBuild {
            program: &self.program.0.raw,
            device: &self.device,
        }
        .ask(query, reply)
    }

    fn meet(&self, need: Need, what: &str) -> Result<()> {
        self.device.meet(need, what)
    }
}

info! {
    Program:
    /// How many devices the driver associates with it.
    num_devices: u32 = CL_PROGRAM_NUM_DEVICES;
    /// How many kernels it has.
    num_kernels: usize = CL_PROGRAM_NUM_KERNELS;
    /// The size of each device's binary. On PoCL this is as slow as [`binaries`](Self::binaries).
    binary_sizes: Vec<usize> = CL_PROGRAM_BINARY_SIZES;
    /// The SPIR-V that it was made from, which is empty if there was none.
    il: Vec<u8> = CL_PROGRAM_IL, since 2.1;
    /// Whether it has program-scope variables with constructors.
    scope_global_ctors_present: bool = CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT, since 2.2;
    /// Whether it has program-scope variables with destructors.
    scope_global_dtors_present: bool = CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT, since 2.2;
    /// The driver's count of references, for finding leaks.
    reference_count: u32 = CL_PROGRAM_REFERENCE_COUNT;
}

info! {
    ProgramOnDevice:
    /// How the build went.
    build_status: BuildStatus = CL_PROGRAM_BUILD_STATUS;
    /// The options that the driver was given. Defines and include directories are never among them.
    build_options: String = CL_PROGRAM_BUILD_OPTIONS;
    /// Whether it is a compiled object, a library or an executable.
    binary_type: ProgramBinaryType = CL_PROGRAM_BINARY_TYPE;
    /// Bytes that its program-scope variables take in global memory.
    global_variable_total_size: usize = CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, since 2.0;
}
