//! Keeping a copy of the workspace up to date.
//!
//! A file that has not changed is left alone, and one that has gets the present time, so that
//! Cargo rebuilds exactly what it must.

use std::collections::BTreeSet;
use std::fs::{self, Permissions};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use walkdir::{DirEntry, WalkDir};

use super::git;
use crate::{files, process};

/// Where cargo-mutants, and our command of that name, keep their results.
pub(crate) const MUTANTS_FOLDERS: [&str; 2] = ["mutants.out", "mutants.out.old"];

/// The folders of version control are not copied as files.
pub(super) fn is_version_control(name: &str) -> bool {
    matches!(name, git::NAME | ".hg" | ".jj" | ".svn" | ".bzr" | ".pijul")
}

/// What [`update`] has copied.
#[derive(Debug, Default)]
pub(super) struct Copied {
    /// Relative to the root.
    pub files: Vec<Utf8PathBuf>,
    /// The copy's folders whose originals are read-only, with their permissions. They are still open.
    pub read_only_folders: Vec<(PathBuf, Permissions)>,
}

/// Updates `copy`. `record` lists what was copied before, since anything else in the copy was made
/// by Cargo or a build script, and must stay.
pub(super) fn update(
    original: &Utf8Path,
    copy: &Utf8Path,
    target: &Utf8Path,
    record: &Utf8Path,
) -> Result<Copied> {
    let (original, copy) = (original.as_std_path(), copy.as_std_path());
    let is_wanted = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_output = entry.path() == target
            || MUTANTS_FOLDERS.contains(&&*name)
            || cache_tag(entry).is_some_and(|tag| name == "target" || tag.contains("cargo"));
        entry.depth() == 0 || !(is_output || is_version_control(&name))
    };
    let mut entries = WalkDir::new(original).into_iter().filter_entry(is_wanted);
    let mut copied: BTreeSet<Utf8PathBuf> = BTreeSet::new();
    let mut read_only_folders = Vec::new();
    while let Some(entry) = entries.next() {
        process::check_interrupt()?;
        // What this user cannot read, the tests cannot read either.
        let Ok(entry) = entry else { continue };
        let relative = entry.path().strip_prefix(original)?;
        let is_folder = entry.file_type().is_dir();
        // Other tools' downloads, such as a Python environment, are too large to copy.
        let is_download = entry.file_name() == "node_modules" || cache_tag(&entry).is_some();
        if is_folder && is_download && entry.depth() > 0 {
            files::link(entry.path(), copy.join(relative))?;
            entries.skip_current_dir();
        } else {
            copy_entry(original, copy, relative)?;
            if is_folder {
                git::mirror(entry.path(), &copy.join(relative))?;
                let found = entry.path().metadata()?;
                // Cargo writes its lock file in the root.
                if found.permissions() != files::unlocked(&found) && entry.depth() > 0 {
                    read_only_folders.push((copy.join(relative), found.permissions()));
                }
            }
        }
        copied.extend(Utf8Path::from_path(relative).map(Utf8Path::to_owned));
    }
    let before: BTreeSet<Utf8PathBuf> = files::read_json(record).unwrap_or_default();
    for gone in before.difference(&copied) {
        let path = copy.join(gone);
        // A folder on the way may have become a link to the user's own files.
        if path
            .parent()
            .is_some_and(|folder| folder.canonicalize().is_ok_and(|real| real == folder))
        {
            files::remove(path)?;
        }
    }
    files::write_json(record, &copied)?;
    Ok(Copied {
        files: copied.into_iter().collect(),
        read_only_folders,
    })
}

/// The text of the file by which a tool marks a folder as its cache.
fn cache_tag(entry: &DirEntry) -> Option<String> {
    let is_folder = entry.file_type().is_dir();
    is_folder.then(|| fs::read_to_string(entry.path().join("CACHEDIR.TAG")).ok())?
}

/// Makes one file, link or folder of the copy like the original's. A folder's content is not
/// copied, and the folder is left open to its owner.
pub(super) fn copy_entry(original: &Path, copy: &Path, relative: &Path) -> Result<()> {
    let (from, to) = (original.join(relative), copy.join(relative));
    match fs::symlink_metadata(&from) {
        Ok(found) if found.is_symlink() => files::link(link_target(original, copy, &from)?, to),
        Ok(found) if found.is_dir() => files::copy_folder_itself(&found, &to),
        Ok(found) if found.is_file() => files::copy_if_changed(&from, &found, &to),
        _ => Ok(()),
    }
}

/// A link into the workspace must lead into the copy, and any other to where it led before.
fn link_target(original: &Path, copy: &Path, link: &Path) -> Result<PathBuf> {
    let written = fs::read_link(link).with_context(|| files::cannot("read", link))?;
    let real = link.canonicalize().unwrap_or(written.clone());
    Ok(match real.strip_prefix(original) {
        Ok(inside) if written.is_absolute() => copy.join(inside),
        Ok(_) => written,
        Err(_) => real,
    })
}
