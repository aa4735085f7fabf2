//! Files that tests leave in the copy under `cargo mantic test`, where nothing watches them.
//!
//! The files are removed when the copy is next used. What the build has made before must stay.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use walkdir::WalkDir;

use super::layout::Layout;
use crate::files;

/// Notes what is in the copy, unless an earlier test program of this run has.
pub(crate) fn note_clean_state(layout: &Layout, tree: &Utf8Path) -> Result<()> {
    if !listing(layout).exists() {
        let names: Vec<Utf8PathBuf> = entries(tree)
            .filter_map(|path| path.try_into().ok())
            .collect();
        files::write_json(listing(layout), &names)?;
    }
    Ok(())
}

pub(super) fn remove(layout: &Layout, tree: &Utf8Path) -> Result<()> {
    if let Ok(clean) = files::read_json::<BTreeSet<PathBuf>>(listing(layout)) {
        let leftovers: Vec<PathBuf> = entries(tree).filter(|path| !clean.contains(path)).collect();
        leftovers.iter().try_for_each(files::remove)?;
    }
    files::remove(listing(layout))
}

fn entries(tree: &Utf8Path) -> impl Iterator<Item = PathBuf> {
    WalkDir::new(tree)
        .into_iter()
        .flatten()
        .map(walkdir::DirEntry::into_path)
}

fn listing(layout: &Layout) -> Utf8PathBuf {
    layout.state("before-tests.json")
}
