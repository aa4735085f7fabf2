//! The crate under test: its package, its source and its API.

use std::collections::BTreeMap;

use anyhow::Result;
use camino::Utf8Path;
use cargo_metadata::{DependencyKind, Metadata, Package, Target};
use serde_json::Value as Json;

use super::place;
use super::{Dependencies, Harness};
use crate::api::{Crate, Naming, Request};
use crate::exit::Exit;
use crate::files;
use crate::process::Sandbox;
use crate::project::{CargoConfig, Tools, Workspace};

/// Reading a dependency's API takes seconds, so only those that the crate's own names most are read.
const MAX_READ_DEPENDENCIES: usize = 4;
const HEAD_OF_LOOKUP: &str =
    "package = { name = 'mantic-lookup', edition = '2021', resolver = '2' }\nworkspace = {}";

#[derive(Debug)]
pub(crate) struct Subject<'a> {
    pub harness: Harness<'a>,
    pub dependencies: Dependencies,
    pub package: Package,
    workspace: &'a Workspace,
    metadata: Metadata,
}

impl<'a> Subject<'a> {
    /// Writes the harness `name`, and has Cargo find the crate's package.
    pub(crate) fn open(
        workspace: &'a Workspace,
        sandbox: &'a Sandbox,
        dependencies: Dependencies,
        name: &str,
    ) -> Result<Subject<'a>> {
        let manifest =
            dependencies.manifest(workspace, &manifest_head(name, dependencies.package()))?;
        let harness = Harness::create(workspace, sandbox, name, &manifest)?;
        let metadata = resolve(workspace, &harness)?;
        let direct = metadata
            .root_package()
            .map(|it| libraries_of(&metadata, it))
            .unwrap_or_default();
        let package = direct
            .into_iter()
            .map(|it| it.0)
            .find(|it| it.name == dependencies.package());
        let package = package.cloned().ok_or_else(|| {
            Exit::BadInput.error(format!(
                "`{}` has no ordinary library",
                dependencies.package()
            ))
        })?;
        Ok(Subject {
            harness,
            dependencies,
            package,
            workspace,
            metadata,
        })
    }

    /// The project's dependency whose library is called `root`, where its package is not.
    pub(crate) fn dependency_with_library(
        workspace: &Workspace,
        sandbox: &Sandbox,
        root: &str,
    ) -> Result<Option<Dependencies>> {
        let manifest = Dependencies::all(workspace).manifest(workspace, HEAD_OF_LOOKUP)?;
        let metadata = resolve(
            workspace,
            &Harness::create(workspace, sandbox, "mantic-lookup", &manifest)?,
        )?;
        let direct = metadata
            .root_package()
            .map(|it| libraries_of(&metadata, it))
            .unwrap_or_default();
        let found = direct.iter().find(|(_, name)| name == root);
        Ok(found.and_then(|(package, _)| Dependencies::of_package(workspace, &package.name, root)))
    }

    pub(crate) fn folder(&self) -> &Utf8Path {
        self.package
            .manifest_path
            .parent()
            .unwrap_or(&self.package.manifest_path)
    }

    /// rustdoc's JSON for the crate.
    pub(crate) fn documentation(&self) -> Result<Json> {
        self.document(&self.package)
    }

    /// The API that has what `request` names: the crate's own, or that of one which it re-exports.
    pub(crate) fn api_for(&self, json: &Json, request: &Request) -> Result<Crate> {
        let naming = self.dependencies.naming();
        let krate = Crate::read(json, &naming)?;
        let origin = request.origin(&krate).and_then(|(path, origin)| {
            let defines = |package: &&Package| library_name(package).as_ref() == Some(origin);
            Some((path, self.metadata.packages.iter().find(defines)?))
        });
        let Some((path, package)) = origin else {
            return Ok(krate);
        };
        tracing::debug!(
            "`{path}` is a re-export, so the API is read from `{}`",
            package.name
        );
        // A crate that re-exports another mostly keeps that crate's names.
        let root = path.rsplit_once("::").map_or("", |it| it.0).to_owned();
        Crate::read(&self.document(package)?, &Naming { root, ..naming })
    }

    /// The crate's API, with the types and traits of the dependencies that it names. From now on,
    /// the harness has those dependencies too.
    pub(crate) fn whole_api(&mut self, json: &Json) -> Result<Crate> {
        let direct = libraries_of(&self.metadata, &self.package);
        let mut naming = self.dependencies.naming();
        naming.others.extend(direct.iter().map(|it| it.1.clone()));
        let uses: BTreeMap<String, usize> = Crate::read(json, &naming)?.uses_of_crates();
        let mut named = Vec::from_iter(
            direct
                .into_iter()
                .filter(|it| uses.contains_key(&it.1) && it.1 != naming.root),
        );
        named.sort_by_key(|it| std::cmp::Reverse(uses[&it.1]));
        let read = named
            .iter()
            .filter(|it| uses[&it.1] > 0)
            .take(MAX_READ_DEPENDENCIES);
        // A dependency that rustdoc cannot read costs only the functions that need its types.
        let documented = Vec::from_iter(
            read.filter_map(|(package, root)| Some((root.clone(), self.document(package).ok()?))),
        );
        let roots = Vec::from_iter(named.into_iter().map(|it| it.1));
        self.add_dependencies(&roots)?;
        Crate::read_with(json, &self.dependencies.naming(), &documented)
    }

    /// Gives the harness those of the crate's dependencies whose libraries are among `roots`.
    pub(crate) fn add_dependencies(&mut self, roots: &[String]) -> Result<()> {
        for (package, root) in libraries_of(&self.metadata, &self.package)
            .into_iter()
            .filter(|it| roots.contains(&it.1))
        {
            let mut declared = self
                .package
                .dependencies
                .iter()
                .filter(|it| it.kind == DependencyKind::Normal);
            if let Some(dependency) = declared.find(|it| package.name == it.name) {
                let requirement = format!("={}", package.version).parse()?;
                let mut exact = dependency.clone();
                exact.req = requirement;
                self.dependencies.add(&exact, &root);
            }
        }
        let head = manifest_head(&self.harness.name, self.dependencies.package());
        self.harness.write(
            "Cargo.toml",
            &self.dependencies.manifest(self.workspace, &head)?,
        )
    }

    /// `FILE:LINE` for a reader, with whose file it is. `None` for a place in generated code.
    pub(crate) fn describe_place(&self, place: &str) -> Option<String> {
        let crates = self
            .metadata
            .packages
            .iter()
            .filter_map(|it| Some((it.name.as_str(), it.manifest_path.parent()?)));
        place::describe(
            place,
            &Vec::from_iter(crates),
            &self.harness.cargo.target_folder,
        )
    }

    fn document(&self, package: &Package) -> Result<Json> {
        let (cargo, library) = (
            &self.harness.cargo,
            library_name(package).unwrap_or_default(),
        );
        let name = format!("{library}.json");
        let places = || {
            let entries = cargo
                .target_folder
                .read_dir_utf8()
                .into_iter()
                .flatten()
                .flatten();
            let folders = entries
                .map(|it| it.into_path())
                .chain([cargo.target_folder.clone()]);
            folders
                .map(|it| it.join("doc").join(&name))
                .filter(|it| it.is_file())
        };
        places().try_for_each(files::remove)?;
        let mut command = cargo.command_for_json("rustdoc");
        command.args(["--lib", "--package", &package.id.repr, "--"]);
        command.args([
            "-Zunstable-options",
            "--output-format=json",
            "--cap-lints=allow",
        ]);
        // Without this flag, rustdoc drops the traits of a type that is returned but not exported.
        command.arg("--document-private-items");
        // This names one crate, so that the others are built as on any stable compiler.
        command.env("RUSTC_BOOTSTRAP", &library);
        let build = self.harness.run_cargo(command, &[])?;
        let Some(path) = places().next() else {
            return Err(Exit::Baseline.error(format!(
                "the crate does not build for rustdoc:\n{}",
                build.report()
            )));
        };
        let text = files::read(&path)?;
        let mut parser = serde_json::Deserializer::from_str(&text);
        parser.disable_recursion_limit();
        let json = serde::Deserialize::deserialize(&mut parser);
        json.map_err(|error| {
            Exit::BadInput.error(format!("cannot read rustdoc's output in {path}: {error}"))
        })
    }
}

/// The subject keeps the checks of a test build. A profile of its own also keeps its instrumented
/// library apart from the one that other harnesses link.
fn manifest_head(name: &str, subject: &str) -> String {
    format!(
        r#"package = {{ name = "{name}", edition = "2021", resolver = "2" }}
        workspace = {{}}
        dependencies = {{ mantic-calls = {{ path = "../embedded/mantic-calls" }} }}

        [profile.dev]
        debug = false
        incremental = false
        package.mantic-calls = {{ opt-level = 2, debug-assertions = false, overflow-checks = false }}
        package."{subject}" = {{ opt-level = 1, codegen-units = 15 }}
        "#
    )
}

/// The packages of the harness for this machine.
fn resolve(workspace: &Workspace, harness: &Harness<'_>) -> Result<Metadata> {
    let tools = Tools::load(&CargoConfig::load(&workspace.folder, &[])?, None)?;
    harness
        .cargo
        .resolve(tools.cross_target.as_ref().unwrap_or(&tools.triple))
}

fn library_name(package: &Package) -> Option<String> {
    let is_library = |target: &&Target| target.is_lib() || target.is_rlib() || target.is_dylib();
    Some(
        package
            .targets
            .iter()
            .find(is_library)?
            .name
            .replace('-', "_"),
    )
}

/// The packages that the library of `package` links directly, each with the name of its library.
fn libraries_of<'m>(metadata: &'m Metadata, package: &Package) -> Vec<(&'m Package, String)> {
    let nodes = metadata.resolve.iter().flat_map(|it| &it.nodes);
    let edges = nodes
        .filter(|it| it.id == package.id)
        .flat_map(|it| &it.deps);
    let normal = edges.filter(|it| {
        it.dep_kinds
            .iter()
            .any(|it| it.kind == DependencyKind::Normal)
    });
    normal
        .filter_map(|it| Some((&metadata[&it.pkg], library_name(&metadata[&it.pkg])?)))
        .collect()
}
