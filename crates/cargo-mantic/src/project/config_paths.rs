//! The paths in Cargo's configuration.
//!
//! Cargo reads the user's own configuration, whose paths lead into the user's tree. A build of the
//! copy is given `--config` flags that lead them into the copy instead.

use std::collections::BTreeMap;
use std::env;

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use toml::{Table, Value};

use super::cargo::config_files;
use crate::files;

const LOCK_FILE_KEY: &str = "resolver.lockfile-path";
const LOCK_FILE_VARIABLE: &str = "CARGO_RESOLVER_LOCKFILE_PATH";

/// Cargo refuses a cycle of includes itself, so here it only has to end.
const DEEPEST_INCLUDE: usize = 8;

/// By dotted key. A setting that is no path is kept as `None`, since it hides those further out.
#[derive(Debug, Default)]
pub(crate) struct ConfigPaths(BTreeMap<String, Option<Utf8PathBuf>>);

impl ConfigPaths {
    /// The paths as Cargo sees them from `folder`. An unreadable file is left for Cargo to report.
    pub(crate) fn load(folder: &Utf8Path) -> ConfigPaths {
        let mut paths = ConfigPaths::default();
        if let Ok(path) = env::var(LOCK_FILE_VARIABLE) {
            paths.note(LOCK_FILE_KEY.to_owned(), Some(folder.join(path)));
        }
        for file in config_files(folder) {
            paths.read(&file, 0);
        }
        paths
    }

    pub(crate) fn lock_file(&self) -> Option<&Utf8Path> {
        self.0.get(LOCK_FILE_KEY)?.as_deref()
    }

    /// The flag that has Cargo keep its lock file at `path`.
    pub(crate) fn lock_file_flag(path: &Utf8Path) -> String {
        flag(LOCK_FILE_KEY, path)
    }

    /// The flags that move each path to where `moved` says, if it says.
    pub(crate) fn flags(&self, moved: impl Fn(&Utf8Path) -> Option<Utf8PathBuf>) -> Vec<String> {
        let settings = self.0.iter();
        settings
            .filter_map(|(key, path)| Some(flag(key, &moved(path.as_deref()?)?)))
            .collect()
    }

    /// What was read earlier wins, so a file comes before those that it includes.
    fn read(&mut self, file: &Utf8Path, depth: usize) {
        let table: Option<Table> = files::read_text(file)
            .ok()
            .and_then(|text| text.parse().ok());
        let (Some(table), Some(folder)) = (table, file.parent()) else {
            return;
        };
        let base = folder.parent().unwrap_or(folder);
        let path = |value: Option<&Value>| Some(base.join(value?.as_str()?));
        for (name, variable) in entries(table.get("env")) {
            let key = format!("env.{}", quoted(name));
            match variable.get("value") {
                None => self.note(key, variable.as_str().map(Utf8PathBuf::from)),
                value if variable.get("relative") == Some(&Value::Boolean(true)) => {
                    self.note(key + ".value", path(value));
                }
                Some(value) => self.note(key + ".value", value.as_str().map(Utf8PathBuf::from)),
            }
        }
        for (source, patches) in entries(table.get("patch")) {
            for (name, patch) in entries(Some(patches)) {
                let key = format!("patch.{}.{}.path", quoted(source), quoted(name));
                self.note(key, path(patch.get("path")));
            }
        }
        if let Some(lock_file) = path(table.get("resolver").and_then(|it| it.get("lockfile-path")))
        {
            self.note(LOCK_FILE_KEY.to_owned(), Some(lock_file));
        }
        let includes = table.get("include").and_then(Value::as_array);
        for include in includes.into_iter().flatten().rev() {
            if let Some(name) = include.get("path").unwrap_or(include).as_str()
                && depth < DEEPEST_INCLUDE
            {
                self.read(&folder.join(name), depth + 1);
            }
        }
    }

    fn note(&mut self, key: String, path: Option<Utf8PathBuf>) {
        self.0.entry(key).or_insert(path.map(without_parents));
    }
}

fn entries(table: Option<&Value>) -> impl Iterator<Item = (&String, &Value)> {
    table.and_then(Value::as_table).into_iter().flatten()
}

fn flag(key: &str, path: &Utf8Path) -> String {
    format!("--config={key}={}", quoted(path.as_str()))
}

/// JSON's strings are also TOML's, both as keys and as values.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// A path with `..` in it may leave the workspace, or come back into it.
fn without_parents(path: Utf8PathBuf) -> Utf8PathBuf {
    if !path
        .components()
        .any(|step| step == Utf8Component::ParentDir)
    {
        return path;
    }
    let mut plain = Utf8PathBuf::new();
    for step in path.components() {
        match step {
            Utf8Component::ParentDir => drop(plain.pop()),
            step => plain.push(step),
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_paths_that_are_in_force_and_in_the_workspace_are_moved() {
        let top = tempfile::tempdir().unwrap();
        let top = Utf8Path::from_path(top.path()).unwrap();
        let root = top.join("project");
        let outer = r#"
            env.HIDDEN = { value = "project/hidden", relative = true }
            env.OUTER = { value = "other/../project/data", relative = true }
        "#;
        let inner = r#"
            include = ["more.toml"]
            env.HIDDEN = { value = "word" }
            env.AWAY = { value = "../away", relative = true }
            resolver.lockfile-path = "locks/Cargo.lock"
        "#;
        let more = r#"patch."https://example.com/a".base = { path = "base" }"#;
        files::write(top.join(".cargo/config.toml"), outer).unwrap();
        files::write(root.join(".cargo/config.toml"), inner).unwrap();
        files::write(root.join(".cargo/more.toml"), more).unwrap();
        let moved =
            |path: &Utf8Path| Some(Utf8Path::new("/copy").join(path.strip_prefix(&root).ok()?));
        assert_eq!(
            ConfigPaths::load(&root).flags(moved),
            [
                r#"--config=env."OUTER".value="/copy/data""#,
                r#"--config=patch."https://example.com/a"."base".path="/copy/base""#,
                r#"--config=resolver.lockfile-path="/copy/locks/Cargo.lock""#,
            ]
        );
    }
}
