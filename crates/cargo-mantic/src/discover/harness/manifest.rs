//! The harness's `Cargo.toml`, which gets each crate as the project gets it.

use std::collections::BTreeSet;

use anyhow::Result;
use cargo_metadata::{Artifact, Dependency, DependencyKind, Package};
use toml::{Table, Value};

use crate::discover::api::{Naming, Request};
use crate::exit::Exit;
use crate::files;
use crate::project::{Options, Workspace};

/// The manifests of the embedded crates, by folder. The core has another package name here, since
/// the crate under test may depend on the real `mantic-core`.
pub(super) const EMBEDDED: [(&str, &str); 2] = [
    (
        "mantic-core",
        r#"package = { name = "mantic-harness-core", edition = "2024" }
        lib = { name = "mantic_core" }
        features = { default = ["std", "engine"], std = [], engine = [], sources = [] }"#,
    ),
    (
        "mantic-discover",
        r#"package = { name = "mantic-discover", edition = "2024" }
        dependencies = { mantic-harness-core = { path = "../mantic-core" } }
        features = { sources = [] }"#,
    ),
];

/// Only the embedded crates are optimized, since they are compiled once. The rest is built as for
/// `cargo test`.
const HEAD: &str = r#"
package = { name = "mantic-harness", edition = "2021", resolver = "2" }
workspace = {}
dependencies = { mantic-discover = { path = "embedded/mantic-discover" } }

[profile.dev]
debug = false
incremental = false
package.mantic-harness-core = { opt-level = 1, debug-assertions = false, overflow-checks = false }
package.mantic-discover = { opt-level = 1, debug-assertions = false, overflow-checks = false }
"#;

/// Other crates offer methods through their traits, so the harness gets them if the project does.
const TRAIT_CRATES: [&str; 2] = ["num_traits", "num_integer"];

/// The crate of the type, first, and the others that its tests may name.
#[derive(Debug)]
pub(in crate::discover) struct Dependencies {
    crates: Vec<Source>,
}

#[derive(Debug)]
struct Source {
    /// The crate's name in Rust code.
    root: String,
    /// The dependency's key in a manifest.
    key: String,
    package: String,
    requirement: cargo_metadata::semver::VersionReq,
    entry: Table,
}

fn identifier(name: &str) -> String {
    name.replace('-', "_")
}

impl Dependencies {
    pub(in crate::discover) fn find(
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
        let root = request.root();
        if root
            .as_deref()
            .is_some_and(|it| ["std", "core", "alloc"].contains(&it))
        {
            let advice = "name a type of the project or of a dependency";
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
                    "start the type with the name of a library that the project has or depends \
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

    pub(in crate::discover) fn naming(&self) -> Naming {
        Naming {
            root: self.crates[0].root.clone(),
            others: self.crates[1..].iter().map(|it| it.root.clone()).collect(),
        }
    }

    /// Whether Cargo has built this from the type's own package.
    pub(in crate::discover) fn is_subject(&self, artifact: &Artifact) -> bool {
        // An id ends in `#NAME@VERSION`, or in `/NAME#VERSION`.
        let (place, ending) = artifact
            .package_id
            .repr
            .rsplit_once('#')
            .unwrap_or_default();
        let folder = place
            .split('?')
            .next()
            .unwrap_or_default()
            .rsplit('/')
            .next()
            .unwrap_or_default();
        let (name, version) = ending.split_once('@').unwrap_or((folder, ending));
        let source = &self.crates[0];
        let is_any = source.requirement.comparators.is_empty();
        name == source.package
            && (is_any
                || version
                    .parse()
                    .is_ok_and(|it| source.requirement.matches(&it)))
    }

    pub(super) fn manifest(&self, workspace: &Workspace) -> Result<String> {
        let mut manifest: Table = HEAD.parse()?;
        for source in &self.crates {
            table_at(&mut manifest, &["dependencies"])
                .insert(source.key.clone(), source.entry.clone().into());
        }
        let text = files::read_text(workspace.root().join("Cargo.toml"))?;
        let mut project: Table = text.parse().unwrap_or_default();
        if let Some(Value::Table(mut patches)) = project.remove("patch") {
            let registries = patches.iter_mut().filter_map(|(_, it)| it.as_table_mut());
            for (_, entry) in registries.flat_map(|it| it.iter_mut()) {
                if let Some(Value::String(path)) = entry.get_mut("path") {
                    *path = workspace.root().join(&*path).into_string();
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
        let listed = options.features.iter().flat_map(|it| it.split([',', ' ']));
        let listed =
            Vec::from_iter(listed.map(|it| it.trim_start_matches(&format!("{}/", package.name))));
        let is_on = |name: &&String| options.all_features || listed.contains(&name.as_str());
        let mut entry = Table::new();
        entry.insert(
            "path".into(),
            package.manifest_path.parent()?.as_str().into(),
        );
        entry.insert(
            "default-features".into(),
            (!options.no_default_features).into(),
        );
        entry.insert(
            "features".into(),
            Vec::from_iter(package.features.keys().filter(is_on).cloned()).into(),
        );
        Some(Source {
            root: identifier(&library.name),
            key: package.name.to_string(),
            package: package.name.to_string(),
            requirement: Default::default(),
            entry,
        })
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
            requirement: dependency.req.clone(),
            entry,
        }
    }
}
