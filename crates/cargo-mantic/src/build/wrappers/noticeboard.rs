//! Where the compilers of one audit tell each other which mutants they cannot compile.
//!
//! A library and its unit tests have the same mutants, and each round costs a whole type-check.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use super::survey::Member;
use crate::digest::digest;
use crate::files;
use crate::model::Exclusion;
use crate::project::Layout;

#[derive(Debug)]
pub(super) struct Noticeboard {
    /// Each line is a list of (slot, obstacle), as JSON.
    path: Utf8PathBuf,
    /// How much of the file has been looked at.
    seen: u64,
}

impl Noticeboard {
    pub(super) fn new(layout: &Layout) -> Noticeboard {
        Noticeboard {
            path: layout.temporary("refused"),
            seen: 0,
        }
    }

    /// Waits for the turn to compile the crate at `root`, so that a round that will fail is made once.
    pub(super) fn first_turn(&self, root: &Utf8Path) -> Result<File> {
        files::lock(self.path.with_extension(&digest(&[root.as_str()])[..16]))
    }

    pub(super) fn post(&self, members: &[Member]) -> Result<()> {
        let subjects = members.iter().map(|member| &member.subject);
        // Woven code may be what a probe has failed on, and other builds do not have it.
        let plain = subjects.filter(|subject| subject.additions.is_empty());
        let refused: Vec<(u32, &Exclusion)> = plain.flat_map(|subject| subject.refused()).collect();
        let bytes = (serde_json::to_string(&refused)? + "\n").into_bytes();
        let file = File::options().create(true).append(true).open(&self.path);
        file.and_then(|mut file| file.write_all(&bytes))
            .with_context(|| files::cannot("write", self.path.as_std_path()))
    }

    /// Takes the posted mutants out of `members`. Returns whether any was still in.
    pub(super) fn heed(&mut self, members: &mut [Member]) -> bool {
        if !fs::metadata(&self.path).is_ok_and(|found| found.len() > self.seen) {
            return false;
        }
        let text = fs::read_to_string(&self.path).unwrap_or_default();
        self.seen = text.len() as u64;
        // The last line may still be on its way.
        let lists = text
            .lines()
            .filter_map(|line| serde_json::from_str::<Vec<(u32, Exclusion)>>(line).ok());
        let refused: BTreeMap<u32, Exclusion> = lists.flatten().collect();
        let mut has_changed = false;
        for member in members {
            has_changed |= member.subject.heed(&refused);
        }
        has_changed
    }
}
