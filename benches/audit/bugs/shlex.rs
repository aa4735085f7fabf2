#[test]
fn braces_are_quoted() {
    assert_eq!(shlex::quote("{a,b}"), "\"{a,b}\"");
}
