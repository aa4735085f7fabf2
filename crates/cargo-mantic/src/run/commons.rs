//! The paths that runs have changed. Outside the tree nothing undoes that, so a test that reads one
//! may fail for another's doing.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use parking_lot::Mutex;

use crate::process::Touch;

/// It keeps hashes, since tests can make a new name in every run.
#[derive(Debug, Default)]
pub(crate) struct Commons {
    hasher: RandomState,
    changes: Mutex<HashSet<u64>>,
}

#[derive(Hash)]
enum Change<'a> {
    Of(&'a Path),
    Within(&'a Path),
}

impl Commons {
    pub(super) fn note(&self, changed: &Path) {
        let within = changed.parent().map(Change::Within);
        let changes = within.into_iter().chain([Change::Of(changed)]);
        self.changes
            .lock()
            .extend(changes.map(|change| self.hasher.hash_one(change)));
    }

    pub(super) fn is_changed(&self, touch: &Touch) -> bool {
        let changes = self.changes.lock();
        let is_noted = |change: Change<'_>| changes.contains(&self.hasher.hash_one(change));
        touch.path.ancestors().map(Change::Of).any(is_noted)
            || touch.is_listing && is_noted(Change::Within(&touch.path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_bears_on_the_path_on_what_is_below_it_and_on_the_listing_above() {
        let commons = Commons::default();
        commons.note(Path::new("/srv/data"));
        let is_changed = |path: &str, is_listing: bool| {
            let path = path.into();
            commons.is_changed(&Touch { path, is_listing })
        };
        assert!(is_changed("/srv/data", false));
        assert!(is_changed("/srv/data/rows", false));
        assert!(is_changed("/srv", true));
        assert!(!is_changed("/srv", false));
        assert!(!is_changed("/srv/other", true));
    }
}
