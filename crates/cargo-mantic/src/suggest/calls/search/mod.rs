//! Looks for cases on which a surviving mutant and the original give different results.
//!
//! The original runs each case once, and says which mutants the case infects. A mutant runs only
//! those cases.

mod pins;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use mantic_calls::{Ending, Record, Value};
use mantic_runtime::table::InfectionLevel;

use crate::events::Stage;
use crate::harness::Subject;
use crate::model::Slot;
use crate::mutate::Mutant;
use crate::search::{self, Explorer, Expr, Kind, Panics, Plain, Runner, are_close};
use crate::table::Table;

const CASES_PER_ROUND: usize = 1500;
/// The budget grows with the survivors, between two bounds.
const CALLS_PER_MUTANT: u64 = 15_000;
const CALLS: (u64, u64) = (60_000, 1_400_000);
const TIME_LIMIT: Duration = Duration::from_secs(40);
const TRIES_PER_ROUND: usize = 80;
/// A mutant that is hard to catch keeps most of its tries for the richer cases of later rounds.
const EARLY_TRIES: usize = 300;
const LATE_TRIES_PER_ROUND: usize = 12;
const DOUBTFUL_TRIES_PER_ROUND: usize = 10;
/// A mutant that has changed a value this often, and no result, is given up.
const MAX_TRIES: usize = 1500;
const MAX_NEAR_CASES: usize = 12;
/// A case that takes more steps than this would make a slow test.
const MAX_STEPS: u64 = 100_000;
const MAX_RESULT_COST: usize = 1100;
#[derive(Debug)]
pub(super) struct Search<'a> {
    explorer: Explorer<'a>,
    runner: Runner<'a>,
    panics: Panics<'a>,
    mutants: BTreeMap<Slot, Progress>,
}

/// How far the search has got with one mutant.
#[derive(Debug, Default)]
struct Progress {
    /// Whether it is in code that writes a `Debug` text. No test pins such a text for any other.
    writes_debug_text: bool,
    /// Cases to vary, each with how far it infects the mutant.
    near: Vec<(InfectionLevel, Expr)>,
    /// The cases that infect it and have not been run with it.
    untried: Vec<Untried>,
    /// The same for cases in which it only skips or adds work. They do not count as tries.
    doubtful: Vec<Untried>,
    tries: usize,
    catch: Option<Expr>,
    /// A case on which it does not end, which is worth a test only if nothing else is.
    hang: Option<Expr>,
}

/// A case with the original's result.
#[derive(Debug)]
struct Untried {
    case: Expr,
    value: Value,
    /// Whether it has taken a path that is new to the whole search, and whether to its process.
    novelty: (bool, bool),
    steps: u64,
}

impl Progress {
    fn is_open(&self) -> bool {
        self.catch.is_none() && self.tries < MAX_TRIES
    }
}

impl<'a> Search<'a> {
    pub(super) fn new(
        explorer: Explorer<'a>,
        runner: Runner<'a>,
        mutants: impl Iterator<Item = (Slot, &'a Mutant)>,
    ) -> Search<'a> {
        let progress = |mutant: &Mutant| Progress {
            writes_debug_text: mutant
                .function
                .as_ref()
                .is_some_and(|it| it.contains("Debug")),
            ..Progress::default()
        };
        let panics = Panics::new(explorer.graph.table);
        Search {
            explorer,
            runner,
            panics,
            mutants: mutants.map(|(slot, it)| (slot, progress(it))).collect(),
        }
    }

    pub(super) fn explore(&mut self, progress: &Stage) -> Result<()> {
        let budget = (self.mutants.len() as u64 * CALLS_PER_MUTANT).clamp(CALLS.0, CALLS.1);
        let started = Instant::now();
        while self.explorer.has_targets()
            && self.explorer.calls < budget
            && started.elapsed() < TIME_LIMIT
        {
            self.runner.watched = self
                .mutants
                .iter()
                .filter(|it| it.1.is_open())
                .map(|it| *it.0)
                .collect();
            if self.runner.watched.is_empty() {
                break;
            }
            let cases = self.propose();
            for (case, record) in cases.iter().zip(self.runner.run(&cases)?) {
                self.learn(case, &record);
            }
            self.try_mutants()?;
            let caught = self
                .mutants
                .values()
                .filter(|it| it.catch.is_some())
                .count();
            progress.describe(&format!(
                "the API: {caught} of {} mutants are caught",
                self.mutants.len()
            ));
        }
        Ok(())
    }

    /// Half of the cases are near those that get to an open mutant.
    fn propose(&mut self) -> Vec<Expr> {
        let open = Vec::from_iter(
            self.mutants
                .values()
                .filter(|it| it.is_open() && !it.near.is_empty()),
        );
        let mut cases = Vec::new();
        for mutant in open.iter().cycle().take(CASES_PER_ROUND / 2) {
            let (_, case) = &mutant.near[self.explorer.literals.random.usize(..mutant.near.len())];
            cases.extend(self.explorer.propose_near(case));
        }
        cases.extend(self.explorer.propose(CASES_PER_ROUND - cases.len()));
        cases
    }

    fn learn(&mut self, case: &Expr, record: &Record) {
        let is_new = self.explorer.learn(case, record, 0);
        self.panics.note(case, &record.ending);
        let (value, shows_debug_text) =
            (self.pinned_value(case, record), self.shows_debug_text(case));
        for (slot, level) in levels(record) {
            let Some(mutant) = self.mutants.get_mut(&slot).filter(|it| {
                record.steps <= MAX_STEPS && (it.writes_debug_text || !shows_debug_text)
            }) else {
                continue;
            };
            let (untried, room) = match level {
                InfectionLevel::Reached => (&mut mutant.untried, 0),
                InfectionLevel::Doubtful => (&mut mutant.doubtful, DOUBTFUL_TRIES_PER_ROUND),
                _ => (&mut mutant.untried, 3 * TRIES_PER_ROUND),
            };
            let novelty = (is_new, !record.features.is_empty());
            if let Some(value) =
                value.filter(|_| untried.len() < room * (1 + usize::from(novelty.1)))
            {
                untried.push(Untried {
                    case: case.clone(),
                    value: value.clone(),
                    novelty,
                    steps: record.steps,
                });
            }
            if level > InfectionLevel::Doubtful && mutant.near.iter().all(|it| it.0 < level) {
                self.explorer.queue_views(case);
            }
            let at = self.explorer.literals.random.usize(..MAX_NEAR_CASES);
            match mutant.near.get_mut(at) {
                None => mutant.near.push((level, case.clone())),
                // Without a bound on their size, the cases would grow with each round.
                Some(known)
                    if level > known.0
                        || level == known.0 && (is_new || case.size() <= known.1.size()) =>
                {
                    *known = (level, case.clone());
                }
                Some(_) => {}
            }
        }
    }

    fn shows_debug_text(&self, case: &Expr) -> bool {
        case.any(&|it| self.explorer.graph.table.functions[it.function].kind == Kind::Debug)
    }

    /// The result of `case`, if a test could state it in a line or two.
    fn pinned_value<'r>(&self, case: &Expr, record: &'r Record) -> Option<&'r Value> {
        let plain = self.explorer.graph.table.plain_result(case.function)?;
        // A case that prints has an effect that its result does not show.
        let (Ending::Value(value), false) = (&record.ending, record.has_printed) else {
            return None;
        };
        // That a value is not of one variant says little of what it is, and a wrong hint is a bug.
        let written = &self.explorer.graph.table.functions[case.function].written;
        let is_denial = *value == Value::Int(0)
            && (written.starts_with("matches!") || written == search::SIZE_HINT_HOLDS);
        let says_something = *plain.peeled() != Plain::Tuple(Vec::new()) && !is_denial;
        (says_something && record.steps <= MAX_STEPS && plain.cost(value) <= MAX_RESULT_COST)
            .then_some(value)
    }

    fn try_mutants(&mut self) -> Result<()> {
        let table = self.explorer.graph.table;
        let mut tried = Vec::new();
        for (&slot, mutant) in self
            .mutants
            .iter_mut()
            .filter(|it| !it.1.untried.is_empty() || !it.1.doubtful.is_empty())
        {
            let mut cases = std::mem::take(&mut mutant.untried);
            self.explorer.literals.random.shuffle(&mut cases);
            if mutant.tries < EARLY_TRIES {
                cases.sort_by_key(|it| Reverse(it.novelty));
                cases.truncate(TRIES_PER_ROUND);
            } else {
                cases.sort_by_key(|it| Reverse(it.novelty.0));
                cases.truncate(4 * LATE_TRIES_PER_ROUND);
                // Most cases are rejected early, and a long run has got past that.
                cases.sort_by_key(|it| Reverse((it.novelty.0, it.steps)));
                cases.truncate(LATE_TRIES_PER_ROUND.max(cases.partition_point(|it| it.novelty.0)));
            }
            mutant.tries += cases.len();
            cases.append(&mut mutant.doubtful);
            tried.push((slot, cases));
        }
        let jobs = Vec::from_iter(
            tried
                .iter()
                .map(|(slot, cases)| (*slot, Vec::from_iter(cases.iter().map(|it| &it.case)))),
        );
        for ((slot, cases), records) in tried.iter().zip(self.runner.run_mutants(&jobs)?) {
            let mutant = self.mutants.entry(*slot).or_default();

            for (Untried { case, value, .. }, record) in cases.iter().zip(records) {
                self.explorer.count(case, &record);
                let known = if matches!(record.ending, Ending::Hang(_)) {
                    &mut mutant.hang
                } else {
                    &mut mutant.catch
                };
                if differs(value, &record)
                    && known
                        .as_ref()
                        .is_none_or(|it| case.cost(table) < it.cost(table))
                {
                    *known = Some(case.clone());
                }
            }
        }
        Ok(())
    }

    /// For each mutant that nothing has caught, on how many cases it has changed a value.
    pub(super) fn tries(&self) -> impl Iterator<Item = (Slot, usize)> {
        let uncaught = self
            .mutants
            .iter()
            .filter(|(_, it)| it.catch.is_none() && it.hang.is_none());
        uncaught.map(|(slot, it)| (*slot, it.tries))
    }

    /// The calls on which the original fails and should not, each with a sentence.
    pub(super) fn suspects(mut self, subject: &Subject<'_>) -> Result<Vec<(String, Expr)>> {
        self.runner.watched.clear();
        let suspects = self
            .panics
            .suspects(self.explorer.graph, &mut self.runner, subject)?;
        Ok(suspects.into_iter().map(|it| (it.text, it.case)).collect())
    }
}

/// How far a case has infected each watched mutant that it has reached.
fn levels(record: &Record) -> BTreeMap<Slot, InfectionLevel> {
    // A mutant's marks come in the order of their levels, so the highest stays.
    record
        .marks
        .iter()
        .map(|&it| Table::meaning_of_mark(it))
        .collect()
}

/// Whether a test that expects `value` would fail, where a mutant has made `record`.
fn differs(value: &Value, record: &Record) -> bool {
    !matches!(&record.ending, Ending::Value(other) if are_close(value, other))
}
