//! Putting files back as they were before a run.
//!
//! What is at a path is saved before its first change, in memory and in a journal on disk. So the
//! watchdog, or the next command, can undo the changes of a command that was killed.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::os::{self, Attributes};
use crate::events;
use crate::files;

const JOURNAL: &str = "journal";

/// How often the journal of a run that is still going is given the present time.
pub(super) const HEARTBEAT: Duration = Duration::from_millis(25);

/// A change that is this much younger than the journal was not the run's.
const LATEST_CHANGE: Duration = Duration::from_millis(200);

#[derive(Debug)]
pub(crate) struct UndoLog {
    /// Holds the journal and the backups. It exists only while there are entries.
    folder: PathBuf,
    entries: BTreeMap<PathBuf, Before>,
    journal: Option<File>,
    last_heartbeat: Instant,
}

/// How long ago the changes in a journal were made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Age {
    Fresh,
    /// The user may have worked on the files since.
    Unknown,
}

/// What was at a path.
#[derive(Debug, Serialize, Deserialize)]
enum Before {
    Nothing,
    Folder(Attributes),
    File {
        /// The name of the backup.
        backup: String,
        attributes: Attributes,
    },
    Link(OsString),
    /// A socket, a pipe or a device.
    Special(Attributes),
}

/// How a file's content is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Backup {
    Copy,
    /// A hard link costs nothing, but does not protect against a write.
    SecondName,
}

impl UndoLog {
    pub(super) fn new(folder: PathBuf) -> UndoLog {
        UndoLog {
            folder,
            entries: BTreeMap::new(),
            journal: None,
            last_heartbeat: Instant::now(),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Whether any change at `path` will be undone.
    pub(super) fn covers(&self, path: &Path) -> bool {
        self.entries.contains_key(path) || self.is_in_new_folder(path)
    }

    /// Saves what is at `path`, which must have no link in it but at its end, before any change.
    pub(crate) fn save(&mut self, path: &Path) -> Result<()> {
        self.save_as(path, Backup::Copy)
    }

    /// Saves what is at `path` by a hard link, which is enough to undo a removal.
    pub(super) fn save_before_removal(&mut self, path: &Path) -> Result<()> {
        self.save_as(path, Backup::SecondName)
    }

    /// Shows a later command that the run was still going at this time.
    pub(super) fn heartbeat(&mut self) {
        if let Some(journal) = &self.journal
            && self.last_heartbeat.elapsed() >= HEARTBEAT
        {
            let _ = journal.set_modified(SystemTime::now());
            self.last_heartbeat = Instant::now();
        }
    }

    /// Lets the changes stand.
    pub(crate) fn commit(&mut self) -> Result<()> {
        self.entries.clear();
        if self.journal.take().is_some() {
            // The journal goes first, since it is of no use without its backups.
            files::remove(self.folder.join(JOURNAL))?;
            files::remove(&self.folder)?;
        }
        Ok(())
    }

    /// Undoes the changes. It can be repeated if it is cut short.
    pub(crate) fn roll_back(&mut self) -> Result<()> {
        let failure = |path: &Path| {
            let (path, folder) = (path.display(), self.folder.display());
            format!("cannot put {path} back as it was; its backup is in {folder}")
        };
        // A folder comes before its content, and gets its own mode back after it.
        for (path, before) in &self.entries {
            self.restore(path, before).with_context(|| failure(path))?;
        }
        for (path, before) in self.entries.iter().rev() {
            if let Before::Folder(attributes)
            | Before::File { attributes, .. }
            | Before::Special(attributes) = before
            {
                attributes.apply(path).with_context(|| failure(path))?;
            }
        }
        self.commit()
    }

    fn is_in_new_folder(&self, path: &Path) -> bool {
        let mut folders = path.ancestors().skip(1);
        // Whatever is not a folder may have been replaced by one.
        folders.any(|folder| !matches!(self.entries.get(folder), None | Some(Before::Folder(_))))
    }

    fn save_as(&mut self, path: &Path, way: Backup) -> Result<()> {
        match self.entries.get(path) {
            // A removal may fail, and be followed by a write to the same file.
            Some(Before::File { backup, .. }) if way == Backup::Copy => {
                return make_independent(&self.folder.join(backup), path);
            }
            Some(_) => return Ok(()),
            None if self.is_in_new_folder(path) => return Ok(()),
            None => {}
        }
        if self.journal.is_none() {
            files::create_private_folder(&self.folder)?;
            self.journal = Some(files::create(self.folder.join(JOURNAL))?);
        }
        let before = self.read(path, way);
        let before = before.with_context(|| files::cannot("back up", path))?;
        let mut line = serde_json::to_vec(&(path.as_os_str(), &before))?;
        line.push(b'\n');
        if let Some(journal) = &mut self.journal {
            journal.write_all(&line)?;
        }
        self.entries.insert(path.to_owned(), before);
        Ok(())
    }

    fn read(&self, path: &Path, way: Backup) -> io::Result<Before> {
        let found = match fs::symlink_metadata(path) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(Before::Nothing);
            }
            found => found?,
        };
        if found.is_symlink() {
            return Ok(Before::Link(fs::read_link(path)?.into()));
        }
        let attributes = Attributes::of(path, &found);
        if found.is_dir() {
            return Ok(Before::Folder(attributes));
        }
        if !found.is_file() {
            return Ok(Before::Special(attributes));
        }
        let backup = self.entries.len().to_string();
        let place = self.folder.join(&backup);
        if way == Backup::Copy || fs::hard_link(path, &place).is_err() {
            fs::copy(path, &place)?;
        }
        Ok(Before::File { backup, attributes })
    }

    fn restore(&self, path: &Path, before: &Before) -> Result<()> {
        let present = fs::symlink_metadata(path).ok();
        let present = present.as_ref();
        match before {
            Before::Nothing => files::remove(path),
            Before::Link(target) => files::link(target, path),
            Before::Folder(_) if present.is_some_and(|present| present.is_dir()) => {
                // Only the owner can have locked it, and only the owner can unlock it.
                let _ = files::unlock(path);
                Ok(())
            }
            Before::Folder(_) => files::empty_folder(path),
            Before::Special(attributes) => {
                if !present.is_some_and(|present| attributes.is_of_same_file(present)) {
                    files::remove(path)?;
                    attributes.make_special_file(path)?;
                }
                Ok(())
            }
            Before::File { backup, attributes } => {
                let backup = self.folder.join(backup);
                if !backup.exists() {
                    bail!("the backup is gone");
                }
                if !present.is_some_and(|present| attributes.is_of_same_file(present)) {
                    return files::share(&backup, path);
                }
                if !files::have_same_bytes(&backup, path).unwrap_or(false) {
                    // Writing in place keeps the file's other names and open handles right.
                    let _ = files::unlock(path);
                    io::copy(&mut File::open(&backup)?, &mut File::create(path)?)?;
                }
                Ok(())
            }
        }
    }

    fn load(folder: PathBuf) -> Result<UndoLog> {
        let mut log = UndoLog::new(folder);
        let path = log.folder.join(JOURNAL);
        // A line that was cut off is about a change that had not yet been allowed.
        let text = files::read_output(&path)?;
        for line in text
            .split_inclusive('\n')
            .filter(|line| line.ends_with('\n'))
        {
            let (path, before): (OsString, Before) =
                serde_json::from_str(line).with_context(|| files::cannot("understand", &path))?;
            log.entries.insert(path.into(), before);
        }
        log.journal = Some(File::open(path)?);
        Ok(log)
    }

    /// Takes out the paths that have changed since the run died, and returns them.
    fn drop_later_changes(&mut self) -> Result<Vec<PathBuf>> {
        let end = fs::metadata(self.folder.join(JOURNAL))?.modified()? + LATEST_CHANGE;
        let has_changed = |path: &PathBuf, _: &mut Before| {
            let entries = WalkDir::new(path).follow_root_links(false).into_iter();
            let mut found = entries
                .flatten()
                .filter_map(|entry| entry.path().symlink_metadata().ok());
            found.any(|found| os::last_change(&found) > end)
        };
        let changed = self.entries.extract_if(.., has_changed);
        Ok(changed.map(|(path, _)| path).collect())
    }
}

/// Undoes every journal in `folder`.
pub(super) fn roll_back_all(folder: &Path, age: Age) -> Result<()> {
    let logs = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut logs: Vec<PathBuf> = logs.map(|entry| entry.path()).collect();
    // A later log may hold changes on top of an earlier one's.
    logs.sort_by_key(|log| std::cmp::Reverse((log.as_os_str().len(), log.clone())));
    for log in logs.into_iter().filter(|log| log.join(JOURNAL).exists()) {
        match age {
            Age::Fresh => UndoLog::load(log)?.roll_back()?,
            Age::Unknown => roll_back_old(&log, &folder.with_file_name("backups"))?,
        }
    }
    files::remove(folder)
}

/// What cannot be undone safely must not stop every later command, so its backups go to `attic`.
fn roll_back_old(folder: &Path, attic: &Path) -> Result<()> {
    files::create_private_folder(attic)?;
    let kept = tempfile::tempdir_in(attic)?;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        files::share(entry.path(), kept.path().join(entry.file_name()))?;
    }
    let roll_back = || -> Result<()> {
        let mut log = UndoLog::load(folder.to_owned())?;
        let changed = log.drop_later_changes()?;
        log.roll_back()?;
        match changed.first() {
            Some(path) => bail!("{} has changed since, so it stays as it is", path.display()),
            None => Ok(()),
        }
    };
    if let Err(error) = roll_back() {
        events::warning(&format!(
            "an earlier run was killed before its changes were undone, and {error:#}; see the \
             journal and the backups in {}",
            kept.keep().display()
        ));
    }
    Ok(())
}

/// Turns `backup` into a copy, if it is a second name of the file at `path`.
fn make_independent(backup: &Path, path: &Path) -> Result<()> {
    let found = fs::symlink_metadata(backup)?;
    if fs::symlink_metadata(path).is_ok_and(|it| Attributes::of(path, &it).is_of_same_file(&found))
    {
        files::write_with(backup, |draft| {
            io::copy(&mut File::open(path)?, draft).map(drop)
        })?;
    }
    Ok(())
}

#[cfg(all(test, target_os = "linux"))]
mod tests;
