//! The crates that run inside a harness. The command carries their text, so that a harness needs no
//! registry and always has the command's version.

use anyhow::Result;
use camino::Utf8Path;

use super::write;
use crate::digest::digest;
use crate::files;

/// The manifests of the embedded crates, by folder. The core has another package name here, since
/// the crate under test may depend on the real `mantic-core`.
const MANIFESTS: [(&str, &str); 3] = [
    (
        "mantic-calls",
        r#"package = { name = "mantic-calls", edition = "2024" }
        features = { sources = [] }"#,
    ),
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

/// Does nothing if this version is there already.
pub(super) fn write_crates(folder: &Utf8Path) -> Result<()> {
    let calls = mantic_calls::SOURCES
        .iter()
        .map(|(name, text)| (format!("mantic-calls/src/{name}"), *text));
    let engine = mantic_discover::SOURCES
        .iter()
        .map(|(path, text)| ((*path).to_owned(), *text));
    let manifests = MANIFESTS.map(|(package, text)| (format!("{package}/Cargo.toml"), text));
    let all = Vec::from_iter(calls.chain(engine).chain(manifests));
    let version = digest(&Vec::from_iter(all.iter().map(|it| it.1)));
    if files::read(folder.join("version")).is_ok_and(|it| it == version) {
        return Ok(());
    }
    tracing::debug!("writing the embedded crates to {folder}");
    files::empty_folder(folder)?;
    for (path, text) in all {
        write(&folder.join(path), text)?;
    }
    write(&folder.join("version"), &version)
}
