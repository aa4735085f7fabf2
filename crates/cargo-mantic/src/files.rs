//! File operations whose errors name the file.

use std::fs::{File, Metadata, Permissions};
use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, Write};
use std::path::Path;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use camino::{Utf8Component, Utf8Path};
use fs_err as fs;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

/// A file that is being written, and has yet to take its place.
pub(crate) type Draft = BufWriter<NamedTempFile>;

/// Reads UTF-8 as it is, so that offsets in the result are offsets in the file.
pub(crate) fn read(path: impl AsRef<Path>) -> Result<String> {
    Ok(fs::read_to_string(path)?)
}

/// Reads a file that a person may have saved. A byte-order mark decides its encoding, and is
/// dropped.
pub(crate) fn read_text(path: impl AsRef<Path>) -> Result<String> {
    decode(&fs::read(&path)?).with_context(|| cannot("read", path.as_ref()))
}

/// [`read_text`], for bytes that have been read already.
pub(crate) fn decode(bytes: &[u8]) -> Result<String> {
    let (text, _, has_errors) = encoding_rs::UTF_8.decode(bytes);
    ensure!(!has_errors, "save it as UTF-8");
    Ok(text.into_owned())
}

/// [`decode`], with a replacement character for whatever is malformed.
pub(crate) fn decode_lossy(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// Reads what a program printed, which may be in any encoding.
pub(crate) fn read_output(path: impl AsRef<Path>) -> Result<String> {
    Ok(String::from_utf8_lossy(&fs::read(path)?).into_owned())
}

pub(crate) fn read_json<T: DeserializeOwned>(path: impl AsRef<Path>) -> Result<T> {
    serde_json::from_str(&read(&path)?).with_context(|| cannot("understand", path.as_ref()))
}

/// Replaces the file in one step, so that nobody ever sees a part of it.
pub(crate) fn write(path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Result<()> {
    write_with(path, |draft| draft.write_all(content.as_ref()))
}

/// [`write()`], for content that is too large to be held in memory first.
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

/// [`write_if_changed`], for a copy of the file at `from`, whose metadata is `found`. A new copy
/// has the present time. A file that this user cannot read is left out.
pub(crate) fn copy_if_changed(from: &Path, found: &Metadata, to: &Path) -> Result<()> {
    let looks_alike = fs::symlink_metadata(to).is_ok_and(|present| {
        present.is_file()
            && present.len() == found.len()
            && present.permissions() == found.permissions()
    });
    if looks_alike && have_same_bytes(from, to).unwrap_or(false) {
        return Ok(());
    }
    remove(to)?;
    match fs::copy(from, to) {
        Err(error) if error.kind() == ErrorKind::PermissionDenied && File::open(from).is_err() => {
            Ok(())
        }
        Err(error) => Err(error.into()),
        Ok(_) => {
            // Some systems keep the original's time.
            let _ = File::open(to).and_then(|file| file.set_modified(SystemTime::now()));
            Ok(())
        }
    }
}

/// Makes `to` a folder that is open to its owner, and to others no more than the one `found`.
pub(crate) fn copy_folder_itself(found: &Metadata, to: &Path) -> Result<()> {
    if !fs::symlink_metadata(to).is_ok_and(|present| present.is_dir()) {
        empty_folder(to)?;
    }
    set_permissions(to, unlocked(found))
}

/// Opens an emptied file for reading and writing.
pub(crate) fn create(path: impl AsRef<Path>) -> Result<File> {
    let mut options = fs::OpenOptions::new();
    options.read(true).write(true).create(true).truncate(true);
    Ok(options.open(path.as_ref())?.into())
}

pub(crate) fn create_folder(path: impl AsRef<Path>) -> Result<()> {
    Ok(fs::create_dir_all(path)?)
}

/// Makes a folder that no other user can enter.
pub(crate) fn create_private_folder(path: impl AsRef<Path>) -> Result<()> {
    create_folder(&path)?;
    #[cfg(unix)]
    set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(())
}

pub(crate) fn empty_folder(path: impl AsRef<Path>) -> Result<()> {
    remove(&path)?;
    create_folder(path)
}

/// Empties a folder without replacing it, since processes may have it open.
pub(crate) fn remove_contents(path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    if !fs::symlink_metadata(path).is_ok_and(|found| found.is_dir()) {
        return empty_folder(path);
    }
    unlock(path)?;
    let mut entries = fs::read_dir(path)?.flatten();
    entries.try_for_each(|entry| remove(entry.path()))
}

/// Removes a file, a link or a folder, if it is there. Links are never followed, and read-only
/// folders go too.
pub(crate) fn remove(path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    let result = match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => match fs::remove_dir_all(path) {
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                remove_contents(path)?;
                fs::remove_dir(path)
            }
            removed => removed,
        },
        Ok(_) => fs::remove_file(path),
        Err(error) => Err(error),
    };
    match result {
        Err(error) if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Err(error.into())
        }
        _ => Ok(()),
    }
}

/// Lets the owner read and change a file or a folder.
pub(crate) fn unlock(path: impl AsRef<Path>) -> Result<()> {
    set_permissions(&path, unlocked(&fs::metadata(&path)?))
}

/// The permissions of `found`, with all that its owner needs to read and change it.
pub(crate) fn unlocked(found: &Metadata) -> Permissions {
    let mut permissions = found.permissions();
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        permissions.set_mode(permissions.mode() | if found.is_dir() { 0o700 } else { 0o600 });
    }
    #[cfg(not(unix))]
    #[expect(clippy::permissions_set_readonly_false, reason = "this is not Unix")]
    permissions.set_readonly(false);
    permissions
}

/// Does nothing if the permissions are set already, since whoever watches the file would see a
/// change.
pub(crate) fn set_permissions(path: impl AsRef<Path>, permissions: Permissions) -> Result<()> {
    if fs::metadata(&path).is_ok_and(|found| found.permissions() == permissions) {
        return Ok(());
    }
    Ok(fs::set_permissions(path, permissions)?)
}

pub(crate) fn have_same_bytes(first: &Path, second: &Path) -> io::Result<bool> {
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

/// Makes `link` a symbolic link to `target`, in place of whatever was there.
pub(crate) fn link(target: impl AsRef<Path>, link: impl AsRef<Path>) -> Result<()> {
    let (target, link) = (target.as_ref(), link.as_ref());
    if fs::read_link(link).is_ok_and(|present| present == target) {
        return Ok(());
    }
    remove(link)?;
    #[cfg(unix)]
    let linked = fs::os::unix::fs::symlink(target, link);
    #[cfg(windows)]
    let linked = if link.with_file_name("").join(target).is_dir() {
        fs::os::windows::fs::symlink_dir(target, link)
    } else {
        fs::os::windows::fs::symlink_file(target, link)
    };
    Ok(linked?)
}

/// Gives the file at `from` a second name, or copies it where that cannot be done.
pub(crate) fn share(from: impl AsRef<Path>, to: impl AsRef<Path>) -> Result<()> {
    remove(&to)?;
    Ok(fs::hard_link(&from, &to).or_else(|_| fs::copy(&from, &to).map(drop))?)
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
