//! Noticing and undoing what tests write in the copy of the workspace.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use walkdir::WalkDir;

use super::scratch::Scratch;
use crate::files;
use crate::process::Watcher;

/// The state of the copy at one time. Dropping it puts that state back.
#[derive(Debug)]
pub(crate) struct Snapshot<'a> {
    scratch: &'a Scratch,
    entries: BTreeMap<PathBuf, Stamp>,
    watcher: Option<Watcher>,
}

#[derive(Debug, PartialEq)]
enum Stamp {
    Folder(Permissions),
    Other(Permissions, u64, Option<SystemTime>),
}

impl<'a> Snapshot<'a> {
    pub(crate) fn take(scratch: &'a Scratch) -> Result<Snapshot<'a>> {
        files::write(scratch.dirty_marker(), "")?;
        let mut snapshot = Snapshot {
            scratch,
            entries: BTreeMap::new(),
            watcher: None,
        };
        snapshot.renew();
        Ok(snapshot)
    }

    /// Whether anything has been written since the snapshot was taken or restored.
    pub(crate) fn is_outdated(&self) -> bool {
        match &self.watcher {
            Some(watcher) => watcher.saw_change(),
            None => scan(self.scratch) != self.entries,
        }
    }

    pub(crate) fn restore(&mut self) -> Result<()> {
        let is_folder = |path: &Path| fs::symlink_metadata(path).is_ok_and(|found| found.is_dir());
        for (path, stamp) in &self.entries {
            if matches!(stamp, Stamp::Folder(_)) && is_folder(path) {
                files::unlock(path)?;
            }
        }
        let present = scan(self.scratch);
        for (path, stamp) in &present {
            // What is in a new folder goes with it, whatever its mode.
            let is_new = match self.entries.get(path) {
                Some(Stamp::Folder(_)) => !matches!(stamp, Stamp::Folder(_)),
                Some(Stamp::Other(..)) => matches!(stamp, Stamp::Folder(_)),
                None => true,
            };
            if is_new {
                files::remove(path)?;
            }
        }
        for (path, stamp) in &self.entries {
            match stamp {
                Stamp::Folder(_) => files::create_folder(path)?,
                _ if present.get(path) == Some(stamp) => {}
                _ => self
                    .scratch
                    .restore_entry(path.strip_prefix(&self.scratch.tree)?)?,
            }
        }
        for (path, stamp) in self.entries.iter().rev() {
            if let Stamp::Folder(permissions) = stamp
                && is_folder(path)
            {
                files::set_permissions(path, permissions.clone())?;
            }
        }
        self.renew();
        Ok(())
    }

    /// Accepts the copy as it is now.
    pub(crate) fn renew(&mut self) {
        self.entries = scan(self.scratch);
        let folders = self
            .entries
            .iter()
            .filter(|(_, stamp)| matches!(stamp, Stamp::Folder(_)));
        let folders: Vec<&Path> = folders.map(|(path, _)| path.as_path()).collect();
        match &self.watcher {
            Some(watcher) if watcher.watch_afresh(&folders) => {}
            _ => self.watcher = Watcher::new().filter(|watcher| watcher.watch_afresh(&folders)),
        }
    }
}

impl Drop for Snapshot<'_> {
    fn drop(&mut self) {
        // If this fails, the marker stays and the next audit makes a fresh copy.
        if !self.is_outdated() || self.restore().is_ok() {
            let _ = files::remove(self.scratch.dirty_marker());
        }
    }
}

fn scan(scratch: &Scratch) -> BTreeMap<PathBuf, Stamp> {
    let stamped = |entry: walkdir::DirEntry| -> Option<(PathBuf, Stamp)> {
        let found = fs::symlink_metadata(entry.path()).ok()?;
        let stamp = if found.is_dir() {
            Stamp::Folder(found.permissions())
        } else {
            Stamp::Other(found.permissions(), found.len(), found.modified().ok())
        };
        Some((entry.into_path(), stamp))
    };
    WalkDir::new(&scratch.tree)
        .into_iter()
        .flatten()
        .filter_map(stamped)
        .collect()
}
