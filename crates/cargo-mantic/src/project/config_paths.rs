//! The paths in Cargo's configuration.
//!
//! Cargo reads the user's own configuration, whose paths lead into the user's tree. A build of the
//! copy is given `--config` flags that lead them into the copy instead.

use std::collections::BTreeMap;

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

use super::cargo_config::{CargoConfig, Setting, Value, flag};

const LOCK_FILE_KEY: [&str; 2] = ["resolver", "lockfile-path"];

/// By the parts of their keys.
#[derive(Debug)]
pub(crate) struct ConfigPaths(BTreeMap<Vec<String>, Utf8PathBuf>);

impl ConfigPaths {
    pub(crate) fn of(config: &CargoConfig) -> ConfigPaths {
        let from_base = |setting: &Setting| Some(setting.base.join(setting.text()?));
        let is_relative = |name: &str| {
            let setting = config.listed(&["env", name, "relative"]);
            setting.is_some_and(|it| it.value == Value::Boolean(true))
        };
        let mut paths = BTreeMap::new();
        for (key, setting) in &config.settings {
            let path = match Vec::from_iter(key.iter().map(String::as_str))[..] {
                ["env", name, "value"] if is_relative(name) => from_base(setting),
                ["env", _] | ["env", _, "value"] => setting.text().map(Utf8PathBuf::from),
                ["patch", _, _, "path"] => from_base(setting),
                _ => None,
            };
            paths.extend(path.map(|path| (key.clone(), without_parents(path))));
        }
        if let Some(path) = config.get(&LOCK_FILE_KEY).as_ref().and_then(from_base) {
            paths.insert(
                LOCK_FILE_KEY.map(String::from).into(),
                without_parents(path),
            );
        }
        ConfigPaths(paths)
    }

    pub(crate) fn lock_file(&self) -> Option<&Utf8Path> {
        Some(self.0.get(LOCK_FILE_KEY.map(String::from).as_slice())?)
    }

    /// The flag that has Cargo keep its lock file at `path`.
    pub(crate) fn lock_file_flag(path: &Utf8Path) -> String {
        flag(&LOCK_FILE_KEY, path.as_str())
    }

    /// The flags that move each path to where `moved` says, if it says.
    pub(crate) fn flags(&self, moved: impl Fn(&Utf8Path) -> Option<Utf8PathBuf>) -> Vec<String> {
        let settings = self.0.iter();
        settings
            .filter_map(|(key, path)| Some(flag(key, moved(path)?.as_str())))
            .collect()
    }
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
    use crate::files;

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
            env.HIDDEN = { value = "word", relative = false }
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
            ConfigPaths::of(&CargoConfig::load(&root, &[]).unwrap()).flags(moved),
            [
                r#"--config="env"."OUTER"."value"="/copy/data""#,
                r#"--config="patch"."https://example.com/a"."base"."path"="/copy/base""#,
                r#"--config="resolver"."lockfile-path"="/copy/locks/Cargo.lock""#,
            ]
        );
    }
}
