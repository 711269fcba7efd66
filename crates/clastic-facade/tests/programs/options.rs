//! Compiler options, typed and raw.

use clastic::prelude::*;
use clastic::{BuildOption, FPConfig, Version};

use crate::fixture::{Fixture, assert_mentions};

#[test]
fn the_standard_can_be_chosen() -> Result<()> {
    let fixture = Fixture::new()?;
    let version = fixture
        .builder()
        .source("#define VALUE __OPENCL_C_VERSION__");
    let standard = |major, minor| {
        version
            .clone()
            .option(BuildOption::Standard(Version::new(major, minor)))
    };
    assert_eq!(fixture.value(standard(1, 2))?, 120);
    if fixture.device.version()? >= Version::new(3, 0) {
        assert_eq!(fixture.value(standard(3, 0))?, 300);
    }
    assert!(matches!(
        standard(9, 0).build(),
        Err(Error::Unsupported { .. })
    ));
    Ok(())
}

#[test]
fn maths_options_reach_the_compiler() -> Result<()> {
    let fixture = Fixture::new()?;
    if fixture.is_on("Oclgrind") {
        println!("Oclgrind ignores the maths options");
        return Ok(());
    }
    let literal = fixture.builder().source("#define VALUE sizeof(1.0)");
    assert_eq!(
        fixture.value(literal.option(BuildOption::SinglePrecisionConstant))?,
        4
    );

    let fast = fixture
        .builder()
        .source("#ifdef __FAST_RELAXED_MATH__\n#define VALUE 2\n#else\n#define VALUE 1\n#endif");
    assert_eq!(fixture.value(fast.clone())?, 1);
    assert_eq!(fixture.value(fast.option(BuildOption::FastRelaxedMath))?, 2);
    Ok(())
}

#[cfg(feature = "kernels")]
#[clastic::kernels]
mod gpu {
    #[kernel]
    pub fn before(x: &mut u32) {
        *x += 1;
    }

    #[kernel]
    pub fn after(x: &mut u32) {
        *x *= 3;
    }
}

/// NVIDIA's driver keeps an option about warnings for the rest of the process, so this test has its own.
#[cfg(feature = "kernels")]
#[test]
fn warnings_are_logged_or_fatal_between_rust_kernels() -> Result<()> {
    let isolation = clastic_testkit::Isolation::new()
        .env("CLASTIC_CACHE", "off")
        .env("CUDA_CACHE_DISABLE", "1");
    isolation.run_without_kit(|| {
        let fixture = Fixture::new()?;
        if fixture.is_on("Oclgrind") || fixture.is_on("rusticl") {
            println!("Oclgrind ignores -Werror, and rusticl keeps no log of a build that succeeds");
            return Ok(());
        }
        let queue = Queue::new(&Context::new(&fixture.device)?)?;
        let mut x = Buffer::from_slice(&queue, &[4u32])?;
        gpu::before::launch(&queue, 1, (&mut x,))?;

        // Drivers that cache by preprocessed text would replay the outcome of an earlier run.
        let unique = fixture.path("").display().to_string();
        let builder = fixture.builder().source(format!(
            "kernel void k(global int *x) {{ *x = sizeof({unique:?});\n#warning look\n}}"
        ));
        assert_mentions(
            builder.clone().build()?.on(&fixture.device).build_log()?,
            &["<source>:2:"],
        );
        assert_mentions(
            crate::fixture::log_of(builder.option(BuildOption::WarningsAsErrors)),
            &["<source>:2:"],
        );

        gpu::after::launch(&queue, 1, (&mut x,))?;
        assert_eq!(queue.read_vec(&x)?, [15]);
        Ok(())
    })
}

#[test]
fn correct_rounding_is_given_or_unsupported() -> Result<()> {
    let fixture = Fixture::new()?;
    let source = "kernel void put(global float *x) { *x = (*x + 10) / (*x + 3); }";
    let built = fixture
        .builder()
        .source(source)
        .option(BuildOption::CorrectlyRoundedDivideSqrt)
        .build();
    if fixture
        .device
        .single_fp_config()?
        .contains(FPConfig::CORRECTLY_ROUNDED_DIVIDE_SQRT)
    {
        assert_eq!(fixture.put::<f32>(&built?)?, 10.0 / 3.0);
    } else {
        println!("the device cannot round division correctly");
        assert!(matches!(built, Err(Error::Unsupported { .. })));
    }
    Ok(())
}

#[test]
fn raw_options_define_and_include_on_every_driver() -> Result<()> {
    let fixture = Fixture::new()?;
    fixture.write("a b/far.h", "#define FAR 100");
    let options = format!(
        r#"-D V="2 + 3" -DONE -cl-mad-enable -I "{}" -DTEXT=\"ab\""#,
        fixture.path("a b").display()
    );
    let builder = fixture
        .builder()
        .raw_options(options)
        .source("#include <far.h>\n#define VALUE (V + ONE + FAR + sizeof(TEXT))");
    assert_eq!(fixture.value(builder)?, 109);
    Ok(())
}

#[test]
fn bad_options_are_named() -> Result<()> {
    let fixture = Fixture::new()?;
    for (options, part) in [
        ("-w stray", "stray"),
        ("-D V=2 + 3", "\"+\""),
        ("-I", "-I"),
        ("-D \"A", "quote"),
        ("-a\0", "no option"),
        ("-cl-no-such-thing", "-cl-no-such-thing"),
    ] {
        let error = fixture
            .builder()
            .source("kernel void k() {}")
            .raw_options(options)
            .build()
            .unwrap_err();
        assert_mentions(error, &[part]);
    }
    Ok(())
}
