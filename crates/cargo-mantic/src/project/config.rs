//! Reads `.cargo/mantic.toml` and `.cargo/mutants.toml`.

use std::fs::File;
use std::io::{ErrorKind, Read};

use anyhow::Result;
use camino::Utf8Path;

use super::mutants_config::MutantsConfig;
use super::options::Options;
use crate::exit::Exit;
use crate::mutate::{Operator, Rules};

/// The newest format of `.cargo/mantic.toml`. A file that names none has format 1.
const FORMAT: i64 = 1;
const MAX_BYTES: u64 = 4 << 20;

/// The keys that cargo-mutants' file has another name for, each with its name in ours.
const RENAMED_KEYS: &[(&str, &str)] = &[
    ("examine_globs", "file"),
    ("exclude_globs", "exclude"),
    ("examine_re", "re"),
];

pub(crate) const MANTIC_FILE: &str = ".cargo/mantic.toml";
pub(crate) const MUTANTS_FILE: &str = ".cargo/mutants.toml";

/// The flags and both config files, as one.
#[derive(Debug, Default)]
pub(crate) struct Settings {
    pub options: Options,
    pub warnings: Vec<String>,
}

impl Settings {
    pub(crate) fn load(root: &Utf8Path, flags: Options) -> Result<Settings> {
        let ours = read_ours(&root.join(MANTIC_FILE))?;
        let path = root.join(MUTANTS_FILE);
        let theirs = read_mutants_config(&path)?;
        let unknown = theirs.unknown_keys().join(", ");
        let warning = format!("these keys of {MUTANTS_FILE} are unknown, and ignored: {unknown}");
        let theirs = theirs.into_options();
        let theirs = theirs.map_err(|cause| invalid(&path, &cause))?;
        Ok(Settings {
            warnings: Vec::from_iter((!unknown.is_empty()).then_some(warning)),
            ..Settings::new(flags.over(ours).over(theirs))?
        })
    }

    /// Settings that come from no file of ours.
    pub(crate) fn new(options: Options) -> Result<Settings> {
        for value in &options.error_values {
            if syn::parse_str::<syn::Expr>(value).is_err() || value.contains('\n') {
                let problem =
                    format!("`{value}` in `error_values` is not a one-line Rust expression");
                return Err(Exit::BadInput.error(problem));
            }
        }
        let warnings = Vec::new();
        Ok(Settings { options, warnings })
    }

    pub(crate) fn rules(&self) -> Rules {
        // A wrong capacity changes only speed.
        let foreign = &self.options.foreign;
        let mut skip_calls = self.options.skip_calls.clone();
        skip_calls.extend((!foreign.mutates_capacities).then(|| "with_capacity".to_owned()));
        Rules {
            like_cargo_mutants: foreign.has_their_mutants,
            skip_calls,
            error_values: self.options.error_values.clone(),
            perturb: self.options.operators.contains(&Operator::Perturb),
        }
    }
}

fn read_ours(path: &Utf8Path) -> Result<Options> {
    let mut table = read_table(path)?;
    match table.remove("format") {
        None | Some(toml::Value::Integer(FORMAT)) => {}
        Some(toml::Value::Integer(newer)) if newer > FORMAT => {
            let cause = format!("it has format {newer}, and this Mantic reads format {FORMAT}");
            return Err(invalid(path, &format!("{cause}; update Mantic")));
        }
        Some(_) => return Err(invalid(path, &format!("write `format = {FORMAT}`"))),
    }
    for key in table.keys() {
        let with_underscores = key.replace('-', "_");
        let spelling = our_name(&with_underscores).unwrap_or(&with_underscores);
        if spelling != key {
            return Err(invalid(path, &format!("write `{spelling}` for `{key}`")));
        }
    }
    table
        .try_into()
        .map_err(|error: toml::de::Error| invalid(path, &error.to_string()))
}

pub(crate) fn read_mutants_config(path: &Utf8Path) -> Result<MutantsConfig> {
    let one_line = |error: toml::de::Error| error.to_string().replace('\n', " ");
    let config = read_table(path)?.try_into();
    config.map_err(|error| invalid(path, &one_line(error)))
}

fn our_name(their_key: &str) -> Option<&'static str> {
    let mut keys = RENAMED_KEYS.iter();
    keys.find_map(|&(theirs, ours)| (theirs == their_key).then_some(ours))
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
    // TOML has no other encoding, and its parser passes over a byte-order mark.
    let text = String::from_utf8(bytes).map_err(|_| invalid(path, "save it as UTF-8"))?;
    text.parse()
        .map_err(|error: toml::de::Error| invalid(path, &error.to_string()))
}

fn invalid(path: &Utf8Path, cause: &str) -> anyhow::Error {
    Exit::BadInput.error(format!("cannot use {path}: {}", cause.trim_end()))
}
