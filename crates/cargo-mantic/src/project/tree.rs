//! Keeping a copy of the workspace up to date.
//!
//! A file that has not changed is left alone, and one that has gets the present time, so that
//! Cargo rebuilds exactly what it must.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use walkdir::{DirEntry, WalkDir};

use crate::{files, process};

pub(super) fn is_version_control(name: &str) -> bool {
    matches!(name, ".git" | ".hg" | ".jj" | ".svn" | ".bzr" | ".pijul")
}

/// Updates `copy`, and returns the files in it. `record` lists what was copied before, since
/// anything else in the copy was made by Cargo or a build script, and must stay.
pub(super) fn update(
    original: &Utf8Path,
    copy: &Utf8Path,
    target: &Utf8Path,
    record: &Utf8Path,
) -> Result<Vec<Utf8PathBuf>> {
    let (original, copy) = (original.as_std_path(), copy.as_std_path());
    let is_wanted = |entry: &DirEntry| {
        let is_build_output = entry.path() == target || entry.path().join("CACHEDIR.TAG").exists();
        entry.depth() == 0
            || !(is_build_output || is_version_control(&entry.file_name().to_string_lossy()))
    };
    let mut entries = WalkDir::new(original).into_iter().filter_entry(is_wanted);
    let mut copied: BTreeSet<Utf8PathBuf> = BTreeSet::new();
    while let Some(entry) = entries.next() {
        process::check_interrupt()?;
        // What this user cannot read, the tests cannot read either.
        let Ok(entry) = entry else { continue };
        let relative = entry.path().strip_prefix(original)?;
        if entry.file_type().is_dir() && entry.file_name() == "node_modules" {
            files::link(entry.path(), copy.join(relative))?;
            entries.skip_current_dir();
        } else {
            copy_entry(original, copy, relative)?;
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
    Ok(copied.into_iter().collect())
}

/// Makes one file, link or folder of the copy like the original's. A folder's content is not copied.
pub(super) fn copy_entry(original: &Path, copy: &Path, relative: &Path) -> Result<()> {
    let (from, to) = (original.join(relative), copy.join(relative));
    let Ok(wanted) = fs::symlink_metadata(&from) else {
        return Ok(());
    };
    let present = fs::symlink_metadata(&to).ok();
    if wanted.is_symlink() {
        return files::link(link_target(original, copy, &from)?, to);
    }
    if wanted.is_dir() && !present.as_ref().is_some_and(fs::Metadata::is_dir) {
        files::remove(&to)?;
        return files::create_folder(to);
    }
    let looks_alike = present.is_some_and(|present| {
        present.is_file()
            && present.len() == wanted.len()
            && present.permissions() == wanted.permissions()
    });
    if !wanted.is_file() || looks_alike && have_same_bytes(&from, &to).unwrap_or(false) {
        return Ok(());
    }
    files::remove(&to)?;
    match fs::copy(&from, &to) {
        Err(error)
            if error.kind() == io::ErrorKind::PermissionDenied && File::open(&from).is_err() =>
        {
            Ok(())
        }
        Err(error) => Err(error).with_context(|| files::cannot("write", &to)),
        Ok(_) => {
            // Some systems keep the original's time.
            let _ = File::open(&to).and_then(|file| file.set_modified(SystemTime::now()));
            Ok(())
        }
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

fn have_same_bytes(first: &Path, second: &Path) -> io::Result<bool> {
    let open = |path: &Path| File::open(path).map(|file| BufReader::with_capacity(1 << 16, file));
    let (mut first, mut second) = (open(first)?, open(second)?);
    loop {
        let (left, right) = (first.fill_buf()?, second.fill_buf()?);
        let length = left.len().min(right.len());
        if length == 0 || left[..length] != right[..length] {
            return Ok(left.is_empty() && right.is_empty());
        }
        first.consume(length);
        second.consume(length);
    }
}
