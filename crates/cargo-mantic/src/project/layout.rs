//! The parts of the scratch folder.

use std::env;
use std::path::Path;

use camino::Utf8PathBuf;
use mantic_runtime::TABLE_VARIABLE;

#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub folder: Utf8PathBuf,
}

impl Layout {
    /// Holds the copy, and stands for some of the folders above the workspace.
    pub(crate) fn mirror(&self) -> Utf8PathBuf {
        self.folder.join("src")
    }

    /// Cargo's target folder for the copy.
    pub(crate) fn build(&self) -> Utf8PathBuf {
        self.folder.join("build")
    }

    /// What the audit and the programs that Cargo runs for it tell each other.
    pub(crate) fn state(&self, name: &str) -> Utf8PathBuf {
        self.folder.join("state").join(name)
    }

    /// What earlier audits have shown.
    pub(crate) fn cache(&self, name: &str) -> Utf8PathBuf {
        self.folder.join("cache").join(name)
    }

    /// What is needed only during one audit. The sandbox makes and removes this folder.
    pub(crate) fn temporary(&self, name: &str) -> Utf8PathBuf {
        self.folder.join("temporary").join(name)
    }

    /// The variable that tells an instrumented program where its table is. It is the first that
    /// no other audit has taken, since this one may be running inside an audited test.
    pub(crate) fn table_variable(&self) -> String {
        let mut name = TABLE_VARIABLE.to_owned();
        while env::var_os(&name).is_some_and(|path| !Path::new(&path).starts_with(&self.folder)) {
            name.push('_');
        }
        name
    }
}
