//! The only place that knows how to call git.

use std::process::Command;

use anyhow::Result;
use camino::Utf8Path;

use super::parse::{self, WHOLE_FILE};
use crate::exit::Exit;
use crate::mutate::Lines;
use crate::process;

/// These flags undo whatever the user's settings would do to the shape of a diff.
const PLAIN_DIFF: &[&str] = &[
    "-c",
    "diff.autoRefreshIndex=false",
    "diff",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--no-prefix",
    "--relative",
    "--text",
    "--find-renames",
    "--unified=0",
];

/// What has changed under `root` since its branch left `revision`, committed or not.
pub(super) fn touched_since(root: &Utf8Path, revision: &str) -> Result<Lines> {
    let unusable =
        |cause: String| Exit::BadInput.error(format!("cannot use --since {revision}: {cause}"));
    let base = fork_point(root, revision).map_err(unusable)?;
    let diff = git(root, &[PLAIN_DIFF, &[&base, "--", "*.rs"]].concat()).map_err(unusable)?;
    let mut lines = Lines::new();
    for edit in parse::edits(diff.as_bytes()).map_err(unusable)? {
        lines.entry(edit.path).or_default().extend(edit.touched);
    }
    let untracked = [
        "ls-files",
        "--others",
        "--exclude-standard",
        "-z",
        "--",
        "*.rs",
    ];
    let untracked = git(root, &untracked).map_err(unusable)?;
    for path in untracked.split_terminator('\0') {
        lines.insert(path.to_owned(), vec![WHOLE_FILE]);
    }
    Ok(lines)
}

fn fork_point(root: &Utf8Path, revision: &str) -> Result<String, String> {
    const ADVICE: &str = "a shallow clone may lack it, so fetch the whole history";
    git(root, &["rev-parse", "--git-dir"])?;
    let commit = format!("{revision}^{{commit}}");
    let verify = ["rev-parse", "--verify", "--end-of-options", &commit];
    let commit = git(root, &verify).map_err(|_| format!("git knows no such commit; {ADVICE}"))?;
    let base = git(root, &["merge-base", commit.trim(), "HEAD"])
        .map_err(|_| format!("it has no commit in common with HEAD; {ADVICE}"))?;
    Ok(base.trim().to_owned())
}

fn git(folder: &Utf8Path, arguments: &[&str]) -> Result<String, String> {
    let mut command = Command::new("git");
    process::log_start(command.args(arguments));
    let output = command
        .current_dir(folder)
        .env_remove("GIT_DIFF_OPTS")
        .output()
        .map_err(|error| format!("cannot run git: {error}"))?;
    if output.status.success() {
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    } else {
        Err(String::from_utf8_lossy(&output.stderr).trim().to_owned())
    }
}
