//! A context, a scratch folder, and ways to see what a program was compiled to.

use std::fs;
use std::path::PathBuf;

use clastic::prelude::*;
use clastic::{Error, ProgramBuilder};
use tempfile::TempDir;

/// A kernel that shows the value of the expression `VALUE` without being launched, which PoCL takes long over.
pub const SHOW: &str =
    "\n__attribute__((reqd_work_group_size(VALUE, 1, 1))) kernel void show() {}\n";

pub struct Fixture {
    pub device: Device,
    pub context: Context,
    pub queue: Queue,
    folder: TempDir,
}

impl Fixture {
    pub fn new() -> Result<Self> {
        let device = Device::best()?;
        let context = Context::new(&device)?;
        let queue = Queue::new(&context)?;
        Ok(Self {
            device,
            context,
            queue,
            folder: TempDir::new().unwrap(),
        })
    }

    /// A builder that stays out of the user's cache.
    pub fn builder(&self) -> ProgramBuilder {
        Program::builder(&self.context).cache(false)
    }

    pub fn is_on(&self, platform: &str) -> bool {
        self.device.platform().unwrap().name().unwrap() == platform
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// Writes the files, and starts a program from the first.
    pub fn files(&self, files: &[(&str, &str)]) -> ProgramBuilder {
        for (name, contents) in files {
            self.write(name, contents);
        }
        self.builder().file(self.path(files[0].0))
    }

    /// What `VALUE` is after the builder's sources.
    pub fn value(&self, builder: ProgramBuilder) -> Result<usize> {
        self.shown(&builder.source(SHOW).build()?)
    }

    pub fn shown(&self, program: &Program) -> Result<usize> {
        Ok(program
            .kernel("show")?
            .on(&self.device)
            .compile_work_group_size()?[0])
    }

    /// What one item of `kernel void put(global T *)` writes.
    pub fn put<T: DeviceCopy>(&self, program: &Program) -> Result<T> {
        let mut out = Buffer::<T>::zeros(&self.queue, 1)?;
        // SAFETY: one item, one element.
        unsafe { self.queue.launch(&program.kernel("put")?, 1, (&mut out,)) }?;
        Ok(self.queue.read_vec(&out)?[0])
    }
}

/// The compiler's log of a build that must fail.
#[track_caller]
pub fn log_of(builder: ProgramBuilder) -> String {
    match builder.build() {
        Err(Error::Build { log, .. }) => log,
        other => panic!("expected a build failure, got {other:?}"),
    }
}

#[track_caller]
pub fn assert_mentions(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "`{part}` is missing from: {text}");
    }
}
