//! A test program, exactly as Cargo or rustdoc was about to run it.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use super::variables::Variables;
use crate::files;

/// The variable that holds the folder for captures.
pub(super) const CAPTURES_VARIABLE: &str = "MANTIC_CAPTURES";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TestInvocation {
    pub package: String,
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
    pub folder: PathBuf,
    pub environment: Variables,
    /// The doctests in the program. Empty for any other test program.
    pub doctests: Vec<Doctest>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Doctest {
    pub name: String,
    pub should_panic: bool,
    /// The variable and value that pick this doctest from a program that holds several.
    pub selector: Option<(String, String)>,
}

/// A doctest that fails without being run: it does not compile, or it does and should not.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct BrokenDoctest {
    pub package: String,
    pub name: String,
    pub output: String,
}

/// Reads every file in `folder` whose name ends in `.extension`, in the order of their names.
pub(super) fn read_all<T: serde::de::DeserializeOwned>(
    folder: &Utf8Path,
    extension: &str,
) -> Result<Vec<T>> {
    let mut paths = Vec::new();
    for entry in folder.read_dir_utf8()? {
        let path = entry?.into_path();
        if path.extension() == Some(extension) {
            paths.push(path);
        }
    }
    paths.sort();
    paths.iter().map(files::read_json).collect()
}
