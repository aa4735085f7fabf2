//! The folder that an audit works in, under Cargo's target folder.

use std::fs::{self, Permissions};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};

use super::cargo_config::CargoConfig;
use super::config_paths::ConfigPaths;
use super::layout::Layout;
use super::policies::Policies;
use super::workspace::Workspace;
use super::{git, leftovers, tree};
use crate::digest::digest;
use crate::files;
use crate::process::{Mode, Sandbox};

/// How many folders above the workspace are mirrored, for paths such as `../../shared/data`.
/// The folders up to the top of the repository always are.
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
    pub policies: Policies,
    sibling_links: Vec<Utf8PathBuf>,
    read_only_folders: Vec<(PathBuf, Permissions)>,
    pub sandbox: Sandbox,
}

impl Scratch {
    pub(crate) fn open(workspace: &Workspace, mode: Mode) -> Result<Scratch> {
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
        let sandbox = Sandbox::open(layout.folder.as_std_path(), mode)?;
        files::create_folder(layout.state(""))?;

        let tops = root
            .ancestors()
            .take(MIRRORED_LEVELS + 1)
            .chain(workspace.repository());
        let top = tops.min_by_key(|top| top.as_str().len()).unwrap_or(root);
        let tree = layout.mirror().join(root.strip_prefix(top)?);
        let mut scratch = Scratch {
            original: root.to_owned(),
            policies: Policies::new(workspace, &layout, &tree),
            tree,
            layout,
            files: Vec::new(),
            sibling_links: Vec::new(),
            read_only_folders: Vec::new(),
            sandbox,
        };
        if scratch.dirty_marker().exists() {
            files::remove(scratch.layout.mirror())?;
            // A test that was killed has not tidied up `CARGO_TARGET_TMPDIR`.
            files::empty_folder(scratch.layout.build().join("tmp"))?;
            files::remove(scratch.dirty_marker())?;
        }
        leftovers::remove(&scratch.layout, &scratch.tree)?;
        scratch.mirror_surroundings(top, workspace.repository())?;
        let record = scratch.layout.state("copied.json");
        let copied = tree::update(root, &scratch.tree, target, &record)?;
        (scratch.files, scratch.read_only_folders) = (copied.files, copied.read_only_folders);
        for (folder, permissions) in scratch.read_only_folders.iter().rev() {
            files::set_permissions(folder, permissions.clone())?;
        }
        // Some tests look for what Cargo built at `target/debug`.
        let target_link = scratch.tree.join("target");
        if !target_link.is_dir() {
            files::create_folder(scratch.layout.build())?;
            files::link(scratch.layout.build(), target_link)?;
        }
        Ok(scratch)
    }

    /// The flags that lead the paths of Cargo's configuration into the copy.
    pub(crate) fn config_flags(&self, config: &CargoConfig) -> Result<Vec<String>> {
        let paths = ConfigPaths::of(config);
        let mut flags = paths.flags(|path| self.copy_of(path));
        if let Some(outside) = paths
            .lock_file()
            .filter(|path| self.copy_of(path).is_none())
        {
            let copy = self.layout.state("Cargo.lock");
            if let Ok(versions) = fs::read(outside) {
                files::write_if_changed(&copy, &versions)?;
            }
            flags.push(ConfigPaths::lock_file_flag(&copy));
        }
        Ok(flags)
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
            self.overwrite(file, meanwhile)?;
        }
        let result = work();
        for (file, before, _) in texts {
            self.overwrite(file, before)?;
        }
        result
    }

    /// Does `work` while the copy has some new files, each given as (the file, its text).
    pub(crate) fn with_new_files<T>(
        &self,
        new: &[(&str, &str)],
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let mut made = Vec::new();
        for (file, text) in new {
            let path = self.tree.join(file);
            let outermost = path
                .ancestors()
                .take_while(|it| !it.exists())
                .last()
                .unwrap_or(&path);
            let is_own = outermost.parent().is_some_and(|it| {
                it.canonicalize_utf8()
                    .is_ok_and(|it| it.starts_with(&self.tree))
            });
            ensure!(
                is_own,
                "the directory of {file} is a link out of the workspace"
            );
            made.push(outermost.to_owned());
            files::write(&path, text)?;
        }
        let result = work();
        made.into_iter().try_for_each(files::remove)?;
        result
    }

    /// A file that exists while the copy may differ from the original. If an audit is killed, the
    /// next one finds it and starts from a fresh copy.
    pub(super) fn dirty_marker(&self) -> Utf8PathBuf {
        self.layout.state("dirty")
    }

    /// Makes one entry of the copy, given relative to its root, like the original again.
    pub(super) fn restore_entry(&self, relative: &Path) -> Result<()> {
        let (original, copy) = (self.original.as_std_path(), self.tree.as_std_path());
        match relative
            .ancestors()
            .find(|folder| folder.ends_with(git::NAME))
        {
            Some(repository) => {
                let folder = repository.with_file_name("");
                git::mirror(&original.join(&folder), &copy.join(&folder))
            }
            None => tree::copy_entry(original, copy, relative),
        }
    }

    /// Writes in place, so that the file keeps its mode and its folder may be read-only.
    fn overwrite(&self, file: &str, text: &str) -> Result<()> {
        let path = self.tree.join(file);
        let permissions = fs::metadata(&path).ok().map(|found| found.permissions());
        if permissions.is_some() {
            files::unlock(&path)?;
        }
        fs::write(&path, text).with_context(|| files::cannot("write", path.as_ref()))?;
        permissions.map_or(Ok(()), |before| files::set_permissions(&path, before))
    }

    /// Makes the folders from `top` down to the copy. They get links to what lies round the
    /// workspace, so that relative paths out of it still work.
    fn mirror_surroundings(&mut self, top: &Utf8Path, repository: Option<&Utf8Path>) -> Result<()> {
        let (mut folder, mut copy) = (top.to_owned(), self.layout.mirror());
        for inner in self.original.strip_prefix(top)? {
            files::create_folder(&copy)?;
            // A private folder above the workspace keeps others out of the copy too.
            #[cfg(unix)]
            {
                use std::os::unix::fs::PermissionsExt;
                let mode = fs::metadata(&folder)?.permissions().mode();
                files::set_permissions(&copy, Permissions::from_mode(mode & 0o755 | 0o700))?;
            }
            if repository.is_some_and(|top| top == folder) {
                git::mirror(folder.as_std_path(), copy.as_std_path())?;
            } else {
                files::remove(copy.join(git::NAME))?;
            }
            let entries = folder.read_dir_utf8().into_iter().flatten().flatten();
            let entries: Vec<_> = entries.take(MAX_NEIGHBOURS + 1).collect();
            for entry in entries.iter().filter(|_| entries.len() <= MAX_NEIGHBOURS) {
                let name = entry.file_name();
                if name != inner && name != ".cargo" && !tree::is_version_control(name) {
                    files::link(entry.path(), copy.join(name))?;
                    self.sibling_links.push(copy.join(name));
                }
            }
            folder.push(inner);
            copy.push(inner);
            // The mirror may have had another top, and a link to the user's own folder here.
            if copy.is_symlink() {
                files::remove(&copy)?;
            }
        }
        Ok(())
    }
}

impl Drop for Scratch {
    /// Leaves no links for a tool that walks the target folder to follow, and nothing that stops
    /// `cargo clean`. The next audit tidies whatever cannot be dealt with now.
    fn drop(&mut self) {
        for link in &self.sibling_links {
            let _ = fs::remove_file(link);
        }
        for (folder, _) in &self.read_only_folders {
            let _ = files::unlock(folder);
        }
    }
}
