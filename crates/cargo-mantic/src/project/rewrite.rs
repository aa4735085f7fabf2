//! Changing the user's own files.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};

use crate::files;
use crate::process::UndoLog;

/// Replaces several files, each given as (path, its text if it exists, its new text): all of them,
/// or none, even if this process is killed. Links and permissions stay as they are.
pub(crate) fn replace_all(
    changes: &[(Utf8PathBuf, Option<&str>, &str)],
    mut undo: UndoLog,
) -> Result<()> {
    let mut replace = || -> Result<()> {
        let mut drafts = Vec::new();
        for (path, before, after) in changes {
            drafts.push(write_draft(path, *before, after, &mut undo)?);
        }
        for (draft, real) in drafts {
            fs::rename(draft, &real).with_context(|| files::cannot("write", &real))?;
        }
        Ok(())
    };
    match replace() {
        Ok(()) => undo.commit(),
        Err(error) => {
            undo.roll_back()?;
            Err(anyhow::anyhow!("{error:#}, so nothing was written"))
        }
    }
}

/// Returns the draft, and the file that it is to replace.
fn write_draft(
    path: &Utf8Path,
    before: Option<&str>,
    after: &str,
    undo: &mut UndoLog,
) -> Result<(PathBuf, PathBuf)> {
    let present = path.exists().then(|| files::read(path)).transpose()?;
    ensure!(present.as_deref() == before, "{path} has changed meanwhile");
    let folder = path.parent().unwrap_or(path);
    if !folder.exists() {
        undo.save(folder.as_std_path())?;
        files::create_folder(folder)?;
    }
    let real = match before {
        Some(_) => path.canonicalize()?,
        None => folder
            .canonicalize()?
            .join(path.file_name().unwrap_or_default()),
    };
    let permissions = real.metadata().ok().map(|it| it.permissions());
    ensure!(
        !permissions.as_ref().is_some_and(|it| it.readonly()),
        "cannot write {path}: it is read-only"
    );
    let draft = real.with_added_extension("mantic-draft");
    undo.save(&draft)?;
    undo.save(&real)?;
    let written = File::create_new(&draft).and_then(|mut file| {
        permissions
            .into_iter()
            .try_for_each(|it| file.set_permissions(it))?;
        file.write_all(after.as_bytes())?;
        file.sync_all()
    });
    written.with_context(|| format!("cannot write {path}"))?;
    Ok((draft, real))
}
