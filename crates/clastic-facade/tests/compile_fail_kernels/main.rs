//! What `#[kernels]` and `#[derive(DeviceCopy)]` refuse, and what they say.

#[test]
fn each_mistake_is_an_error_at_its_own_line() {
    trybuild::TestCases::new().compile_fail("tests/compile_fail_kernels/cases/*.rs");
}
