//! `suggest` and `reduce`.

use std::fs;

use expect_test::expect;
use serde_json::Value;

use crate::project::{Project, text};

const CART: &str = "#[derive(Default)]
pub struct Cart {
    total: u32,
    edits: u32,
}

impl Cart {
    pub fn add(&mut self, price: u32) -> u32 {
        self.edits += 1;
        self.total += price;
        price / 10
    }

    pub fn total(&self) -> u32 {
        self.total
    }
}

pub fn stamp(salt: u64) -> u64 {
    u64::from(std::time::UNIX_EPOCH.elapsed().unwrap().subsec_nanos()) + salt
}

pub fn is_large(size: u32) -> bool {
    let doubled = size * 2;
    doubled > 10
}
";

const TESTS: &str = "use shop::*;

#[test]
fn adds() {
    let mut cart = Cart::default();
    cart.add(30); // A book.
    assert!(is_large(50));
}

#[test]
fn stamps() {
    let time = stamp(0);
    stamp(time % 7 + 1);
}
";

fn cart() -> Project {
    Project::library(CART).file("tests/all.rs", TESTS)
}

fn results(project: &Project, name: &str) -> Value {
    serde_json::from_slice(&fs::read(project.outside("report").join(name)).unwrap()).unwrap()
}

#[test]
fn a_patch_of_outer_assertions_is_printed_and_nothing_is_written() {
    let project = cart();
    let run = project.audit(&["suggest", "--operators=arithmetic"]);
    expect![[r#"
        --- a/tests/all.rs
        +++ b/tests/all.rs
        @@ -3,7 +3,8 @@
         #[test]
         fn adds() {
             let mut cart = Cart::default();
        -    cart.add(30); // A book.
        +    assert_eq!(cart.add(30), 3); // A book.
        +    assert_eq!(cart.total(), 30);
             assert!(is_large(50));
         }

        --- /dev/null
        +++ b/tests/edge_cases.rs
        @@ -0,0 +1,6 @@
        +use shop::is_large;
        +
        +#[test]
        +fn is_large_is_true_for_6() {
        +    assert!(is_large(6));
        +}
    "#]]
    .assert_eq(&run.stdout);
    let mutants = &results(&project, "suggestions.json")["mutants"];
    let line =
        |mutant: &Value| format!("{:<8} {}\n", text(mutant, "travels"), text(mutant, "name"));
    expect![[r#"
        function src/lib.rs:9:20: replace += with *= in Cart::add
        test     src/lib.rs:10:20: replace += with *= in Cart::add
        test     src/lib.rs:11:15: replace / with % in Cart::add
        test     src/lib.rs:11:15: replace / with * in Cart::add
        nowhere  src/lib.rs:20:72: replace + with - in stamp
        nowhere  src/lib.rs:20:72: replace + with * in stamp
        nowhere  src/lib.rs:24:24: replace * with + in is_large
        nowhere  src/lib.rs:24:24: replace * with / in is_large
    "#]]
    .assert_eq(
        &mutants
            .as_array()
            .unwrap()
            .iter()
            .map(line)
            .collect::<String>(),
    );
    run.assert_says("With --inner, 1 more could be caught");
}

#[test]
fn written_suggestions_catch_what_they_claim_and_are_not_repeated() {
    let saved = format!("\u{feff}{}", TESTS.replace('\n', "\r\n"));
    // Injection takes the attributes out, so an empty crate stands in for the library.
    let project = Project::package(2024, "[dev-dependencies]\nmantic.path = 'mantic'")
        .file("mantic/Cargo.toml", "package.name = 'mantic'")
        .file("mantic/src/lib.rs", "")
        .file("src/lib.rs", CART)
        .file("tests/all.rs", &saved);
    let flags = [
        "suggest",
        "--inner",
        "--write",
        "--operators=arithmetic,statement",
        "-E",
        "stamp",
    ];
    assert_eq!(project.mantic(&flags).code, Some(0));
    let written = fs::read_to_string(project.root.join("tests/all.rs")).unwrap();
    assert_eq!(
        written.matches('\n').count(),
        written.matches("\r\n").count()
    );
    expect![[r#"
        (mark)use shop::*;

        #[test]
        #[mantic::inner(shop::Cart::add, returns, self.edits == 1)]
        fn adds() {
            let mut cart = Cart::default();
            assert_eq!(cart.add(30), 3); // A book.
            assert_eq!(cart.total(), 30);
            assert!(is_large(50));
        }

        #[test]
        fn stamps() {
            let time = stamp(0);
            stamp(time % 7 + 1);
        }
    "#]]
    .assert_eq(&written.replace("\r\n", "\n").replace('\u{feff}', "(mark)"));
    assert_eq!(
        fs::read_to_string(project.root.join("src/lib.rs")).unwrap(),
        CART
    );

    let suggestions = results(&project, "suggestions.json");
    let claimed = suggestions["suggestions"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|s| s["catches"].as_array().unwrap());
    let again = project.audit(&flags);
    for id in claimed {
        let mutant = again
            .mutants()
            .iter()
            .find(|mutant| mutant["id"] == *id)
            .unwrap();
        assert_eq!(text(mutant, "verdict"), "caught", "{mutant:#}");
    }
}

#[test]
fn inner_oracles_are_not_written_into_tests_that_could_not_compile_them() {
    let project = cart();
    let before = project.files();
    project
        .mantic(&["suggest", "--inner", "--write", "-F", "edits"])
        .assert_fails(1, "cargo add --dev mantic -p shop");
    assert!(project.files() == before);
}

#[test]
fn a_doctest_is_copied_into_a_test_when_nothing_else_runs_the_mutant() {
    let source = "/// ```
/// # use shop::double;
/// let six = double(3);
/// ```
pub fn double(a: i32) -> i32 { a * 2 }
/// ```
/// shop::same(0);
/// ```
pub fn same(a: i32) -> i32 { let _ = a - 1; a }";
    let project = Project::library(source).file("tests/all.rs", "#[test]\nfn idles() {}\n");
    expect![[r#"
        --- a/tests/all.rs
        +++ b/tests/all.rs
        @@ -1,2 +1,9 @@
         #[test]
         fn idles() {}
        +
        +#[test]
        +fn double_example() {
        +    use shop::double;
        +    let six = double(3);
        +    assert_eq!(six, 6);
        +}
        --- /dev/null
        +++ b/tests/edge_cases.rs
        @@ -0,0 +1,6 @@
        +use shop::same;
        +
        +#[test]
        +fn same_handles_extreme_numbers() {
        +    assert_eq!(same(i32::MAX), i32::MAX);
        +}
    "#]]
    .assert_eq(&project.audit(&["suggest", "--operators=arithmetic"]).stdout);
}

/// One test sees the sum, one could see it, and one sees only its sign.
const THREE_VIEWS: &str = "pub fn sum(a: i32, b: i32) -> i32 { a + b }
pub fn is_gain(a: i32, b: i32) -> bool { sum(a, b) > 0 }
pub fn negate(a: i32) -> i32 { -a }
#[test]
fn checks() { assert_eq!(sum(17, 5), 22); }
#[test]
fn drops() { sum(3, 4); negate(2); }
#[test]
fn hides() { assert!(is_gain(9, 2)); }
";

/// A later version may add to a stored file, and must keep all else as the fixture has it.
#[track_caller]
fn assert_extends(written: &Value, stored: &Value) {
    match (written, stored) {
        (Value::Object(_), Value::Object(fields)) => {
            for (name, field) in fields {
                assert_extends(&written[name], field);
            }
        }
        (Value::Array(new), Value::Array(old)) if new.len() == old.len() => {
            new.iter()
                .zip(old)
                .for_each(|(new, old)| assert_extends(new, old));
        }
        _ => assert_eq!(written, stored),
    }
}

#[test]
fn the_files_of_format_1_are_still_written() {
    let project = Project::library(THREE_VIEWS);
    for (command, name, stored) in [
        (
            "suggest",
            "suggestions.json",
            include_str!("../formats/suggestions-1.json"),
        ),
        (
            "reduce",
            "reduced.json",
            include_str!("../formats/reduced-1.json"),
        ),
    ] {
        let run = project.audit(&[command, "--matrix", "--operators=arithmetic,unary"]);
        let mut stored = stored.to_owned();
        for mutant in run.report["mutants"].as_array().unwrap() {
            stored = stored.replace(text(mutant, "former_id"), text(mutant, "id"));
        }
        assert_extends(
            &results(&project, name),
            &serde_json::from_str(&stored).unwrap(),
        );
    }
}

#[test]
fn under_matrix_each_test_that_misses_a_caught_mutant_is_followed() {
    let project = Project::library(THREE_VIEWS);
    let pairs = |flags: &[&str]| -> Vec<String> {
        let run = project.audit(&[&["suggest", "-F", r"\+ with -"], flags].concat());
        assert_eq!(run.stdout, "", "a caught mutant needs no assertion");
        let advice = results(&project, "suggestions.json");
        let line = |pair: &Value| format!("{}: {}", text(pair, "test"), text(pair, "travels"));
        advice["pairs"]
            .as_array()
            .unwrap()
            .iter()
            .map(line)
            .collect()
    };
    assert_eq!(
        pairs(&["--matrix"]),
        ["shop::lib drops: test", "shop::lib hides: function"]
    );
    assert!(pairs(&[]).is_empty());
}

#[test]
fn the_reduced_suite_catches_what_the_whole_one_does() {
    let source = "
pub fn sum(a: i32, b: i32) -> i32 { a + b }
/// ```
/// assert_eq!(shop::negate(2), -2);
/// ```
pub fn negate(a: i32) -> i32 { -a }
#[test] fn sums() { assert_eq!(sum(2, 2), 4); }
#[test] fn sums_well() { assert_eq!(sum(17, 5), 22); }
#[test] fn idles() {}";
    let project = Project::library(source);
    let whole = project.audit(&["reduce"]);
    expect![[r#"
        cargo test -p shop --doc -- '3)'
        cargo test -p shop --lib -- --exact sums_well
    "#]]
    .assert_eq(&whole.stdout);
    whole.assert_says("redundant for these mutants only");
    let reduced = results(&project, "reduced.json");
    assert_eq!(
        reduced["redundant"],
        serde_json::json!(["shop::lib idles", "shop::lib sums"])
    );
    assert_eq!(
        project
            .audit(&["--skip=shop::lib idles", "--skip=shop::lib sums"])
            .table(),
        whole.table()
    );

    let output = project
        .command("sh")
        .args(["-ec", &whole.stdout])
        .output()
        .unwrap();
    assert_eq!(
        String::from_utf8_lossy(&output.stdout)
            .matches("ok. 1 passed")
            .count(),
        2
    );
}
