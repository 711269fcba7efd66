//! A child's failure is its test's failure.

use std::time::Duration;
use std::{env, process, thread};

use clastic_testkit::{Isolation, isolated};

#[test]
fn each_body_gets_its_own_process_and_environment() {
    for value in ["one", "two"] {
        Isolation::new()
            .env("CLASTIC_OPENCL_LIBRARY", value)
            .env_remove("HOME")
            .run_without_kit(|| {
                assert!(
                    clastic_sys::library()
                        .unwrap_err()
                        .to_string()
                        .contains(value)
                );
                assert!(env::var_os("HOME").is_none());
            });
    }
}

#[test]
#[should_panic = "failed in its child process"]
fn an_error_fails_the_test() {
    _ = isolated(|_| Err("expected"));
}

#[test]
#[should_panic = "never finished"]
fn a_child_that_stops_early_fails_the_test() {
    isolated::<()>(|_| process::exit(0));
}

#[test]
#[should_panic = "was killed after"]
fn a_child_that_hangs_is_killed() {
    Isolation::new()
        .timeout(Duration::from_millis(200))
        .run_without_kit(|| thread::sleep(Duration::from_secs(600)));
}
