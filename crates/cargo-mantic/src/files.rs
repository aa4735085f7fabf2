//! File operations whose errors name the file.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

/// A file that is being written, and has yet to take its place.
pub(crate) type Draft = BufWriter<NamedTempFile>;

pub(crate) fn read(path: impl AsRef<Path>) -> Result<String> {
    let path = path.as_ref();
    fs::read_to_string(path).with_context(|| cannot("read", path))
}

/// Reads what a program printed, which may be in any encoding.
pub(crate) fn read_output(path: impl AsRef<Path>) -> Result<String> {
    let path = path.as_ref();
    let bytes = fs::read(path).with_context(|| cannot("read", path))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

pub(crate) fn read_json<T: DeserializeOwned>(path: impl AsRef<Path>) -> Result<T> {
    let path = path.as_ref();
    serde_json::from_str(&read(path)?).with_context(|| cannot("understand", path))
}

/// Replaces the file in one step, so that nobody ever sees a part of it.
pub(crate) fn write(path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Result<()> {
    write_with(path, |draft| draft.write_all(content.as_ref()))
}

/// The same for content that is too large to be held in memory first.
pub(crate) fn write_with(
    path: impl AsRef<Path>,
    fill: impl FnOnce(&mut Draft) -> io::Result<()>,
) -> Result<()> {
    let path = path.as_ref();
    let replace = || -> io::Result<()> {
        let folder = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        // Made by hand, so that it gets the usual permissions and not private ones.
        let file = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
        let mut draft = BufWriter::with_capacity(1 << 16, file);
        fill(&mut draft)?;
        draft.into_inner()?.persist(path)?;
        Ok(())
    };
    replace().with_context(|| cannot("write", path))
}

/// Replaces several of the user's files, as (path, its present text, its new text): all of them,
/// or none. Links and permissions stay as they are.
pub(crate) fn replace_all(changes: &[(Utf8PathBuf, &str, &str)]) -> Result<()> {
    let mut drafts = Vec::new();
    for (path, before, after) in changes {
        ensure!(
            read(path)? == *before,
            "{path} has changed meanwhile, so nothing was written; try again"
        );
        let draft = || -> io::Result<(PathBuf, NamedTempFile)> {
            let real = path.canonicalize()?;
            let permissions = real.metadata()?.permissions();
            if permissions.readonly() {
                return Err(ErrorKind::PermissionDenied.into());
            }
            let mut draft = NamedTempFile::new_in(real.with_file_name(""))?;
            draft.write_all(after.as_bytes())?;
            draft.as_file().set_permissions(permissions)?;
            Ok((real, draft))
        };
        drafts
            .push(draft().with_context(|| format!("cannot write {path}, so nothing was written"))?);
    }
    for (done, (real, draft)) in drafts.into_iter().enumerate() {
        if let Err(failure) = draft.persist(&real) {
            for (path, before, _) in &changes[..done] {
                fs::write(path, before).with_context(|| cannot("restore", path.as_ref()))?;
            }
            return Err(failure.error).with_context(|| cannot("write", &real));
        }
    }
    Ok(())
}

pub(crate) fn write_json(path: impl AsRef<Path>, value: &impl Serialize) -> Result<()> {
    write(path, serde_json::to_vec(value)?)
}

/// Writes JSON that people may read too.
pub(crate) fn write_pretty_json(path: impl AsRef<Path>, value: &impl Serialize) -> Result<()> {
    write_with(path, |draft| {
        serde_json::to_writer_pretty(&mut *draft, value)?;
        writeln!(draft)
    })
}

/// Leaves the file's time alone if it already has this content, so that Cargo rebuilds nothing.
pub(crate) fn write_if_changed(path: impl AsRef<Path>, content: &[u8]) -> Result<()> {
    if fs::read(&path).is_ok_and(|present| present == content) {
        return Ok(());
    }
    write(path, content)
}

/// Opens an emptied file for reading and writing.
pub(crate) fn create(path: impl AsRef<Path>) -> Result<File> {
    let path = path.as_ref();
    let file = File::options()
        .read(true)
        .write(true)
        .create(true)
        .truncate(true)
        .open(path);
    file.with_context(|| cannot("write", path))
}

pub(crate) fn create_folder(path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    fs::create_dir_all(path).with_context(|| cannot("create", path))
}

pub(crate) fn empty_folder(path: impl AsRef<Path>) -> Result<()> {
    remove(&path)?;
    create_folder(path)
}

/// Removes a file, a link or a folder, if it is there. Links are never followed.
pub(crate) fn remove(path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    let result = match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(error) => Err(error),
    };
    match result {
        Err(error) if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Err(error).with_context(|| cannot("remove", path))
        }
        _ => Ok(()),
    }
}

/// Makes `link` a symbolic link to `target`, in place of whatever was there.
pub(crate) fn link(target: impl AsRef<Path>, link: impl AsRef<Path>) -> Result<()> {
    let (target, link) = (target.as_ref(), link.as_ref());
    if fs::read_link(link).is_ok_and(|present| present == target) {
        return Ok(());
    }
    remove(link)?;
    crate::process::symlink(target, link).with_context(|| cannot("create", link))
}

/// Gives the file at `from` a second name, or copies it where that cannot be done.
pub(crate) fn share(from: impl AsRef<Path>, to: impl AsRef<Path>) -> Result<()> {
    let (from, to) = (from.as_ref(), to.as_ref());
    remove(to)?;
    let shared = fs::hard_link(from, to).or_else(|_| fs::copy(from, to).map(drop));
    shared.with_context(|| cannot("create", to))
}

/// Waits until no other process has locked `path`. The lock lasts as long as the result.
pub(crate) fn lock(path: impl AsRef<Path>) -> Result<File> {
    let file = create(&path)?;
    file.lock().with_context(|| cannot("lock", path.as_ref()))?;
    Ok(file)
}

/// `path` without `.` and `..`, and with `/` between its names.
pub(crate) fn without_dots(path: &Utf8Path) -> String {
    let mut names: Vec<&str> = Vec::new();
    for step in path.components() {
        match step {
            Utf8Component::ParentDir => drop(names.pop()),
            Utf8Component::CurDir => {}
            other => names.push(other.as_str()),
        }
    }
    names.join("/")
}

pub(crate) fn cannot(verb: &str, path: &Path) -> String {
    format!("cannot {verb} {}", path.display())
}
