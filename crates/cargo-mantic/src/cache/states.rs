//! What is at a path, as far as a test could tell.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use camino::Utf8PathBuf;
use parking_lot::Mutex;

use crate::digest::digest;
use crate::exec::Touch;
use crate::project::Scratch;

/// A larger file is known by its length and its time.
const HASHED_BYTES: u64 = 1 << 20;

/// What Mantic itself writes, which the user may have sent into the workspace.
const RESULTS: &[&str] = &[
    "debug.log",
    "discovered.json",
    "junit.xml",
    "reduced.json",
    "report.html",
    "report.json",
    "report.sarif",
    "stryker.json",
    "suggestions.json",
];

/// The state of each path when it was first asked for.
#[derive(Debug, Default)]
pub(super) struct States(Mutex<HashMap<Touch, String>>);

impl States {
    pub(super) fn of(&self, touch: &Touch) -> String {
        if let Some(state) = self.0.lock().get(touch) {
            return state.clone();
        }
        let state = present_state(touch);
        self.0.lock().entry(touch.clone()).or_insert(state).clone()
    }

    pub(super) fn of_file(&self, path: impl AsRef<Path>) -> String {
        self.of(&Touch {
            path: path.as_ref().to_owned(),
            is_listing: false,
        })
    }

    /// One hash for the names and states of all `paths`.
    pub(super) fn of_files(&self, paths: impl IntoIterator<Item = Utf8PathBuf>) -> String {
        let named = |path: Utf8PathBuf| format!("{} {path}", self.of_file(&path));
        digest(&paths.into_iter().map(named).collect::<Vec<String>>())
    }

    pub(super) fn all(&self) -> Vec<(Touch, String)> {
        self.0.lock().clone().into_iter().collect()
    }
}

/// The files of the workspace's copy, without Mantic's own results.
pub(super) fn workspace_files(scratch: &Scratch) -> Vec<Utf8PathBuf> {
    let paths = scratch.files.iter().map(|file| scratch.tree.join(file));
    let is_result = |path: &Utf8PathBuf| RESULTS.contains(&path.file_name().unwrap_or_default());
    paths
        .filter(|path| !is_result(path) && !path.is_dir())
        .collect()
}

pub(super) fn present_state(touch: &Touch) -> String {
    let link = fs::read_link(&touch.path).unwrap_or_default();
    let state = match fs::metadata(&touch.path) {
        Err(error) => format!("{:?}", error.kind()),
        Ok(found) if found.is_dir() && touch.is_listing => {
            let entries = fs::read_dir(&touch.path).into_iter().flatten().flatten();
            let describe = |entry: fs::DirEntry| {
                format!("{:?} {:?}", entry.file_name(), entry.file_type().ok())
            };
            let mut entries: Vec<String> = entries.map(describe).collect();
            entries.sort();
            entries.concat()
        }
        Ok(found) if !found.is_file() => format!("{:?}", found.file_type()),
        Ok(found) => {
            let is_small = found.len() <= HASHED_BYTES;
            let content = match is_small.then(|| fs::read(&touch.path)) {
                Some(Ok(bytes)) => digest(&[bytes]),
                _ => format!("{} {:?}", found.len(), found.modified().ok()),
            };
            format!("{content} {:?}", found.permissions())
        }
    };
    digest(&[state.as_bytes(), link.as_os_str().as_encoded_bytes()])
}
