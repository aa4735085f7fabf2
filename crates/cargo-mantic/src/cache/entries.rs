//! The lines of the cache's file, and what they add up to. No I/O.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use mantic_runtime::table::InfectionLevel;
use serde::{Deserialize, Serialize};

use crate::model::{Catch, DecidingRun, Oracle, RunDeps, TestIdx, TestVerdict};

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Line<E> {
    /// Replaces any earlier entry of its mutant.
    Entry(E),
    /// The test has passed without a mutant since its failures in the lines above.
    Confirmed(TestKey),
    /// The test has failed without a mutant, so its failures in the lines above mean nothing.
    Withdrawn(TestKey),
}

/// A hash of a test, of all that its unmutated run depends on, and of how it is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct TestKey(pub u64);

/// What is stored of one mutant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct CacheEntry {
    pub id: String,
    /// A hash of the mutant, and of the code and files in `extra_deps`. `None` never matches.
    pub fingerprint: Option<String>,
    pub verdicts: BTreeMap<TestKey, CachedVerdict>,
    /// The verdicts of a batch's tests hold only while all of its keys do.
    pub batches: Vec<Vec<TestKey>>,
    pub extra_deps: RunDeps,
    pub last_catcher: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum CachedVerdict {
    /// With the number of the level of infection.
    Survived(Option<usize>),
    Caught {
        oracle: Oracle,
        message: Option<String>,
        is_injected: bool,
        output: String,
    },
    TimedOut {
        output: String,
    },
}

/// The latest entry of each mutant, by its id, without the failures that were never confirmed.
pub(super) fn confirmed(lines: Vec<Line<CacheEntry>>) -> HashMap<String, CacheEntry> {
    let mut entries: HashMap<String, CacheEntry> = HashMap::new();
    let mut unconfirmed: HashMap<TestKey, BTreeSet<String>> = HashMap::new();
    for line in lines {
        match line {
            Line::Entry(entry) => {
                let earlier = entries
                    .get(&entry.id)
                    .filter(|it| it.fingerprint == entry.fingerprint);
                for key in entry.failures() {
                    if earlier.is_none_or(|it| it.verdicts.get(&key) != entry.verdicts.get(&key)) {
                        unconfirmed.entry(key).or_default().insert(entry.id.clone());
                    }
                }
                entries.insert(entry.id.clone(), entry);
            }
            Line::Confirmed(key) => drop(unconfirmed.remove(&key)),
            Line::Withdrawn(key) => {
                for entry in entries.values_mut() {
                    entry.verdicts.remove(&key);
                }
            }
        }
    }
    for (key, ids) in unconfirmed {
        for id in ids {
            entries
                .get_mut(&id)
                .and_then(|entry| entry.verdicts.remove(&key));
        }
    }
    entries
}

/// The fewest lines that [`confirmed`] would make `entries` of.
pub(super) fn to_lines(
    entries: &HashMap<String, CacheEntry>,
) -> impl Iterator<Item = Line<&CacheEntry>> {
    let keys: BTreeSet<TestKey> = entries.values().flat_map(CacheEntry::failures).collect();
    (entries.values().map(Line::Entry)).chain(keys.into_iter().map(Line::Confirmed))
}

impl CacheEntry {
    fn failures(&self) -> impl Iterator<Item = TestKey> {
        let verdicts = self.verdicts.iter();
        let failed = verdicts.filter(|(_, verdict)| !matches!(verdict, CachedVerdict::Survived(_)));
        failed.map(|(key, _)| *key)
    }
}

impl CachedVerdict {
    pub(super) fn new(verdict: TestVerdict) -> Option<CachedVerdict> {
        Some(match verdict {
            TestVerdict::Survived(level) => CachedVerdict::Survived(level.map(|it| it as usize)),
            TestVerdict::Caught(catch) => CachedVerdict::Caught {
                oracle: catch.oracle,
                message: catch.message,
                is_injected: catch.is_injected,
                output: catch.run.output,
            },
            TestVerdict::TimedOut(run) => CachedVerdict::TimedOut { output: run.output },
            _ => return None,
        })
    }

    pub(super) fn of_test(self, test: TestIdx) -> TestVerdict {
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
            CachedVerdict::TimedOut { output } => {
                TestVerdict::TimedOut(DecidingRun { test, output })
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEY: TestKey = TestKey(1);

    fn failure(id: &str) -> Line<CacheEntry> {
        Line::Entry(CacheEntry {
            id: id.to_owned(),
            fingerprint: None,
            verdicts: [(
                KEY,
                CachedVerdict::TimedOut {
                    output: String::new(),
                },
            )]
            .into(),
            batches: Vec::new(),
            extra_deps: RunDeps::default(),
            last_catcher: None,
        })
    }

    fn check(lines: Vec<Line<CacheEntry>>, expected: &[&str]) {
        let mut entries = confirmed(lines);
        entries.retain(|_, entry| !entry.verdicts.is_empty());
        assert_eq!(Vec::from_iter(entries.keys()), expected);
    }

    #[test]
    fn a_failure_is_reused_only_if_its_test_has_passed_since() {
        check(
            vec![
                failure("a"),
                Line::Confirmed(KEY),
                failure("b"),
                failure("a"),
            ],
            &["a"],
        );
        check(
            vec![failure("a"), Line::Confirmed(KEY), Line::Withdrawn(KEY)],
            &[],
        );
    }
}
