//! Looks for cases on which a surviving mutant and the original give different results.
//!
//! The original runs each case once, and says which mutants the case infects. A mutant runs only
//! those cases.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use anyhow::Result;
use mantic_calls::{Ending, Record, Value};
use mantic_runtime::table::InfectionLevel;

use crate::events::Stage;
use crate::harness::Subject;
use crate::model::Slot;
use crate::mutate::Mutant;
use crate::search::{
    self, Explorer, Expr, Function, Graph, Kind, Panics, Plain, Root, Runner, are_close,
};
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
/// How often a result must repeat. The order of a hash table can, a few times, by chance.
const REPEATS: usize = 16;
const MAX_RESULT_COST: usize = 1100;
/// That of a few words.
const MAX_STRONGER_RESULT_COST: usize = 300;
const MAX_SIZE_OF_PIN: usize = 28;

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

/// A case with the original's result, and the mutants that give another.
#[derive(Debug)]
pub(super) struct Pin {
    pub case: Expr,
    pub value: Value,
    pub catches: BTreeSet<Slot>,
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

    /// Shrinks a case for one mutant after another, and finds all the mutants that each catches.
    pub(super) fn simplest_pins(&mut self) -> Result<Vec<Pin>> {
        let table = self.explorer.graph.table;
        let found = self
            .mutants
            .iter()
            .filter_map(|(slot, it)| Some((*slot, it.catch.clone().or(it.hang.clone())?)));
        let mut open: BTreeMap<Slot, Expr> = found.collect();
        let caught = Vec::from_iter(open.keys().copied());
        let mut pins = Vec::new();
        while !open.is_empty() {
            // Mutants that stand close together tend to be caught together.
            let chosen =
                Vec::from_iter(
                    open.keys()
                        .copied()
                        .step_by(if open.len() > 24 { 3 } else { 1 }),
                );
            let mut finds = Vec::from_iter(
                chosen
                    .iter()
                    .filter_map(|it| open.remove(it))
                    .map(|it| vec![it]),
            );
            self.shrink(&chosen, &mut finds)?;
            let mut cases = self.strengthened(finds.concat())?;
            cases.retain(|it| it.size() <= MAX_SIZE_OF_PIN);
            cases.sort();
            cases.dedup();
            let new = self.pins(&cases, &caught)?;
            open.retain(|slot, _| !new.iter().any(|it| it.catches.contains(slot)));
            pins.extend(new);
        }
        let mut pins = self.independent(pins)?;
        pins.sort_by_cached_key(|it| {
            (
                table.functions[self.explorer.without_view(&it.case).function].item,
                it.case.cost(table),
            )
        });
        Ok(pins)
    }

    /// Those of `pins` that keep their results after the others. Their tests will share a process.
    fn independent(&self, pins: Vec<Pin>) -> Result<Vec<Pin>> {
        let mut is_independent = vec![true; pins.len()];
        let forward = Vec::from_iter(0..pins.len());
        for order in [forward.iter().rev().copied().collect(), forward] {
            let cases = Vec::from_iter(order.iter().map(|&at| pins[at].case.clone()));
            for (at, record) in order.into_iter().zip(self.runner.run_unrestricted(&cases)?) {
                is_independent[at] &= !differs(&pins[at].value, &record);
            }
        }
        Ok(Vec::from_iter(
            pins.into_iter()
                .zip(is_independent)
                .filter(|it| it.1)
                .map(|it| it.0),
        ))
    }

    /// Each of `finds` must go on catching its mutant.
    fn shrink(&mut self, mutants: &[Slot], finds: &mut [Vec<Expr>]) -> Result<()> {
        self.runner.watched = mutants.to_vec();
        search::shrink(self.explorer.graph, finds, Root::AnyView, |candidates| {
            let cases = Vec::from_iter(candidates.iter().map(|it| it.1[0].clone()));
            let records = self.runner.run(&cases)?;
            let pairs = candidates
                .iter()
                .enumerate()
                .map(|(at, (find, _))| (at, mutants[*find]));
            let catches = self.catches(&cases, &records, pairs)?;
            Ok((0..cases.len())
                .map(|at| catches.contains(&(at, mutants[candidates[at].0])))
                .collect())
        })
    }

    /// `cases`, where each that only says that there is a value says which, if a short test can.
    fn strengthened(&self, mut cases: Vec<Expr>) -> Result<Vec<Expr>> {
        let stronger = Vec::from_iter(cases.iter().enumerate().flat_map(|(at, case)| {
            stronger_views(self.explorer.graph, case)
                .into_iter()
                .map(move |it| (at, it))
        }));
        let records = self
            .runner
            .run_unrestricted(&Vec::from_iter(stronger.iter().map(|it| it.1.clone())))?;
        // The best view of a case comes first, and so is put in last.
        for ((at, case), record) in stronger.into_iter().zip(&records).rev() {
            let plain = self.explorer.graph.table.plain_result(case.function);
            let result = plain.zip(self.pinned_value(&case, record));
            if result.is_some_and(|(plain, value)| plain.cost(value) <= MAX_STRONGER_RESULT_COST) {
                cases[at] = case;
            }
        }
        Ok(cases)
    }

    /// Those of `cases` whose results are always the same, each with all that it catches of `mutants`.
    fn pins(&mut self, cases: &[Expr], mutants: &[Slot]) -> Result<Vec<Pin>> {
        self.runner.watched = mutants.to_vec();
        let repeated = self
            .runner
            .run_unrestricted(&vec![cases; REPEATS].concat())?;
        let records = &repeated[..cases.len()];
        let steady = (0..cases.len()).filter(|&at| {
            repeated
                .iter()
                .skip(at)
                .step_by(cases.len())
                .all(|it| it.ending == records[at].ending)
        });
        let steady = Vec::from_iter(steady);
        let catches = self.catches(
            cases,
            records,
            steady
                .iter()
                .flat_map(|&at| mutants.iter().map(move |&it| (at, it))),
        )?;
        let pin = |at: usize| {
            let own = catches
                .range((at, Slot(0))..(at + 1, Slot(0)))
                .map(|it| it.1);
            Some(Pin {
                case: cases[at].clone(),
                value: self.pinned_value(&cases[at], &records[at])?.clone(),
                catches: own.collect(),
            })
        };
        Ok(steady.into_iter().filter_map(pin).collect())
    }

    /// Those of the `pairs` of a case's position and a mutant in which the mutant gives another result
    /// than the original has in `records`.
    fn catches(
        &self,
        cases: &[Expr],
        records: &[Record],
        pairs: impl Iterator<Item = (usize, Slot)>,
    ) -> Result<BTreeSet<(usize, Slot)>> {
        let infected = Vec::from_iter(records.iter().map(levels));
        let mut by_mutant: BTreeMap<Slot, Vec<(usize, &Value)>> = BTreeMap::new();
        for (at, slot) in
            pairs.filter(|(at, slot)| infected[*at].get(slot) > Some(&InfectionLevel::Reached))
        {
            let may_pin =
                self.mutants[&slot].writes_debug_text || !self.shows_debug_text(&cases[at]);
            if let Some(value) = self
                .pinned_value(&cases[at], &records[at])
                .filter(|_| may_pin)
            {
                by_mutant.entry(slot).or_default().push((at, value));
            }
        }
        let jobs = Vec::from_iter(
            by_mutant
                .iter()
                .map(|(slot, tried)| (*slot, Vec::from_iter(tried.iter().map(|it| &cases[it.0])))),
        );
        let mut catches = BTreeSet::new();
        for ((slot, tried), records) in by_mutant.iter().zip(self.runner.run_mutants(&jobs)?) {
            let is_wanted = |record: &Record| {
                !matches!(record.ending, Ending::Hang(_)) || self.mutants[slot].catch.is_none()
            };
            let caught = tried
                .iter()
                .zip(records)
                .filter(|((_, value), record)| differs(value, record) && is_wanted(record));
            catches.extend(caught.map(|((at, _), _)| (*at, *slot)));
        }
        Ok(catches)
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

/// For a case that ends in `is_ok` or `is_some`, those that show the whole value, the simplest first.
fn stronger_views(graph: &Graph<'_>, case: &Expr) -> Vec<Expr> {
    let function = |expr: &Expr| &graph.table.functions[expr.function];
    if !["$0.is_ok()", "$0.is_some()"].contains(&&*function(case).code) {
        return Vec::new();
    }
    let result = &case.arguments[0];
    let shows_all = |viewed: &Expr| {
        let mut steps = std::iter::successors(Some(viewed), |it| it.arguments.first())
            .take_while(|it| *it != result);
        steps.all(|step| match function(step) {
            Function {
                kind: Kind::Observe,
                code,
                ..
            } => code.starts_with("matches!") || code == "$0.to_string()",
            Function {
                kind: Kind::Unwrap,
                code,
                ..
            } => ["$0?", "$0.ok()?", "$0.as_ref()?"].contains(&&**code),
            other => other.kind == Kind::Borrow,
        })
    };
    let mut views = Vec::from_iter(graph.viewed(result).filter(shows_all));
    views.sort_by_key(|it| (!function(it).code.starts_with("matches!"), it.size()));
    views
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
