//! The paths that running tests have made outside their own folders, and that will be removed again.
//!
//! Runs that make different names can go on side by side. One that meets another's path must be
//! repeated alone.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use crate::process::owner::Owner;

static CLAIMS: Mutex<BTreeMap<PathBuf, Owner>> = Mutex::new(BTreeMap::new());

/// Claims `path` and all below it, unless another has.
pub(super) fn claim(path: &Path, owner: Owner) -> bool {
    let mut claims = CLAIMS.lock();
    let holder = path
        .ancestors()
        .find_map(|folder| claims.get(folder))
        .copied();
    if holder.is_none() {
        claims.insert(path.to_owned(), owner);
    }
    holder.is_none_or(|holder| holder == owner)
}

pub(super) fn release_all(owner: Owner) {
    CLAIMS.lock().retain(|_, holder| *holder != owner);
}

pub(super) fn have_others(owner: Owner) -> bool {
    CLAIMS.lock().values().any(|holder| *holder != owner)
}

/// Whether `path`, or the list of what is in it, shows what another has claimed.
pub(super) fn shows_another(path: &Path, is_listing: bool, owner: Owner) -> bool {
    CLAIMS.lock().iter().any(|(claimed, holder)| {
        *holder != owner
            && (path.starts_with(claimed) || is_listing && claimed.parent() == Some(path))
    })
}
