//! The suites under criterion: `cargo bench -p clastic-benches -- SUITE`.

use std::env;
use std::time::Duration;

use anyhow::Result;
use clastic::Device;
use clastic_benches::{Case, Harness, SUITES, Unit};
use criterion::{Criterion, SamplingMode, Throughput};

struct Groups<'a> {
    criterion: &'a mut Criterion,
    suite: &'static str,
}

impl Harness for Groups<'_> {
    fn measure(&mut self, mut case: Case<'_>) -> Result<()> {
        let mut group = self
            .criterion
            .benchmark_group(format!("{}/{}", self.suite, case.name));
        group.sampling_mode(SamplingMode::Flat);
        group.throughput(match case.unit {
            Unit::Operations(count) => Throughput::Elements(count as u64),
            Unit::Bytes(bytes) => Throughput::BytesDecimal(bytes as u64),
        });
        case.contenders.retain_mut(|(name, contender)| {
            let mut selected = false;
            group.bench_function(*name, |bencher| {
                selected = true;
                bencher.iter_custom(|rounds| {
                    (0..rounds)
                        .map(|_| contender.time().expect("a round failed"))
                        .sum()
                });
            });
            selected
        });
        group.finish();
        case.verify()
    }
}

fn main() -> Result<()> {
    let device = Device::best()?;
    eprintln!("Device: {}", device.name()?);
    let mut criterion = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    // Setting a case up is dear, so a filter that starts with a suite's name skips the other suites altogether.
    let named = |suite: &str| {
        env::args()
            .skip(1)
            .any(|argument| argument.split('/').next() == Some(suite))
    };
    let any_named = SUITES.iter().any(|suite| named(suite.name));
    for suite in SUITES
        .iter()
        .filter(|suite| !any_named || named(suite.name))
    {
        (suite.run)(
            &device,
            &mut Groups {
                criterion: &mut criterion,
                suite: suite.name,
            },
        )?;
    }
    criterion.final_summary();
    Ok(())
}
