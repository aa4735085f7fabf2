//! The parts of the [`Plan`] that each crate lists among its inputs.
//!
//! Cargo compiles a crate again when one of its inputs changes. Each part has a file of its own, so
//! that a new diff leaves alone the crates that it does not touch, and every build script.

use std::collections::BTreeMap;
use std::time::SystemTime;

use anyhow::Result;
use camino::Utf8PathBuf;

use super::plan::{Mode, Plan};
use super::shared_files;
use crate::digest::digest;
use crate::files;
use crate::project::Layout;

/// Rewrites the parts that `plan` changes.
pub(super) fn publish(layout: &Layout, plan: &Plan) -> Result<()> {
    let mut parts: BTreeMap<Utf8PathBuf, Vec<u8>> = BTreeMap::new();
    files::create_folder(lines_folder(layout))?;
    for entry in lines_folder(layout).read_dir_utf8()? {
        parts.insert(entry?.into_path(), Vec::new());
    }
    let mut common = plan.clone();
    let lines = common.selection.lines.as_mut().map(std::mem::take);
    for (file, lines) in lines.into_iter().flatten() {
        parts.insert(lines_path(layout, &file), serde_json::to_vec(&lines)?);
    }
    parts.insert(of_crate(layout), serde_json::to_vec(&common)?);
    // The sandbox learns what build scripts may change by watching them in a plain build.
    let for_scripts = (plan.mode == Mode::Plain).then_some(&common);
    parts.insert(of_build_script(layout), serde_json::to_vec(&for_scripts)?);
    parts
        .iter()
        .try_for_each(|(path, content)| files::write_if_changed(path, content))
}

/// All of the plan but the lines of a diff.
pub(super) fn of_crate(layout: &Layout) -> Utf8PathBuf {
    shared_files::plan_parts(layout).join("crates")
}

pub(super) fn of_build_script(layout: &Layout) -> Utf8PathBuf {
    shared_files::plan_parts(layout).join("build-scripts")
}

/// The lines that a diff touches in the source file called `name`.
pub(super) fn of_source(layout: &Layout, name: &str) -> Result<Utf8PathBuf> {
    let path = lines_path(layout, name);
    if !path.exists() {
        // Cargo would take a file that is made during the build for a later change.
        files::create(&path)?.set_modified(SystemTime::UNIX_EPOCH)?;
    }
    Ok(path)
}

fn lines_folder(layout: &Layout) -> Utf8PathBuf {
    shared_files::plan_parts(layout).join("lines")
}

fn lines_path(layout: &Layout, name: &str) -> Utf8PathBuf {
    lines_folder(layout).join(&digest(&[name])[..16])
}
