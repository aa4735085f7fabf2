//! What each test depends on before it has done anything: the skeleton of its program, and its own text.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::environment::{self, Mentions};
use super::outline::{Outline, outline};
use super::states::PathStates;
use crate::build::{BuildInfo, Unit};
use crate::digest::digest;
use crate::files;
use crate::model::{PerTest, RunDeps, TestCase, TestId, TestIdx};
use crate::project::Scratch;
use crate::syntax::on_large_stack;

/// The files that no procedural macro is expected to read.
const PROSE: &[&str] = &["diff", "log", "md", "patch", "rs"];

/// A test, as far as the cache knows it.
#[derive(Debug)]
pub(crate) struct TestInputs<'a> {
    pub id: &'a TestId,
    pub program: &'a Path,
    pub environment: &'a [(OsString, OsString)],
    /// What all the tests of the program use.
    pub startup: Option<&'a RunDeps>,
    /// What the test's unmutated runs use beyond that.
    pub deps: &'a RunDeps,
}

#[derive(Debug)]
pub(super) struct Inputs<'a> {
    crates: BTreeMap<&'a str, Crate<'a>>,
    /// For each hash bucket of functions, the hashes of the bodies in it.
    pub bodies: HashMap<u16, BTreeSet<String>>,
    /// What every test depends on.
    common: String,
    /// What every doctest depends on.
    documentation: String,
}

#[derive(Debug)]
struct Crate<'a> {
    unit: &'a Unit,
    skeleton: String,
    /// The hashes of its test functions, by name.
    tests: BTreeMap<String, String>,
    documentation: String,
}

impl<'a> Inputs<'a> {
    pub(super) fn of(
        build: &BuildInfo,
        units: &'a [Unit],
        scratch: &Scratch,
        workspace_files: &[Utf8PathBuf],
        states: &PathStates,
    ) -> Result<Inputs<'a>> {
        let mut buckets: HashMap<u16, BTreeSet<String>> = HashMap::new();
        let crates: BTreeMap<&str, Crate<'_>> = on_large_stack(|| {
            let read =
                |unit: &'a Unit| (unit.name.as_str(), Crate::read(unit, states, &mut buckets));
            units.iter().map(read).collect()
        })?;

        let compiled = units.iter().flat_map(|unit| unit.files.keys());
        let compiled: HashSet<&Utf8PathBuf> = compiled.collect();
        let loose = workspace_files
            .iter()
            .filter(|path| !compiled.contains(path));
        let is_common = |path: &&Utf8PathBuf| {
            let is_hidden = path
                .strip_prefix(&scratch.tree)
                .is_ok_and(|inside| inside.as_str().starts_with('.'));
            let is_data = !is_hidden && !PROSE.contains(&path.extension().unwrap_or_default());
            // A macro can read a file without telling the compiler.
            path.file_name() == Some("Cargo.toml") || build.has_macros && is_data
        };
        let common: Vec<Utf8PathBuf> = match scratch.sandbox.is_tracing() {
            true => loose.clone().filter(is_common).cloned().collect(),
            // Untraced, any test may read any file of the workspace.
            false => workspace_files.to_vec(),
        };
        let mut common = vec![
            states.of_files(common),
            states.of_file(scratch.tree.join("Cargo.lock")),
        ];
        // What a macro or a build script has run may have shaped any part of the build.
        let in_build = build
            .entered_while_building
            .iter()
            .filter_map(|bucket| buckets.get(bucket));
        common.extend(in_build.flatten().cloned());

        // Nothing says which files a doctest takes in.
        let mut documentation = vec![states.of_files(loose.cloned())];
        let libraries = crates.values().filter(|found| found.unit.is_library);
        documentation.extend(
            libraries.flat_map(|found| [found.skeleton.clone(), found.documentation.clone()]),
        );
        let tests_files = units
            .iter()
            .filter(|unit| !unit.is_library)
            .flat_map(|unit| unit.files.keys());
        documentation.push(states.of_files(tests_files.filter(|path| !is_rust(path)).cloned()));
        Ok(Inputs {
            crates,
            bodies: buckets,
            common: digest(&common),
            documentation: digest(&documentation),
        })
    }

    /// A hash for each of `tests`, but for those whose programs are made of something unknown.
    pub(super) fn of_tests(&self, tests: &PerTest<TestInputs<'_>>) -> HashMap<TestIdx, String> {
        let mut by_program: HashMap<&Path, Vec<(TestIdx, &TestId)>> = HashMap::new();
        for (index, test) in tests.iter() {
            by_program
                .entry(test.program)
                .or_default()
                .push((index, test.id));
        }
        let doctest_names = stable_doctest_names(tests);
        let programs = by_program.values().map(|members| &tests[members[0].0]);
        let mentions = Mentions::new(programs.flat_map(|test| test.environment));
        let mut searched: HashMap<PathBuf, BTreeSet<&str>> = HashMap::new();
        let mut mentioned_in = |path: &Path| {
            let known = searched.entry(path.to_owned());
            known.or_insert_with(|| mentions.in_file(path)).clone()
        };
        let mut hashes = HashMap::new();
        for (program, members) in by_program {
            let mut environments: HashMap<BTreeSet<&str>, String> = HashMap::new();
            let name = program.file_stem().and_then(|stem| stem.to_str());
            let own = name.and_then(|name| self.crates.get(name));
            let own = own.map(|own| (own, self.skeleton_of(own, &members)));
            for (index, id) in members {
                let test = &tests[index];
                // The program may run another, or a script, that reads a variable.
                let files = test.deps.paths.iter().map(|access| access.path.as_path());
                let mentioned = files.chain([program]).flat_map(&mut mentioned_in).collect();
                let environment = environments
                    .entry(mentioned)
                    .or_insert_with_key(|mentioned| {
                        environment::fingerprint(test.environment, mentioned)
                    });
                let mut parts: Vec<&str> = vec![&self.common, environment];
                match (doctest_names.get(&index), &own) {
                    (Some(name), _) => parts.extend([&*self.documentation, name]),
                    (None, Some((own, skeleton))) => {
                        parts.extend([skeleton, id.name()]);
                        let functions = id.path_segments().filter_map(|it| own.tests.get(it));
                        parts.extend(functions.map(String::as_str));
                        let members = own.tests.values().filter(|_| id.is_group());
                        parts.extend(members.map(String::as_str));
                    }
                    (None, None) => continue,
                }
                hashes.insert(index, digest(&parts));
            }
        }
        hashes
    }

    /// The skeletons of a test crate and of all that it links. `tests` are its tests.
    fn skeleton_of(&self, own: &Crate<'_>, tests: &[(TestIdx, &TestId)]) -> String {
        let mut linked: BTreeSet<&str> = BTreeSet::new();
        let mut pending: Vec<&Crate<'_>> = vec![own];
        while let Some(found) = pending.pop() {
            if linked.insert(&found.skeleton) {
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
                .map(|found| found.skeleton.as_str()),
        );
        // A macro may have given such a function's test another name.
        let known: HashSet<&str> = tests
            .iter()
            .flat_map(|(_, id)| id.path_segments())
            .collect();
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
        states: &PathStates,
        buckets: &mut HashMap<u16, BTreeSet<String>>,
    ) -> Crate<'a> {
        let mut skeleton = vec![unit.settings.clone()];
        let mut documentation = Vec::new();
        let mut tests: BTreeMap<String, String> = BTreeMap::new();
        for (path, bodies) in &unit.files {
            let whole = states.of_file(path);
            let is_code =
                is_rust(path) && !unit.quoted.contains(path.file_name().unwrap_or_default());
            let parts = match is_code.then(|| files::read(path)) {
                Some(Ok(text)) => outline(&text, bodies, unit.is_test),
                _ => Outline {
                    skeleton: whole,
                    ..Outline::default()
                },
            };
            skeleton.extend([path.to_string(), parts.skeleton]);
            documentation.push(parts.documentation);
            for (number, (bucket, hash)) in parts.bodies.iter().enumerate() {
                // Two bodies of one bucket must not be able to change places unseen.
                let rank = parts.bodies[..number]
                    .iter()
                    .filter(|(other, _)| other == bucket)
                    .count();
                buckets
                    .entry(*bucket)
                    .or_default()
                    .insert(format!("{path} {rank} {hash}"));
            }
            for (name, hash) in parts.tests {
                *tests.entry(name).or_default() += &hash;
            }
        }
        Crate {
            unit,
            skeleton: digest(&skeleton),
            tests,
            documentation: digest(&documentation),
        }
    }
}

fn is_rust(path: &Utf8Path) -> bool {
    path.extension() == Some("rs")
}

/// Names for the doctests that stay the same when their lines move: each item's are numbered.
fn stable_doctest_names(tests: &PerTest<TestInputs<'_>>) -> HashMap<TestIdx, String> {
    let mut by_item: HashMap<[&str; 3], BTreeSet<(usize, TestIdx)>> = HashMap::new();
    for (index, TestInputs { id, .. }) in tests.iter() {
        if let TestCase::Doctest { file, item, line } = &id.case {
            let doctests = by_item.entry([&id.package, file, item]).or_default();
            doctests.insert((*line, index));
        }
    }
    let mut names = HashMap::new();
    for (item, doctests) in by_item {
        for (number, (_, index)) in doctests.into_iter().enumerate() {
            names.insert(index, format!("{} {number}", digest(&item)));
        }
    }
    names
}
