//! What each test depends on before it has done anything: the frame of its program, and its own text.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::environment;
use super::footprint::Footprint;
use super::outline::{Outline, outline};
use super::states::{States, workspace_files};
use crate::build::{Built, Unit};
use crate::digest::digest;
use crate::files;
use crate::project::Scratch;
use crate::syntax::on_large_stack;

/// The files that no procedural macro is expected to read.
const PROSE: &[&str] = &["diff", "log", "md", "patch", "rs"];

/// A test, as far as the cache knows it.
#[derive(Debug)]
pub(crate) struct Examinee<'a> {
    pub name: &'a str,
    pub program: &'a Path,
    pub environment: &'a [(OsString, OsString)],
    pub is_doctest: bool,
    /// What all the tests of its program use.
    pub startup: Option<&'a Footprint>,
    /// What its unmutated runs use beyond that.
    pub footprint: &'a Footprint,
}

#[derive(Debug)]
pub(super) struct Inputs<'a> {
    crates: BTreeMap<&'a str, Crate<'a>>,
    /// For each region, the hashes of the bodies in it.
    pub regions: HashMap<u16, BTreeSet<String>>,
    /// What every test depends on.
    common: String,
    /// What every doctest depends on.
    documentation: String,
}

#[derive(Debug)]
struct Crate<'a> {
    unit: &'a Unit,
    frame: String,
    /// The hashes of its test functions, by name.
    tests: BTreeMap<String, String>,
    documentation: String,
}

impl<'a> Inputs<'a> {
    /// Unless `is_traced`, any test may read any file of the workspace.
    pub(super) fn of(
        built: &Built,
        units: &'a [Unit],
        scratch: &Scratch,
        states: &States,
        is_traced: bool,
    ) -> Result<Inputs<'a>> {
        let mut regions: HashMap<u16, BTreeSet<String>> = HashMap::new();
        let crates: BTreeMap<&str, Crate<'_>> = on_large_stack(|| {
            let read =
                |unit: &'a Unit| (unit.name.as_str(), Crate::read(unit, states, &mut regions));
            units.iter().map(read).collect()
        })?;

        let compiled = units.iter().flat_map(|unit| unit.files.keys());
        let compiled: HashSet<&Utf8PathBuf> = compiled.collect();
        let everything = workspace_files(scratch);
        let loose = everything.iter().filter(|path| !compiled.contains(path));
        let is_common = |path: &&Utf8PathBuf| {
            let is_hidden = path
                .strip_prefix(&scratch.tree)
                .is_ok_and(|inside| inside.as_str().starts_with('.'));
            let is_data = !is_hidden && !PROSE.contains(&path.extension().unwrap_or_default());
            // A macro can read a file without telling the compiler.
            path.file_name() == Some("Cargo.toml") || built.has_macros && is_data
        };
        let common: Vec<Utf8PathBuf> = match is_traced {
            true => loose.clone().filter(is_common).cloned().collect(),
            false => everything.clone(),
        };
        let mut common = vec![
            states.of_files(common),
            states.of_file(scratch.tree.join("Cargo.lock")),
        ];
        // What a macro or a build script has run may have shaped any part of the build.
        let in_build = built
            .entered_while_building
            .iter()
            .filter_map(|region| regions.get(region));
        common.extend(in_build.flatten().cloned());

        // Nothing says which files a doctest takes in.
        let mut documentation = vec![states.of_files(loose.cloned())];
        let libraries = crates.values().filter(|found| found.unit.is_library);
        documentation
            .extend(libraries.flat_map(|found| [found.frame.clone(), found.documentation.clone()]));
        let tests_files = units
            .iter()
            .filter(|unit| !unit.is_library)
            .flat_map(|unit| unit.files.keys());
        documentation.push(states.of_files(tests_files.filter(|path| !is_rust(path)).cloned()));
        Ok(Inputs {
            crates,
            regions,
            common: digest(&common),
            documentation: digest(&documentation),
        })
    }

    /// A hash for each of `tests`, or `None` if it is not known what its program is made of.
    pub(super) fn of_tests(&self, tests: &[Examinee<'_>]) -> Vec<Option<String>> {
        let mut by_program: HashMap<&Path, Vec<usize>> = HashMap::new();
        for (index, test) in tests.iter().enumerate() {
            by_program.entry(test.program).or_default().push(index);
        }
        let examples = example_names(tests);
        let mut hashes = vec![None; tests.len()];
        for (program, members) in by_program {
            let environment = environment::fingerprint(tests[members[0]].environment.to_vec());
            let name = program.file_stem().and_then(|stem| stem.to_str());
            let own = name.and_then(|name| self.crates.get(name));
            let names: Vec<&str> = members.iter().map(|&index| tests[index].name).collect();
            let frame = own.map(|own| self.frame_of(own, &names));
            for index in members {
                let Examinee {
                    name, is_doctest, ..
                } = tests[index];
                let mut parts: Vec<&str> = vec![&self.common, &environment];
                match (own, &frame) {
                    _ if is_doctest => parts.extend([&*self.documentation, &*examples[name]]),
                    (Some(own), Some(frame)) => {
                        parts.extend([frame, name]);
                        parts.extend(
                            segments(name)
                                .filter_map(|part| own.tests.get(part))
                                .map(String::as_str),
                        );
                    }
                    _ => continue,
                }
                hashes[index] = Some(digest(&parts));
            }
        }
        hashes
    }

    /// The frames of a test crate and of all that it links. `names` are its tests.
    fn frame_of(&self, own: &Crate<'_>, names: &[&str]) -> String {
        let mut linked: BTreeSet<&str> = BTreeSet::new();
        let mut pending: Vec<&Crate<'_>> = vec![own];
        while let Some(found) = pending.pop() {
            if linked.insert(&found.frame) {
                pending.extend(
                    found
                        .unit
                        .links
                        .iter()
                        .filter_map(|name| self.crates.get(name.as_str())),
                );
            }
        }
        // A published crate can be made to depend on a local one, and its links are not known.
        let is_unplaced = |found: &&Crate<'_>| found.unit.is_library && !found.unit.is_member();
        linked.extend(
            self.crates
                .values()
                .filter(is_unplaced)
                .map(|found| found.frame.as_str()),
        );
        // A macro may have given such a function's test another name.
        let known: HashSet<&str> = names.iter().flat_map(|name| segments(name)).collect();
        let unclaimed = own
            .tests
            .iter()
            .filter(|(name, _)| !known.contains(name.as_str()));
        linked.extend(unclaimed.map(|(_, hash)| hash.as_str()));
        digest(&linked.into_iter().collect::<Vec<&str>>())
    }
}

impl<'a> Crate<'a> {
    fn read(
        unit: &'a Unit,
        states: &States,
        regions: &mut HashMap<u16, BTreeSet<String>>,
    ) -> Crate<'a> {
        let mut frame = vec![unit.settings.clone()];
        let mut documentation = Vec::new();
        let mut tests: BTreeMap<String, String> = BTreeMap::new();
        for (path, bodies) in &unit.files {
            let whole = states.of_file(path);
            let is_code =
                is_rust(path) && !unit.quoted.contains(path.file_name().unwrap_or_default());
            let parts = match is_code.then(|| files::read(path)) {
                Some(Ok(text)) => outline(&text, bodies, unit.is_test),
                _ => Outline {
                    frame: whole,
                    ..Outline::default()
                },
            };
            frame.extend([path.to_string(), parts.frame]);
            documentation.push(parts.documentation);
            for (number, (region, hash)) in parts.bodies.iter().enumerate() {
                // Two bodies of one region must not be able to change places unseen.
                let rank = parts.bodies[..number]
                    .iter()
                    .filter(|(other, _)| other == region)
                    .count();
                regions
                    .entry(*region)
                    .or_default()
                    .insert(format!("{path} {rank} {hash}"));
            }
            for (name, hash) in parts.tests {
                *tests.entry(name).or_default() += &hash;
            }
        }
        Crate {
            unit,
            frame: digest(&frame),
            tests,
            documentation: digest(&documentation),
        }
    }
}

fn is_rust(path: &Utf8Path) -> bool {
    path.extension() == Some("rs")
}

fn segments(test_name: &str) -> impl Iterator<Item = &str> {
    test_name.split([':', ' '])
}

/// Names for the doctests that stay the same when their lines move.
fn example_names<'t>(tests: &[Examinee<'t>]) -> HashMap<&'t str, String> {
    let place = |name: &'t str| -> (&str, usize, &str) {
        let (item, line) = name.rsplit_once("(line ").unwrap_or((name, ""));
        (item, line.trim_end_matches(')').parse().unwrap_or(0), name)
    };
    let doctests = tests.iter().filter(|test| test.is_doctest);
    let places: BTreeSet<(&str, usize, &str)> = doctests.map(|test| place(test.name)).collect();
    let mut counts: HashMap<&str, usize> = HashMap::new();
    let mut names = HashMap::new();
    for (item, _, name) in places {
        let count = counts.entry(item).or_default();
        *count += 1;
        names.insert(name, format!("{item}{count}"));
    }
    names
}
