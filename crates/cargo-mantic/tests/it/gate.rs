//! An audit as a step of CI: `--min-score`, and what it tells GitHub.
//!
//! `tests/readers` has the tests that need a browser, a schema or a parser.

use std::fs;
use std::path::Path;

use expect_test::expect;

use crate::project::{CHECKED_SUM, Project, Run};

/// With the arithmetic operator alone, half of its four mutants are caught.
fn half_tested() -> String {
    format!("{CHECKED_SUM}pub fn rest(a: u32, b: u32) -> u32 {{ a % b }}\n")
}

pub(crate) fn on_github(project: &Project, summary: &Path, arguments: &[&str]) -> Run {
    let mut command = project.mantic_command(arguments);
    command
        .env("GITHUB_ACTIONS", "true")
        .env("GITHUB_STEP_SUMMARY", summary)
        .env("GITHUB_SERVER_URL", "https://example.com")
        .env("GITHUB_REPOSITORY", "team/shop")
        .env("GITHUB_SHA", "abc");
    project.finish(command.output().unwrap())
}

pub(crate) fn workflow_commands(run: &Run) -> String {
    let lines = run.stdout.split_inclusive('\n');
    lines.filter(|line| line.starts_with("::")).collect()
}

#[test]
fn a_minimum_score_decides_the_exit_code() {
    let project = Project::library(&half_tested());
    let check = |flags: &[&str], code: i32, last_line: &str| {
        let run = project.audit(&[&["--operators=arithmetic"], flags].concat());
        assert_eq!(run.code, Some(code), "{flags:?}");
        assert_eq!(run.stdout.lines().last(), Some(last_line));
    };
    check(&[], 2, "Score: 50.0% (2 of 4)");
    check(
        &["--min-score=50"],
        0,
        "The score meets the minimum of 50%.",
    );

    project.write(".cargo/mantic.toml", "min_score = 50.1");
    check(&[], 2, "The score is below the minimum of 50.1%.");
    check(&["--min-score=0%"], 0, "The score meets the minimum of 0%.");
}

#[test]
fn with_nothing_to_score_any_minimum_is_met() {
    let run = Project::library("pub struct Nothing;").audit(&["--min-score=100"]);
    assert_eq!(run.code, Some(0));
    assert!(run.stdout.contains("the minimum of 100% does not apply"));
}

#[test]
fn a_minimum_that_is_no_percentage_is_refused() {
    let project = Project::library(CHECKED_SUM);
    for value in ["101", "-1", "nan", "most", ""] {
        let run = project.mantic(&[&format!("--min-score={value}")]);
        run.assert_fails(1, "a percentage from 0 to 100");
    }
    project.write(".cargo/mantic.toml", "min_score = 120");
    let run = project.mantic(&[]);
    run.assert_fails(1, "a percentage from 0 to 100");
}

#[test]
fn github_gets_paths_from_the_root_of_the_repository() {
    let project = Project::library(&half_tested());
    fs::create_dir(project.outside(".git")).unwrap();
    let summary = project.outside("summary.md");
    fs::write(&summary, "From earlier in the step.\n").unwrap();

    let run = on_github(&project, &summary, &["--operators=arithmetic"]);
    assert_eq!(run.report["workspace_path"], "mön projet");
    expect![[r#"
        ::warning file=mön projet/src/lib.rs,line=5,col=40,endColumn=41,title=2 unreached mutants in rest::replace %25 with / [1489d4ac1490]%0Areplace %25 with + [36a5d1b293f9]%0AAdd a test that runs this code.
    "#]].assert_eq(&workflow_commands(&run));
    expect![[r#"
        From earlier in the step.

        ## Mantic: 50.0% of mutants caught

        - 4 mutants, 1 test: 2 caught, 2 unreached
        - Caught by an oracle: 2 assertion
        - Score: 50.0% (2 of 4)

        | File | Score | caught | timeout | unnoticed | uninfected | unreached |
        |---|--:|--:|--:|--:|--:|--:|
        | `mön projet/src/lib.rs` | 50.0% | 2 | 0 | 0 | 0 | 2 |

        <details open><summary><b>2 unreached.</b> Add a test: none runs this code.</summary>

        - [`mön projet/src/lib.rs:5`](https://example.com/team/shop/blob/abc/m%C3%B6n%20projet/src/lib.rs#L5) `replace % with / in rest`, and 1 more there (`1489d4ac1490`)

        </details>

    "#]].assert_eq(&fs::read_to_string(&summary).unwrap());

    let elsewhere = project.audit(&["--operators=arithmetic"]);
    assert_eq!(workflow_commands(&elsewhere), "");
    let shard = on_github(
        &project,
        &summary,
        &["--operators=arithmetic", "--shard=0/1"],
    );
    assert_eq!(
        (shard.code, workflow_commands(&shard).as_str()),
        (Some(2), "")
    );
}

#[test]
fn a_job_summary_that_cannot_be_written_only_warns() {
    let project = Project::library(CHECKED_SUM);
    let run = on_github(&project, &project.outside("missing/summary.md"), &[]);
    assert_eq!(run.code, Some(0));
    run.assert_says("warning: cannot add the job summary to");
}

#[test]
fn text_that_looks_like_a_workflow_command_is_escaped_in_warnings_and_errors() {
    let project = Project::library(CHECKED_SUM);
    let arguments = ["-p", "##[error]a\n  ::error::b\r::error::c"];
    let run = on_github(&project, &project.outside("summary.md"), &arguments);
    run.assert_says("##\\[error]a\n  \\::error::b\r\\::error::c");
    project.mantic(&arguments).assert_says(arguments[1]);

    project.write(".cargo/mutants.toml", "'##[error]' = 1");
    let run = on_github(&project, &project.outside("summary.md"), &arguments);
    run.assert_says("and ignored: ##\\[error]");
}

#[cfg(unix)]
#[test]
fn the_github_action_gates_a_shallow_checkout_of_a_pull_request_on_its_lines_or_its_base() {
    let project = Project::library("pub fn old() -> bool { true }\n").file(".gitignore", "target");
    project.git(&["init", "-b", "main"]);
    project.git(&["add", "."]);
    project.git(&["commit", "-m", "base"]);
    project.git(&["checkout", "-b", "change"]);
    project.write(
        "src/lib.rs",
        "pub fn old() -> bool { true }\npub fn new() -> bool { true }\n",
    );
    project.git(&["commit", "-am", "change"]);
    project.git(&["checkout", "main"]);
    project.git(&["merge", "--no-ff", "change", "-m", "merge"]);
    let origin = format!("file://{}", project.root.display());
    project.git(&["clone", "--depth=1", &origin, "../checkout"]);

    let program = std::path::Path::new(env!("CARGO_BIN_EXE_cargo-mantic"));
    let path = format!(
        "{}:{}",
        program.with_file_name("").display(),
        std::env::var("PATH").unwrap()
    );
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../.github/action/audit");
    let action = |known: &str| {
        let mut audit = project.command(script);
        audit
            .current_dir(project.outside("checkout"))
            .envs([
                ("ARGS", "--workspace --lib"),
                ("KNOWN", known),
                ("BASE", "unused"),
                ("PATH", &path),
            ])
            .env("GITHUB_REF", "refs/pull/1/merge")
            .env("GITHUB_SHA", project.git(&["rev-parse", "HEAD"]).trim())
            .env(
                "GITHUB_STEP_SUMMARY",
                project.outside(&format!("{known}.md")),
            )
            .env("RUNNER_TEMP", project.outside("temporary"));
        let run = project.finish(audit.output().unwrap());
        assert_eq!(run.code, Some(2), "{}", run.stderr);
        run.stdout
    };
    let on_lines = action("");
    assert!(on_lines.contains("replace new") && !on_lines.contains("replace old"));

    let against_base = action("base");
    assert!(against_base.contains("replace new -> bool with false (new)\n"));
    assert!(against_base.contains("replace old -> bool with false\n"));
    let summary = fs::read_to_string(project.outside("base.md")).unwrap();
    assert_eq!(summary.matches("## Mantic").count(), 1, "{summary}");
    let branch = project.git(&["-C", "../checkout", "branch", "--show-current"]);
    assert_eq!(branch, "main\n");
}
