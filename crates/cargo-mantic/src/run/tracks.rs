//! What a station's runs have used outside themselves, as far as the system lets it be traced.

use std::mem;
use std::path::{Component, Path, PathBuf};

use parking_lot::{Mutex, MutexGuard};

use crate::process::{Trace, Tracer};

/// These hold nothing that lasts, but for [`SHARED_MEMORY`].
const PASSING: [&str; 3] = ["/dev", "/proc", "/sys"];
const SHARED_MEMORY: &str = "/dev/shm";

#[derive(Debug)]
pub(super) struct Tracks {
    pub tracer: Tracer,
    /// What only this station uses.
    own: Vec<PathBuf>,
    of_this_run: Mutex<Trace>,
    of_earlier_runs: Mutex<Trace>,
}

impl Tracks {
    pub(super) fn new(own: Vec<PathBuf>) -> Option<Tracks> {
        Some(Tracks {
            tracer: Tracer::new()?,
            own,
            of_this_run: Mutex::default(),
            of_earlier_runs: Mutex::default(),
        })
    }

    /// Whether the present run has so far taken anything that other processes can reach.
    pub(super) fn is_exposed(&self) -> bool {
        let trace = self.of_this_run();
        trace.shares || trace.is_opaque || !trace.changed.is_empty()
    }

    /// Ends the present run. Returns the paths that it has changed for others to see.
    pub(super) fn end_run(&self) -> Vec<PathBuf> {
        let mut trace = mem::take(&mut *self.of_this_run());
        let changed = mem::take(&mut trace.changed);
        self.of_earlier_runs.lock().add(trace);
        changed.into_iter().collect()
    }

    /// What the runs since the last call have asked about.
    pub(super) fn take(&self) -> Trace {
        mem::take(&mut self.of_earlier_runs.lock())
    }

    fn of_this_run(&self) -> MutexGuard<'_, Trace> {
        let mut news = self.tracer.take();
        news.touches.retain(|touch| self.is_common(&touch.path));
        news.changed.retain(|path| self.is_common(path));
        let mut trace = self.of_this_run.lock();
        trace.add(news);
        trace
    }

    fn is_common(&self, path: &Path) -> bool {
        let is_passing = PASSING.iter().any(|folder| path.starts_with(folder))
            && !path.starts_with(SHARED_MEMORY);
        !is_passing && !self.own.iter().any(|own| is_within(path, own))
    }
}

fn is_within(path: &Path, folder: &Path) -> bool {
    let Ok(rest) = path.strip_prefix(folder) else {
        return false;
    };
    let mut depth: usize = 0;
    for part in rest.components() {
        depth = match part {
            Component::ParentDir if depth == 0 => return false,
            Component::ParentDir => depth - 1,
            _ => depth + 1,
        };
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_may_lead_out_of_its_folder() {
        let is_within_own = |path: &str| is_within(Path::new(path), Path::new("/own"));
        assert!(is_within_own("/own") && is_within_own("/own/a/../b"));
        assert!(!is_within_own("/own/a/../../b") && !is_within_own("/owner"));
    }
}
