//! Profiling queues.

use clastic::prelude::*;

use crate::{ADD, add, queue, refused};

#[test]
fn a_profile_lists_sums_up_and_traces_its_commands() -> Result<()> {
    let plain = queue()?;
    refused(plain.take_profile(), &["profiling(true)"]);

    let queue = Queue::builder(plain.context()).profiling(true).build()?;
    let kernel = Program::build(queue.context(), ADD)?.kernel("add")?;
    let mut x = Buffer::<u32>::zeros(&queue, 4)?;
    queue.fill(&mut x, 0)?;
    // More commands than a log holds events for.
    (0..1100).try_for_each(|_| add(&queue, &kernel, &x, 1))?;
    assert_eq!(queue.read_vec(&x)?, [1100; 4]);

    let profile = queue.take_profile()?;
    let names: Vec<_> = profile
        .commands()
        .iter()
        .map(|command| command.name())
        .collect();
    assert_eq!(
        names,
        [vec!["fill"], vec!["add"; 1100], vec!["read"]].concat()
    );
    assert!(
        profile
            .commands()
            .is_sorted_by_key(|command| command.start())
    );
    let summary = profile.to_string();
    assert!(
        summary
            .lines()
            .any(|line| line.split_whitespace().take(2).eq(["add", "1100"])),
        "{summary}"
    );

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("trace.json");
    profile.write_chrome_trace(&path)?;
    let trace: serde_json::Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    let (event, command) = (&trace["traceEvents"][1], &profile.commands()[1]);
    assert_eq!(
        (event["name"].as_str(), event["ph"].as_str()),
        (Some("add"), Some("X"))
    );
    assert!((event["dur"].as_f64().unwrap() - command.duration().as_secs_f64() * 1e6).abs() < 1e-3);
    refused(
        profile.write_chrome_trace(path.join("inside a file")),
        &["inside a file"],
    );
    assert!(queue.take_profile()?.commands().is_empty());
    Ok(())
}
