//! Finding the workspace, and choosing its packages.

use std::collections::BTreeSet;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{DependencyKind, Metadata, Package};
use globset::Glob;

use super::cargo;
use super::options::Options;
use crate::exit::Exit;
use crate::files;

#[derive(Debug)]
pub(crate) struct Workspace {
    /// Where the user would run `cargo test`.
    pub folder: Utf8PathBuf,
    /// The manifest that Cargo finds from there.
    pub manifest: Utf8PathBuf,
    pub metadata: Metadata,
}

#[derive(Debug)]
pub(crate) struct Packages<'a> {
    pub mutated: Vec<&'a Package>,
    pub tested: Vec<&'a Package>,
    /// The flags that make Cargo build all of those.
    pub flags: Vec<String>,
}

impl Packages<'_> {
    /// The Rust files among `files` that are in a tested package's folder.
    pub(crate) fn tested_sources(
        &self,
        workspace: &Workspace,
        files: &[Utf8PathBuf],
    ) -> Vec<Utf8PathBuf> {
        let folder = |package: &&Package| {
            Some(
                package
                    .manifest_path
                    .parent()?
                    .strip_prefix(workspace.root())
                    .ok()?
                    .to_owned(),
            )
        };
        let folders: Vec<Utf8PathBuf> = self.tested.iter().filter_map(folder).collect();
        let is_source = |file: &&Utf8PathBuf| {
            file.extension() == Some("rs") && folders.iter().any(|folder| file.starts_with(folder))
        };
        files.iter().filter(is_source).cloned().collect()
    }

    /// The names of the libraries and programs that have mutants, as they appear in a backtrace.
    pub(crate) fn mutated_crates(&self) -> BTreeSet<String> {
        let targets = self.mutated.iter().flat_map(|package| &package.targets);
        let production = targets.filter(|it| !(it.is_test() || it.is_bench() || it.is_example()));
        production
            .map(|target| target.name.replace('-', "_"))
            .collect()
    }

    /// The members that depend on a mutated package, directly or not, and are not tested.
    pub(crate) fn untested_dependents(&self, workspace: &Workspace) -> Vec<String> {
        let mut others = workspace.metadata.workspace_packages();
        let mut reaching: Vec<&Package> = self.mutated.clone();
        loop {
            let is_reaching = |name: &str| reaching.iter().any(|it| it.name == name);
            let uses_one = |package: &mut &Package| {
                let mut local = package.dependencies.iter().filter(|it| it.path.is_some());
                local.any(|dependency| is_reaching(&dependency.name))
            };
            let found: Vec<&Package> = others.extract_if(.., uses_one).collect();
            if found.is_empty() {
                break;
            }
            reaching.extend(found);
        }
        reaching.retain(|package| self.tested.iter().all(|it| it.id != package.id));
        let names: BTreeSet<String> = reaching.iter().map(|it| it.name.to_string()).collect();
        names.into_iter().collect()
    }

    /// The names of the packages that only tests depend on.
    pub(crate) fn test_dependencies(&self) -> BTreeSet<String> {
        let of_kind = |kind: DependencyKind| -> BTreeSet<String> {
            let all = self.tested.iter().flat_map(|package| &package.dependencies);
            all.filter(|dependency| dependency.kind == kind)
                .map(|dependency| dependency.name.clone())
                .collect()
        };
        &of_kind(DependencyKind::Development) - &of_kind(DependencyKind::Normal)
    }
}

impl Workspace {
    pub(crate) fn find(
        folder: Option<&Utf8Path>,
        manifest: Option<&Utf8Path>,
    ) -> Result<Workspace> {
        let given = match manifest {
            Some(manifest) if manifest.file_name() == Some("Cargo.toml") && manifest.is_file() => {
                manifest.with_file_name(".")
            }
            Some(other) => {
                return Err(Exit::BadInput.error(format!("{other} is not a Cargo.toml file")));
            }
            None => folder.unwrap_or(".".into()).to_owned(),
        };
        let folder = (given.canonicalize_utf8()).map_err(|error| {
            Exit::BadInput.error(format!("cannot use the directory {given}: {error}"))
        })?;
        let mut candidates = folder.ancestors().map(|folder| folder.join("Cargo.toml"));
        let Some(manifest) = candidates.find(|path| path.is_file()) else {
            return Err(Exit::BadInput.error(format!(
                "there is no Cargo.toml in {folder} or above it; run this in a Cargo project, or \
                 name one with `-d DIR`"
            )));
        };
        let metadata = cargo::metadata(&folder, &manifest)?;
        Ok(Workspace {
            folder,
            manifest,
            metadata,
        })
    }

    pub(crate) fn root(&self) -> &Utf8Path {
        &self.metadata.workspace_root
    }

    /// The top of the git repository that the workspace is in.
    pub(crate) fn repository(&self) -> Option<&Utf8Path> {
        self.root()
            .ancestors()
            .find(|folder| folder.join(".git").exists())
    }

    /// The root's path from the top of its git repository, unless they are the same.
    pub(crate) fn path_in_repository(&self) -> Option<String> {
        let top = self.repository()?;
        let path = files::without_dots(self.root().strip_prefix(top).ok()?);
        (!path.is_empty()).then_some(path)
    }

    /// The folder for everything that Mantic writes.
    pub(crate) fn own_folder(&self) -> Utf8PathBuf {
        self.metadata.target_directory.join("mantic")
    }

    pub(crate) fn report_folder(&self) -> Utf8PathBuf {
        self.own_folder().join("report")
    }

    pub(crate) fn choose(&self, options: &Options) -> Result<Packages<'_>> {
        let all = self.metadata.workspace_packages();
        let mutated = if options.workspace {
            all.clone()
        } else if options.package.is_empty() {
            self.metadata.workspace_default_packages()
        } else {
            self.named(&options.package)?
        };
        let tested = if options.test_workspace {
            all
        } else if options.test_package.is_empty() {
            mutated.clone()
        } else {
            self.named(&options.test_package)?
        };
        let mut flags: Vec<String> = Vec::new();
        if options.workspace || options.test_workspace {
            flags.push("--workspace".to_owned());
        } else if !options.package.is_empty() || !options.test_package.is_empty() {
            let flag =
                |package: &&Package| format!("--package={}@{}", package.name, package.version);
            flags.extend(mutated.iter().chain(&tested).map(flag));
        }
        Ok(Packages {
            mutated,
            tested,
            flags,
        })
    }

    fn named(&self, patterns: &[String]) -> Result<Vec<&Package>> {
        let all = self.metadata.workspace_packages();
        let mut chosen: Vec<&Package> = Vec::new();
        for pattern in patterns {
            let name = pattern.split('@').next().unwrap_or(pattern);
            let glob = Glob::new(name).map(|glob| glob.compile_matcher());
            let matches = |package: &&Package| {
                glob.as_ref()
                    .is_ok_and(|g| g.is_match(package.name.as_str()))
            };
            let found: Vec<&Package> = all.iter().copied().filter(matches).collect();
            if found.is_empty() {
                let names: Vec<&str> = all.iter().map(|package| package.name.as_str()).collect();
                let names = names.join(", ");
                return Err(Exit::BadInput.error(format!(
                    "the workspace has no package `{pattern}`; it has {names}"
                )));
            }
            chosen.extend(found);
        }
        chosen.sort_by_key(|package| &package.name);
        chosen.dedup_by_key(|package| package.name.clone());
        Ok(chosen)
    }
}
