//! A view of the workspace in which some files have other text.
//!
//! The overlay is a folder of symbolic links beside the scratch copy, and rustc runs in it. So the
//! copy stays as the user wrote it, for tests, build scripts and rustdoc to read, and the paths in
//! `file!()` and in messages do not change.

use anyhow::Result;
use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

use crate::files;

#[derive(Debug)]
pub(super) struct Overlay {
    pub root: Utf8PathBuf,
}

impl Overlay {
    pub(super) fn new(tree: &Utf8Path, unit: &str) -> Result<Overlay> {
        let root = tree.with_file_name(format!(".mantic-{unit}-{}", std::process::id()));
        files::remove(&root)?;
        mirror(tree, &root)?;
        Ok(Overlay { root })
    }

    /// Gives the file at `path`, as rustc writes it, another text.
    pub(super) fn write(&self, path: &Utf8Path, text: &str) -> Result<()> {
        let mut place = self.root.clone();
        // Each folder on the way must be the overlay's own, or `..` would lead out of it.
        for step in path.parent().into_iter().flat_map(Utf8Path::components) {
            match step {
                Utf8Component::ParentDir => drop(place.pop()),
                Utf8Component::Normal(name) => place.push(name),
                _ => {}
            }
            if let Ok(real) = place.read_link_utf8() {
                files::remove(&place)?;
                mirror(&real, &place)?;
            }
        }
        // This replaces the link, and does not write through it.
        files::write(place.join(path.file_name().unwrap_or_default()), text)
    }

    /// Whether `path` stays in the workspace at every step, so that it can be given another text.
    pub(super) fn covers(path: &Utf8Path) -> bool {
        let mut depth: usize = 0;
        path.components().all(|step| match step {
            Utf8Component::Normal(_) => {
                depth += 1;
                true
            }
            Utf8Component::ParentDir if depth > 0 => {
                depth -= 1;
                true
            }
            other => other == Utf8Component::CurDir,
        })
    }
}

impl Drop for Overlay {
    fn drop(&mut self) {
        let _ = files::remove(&self.root);
    }
}

/// Makes `view` a folder with a link to each entry of `folder`.
fn mirror(folder: &Utf8Path, view: &Utf8Path) -> Result<()> {
    files::create_folder(view)?;
    for entry in folder.read_dir()? {
        let entry = entry?;
        files::link(entry.path(), view.as_std_path().join(entry.file_name()))?;
    }
    Ok(())
}
