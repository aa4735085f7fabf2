//! What is at a path, as far as a test could tell.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::time::UNIX_EPOCH;

use camino::{Utf8Path, Utf8PathBuf};
use parking_lot::Mutex;

use crate::digest::digest;
use crate::model::PathAccess;
use crate::project::Scratch;

/// A larger file is known by its length and its time.
const HASHED_BYTES: u64 = 1 << 20;

/// What Mantic writes in the folder of results, which the user may have put in the workspace.
const RESULTS: &[&str] = &[
    "debug.log",
    "discovered.json",
    "junit.xml",
    "located.json",
    "outputs.json",
    "reduced.json",
    "report.html",
    "report.json",
    "report.sarif",
    "stryker.json",
    "suggestions.json",
];

/// The state of each path when it was first asked for.
#[derive(Debug, Default)]
pub(super) struct PathStates(Mutex<HashMap<PathAccess, String>>);

impl PathStates {
    /// A hash of the path, and of what was there.
    pub(super) fn of(&self, access: &PathAccess) -> String {
        if let Some(state) = self.0.lock().get(access) {
            return state.clone();
        }
        let state = present_state(access);
        self.0.lock().entry(access.clone()).or_insert(state).clone()
    }

    pub(super) fn of_file(&self, path: impl AsRef<Path>) -> String {
        self.of(&PathAccess {
            path: path.as_ref().to_owned(),
            is_listing: false,
        })
    }

    /// One hash for the states of all `paths`.
    pub(super) fn of_files(&self, paths: impl IntoIterator<Item = Utf8PathBuf>) -> String {
        digest(&Vec::from_iter(
            paths.into_iter().map(|path| self.of_file(path)),
        ))
    }
}

/// The files of the workspace's copy, without those that Mantic writes in `results_folder`.
pub(crate) fn workspace_files(scratch: &Scratch, results_folder: &Utf8Path) -> Vec<Utf8PathBuf> {
    let is_result = |file: &Utf8Path| {
        let original = scratch.original.join(file);
        let is_in_results = |folder: &Utf8Path| same_file::is_same_file(folder, results_folder);
        RESULTS.contains(&file.file_name().unwrap_or_default())
            && original
                .parent()
                .is_some_and(|it| is_in_results(it).unwrap_or(false))
    };
    let inputs = scratch.files.iter().filter(|file| !is_result(file));
    let paths = inputs.map(|file| scratch.tree.join(file));
    paths.filter(|path| !path.is_dir()).collect()
}

fn present_state(PathAccess { path, is_listing }: &PathAccess) -> String {
    let link = fs::read_link(path).unwrap_or_default();
    let state = match fs::metadata(path) {
        Err(error) => error.kind().to_string(),
        Ok(found) if found.is_dir() && *is_listing => listing(path),
        Ok(found) if found.is_dir() => "folder".to_owned(),
        Ok(found) if found.is_file() => format!("{} {}", content(path, &found), mode(&found)),
        Ok(found) => format!("special {}", mode(&found)),
    };
    let [path, link] = [path, &link].map(|path| path.as_os_str().as_encoded_bytes());
    digest(&[path, link, state.as_bytes()])
}

fn listing(folder: &Path) -> String {
    let describe = |entry: fs::DirEntry| {
        let kind = entry
            .file_type()
            .map_or([0, 0], |it| [it.is_dir().into(), it.is_symlink().into()]);
        [entry.file_name().as_encoded_bytes(), &kind].concat()
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut entries: Vec<Vec<u8>> = entries.map(describe).collect();
    entries.sort();
    digest(&entries)
}

fn content(path: &Path, found: &fs::Metadata) -> String {
    if found.len() <= HASHED_BYTES
        && let Ok(bytes) = fs::read(path)
    {
        return digest(&[bytes]);
    }
    let modified = found.modified().unwrap_or(UNIX_EPOCH);
    let age = modified.duration_since(UNIX_EPOCH).unwrap_or_default();
    format!("{} {}", found.len(), age.as_nanos())
}

fn mode(found: &fs::Metadata) -> u32 {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::mode(found);
    #[cfg(not(unix))]
    return found.permissions().readonly().into();
}
