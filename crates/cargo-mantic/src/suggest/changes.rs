//! The files that suggestions change or make.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::files;
use crate::project::Scratch;

/// By the files' paths from the workspace's root.
#[derive(Clone, Debug, Default)]
pub(crate) struct Changes(pub BTreeMap<String, Change>);

#[derive(Clone, Debug)]
pub(crate) struct Change {
    /// `None` for a new file.
    pub before: Option<String>,
    pub after: String,
}

impl Changes {
    /// `before` counts only if the file has no change yet.
    pub(super) fn set(&mut self, file: &str, before: Option<&str>, after: String) {
        let before = before.map(str::to_owned);
        self.0
            .entry(file.to_owned())
            .or_insert(Change {
                before,
                after: String::new(),
            })
            .after = after;
    }

    /// The text of a file of the copy, as it is with these changes.
    pub(super) fn text(&self, scratch: &Scratch, file: &str) -> Result<String> {
        self.0.get(file).map_or_else(
            || files::read(scratch.tree.join(file)),
            |it| Ok(it.after.clone()),
        )
    }

    /// Does `work` while the scratch copy has the changes.
    pub(super) fn in_place<T>(
        &self,
        scratch: &Scratch,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let (mut edited, mut new) = (Vec::new(), Vec::new());
        for (file, Change { before, after }) in &self.0 {
            match before {
                Some(before) => edited.push((file.as_str(), before.as_str(), after.as_str())),
                None => new.push((file.as_str(), after.as_str())),
            }
        }
        scratch.with_new_files(&new, || scratch.with_texts(&edited, work))
    }
}
