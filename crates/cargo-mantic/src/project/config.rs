//! `.cargo/mantic.toml`, and the keys that we read from `.cargo/mutants.toml`.

use std::fs::File;
use std::io::{ErrorKind, Read};

use anyhow::Result;
use camino::Utf8Path;

use super::options::Options;
use crate::exit::Exit;
use crate::mutate::{Operator, Rules};

/// The newest format of `.cargo/mantic.toml`. A file that names none has format 1.
const FORMAT: i64 = 1;
const MAX_BYTES: u64 = 4 << 20;

/// The keys that are read from cargo-mutants' file, each with its name in ours.
const CARGO_MUTANTS_KEYS: &[(&str, &str)] = &[
    ("examine_globs", "file"),
    ("exclude_globs", "exclude"),
    ("examine_re", "re"),
    ("exclude_re", "exclude_re"),
    ("features", "features"),
    ("all_features", "all_features"),
    ("no_default_features", "no_default_features"),
    ("profile", "profile"),
    ("skip_calls", "skip_calls"),
    ("error_values", "error_values"),
    ("test_package", "test_package"),
    ("test_workspace", "test_workspace"),
];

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

fn read_theirs(path: &Utf8Path, warnings: &mut Vec<String>) -> Result<Options> {
    let mut options = Options::default();
    let mut ignored: Vec<String> = Vec::new();
    for (key, value) in read_table(path)? {
        let Some(ours) = our_name(&key) else {
            ignored.push(key);
            continue;
        };
        // One at a time, so that an error can name the key as the user has written it.
        let read = toml::Table::from_iter([(ours.to_owned(), value)]).try_into();
        options = options.over(read.map_err(|error: toml::de::Error| {
            invalid(path, &format!("{} in `{key}`", error.message()))
        })?);
    }
    if !ignored.is_empty() {
        warnings.push(format!(
            "these keys of .cargo/mutants.toml are ignored: {}",
            ignored.join(", ")
        ));
    }
    Ok(options)
}

fn our_name(their_key: &str) -> Option<&'static str> {
    let mut keys = CARGO_MUTANTS_KEYS.iter();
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
