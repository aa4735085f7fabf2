//! Lists the source files of this crate and of `mantic-core`, for the constant `SOURCES`.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut entries = Vec::new();
    for (package, folder) in [
        ("mantic-core", mantic_core::PACKAGE_FOLDER),
        ("mantic-discover", env!("CARGO_MANIFEST_DIR")),
    ] {
        let sources = Path::new(folder).join("src");
        println!("cargo::rerun-if-changed={}", sources.display());
        list_files(&sources, &format!("{package}/src"), &mut entries)?;
    }
    entries.sort();
    let output = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    fs::write(
        output.join("sources.rs"),
        format!("&[{}]", entries.join(",\n")),
    )
}

/// Adds a `(name, text)` expression for each Rust file under `folder`, whose own name is `prefix`.
fn list_files(folder: &Path, prefix: &str, entries: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (path, name) = (
            entry.path(),
            format!("{prefix}/{}", entry.file_name().display()),
        );
        if path.is_dir() {
            list_files(&path, &name, entries)?;
        } else if name.ends_with(".rs") {
            entries.push(format!("({name:?}, include_str!({path:?}))"));
        }
    }
    Ok(())
}
