//! The runs of tests against mutants that earlier audits have made.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::footprint::Footprint;
use super::inputs::{Examinee, Inputs};
use super::journal::Journal;
use super::states::States;
use crate::build::Built;
use crate::digest::{self, digest};
use crate::exec::Mode;
use crate::mutate::Mutant;
use crate::project::Scratch;
use crate::verdict::Oracle;

/// Stands for a test together with all that its unmutated run depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct TestKey(u64);

/// How a test did against a mutant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Recollection {
    /// With the number of the mark that the run left, if any.
    Survived(Option<u8>),
    Caught {
        oracle: Oracle,
        message: Option<String>,
        is_injected: bool,
    },
}

/// What is known of one mutant.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Case {
    pub bouts: BTreeMap<TestKey, Recollection>,
    /// What those runs used that the same tests do not use without the mutant.
    pub detours: Footprint,
    /// The name of the test that caught it last. This is only a hint, and so is never out of date.
    pub catcher: Option<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Record {
    id: String,
    /// A hash of the mutant, and of what was on its detours.
    seal: String,
    case: Case,
}

#[derive(Debug)]
pub(crate) struct Memory<'a> {
    inputs: Inputs<'a>,
    pub(super) states: States,
    /// What sets this audit's runs apart from another's of the same programs.
    conditions: String,
    /// The keys that the tests have now.
    present: HashSet<TestKey>,
    records: Mutex<HashMap<String, Record>>,
    journal: Journal,
    /// Whether anything that has been run cannot be checked again.
    pub(super) has_gaps: AtomicBool,
}

impl TestKey {
    /// The same test, with its woven inner oracles unchecked.
    pub(crate) fn without_inner(self) -> TestKey {
        TestKey(!self.0)
    }
}

impl<'a> Memory<'a> {
    /// `None` if it is not known what the build was made of.
    pub(crate) fn open(
        built: &'a Built,
        scratch: &Scratch,
        conditions: String,
    ) -> Result<Option<Memory<'a>>> {
        let Some(units) = &built.units else {
            return Ok(None);
        };
        let states = States::default();
        let mode = scratch.sandbox.mode();
        let inputs = Inputs::of(built, units, scratch, &states, mode != Mode::Off)?;
        let journal = Journal::at(scratch.layout.cache("runs"));
        let records: Vec<Record> = journal.read()?;
        let by_id = records
            .into_iter()
            .map(|record| (record.id.clone(), record));
        let records: HashMap<String, Record> = by_id.collect();
        journal.rewrite(records.values())?;
        Ok(Some(Memory {
            inputs,
            states,
            conditions: format!("{conditions} {mode:?}"),
            present: HashSet::new(),
            records: Mutex::new(records),
            journal,
            has_gaps: AtomicBool::new(false),
        }))
    }

    /// The key of each test. One that depends on something unknown has none.
    pub(crate) fn keys(&mut self, tests: &[Examinee<'_>]) -> Vec<Option<TestKey>> {
        let mut startups: HashMap<&Path, Option<String>> = HashMap::new();
        for test in tests {
            let state = || self.state_of(test.startup.unwrap_or(&Footprint::default()));
            startups.entry(test.program).or_insert_with(state);
        }
        let key = |(built_from, test): (Option<String>, &Examinee<'_>)| -> Option<TestKey> {
            let used = self.state_of(test.footprint)?;
            Some(TestKey(digest::number(&[
                &self.conditions,
                &built_from?,
                startups[test.program].as_ref()?,
                &used,
            ])))
        };
        let keys: Vec<Option<TestKey>> = self
            .inputs
            .of_tests(tests)
            .into_iter()
            .zip(tests)
            .map(key)
            .collect();
        self.has_gaps
            .fetch_or(keys.contains(&None), Ordering::Relaxed);
        self.present.extend(
            keys.iter()
                .flatten()
                .flat_map(|key| [*key, key.without_inner()]),
        );
        keys
    }

    /// What still holds of `mutant`.
    pub(crate) fn recall(&self, mutant: &Mutant) -> Case {
        let found = self
            .records
            .lock()
            .get(&mutant.id)
            .map(|record| (record.seal.clone(), record.case.clone()));
        let Some((seal, mut case)) = found else {
            return Case::default();
        };
        case.bouts.retain(|key, _| self.present.contains(key));
        if !case.bouts.is_empty() && self.seal(mutant, &case) == Some(seal) {
            return case;
        }
        Case {
            catcher: case.catcher,
            ..Case::default()
        }
    }

    pub(crate) fn keep(&self, mutant: &Mutant, case: Case) -> Result<()> {
        let record = Record {
            id: mutant.id.clone(),
            seal: self.seal(mutant, &case).unwrap_or_default(),
            case,
        };
        let mut records = self.records.lock();
        if records.get(&record.id) != Some(&record) {
            self.journal.append(&record)?;
            records.insert(record.id.clone(), record);
        }
        Ok(())
    }

    fn seal(&self, mutant: &Mutant, case: &Case) -> Option<String> {
        let detours = self.state_of(&case.detours)?;
        Some(digest(&[
            &mutant.description,
            &mutant.replacement,
            &detours,
        ]))
    }

    /// A hash of the code and the files that are in `footprint` now.
    fn state_of(&self, footprint: &Footprint) -> Option<String> {
        if footprint.is_opaque {
            self.has_gaps.store(true, Ordering::Relaxed);
            return None;
        }
        let regions = footprint
            .regions
            .iter()
            .filter_map(|region| self.inputs.regions.get(region));
        let mut parts: Vec<String> = regions.flatten().cloned().collect();
        for touch in &footprint.touches {
            parts.push(format!("{touch:?} {}", self.states.of(touch)));
        }
        Some(digest(&parts))
    }
}
