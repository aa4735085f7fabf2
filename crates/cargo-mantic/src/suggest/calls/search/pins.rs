//! From the cases that catch mutants to the short and steady ones that a test can state.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use mantic_calls::{Ending, Record, Value};
use mantic_runtime::table::InfectionLevel;

use super::{Search, differs, levels};
use crate::model::Slot;
use crate::search::{self, Expr, Function, Graph, Kind, Root};

/// How often a result must repeat. The order of a hash table can, a few times, by chance.
const REPEATS: usize = 16;
/// That of a few words.
const MAX_STRONGER_RESULT_COST: usize = 300;
const MAX_SIZE_OF_PIN: usize = 28;

/// A case with the original's result, and the mutants that give another.
#[derive(Debug)]
pub(in crate::suggest::calls) struct Pin {
    pub case: Expr,
    pub value: Value,
    pub catches: BTreeSet<Slot>,
}

impl Search<'_> {
    /// Shrinks a case for one mutant after another, and finds all the mutants that each catches.
    pub(in crate::suggest::calls) fn simplest_pins(&mut self) -> Result<Vec<Pin>> {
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
}

/// For a case that ends in `is_ok` or `is_some`, those that show the whole value, the simplest first.
fn stronger_views(graph: &Graph<'_>, case: &Expr) -> Vec<Expr> {
    let function = |expr: &Expr| &graph.table.functions[expr.function];
    if !["$0.is_ok()", "$0.is_some()"].contains(&&*function(case).code) {
        return Vec::new();
    }
    let result = &case.arguments[0];
    let shows_all = |viewed: &Expr| {
        let mut steps = viewed.spine().take_while(|it| *it != result);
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
