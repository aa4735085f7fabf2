//! Cargo's configuration, as Cargo itself has merged it from its files and `--config` flags.

use std::collections::BTreeMap;
use std::env;
use std::process::Command;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::cargo;
use crate::exit::Exit;
use crate::process;

/// How Cargo names the origin of a `--config KEY=VALUE`.
const FROM_FLAG: &str = "--config cli option";

/// After the settings Cargo lists its variables, in a form that need not be TOML.
const START_OF_VARIABLES: &str = "# The following environment variables";

#[derive(Debug)]
pub(crate) struct CargoConfig {
    /// Where Cargo runs.
    pub folder: Utf8PathBuf,
    /// By the parts of their keys.
    pub(super) settings: BTreeMap<Vec<String>, Setting>,
}

#[derive(Clone, Debug)]
pub(super) struct Setting {
    pub value: Value,
    /// Where a relative path in the value starts.
    pub base: Utf8PathBuf,
    is_from_flag: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    Text(String),
    List(Vec<String>),
    Boolean(bool),
}

impl CargoConfig {
    /// The configuration in `folder`, with `overrides` as the values of `--config`.
    pub(crate) fn load(folder: &Utf8Path, overrides: &[String]) -> Result<CargoConfig> {
        let mut command = Command::new(cargo::program());
        command.args(["-Zunstable-options", "config", "get", "--show-origin"]);
        command.args(overrides.iter().map(|value| format!("--config={value}")));
        process::log_start(&command);
        // `cargo config` is the only way to ask, and a stable Cargo has it only under this variable.
        let output = (command.current_dir(folder).env("RUSTC_BOOTSTRAP", "1"))
            .output()
            .context("cannot run Cargo")?;
        if !output.status.success() {
            let cause = String::from_utf8_lossy(&output.stderr);
            return Err(Exit::BadInput.error(format!(
                "Cargo cannot read its configuration:\n{}",
                cause.trim_end()
            )));
        }
        let printed = String::from_utf8_lossy(&output.stdout);
        let text = printed.split(START_OF_VARIABLES).next().unwrap_or_default();
        // The parser's own error would quote the line, which may hold a token.
        let table = DeTable::parse(text)
            .ok()
            .context("cannot read what `cargo config get` has printed")?;
        let mut config = CargoConfig {
            folder: folder.to_owned(),
            settings: BTreeMap::new(),
        };
        config.add_table(table.get_ref(), &[], text);
        Ok(config)
    }

    /// The setting in force. A flag outranks the key's variable, and that outranks the files.
    pub(super) fn get(&self, key: &[&str]) -> Option<Setting> {
        let listed = self.listed(key).cloned();
        match listed {
            Some(setting) if setting.is_from_flag => Some(setting),
            listed => self.variable(&variable_of(key)).or(listed),
        }
    }

    /// The setting as a file or a flag has it.
    pub(super) fn listed(&self, key: &[&str]) -> Option<&Setting> {
        let key: Vec<String> = key.iter().map(|&part| part.to_owned()).collect();
        self.settings.get(&key)
    }

    pub(super) fn variable(&self, name: &str) -> Option<Setting> {
        Some(Setting {
            value: Value::Text(env::var(name).ok()?),
            base: self.folder.clone(),
            is_from_flag: false,
        })
    }

    fn add_table(&mut self, table: &DeTable<'_>, outer: &[String], text: &str) {
        for (name, value) in table {
            let key = [outer, &[name.get_ref().to_string()]].concat();
            let as_text = |item: &Spanned<DeValue<'_>>| item.get_ref().as_str().map(str::to_owned);
            let (read, first) = match value.get_ref() {
                DeValue::Table(inner) => {
                    self.add_table(inner, &key, text);
                    continue;
                }
                DeValue::String(string) => (Value::Text(string.to_string()), value),
                DeValue::Boolean(is_on) => (Value::Boolean(*is_on), value),
                DeValue::Array(items) => (
                    Value::List(items.iter().filter_map(as_text).collect()),
                    items.first().unwrap_or(value),
                ),
                _ => continue,
            };
            // The origin is a comment after the value, or after each item of a list.
            let rest_of_line = text[first.span().end..].lines().next().unwrap_or_default();
            let origin = rest_of_line.trim_start_matches([',', ' ', '#']);
            let above_file = Utf8Path::new(origin).parent().and_then(Utf8Path::parent);
            let setting = Setting {
                value: read,
                base: self.folder.join(above_file.unwrap_or("".into())),
                is_from_flag: origin == FROM_FLAG,
            };
            self.settings.insert(key, setting);
        }
    }
}

impl Setting {
    pub(super) fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            Value::List(_) | Value::Boolean(_) => None,
        }
    }

    /// The items of a list, which Cargo also takes as one string with spaces in it.
    pub(super) fn words(&self) -> Vec<String> {
        match &self.value {
            Value::Text(text) => text.split_whitespace().map(str::to_owned).collect(),
            Value::List(items) => items.clone(),
            Value::Boolean(_) => Vec::new(),
        }
    }

    /// Where the program called `name` is. A bare name is left for `PATH` to find.
    pub(super) fn program(&self, name: &str) -> Utf8PathBuf {
        match name.contains(std::path::is_separator) {
            true => self.base.join(name),
            false => name.into(),
        }
    }
}

/// The environment variable that stands for `key`.
pub(super) fn variable_of(key: &[&str]) -> String {
    let name = key.join("_").to_uppercase().replace(['-', '.'], "_");
    format!("CARGO_{name}")
}

/// The flag that sets `key` to `value`.
pub(super) fn flag(key: &[impl AsRef<str>], value: impl Into<serde_json::Value>) -> String {
    // JSON's strings and lists of them are also TOML's, and a string can be a part of a key.
    let quoted = |part: &str| serde_json::Value::from(part).to_string();
    let parts: Vec<String> = key.iter().map(|part| quoted(part.as_ref())).collect();
    format!("--config={}={}", parts.join("."), value.into())
}
