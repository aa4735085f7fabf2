//! What depends on how the user's crate is built: profile, features, lints and environment.

use std::fs;
use std::process::Command;

use crate::project::{DEBUG_ASSERTIONS, Project, succeed, text};

const CHECKED: &str = "--cfg=checked";

fn assembly(project: &Project, flags: &[&str]) -> String {
    let file = project.path("shapes.s");
    let emit = format!("--emit=asm={}", file.display());
    succeed(
        project
            .cargo("rustc")
            .args(["--", "-Ccodegen-units=1", &emit])
            .args(flags),
    );
    without_hashes(&fs::read_to_string(file).unwrap())
}

/// The names of symbols and constants have hashes of the source in them.
fn without_hashes(assembly: &str) -> String {
    let pieces = assembly.split_inclusive(|c: char| !matches!(c, '0'..='9' | 'a'..='f'));
    let is_hash = |piece: &str| piece.len() > 16 && piece.ends_with(['E', '.']);
    pieces
        .map(|piece| if is_hash(piece) { "#" } else { piece })
        .collect()
}

fn noticed(program: &mut Command) -> String {
    text(&succeed(program).stdout)
}

#[test]
fn a_release_build_has_the_machine_code_of_the_bare_functions() {
    let project = Project::new("machine_code", "shapes.rs", "lib.rs");
    let bare = assembly(&project, &[]);
    for function in [
        "sort",
        "parse",
        "halve",
        "offset",
        "evens",
        "wait",
        "title_mut",
        "enqueue",
    ] {
        assert!(bare.contains(function), "no code for `{function}`");
    }
    let checked = assembly(&project, &[CHECKED]);
    for (checked_line, bare_line) in checked.lines().zip(bare.lines()) {
        assert_eq!(checked_line, bare_line);
    }
    assert_eq!(checked.len(), bare.len());

    let switched_on = assembly(&project, &[CHECKED, DEBUG_ASSERTIONS]);
    assert!(switched_on.contains("Post-condition of sort"));
}

#[test]
fn a_release_build_still_type_checks() {
    let project = Project::new("mistyped", "mistyped.rs", "lib.rs");
    let errors = text(&project.cargo("build").output().unwrap().stderr);
    for mistake in [
        "method named `is_empty`",
        "method named `is_some`",
        "value `missing`",
    ] {
        assert!(errors.contains(mistake), "{errors}");
    }
}

#[test]
fn a_release_build_keeps_only_what_is_always_on() {
    let project = Project::new("release", "switches.rs", "main.rs");
    succeed(&mut project.cargo("build"));
    let output = succeed(&mut project.program());
    assert_eq!(text(&output.stdout), "always wrapper mark");
    assert!(text(&output.stderr).contains("`probe!` is compiled out"));
}

#[test]
fn the_environment_selects_kinds_of_oracle() {
    let project = Project::new("selected", "switches.rs", "main.rs");
    let build = || {
        let mut cargo = project.cargo("rustc");
        cargo.args(["--", DEBUG_ASSERTIONS]);
        cargo
    };
    let run = |list: &str| noticed(project.program().env("MANTIC_ORACLES", list));

    succeed(&mut build());
    let all = "pre overflow post old invariant const beside always wrapper mark";
    assert_eq!(noticed(&mut project.program()), all);
    assert_eq!(run("all"), all);

    // A `const fn` reads the variable when it is compiled.
    succeed(build().env("MANTIC_ORACLES", "none"));
    assert_eq!(run("none"), "");
    assert_eq!(run(""), "");
    assert_eq!(run("model,cross-check"), "");
    assert_eq!(run("precondition"), "pre overflow beside always wrapper");
    assert_eq!(run("postcondition, inner"), "post old mark");
    assert_eq!(run("invariant"), "invariant");

    let misspelt = succeed(project.program().env("MANTIC_ORACLES", "invariant,post"));
    assert!(text(&misspelt.stdout).starts_with("correct "));
    assert!(text(&misspelt.stderr).contains("but it has `post`"));
}

#[test]
fn contracts_work_without_std_or_alloc() {
    let project = Project::new("without_std", "switches.rs", "main.rs");
    succeed(
        project
            .cargo("rustc")
            .args(["--no-default-features", "--", DEBUG_ASSERTIONS]),
    );
    let expected = "pre overflow post old invariant const beside always";
    assert_eq!(noticed(&mut project.program()), expected);
}

#[test]
fn generated_code_passes_strict_lints() {
    let project = Project::new("strict", "shapes.rs", "lib.rs");
    for features in ["std", "alloc"] {
        for assertions in [DEBUG_ASSERTIONS, "-Cdebug-assertions=off"] {
            let mut clippy = project.cargo("clippy");
            clippy.args(["--no-default-features", "--features", features]);
            succeed(clippy.args(["--", CHECKED, assertions]));
        }
    }
}

#[test]
fn clauses_appear_in_the_documentation_as_text() {
    let project = Project::new("documented", "shapes.rs", "lib.rs");
    succeed(project.cargo("rustdoc").args(["--", CHECKED]));
    let folder = project.target().join("doc/documented");
    let page = |name: &str| fs::read_to_string(folder.join(name)).unwrap();

    let parse = page("fn.parse.html");
    assert!(parse.contains("<p>Reads a number.</p>"));
    assert!(
        parse.contains("requires !s.is_empty() // need &lt;b&gt;input&lt;/b&gt; ``` at_once\n")
    );
    assert!(parse.contains("ensures ret.is_ok() -&gt; *pos &gt; old(*pos)"));
    assert!(
        page("struct.Names.html").contains("invariant distinct(&amp;self.names), self.count()")
    );
}
