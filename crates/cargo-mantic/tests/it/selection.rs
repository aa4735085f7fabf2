//! Flags, config files and comments that choose the mutants.

use expect_test::expect;

use crate::project::{CHECKED_SUM, Project, text};

fn project() -> Project {
    Project::package(2021, "[features]\ndefault = ['small']\nsmall = []\nlarge = []")
        .file("src/lib.rs", "pub mod deep;\n#[cfg(feature = \"small\")] pub fn small() { g() }\n#[cfg(feature = \"large\")] pub fn large() { g() }\nfn g() {}")
        .file("src/deep/mod.rs", "pub fn negate(a: u8) -> Result<u8, ()> { Ok(u8::from(!a)) }")
}

#[test]
fn flags_choose_files_names_operators_and_features() {
    let project = project();
    let list = |flags: &[&str]| project.mantic(&[&["--list"], flags].concat()).stdout;
    expect![[r#"
        src/deep/mod.rs:1:42: replace negate -> Result<u8, ()> with Ok(0)
        src/deep/mod.rs:1:42: replace negate -> Result<u8, ()> with Ok(1)
        src/deep/mod.rs:1:54: delete ! in negate
        src/lib.rs:2:44: replace small with ()
    "#]]
    .assert_eq(&list(&[]));
    assert_eq!(
        list(&["-e", "deep"]),
        "src/lib.rs:2:44: replace small with ()\n"
    );
    assert_eq!(
        list(&[
            "-f",
            "src/*.rs",
            "--no-default-features",
            "--features=large"
        ]),
        "src/lib.rs:3:44: replace large with ()\n"
    );
    assert_eq!(
        list(&["-F", "negate", "-E", r"Ok\("]),
        list(&["--operators=unary"])
    );
    assert_eq!(list(&["--all-features", "-f", "lib.rs"]).lines().count(), 2);
}

#[test]
fn the_config_of_cargo_mutants_is_read_beside_ours() {
    let theirs = "exclude_globs = ['lib.rs']\nerror_values = ['()']\nskip_calls = ['from']\ncap_lints = true\nnew_key = 1";
    let ours = "\u{feff}format = 1\r\nexclude_re = ['Ok\\(1']\r\n";
    let run = project()
        .file(".cargo/mutants.toml", theirs)
        .file(".cargo/mantic.toml", ours)
        .mantic(&["--list"]);
    expect![[r#"
        src/deep/mod.rs:1:42: replace negate -> Result<u8, ()> with Ok(0)
        src/deep/mod.rs:1:42: replace negate -> Result<u8, ()> with Err(())
    "#]]
    .assert_eq(&run.stdout);
    run.assert_says("these keys of .cargo/mutants.toml are unknown, and ignored: new_key");
}

#[test]
fn accepted_and_skipped_mutants_are_reported_but_not_scored() {
    let source = format!(
        "{CHECKED_SUM}// mantic: skip generated\npub mod table;\npub fn log() {{ println!() }}"
    );
    let project = Project::library(&source).file("src/table.rs", "pub fn size() -> bool { !true }");
    let run = project.audit(&[]);
    assert_eq!(run.code, Some(2));
    assert_eq!(text(run.mutant("delete ! in size"), "reason"), "generated");

    let id = text(run.mutant("replace log with ()"), "id");
    let config = format!(
        "accept = [{{ id = '{id}', reason = 'only logs' }}, {{ id = 'gone', reason = '' }}]"
    );
    project.write(".cargo/mantic.toml", config);
    project.write("src/lib.rs", format!("// Moves every line.\n{source}"));
    let run = project.audit(&[]);
    assert_eq!(run.verdict("replace log with ()"), "skipped");
    assert_eq!(
        text(run.mutant("replace log with ()"), "reason"),
        "only logs"
    );
    run.assert_says("the accepted id `gone` matches no mutant");
    assert_eq!(run.code, Some(0));
}

#[test]
fn an_accepted_id_of_either_kind_never_passes_to_another_mutant() {
    let source = "pub fn tidy(v: &mut Vec<u32>) { v.reserve(8); v.sort(); v.push(9); }
        #[test] fn ends_with_nine() { let mut v = vec![2, 1]; tidy(&mut v); assert_eq!(v[2], 9); }";
    let project = Project::library(source);
    let audit = || project.audit(&["--operators=statement"]);
    let first = audit();
    for field in ["id", "former_id"] {
        let id = text(first.mutant("v.reserve(8) in tidy"), field);
        let config = format!("accept = [{{ id = '{id}', reason = 'only speed' }}]");
        project.write(".cargo/mantic.toml", config);
        project.write("src/lib.rs", source);
        assert_eq!(audit().verdict("v.reserve(8) in tidy"), "skipped");

        project.write("src/lib.rs", source.replace("v.reserve(8);", ""));
        let edited = audit();
        assert_eq!(edited.verdict("v.sort() in tidy"), "unnoticed");
        edited.assert_says("matches no mutant");
    }
}

#[test]
fn the_profile_decides_whether_overflow_panics() {
    let source =
        "pub fn next(a: u8) -> u8 { a + 1 }\n#[test] fn calls() { next(std::hint::black_box(0)); }";
    let project = Project::library(source);
    assert_eq!(project.audit(&[]).catcher("+ with - in next").1, "panic");
    assert_eq!(
        project
            .audit(&["--profile=release"])
            .verdict("+ with - in next"),
        "unnoticed"
    );
}
