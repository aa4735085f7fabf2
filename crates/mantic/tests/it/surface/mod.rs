//! The public surface, as a list in which any change shows. `docs/stability.md` has the rules.
//!
//! `UPDATE_EXPECT=1` updates the list. A line that has been released may never go.

mod listing;
mod source;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use expect_test::expect_file;

use crate::project::CRATE;
use source::Source;

fn manifest(folder: &str) -> String {
    fs::read_to_string(Path::new(CRATE).join(folder).join("Cargo.toml")).unwrap()
}

fn features() -> Vec<String> {
    let manifest = manifest(".");
    let lines = manifest.lines().skip_while(|line| *line != "[features]");
    let lines = lines.skip(1).take_while(|line| !line.starts_with('['));
    let public = lines.filter(|line| line.starts_with(char::is_alphabetic));
    // What a feature turns on in `mantic-core` is not public.
    let without_core = |line: &str| match line.split_once(", \"mantic-core/") {
        Some((start, _)) => format!("feature {start}]"),
        None => format!("feature {line}"),
    };
    public.map(without_core).collect()
}

fn variables(source: &Source) -> BTreeSet<String> {
    let is_name = |text: &&str| text.chars().all(|it| it.is_ascii_uppercase() || it == '_');
    let texts = source.modules().flat_map(|module| module.text.split('"'));
    let names = texts.filter(|text| text.starts_with("MANTIC_"));
    let line = |name: &str| format!("variable {name}");
    names.filter(is_name).map(line).collect()
}

#[test]
fn the_public_surface_is_the_listed_one() {
    let source = Source::read(&Path::new(CRATE).join("src"));
    let mut lines = features();
    lines.extend(variables(&source));
    lines.extend(listing::public_items(&source));
    expect_file!["../../released/surface.txt"].assert_eq(&(lines.join("\n") + "\n"));
}

#[test]
fn what_is_not_public_is_used_only_by_its_own_version() {
    let version = env!("CARGO_PKG_VERSION");
    for (user, used) in [
        (".", "mantic-core"),
        (".", "mantic-isolation"),
        (".", "mantic-macros"),
        ("../mantic-discover", "mantic-core"),
        ("../cargo-mantic", "mantic-calls"),
        ("../cargo-mantic", "mantic-discover"),
        ("../cargo-mantic", "mantic"),
        ("../cargo-mantic", "mantic-runtime"),
    ] {
        let pin = format!("\n{used} = {{ version = \"={version}\"");
        assert!(manifest(user).contains(&pin), "{user} must pin {used}");
    }
}
