//! Every mutant that some audit of the workspace could have, found without a build.
//!
//! An audit sees only the code of its own packages, features and system, so it cannot show that a
//! mutant is gone. The ids in a file depend on none of those, so reading every file can.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::Package;
use regex::Regex;
use walkdir::WalkDir;

use crate::files;
use crate::model::Gap;
use crate::mutate::{self, FileContext, Mutant, Rules, find_mutants};
use crate::project::{Settings, Workspace};
use crate::syntax::{SourceText, on_large_stack};

/// A `#[path]` or an `include!` that leads upwards. The group is what follows the last `../`.
static UPWARD_PATH: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?:path\s*=|include!\s*\()[^;\]]*\.\./([^"]*\.rs)""#;
    Regex::new(pattern).expect("the pattern is valid")
});

#[derive(Debug, Default)]
pub(crate) struct SourceScan {
    pub mutants: Vec<Mutant>,
    /// The files beside production code whose mutants are unknown, since they cannot be read.
    pub gaps: Vec<Gap>,
}

/// One Rust file, by its path from the workspace's root.
struct Source {
    name: String,
    text: Result<String>,
}

impl SourceScan {
    /// `paths` are those of the workspace's files, from its root.
    pub(crate) fn of(
        workspace: &Workspace,
        paths: &[Utf8PathBuf],
        settings: &Settings,
    ) -> Result<SourceScan> {
        let root = workspace.root();
        let sources = Vec::from_iter(paths.iter().flat_map(|path| sources_at(root, path)));
        let rules = Rules {
            perturb: true,
            ..settings.rules()
        };
        let excluded = mutate::globs(&settings.options.exclude).ok();
        let mut scan = SourceScan::default();
        on_large_stack(|| {
            for package in workspace.metadata.workspace_packages() {
                let folders = folders_of(package, root, paths, &sources);
                for source in sources.iter().filter(|it| is_in_any(&it.name, &folders)) {
                    let is_audited = is_beside_production_code(package, &root.join(&source.name))
                        && !excluded
                            .as_ref()
                            .is_some_and(|it| it.is_match(&source.name));
                    match mutants_of(source, package, &rules) {
                        Ok(mutants) => scan.mutants.extend(mutants),
                        Err(gap) => scan.gaps.extend(is_audited.then_some(gap)),
                    }
                }
            }
        })?;
        Ok(scan)
    }
}

/// The Rust file at `path`, or those behind it if it is a link.
fn sources_at(root: &Utf8Path, path: &Utf8Path) -> Vec<Source> {
    let path = root.join(path);
    let depth = if path.is_symlink() { usize::MAX } else { 0 };
    let source = |entry: walkdir::DirEntry| {
        let path = Utf8Path::from_path(entry.path())?;
        let name = files::without_dots(path.strip_prefix(root).ok()?);
        (path.extension() == Some("rs") && path.is_file()).then(|| Source {
            name,
            text: files::read(path),
        })
    };
    let entries = WalkDir::new(path).max_depth(depth).into_iter().flatten();
    entries.filter_map(source).collect()
}

/// The directories whose files `package` may compile, from the root: its own, and any that a target,
/// a link or a path in the source leads to. A mutant's id depends on the package that compiles it.
fn folders_of(
    package: &Package,
    root: &Utf8Path,
    paths: &[Utf8PathBuf],
    sources: &[Source],
) -> BTreeSet<Utf8PathBuf> {
    let real_root = root.canonicalize_utf8().unwrap_or(root.to_owned());
    let real_folder = |path: &Utf8Path| {
        let real = root.join(path).canonicalize_utf8().ok()?;
        let folder = if real.is_dir() { &real } else { real.parent()? };
        Some(folder.strip_prefix(&real_root).ok()?.to_owned())
    };
    let crate_roots = package.targets.iter().map(|target| &target.src_path);
    let starts = crate_roots.chain([&package.manifest_path]);
    let mut folders = BTreeSet::from_iter(starts.filter_map(|path| real_folder(path)));
    loop {
        let inside = paths.iter().filter(|path| is_in_any(path, &folders));
        let links = inside.filter(|path| is_link_to_code(&root.join(path)));
        let inside = sources.iter().filter(|it| is_in_any(&it.name, &folders));
        let texts = inside.filter_map(|source| source.text.as_ref().ok());
        let endings = Vec::from_iter(texts.flat_map(|text| UPWARD_PATH.captures_iter(text)));
        let is_named = |path: &&Utf8PathBuf| endings.iter().any(|it| path.ends_with(&it[1]));
        let reached = links.chain(paths.iter().filter(is_named));
        let reached = BTreeSet::from_iter(reached.filter_map(|path| real_folder(path)));
        if reached.is_subset(&folders) {
            return folders;
        }
        folders.extend(reached);
    }
}

/// A link to another kind of file, such as the workspace's licence, brings no code with it.
fn is_link_to_code(path: &Utf8Path) -> bool {
    path.is_symlink() && (path.is_dir() || path.extension() == Some("rs"))
}

fn is_in_any(path: impl AsRef<Utf8Path>, folders: &BTreeSet<Utf8PathBuf>) -> bool {
    path.as_ref().ancestors().any(|it| folders.contains(it))
}

/// Elsewhere, a file that does not parse is likely to be the input of a test.
fn is_beside_production_code(package: &Package, path: &Utf8Path) -> bool {
    let targets = package.targets.iter();
    let production = targets
        .filter(|it| !(it.is_test() || it.is_bench() || it.is_example() || it.is_custom_build()));
    let mut folders = production.filter_map(|target| target.src_path.parent());
    folders.any(|folder| path.starts_with(folder))
}

fn mutants_of(source: &Source, package: &Package, rules: &Rules) -> Result<Vec<Mutant>, Gap> {
    let unreadable = |error: &anyhow::Error| Gap::whole_file(&source.name, format!("{error:#}"));
    let found = find_mutants(&FileContext {
        package: &package.name,
        name: &source.name,
        source: SourceText::new(source.text.as_ref().map_err(unreadable)?),
        edition: package.edition.as_str().parse().unwrap_or(2015),
        cfg: &[],
        rules,
    });
    match found.gaps.into_iter().next() {
        Some(gap) if found.mutants.is_empty() => Err(gap),
        _ => Ok(found.mutants),
    }
}
