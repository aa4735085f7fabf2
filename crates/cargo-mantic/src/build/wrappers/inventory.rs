//! Takes stock of what the compiler has just read.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::time::Duration;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use walkdir::WalkDir;

use super::call::Call;

use crate::build::unit::Unit;
use crate::digest::digest;
use crate::files;
use crate::mutate::Body;

/// Whether the crate that is being compiled can be edited.
pub(super) fn is_local() -> bool {
    let folder = env::var("CARGO_MANIFEST_DIR")
        .unwrap_or_default()
        .replace('\\', "/");
    !folder.contains("/registry/src/") && !folder.contains("/git/checkouts/")
}

/// The bodies of a file, as rustc names it, that announce themselves.
pub(super) type Announced = (Utf8PathBuf, Vec<Body>);

/// Leaves an account of the crate beside what the compiler has made of it. Only a member of the
/// workspace has its `time` taken.
pub(super) fn take(call: &Call, time: Option<Duration>, announced: Vec<Announced>) -> Result<()> {
    let listing = files::read(call.dep_info().context("rustc lists no inputs")?)?;
    let here = Utf8PathBuf::try_from(env::current_dir()?)?;
    let real = |path: &Utf8Path| {
        here.join(path)
            .canonicalize_utf8()
            .unwrap_or(here.join(path))
    };

    let mut read: BTreeMap<Utf8PathBuf, Vec<Body>> = BTreeMap::new();
    for path in listed_files(&listing).chain(made_by_build_script()) {
        read.insert(real(&path), Vec::new());
    }
    let mut seen: BTreeSet<Utf8PathBuf> = BTreeSet::new();
    for (path, bodies) in announced {
        let path = real(&path);
        // A file that is compiled under two names may have been instrumented under only one.
        let is_first = seen.insert(path.clone());
        read.insert(path, if is_first { bodies } else { Vec::new() });
    }

    let mut settings: Vec<&str> = call.meaningful_flags().collect();
    settings.extend(
        listing
            .lines()
            .filter(|line| line.starts_with("# env-dep:")),
    );
    let kind = call.value("--crate-type=");
    let unit = Unit {
        name: call.unit(),
        is_optimised: call.is_optimised(),
        time,
        is_library: kind.is_some_and(|kind| kind != "bin") && !call.is_for_tests(),
        is_test: call.is_for_tests(),
        settings: digest(&settings),
        links: call
            .externs()
            .map(|file| Unit::name_of_library(file).to_owned())
            .collect(),
        quoted: quoted_sources(&read),
        files: read,
    };
    unit.save(&call.out_dir().context("rustc has no output folder")?)
}

/// The files in a listing of rustc's.
pub(super) fn listed_files(listing: &str) -> impl Iterator<Item = Utf8PathBuf> {
    let paths = listing.lines().filter(|line| !line.starts_with('#'));
    paths.filter_map(|line| Some(line.strip_suffix(':')?.replace("\\ ", " ").into()))
}

fn made_by_build_script() -> impl Iterator<Item = Utf8PathBuf> {
    let entries = env::var_os("OUT_DIR")
        .into_iter()
        .flat_map(WalkDir::new)
        .flatten();
    let made = entries.filter(|entry| !entry.file_type().is_dir());
    made.filter_map(|entry| entry.into_path().try_into().ok())
}

/// A Rust file may be text if a file that takes in text has its name.
fn quoted_sources(read: &BTreeMap<Utf8PathBuf, Vec<Body>>) -> BTreeSet<String> {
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
