//! Injected inner oracles, under `cargo mantic test` and in audits.
//!
//! Injection takes the attributes out, so most of these projects do without the library.

use crate::project::{Project, Run};

const LIBRARY: &str = r#"
pub mod store {
    #[derive(Default)]
    pub struct Stack<T> { items: Vec<T>, pushes: u32 }
    impl<T> Stack<T> {
        pub fn push(&mut self, item: T) { self.pushes += 1; self.items.push(item); }
        pub fn top(&mut self) -> Option<&mut T> { let top = self.items.last_mut()?; Some(top) }
    }
    impl<T> std::fmt::Display for Stack<T> {
        fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result { let size = self.items.len(); write!(out, "{size}") }
    }
}
pub async fn parse(text: &str) -> Result<u8, std::num::ParseIntError> { let number: u8 = text.parse()?; Ok(number) }
pub fn sign(n: i32) -> i32 { match n { 0 => 0, _ => n.signum() } }
pub fn block_on<F: Future>(task: F) -> F::Output {
    let mut context = std::task::Context::from_waker(std::task::Waker::noop());
    match std::pin::pin!(task).poll(&mut context) { std::task::Poll::Ready(value) => value, _ => panic!() }
}
"#;

/// Each oracle, as (a test's body, its arguments when it is right, and when it is wrong).
const ORACLES: &[(&str, &str, &str)] = &[
    (
        "pushed(2);",
        "store::Stack::push, returns, hit = 2, self.pushes == 2",
        "store::Stack::push, returns, hit = 2, self.pushes == 1",
    ),
    (
        "pushed(2);",
        "store::Stack::push, entry, self.pushes < 2",
        "store::Stack::push, entry, self.pushes < 1",
    ),
    (
        "pushed(1);",
        "store::Stack::push, entry, true, hit = 1",
        "store::Stack::push, entry, true, hit = 2",
    ),
    (
        "pushed(0).top();",
        "store::Stack::top, returns, ret.is_none()",
        "store::Stack::top, returns, ret.is_some()",
    ),
    (
        "pushed(3).to_string();",
        r#"store::<Stack as Display>::fmt, after = "let size", size == 3"#,
        r#"store::<Stack as Display>::fmt, after = "write!(out,", size == 4"#,
    ),
    (
        r#"let _ = block_on(parse("x"));"#,
        "parse, returns, ret.is_err()",
        "parse, returns, ret.is_ok()",
    ),
    (
        "sign(0);",
        r#"sign, before = "n . signum()", unreachable"#,
        r#"sign, before = "0", unreachable"#,
    ),
    (
        "sign(0);",
        r#"sign, before = "0", n == 0"#,
        r#"sign, before = "n.signum", n == 0"#,
    ),
    (
        "let _ = std::thread::spawn(|| sign(7)).join();",
        r#"sign, entry, format!("{n}") == "7""#,
        r#"sign, entry, format!("{n}") == "8""#,
    ),
];

/// A test for each oracle in both its forms, with paths that start at `root`.
fn tests(root: &str) -> String {
    let mut source = format!("use {root}::{{*, store::Stack}};\n");
    source += "fn pushed(n: u8) -> Stack<u8> { let mut stack = Stack::default(); (0..n).for_each(|i| stack.push(i)); stack }\n";
    for (number, (body, right, wrong)) in ORACLES.iter().enumerate() {
        source += &format!(
            "#[test]\n#[mantic::inner({root}::{right})]\nfn right_{number}() {{ {body} }}\n"
        );
        source += &format!(
            "#[mantic::inner(\n{root}::{wrong}\n)]\n#[test]\nfn wrong_{number}() {{ {body} }}\n"
        );
    }
    source + "#[test]\nfn right_1_without_oracles() { pushed(9); }\n"
}

fn assert_only_the_wrong_fail(run: &Run, prefix: &str) {
    assert_eq!(run.code, Some(101), "{}", run.stderr);
    for number in 0..ORACLES.len() {
        for line in [
            format!("test {prefix}right_{number} ... ok"),
            format!("test {prefix}wrong_{number} ... FAILED"),
        ] {
            assert!(
                run.stdout.contains(&line),
                "no `{line}` in:\n{}{}",
                run.stdout,
                run.stderr
            );
        }
    }
    assert_eq!(
        run.stdout.matches("right_1_without_oracles ... ok").count(),
        1
    );
}

#[test]
fn oracles_of_integration_tests_fire_when_wrong_and_only_then() {
    let project = Project::library(LIBRARY).file("tests/all.rs", tests("shop"));
    let run = project.mantic(&["test", "--test", "all"]);
    assert_only_the_wrong_fail(&run, "");
    let message = "Inner oracle of store::Stack::push violated: self.pushes == 1
  declared at tests/all.rs:6
  returns at src/lib.rs:6
  hit: 2
  left:  2
  right: 1";
    assert!(run.stdout.contains(message), "{}", run.stdout);
    assert!(
        run.stdout.contains("\"n.signum\" was never reached"),
        "{}",
        run.stdout
    );
    assert_eq!(project.mantic(&["test", "--", "right"]).code, Some(0));
}

#[test]
fn oracles_of_unit_tests_fire_when_wrong_and_only_then() {
    let project = Project::library(&format!("{LIBRARY}#[cfg(test)] mod tests;"))
        .file("src/tests.rs", tests("crate"));
    assert_only_the_wrong_fail(&project.mantic(&["test"]), "tests::");
}

#[test]
fn a_test_that_should_panic_cannot_swallow_a_violation() {
    let test = "#[test] #[should_panic] #[mantic::inner(crate::sign, entry, n == 1)] fn t() { sign(2); panic!() }";
    let project = Project::library(&format!("{LIBRARY}{test}"));
    assert_eq!(project.mantic(&["test"]).code, Some(101));
    let turned_off = project
        .mantic_command(&["test"])
        .env("MANTIC_ORACLES", "none")
        .output()
        .unwrap();
    assert!(turned_off.status.success());
}

#[test]
fn mistakes_are_reported_at_the_attribute() {
    let project = Project::library(LIBRARY);
    let check = |arguments: &str, messages: &[&str]| {
        project.write(
            "tests/all.rs",
            format!("#[test]\n#[mantic::inner({arguments})]\nfn t() {{}}"),
        );
        let run = project.mantic(&["test", "--test=all"]);
        run.assert_fails(101, "tests/all.rs:2:1");
        messages.iter().for_each(|message| run.assert_says(message));
        assert!(!run.stderr.contains("__mantic"), "{}", run.stderr);
    };
    check(
        "shop::push, entry, true",
        &[
            "there is no function `shop::push`",
            "candidate: shop::store::Stack::push",
        ],
    );
    check(
        r#"shop::parse, after = "let num", true"#,
        &[
            "no statement there starts with `let num`",
            "candidate: line 13: let number",
        ],
    );
    check(
        r#"shop::store::Stack::push, after = "self", true"#,
        &["2 statements there start with `self`"],
    );
    check(
        r#"shop::parse, after = "let number", numbr == 1"#,
        &["does not compile at src/lib.rs:13: cannot find value `numbr`"],
    );
    check("shop::parse, exit, true", &["`exit` is not a place"]);
    check(
        "shops::parse, entry, true",
        &["`shops` is not a library of this workspace"],
    );
    check(
        "crate::parse, entry, true",
        &["start the path with the crate's name"],
    );
}

#[test]
fn only_what_has_changed_is_rebuilt() {
    let test = |comment: &str| {
        format!(
            "// {comment}\n#[test] #[mantic::inner(shop::sign, returns, ret == 1)] fn t() {{ shop::sign(5); }}"
        )
    };
    let project = Project::library(LIBRARY).file("tests/all.rs", test("one"));
    let compiled = || -> String {
        let run = project.mantic(&["test", "-v", "--test=all"]);
        assert_eq!(run.code, Some(0), "{}", run.stderr);
        let names = run
            .stderr
            .split("--crate-name ")
            .skip(1)
            .filter_map(|rest| rest.split(' ').next());
        names.collect::<Vec<&str>>().join(" ")
    };
    assert_eq!(compiled(), "shop all");
    assert_eq!(compiled(), "");
    project.write("tests/all.rs", test("one\n// two"));
    assert_eq!(compiled(), "all");
}

#[test]
fn what_tests_write_is_gone_by_the_next_run() {
    let project =
        Project::library(r#"#[test] fn t() { std::fs::File::create_new("litter").unwrap(); }"#);
    for _ in 0..2 {
        assert_eq!(project.mantic(&["test"]).code, Some(0));
    }
    assert!(!project.root.join("litter").exists());
}

#[test]
fn an_audit_counts_what_only_inner_oracles_catch_apart() {
    let source = "
pub fn shown(a: i32) -> i32 { a + 5 }
pub fn hidden(a: i32) -> bool { let sum = a + 5; sum > 0 }
#[test]
#[mantic::inner(crate::shown, returns, ret == 22)]
#[mantic::inner(crate::hidden, after = \"let sum\", sum == 22)]
fn t() { assert_eq!(shown(17), 22); assert!(hidden(17)); }";
    let run = Project::library(source).audit(&["--operators=arithmetic"]);
    assert_eq!(run.catcher("- in shown").1, "assertion");
    assert_eq!(run.catcher("- in hidden").1, "inner");
    assert!(
        run.stdout
            .contains("Caught by an oracle: 2 assertion, 2 inner alone"),
        "{}",
        run.stdout
    );
}
