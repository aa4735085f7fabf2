//! `.cargo/mantic.toml`, and the keys that we read from `.cargo/mutants.toml`.

use std::fs::File;
use std::io::{ErrorKind, Read};

use anyhow::Result;
use camino::Utf8Path;
use serde::Deserialize;

use super::options::Options;
use crate::exit::Exit;
use crate::mutate::{Operator, Rules};

/// The newest format of `.cargo/mantic.toml`. A file that names none has format 1.
const FORMAT: i64 = 1;
const MAX_BYTES: u64 = 4 << 20;

const CARGO_MUTANTS_KEYS: &[&str] = &[
    "examine_globs",
    "exclude_globs",
    "examine_re",
    "exclude_re",
    "features",
    "all_features",
    "no_default_features",
    "profile",
    "skip_calls",
    "error_values",
    "test_package",
    "test_workspace",
];

/// A survivor that the user has judged harmless.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Accepted {
    pub id: String,
    pub reason: String,
}

/// The flags and both config files, as one.
#[derive(Debug, Default)]
pub(crate) struct Settings {
    pub options: Options,
    pub warnings: Vec<String>,
}

impl Settings {
    pub(crate) fn load(root: &Utf8Path, flags: Options) -> Result<Settings> {
        let mut warnings = Vec::new();
        let ours = read_ours(&root.join(".cargo/mantic.toml"))?;
        let theirs = read_theirs(&root.join(".cargo/mutants.toml"), &mut warnings)?;
        let options = flags.over(ours).over(theirs);
        for value in &options.error_values {
            if syn::parse_str::<syn::Expr>(value).is_err() || value.contains('\n') {
                let problem =
                    format!("`{value}` in `error_values` is not a one-line Rust expression");
                return Err(Exit::BadInput.error(problem));
            }
        }
        Ok(Settings { options, warnings })
    }

    pub(crate) fn rules(&self) -> Rules {
        // A wrong capacity changes only speed.
        let mut skip_calls = vec!["with_capacity".to_owned()];
        skip_calls.extend(self.options.skip_calls.iter().cloned());
        Rules {
            skip_calls,
            error_values: self.options.error_values.clone(),
            perturb: self.options.operators.contains(&Operator::Perturb),
        }
    }
}

fn read_ours(path: &Utf8Path) -> Result<Options> {
    let mut table = read_table(path)?;
    match table.remove("format") {
        None | Some(toml::Value::Integer(FORMAT)) => into_options(path, table),
        Some(other) => {
            let cause = format!("it has format {other}, and this Mantic reads format {FORMAT}");
            Err(invalid(path, &format!("{cause}; update Mantic")))
        }
    }
}

fn read_theirs(path: &Utf8Path, warnings: &mut Vec<String>) -> Result<Options> {
    let is_read = |(key, _): &(String, toml::Value)| CARGO_MUTANTS_KEYS.contains(&key.as_str());
    let (read, ignored): (toml::Table, toml::Table) =
        read_table(path)?.into_iter().partition(is_read);
    if !ignored.is_empty() {
        let keys: Vec<&str> = ignored.keys().map(String::as_str).collect();
        warnings.push(format!(
            "these keys of .cargo/mutants.toml are ignored: {}",
            keys.join(", ")
        ));
    }
    into_options(path, read)
}

fn into_options(path: &Utf8Path, table: toml::Table) -> Result<Options> {
    table
        .try_into()
        .map_err(|error: toml::de::Error| invalid(path, &error.to_string()))
}

/// A file that is not there is an empty one.
fn read_table(path: &Utf8Path) -> Result<toml::Table> {
    let mut bytes = Vec::new();
    match File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(toml::Table::new()),
        Err(error) => return Err(invalid(path, &error.to_string())),
        Ok(length) if length as u64 > MAX_BYTES => {
            return Err(invalid(
                path,
                &format!("it is larger than {} MiB", MAX_BYTES >> 20),
            ));
        }
        Ok(_) => {}
    }
    let text = String::from_utf8(bytes).map_err(|_| invalid(path, "save it as UTF-8"))?;
    let text = text.trim_start_matches('\u{feff}');
    text.parse()
        .map_err(|error: toml::de::Error| invalid(path, &error.to_string()))
}

fn invalid(path: &Utf8Path, cause: &str) -> anyhow::Error {
    Exit::BadInput.error(format!("cannot use {path}: {}", cause.trim_end()))
}
