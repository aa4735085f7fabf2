//! What each kind of process may change, in and around the scratch folder.

use std::collections::BTreeSet;
use std::path::PathBuf;

use camino::Utf8Path;

use super::cargo;
use super::layout::Layout;
use super::workspace::Workspace;
use crate::process::{Elsewhere, KnownChanges, Policy};

/// Every Cargo on the machine locks and writes these, so an old state must never be put back.
const CARGO_BOOKKEEPING: [&str; 4] = [
    ".global-cache",
    ".global-cache-journal",
    ".package-cache",
    ".package-cache-mutate",
];

#[derive(Debug)]
pub(crate) struct Policies {
    layout: Layout,
    /// The root of the copy.
    tree: PathBuf,
    /// The user's repository, or else the workspace.
    project: PathBuf,
    target: PathBuf,
    cargo_home: Option<PathBuf>,
}

impl Policies {
    pub(super) fn new(workspace: &Workspace, layout: &Layout, tree: &Utf8Path) -> Policies {
        let real = |path: &Utf8Path| path.canonicalize().unwrap_or_else(|_| path.into());
        Policies {
            layout: layout.clone(),
            tree: tree.into(),
            project: real(workspace.repository().unwrap_or(workspace.root())),
            target: real(&workspace.metadata.target_directory),
            cargo_home: cargo::home(&workspace.folder).as_deref().map(real),
        }
    }

    /// The user's own code does what it would under `cargo test`, but leaves the project as it was.
    pub(crate) fn for_unmutated_code(&self) -> Policy {
        // The snapshot puts the copy back, and unlike the sandbox never has to interrupt a run.
        let kept = [
            self.target.clone(),
            self.layout.folder.clone().into(),
            self.tree.clone(),
        ];
        Policy {
            kept: kept.into_iter().chain(self.cargo_home.clone()).collect(),
            undone: vec![self.project.clone(), self.layout.mirror().into()],
            elsewhere: Elsewhere::Anything,
            is_offline: false,
        }
    }

    /// `changed` has the paths that the unmutated tests have changed.
    pub(crate) fn for_mutants(&self, changed: &BTreeSet<PathBuf>) -> Policy {
        let mut known = KnownChanges::default();
        let outside = changed
            .iter()
            .filter(|path| !path.starts_with(&self.layout.folder));
        outside.for_each(|path| known.add(path.clone()));
        let bookkeeping = |home: &PathBuf| CARGO_BOOKKEEPING.map(|name| home.join(name));
        Policy {
            kept: self.cargo_home.iter().flat_map(bookkeeping).collect(),
            undone: vec![self.layout.mirror().into(), self.layout.build().into()],
            elsewhere: Elsewhere::Only(known),
            is_offline: false,
        }
    }

    /// For tests with generated inputs, which could name any file or any host.
    pub(crate) fn for_new_tests(&self) -> Policy {
        Policy {
            is_offline: true,
            ..self.for_mutants(&BTreeSet::new())
        }
    }

    /// For a build whose macros and build scripts hold a mutant. `changed` has the paths that the
    /// unmutated build has changed.
    pub(crate) fn for_mutated_build(&self, changed: &BTreeSet<PathBuf>) -> Policy {
        let mut policy = self.for_mutants(changed);
        let outputs = [
            self.layout.build(),
            self.layout.state(""),
            self.layout.temporary(""),
        ];
        policy.kept.extend(outputs.map(PathBuf::from));
        policy
    }
}
