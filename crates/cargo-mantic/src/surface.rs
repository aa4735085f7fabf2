//! Pins what docs/stability.md promises: the command line, the exit codes and the stored formats.
//!
//! The listing is made from the types themselves, so any addition or removal shows in
//! `tests/formats/surface.txt`. After an addition, `UPDATE_EXPECT=1` rewrites that file.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ValueEnum};
use expect_test::expect_file;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_reflection::{ContainerFormat, Format, Registry, Tracer, TracerConfig};

use crate::cli;
use crate::discover::Discovered;
use crate::exit::Exit;
use crate::locate::Located;
use crate::model::Oracle;
use crate::mutate::Operator;
use crate::project::Options;
use crate::reduce::Reduction;
use crate::report::Report;
use crate::report::suggestions::{Kind, Propagation, Suggestions};
use crate::verdict::{Cause, Infection, Verdict};

/// The type of each field, by a path such as `mutants[].id`.
type Fields = BTreeMap<String, String>;

/// Each format's file, its fields, and the fixtures that together have them all.
fn formats() -> [(&'static str, Fields, &'static [&'static str]); 6] {
    [
        (
            ".cargo/mantic.toml",
            fields::<Options>(),
            &["mantic-1.toml", "mantic-1-targets.toml"],
        ),
        (
            "report.json",
            fields::<Report>(),
            &[
                "report-1.json",
                "report-1-causes.json",
                "report-1-known.json",
                "shard-1-first.json",
                "report-1-tests.json",
            ],
        ),
        (
            "suggestions.json",
            fields::<Suggestions>(),
            &["suggestions-1.json", "suggestions-1-tests.json"],
        ),
        ("located.json", fields::<Located>(), &["located-1.json"]),
        ("reduced.json", fields::<Reduction>(), &["reduced-1.json"]),
        (
            "discovered.json",
            fields::<Discovered>(),
            &["discovered-1.json", "discovered-1-against.json"],
        ),
    ]
}

#[test]
fn the_surface_is_the_listed_one() {
    let mut listing = command_line();
    listing += "\nexit codes\n";
    for exit in Exit::value_variants() {
        listing += &format!("  {} {exit:?}\n", *exit as u8);
    }
    for (file, fields, _) in formats() {
        listing += &format!("\n{file}\n");
        listing.extend(
            fields
                .iter()
                .map(|(path, kind)| format!("  {path}: {kind}\n")),
        );
    }
    expect_file![fixture_path("surface.txt")].assert_eq(&listing);
}

#[test]
fn every_field_is_in_a_fixture() {
    for (file, fields, fixtures) in formats() {
        let stored: Vec<Value> = fixtures.iter().map(|name| fixture(name)).collect();
        for path in fields.keys() {
            let is_stored = stored.iter().any(|value| has_field(value, path));
            assert!(is_stored, "no fixture of {file} has `{path}`");
        }
    }
}

#[test]
fn every_json_fixture_is_read_whole() {
    fn check<T: Serialize + DeserializeOwned>(name: &str) {
        let stored = fixture(name);
        assert_eq!(stored["format"], 1, "{name}");
        let read: T = serde_json::from_value(stored.clone()).unwrap();
        assert_eq!(serde_json::to_value(read).unwrap(), stored, "{name}");
    }
    check::<Report>("report-1.json");
    check::<Report>("report-1-causes.json");
    check::<Report>("report-1-known.json");
    check::<Report>("shard-1-first.json");
    check::<Report>("shard-1-second.json");
    check::<Report>("report-1-tests.json");
    check::<Suggestions>("suggestions-1.json");
    check::<Suggestions>("suggestions-1-tests.json");
    check::<Located>("located-1.json");
    check::<Reduction>("reduced-1.json");
    check::<Discovered>("discovered-1.json");
    check::<Discovered>("discovered-1-against.json");
}

fn fixture_path(name: &str) -> PathBuf {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    package.join("tests/formats").join(name)
}

fn fixture(name: &str) -> Value {
    let text = fs::read_to_string(fixture_path(name)).unwrap();
    if name.ends_with(".toml") {
        toml::from_str(&text).unwrap()
    } else {
        serde_json::from_str(&text).unwrap()
    }
}

fn has_field(value: &Value, path: &str) -> bool {
    let Some((step, rest)) = path.split_once('.') else {
        return value.get(path).is_some();
    };
    match step.strip_suffix("[]") {
        Some(list) => {
            let mut items = value[list].as_array().into_iter().flatten();
            items.any(|item| has_field(item, rest))
        }
        None => has_field(&value[step], rest),
    }
}

/// Every command, with its arguments. Those of `cargo mantic` are not repeated where they are global.
fn command_line() -> String {
    let mut grammar = cli::grammar();
    grammar.build();
    let mut listing = "cargo mantic\n".to_owned();
    listing.extend(grammar.get_arguments().map(argument));
    for command in grammar.get_subcommands() {
        listing += &format!("\ncargo mantic {}\n", command.get_name());
        let own = command.get_arguments().filter(|arg| !arg.is_global_set());
        listing.extend(own.map(argument));
    }
    listing
}

fn argument(arg: &Arg) -> String {
    let shorts = arg.get_short().into_iter();
    let shorts = shorts.chain(arg.get_all_short_aliases().unwrap_or_default());
    let longs = arg.get_long().into_iter();
    let longs = longs.chain(arg.get_all_aliases().unwrap_or_default());
    let mut words: Vec<String> = shorts.map(|short| format!("-{short}")).collect();
    words.extend(longs.map(|long| format!("--{long}")));
    if arg.get_action().takes_values() {
        let names = arg.get_value_names().unwrap_or_default();
        words.extend(names.iter().map(|name| format!("<{name}>")));
        let choices = arg.get_possible_values();
        let choices: Vec<&str> = choices.iter().map(|choice| choice.get_name()).collect();
        words.extend((!choices.is_empty()).then(|| choices.join("|")));
    }
    let properties = [
        (arg.is_required_set(), "(required)"),
        (matches!(arg.get_action(), ArgAction::Append), "(repeats)"),
        (arg.is_global_set(), "(global)"),
    ];
    for (holds, property) in properties {
        words.extend(holds.then(|| property.to_owned()));
    }
    format!("  {}\n", words.join(" "))
}

fn fields<T: DeserializeOwned>() -> Fields {
    // Some settings refuse 0.
    let config = TracerConfig::default()
        .default_u64_value(1)
        .default_f64_value(1.0);
    let mut tracer = Tracer::new(config);
    // A struct shows only one variant of an enum in it. `registry` fails if one is missing here.
    tracer.trace_simple_type::<Cause>().unwrap();
    tracer.trace_simple_type::<Infection>().unwrap();
    tracer.trace_simple_type::<Kind>().unwrap();
    tracer.trace_simple_type::<Operator>().unwrap();
    tracer.trace_simple_type::<Oracle>().unwrap();
    tracer.trace_simple_type::<Propagation>().unwrap();
    tracer.trace_simple_type::<Verdict>().unwrap();
    let (root, _) = tracer.trace_simple_type::<T>().unwrap();
    let mut fields = Fields::new();
    describe(&root, "", &tracer.registry().unwrap(), &mut fields);
    fields
}

/// The type of the value at `path`. The fields inside it are added to `fields`.
fn describe(format: &Format, path: &str, types: &Registry, fields: &mut Fields) -> String {
    match format {
        Format::Bool => "boolean".to_owned(),
        Format::U8 | Format::U32 | Format::U64 => "integer".to_owned(),
        Format::F64 => "number".to_owned(),
        Format::Str => "string".to_owned(),
        Format::Option(inner) => format!("optional {}", describe(inner, path, types, fields)),
        Format::Map { value, .. } => format!("map to {}", describe(value, path, types, fields)),
        Format::Seq(item) => {
            let item = describe(item, &format!("{path}[]"), types, fields);
            format!("list of {item}")
        }
        Format::TypeName(name) => match &types[name] {
            ContainerFormat::Enum(variants) => {
                let names: Vec<&str> = variants.values().map(|variant| &*variant.name).collect();
                names.join("|")
            }
            ContainerFormat::Struct(members) => {
                for member in members {
                    let path = format!("{path}.{}", member.name);
                    let path = path.trim_start_matches('.');
                    let kind = describe(&member.value, path, types, fields);
                    fields.insert(path.to_owned(), kind);
                }
                "object".to_owned()
            }
            other => panic!("`{path}` is a {other:?}"),
        },
        other => panic!("`{path}` is a {other:?}"),
    }
}
