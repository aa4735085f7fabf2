//! `--in-diff` and `--since`, on diffs that git has made.

use std::fs;

use expect_test::expect;

use crate::project::{Project, Run};

const LIBRARY: &str = "\u{feff}pub fn first(a: u8) -> u8 { a + 1 }\r
pub fn second(a: u8) -> u8 { a + 2 }\r
pub fn third(a: u8) -> u8 { a + 3 }\r
#[path = \"é \\\"x\\\".rs\"] pub mod odd;\r
pub mod old;\r
pub mod gone;\r
";

const SUMS: [&str; 3] = ["--list", "-F", r"\+ with -"];

fn git(project: &Project, arguments: &[&str]) -> Vec<u8> {
    let mut command = project.command("git");
    command.env("GIT_CONFIG_GLOBAL", "/dev/null").args([
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.invalid",
    ]);
    let output = command.args(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    output.stdout
}

fn commit(project: &Project) {
    git(project, &["add", "--all", ":/"]);
    git(project, &["commit", "--quiet", "--message=Work"]);
}

/// A workspace below its repository's root, with a commit on `main` and every kind of change since.
fn changed_project() -> Project {
    let moved = "pub fn moved(a: u8) -> u8 { a + 4 }\n// One.\n// Two.\n// Three.\npub fn edited(a: u8) -> u8 { a + 5 }\n";
    let project = Project::library(LIBRARY)
        .file("src/é \"x\".rs", "pub fn odd(a: u8) -> u8 { a + 6 }")
        .file("src/old.rs", moved)
        .file("src/gone.rs", "pub fn gone() {}\n")
        .file("picture.bin", b"\0\x01")
        .file("latin.txt", b"caf\xe9\n")
        .file("../src/lib.rs", "// Another project.\n")
        .file("../.gitignore", "target\nreport\n*.diff\n");
    git(
        &project,
        &["init", "--quiet", "--initial-branch=main", ".."],
    );
    commit(&project);
    git(&project, &["switch", "--quiet", "--create", "work"]);

    let library = LIBRARY
        .replace("a + 1", "a + 10")
        .replace("a + 3", "a + 30");
    project.write(
        "src/lib.rs",
        library
            .replace("old", "new")
            .replace("pub mod gone;\r\n", ""),
    );
    project.write("src/é \"x\".rs", "pub fn odd(a: u8) -> u8 { a + 60 }");
    project.write("src/new.rs", moved.replace("a + 5", "a + 50"));
    fs::remove_file(project.root.join("src/old.rs")).unwrap();
    fs::remove_file(project.root.join("src/gone.rs")).unwrap();
    project.write("picture.bin", b"\0\x02");
    project.write("latin.txt", b"th\xe9\n");
    project.write(
        "../src/lib.rs",
        "// Another project.\n// With a second line.\n",
    );
    commit(&project);
    project
}

fn with_diff(project: &Project, diff: impl AsRef<[u8]>, arguments: &[&str]) -> Run {
    let path = project.outside("change.diff");
    fs::write(&path, diff).unwrap();
    project.mantic(&[arguments, &["--in-diff", path.to_str().unwrap()]].concat())
}

#[test]
fn every_form_of_a_diff_selects_the_same_mutants() {
    let project = changed_project();
    let since = project.mantic(&[&SUMS[..], &["--since", "main"]].concat());
    expect![[r#"
        src/lib.rs:1:31: replace + with - in first
        src/lib.rs:3:31: replace + with - in third
        src/new.rs:5:32: replace + with - in edited
        src/é "x".rs:1:29: replace + with - in odd
    "#]]
    .assert_eq(&since.stdout);

    let forms: [&[&str]; 8] = [
        &["diff", "main"],
        &["diff", "main", "--binary", "--unified=0"],
        &["diff", "main", "--no-prefix"],
        &["diff", "main", "--relative"],
        &["diff", "main", "--color=always"],
        &[
            "-c",
            "core.quotePath=false",
            "-c",
            "diff.mnemonicPrefix=true",
            "diff",
            "main",
        ],
        &["show"],
        &["format-patch", "--stdout", "main"],
    ];
    for form in forms {
        let run = with_diff(&project, git(&project, form), &SUMS);
        assert_eq!(run.stdout, since.stdout, "{form:?}\n{}", run.stderr);
    }

    let mut piped = project.mantic_command(&[&SUMS[..], &["--in-diff", "-"]].concat());
    piped.stdin(fs::File::open(project.outside("change.diff")).unwrap());
    assert_eq!(project.finish(piped.output().unwrap()).stdout, since.stdout);
}

#[test]
fn since_takes_in_new_files_and_leaves_out_what_the_other_branch_did() {
    let project = changed_project();
    git(&project, &["switch", "--quiet", "--create", "later"]);
    let library = fs::read_to_string(project.root.join("src/lib.rs")).unwrap();
    project.write("src/lib.rs", library.replace("a + 2", "a + 20"));
    commit(&project);
    git(&project, &["switch", "--quiet", "work"]);

    let empty = project.audit(&["--since", "later", "--min-score", "100"]);
    assert_eq!((empty.code, empty.mutants().len()), (Some(0), 0));

    project.write("src/lib.rs", format!("{library}pub mod fresh;\n"));
    project.write(
        "src/fresh.rs",
        "pub fn fresh(a: u8) -> u8 { a + 7 }\n#[test] fn works() { assert_eq!(fresh(9), 16); }",
    );
    expect![[r#"
        caught     src/fresh.rs:1:29: replace fresh -> u8 with 0
        caught     src/fresh.rs:1:29: replace fresh -> u8 with 1
        caught     src/fresh.rs:1:31: replace + with - in fresh
        caught     src/fresh.rs:1:31: replace + with * in fresh
        caught     src/fresh.rs:1:33: replace 7 with 6 in fresh
    "#]]
    .assert_eq(&project.audit(&["--since", "later"]).table());
}

#[test]
fn nothing_that_git_is_told_hides_a_change() {
    let sum = |name: &str| format!("pub fn {name}(a: u8) -> u8 {{ a + 1 }}\n");
    let modules = "pub mod assumed; pub mod sparse; pub mod nested;\n";
    let project = Project::library(&format!("{modules}{}", sum("plain")))
        .file("src/assumed.rs", sum("assumed"))
        .file("src/sparse.rs", sum("sparse"))
        .file("src/nested/mod.rs", sum("nested"))
        .file(".gitattributes", "*.rs -diff\n")
        .file(".gitignore", "target\n");
    git(&project, &["-C", "src/nested", "init", "--quiet"]);
    git(&project, &["-C", "src/nested", "add", "."]);
    git(&project, &["-C", "src/nested", "commit", "-qm", "Work"]);
    git(&project, &["init", "--quiet"]);
    commit(&project);
    git(
        &project,
        &["update-index", "--assume-unchanged", "src/assumed.rs"],
    );
    git(
        &project,
        &["update-index", "--skip-worktree", "src/sparse.rs"],
    );
    for file in ["lib.rs", "assumed.rs", "sparse.rs", "nested/mod.rs"] {
        let path = project.root.join("src").join(file);
        let text = fs::read_to_string(&path).unwrap();
        fs::write(path, text.replace("a + 1", "a + 2")).unwrap();
    }

    let mut command = project.mantic_command(&[&SUMS[..], &["--since", "HEAD"]].concat());
    command.env("GIT_LITERAL_PATHSPECS", "1");
    command.env("GIT_EXTERNAL_DIFF", "true");
    expect![[r#"
        src/assumed.rs:1:33: replace + with - in assumed
        src/lib.rs:2:31: replace + with - in plain
        src/nested/mod.rs:1:32: replace + with - in nested
        src/sparse.rs:1:32: replace + with - in sparse
    "#]]
    .assert_eq(&project.finish(command.output().unwrap()).stdout);
}

#[test]
fn a_diff_that_cannot_be_used_says_why() {
    let project = changed_project();
    let backwards = git(&project, &["diff", "work", "main", "--", "src/lib.rs"]);
    with_diff(&project, backwards, &[])
        .assert_fails(5, "line 1 of src/lib.rs is not as the diff shows it");
    let missing = git(&project, &["diff", "work", "main", "--", "src/gone.rs"]);
    with_diff(&project, missing, &[]).assert_fails(5, "src/gone.rs");
    with_diff(&project, "fatal: bad revision\n", &[]).assert_fails(6, "cannot use the diff in");
    let context =
        "*** a/src/lib.rs\n--- b/src/lib.rs\n***************\n*** 1 ****\n! a\n--- 1 ----\n! b\n";
    with_diff(&project, context, &[]).assert_fails(6, "no unified diff");
    project
        .mantic(&["--in-diff", "absent.diff"])
        .assert_fails(1, "cannot read absent.diff");
    project
        .mantic(&["--since=--output=x"])
        .assert_fails(1, "git knows no such commit");
    assert!(!project.root.join("x").exists());
    assert_eq!(with_diff(&project, "", &[]).code, Some(0));
    Project::library("")
        .mantic(&["--since", "main"])
        .assert_fails(1, "not a git repository");
}

#[cfg(unix)]
#[test]
fn a_new_or_changed_link_touches_all_of_its_target() {
    use std::os::unix::fs::symlink;

    let project = Project::library("pub mod chosen;")
        .file(".gitignore", "target")
        .file("old.rs", "")
        .file("new.rs", "pub fn untested() -> bool { true }");
    let link = project.root.join("src/chosen.rs");
    symlink("../old.rs", &link).unwrap();
    project.git(&["init"]);
    project.git(&["add", "."]);
    project.git(&["commit", "-m", "first"]);
    std::fs::remove_file(&link).unwrap();
    symlink("../new.rs", &link).unwrap();
    symlink("nowhere", project.root.join("dangling.rs")).unwrap();
    project.git(&["add", "."]);
    std::fs::write(project.outside("diff"), project.git(&["diff", "HEAD"])).unwrap();
    for flags in [["--since", "HEAD"], ["--in-diff", "../diff"]] {
        let listed = project.mantic(&[&["--list"], &flags[..]].concat());
        assert!(listed.stdout.starts_with("new.rs:1:"), "{}", listed.stderr);
    }
}

#[cfg(unix)]
#[test]
fn since_is_right_in_a_hook_of_a_linked_worktree() {
    let project = Project::empty()
        .file("README", "one")
        .file("rust/Cargo.toml", "package.name = 'shop'")
        .file("rust/src/lib.rs", "pub fn untested() -> bool { true }");
    project.git(&["init"]);
    project.git(&["add", "."]);
    project.git(&["commit", "-m", "first"]);
    project.git(&["worktree", "add", "../linked"]);
    std::fs::write(project.outside("linked/README"), "two").unwrap();
    let mut command = project.mantic_command(&["-d", "../linked/rust", "--since", "HEAD"]);
    command.env("GIT_DIR", project.root.join(".git/worktrees/linked"));
    let run = project.finish(command.output().unwrap());
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    run.assert_says("the diff touches no Rust code");
}

#[test]
fn another_diff_builds_only_the_crates_that_it_touches() {
    let sums = |first: u8, second: u8| {
        format!(
            "pub fn first(a: u8) -> u8 {{ a + {first} }}\npub fn second(a: u8) -> u8 {{ a + {second} }}\n"
        )
    };
    let script = "use std::io::Write;
        fn main() {
            println!(\"cargo::rerun-if-changed=build.rs\");
            let log = std::path::Path::new(env!(\"OUTSIDE\")).join(\"log\");
            std::fs::File::options().append(true).open(log).unwrap().write_all(b\"ran\").unwrap();
        }";
    let test = "#[test] fn calls() { first(1); second(1); parts::first(1); parts::second(1); }";
    let project = Project::package(
        2024,
        "[lib]\ndoctest = false\n[dependencies]\nparts.path = 'parts'",
    )
    .file("build.rs", script)
    .file("src/lib.rs", sums(1, 2) + test)
    .file(
        "parts/Cargo.toml",
        "package = { name = 'parts', edition = '2024' }\nlib.doctest = false",
    )
    .file("parts/src/lib.rs", sums(1, 2));
    // The source stays the same, so only the diff can call for a build.
    let audit = |touched: &[(&str, usize)]| {
        let hunk = |&(file, line): &(&str, usize)| {
            let text = sums(1, 2).lines().nth(line - 1).unwrap().to_owned();
            format!("--- a/{file}\n+++ b/{file}\n@@ -{line} +{line} @@\n-old\n+{text}\n")
        };
        let diff = String::from_iter(touched.iter().map(hunk));
        let run = with_diff(&project, diff, &["--workspace", "-F", r"\+ with -"]);
        let log = fs::read_to_string(project.outside("report/debug.log")).unwrap();
        (run.table(), log.contains("--crate-name=parts"))
    };
    audit(&[("src/lib.rs", 1)]);
    let (table, has_built_parts) = audit(&[("src/lib.rs", 2)]);
    assert_eq!(
        table,
        "caught     src/lib.rs:2:32: replace + with - in second\n"
    );
    assert!(!has_built_parts);
    assert_eq!(project.log(), "ran");

    let (table, has_built_parts) = audit(&[("parts/src/lib.rs", 1)]);
    assert_eq!(
        table,
        "unnoticed  parts/src/lib.rs:1:31: replace + with - in first\n"
    );
    assert!(has_built_parts);
}
