//! The new tests that `suggest` writes.

use std::fs;

use expect_test::expect;

use crate::project::{Project, text};

const SHIPPING: &str = "pub fn is_free(total: u32) -> bool {
    total > 500
}

pub fn label(code: &str) -> Option<&str> {
    code.strip_prefix(\"zone-\").filter(|zone| !zone.is_empty())
}

pub fn at_least_ten(size: u8) -> u8 {
    let spare = size / 2;
    let size = if spare > 200 { 0 } else { size };
    size.max(10)
}
";
const TESTS: &str = "#[test]
fn a_large_order_is_free() {
    assert!(shop::is_free(900));
    assert!(!shop::is_free(20));
}
";

#[test]
fn inputs_are_found_for_uninfected_and_unreached_mutants() {
    let project = Project::library(SHIPPING).file("tests/all.rs", TESTS);
    let flags = ["--operators=comparison,unary", "-E", "at_least_ten"];
    let run = project.mantic(&[&["suggest", "--write"], &flags[..]].concat());
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    let written = fs::read_to_string(project.root.join("tests/edge_cases.rs")).unwrap();
    expect![[r#"
        use shop::{is_free, label};

        #[test]
        fn is_free_is_false_for_500() {
            assert!(!is_free(500));
        }

        #[test]
        fn label_handles_dash() {
            assert_eq!(label("zone-"), None);
        }
    "#]]
    .assert_eq(&written);
    let manual = include_str!("../../../../docs/suggest.md");
    assert!(manual.contains(&written), "the manual shows other tests");

    let after = project.audit(&flags);
    let verdicts = Vec::from_iter(after.mutants().iter().map(|it| text(it, "verdict")));
    assert!(
        verdicts.iter().all(|it| *it == "caught"),
        "{}",
        after.table()
    );
}

#[test]
fn a_mutant_that_changes_no_result_gets_no_test_and_is_called_harmless() {
    let project = Project::library(SHIPPING).file("tests/all.rs", TESTS);
    let run = project.audit(&["suggest", "-F", "replace / with % in at_least_ten"]);
    assert_eq!(run.stdout, "");
    run.assert_says("Probably harmless");
    run.assert_says(&format!(
        "cargo mantic accept {} --reason",
        text(&run.mutants()[0], "id")
    ));
}

#[test]
fn a_private_function_of_a_program_gets_a_variation_of_its_test() {
    let source = "fn main() {
    println!(\"{}\", fee(3));
}

fn fee(total: u32) -> u32 {
    if total > 50 { 0 } else { 5 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn charges() {
        assert_eq!(fee(20), 5);
    }
}
";
    let project = Project::package(2024, "").file("src/main.rs", source);
    let run = project.audit(&["suggest", "-F", "replace > with >="]);
    expect![[r#"
        --- a/src/main.rs
        +++ b/src/main.rs
        @@ -14,4 +14,9 @@
             fn charges() {
                 assert_eq!(fee(20), 5);
             }
        +
        +    #[test]
        +    fn fee_handles_50() {
        +        assert_eq!(fee(50), 5);
        +    }
         }
    "#]]
    .assert_eq(&run.stdout);
}

#[test]
fn a_panic_of_the_original_is_reported_and_never_pinned() {
    let source = "pub fn parse_level(text: &str) -> Result<u8, ()> {
    let digits = text.strip_prefix('L').ok_or(())?;
    Ok(digits.parse::<u8>().unwrap() / 2)
}
#[test]
fn rejects() { assert!(parse_level(\"\").is_err()); }";
    let run = Project::library(source).audit(&["suggest", "--operators=arithmetic"]);
    run.assert_says("suspect: `parse_level` panics");
    run.assert_says("catch 2 of 2 survivors");
    assert!(!run.stdout.contains("should_panic"), "{}", run.stdout);
}

#[test]
fn options_are_set_on_a_default_and_a_constant_is_lent_for_ever() {
    let source = "#[derive(Default)]
pub struct Style { pub bold: bool, pub dim: bool, pub wide: bool, pub indent: u8 }
pub fn weight(style: &Style) -> u8 { if style.bold && style.wide { 9 } else { 4 } }

pub struct Marks(u8);
pub const NO_MARKS: &Marks = &Marks(0);
impl Marks {
    pub const fn flipped(&self) -> Marks { Marks(!self.0) }
}
pub fn count(marks: &'static Marks) -> u32 { marks.0.count_ones() }
#[test]
fn is_light() { assert_eq!(weight(&Style::default()), 4); }";
    let project = Project::library(source);
    let run = project.mantic(&["suggest", "--write", "-F", "with false|delete !"]);
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    expect![[r#"
        use shop::{NO_MARKS, Style, count, weight};

        #[test]
        fn weight_handles_wide_and_bold() {
            let style = Style {
                wide: true,
                bold: true,
                ..Style::default()
            };
            assert_eq!(weight(&style), 9);
        }

        #[test]
        fn count_handles_no_marks() {
            assert_eq!(count(Box::leak(Box::new(NO_MARKS.flipped()))), 8);
        }
    "#]]
    .assert_eq(&fs::read_to_string(project.root.join("tests/edge_cases.rs")).unwrap());
}

#[test]
fn a_program_that_no_test_runs_gets_tests_of_its_command_line_and_shows_no_file() {
    let source = r#"fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let Ok(text) = std::fs::read_to_string(&arguments[0]) {
        print!("{}", -(text.len() as i64));
    } else if arguments[0] == "--negate" {
        println!("{}", -1 + arguments.len() as i64 * 4);
    }
}
"#;
    let project = Project::package(2024, "")
        .file("src/main.rs", source)
        .file("README.md", "    $ shop --negate\n    $ shop README.md\n");
    let run = project.audit(&["suggest", "--operators=unary"]);
    run.assert_says("catch 1 of 2 survivors");
    let expected = r#"+    assert_eq!(run(&["--negate"], "#;
    assert!(
        run.stdout.contains("+++ b/tests/command_line.rs"),
        "{}",
        run.stdout
    );
    assert!(run.stdout.contains(expected), "{}", run.stdout);
}

#[test]
fn a_test_of_a_program_gets_an_option_that_only_the_help_names() {
    let source = r#"fn main() {
    let has = |name: &str| std::env::args().any(|it| it.strip_prefix("--") == Some(name));
    if has("help") {
        println!("Options:\n  -n, --negate  Turns the sign");
    } else if has("negate") {
        print!("{}", -(std::env::args().count() as i64));
    }
}
"#;
    let test = r#"#[test]
fn is_quiet() {
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_shop")).arg("a").output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "");
}
"#;
    let project = Project::package(2024, "")
        .file("src/main.rs", source)
        .file("tests/all.rs", test);
    let run = project.audit(&["suggest", "--operators=unary,comparison"]);
    for expected in ["fn applies_option_negate()", r#".args(["--negate"])"#] {
        assert!(run.stdout.contains(expected), "{}", run.stdout);
    }
}

#[test]
fn a_parsed_value_is_named_and_a_call_that_prints_is_neither_pinned_nor_called_harmless() {
    let source = r#"#[derive(Debug, PartialEq)]
pub enum Size { Small, Large }
pub fn size(text: &str) -> Option<Size> {
    match text { "small" => Some(Size::Small), "large" => Some(Size::Large), _ => None }
}
pub fn greet(times: u8) -> bool {
    print!("{}", !times);
    true
}
#[test]
fn is_small() { assert!(size("small").is_some()); }"#;
    let flags = ["suggest", "-F", r#"delete !|delete match arm "large""#];
    let run = Project::library(source).audit(&flags);
    run.assert_says("catch 1 of 2 survivors");
    let expected = r#"+    assert_eq!(size("large").unwrap(), Size::Large);"#;
    assert!(run.stdout.contains(expected), "{}", run.stdout);
    assert!(!run.stderr.contains("harmless"), "{}", run.stderr);
}

#[test]
fn a_new_file_needs_the_features_that_were_asked_for_and_no_test_leans_on_another() {
    let source = "use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
static IS_OPEN: AtomicBool = AtomicBool::new(false);
pub fn open(hour: u8) -> u8 { IS_OPEN.store(true, Relaxed); !hour }
pub fn is_closed() -> bool { !IS_OPEN.load(Relaxed) }
pub fn ring(times: u8) { let _ = 1 / u8::max(!times, times / 2); }
#[test]
fn builds() {}";
    let features = "[features]\ndefault = ['usual']\nusual = []\nextra = []";
    let project = Project::package(2024, features).file("src/lib.rs", source);
    let run = project.audit(&["suggest", "--operators=unary", "--all-features"]);
    assert!(
        run.stdout.contains("+#![cfg(feature = \"extra\")]\n"),
        "{}",
        run.stdout
    );
    assert!(run.stdout.contains("assert_eq!(open("), "{}", run.stdout);
    assert!(
        !run.stdout.contains("is_closed") && !run.stdout.contains("ring"),
        "{}",
        run.stdout
    );
}
