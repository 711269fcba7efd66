//! What would be unsound or wrong does not compile.

#[test]
fn each_misuse_is_an_error_at_its_own_line() {
    trybuild::TestCases::new().compile_fail("tests/compile_fail_safety/cases/*.rs");
}
