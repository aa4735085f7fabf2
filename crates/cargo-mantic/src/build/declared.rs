//! The inner oracles of the whole workspace, found before the build.
//!
//! A library is compiled before the tests that use it, and so has to be told what they declare.
//! Each library has a stamp among its inputs, which changes only when its own oracles do.

use std::collections::BTreeSet;

use anyhow::Result;
use camino::Utf8PathBuf;

use super::shared_files;
use crate::files;
use crate::inject::{self, Declaration};
use crate::project::{Layout, Scratch};
use crate::syntax::on_large_stack;

/// Finds and stores the declarations in `sources`. Returns whether there may be any.
pub(super) fn publish(
    scratch: &Scratch,
    sources: &[Utf8PathBuf],
    libraries: &[String],
) -> Result<bool> {
    let layout = &scratch.layout;
    let read = |path: &Utf8PathBuf| {
        let text = files::read(scratch.tree.join(path)).ok()?;
        inject::may_declare(&text).then(|| (files::without_dots(path), text))
    };
    let texts: Vec<(String, String)> = sources.iter().filter_map(read).collect();
    let declarations: Vec<Declaration> = on_large_stack(|| {
        texts
            .iter()
            .flat_map(|(name, text)| inject::declared_in(name, text))
            .collect()
    })?;
    files::write_json(shared_files::declarations(layout), &declarations)?;
    for library in libraries {
        let own = declarations
            .iter()
            .filter(|declaration| declaration.root == *library);
        let ids: BTreeSet<u64> = own.map(Declaration::id).collect();
        let stamp = shared_files::oracle_stamp(layout, library);
        files::write_if_changed(stamp, &serde_json::to_vec(&ids)?)?;
    }
    Ok(!texts.is_empty())
}

pub(super) fn load(layout: &Layout) -> Result<Vec<Declaration>> {
    files::read_json(shared_files::declarations(layout))
}
