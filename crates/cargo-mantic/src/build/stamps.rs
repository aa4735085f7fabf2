//! Notices damage to what one build has left for the next. Cargo trusts its outputs, and so would
//! never make a truncated record or program again.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use camino::Utf8PathBuf;
use walkdir::WalkDir;

use super::shared_files;
use crate::files;
use crate::project::Layout;

/// The length and the time of a file, or `None` if it is missing.
type Stamp = Option<(u64, SystemTime)>;

/// Notes the state of `outputs`, and of the files that the wrappers keep.
pub(super) fn save(layout: &Layout, outputs: impl Iterator<Item = PathBuf>) -> Result<()> {
    let kept = [
        shared_files::records,
        shared_files::runtimes,
        shared_files::slots,
    ]
    .map(|path| WalkDir::new(path(layout)));
    let kept = kept.into_iter().flatten().flatten();
    let kept = kept.filter(|entry| entry.file_type().is_file() && entry.file_name() != "lock");
    let paths = kept.map(walkdir::DirEntry::into_path).chain(outputs);
    let stamps: BTreeMap<PathBuf, Stamp> = paths.map(|path| (path.clone(), stamp(&path))).collect();
    files::write_json(path(layout), &stamps)
}

/// Call this before a build, which may be interrupted after it has changed some of the files.
pub(super) fn forget(layout: &Layout) -> Result<()> {
    files::remove(path(layout))
}

pub(super) fn show_damage(layout: &Layout) -> bool {
    let stamps = files::read_json::<BTreeMap<PathBuf, Stamp>>(path(layout));
    let is_changed = |(path, before): (&PathBuf, &Stamp)| stamp(path) != *before;
    path(layout).exists() && !stamps.is_ok_and(|stamps| !stamps.iter().any(is_changed))
}

fn stamp(path: &Path) -> Stamp {
    let found = path.metadata().ok()?;
    Some((found.len(), found.modified().ok()?))
}

fn path(layout: &Layout) -> Utf8PathBuf {
    layout.state("stamps.json")
}
