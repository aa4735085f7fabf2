//! What the processes of a launcher may change. No I/O.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::owner::Owner;

/// Every path here is absolute and free of links. A run may always use its own temporary folder.
#[derive(Clone, Debug)]
pub(crate) struct Policy {
    /// What may be changed for good. Of two nested folders here and in `undone`, the inner one decides.
    pub kept: Vec<PathBuf>,
    /// What may be changed, and is put back after each run.
    pub undone: Vec<PathBuf>,
    pub elsewhere: Elsewhere,
    /// Whether no socket may be opened, as is right for any input that no user has chosen.
    pub is_offline: bool,
}

/// The rule for every other path, which also says how far the code is trusted.
#[derive(Clone, Debug)]
pub(crate) enum Elsewhere {
    /// For the user's own code, which does what it would under `cargo test`.
    Anything,
    /// For mutants: only what the user's own code has changed, and that is put back after each run.
    /// Mutants may signal only their own processes.
    Only(KnownChanges),
    /// For generated calls: no changes, no reads but in these folders and the system's, and no
    /// programs. The first refusal aborts the thread that asked.
    Nothing { readable: Vec<PathBuf> },
}

/// The paths that unmutated runs have changed.
#[derive(Clone, Debug, Default)]
pub(crate) struct KnownChanges {
    paths: BTreeSet<PathBuf>,
    /// The folders that those are in.
    folders: BTreeSet<PathBuf>,
}

/// A policy as it applies to one launcher.
#[derive(Debug)]
pub(super) struct Confinement {
    pub policy: Arc<Policy>,
    pub owner: Owner,
    /// If not, what the policy refuses is allowed and undone.
    pub is_enforcing: bool,
    /// What only this launcher uses. Its use is not even logged.
    pub private: Vec<PathBuf>,
    /// The sandbox's folders, which hold nothing of the user's.
    pub own_folders: Vec<PathBuf>,
}

/// What a policy says of one change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ruling {
    Keep,
    Undo,
    Refuse,
}

impl Policy {
    /// `exists` says whether something was at `path` before the run.
    pub(super) fn rule_on(&self, path: &Path, exists: bool) -> Ruling {
        let named = |folder: &Path| match folder {
            _ if self.kept.iter().any(|kept| kept == folder) => Some(Ruling::Keep),
            _ if self.undone.iter().any(|undone| undone == folder) => Some(Ruling::Undo),
            _ => None,
        };
        if let Some(ruling) = path.ancestors().find_map(named) {
            return ruling;
        }
        match &self.elsewhere {
            Elsewhere::Anything => Ruling::Keep,
            Elsewhere::Only(known) if known.permits(path, exists) => Ruling::Undo,
            Elsewhere::Only(_) | Elsewhere::Nothing { .. } => Ruling::Refuse,
        }
    }

    pub(super) fn restricts(&self) -> bool {
        !matches!(self.elsewhere, Elsewhere::Anything)
    }

    pub(super) fn is_for_generated_calls(&self) -> bool {
        matches!(self.elsewhere, Elsewhere::Nothing { .. })
    }

    /// The folders of which only some entries may be changed.
    pub(super) fn shared_folders(&self) -> impl Iterator<Item = &PathBuf> {
        let known = match &self.elsewhere {
            Elsewhere::Only(known) => Some(known),
            Elsewhere::Anything | Elsewhere::Nothing { .. } => None,
        };
        known.into_iter().flat_map(|known| &known.folders)
    }
}

impl KnownChanges {
    pub(crate) fn add(&mut self, path: PathBuf) {
        self.folders.extend(path.parent().map(Path::to_owned));
        self.paths.insert(path);
    }

    /// A new name is allowed beside or below a known one, since tests make names at random.
    fn permits(&self, path: &Path, exists: bool) -> bool {
        let is_known = |folder: &Path| self.folders.contains(folder) || self.paths.contains(folder);
        self.paths.contains(path) || !exists && path.parent().is_some_and(is_known)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ruling(elsewhere: &Elsewhere, path: &str, exists: bool) -> Ruling {
        let policy = Policy {
            kept: vec!["/project/target".into()],
            undone: vec!["/project".into(), "/project/target/copy".into()],
            elsewhere: elsewhere.clone(),
            is_offline: false,
        };
        policy.rule_on(Path::new(path), exists)
    }

    #[test]
    fn a_mutant_may_change_what_the_tests_change_and_make_new_names_beside_it() {
        let mut known = KnownChanges::default();
        known.add("/tmp/name".into());
        let mutant = Elsewhere::Only(known);
        assert_eq!(ruling(&mutant, "/tmp/name", true), Ruling::Undo);
        assert_eq!(ruling(&mutant, "/tmp/name/new", false), Ruling::Undo);
        assert_eq!(ruling(&mutant, "/tmp/new", false), Ruling::Undo);
        assert_eq!(ruling(&mutant, "/tmp/name/old", true), Ruling::Refuse);
        assert_eq!(ruling(&mutant, "/tmp/old", true), Ruling::Refuse);
        assert_eq!(ruling(&mutant, "/tmp/old/new", false), Ruling::Refuse);
        assert_eq!(ruling(&mutant, "/tmp", true), Ruling::Refuse);
    }

    #[test]
    fn the_named_folders_go_before_the_rule_for_the_rest() {
        let own_code = Elsewhere::Anything;
        assert_eq!(ruling(&own_code, "/project/target/a", true), Ruling::Keep);
        assert_eq!(ruling(&own_code, "/project/a", true), Ruling::Undo);
        assert_eq!(
            ruling(&own_code, "/project/target/copy/a", true),
            Ruling::Undo
        );
        assert_eq!(ruling(&own_code, "/projects", true), Ruling::Keep);
    }
}
