//! The file in which the rustc wrappers of one audit tell each other which mutants do not compile.
//!
//! A library and its unit tests have the same mutants, and each round costs a whole type-check.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use fs_err as fs;

use super::scanner::CrateFile;
use crate::build::shared_files;
use crate::digest::digest;
use crate::model::Exclusion;
use crate::project::Layout;

#[derive(Debug)]
pub(super) struct SharedRejections {
    /// Each line of the file is a list of (slot, exclusion), as JSON.
    path: Utf8PathBuf,
    /// How many bytes of the file have been applied.
    seen: u64,
}

impl SharedRejections {
    pub(super) fn new(layout: &Layout) -> SharedRejections {
        let path = shared_files::rejections(layout);
        SharedRejections { path, seen: 0 }
    }

    /// Waits until no other wrapper is in its first round for the crate at `root`. That round is
    /// likely to fail, and only one wrapper needs to pay for it.
    pub(super) fn lock_first_round(&self, root: &Utf8Path) -> Result<File> {
        crate::files::lock(self.path.with_extension(&digest(&[root.as_str()])[..16]))
    }

    pub(super) fn append(&self, files: &[CrateFile]) -> Result<()> {
        let rejected: Vec<(u32, &Exclusion)> = files
            .iter()
            // A probe may have failed on injected code, which other builds do not have.
            .filter(|file| file.code.injections.code.is_empty())
            .flat_map(|file| file.code.schema.rejections())
            .collect();
        let line = serde_json::to_string(&rejected)? + "\n";
        let mut file = fs::File::options()
            .create(true)
            .append(true)
            .open(&self.path)?;
        Ok(file.write_all(line.as_bytes())?)
    }

    /// Takes the rejected mutants out of `files`. Returns whether any was still in.
    pub(super) fn apply(&mut self, files: &mut [CrateFile]) -> bool {
        if !fs::metadata(&self.path).is_ok_and(|found| found.len() > self.seen) {
            return false;
        }
        let text = fs::read_to_string(&self.path).unwrap_or_default();
        self.seen = text.len() as u64;
        // The last line may be only half written.
        let parse = |line: &str| serde_json::from_str::<Vec<(u32, Exclusion)>>(line).ok();
        let rejected: BTreeMap<u32, Exclusion> = text.lines().filter_map(parse).flatten().collect();
        let mut has_changed = false;
        for file in files {
            has_changed |= file.code.schema.apply_rejections(&rejected);
        }
        has_changed
    }
}
