//! The cases on which two versions disagree, made simple and grouped by cause.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use mantic_calls::{Ending, Record, Value};

use crate::discover::findings::Candidate;
use crate::discover::functions::test_body;
use crate::search::{
    self, CallTable, Expr, FunctionIdx, Graph, Plain, Printer, Root, Runner, are_close,
};

const MAX_SHRUNK: usize = 60;
const CASES_OF_A_KIND: usize = 2;
/// How often a difference must repeat. The order of a hash table can, a few times, by chance.
const REPEATS: usize = 8;
/// A hang counts only where the other version is this quick, since slower code is no other behaviour.
const QUICK_STEPS: u64 = 10_000;
const MAX_RESULT_CHARS: usize = 80;
const MAX_OTHER_NAMES: usize = 5;

#[derive(Debug)]
pub(super) struct Versions<'a> {
    pub earlier: Runner<'a>,
    pub present: Runner<'a>,
}

#[derive(Debug)]
pub(super) struct Differences<'a> {
    graph: &'a Graph<'a>,
    /// The simplest cases, with their costs.
    found: BTreeMap<Signature, BTreeSet<(usize, Expr)>>,
    /// By function: the least cost of a call whose result only one version can unwrap.
    simplest_wrapped: BTreeMap<FunctionIdx, usize>,
}

/// What each version does with a case, and the items that the case calls last and first.
type Signature = ([Behaviour; 2], [Option<usize>; 2]);

/// What one version does with a case. Shrinking keeps this, so as not to slip to another cause.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Behaviour {
    Accepts,
    Rejects,
    /// At this place.
    Panics(String),
    Fails,
}

/// A difference, and the other functions in which it shows.
struct Cause<'a> {
    case: &'a Expr,
    records: [Record; 2],
    behaviours: [Behaviour; 2],
    items: BTreeSet<usize>,
}

impl Versions<'_> {
    /// The records of each case, the earlier version's first.
    pub(super) fn run(&mut self, cases: &[Expr]) -> Result<Vec<[Record; 2]>> {
        let pairs = self
            .earlier
            .run(cases)?
            .into_iter()
            .zip(self.present.run(cases)?);
        Ok(pairs.map(|(earlier, present)| [earlier, present]).collect())
    }

    fn run_unrestricted(&self, cases: &[Expr]) -> Result<Vec<[Record; 2]>> {
        let pairs = self
            .earlier
            .run_unrestricted(cases)?
            .into_iter()
            .zip(self.present.run_unrestricted(cases)?);
        Ok(pairs.map(|(earlier, present)| [earlier, present]).collect())
    }
}

impl<'a> Differences<'a> {
    pub(super) fn new(graph: &'a Graph<'a>) -> Differences<'a> {
        Differences {
            graph,
            found: BTreeMap::new(),
            simplest_wrapped: BTreeMap::new(),
        }
    }

    /// Returns the cases that would show more plainly what `case` has shown.
    pub(super) fn note(&mut self, case: &Expr, records: &[Record; 2]) -> Vec<Expr> {
        let (graph, table) = (self.graph, self.graph.table);
        if let Some(behaviours) = difference(table, case, records) {
            let cases = self
                .found
                .entry((behaviours, ends(table, case)))
                .or_default();
            cases.insert((case.cost(table), case.clone()));
            if cases.len() > CASES_OF_A_KIND {
                cases.pop_last();
            }
        }
        // Where only one version has a value to unwrap, a test should ask whether it has one.
        let rejections = records
            .iter()
            .filter(|it| it.steps > 0 && records[0].ending != records[1].ending);
        let unwraps = Vec::from_iter(
            rejections
                .filter(|it| matches!(it.ending, Ending::Rejected(_)))
                .filter_map(|it| it.ending.function()),
        );
        let wrapped = case
            .nodes()
            .into_iter()
            .filter(|it| unwraps.contains(&it.function))
            .filter_map(|it| it.arguments.first());
        let is_simplest = |expr: &&Expr| {
            let known = self
                .simplest_wrapped
                .entry(expr.function)
                .or_insert(usize::MAX);
            *known = expr.cost(table).min(*known);
            expr.cost(table) < 2 * *known
        };
        wrapped
            .filter(is_simplest)
            .flat_map(|it| graph.viewed(it).take(2))
            .collect()
    }

    /// One candidate for each cause, with the attributes of its test. `base` names the other version.
    pub(super) fn by_cause(
        self,
        versions: &mut Versions<'_>,
        base: &str,
    ) -> Result<Vec<(Candidate, &'static str)>> {
        let table = self.graph.table;
        let (behaviours, cases) = self.steady_sample(versions)?;
        let mut finds = Vec::from_iter(cases.into_iter().map(|it| vec![it]));
        search::shrink(self.graph, &mut finds, Root::AnyView, |candidates| {
            let cases = Vec::from_iter(candidates.iter().map(|it| it.1[0].clone()));
            let tried = candidates.iter().zip(versions.run(&cases)?);
            Ok(tried
                .map(|((find, case), records)| {
                    difference(table, &case[0], &records).as_ref() == Some(&behaviours[*find])
                })
                .collect())
        })?;
        let mut cases = finds.concat();
        cases.sort_by_cached_key(|it| (it.cost(table), it.clone()));
        cases.dedup();

        let mut causes: Vec<Cause<'_>> = Vec::new();
        for (case, records) in cases.iter().zip(steady(versions, &cases)?) {
            let Some((behaviours, records)) =
                records.and_then(|it| Some((difference(table, case, &it)?, it)))
            else {
                continue;
            };
            let [last, _] = ends(table, case);
            let inner = self.inner_differences(versions, case)?;
            let is_inside = |cause: &Cause<'_>| inner.contains(&ends(table, cause.case)[1]);
            match causes
                .iter_mut()
                .find(|it| it.explains(table, case, &behaviours) || is_inside(it))
            {
                Some(cause) => cause.items.extend(last),
                None => causes.push(Cause {
                    case,
                    records,
                    behaviours,
                    items: BTreeSet::from_iter(last),
                }),
            }
        }
        Ok(causes.iter().map(|it| it.candidate(table, base)).collect())
    }

    /// The first items of the calls inside `case` on whose results the versions already differ.
    fn inner_differences(
        &self,
        versions: &mut Versions<'_>,
        case: &Expr,
    ) -> Result<Vec<Option<usize>>> {
        let table = self.graph.table;
        let calls = case
            .nodes()
            .into_iter()
            .filter(|it| table.functions[it.function].item.is_some());
        let views = Vec::from_iter(calls.skip(1).flat_map(|it| self.graph.viewed(it)));
        let differing = views
            .iter()
            .zip(versions.run(&views)?)
            .filter(|(view, records)| difference(table, view, records).is_some());
        Ok(differing.map(|(view, _)| ends(table, view)[1]).collect())
    }

    /// The simplest cases that differ every time, with some of each kind.
    fn steady_sample(&self, versions: &Versions<'_>) -> Result<(Vec<[Behaviour; 2]>, Vec<Expr>)> {
        let mut turns: BTreeMap<(&[Behaviour; 2], Option<usize>), usize> = BTreeMap::new();
        let mut all = Vec::from_iter(
            self.found
                .iter()
                .flat_map(|(key, cases)| cases.iter().map(move |it| (it, key))),
        );
        all.sort();
        let mut ranked =
            Vec::from_iter(all.into_iter().map(|((_, case), (behaviours, [last, _]))| {
                let turn = turns.entry((behaviours, *last)).or_default();
                *turn += 1;
                (*turn, behaviours, case)
            }));
        ranked.sort_by_key(|it| it.0);
        ranked.truncate(5 * MAX_SHRUNK);
        let cases = Vec::from_iter(ranked.iter().map(|it| it.2.clone()));
        let steady = ranked
            .into_iter()
            .zip(steady(versions, &cases)?)
            .filter(|it| it.1.is_some());
        Ok(steady
            .take(MAX_SHRUNK)
            .map(|((_, behaviours, case), _)| (behaviours.clone(), case.clone()))
            .unzip())
    }
}

impl Cause<'_> {
    /// Whether `case`, which is no simpler than this cause's own, seems to show the same.
    fn explains(&self, table: &CallTable, case: &Expr, behaviours: &[Behaviour; 2]) -> bool {
        let ([last, first], [own_last, own_first]) = (ends(table, case), ends(table, self.case));
        let method = |item: Option<usize>| item.map(|it| &table.items[it].method);
        let has_same_panic = behaviours
            .iter()
            .any(|it| matches!(it, Behaviour::Panics(place) if !place.contains("/library/")));
        let own_call = self
            .case
            .nodes()
            .into_iter()
            .find(|it| table.functions[it.function].item.is_some());
        let has_same_input = case.literals() == self.case.literals()
            && (first == own_first || !case.literals().is_empty());
        own_call.is_some_and(|call| case.any(&|it| it == call))
            || *behaviours == self.behaviours
                && (has_same_panic
                    || has_same_input
                    || method(last) == method(own_last) && method(first) == method(own_first))
    }

    fn candidate(&self, table: &CallTable, base: &str) -> (Candidate, &'static str) {
        let (call, [last, _]) = (Printer::text(table, self.case), ends(table, self.case));
        let plain = table.plain_result(self.case.function);
        let [before, now] = self
            .records
            .each_ref()
            .map(|it| describe(plain, &it.ending));
        let others = self
            .items
            .iter()
            .filter(|&&it| Some(it) != last)
            .take(MAX_OTHER_NAMES);
        let others = Vec::from_iter(others.map(|&it| format!("`{}`", table.items[it].name)));
        let also = if others.is_empty() {
            String::new()
        } else {
            format!("; it also shows in {}", others.join(", "))
        };
        let (body, attributes) = match &self.records[0].ending {
            Ending::Value(value) => (test_body(table, |it| it.assert_value(self.case, value)), ""),
            _ => (
                test_body(table, |it| it.evaluate(self.case)),
                "#[should_panic]\n",
            ),
        };
        // An accepted id must not hide a later change of the same function.
        let cause = format!("{call} {before} {now}");
        (
            Candidate {
                cause,
                text: format!("`{call}` {before} in {base}, and now {now}{also}"),
                tier: 1,
                body,
            },
            attributes,
        )
    }
}

/// How the two versions behave, if they differ in what a test can pin.
fn difference(
    table: &CallTable,
    case: &Expr,
    [earlier, present]: &[Record; 2],
) -> Option<[Behaviour; 2]> {
    let behaviour = |record: &Record| {
        let function = &table.functions[case.function];
        let asks = function.code.ends_with(".is_ok()") || function.code.ends_with(".is_some()");
        match &record.ending {
            Ending::Value(Value::Int(0)) if asks => Some(Behaviour::Rejects),
            Ending::Value(Value::List(items))
                if items.is_empty()
                    && matches!(table.plain_result(case.function), Some(Plain::Option(_))) =>
            {
                Some(Behaviour::Rejects)
            }
            Ending::Value(_) => Some(Behaviour::Accepts),
            Ending::Rejected(_) => None,
            Ending::Panic(_, _, place) => Some(Behaviour::Panics(place.clone())),
            _ => Some(Behaviour::Fails),
        }
    };
    let differs = match (&earlier.ending, &present.ending) {
        (Ending::Value(before), Ending::Value(now)) => !are_close(before, now),
        (Ending::Panic(..), Ending::Panic(..)) => false,
        // No test passes on a version that hangs or crashes.
        (before, _) if before.is_fatal() => false,
        (_, now) if now.is_fatal() => earlier.steps < QUICK_STEPS,
        _ => true,
    };
    differs.then(|| Some([behaviour(earlier)?, behaviour(present)?]))?
}

/// The items that `case` calls last and first.
fn ends(table: &CallTable, case: &Expr) -> [Option<usize>; 2] {
    let spine = std::iter::successors(Some(case), |it| it.arguments.first());
    let items = Vec::from_iter(spine.filter_map(|it| table.functions[it.function].item));
    [items.first().copied(), items.last().copied()]
}

/// The records of each case, if each version gives the same every time.
fn steady(versions: &Versions<'_>, cases: &[Expr]) -> Result<Vec<Option<[Record; 2]>>> {
    let mut known = Vec::from_iter(versions.run_unrestricted(cases)?.into_iter().map(Some));
    for _ in 1..REPEATS {
        // Repeating a hang would cost much, and show little.
        let is_open = |at: &usize| {
            known[*at]
                .as_ref()
                .is_some_and(|it| !it[1].ending.is_fatal())
        };
        let open = Vec::from_iter((0..cases.len()).filter(is_open));
        let again =
            versions.run_unrestricted(&Vec::from_iter(open.iter().map(|&it| cases[it].clone())))?;
        for (at, again) in open.into_iter().zip(again) {
            known[at].take_if(|known| known.iter().zip(&again).any(|(a, b)| a.ending != b.ending));
        }
    }
    Ok(known)
}

/// What follows a call in a sentence.
fn describe(plain: Option<&Plain>, ending: &Ending) -> String {
    let cut = |text: String| match text.char_indices().nth(MAX_RESULT_CHARS) {
        Some((at, _)) => format!("{}..", &text[..at]),
        None => text,
    };
    match (ending, plain) {
        (Ending::Value(value), Some(plain)) if *plain != Plain::Tuple(Vec::new()) => {
            format!("gives `{}`", cut(plain.peeled().expected_code(value)))
        }
        (Ending::Value(_), _) => "returns".to_owned(),
        (Ending::Rejected(_), _) => "fails to unwrap".to_owned(),
        (Ending::Panic(_, message, _), _) => format!("panics ({})", cut(message.clone())),
        (Ending::Hang(_), _) => "does not return".to_owned(),
        (Ending::OutOfMemory(_), _) => "exhausts memory".to_owned(),
        (Ending::Crash(_), _) => "aborts the process".to_owned(),
    }
}
