//! The runs of tests against mutants that earlier audits have made.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::Result;
use camino::Utf8PathBuf;
use parking_lot::Mutex;

use super::entries::{self, CacheEntry, CachedVerdict, Line, TestKey};
use super::inputs::{Inputs, TestInputs};
use super::journal::Journal;
use super::states::PathStates;
use crate::build::BuildInfo;
use crate::digest::{self, digest};
use crate::model::{
    Baseline, CachedRuns, InnerOracles, PerTest, RunCache, RunDeps, Slot, TestIdx, TestVerdict,
};
use crate::mutate::Mutant;
use crate::project::Scratch;

#[derive(Debug)]
pub(crate) struct ResultCache<'a> {
    inputs: Inputs<'a>,
    states: PathStates,
    mutants: HashMap<Slot, &'a Mutant>,
    /// A test that depends on something unknown has no key.
    keys: HashMap<(TestIdx, InnerOracles), TestKey>,
    tests_by_key: HashMap<TestKey, (TestIdx, InnerOracles)>,
    baseline: &'a Baseline,
    tests_by_name: HashMap<&'a str, TestIdx>,
    entries: Mutex<HashMap<String, CacheEntry>>,
    journal: Journal,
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
        let entries = entries::confirmed(journal.read()?);
        journal.rewrite(entries::to_lines(&entries))?;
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

    fn keys_of(&self, test: TestIdx) -> impl Iterator<Item = TestKey> {
        let runs = [InnerOracles::Checked, InnerOracles::Skipped].into_iter();
        runs.filter_map(move |inner_oracles| self.keys.get(&(test, inner_oracles)).copied())
    }

    fn fingerprint(&self, mutant: &Mutant, extra_deps: &RunDeps) -> Option<String> {
        let state = self.state_of(extra_deps)?;
        Some(digest(&[&mutant.description, &mutant.replacement, &state]))
    }

    /// A hash of the present code and files in `deps`.
    fn state_of(&self, deps: &RunDeps) -> Option<String> {
        if deps.is_opaque {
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
        let Some(mut entry) = self.entries.lock().get(&mutant.id).cloned() else {
            return runs;
        };
        let test_named = |name: String| self.tests_by_name.get(name.as_str()).copied();
        runs.last_catcher = entry.last_catcher.and_then(test_named);
        let mut batches = Vec::new();
        for keys in entry.batches {
            match keys
                .iter()
                .map(|key| Some(self.tests_by_key.get(key)?.0))
                .collect()
            {
                Some(tests) => batches.push(tests),
                None => entry.verdicts.retain(|key, _| !keys.contains(key)),
            }
        }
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
            runs.batches = batches;
            runs.extra_deps = entry.extra_deps;
        }
        runs
    }

    fn keep(&self, slot: Slot, mut runs: CachedRuns, is_final: bool) -> Result<()> {
        let mutant = self.mutants[&slot];
        let mut batches = Vec::new();
        for tests in &runs.batches {
            match tests
                .iter()
                .map(|&it| self.keys.get(&(it, InnerOracles::Checked)).copied())
                .collect()
            {
                Some(keys) => batches.push(keys),
                None => runs.verdicts.retain(|(test, _), _| !tests.contains(test)),
            }
        }
        let verdicts = runs.verdicts.into_iter().filter_map(|(run, verdict)| {
            Some((*self.keys.get(&run)?, CachedVerdict::new(verdict)?))
        });
        let entry = CacheEntry {
            id: mutant.id.clone(),
            fingerprint: self.fingerprint(mutant, &runs.extra_deps),
            verdicts: verdicts.collect(),
            batches,
            extra_deps: runs.extra_deps,
            last_catcher: runs
                .last_catcher
                .map(|test| self.baseline.tests[test].id.to_string()),
        };
        let mut entries = self.entries.lock();
        if entries.remove(&entry.id).as_ref() != Some(&entry) {
            self.journal.append(Line::Entry(&entry))?;
        }
        if !is_final {
            entries.insert(entry.id.clone(), entry);
        }
        Ok(())
    }

    fn confirm(&self, test: TestIdx) -> Result<()> {
        self.keys_of(test)
            .try_for_each(|key| self.journal.append(Line::<()>::Confirmed(key)))
    }

    fn withdraw(&self, test: TestIdx) -> Result<()> {
        self.keys_of(test)
            .try_for_each(|key| self.journal.append(Line::<()>::Withdrawn(key)))
    }
}
