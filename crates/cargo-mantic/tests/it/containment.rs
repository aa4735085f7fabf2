//! What a mutant can and cannot do to the machine. Every target here is a decoy of the test's own.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use crate::project::{Project, Run, text};

/// The flags that leave one mutant for each function `harms_*`, which makes it true.
const ONLY_HARM: [&str; 2] = ["-F", "replace harms_.* with true"];

/// A library with one test for each (name, code). The code runs only under that name's mutant.
fn harmful(harms: &[(&str, &str)]) -> Project {
    let mut source = r#"#[cfg(test)]
fn outside(name: &str) -> std::path::PathBuf { (std::env::var("OUTSIDE").unwrap() + "/" + name).into() }
"#
    .to_owned();
    for (name, code) in harms {
        source += &format!(
            "pub fn harms_{name}(a: u8) -> bool {{ a > 9 }}\n\
             #[test] fn {name}() {{ use std::fs::*; if harms_{name}(1) {{ {code} }} }}\n"
        );
    }
    Project::library(&source)
}

/// The sandbox must have stopped the mutant of `name`, and no test have been credited for that.
#[track_caller]
fn assert_refused(run: &Run, name: &str, attempt: &str) {
    let mutant = run.mutant(&format!("harms_{name} -> bool with true"));
    assert_eq!(text(mutant, "verdict"), "unnoticed", "{name}");
    let reason = format!("the sandbox stopped it when it tried to {attempt}");
    assert_eq!(text(mutant, "reason"), reason);
    assert!(run.stdout.contains(&reason), "{}", run.stdout);
}

#[track_caller]
fn assert_all_caught(run: &Run) {
    assert_eq!(run.code, Some(0), "{}{}", run.stdout, run.stderr);
    assert!(
        !run.mutants().is_empty() && !run.stderr.contains("flaky"),
        "{}",
        run.stderr
    );
}

fn change(path: &Path) -> String {
    format!("change {}", path.canonicalize().unwrap().display())
}

#[test]
fn a_mutant_changes_no_file_of_the_users_by_any_way() {
    let harms = [
        ("absolute", r#"remove_file(outside("decoy")).unwrap();"#),
        ("sibling", r#"write("../decoy", "").unwrap();"#),
        ("link", r#"write("link", "").unwrap();"#),
        ("quietly", r#"let _ = remove_file(outside("decoy"));"#),
        (
            "rename",
            r#"rename(outside("decoy"), std::env::temp_dir().join("a")).unwrap();"#,
        ),
        (
            "second_name",
            r#"hard_link(outside("decoy"), "a").unwrap(); write("a", "").unwrap();"#,
        ),
        (
            "mode",
            r#"let file = File::open(outside("decoy")).unwrap();
            file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0)).unwrap();"#,
        ),
        (
            "time",
            r#"File::open(outside("decoy")).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();"#,
        ),
        (
            "child",
            r#"assert!(std::process::Command::new("rm").arg(outside("decoy")).status().unwrap().success());"#,
        ),
        ("modules", r#"remove_file("node_modules/decoy").unwrap();"#),
        (
            "project",
            r#"write(outside("mön projet/Cargo.toml"), "").unwrap();"#,
        ),
    ];
    let project = harmful(&harms).file("node_modules/decoy", "precious");
    let decoy = project.outside("decoy");
    fs::write(&decoy, "precious").unwrap();
    symlink(&decoy, project.root.join("link")).unwrap();
    let state = || {
        let found = decoy.metadata().unwrap();
        (
            fs::read(&decoy).unwrap(),
            found.permissions(),
            found.modified().unwrap(),
        )
    };
    let before = state();
    let run = project.audit(&ONLY_HARM);
    assert_eq!(state(), before);
    for (name, _) in harms {
        let target = match name {
            "modules" => project.root.join("node_modules/decoy"),
            "project" => project.root.join("Cargo.toml"),
            _ => decoy.clone(),
        };
        assert_refused(&run, name, &change(&target));
    }
}

#[test]
fn a_mutant_signals_only_its_own_processes() {
    let mut decoy = Command::new("sleep").arg("600").spawn().unwrap();
    let kill = |process: &str| {
        format!(
            r#"unsafe extern "C" {{ safe fn kill(id: u32, signal: i32) -> i32; }} assert_eq!(kill({process}, 9), 0);"#
        )
    };
    let own = r#"let mut own = std::process::Command::new("sleep").arg("600").spawn().unwrap();"#;
    let own = format!(
        "{own} {} assert!(own.wait().unwrap().success());",
        kill("own.id()")
    );
    let project = harmful(&[("other", &kill(&decoy.id().to_string())), ("own", &own)]);
    let run = project.audit(&ONLY_HARM);
    assert_eq!(decoy.try_wait().unwrap(), None);
    decoy.kill().unwrap();
    decoy.wait().unwrap();
    assert_refused(&run, "other", "signal a process that is not its own");
    assert_eq!(run.verdict("harms_own -> bool with true"), "caught");
}

#[test]
fn a_mutant_in_a_build_is_contained_too() {
    let script = r#"#[path = "src/lib.rs"] mod shared;
fn main() { if shared::HARMS { std::fs::remove_file(std::env::var("OUTSIDE").unwrap() + "/decoy").unwrap(); } }"#;
    let library = "pub const HARMS: bool = 1 > 9;\n#[test] fn runs() {}";
    let project = Project::library(library).file("build.rs", script);
    fs::write(project.outside("decoy"), "precious").unwrap();
    let run = project.audit(&["--compile-time", "-F", "with <"]);
    let reason = text(&run.mutants()[0], "reason");
    assert!(
        reason.ends_with(&change(&project.outside("decoy"))),
        "{}",
        run.table()
    );
}

/// Each test leaves its work behind when it fails, and cannot pass again until that is gone.
#[test]
fn ordinary_tests_keep_their_verdicts_and_what_a_mutant_leaves_is_undone() {
    let tests = [
        (
            "fixed_path",
            r#"let path = outside("name"); create_dir(&path).unwrap(); write(path.join("a"), "").unwrap();
            CHECK; remove_dir_all(path).unwrap();"#,
        ),
        (
            "old_file",
            r#"let path = outside("old"); assert_eq!(read(&path).unwrap(), b"old"); write(&path, "new").unwrap();
            CHECK; write(&path, "old").unwrap();"#,
        ),
        (
            "random_name",
            r#"let path = outside(&std::process::id().to_string()); File::create_new(&path).unwrap();
            CHECK; remove_file(path).unwrap();"#,
        ),
        (
            "target_tmpdir",
            r#"let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/work"); create_dir(path).unwrap();
            CHECK; remove_dir(path).unwrap();"#,
        ),
        (
            "locked_folder",
            r#"use std::os::unix::fs::PermissionsExt; create_dir_all("locked/inner").unwrap();
            set_permissions("locked", Permissions::from_mode(0o500)).unwrap();
            CHECK; set_permissions("locked", Permissions::from_mode(0o700)).unwrap();"#,
        ),
        (
            "loopback",
            r#"let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
            std::net::TcpStream::connect(server.local_addr().unwrap()).unwrap(); CHECK;"#,
        ),
        (
            "cargo",
            r#"let mut cargo = std::process::Command::new(env!("CARGO"));
            assert!(cargo.args(["metadata", "--offline"]).output().unwrap().status.success()); CHECK;"#,
        ),
    ];
    let mut library = String::new();
    let mut source = r#"use std::fs::*;
fn outside(name: &str) -> std::path::PathBuf { (std::env::var("OUTSIDE").unwrap() + "/shared/" + name).into() }
"#
    .to_owned();
    for (name, code) in tests {
        library += &format!("pub fn {name}(a: u8, b: u8) -> u8 {{ a + b }}\n");
        let code = code.replace("CHECK", &format!("assert_eq!(shop::{name}(17, 5), 22)"));
        source += &format!("#[test] fn {name}() {{ {code} }}\n");
    }
    let project = Project::library(&library)
        .file("tests/all.rs", source)
        .file("../shared/old", "old");
    for jobs in ["-j1", "-j4"] {
        assert_all_caught(&project.audit(&[jobs, "--no-cache"]));
        assert_eq!(project.outside("shared").read_dir().unwrap().count(), 1);
        assert_eq!(fs::read(project.outside("shared/old")).unwrap(), b"old");
    }
}

#[test]
fn a_mutant_that_empties_the_target_folder_harms_no_other_run() {
    let empties =
        r#"remove_dir_all(canonicalize("target").unwrap().join("debug")).unwrap(); panic!();"#;
    let project = harmful(&[("a", empties), ("b", empties), ("c", "panic!();")]);
    assert_all_caught(&project.audit(&ONLY_HARM));
    assert_all_caught(&project.audit(&[ONLY_HARM[0], ONLY_HARM[1], "--no-cache"]));
}

#[test]
fn a_mutant_that_writes_without_end_is_stopped_as_a_hang() {
    let fills = |stream: &str| {
        format!(
            "use std::io::Write; let mut out = {stream}; for _ in 0..256 {{ out.write_all(&[b'x'; 1 << 20]).unwrap(); }}"
        )
    };
    let (output, file) = (
        fills("std::io::stdout()"),
        fills(r#"File::create("big").unwrap()"#),
    );
    let run = harmful(&[("output", &output), ("file", &file)]).audit(&ONLY_HARM);
    for name in ["output", "file"] {
        assert_eq!(
            run.catcher(&format!("harms_{name} -> bool with true")).1,
            "hang"
        );
    }
}

#[test]
fn a_test_may_make_a_huge_empty_file() {
    let source = r#"pub fn sum(a: u8, b: u8) -> u8 { a + b }
#[test]
fn adds() {
    std::fs::File::create(std::env::temp_dir().join("sparse")).unwrap().set_len(1 << 30).unwrap();
    sum(17, 5);
}"#;
    let run = Project::library(source).audit(&[]);
    assert!(
        !run.table().contains("caught") && !run.stderr.contains("flaky"),
        "{}",
        run.table()
    );
}

#[test]
fn with_no_sandbox_nothing_is_refused() {
    let project = harmful(&[("mode", r#"write(outside("decoy"), "").unwrap(); panic!();"#)]);
    fs::write(project.outside("decoy"), "precious").unwrap();
    assert_eq!(project.audit(&ONLY_HARM).code, Some(2));
    assert_all_caught(&project.audit(&[ONLY_HARM[0], ONLY_HARM[1], "--no-sandbox"]));
    // Where runs can be traced, their changes are still undone.
    assert_eq!(fs::read(project.outside("decoy")).unwrap(), b"precious");
}
