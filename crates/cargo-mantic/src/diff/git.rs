//! The only place that knows how to call git.

use std::process::Command;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use walkdir::WalkDir;

use super::parse::{self, WHOLE_FILE};
use crate::exit::Exit;
use crate::mutate::Lines;
use crate::{files, process};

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

/// Git sets these for hooks and aliases. They change what a path means, or name another work tree,
/// index or repository than the workspace's.
const MISLEADING_VARIABLES: [&str; 10] = [
    "GIT_COMMON_DIR",
    "GIT_DIFF_OPTS",
    "GIT_DIR",
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_INDEX_FILE",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_PREFIX",
    "GIT_WORK_TREE",
];

const ADVICE: &str = "a shallow clone may lack it, so fetch the whole history";

const SUBMODULE_MODE: &str = "160000";

/// What has changed under `root` since its branch left `revision`, committed or not.
pub(super) fn touched_since(root: &Utf8Path, revision: &str) -> Result<Lines> {
    let unusable =
        |cause: String| Exit::BadInput.error(format!("cannot use --since {revision}: {cause}"));
    fork_point(root, revision)
        .and_then(|base| touched_in(root, &base))
        .map_err(unusable)
}

/// What differs between the commit `base` and the files under `folder`.
fn touched_in(folder: &Utf8Path, base: &str) -> Result<Lines, String> {
    let diff = git(folder, &[PLAIN_DIFF, &[base, "--", "*.rs"]].concat())?;
    let mut lines = Lines::new();
    for edit in parse::edits(diff.as_bytes())? {
        lines.entry(edit.path).or_default().extend(edit.touched);
    }
    let untracked = ["ls-files", "--others", "--exclude-standard", "-z"];
    for path in git(folder, &untracked)?.split_terminator('\0') {
        // A repository within this one is listed as a folder.
        lines.extend(rust_files(folder, path).map(|file| (file, vec![WHOLE_FILE])));
    }
    for entry in git(folder, &["ls-files", "--stage", "-v", "-z"])?.split_terminator('\0') {
        let (fields, path) = entry.split_once('\t').unwrap_or_default();
        let in_base = || git(folder, &["rev-parse", &format!("{base}:./{path}")]).ok();
        match fields.split(' ').collect::<Vec<&str>>()[..] {
            [_, SUBMODULE_MODE, ..] => lines.extend(touched_in_submodule(folder, path, in_base())),
            // Git has been told to assume that the file is unchanged, or to skip it.
            ["h" | "S" | "s", ..] if path.ends_with(".rs") && folder.join(path).is_file() => {
                let has_changed = in_base() != Some(git(folder, &["hash-object", "--", path])?);
                lines.extend(has_changed.then(|| (path.to_owned(), vec![WHOLE_FILE])));
            }
            _ => {}
        }
    }
    Ok(lines)
}

/// `base` is the submodule's earlier commit. If that is unknown or not fetched, all is new.
fn touched_in_submodule(folder: &Utf8Path, path: &str, base: Option<String>) -> Lines {
    let inside = folder.join(path);
    let base = base.filter(|_| inside.join(".git").exists());
    match base.and_then(|base| touched_in(&inside, base.trim()).ok()) {
        Some(lines) => (lines.into_iter())
            .map(|(file, touched)| (format!("{path}/{file}"), touched))
            .collect(),
        None => rust_files(folder, path)
            .map(|file| (file, vec![WHOLE_FILE]))
            .collect(),
    }
}

/// The Rust files at or below `path`, relative to `folder`.
fn rust_files(folder: &Utf8Path, path: &str) -> impl Iterator<Item = String> {
    let entries = WalkDir::new(folder.join(path)).into_iter().flatten();
    entries.filter_map(move |entry| {
        let file = Utf8Path::from_path(entry.path())?
            .strip_prefix(folder)
            .ok()?;
        (file.extension() == Some("rs")).then(|| files::without_dots(file))
    })
}

/// Writes the files of `revision` into `place`, and returns where `folder` of the repository is
/// among them. The repository, its index included, is left as it is.
pub(crate) fn check_out(
    folder: &Utf8Path,
    revision: &str,
    place: &Utf8Path,
) -> Result<Utf8PathBuf, String> {
    let commit = commit_of(folder, revision)?;
    let (tree, index) = (place.join(&commit), place.join("index"));
    let is_whole = tree.with_extension("whole");
    if !is_whole.exists() {
        files::empty_folder(place).map_err(|error| format!("{error:#}"))?;
        let top = git(folder, &["rev-parse", "--show-toplevel"])?;
        let with_own_index = |arguments: &[&str]| {
            run(command(top.trim_end_matches('\n').into(), arguments).env("GIT_INDEX_FILE", &index))
        };
        with_own_index(&[
            "-c",
            "core.sparseCheckout=false",
            "-c",
            "core.splitIndex=false",
            "read-tree",
            &commit,
        ])?;
        with_own_index(&["checkout-index", "--all", &format!("--prefix={tree}/")])?;
        files::write(is_whole, "").map_err(|error| format!("{error:#}"))?;
    }
    Ok(tree.join(git(folder, &["rev-parse", "--show-prefix"])?.trim_end_matches('\n')))
}

fn commit_of(folder: &Utf8Path, revision: &str) -> Result<String, String> {
    git(folder, &["rev-parse", "--git-dir"])?;
    let commit = format!("{revision}^{{commit}}");
    let verify = ["rev-parse", "--verify", "--end-of-options", &commit];
    let commit = git(folder, &verify).map_err(|_| format!("git knows no such commit; {ADVICE}"))?;
    Ok(commit.trim().to_owned())
}

fn fork_point(root: &Utf8Path, revision: &str) -> Result<String, String> {
    let base = git(root, &["merge-base", &commit_of(root, revision)?, "HEAD"])
        .map_err(|_| format!("it has no commit in common with HEAD; {ADVICE}"))?;
    Ok(base.trim().to_owned())
}

fn git(folder: &Utf8Path, arguments: &[&str]) -> Result<String, String> {
    run(&mut command(folder, arguments))
}

fn command(folder: &Utf8Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.args(arguments).current_dir(folder);
    for name in MISLEADING_VARIABLES {
        command.env_remove(name);
    }
    command
}

fn run(command: &mut Command) -> Result<String, String> {
    process::log_start(command);
    let output = command
        .output()
        .map_err(|error| format!("cannot run git: {error}"))?;
    if output.status.success() {
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    } else {
        Err(String::from_utf8_lossy(&output.stderr).trim().to_owned())
    }
}
