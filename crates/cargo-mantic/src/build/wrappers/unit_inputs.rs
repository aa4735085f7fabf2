//! Records what the compiler has read for a crate, for the cache.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::time::Duration;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use walkdir::WalkDir;

use super::rustc_args::RustcArgs;
use crate::build::unit::Unit;
use crate::build::variables;
use crate::digest::digest;
use crate::files;
use crate::mutate::EntryProbe;

/// Whether the crate that is being compiled can be edited.
pub(super) fn is_local() -> bool {
    let folder = env::var("CARGO_MANIFEST_DIR")
        .unwrap_or_default()
        .replace('\\', "/");
    !folder.contains("/registry/src/") && !folder.contains("/git/checkouts/")
}

/// A file's path as rustc writes it, and its bodies that have entry probes.
pub(super) type ProbedBodies = (Utf8PathBuf, Vec<EntryProbe>);

/// Saves the crate's [`Unit`] beside the compiler's output. `time` is measured only for a member of
/// the workspace.
pub(super) fn record(
    args: &RustcArgs,
    time: Option<Duration>,
    probed: Vec<ProbedBodies>,
) -> Result<()> {
    let listing = files::read(args.dep_info()?)?;
    let here = Utf8PathBuf::try_from(env::current_dir()?)?;
    let real = |path: &Utf8Path| {
        here.join(path)
            .canonicalize_utf8()
            .unwrap_or(here.join(path))
    };

    let mut read: BTreeMap<Utf8PathBuf, Vec<EntryProbe>> = BTreeMap::new();
    for path in listed_files(&listing).chain(made_by_build_script()) {
        read.insert(real(&path), Vec::new());
    }
    let mut seen: BTreeSet<Utf8PathBuf> = BTreeSet::new();
    for (path, bodies) in probed {
        let path = real(&path);
        // A file that is compiled under two names may have been instrumented under only one.
        let is_first = seen.insert(path.clone());
        read.insert(path, if is_first { bodies } else { Vec::new() });
    }

    let mut settings: Vec<&str> = args.meaningful_flags().collect();
    settings.extend(
        listing
            .lines()
            .filter(|line| line.starts_with("# env-dep:")),
    );
    let unit = Unit {
        name: args.output_stem(),
        is_optimised: args.is_optimised(),
        denies_warnings: args.denies_warnings(),
        time,
        is_library: args.has_library_type() && !args.is_for_tests(),
        is_test: args.is_for_tests(),
        settings: digest(&settings),
        links: args
            .externs()
            .map(|file| Unit::name_of_library(file).to_owned())
            .collect(),
        quoted: quoted_sources(&read),
        files: read,
    };
    unit.save(args.out_dir()?)
}

/// The files in rustc's dep-info.
pub(super) fn listed_files(listing: &str) -> impl Iterator<Item = Utf8PathBuf> {
    let paths = listing.lines().filter(|line| !line.starts_with('#'));
    paths.filter_map(|line| Some(line.strip_suffix(':')?.replace("\\ ", " ").into()))
}

fn made_by_build_script() -> impl Iterator<Item = Utf8PathBuf> {
    // A test of a package with a build script may start the audit, and has this variable too.
    let entries = variables::set_by_cargo("OUT_DIR")
        .into_iter()
        .flat_map(WalkDir::new)
        .flatten();
    let made = entries.filter(|entry| !entry.file_type().is_dir());
    made.filter_map(|entry| entry.into_path().try_into().ok())
}

/// The names of the Rust files that may be included as data: those that a file with `include_str!`
/// or `include_bytes!` mentions.
fn quoted_sources(read: &BTreeMap<Utf8PathBuf, Vec<EntryProbe>>) -> BTreeSet<String> {
    let sources = || read.keys().filter(|path| path.extension() == Some("rs"));
    let texts = sources().filter_map(|path| files::read(path).ok());
    let quoting: Vec<String> = texts
        .filter(|text| text.contains("include_str!") || text.contains("include_bytes!"))
        .collect();
    let is_named = |name: &&str| {
        let names_it =
            |text: &String| text.contains(&format!("{name}\"")) || text.contains("file!");
        quoting.iter().any(names_it)
    };
    let names = sources().filter_map(|path| path.file_name());
    names.filter(is_named).map(str::to_owned).collect()
}
