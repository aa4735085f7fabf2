//! Every kind of test that `cargo test` runs.

use crate::project::Project;

/// A function for each of `names`, which only one test should catch.
fn sums(names: &[&str]) -> String {
    names
        .iter()
        .map(|name| format!("pub fn {name}(a: i32) -> i32 {{ a + 5 }}\n"))
        .collect()
}

fn check_doctests(edition: u16) {
    let source = "
/// ```
/// assert_eq!(shop::plain(17), 22);
/// ```
pub fn plain(a: i32) -> i32 { a + 5 }

/// ```should_panic
/// assert_ne!(shop::panicking(17), 22);
/// ```
pub fn panicking(a: i32) -> i32 { a + 5 }

/// ```should_panic
/// fn main() { assert_ne!(shop::own_main(17), 22); }
/// ```
/// ```ignore
/// assert_eq!(shop::never_run(17), 22);
/// ```
/// ```no_run
/// assert_eq!(shop::never_run(17), 22);
/// ```
pub fn own_main(a: i32) -> i32 { a + 5 }
pub fn never_run(a: i32) -> i32 { a + 5 }

/// ```standalone_crate
/// shop::indexes(&[1], 0);
/// ```
pub fn indexes(items: &[u8], at: usize) -> u8 {
    items[(at + 1) % 2 ^ 1]
}
";
    let run = Project::package(edition, "")
        .file("src/lib.rs", source)
        .audit(&["--operators=arithmetic"]);
    assert_eq!(
        run.catcher("- in plain"),
        ("shop::doc src/lib.rs - plain (line 2)", "assertion")
    );
    assert_eq!(
        run.catcher("- in panicking").0,
        "shop::doc src/lib.rs - panicking (line 7)"
    );
    assert_eq!(
        run.catcher("- in own_main").0,
        "shop::doc src/lib.rs - own_main (line 12)"
    );
    assert_eq!(run.catcher("- in indexes").1, "panic");
    assert_eq!(run.verdict("- in never_run"), "unreached");
    assert_eq!(run.report["tests"]["count"], 4);
}

#[test]
fn separate_doctests_are_named_and_run() {
    check_doctests(2021);
}

#[test]
fn merged_doctests_are_named_and_run_one_by_one() {
    check_doctests(2024);
}

#[test]
fn tests_of_every_target_and_style_are_run() {
    let library = sums(&[
        "panics", "errs", "ignored", "threaded", "bare", "example", "in_place",
    ]);
    let tests = r#"
#[test] #[should_panic(expected = "22")]
fn panics() { panic!("{}", shop::panics(17)); }
#[test]
fn errs() -> Result<(), ()> { if shop::errs(17) == 22 { Ok(()) } else { Err(()) } }
#[test] #[ignore]
fn ignored() { assert_eq!(shop::ignored(17), 22); }
#[test]
fn threaded() { assert_eq!(std::thread::spawn(|| shop::threaded(17)).join().unwrap(), 22); }
#[test]
fn in_place() {
    assert_eq!(std::env::current_dir().unwrap(), std::path::Path::new(env!("CARGO_MANIFEST_DIR")));
    assert!(std::env::var("RUSTC_WRAPPER").is_err());
    assert!(std::fs::read_to_string("src/lib.rs").unwrap().starts_with("pub fn panics(a: i32) -> i32 { a + 5 }"));
    assert_eq!(shop::in_place(17), 22);
}"#;
    let manifest =
        "[[test]]\nname = 'bare'\nharness = false\n[[example]]\nname = 'demo'\ntest = true";
    let run = Project::package(2021, manifest)
        .file("src/lib.rs", library)
        .file("src/main.rs", "fn own(a: i32) -> i32 { a + 5 }\nfn main() {}\n#[test] fn t() { assert_eq!(own(17), 22); }")
        .file("tests/all.rs", tests)
        .file("tests/bare.rs", "fn main() { assert_eq!(std::env::args().count(), 1); assert_eq!(shop::bare(17), 22); }")
        .file("examples/demo.rs", "fn main() { 1 + 1; }\n#[test] fn t() { assert_eq!(shop::example(17), 22); }")
        .audit(&["-F", "with - in"]);
    for name in ["panics", "errs", "threaded", "in_place"] {
        assert_eq!(
            run.catcher(name),
            (&*format!("shop::test/all {name}"), "assertion")
        );
    }
    assert_eq!(run.catcher("bare").0, "shop::test/bare main");
    assert_eq!(run.catcher("own").0, "shop::bin/shop t");
    assert_eq!(run.catcher("example").0, "shop::example/demo t");
    assert_eq!(run.verdict("ignored"), "unreached");
    assert_eq!(run.mutants().len(), 8);
}

#[test]
fn an_async_test_of_async_code_is_run() {
    let source = "
pub async fn total(a: i32) -> i32 { std::future::ready(a).await + async { 5 }.await }
#[test]
fn totals() {
    fn spawnable(task: impl Future<Output = i32> + Send) -> impl Future<Output = i32> { task }
    let mut context = std::task::Context::from_waker(std::task::Waker::noop());
    assert_eq!(std::pin::pin!(spawnable(total(17))).poll(&mut context), 22.into());
}";
    let run = Project::library(source).audit(&[]);
    assert_eq!(
        (run.code, run.mutants().len()),
        (Some(0), 6),
        "{}",
        run.table()
    );
}

#[test]
fn tests_in_other_members_count_when_cargo_would_run_them() {
    let package =
        |name: &str| format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n");
    let project = Project::empty()
        .file(
            "Cargo.toml",
            "[workspace]\nmembers = ['core', 'app']\nresolver = '2'",
        )
        .file("core/Cargo.toml", package("shop-core"))
        .file("core/src/lib.rs", sums(&["total"]))
        .file(
            "app/Cargo.toml",
            package("shop-app") + "[dependencies]\nshop-core.path = '../core'",
        )
        .file(
            "app/src/lib.rs",
            sums(&["own"]) + "#[test] fn totals() { assert_eq!(shop_core::total(17), 22); }",
        );
    assert_eq!(
        project.audit(&[]).catcher("- in total").0,
        "shop-app::lib totals"
    );

    let run = project.audit(&["-p", "shop-core"]);
    assert_eq!(run.verdict("- in total"), "unreached");
    assert!(!run.table().contains("app/"));

    project.write(".cargo/mutants.toml", "test_workspace = true");
    let run = project.audit(&["-d", "core"]);
    assert_eq!(
        run.verdict("core/src/lib.rs:1:33: replace + with - in total"),
        "caught"
    );
    assert!(!run.table().contains("app/"));
}

#[test]
fn a_test_crate_that_takes_in_a_production_file_tests_it() {
    let run = Project::package(2021, "")
        .file("src/main.rs", "mod sums;\nfn main() { sums::total(1); }")
        .file("src/sums.rs", sums(&["total"]))
        .file("tests/inside.rs", "#[path = \"../src/sums.rs\"] mod sums;\n#[test] fn t() { assert_eq!(sums::total(17), 22); }")
        .audit(&["--operators=arithmetic"]);
    assert_eq!(run.catcher("- in total").0, "shop::test/inside t");
}

#[cfg(unix)]
#[test]
fn the_users_own_wrapper_and_runner_are_still_called() {
    use std::os::unix::fs::PermissionsExt;

    let source = sums(&["total"])
        + r#"#[test] fn t() { assert!(cfg!(wrapped)); assert!(std::env::var("RAN").is_ok()); assert_eq!(total(17), 22); }"#;
    let config =
        "build.rustc-wrapper = './wrap.sh'\n[target.'cfg(unix)']\nrunner = ['env', 'RAN=1']";
    let project = Project::library(&source)
        .file("wrap.sh", "#!/bin/sh\nexec \"$@\" --cfg wrapped\n")
        .file(".cargo/config.toml", config);
    std::fs::set_permissions(
        project.root.join("wrap.sh"),
        PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    assert_eq!(project.audit(&[]).verdict("- in total"), "caught");
}
