//! The scratch copy acts like the project, and nothing leads from it back into the project.
#![cfg(unix)]

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::project::{CHECKED_SUM, Project};

const SUM_MUTANT: &str = "replace + with - in sum";

/// Asks git what build scripts and tests commonly do, and then changes the repository.
const USES_GIT: &str = r#"
#[test]
fn uses_git() {
    let git = |arguments: &[&str]| {
        let output = std::process::Command::new("git").args(arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    assert_eq!(git(&["describe", "--tags"]), "v1\n");
    assert_eq!(git(&["status", "--porcelain", "."]), "");
    assert_eq!(git(&["config", "remote.origin.url"]), "https://example.invalid/a\n");
    let top = git(&["rev-parse", "--show-toplevel"]);
    assert!(top.contains("/mantic/") && std::path::Path::new(top.trim()).join(".git/HEAD").is_file());
    git(&["tag", "made-by-the-test"]);
    assert_eq!(sum(17, 5), 22);
}"#;

fn project_that_uses_git(top: &str) -> Project {
    let project = Project::library(&format!(
        "pub fn sum(a: u8, b: u8) -> u8 {{ a + b }}{USES_GIT}"
    ))
    .file(".gitignore", "target/\nCargo.lock\n");
    project.git(&["init", top]);
    project.git(&["remote", "add", "origin", "https://example.invalid/a"]);
    project.git(&["add", "."]);
    project.git(&["commit", "-m", "First"]);
    project.git(&["tag", "v1"]);
    project
}

#[test]
fn git_works_in_the_copy_and_never_changes_the_real_repository() {
    for top in [".", ".."] {
        let project = project_that_uses_git(top);
        for _ in 0..2 {
            let run = project.audit(&["--no-cache"]);
            assert_eq!(
                run.verdict(SUM_MUTANT),
                "caught",
                "{top}: {}{}",
                run.stdout,
                run.stderr
            );
        }
        assert_eq!(project.git(&["tag"]), "v1\n");
    }
}

#[test]
fn git_works_in_the_copy_of_a_linked_work_tree() {
    let project = project_that_uses_git(".");
    project.git(&["worktree", "add", "../linked"]);
    assert_eq!(
        project.audit(&["-d", "../linked"]).verdict(SUM_MUTANT),
        "caught"
    );
    assert_eq!(project.git(&["tag"]), "v1\n");
}

#[test]
fn the_paths_in_cargos_configuration_lead_into_the_copy() {
    let config =
        "env.DATA = { value = 'data.txt', relative = true }\npatch.crates-io.base.path = 'base'";
    let test = r#"#[test]
fn writes() {
    std::fs::write(env!("DATA"), base::sum(17, 5).to_string()).unwrap();
    assert_eq!(std::fs::read("data.txt").unwrap(), b"22");
    assert_eq!(std::env::var("DATA").unwrap(), env!("DATA"));
}"#;
    let project = Project::package(2024, "[dependencies]\nbase = '0.1'")
        .file(".cargo/config.toml", config)
        .file("data.txt", "checked in")
        .file("src/lib.rs", test)
        .file(
            "base/Cargo.toml",
            "package = { name = 'base', version = '0.1.0', edition = '2024' }",
        )
        .file(
            "base/src/lib.rs",
            "pub fn sum(a: u8, b: u8) -> u8 { a + b }",
        );
    let manifest = fs::read_to_string(project.root.join("Cargo.toml")).unwrap();
    project.write("Cargo.toml", manifest + "members = ['base']");
    let run = project.audit(&["--workspace"]);
    assert_eq!(run.verdict(SUM_MUTANT), "caught");
}

#[test]
fn folders_keep_their_modes_and_the_copy_can_still_be_updated_and_removed() {
    let test = r#"#[test]
fn sees_modes() {
    use std::os::unix::fs::PermissionsExt;
    let mode = |path: &str| std::fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("private"), mode("frozen")), (0o700, 0o555));
}"#;
    let project = Project::library(&format!("{CHECKED_SUM}{test}"))
        .file("private/key", "")
        .file("frozen/data", "");
    let set_mode = |name: &str, mode: u32| {
        fs::set_permissions(project.root.join(name), Permissions::from_mode(mode)).unwrap();
    };
    set_mode("private", 0o700);
    for content in ["first", "second"] {
        project.write("frozen/data", content);
        set_mode("frozen", 0o555);
        assert_eq!(project.audit(&[]).code, Some(0));
        set_mode("frozen", 0o755);
    }
    for entry in walkdir::WalkDir::new(project.root.join("target"))
        .into_iter()
        .flatten()
    {
        let found = entry.path().symlink_metadata().unwrap();
        assert!(
            found.is_file() || !found.permissions().readonly(),
            "{entry:?}"
        );
    }
}
