//! The harness's `Cargo.toml`, which gets each crate as the project gets it.

use std::collections::BTreeSet;

use anyhow::Result;
use camino::Utf8PathBuf;
use cargo_metadata::{Dependency, DependencyKind, Package};
use toml::{Table, Value};

use crate::api::{Naming, Request};
use crate::exit::Exit;
use crate::files;
use crate::project::{Options, Workspace};

/// Other crates offer methods through their traits, so the harness gets them if the project does.
const TRAIT_CRATES: [&str; 2] = ["num_traits", "num_integer"];

/// The crate under test, first, and the others that its tests may name.
#[derive(Clone, Debug)]
pub(crate) struct Dependencies {
    crates: Vec<Source>,
}

/// Where another version of the crate under test is.
#[derive(Debug)]
pub(crate) enum Origin {
    Release(String),
    Folder(Utf8PathBuf),
}

#[derive(Clone, Debug)]
struct Source {
    /// The crate's name in Rust code.
    root: String,
    /// The dependency's key in a manifest.
    key: String,
    package: String,
    entry: Table,
    /// Whether this is not the version that the project has, so that no patch may replace it.
    is_other_version: bool,
}

fn identifier(name: &str) -> String {
    name.replace('-', "_")
}

impl Dependencies {
    /// The crate that `request` starts with, or else the project's own library.
    pub(crate) fn find(
        workspace: &Workspace,
        request: &Request,
        options: &Options,
    ) -> Result<Dependencies> {
        let current = workspace.metadata.workspace_default_packages();
        let members = [current.clone(), workspace.metadata.workspace_packages()].concat();
        let named = |root: &str| {
            let own = members
                .iter()
                .filter_map(|it| Source::of_member(it, options));
            let used = members.iter().flat_map(|it| &it.dependencies);
            let used = used
                .filter(|it| it.kind != DependencyKind::Build)
                .map(Source::of_dependency);
            own.chain(used).find(|it| it.root == root)
        };
        let root = request.first();
        if root
            .as_deref()
            .is_some_and(|it| ["std", "core", "alloc"].contains(&it))
        {
            let advice = "name a part of the project or of a dependency";
            return Err(Exit::BadInput.error(format!("the types of std cannot be read; {advice}")));
        }
        let mut libraries = Vec::from_iter(
            current
                .iter()
                .filter_map(|it| Source::of_member(it, options)),
        );
        let first = match root.as_deref().and_then(named) {
            Some(source) => source,
            None if libraries.len() == 1 => libraries.remove(0),
            None => {
                let keys = members.iter().flat_map(|it| {
                    it.dependencies
                        .iter()
                        .map(|it| Source::of_dependency(it).root)
                });
                let own = members
                    .iter()
                    .filter_map(|it| Some(Source::of_member(it, options)?.root));
                let known = Vec::from_iter(BTreeSet::from_iter(own.chain(keys))).join(", ");
                return Err(Exit::BadInput.error(format!(
                    "start the path with the name of a library that the project has or depends \
                     on: {}",
                    if known.is_empty() {
                        "it has none"
                    } else {
                        &known
                    }
                )));
            }
        };
        let mut others =
            BTreeSet::from_iter(request.roots.iter().map(String::as_str).chain(TRAIT_CRATES));
        others.remove(first.root.as_str());
        let others = Vec::from_iter(others.into_iter().filter_map(named));
        Ok(Dependencies {
            crates: [first].into_iter().chain(others).collect(),
        })
    }

    pub(crate) fn naming(&self) -> Naming {
        Naming {
            root: self.crates[0].root.clone(),
            others: self.crates[1..].iter().map(|it| it.root.clone()).collect(),
        }
    }

    /// The library of one of the workspace's packages, if it has one.
    pub(crate) fn of_member(package: &Package, options: &Options) -> Option<Dependencies> {
        Some(Dependencies {
            crates: vec![Source::of_member(package, options)?],
        })
    }

    /// The project's dependency from the package `name`, as code that calls it `root` has it.
    pub(crate) fn of_package(
        workspace: &Workspace,
        name: &str,
        root: &str,
    ) -> Option<Dependencies> {
        let members = workspace.metadata.workspace_packages();
        let dependency = members
            .iter()
            .flat_map(|it| &it.dependencies)
            .find(|it| it.name == name)?;
        Some(Dependencies {
            crates: vec![Source::named(dependency, root)],
        })
    }

    /// Every library that the project's tests can name.
    pub(super) fn all(workspace: &Workspace) -> Dependencies {
        let members = workspace.metadata.workspace_packages();
        let used = members
            .iter()
            .flat_map(|it| &it.dependencies)
            .filter(|it| it.kind != DependencyKind::Build);
        let mut names = BTreeSet::new();
        Dependencies {
            crates: used
                .filter(|it| names.insert(&it.name))
                .map(Source::of_dependency)
                .collect(),
        }
    }

    /// The name of the package under test.
    pub(crate) fn package(&self) -> &str {
        &self.crates[0].package
    }

    /// Lets tests name `dependency` as `root`, unless that name or that package is there already.
    pub(super) fn add(&mut self, dependency: &Dependency, root: &str) {
        if !self
            .crates
            .iter()
            .any(|it| it.root == root || it.package == dependency.name)
        {
            self.crates.push(Source::named(dependency, root));
        }
    }

    /// The crate under test alone, in another version.
    pub(crate) fn in_version(&self, origin: &Origin) -> Dependencies {
        let mut source = self.crates[0].clone();
        source.entry.retain(|key, _| {
            ["package", "features", "default-features", "registry-index"].contains(&key)
        });
        let (key, value) = match origin {
            Origin::Release(version) => ("version", format!("={version}")),
            Origin::Folder(folder) => ("path", folder.to_string()),
        };
        source.entry.insert(key.to_owned(), value.into());
        source.is_other_version = true;
        Dependencies {
            crates: vec![source],
        }
    }

    /// `head` is the rest of the manifest.
    pub(crate) fn manifest(&self, workspace: &Workspace, head: &str) -> Result<String> {
        let mut manifest: Table = head.parse()?;
        for source in &self.crates {
            table_at(&mut manifest, &["dependencies"])
                .insert(source.key.clone(), source.entry.clone().into());
        }
        let text = files::read_text(workspace.root().join("Cargo.toml"))?;
        let mut project: Table = text.parse().unwrap_or_default();
        if let Some(Value::Table(mut patches)) = project.remove("patch") {
            let is_exempt = |name: &str| {
                self.crates
                    .iter()
                    .any(|it| it.is_other_version && it.package == name)
            };
            for registry in patches.iter_mut().filter_map(|(_, it)| it.as_table_mut()) {
                registry.retain(|name, _| !is_exempt(name));
                for (_, entry) in registry.iter_mut() {
                    if let Some(Value::String(path)) = entry.get_mut("path") {
                        *path = workspace.root().join(&*path).into_string();
                    }
                }
            }
            manifest.insert("patch".into(), patches.into());
        }
        Ok(manifest.to_string())
    }
}

fn table_at<'a>(table: &'a mut Table, path: &[&str]) -> &'a mut Table {
    path.iter().fold(table, |table, key| {
        let inner = table.entry(*key).or_insert_with(|| Table::new().into());
        inner
            .as_table_mut()
            .expect("the head has tables at these places")
    })
}

impl Source {
    fn of_member(package: &Package, options: &Options) -> Option<Source> {
        let library = package
            .targets
            .iter()
            .find(|it| it.is_lib() || it.is_rlib() || it.is_dylib())?;
        let mut entry = Table::new();
        entry.insert(
            "path".into(),
            package.manifest_path.parent()?.as_str().into(),
        );
        entry.insert(
            "default-features".into(),
            (!options.no_default_features).into(),
        );
        entry.insert("features".into(), options.features_of(package).into());
        Some(Source {
            root: identifier(&library.name),
            key: package.name.to_string(),
            package: package.name.to_string(),
            entry,
            is_other_version: false,
        })
    }

    fn named(dependency: &Dependency, root: &str) -> Source {
        Source {
            root: root.to_owned(),
            key: root.to_owned(),
            ..Source::of_dependency(dependency)
        }
    }

    fn of_dependency(dependency: &Dependency) -> Source {
        let mut entry = Table::new();
        let mut set = |key: &str, value: Value| entry.insert(key.to_owned(), value);
        set("package", dependency.name.as_str().into());
        set("features", dependency.features.clone().into());
        set("default-features", dependency.uses_default_features.into());
        let source = dependency.source.as_ref().map_or("", |it| it.repr.as_str());
        if let Some(path) = &dependency.path {
            set("path", path.as_str().into());
        } else if let Some(address) = source.strip_prefix("git+") {
            let (repository, query) = address.split_once('?').unwrap_or((address, ""));
            set("git", repository.into());
            if let Some((kind, reference)) = query.split_once('=') {
                set(kind, reference.replace("%2F", "/").into());
            }
        } else {
            set("version", dependency.req.to_string().into());
            if let Some(index) = &dependency.registry {
                set("registry-index", index.as_str().into());
            }
        }
        let key = dependency.rename.as_ref().unwrap_or(&dependency.name);
        Source {
            root: identifier(key),
            key: key.clone(),
            package: dependency.name.clone(),
            entry,
            is_other_version: false,
        }
    }
}
