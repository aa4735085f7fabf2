//! From a diff, or from git, to the lines that a change has touched.

mod git;
mod locate;
mod parse;

use std::fs::File;
use std::io::Read;

use anyhow::Result;
use camino::Utf8Path;

pub(crate) use git::check_out;

use crate::exit::Exit;
use crate::mutate::Lines;
use crate::project::{Options, Workspace};

const MAX_BYTES: u64 = 256 << 20;

/// The lines of the workspace's Rust files that `--in-diff` or `--since` names, if either is given.
pub(crate) fn touched_lines(workspace: &Workspace, options: &Options) -> Result<Option<Lines>> {
    if let Some(revision) = &options.since {
        let (root, mut lines) = (workspace.root(), Lines::new());
        for (file, touched) in git::touched_since(root, revision)? {
            let path = root.join(file);
            // Git may not have been told to ignore Cargo's target folder.
            if !path.starts_with(&workspace.metadata.target_directory)
                && let Some(name) = locate::name_of(root, &path)
            {
                lines.entry(name).or_default().extend(touched);
            }
        }
        return Ok(Some(lines));
    }
    let Some(path) = &options.in_diff else {
        return Ok(None);
    };
    let edits = parse::edits(&read(path)?).map_err(|cause| invalid(path, &cause))?;
    let mut lines = Lines::new();
    for edit in edits {
        if let Some(file) = locate::in_workspace(workspace, &edit)? {
            lines.entry(file).or_default().extend(edit.touched);
        }
    }
    Ok(Some(lines))
}

fn read(path: &Utf8Path) -> Result<Vec<u8>> {
    let unreadable =
        |error: std::io::Error| Exit::BadInput.error(format!("cannot read {path}: {error}"));
    let input: Box<dyn Read> = match path.as_str() {
        "-" => Box::new(std::io::stdin()),
        _ => Box::new(File::open(path).map_err(unreadable)?),
    };
    let mut bytes = Vec::new();
    let length = input.take(MAX_BYTES + 1).read_to_end(&mut bytes);
    if length.map_err(unreadable)? as u64 > MAX_BYTES {
        let cause = format!("it is larger than {} MiB", MAX_BYTES >> 20);
        return Err(invalid(path, &cause));
    }
    Ok(bytes)
}

fn invalid(path: &Utf8Path, cause: &str) -> anyhow::Error {
    let name = if path == "-" {
        "standard input"
    } else {
        path.as_str()
    };
    Exit::InvalidDiff.error(format!(
        "cannot use the diff in {name}: {cause}; make one with `git diff`, or use --since"
    ))
}
