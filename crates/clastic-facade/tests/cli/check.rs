//! `clastic check`.

use std::fs;

use serde_json::json;

use crate::command::{Outcome, clastic, run};

const SCALE: &str = "#include \"real.h\"\n__attribute__((reqd_work_group_size(WIDTH, FLAG, 1)))\n\
                     kernel void scale(global const REAL *x, unsigned int n) {}";

fn check(source: &str, arguments: &[&str]) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("my headers")).unwrap();
    fs::write(
        folder.path().join("my headers/real.h"),
        "#define REAL float",
    )
    .unwrap();
    fs::write(folder.path().join("main.cl"), source).unwrap();
    let mut command = clastic(&[
        "check",
        "main.cl",
        "-I",
        "my headers",
        "-D",
        "WIDTH=2 + 2",
        "-DFLAG",
    ]);
    run(command.args(arguments).current_dir(folder.path()))
}

#[test]
fn a_good_file_shows_its_kernels() {
    let outcome = check(SCALE, &[]);
    assert_eq!(outcome.code, Some(0), "{}", outcome.stderr);
    for part in [
        "kernel void scale(global const float *x, uint n)",
        "4 x 1 x 1",
        "main.cl: 1 kernel",
    ] {
        assert!(outcome.stdout.contains(part), "{}", outcome.stdout);
    }
}

#[test]
fn json_has_each_parameter() {
    let report = check(SCALE, &["--json", "--options", "-cl-mad-enable -w"]).json();
    let kernel = &report["kernels"][0];
    assert_eq!(
        (&kernel["name"], &kernel["compile_work_group_size"]),
        (&json!("scale"), &json!([4, 1, 1]))
    );
    let x = json!({
        "name": "x", "type": "float*", "address_space": "global", "access": null, "qualifiers": ["const"],
        "declaration": "global const float *x",
    });
    assert_eq!(
        (&kernel["parameters"][0], &kernel["parameters"][1]["name"]),
        (&x, &json!("n"))
    );
}

#[test]
fn a_bad_file_shows_the_log_and_fails() {
    let source = "#include \"real.h\"\nkernel void k() { slip; }";
    let text = check(source, &[]);
    assert!(
        text.code == Some(1) && text.stderr.contains("main.cl:2:19"),
        "{}",
        text.stderr
    );
    let json = check(source, &["--json"]);
    assert_eq!((json.code, &json.json()["kernels"]), (Some(1), &json!([])));
    assert!(
        json.json()["log"]
            .as_str()
            .unwrap()
            .contains("main.cl:2:19")
    );
}

#[test]
fn a_missing_file_is_named() {
    let outcome = run(&mut clastic(&["check", "absent.cl"]));
    assert!(
        outcome.code == Some(1) && outcome.stderr.contains("absent.cl"),
        "{}",
        outcome.stderr
    );
}
