//! The binary cache, forced on: when it is hit, and that a hit changes nothing.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use clastic::prelude::*;
use clastic::{BuildOption, ProgramBuilder, sys};
use clastic_testkit::{Isolation, isolated};

use crate::fixture::{Fixture, SHOW, assert_mentions};

pub const PUT: &str = "kernel void put(global int *x) { *x = 7; }";

pub fn cached(fixture: &Fixture) -> ProgramBuilder {
    fixture
        .builder()
        .cache(true)
        .cache_dir(fixture.path("cache"))
}

pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path())
        .collect()
}

#[test]
fn a_hit_compiles_no_source_and_still_checks_arguments() -> Result<()> {
    isolated(|kit| {
        let fixture = Fixture::new()?;
        let source = "typedef int whole; kernel void put(global whole *x) { *x = 7; *x == 1; } kernel void mix(float step) {}";
        let builder = cached(&fixture).source(source).verify_types(true);
        let first = builder.build()?;

        // A driver need not have argument information for a binary.
        kit.fail_info(
            sys::CL_KERNEL_ARG_TYPE_NAME,
            sys::CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
        );
        kit.take_calls();
        let second = builder.build()?;
        let calls = kit.take_calls();

        assert!(!first.is_from_cache() && second.is_from_cache());
        assert_eq!(
            (calls.of("clCreateProgramWithSource"), calls.queries()),
            (0, 0)
        );
        assert_eq!(fixture.put::<i32>(&second)?, 7);
        assert_mentions(
            fixture.put::<f32>(&second).unwrap_err(),
            &["`x`", "whole", "f32"],
        );
        assert_eq!(
            second.kernel("mix")?.to_string(),
            "kernel void mix(float step)"
        );
        assert_eq!(second.kernel_names()?, first.kernel_names()?);
        assert_eq!(second.source()?, first.source()?);
        assert_eq!(
            second.on(&fixture.device).build_log()?,
            first.on(&fixture.device).build_log()?
        );
        Ok(())
    })
}

#[test]
fn whatever_changes_the_program_changes_the_key() -> Result<()> {
    let fixture = Fixture::new()?;
    fixture.write("main.cl", "#include \"outer.h\"\n#define VALUE (INNER + N)");
    fixture.write("outer.h", "#include \"inner.h\"");
    fixture.write("far/inner.h", "#define INNER 10");
    let builder = cached(&fixture)
        .file(fixture.path("main.cl"))
        .source(SHOW)
        .include_dir(fixture.path("far"))
        .define("N", 1);
    let outcome = |builder: &ProgramBuilder| -> Result<_> {
        let program = builder.build()?;
        Ok((program.is_from_cache(), fixture.shown(&program)?))
    };
    assert_eq!(outcome(&builder)?, (false, 11));
    assert_eq!(outcome(&builder)?, (true, 11));
    assert_eq!(outcome(&builder.clone().define("N", 2))?, (false, 12));
    assert_eq!(
        outcome(&builder.clone().option(BuildOption::MadEnable))?,
        (false, 11)
    );
    assert_eq!(outcome(&builder.clone().verify_types(true))?, (false, 11));
    fixture.write("far/inner.h", "#define INNER 20");
    assert_eq!(outcome(&builder)?, (false, 21));
    // A new header hides the old one.
    fixture.write("inner.h", "#define INNER 30");
    assert_eq!(outcome(&builder)?, (false, 31));
    Ok(())
}

#[test]
fn another_driver_or_device_misses() -> Result<()> {
    isolated(|kit| {
        let fixture = Fixture::new()?;
        let is_hit = || -> Result<_> {
            let builder = Program::builder(&Context::new(&fixture.device)?).source(PUT);
            Ok(builder
                .cache(true)
                .cache_dir(fixture.path("cache"))
                .build()?
                .is_from_cache())
        };
        assert!(!is_hit()? && is_hit()?);
        for query in [sys::CL_DRIVER_VERSION, sys::CL_DEVICE_NAME] {
            kit.reply(query, b"another\0");
            assert!(!is_hit()?);
        }
        Ok(())
    })
}

#[test]
fn what_the_driver_alone_would_see_is_never_cached() -> Result<()> {
    let fixture = Fixture::new()?;
    for source in [
        "#ifdef NO_SUCH_DEVICE\n#include <vendor.h>\n#endif",
        "constant char built[] = __TIME__;",
    ] {
        cached(&fixture).source(source).source(PUT).build()?;
        assert!(files_in(&fixture.path("cache")).is_empty(), "{source}");
    }
    cached(&fixture)
        .source("#ifndef __OPENCL_VERSION__\n#include <stdio.h>\n#endif")
        .source(PUT)
        .build()?;
    assert_eq!(files_in(&fixture.path("cache")).len(), 1);
    Ok(())
}

#[test]
fn the_entries_used_longest_ago_make_room() -> Result<()> {
    let fixture = Fixture::new()?;
    let folder = fixture.path("cache");
    let keepsake = fixture.write("cache/notes.txt", vec![0; 1 << 20]);
    let entries = || {
        Vec::from_iter(
            files_in(&folder)
                .into_iter()
                .filter(|path| *path != keepsake),
        )
    };
    let total = || {
        entries()
            .iter()
            .map(|path| path.metadata().unwrap().len())
            .sum::<u64>()
    };
    let builder = |n: u32| cached(&fixture).define("VALUE", n).source(SHOW);

    builder(1).build()?;
    builder(2).build()?;
    let limit = total() * 5 / 4;
    for path in entries() {
        File::options()
            .write(true)
            .open(path)
            .unwrap()
            .set_modified(SystemTime::now() - Duration::from_secs(3600))
            .unwrap();
    }
    assert!(builder(1).build()?.is_from_cache());
    builder(3).cache_limit(limit).build()?;

    assert!(total() <= limit && keepsake.exists());
    assert!(builder(1).build()?.is_from_cache() && builder(3).build()?.is_from_cache());
    assert!(!builder(2).cache_limit(1).build()?.is_from_cache());
    assert_eq!(total(), 0);
    Ok(())
}

#[test]
fn variables_move_force_and_disable_it() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let child = |setting| {
        Isolation::new()
            .env("CLASTIC_CACHE", setting)
            .env("CLASTIC_CACHE_DIR", folder.path())
    };
    let build = || Program::build(&Context::new(&Device::best()?)?, PUT);
    let entries = || files_in(Path::new(&std::env::var_os("CLASTIC_CACHE_DIR").unwrap())).len();
    let expect = |is_hit, count| -> Result<()> {
        assert_eq!((build()?.is_from_cache(), entries()), (is_hit, count));
        Ok(())
    };
    child("off").run_without_kit(|| expect(false, 0))?;
    child("on")
        .env("CLASTIC_CACHE_MIB", "0")
        .run_without_kit(|| expect(false, 0))?;
    child("on")
        .env("POCL_EXTRA_BUILD_FLAGS", "-w")
        .run_without_kit(|| expect(false, 0))?;
    child("on").run_without_kit(|| expect(false, 1))?;
    child("on").run_without_kit(|| expect(true, 1))?;
    child("")
        .run_without_kit(|| expect(Device::best()?.platform()?.name()? == "NVIDIA CUDA", 1))?;
    child("").run(|kit| {
        kit.reply(sys::CL_PLATFORM_NAME, b"NVIDIA CUDA\0");
        build()?;
        assert!(build()?.is_from_cache());
        Ok::<_, Error>(())
    })?;
    child("maybe").run_without_kit(|| {
        assert_mentions(build().unwrap_err(), &["CLASTIC_CACHE", "maybe", "`off`"])
    });
    Ok(())
}
