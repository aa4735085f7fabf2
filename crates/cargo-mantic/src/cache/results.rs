//! The runs of tests against mutants that earlier audits have made.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use camino::Utf8PathBuf;
use mantic_runtime::table::InfectionLevel;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::inputs::{Inputs, TestInputs};
use super::journal::Journal;
use super::states::PathStates;
use crate::build::BuildInfo;
use crate::digest::{self, digest};
use crate::model::{
    Baseline, CachedRuns, Catch, DecidingRun, InnerOracles, Oracle, PerTest, RunCache, RunDeps,
    Slot, TestIdx, TestVerdict,
};
use crate::mutate::Mutant;
use crate::project::Scratch;

#[derive(Debug)]
pub(crate) struct ResultCache<'a> {
    inputs: Inputs<'a>,
    pub(super) states: PathStates,
    mutants: HashMap<Slot, &'a Mutant>,
    /// A test that depends on something unknown has no key.
    keys: HashMap<(TestIdx, InnerOracles), TestKey>,
    tests_by_key: HashMap<TestKey, (TestIdx, InnerOracles)>,
    baseline: &'a Baseline,
    tests_by_name: HashMap<&'a str, TestIdx>,
    entries: Mutex<HashMap<String, CacheEntry>>,
    journal: Journal,
    /// Whether anything that has been run cannot be checked again.
    pub(super) has_gaps: AtomicBool,
}

/// A hash of a test, of all that its unmutated run depends on, and of how it is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
struct TestKey(u64);

/// What is stored of one mutant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct CacheEntry {
    id: String,
    /// A hash of the mutant, and of the code and files in `extra_deps`. `None` never matches.
    fingerprint: Option<String>,
    verdicts: BTreeMap<TestKey, CachedVerdict>,
    extra_deps: RunDeps,
    last_catcher: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum CachedVerdict {
    /// With the number of the level of infection.
    Survived(Option<usize>),
    Caught {
        oracle: Oracle,
        message: Option<String>,
        is_injected: bool,
        output: String,
    },
}

impl<'a> ResultCache<'a> {
    /// `settings` is a hash of the options that can change a run. `None` if it is not known what
    /// the build was made of.
    pub(crate) fn open(
        build: &'a BuildInfo,
        baseline: &'a Baseline,
        tests: &PerTest<TestInputs<'_>>,
        scratch: &Scratch,
        workspace_files: &[Utf8PathBuf],
        settings: &str,
    ) -> Result<Option<ResultCache<'a>>> {
        let Some(units) = &build.units else {
            tracing::debug!("the cache is off, since the inputs of some crate are not known");
            return Ok(None);
        };
        let states = PathStates::default();
        let journal = Journal::at(scratch.layout.cache("runs"));
        let entries: Vec<CacheEntry> = journal.read()?;
        let by_id = entries.into_iter().map(|entry| (entry.id.clone(), entry));
        let entries: HashMap<String, CacheEntry> = by_id.collect();
        journal.rewrite(entries.values())?;
        let mutants = build.catalog.mutants.iter();
        let mut cache = ResultCache {
            inputs: Inputs::of(build, units, scratch, workspace_files, &states)?,
            states,
            mutants: mutants.map(|(slot, mutant)| (*slot, mutant)).collect(),
            keys: HashMap::new(),
            tests_by_key: HashMap::new(),
            baseline,
            tests_by_name: baseline
                .tests
                .iter()
                .map(|(at, test)| (test.id.name(), at))
                .collect(),
            entries: Mutex::new(entries),
            journal,
            has_gaps: AtomicBool::new(false),
        };
        cache.assign_keys(tests, settings);
        Ok(Some(cache))
    }

    fn assign_keys(&mut self, tests: &PerTest<TestInputs<'_>>, settings: &str) {
        let mut built_from = self.inputs.of_tests(tests);
        let mut startups: HashMap<&Path, Option<String>> = HashMap::new();
        for (index, test) in tests.iter() {
            let startup = (startups.entry(test.program))
                .or_insert_with(|| self.state_of(test.startup.unwrap_or(&RunDeps::default())));
            let (Some(built_from), Some(startup), Some(used)) =
                (built_from.remove(&index), startup, self.state_of(test.deps))
            else {
                tracing::debug!("`{}` is not cached: not all that it uses is known", test.id);
                self.has_gaps.store(true, Ordering::Relaxed);
                continue;
            };
            for (inner_oracles, word) in [
                (InnerOracles::Checked, "checked"),
                (InnerOracles::Skipped, "skipped"),
            ] {
                let key = TestKey(digest::number(&[
                    settings,
                    &built_from,
                    startup,
                    &used,
                    word,
                ]));
                self.keys.insert((index, inner_oracles), key);
                self.tests_by_key.insert(key, (index, inner_oracles));
            }
        }
    }

    fn fingerprint(&self, mutant: &Mutant, extra_deps: &RunDeps) -> Option<String> {
        let state = self.state_of(extra_deps)?;
        Some(digest(&[&mutant.description, &mutant.replacement, &state]))
    }

    /// A hash of the present code and files in `deps`.
    fn state_of(&self, deps: &RunDeps) -> Option<String> {
        if deps.is_opaque {
            self.has_gaps.store(true, Ordering::Relaxed);
            return None;
        }
        let buckets = deps.functions.iter();
        let bodies = buckets.filter_map(|bucket| self.inputs.bodies.get(bucket));
        let mut parts: Vec<String> = bodies.flatten().cloned().collect();
        parts.extend(deps.paths.iter().map(|access| self.states.of(access)));
        Some(digest(&parts))
    }
}

impl RunCache for ResultCache<'_> {
    fn recall(&self, slot: Slot) -> CachedRuns {
        let mutant = self.mutants[&slot];
        let mut runs = CachedRuns::default();
        let Some(entry) = self.entries.lock().get(&mutant.id).cloned() else {
            return runs;
        };
        let test_named = |name: String| self.tests_by_name.get(name.as_str()).copied();
        runs.last_catcher = entry.last_catcher.and_then(test_named);
        let present = entry.verdicts.into_iter().filter_map(|(key, verdict)| {
            let &(test, inner_oracles) = self.tests_by_key.get(&key)?;
            Some(((test, inner_oracles), verdict.of_test(test)))
        });
        let verdicts: BTreeMap<(TestIdx, InnerOracles), TestVerdict> = present.collect();
        if !verdicts.is_empty()
            && entry.fingerprint.is_some()
            && entry.fingerprint == self.fingerprint(mutant, &entry.extra_deps)
        {
            runs.verdicts = verdicts;
            runs.extra_deps = entry.extra_deps;
        }
        runs
    }

    fn keep(&self, slot: Slot, runs: CachedRuns) -> Result<()> {
        let mutant = self.mutants[&slot];
        let verdicts = runs.verdicts.into_iter().filter_map(|(run, verdict)| {
            Some((*self.keys.get(&run)?, CachedVerdict::new(verdict)?))
        });
        let entry = CacheEntry {
            id: mutant.id.clone(),
            fingerprint: self.fingerprint(mutant, &runs.extra_deps),
            verdicts: verdicts.collect(),
            extra_deps: runs.extra_deps,
            last_catcher: runs
                .last_catcher
                .map(|test| self.baseline.tests[test].id.to_string()),
        };
        let mut entries = self.entries.lock();
        if entries.get(&entry.id) != Some(&entry) {
            self.journal.append(&entry)?;
            entries.insert(entry.id.clone(), entry);
        }
        Ok(())
    }
}

impl CachedVerdict {
    /// A timeout may be the machine's doing, and a refusal other tests', so neither is kept.
    fn new(verdict: TestVerdict) -> Option<CachedVerdict> {
        match verdict {
            TestVerdict::Survived(level) => {
                Some(CachedVerdict::Survived(level.map(|level| level as usize)))
            }
            TestVerdict::Caught(catch) => Some(CachedVerdict::Caught {
                oracle: catch.oracle,
                message: catch.message,
                is_injected: catch.is_injected,
                output: catch.run.output,
            }),
            TestVerdict::TimedOut(_)
            | TestVerdict::Refused(..)
            | TestVerdict::Flaky
            | TestVerdict::NotRun => None,
        }
    }

    fn of_test(self, test: TestIdx) -> TestVerdict {
        match self {
            CachedVerdict::Survived(level) => {
                TestVerdict::Survived(level.and_then(|at| InfectionLevel::ALL.get(at).copied()))
            }
            CachedVerdict::Caught {
                oracle,
                message,
                is_injected,
                output,
            } => TestVerdict::Caught(Catch {
                run: DecidingRun { test, output },
                oracle,
                message,
                is_injected,
            }),
        }
    }
}
