//! The crates to mutate, and the check that a build has covered each of them.

use camino::Utf8PathBuf;
use cargo_metadata::{Package, Target};

use super::catalog::Catalog;
use super::unit::is_library;
use crate::model::Gap;
use crate::project::{Options, Packages, Workspace};

#[derive(Debug, Default)]
pub(super) struct Roots {
    /// The crates' root files, relative to the workspace.
    pub files: Vec<Utf8PathBuf>,
    /// Those that a build must compile. The others need features, which are the user's choice.
    required: Vec<Utf8PathBuf>,
    outside_workspace: Vec<Utf8PathBuf>,
    /// Whether `cargo test` may leave a crate out, since it has `test = false` or is not chosen.
    pub has_untested_crate: bool,
}

impl Roots {
    pub(super) fn of(workspace: &Workspace, packages: &Packages<'_>, options: &Options) -> Roots {
        let mut roots = Roots::default();
        for package in &packages.mutated {
            let targets = package.targets.iter();
            for target in targets.filter(|target| is_library(target) || target.is_bin()) {
                let Ok(file) = target.src_path.strip_prefix(workspace.root()) else {
                    roots.outside_workspace.push(target.src_path.clone());
                    continue;
                };
                roots.files.push(file.to_owned());
                if target.required_features.is_empty() {
                    roots.required.push(file.to_owned());
                }
                roots.has_untested_crate |=
                    !is_built_for_tests(package, target) || !is_chosen(target, options);
            }
        }
        roots
    }

    /// The crates whose mutants `catalog` lacks.
    pub(super) fn gaps(&self, catalog: &Catalog) -> Vec<Gap> {
        let missing = self
            .required
            .iter()
            .filter(|it| !catalog.roots.contains(*it));
        let missing = missing.map(|file| (file, "the build has not compiled this crate"));
        let outside = self.outside_workspace.iter();
        let outside = outside.map(|file| (file, "this crate is outside the workspace's directory"));
        let gap = |(file, reason): (&Utf8PathBuf, &str)| Gap::whole_file(file.as_str(), reason);
        missing.chain(outside).map(gap).collect()
    }
}

fn is_built_for_tests(package: &Package, target: &Target) -> bool {
    let is_integration_test =
        |it: &Target| it.is_test() && it.test && it.required_features.is_empty();
    target.test || package.targets.iter().any(is_integration_test)
}

fn is_chosen(target: &Target, options: &Options) -> bool {
    let by_kind = match target.is_bin() {
        true => options.bins,
        false => options.lib || options.doc && target.doctest,
    };
    by_kind || options.tests || options.all_targets || options.target_flags().is_empty()
}
