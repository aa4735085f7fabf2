//! Each misuse gives one error, at the user's own tokens. `TRYBUILD=overwrite` updates the texts.

#[test]
fn each_misuse_says_what_to_write() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
