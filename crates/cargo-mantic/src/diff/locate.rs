//! Which file a path in a diff means.
//!
//! A diff does not say where its paths start, nor whether they have a prefix such as `b/`. The
//! file whose text agrees with the diff is the one.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::parse::FileChange;
use crate::exit::Exit;
use crate::files;
use crate::project::Workspace;

/// The name of the edited file in the workspace, or `None` if it is elsewhere in the repository.
pub(super) fn in_workspace(workspace: &Workspace, edit: &FileChange) -> Result<Option<String>> {
    let root = workspace.root();
    let bare = edit
        .path
        .split_once('/')
        .map_or(&*edit.path, |(_, bare)| bare);
    let top = workspace.repository();
    let above = root
        .ancestors()
        .take_while(|folder| top.is_none_or(|top| folder.starts_with(top)));
    let starts = top
        .into_iter()
        .chain([workspace.folder.as_path()])
        .chain(above);
    let readings = starts.flat_map(|start| [start.join(bare), start.join(&edit.path)]);

    let mut mismatches: Vec<(Utf8PathBuf, usize)> = Vec::new();
    for path in readings.filter(|path| path.is_file() || path.is_symlink()) {
        if !path.is_file() {
            return Ok(None);
        }
        match edit.first_mismatch(&files::read_output(&path)?) {
            None => return Ok(name_of(root, &path)),
            Some(line) => mismatches.push((path, line)),
        }
    }
    let inside = |(path, line): &(Utf8PathBuf, usize)| Some((name_of(root, path)?, *line));
    let cause = match mismatches.iter().find_map(inside) {
        Some((name, line)) => format!("line {line} of {name} is not as the diff shows it"),
        None if !mismatches.is_empty() || is_elsewhere(root, top, bare) => return Ok(None),
        None => format!("there is no file {bare}"),
    };
    Err(Exit::DiffMismatch.error(format!(
        "the diff does not match the source: {cause}; it must end at the files as they are now"
    )))
}

/// Whether a missing file is in another part of the repository, which a sparse checkout may lack.
fn is_elsewhere(root: &Utf8Path, top: Option<&Utf8Path>, path: &str) -> bool {
    let first = path.split('/').next().unwrap_or(path);
    top.is_some_and(|top| !top.join(path).starts_with(root)) && !root.join(first).exists()
}

/// As a mutant names its file: through links, unless they lead out of the workspace.
pub(super) fn name_of(root: &Utf8Path, path: &Utf8Path) -> Option<String> {
    let real = path.canonicalize_utf8().ok()?;
    let inside = real.strip_prefix(root).or(path.strip_prefix(root)).ok()?;
    (!inside.starts_with("..")).then(|| files::without_dots(inside))
}
