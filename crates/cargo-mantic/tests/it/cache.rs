//! What is reused after an edit, and what is not.

use std::fs;

use crate::project::{CHECKED_SUM, LOG, Project, Run};

/// A setting that decides whether one function's result is checked, and so whether its mutants
/// are caught. `text` is written to `path`, with `ON` replaced by `true` or `false`.
struct Switch {
    path: &'static str,
    text: &'static str,
}

const fn switch(path: &'static str, text: &'static str) -> Switch {
    Switch { path, text }
}

const SWITCHES: &[Switch] = &[
    switch("src/body.rs", "pub fn on() -> bool { ON }"),
    switch("src/constant.rs", "pub const CHECKS: bool = ON;"),
    switch(
        "src/folded.rs",
        "const fn on() -> bool { ON } pub const CHECKS: bool = on();",
    ),
    switch(
        "src/expanded.rs",
        "macro_rules! on { () => { ON } } pub fn on() -> bool { on!() }",
    ),
    switch(
        "src/implemented.rs",
        "pub trait Mode { const CHECKS: bool; }
        macro_rules! mode { ($on:expr) => { impl Mode for () { const CHECKS: bool = $on; } } }
        pub fn never_called() { mode!(ON); }",
    ),
    switch("src/detour.rs", "pub fn on() -> bool { ON }"),
    switch("src/included.txt", "ON"),
    switch(
        "src/example.rs",
        "/// ```\n/// assert!(shop::example::sum(3, 4) == 7 || !ON);\n/// ```\npub fn sum(a: u8, b: u8) -> u8 { a + b }",
    ),
    switch(
        "tests/own.rs",
        "#[test] fn own() { assert!(shop::own(3, 4) == 7 || !ON); }",
    ),
    switch("tests/helper/mod.rs", "pub fn on() -> bool { ON }"),
    switch("data/read.txt", "ON"),
    switch("data/detour.txt", "ON"),
    switch("../outside.txt", "ON"),
    switch("../neighbour/src/lib.rs", "pub fn on() -> bool { ON }"),
    switch(
        "build.rs",
        r#"fn main() { println!("cargo::rustc-env=BUILT=ON"); }"#,
    ),
    switch(".cargo/config.toml", "env.SETTING = 'ON'"),
    switch(".cargo/mantic.toml", "all_features = ON"),
];

/// For each function, the expression in its test that says whether to check it.
const CHECKS: &[(&str, &str)] = &[
    ("by_body", "shop::body::on()"),
    ("by_constant", "shop::constant::CHECKS"),
    ("by_const_fn", "shop::folded::CHECKS"),
    ("by_macro", "shop::expanded::on()"),
    ("by_impl", "<() as shop::implemented::Mode>::CHECKS"),
    (
        "by_include",
        r#"include_str!("../src/included.txt") == "true""#,
    ),
    ("by_helper", "helper::on()"),
    ("by_data", r#"says("data/read.txt")"#),
    ("by_outside_data", r#"says("../outside.txt")"#),
    ("by_neighbour", "neighbour::on()"),
    ("by_build_script", r#"env!("BUILT") == "true""#),
    (
        "by_variable",
        r#"std::env::var("SETTING").unwrap() == "true""#,
    ),
    ("by_feature", r#"cfg!(feature = "strict")"#),
    // Only a mutant's run gets as far as asking.
    ("by_detour", "sum != 7 && shop::detour::on()"),
    ("by_detour_data", r#"sum != 7 && says("data/detour.txt")"#),
];

fn switchboard() -> Project {
    let sum = |name: &str| format!("pub fn {name}(a: u8, b: u8) -> u8 {{ a + b }}\n");
    let mut library = sum("own");
    for module in [
        "body",
        "constant",
        "folded",
        "expanded",
        "implemented",
        "detour",
        "example",
    ] {
        library += &format!("pub mod {module};\n");
    }
    let mut tests = r#"mod helper;
        fn says(path: &str) -> bool { std::fs::read_to_string(path).unwrap() == "true" }"#
        .to_owned();
    for (name, is_on) in CHECKS {
        library += &sum(name);
        tests += &format!(
            "#[test] fn {name}() {{ let sum = shop::{name}(3, 4); if {is_on} {{ assert_eq!(sum, 7); }} }}\n"
        );
    }
    let manifest = "[features]\nstrict = []\n[dev-dependencies]\nneighbour.path = '../neighbour'";
    Project::package(2021, manifest)
        .file(
            "../neighbour/Cargo.toml",
            "package = { name = 'neighbour', edition = '2021' }",
        )
        .file("src/lib.rs", library)
        .file("tests/all.rs", tests)
}

#[test]
fn after_any_edit_the_verdicts_are_those_of_a_fresh_audit() {
    const ONLY_SUMS: [&str; 2] = ["-F", r"replace \+ with \*"];
    let mut random = fastrand::Rng::with_seed(8);
    let project = switchboard();
    let set = |switch: &Switch, is_on: bool| {
        project.write(switch.path, switch.text.replace("ON", &is_on.to_string()));
    };
    SWITCHES.iter().for_each(|switch| set(switch, true));
    let first = project.audit(&ONLY_SUMS);
    assert_eq!(first.code, Some(0), "{}", first.table());

    // Each switch goes off by itself, so that no other edit hides a stale catch.
    let mut order: Vec<&Switch> = SWITCHES.iter().collect();
    random.shuffle(&mut order);
    for (done, switch) in order.iter().enumerate() {
        set(switch, false);
        let cached = project.audit(&ONLY_SUMS).table();
        assert_eq!(
            cached.matches("unnoticed").count(),
            done + 1,
            "{}\n{cached}",
            switch.path
        );
    }
    for _ in 0..2 {
        for _ in 0..random.usize(2..9) {
            set(order[random.usize(..order.len())], true);
        }
        let cached = project.audit(&ONLY_SUMS).table();
        let fresh = project.audit(&[&ONLY_SUMS[..], &["--no-cache"]].concat());
        assert_eq!(cached, fresh.table());
    }
}

/// Each test notes when a mutant has changed its sum.
const LOGGED: &str = r#"
/// Adds.
pub fn left(a: u8, b: u8) -> u8 { a + b }
pub fn right(a: u8, b: u8) -> u8 { b + a }
#[cfg(test)]
mod tests {
    use std::io::Write;
    fn check(name: &str, sum: u8) {
        let mut log = THE_LOG;
        if sum != 7 { log.write_all(name.as_bytes()).unwrap(); }
    }
    #[test] fn left() { check("L", super::left(4, 3)); }
    #[test] fn right() { check("R", super::right(4, 3)); }
}
"#;

fn logged() -> String {
    LOGGED.replace("THE_LOG", LOG)
}

/// Audits, and returns the sorted letters of the tests that have been run against a mutant.
fn tests_run(project: &Project, arguments: &[&str]) -> (String, Run) {
    fs::write(project.outside("log"), "").unwrap();
    let run = project.audit(arguments);
    let mut letters: Vec<char> = project.log().chars().collect();
    letters.sort();
    letters.dedup();
    (letters.into_iter().collect(), run)
}

#[test]
fn only_what_an_edit_can_affect_is_run_again() {
    let project = Project::library(&logged()).file("README.md", "");
    let (letters, first) = tests_run(&project, &[]);
    assert_eq!(letters, "LR");

    let (letters, again) = tests_run(&project, &[]);
    again.assert_says("Reused the earlier runs");
    assert_eq!(
        (&*letters, again.code, &again.report),
        ("", first.code, &first.report)
    );
    assert_eq!(tests_run(&project, &["--no-cache"]).0, "LR");

    let mut source = logged();
    let edits = [
        (
            "/// Adds.",
            "// A comment moves every line.\n\n/// Sums.",
            "",
        ),
        ("{ b + a }", "{ a + b }", "R"),
        (r#"check("L","#, r#"check("M","#, "M"),
        (
            "#[test] fn right",
            r#"#[test] fn more() { check("N", super::left(5, 2)); } #[test] fn right"#,
            "N",
        ),
        ("pub fn right", "pub struct Extra; pub fn right", "MNR"),
    ];
    for (before, after, expected) in edits {
        source = source.replace(before, after);
        project.write("src/lib.rs", &source);
        project.write("README.md", after);
        assert_eq!(tests_run(&project, &[]).0, expected, "{after}");
    }
}

#[test]
fn a_damaged_cache_is_dropped() {
    let project = Project::library(&logged());
    let whole = project.audit(&[]).table();
    let stored = walkdir::WalkDir::new(project.root.join("target/mantic")).max_depth(3);
    for entry in stored.into_iter().flatten() {
        if entry.path().parent().unwrap().ends_with("cache") {
            let text = fs::read_to_string(entry.path()).unwrap();
            let forged = text
                .replace("unnoticed", "caught")
                .replace("Survived", "survived");
            assert_ne!(forged, text);
            fs::write(entry.path(), forged).unwrap();
        }
    }
    let (letters, run) = tests_run(&project, &[]);
    run.assert_says("is damaged, so it is dropped");
    assert_eq!((&*letters, run.table()), ("LR", whole));
}

#[test]
fn a_variable_of_one_ci_run_counts_only_for_a_test_that_could_read_it() {
    let reader = r#"#[test] fn checks() {
        let sum = shop::right(4, 3);
        if std::env::var_os("CI_FULL_TESTS").is_some() { assert_eq!(sum, 7); }
    }"#;
    let project = Project::library(&logged()).file("tests/reader.rs", reader);
    let audit = |variable: &str| {
        fs::write(project.outside("log"), "").unwrap();
        let mut command = project.mantic_command(&["-F", r"\+ with \*"]);
        project.finish(command.env(variable, "1").output().unwrap())
    };
    assert_eq!(audit("CI_FULL_TESTS").verdict("in right"), "caught");
    assert_eq!(audit("CI_JOB_ID").verdict("in right"), "unnoticed");
    assert!(!project.log().contains('L'));
}

#[test]
fn a_report_is_not_reused_for_tests_that_now_fail() {
    let test = r#"#[test] fn in_time() { assert_eq!(THE_LOG.metadata().unwrap().len(), 0); }"#;
    let project = Project::library(&format!("{CHECKED_SUM}{}", test.replace("THE_LOG", LOG)));
    assert_eq!(project.audit(&[]).code, Some(0));
    fs::write(project.outside("log"), "too late").unwrap();
    project.mantic(&[]).assert_fails(4, "1 test failed");
}

#[test]
fn a_killed_audit_is_resumed() {
    let waits = r#"if sum != 7 { log.write_all(name.as_bytes()).unwrap(); }
        while sum != 7 && name == "R" && log.metadata().unwrap().len() < 100 {
            for _ in 0..1_000_000 { std::hint::spin_loop(); }
            log.write_all(b" ").unwrap();
        }"#;
    let logs = "if sum != 7 { log.write_all(name.as_bytes()).unwrap(); }";
    let project = Project::library(&logged().replace(logs, waits));
    let command = project.mantic_command(&["-j1"]);
    let mut audit = project.start_until(command, || project.log().contains('R'));
    audit.kill().unwrap();
    audit.wait().unwrap();

    let (letters, run) = tests_run(&project, &["-j1"]);
    assert_eq!(letters.trim(), "R");
    run.assert_says("Reused the earlier runs of 4 mutants");
}

#[test]
fn a_test_that_connects_to_a_server_is_always_run_unless_the_server_is_its_own() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    let to_another = format!(r#"std::net::TcpStream::connect("{address}").unwrap(); check("R","#);
    let to_its_own = r#"let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        std::net::TcpStream::connect(server.local_addr().unwrap()).unwrap();
        check("L","#;
    let source = logged().replace(r#"check("R","#, &to_another);
    let project = Project::library(&source.replace(r#"check("L","#, to_its_own));
    project.audit(&[]);
    assert_eq!(tests_run(&project, &[]).0, "R");
}

#[test]
fn a_batch_is_run_again_after_an_edit_to_what_any_of_its_tests_uses() {
    let source = |result: u8| {
        let test = |n: u8| format!("#[test] fn routes_{n}() {{ assert_eq!(route({n}), 1); }}\n");
        let tests = String::from_iter((1..30).chain([200]).map(test));
        format!(
            "pub fn route(n: u8) -> u8 {{
                let is_far = n > 100;
                if is_far && matches!(n, 7 | 200) {{ detour(n) }} else {{ 1 }}
            }}
            fn detour(n: u8) -> u8 {{ if n == 200 {{ 1 }} else {{ {result} }} }}
            {tests}"
        )
    };
    let (project, flags) = (Project::library(&source(1)), ["-F", "replace > with < in"]);
    assert_eq!(project.audit(&flags).verdict("in route"), "unnoticed");
    project.write("src/lib.rs", source(2));
    assert_eq!(project.audit(&flags).verdict("in route"), "caught");
}
