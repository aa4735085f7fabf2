//! The folder that an audit works in, under Cargo's target folder.

use std::fs::{self, File, TryLockError};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};

use super::layout::Layout;
use super::workspace::Workspace;
use super::{litter, tree};
use crate::digest::digest;
use crate::{files, process, terminal};

/// How many folders above the workspace are mirrored, for paths such as `../../shared/data`.
const MIRRORED_LEVELS: usize = 4;
/// A folder with more entries than this is no part of a project, and is not mirrored.
const MAX_NEIGHBOURS: usize = 2000;

const CACHE_TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n";

/// An up-to-date copy of the workspace, which only this process is using.
#[derive(Debug)]
pub(crate) struct Scratch {
    pub layout: Layout,
    pub original: Utf8PathBuf,
    /// The root of the copy.
    pub tree: Utf8PathBuf,
    /// The copied files, relative to the root.
    pub files: Vec<Utf8PathBuf>,
    neighbours: Vec<Utf8PathBuf>,
    _lock: File,
}

impl Scratch {
    pub(crate) fn open(workspace: &Workspace) -> Result<Scratch> {
        let (root, own_folder) = (workspace.root(), workspace.own_folder());
        let target = &workspace.metadata.target_directory;
        if !target.exists() {
            files::write(target.join("CACHEDIR.TAG"), CACHE_TAG)?;
        }
        files::write_if_changed(own_folder.join("CACHEDIR.TAG"), CACHE_TAG.as_bytes())?;
        // Several workspaces may share a target folder.
        let folder = own_folder.join(&digest(&[root.as_str()])[..8]);
        files::create_folder(&folder)?;
        let layout = Layout {
            folder: folder.canonicalize_utf8()?,
        };
        let lock = wait_for_lock(&layout.folder.join("lock"))?;
        files::empty_folder(layout.temporary(""))?;
        files::create_folder(layout.state(""))?;

        let top = root
            .ancestors()
            .take(MIRRORED_LEVELS + 1)
            .last()
            .unwrap_or(root);
        let mirror = layout.folder.join("src");
        let mut scratch = Scratch {
            tree: mirror.join(root.strip_prefix(top)?),
            original: root.to_owned(),
            layout,
            files: Vec::new(),
            neighbours: Vec::new(),
            _lock: lock,
        };
        if scratch.dirty_marker().exists() {
            files::remove(&mirror)?;
            files::remove(scratch.dirty_marker())?;
        }
        litter::sweep(&scratch.layout, &scratch.tree)?;
        scratch.files = tree::update(
            root,
            &scratch.tree,
            target,
            &scratch.layout.state("copied.json"),
        )?;
        // Some tests look for what Cargo built at `target/debug`.
        let target_link = scratch.tree.join("target");
        if !target_link.is_dir() {
            files::create_folder(scratch.layout.build())?;
            files::link(scratch.layout.build(), target_link)?;
        }
        scratch.link_neighbours()?;
        Ok(scratch)
    }

    /// The copy of `path`, if that is in the workspace.
    pub(crate) fn copy_of(&self, path: &Utf8Path) -> Option<Utf8PathBuf> {
        Some(self.tree.join(path.strip_prefix(&self.original).ok()?))
    }

    /// Whether `file` is the copy's own, and not a link to one of the user's.
    pub(crate) fn holds(&self, file: &str) -> bool {
        self.tree
            .join(file)
            .canonicalize_utf8()
            .is_ok_and(|real| real.starts_with(&self.tree))
    }

    /// Does `work` while some files of the copy have another text, each given as (the file, its
    /// text before, its text meanwhile). If this process dies, the next audit's update undoes it.
    pub(crate) fn with_texts<T>(
        &self,
        texts: &[(&str, &str, &str)],
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        for (file, _, meanwhile) in texts {
            ensure!(self.holds(file), "{file} is a link out of the workspace");
            files::write(self.tree.join(file), meanwhile)?;
        }
        let result = work();
        for (file, before, _) in texts {
            files::write(self.tree.join(file), before)?;
        }
        result
    }

    /// A file that exists while the copy may differ from the original. If an audit is killed, the
    /// next one finds it and starts from a fresh copy.
    pub(super) fn dirty_marker(&self) -> Utf8PathBuf {
        self.layout.state("dirty")
    }

    /// Links to what lies round the workspace, so that relative paths out of it still work.
    fn link_neighbours(&mut self) -> Result<()> {
        let levels = self.original.ancestors().zip(self.tree.ancestors());
        for (inner, inner_copy) in levels.take(MIRRORED_LEVELS) {
            let (Some(folder), Some(copy)) = (inner.parent(), inner_copy.parent()) else {
                break;
            };
            let entries = folder.read_dir_utf8().into_iter().flatten().flatten();
            let entries: Vec<_> = entries.take(MAX_NEIGHBOURS + 1).collect();
            if entries.len() > MAX_NEIGHBOURS {
                continue;
            }
            for entry in entries {
                let name = entry.file_name();
                if entry.path() != inner && name != ".cargo" && !tree::is_version_control(name) {
                    files::link(entry.path(), copy.join(name))?;
                    self.neighbours.push(copy.join(name));
                }
            }
        }
        Ok(())
    }
}

impl Drop for Scratch {
    /// Leaves no links for a tool that walks the target folder to follow. The next audit tidies
    /// whatever cannot be removed now.
    fn drop(&mut self) {
        for link in &self.neighbours {
            let _ = fs::remove_file(link);
        }
        let _ = files::remove(self.layout.temporary(""));
    }
}

fn wait_for_lock(path: &Utf8Path) -> Result<File> {
    let file = files::create(path)?;
    let mut has_waited = false;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) if has_waited => {}
            Err(TryLockError::WouldBlock) => {
                terminal::status("Waiting", "for another audit of this project")
            }
            Err(TryLockError::Error(error)) => {
                return Err(error).context(format!("cannot lock {path}"));
            }
        }
        has_waited = true;
        process::check_interrupt()?;
        std::thread::sleep(Duration::from_millis(100));
    }
}
