//! The cases that have panicked, hung or crashed, and which of them look like bugs.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use mantic_calls::{Ending, Value};

use super::expr::Expr;
use super::failed_call::{FailedCall, Failure};
use super::graph::Graph;
use super::runner::Runner;
use super::shrink::{Root, shrink};
use super::table::{CallTable, FunctionIdx, Item, Kind};
use crate::api::Ty;
use crate::harness::Subject;

const MAX_SHRUNK: usize = 60;
/// Each costs seconds to confirm.
const MAX_HANGS: usize = 2;
const STEPS_OF_A_SURE_HANG: u64 = 300_000_000;

/// Their functions should take any value.
const TOTAL_TRAITS: [&str; 10] = [
    "Clone",
    "Debug",
    "Default",
    "Display",
    "FromStr",
    "Hash",
    "Ord",
    "PartialEq",
    "PartialOrd",
    "TryFrom",
];
const TOTAL_PREFIXES: [&str; 5] = [
    "checked_",
    "try_",
    "saturating_",
    "wrapping_",
    "overflowing_",
];
/// A function with one of these in its name leaves it to the caller to pass valid values.
const TRUSTING: [&str; 4] = ["unchecked", "raw", "assume", "unwrap"];

#[derive(Debug)]
pub(crate) struct Panics<'a> {
    table: &'a CallTable,
    /// By function: its calls with everyday inputs.
    calls: Vec<usize>,
    sites: BTreeMap<Site, Failures>,
}

/// A failure that looks like a bug.
#[derive(Debug)]
pub(crate) struct SuspectCall {
    /// What stays the same when the code moves.
    pub cause: String,
    pub text: String,
    pub tier: u8,
    pub case: Expr,
}

/// One way in which one function fails.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Site {
    function: FunctionIdx,
    failure: Failure,
}

#[derive(Debug)]
struct Failures {
    /// How many had everyday inputs.
    count: usize,
    simplest: Expr,
    rank: Rank,
    message: String,
}

/// How well a case shows a failure. Less is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_ambiguous: bool,
    /// Whether it has other than everyday inputs.
    is_extreme: bool,
    cost: usize,
}

impl Site {
    fn of(ending: &Ending) -> Option<Site> {
        let failure = match ending {
            Ending::Value(_) | Ending::Rejected(_) => return None,
            Ending::Panic(_, message, place) => {
                let words = message
                    .split(|it: char| !it.is_ascii_alphabetic())
                    .filter(|it| !it.is_empty());
                Failure::Panic(place.clone(), Vec::from_iter(words.take(4)).join(" "))
            }
            Ending::Crash(_) => Failure::Crash,
            Ending::Hang(_) => Failure::Hang,
            Ending::OutOfMemory(_) => Failure::OutOfMemory,
        };
        Some(Site {
            function: ending.function()?,
            failure,
        })
    }
}

impl<'a> Panics<'a> {
    pub(crate) fn new(table: &'a CallTable) -> Panics<'a> {
        Panics {
            table,
            calls: vec![0; table.functions.len()],
            sites: BTreeMap::new(),
        }
    }

    pub(crate) fn note(&mut self, case: &Expr, ending: &Ending) {
        let is_everyday = case.is_everyday(self.table);
        let Some(site) = Site::of(ending) else {
            if is_everyday && matches!(ending, Ending::Value(_)) {
                case.nodes()
                    .iter()
                    .for_each(|it| self.calls[it.function] += 1);
            }
            return;
        };
        self.calls[site.function] += usize::from(is_everyday);
        let nodes = case.nodes();
        let calls = Vec::from_iter(nodes.iter().filter(|it| it.function == site.function));
        // Of several calls of the function, it is not known which has failed.
        let call = if let [only] = calls[..] { only } else { case };
        let rank = Rank {
            is_ambiguous: calls.len() > 1,
            is_extreme: !call.is_everyday(self.table),
            cost: call.cost(self.table),
        };
        let known = self.sites.entry(site).or_insert_with(|| Failures {
            count: 0,
            simplest: call.clone(),
            rank,
            message: message_of(ending),
        });
        known.count += usize::from(is_everyday);
        if rank < known.rank {
            (known.simplest, known.rank) = (call.clone(), rank);
        }
    }

    /// One suspect for each place at which a failure looks like a bug.
    pub(crate) fn suspects(
        self,
        graph: &Graph<'_>,
        runner: &mut Runner<'_>,
        subject: &Subject<'_>,
    ) -> Result<Vec<SuspectCall>> {
        let table = self.table;
        for (site, failures) in &self.sites {
            tracing::debug!(
                "{:?} in `{}`",
                site.failure,
                super::Printer::text(table, &failures.simplest)
            );
        }
        let mut sites = self.worth_shrinking();
        let mut finds = Vec::from_iter(sites.iter().map(|it| vec![it.1.simplest.clone()]));
        shrink(graph, &mut finds, Root::AnyPart, |candidates| {
            // A hang or a crash costs a process, so only its function's own call is tried.
            let is_cheap = |(find, case): &(usize, Vec<Expr>)| {
                matches!(sites[*find].0.failure, Failure::Panic(..))
                    || case[0].size() < sites[*find].1.simplest.size()
            };
            let tried = Vec::from_iter(
                candidates
                    .iter()
                    .filter(|it| is_cheap(it))
                    .map(|it| it.1[0].clone()),
            );
            let mut records = runner.run(&tried)?.into_iter();
            let holds = |candidate: &(usize, Vec<Expr>)| {
                let (site, failures) = sites[candidate.0];
                let record = is_cheap(candidate).then(|| records.next()).flatten();
                record.is_some_and(|it| Site::of(&it.ending).as_ref() == Some(site))
                    && (failures.rank.is_extreme || candidate.1[0].is_everyday(table))
            };
            Ok(candidates.iter().map(holds).collect())
        })?;
        let usual_steps = std::mem::replace(&mut runner.max_steps, STEPS_OF_A_SURE_HANG);
        let cases = finds.concat();
        let records = runner.run_unrestricted(&cases)?;
        runner.max_steps = usual_steps;

        let mut judged = Vec::new();
        for (((site, failures), case), record) in sites.drain(..).zip(&cases).zip(records) {
            let message = message_of(&record.ending);
            if Site::of(&record.ending).as_ref() == Some(site)
                && let Some(tier) = self
                    .call(site, failures, case, &message)
                    .and_then(|it| it.tier())
            {
                judged.push((tier, case.cost(table), site, case, message));
            }
        }
        judged.sort_by_key(|it| (it.0, !matches!(it.2.failure, Failure::Panic(..)), it.1));
        let (mut causes, mut suspects) = (BTreeSet::new(), Vec::new());
        for (tier, _, site, case, message) in judged {
            let Some(item) = blamed_item(table, case) else {
                continue;
            };
            let (text, place) = describe(&item.name, &site.failure, &message, subject);
            let kind = if let Failure::Panic(_, kind) = &site.failure {
                kind
            } else {
                &text
            };
            // One check in shared code fails for many functions, and one function at many like checks.
            let own_place = place.clone().filter(|it| !it.starts_with("std's"));
            let keys = [
                own_place.or(place.clone().filter(|_| kind.contains("byte index"))),
                Some(item.method.clone()),
            ];
            let keys = Vec::from_iter(keys.into_iter().flatten());
            let is_new = keys.iter().all(|it| !causes.contains(it));
            causes.extend(keys);
            if is_new {
                let file = place
                    .as_deref()
                    .and_then(|it| it.split(':').next())
                    .unwrap_or_default();
                let cause = format!("{} {kind} {file}", item.name);
                suspects.push(SuspectCall {
                    cause,
                    text,
                    tier,
                    case: case.clone(),
                });
            }
        }
        Ok(suspects)
    }

    /// The sites that could be bugs if their cases were simple, at most two for each place.
    fn worth_shrinking(&self) -> Vec<(&Site, &Failures)> {
        let mut sites = Vec::from_iter(self.sites.iter().filter_map(|(site, failures)| {
            let call = self.call(site, failures, &failures.simplest, &failures.message)?;
            let is_panic = matches!(site.failure, Failure::Panic(..));
            let at_best = FailedCall {
                is_everyday: call.is_everyday || is_panic,
                is_direct: true,
                is_trusted: false,
                ..call
            };
            Some((at_best.tier()?, site, failures))
        }));
        sites.sort_by_key(|(tier, _, failures)| (*tier, failures.rank));
        let mut counts: BTreeMap<&Failure, usize> = BTreeMap::new();
        sites.retain(|(_, site, _)| {
            let count = counts.entry(&site.failure).or_default();
            *count += 1;
            *count <= if matches!(&site.failure, Failure::Panic(place, _) if place.contains("/library/")) { 6 } else { MAX_HANGS }
        });
        sites
            .into_iter()
            .take(MAX_SHRUNK)
            .map(|(_, site, failures)| (site, failures))
            .collect()
    }

    /// `None` if the failure is not the crate's.
    fn call<'c>(
        &'c self,
        site: &'c Site,
        failures: &Failures,
        case: &'c Expr,
        message: &'c str,
    ) -> Option<FailedCall<'c>> {
        let table = self.table;
        let item = blamed_item(table, case).filter(|it| it.is_target)?;
        let function = &table.functions[case.function];
        let inputs = || function.inputs.iter().map(|&it| &table.types[it]);
        let result = &table.types[function.output].ty;
        let offers_error = result.is_result()
            || result.success().is_some() && !inputs().any(|it| matches!(it.ty, Ty::RefMut(_)));
        let is_trusting = |expr: &Expr| match table.item_of(expr.function) {
            Some(item) => item.method.split('_').any(|it| TRUSTING.contains(&it)),
            // Public fields can be given values that no function of the crate would make.
            None => {
                table.functions[expr.function].kind == Kind::Build
                    && table.types[expr.ty(table)].ty.local().is_some()
                    && expr.arguments.iter().any(|it| it.literal.is_some())
            }
        };
        let has_only_extreme_text = !case.any(&|it| {
            it.arguments.is_empty()
                && !matches!(it.literal, Some(Value::Text(_)))
                && !it.is_everyday(table)
        });
        Some(FailedCall {
            item,
            failure: &site.failure,
            message,
            rate: failures.count as f64 / self.calls[site.function].max(1) as f64,
            is_everyday: case.is_everyday(table),
            is_direct: case
                .nodes()
                .iter()
                .filter(|it| table.item_of(it.function).is_some())
                .count()
                <= 2,
            has_only_extreme_text,
            is_trusted: case.any(&is_trusting),
            promises: item
                .of_trait
                .as_ref()
                .is_some_and(|it| TOTAL_TRAITS.contains(&it.as_str()))
                || TOTAL_PREFIXES.iter().any(|it| item.method.starts_with(it)),
            offers_error,
            takes_position: inputs().any(|it| {
                it.ty.any(&|part| part.is_primitive(&["usize", "isize"]))
                    && it.ty.peeled().local().is_none()
                    || matches!(&it.ty, Ty::RefMut(inner) if matches!(**inner, Ty::Slice(_)))
            }) || matches!(function.kind, Kind::Change(at) if table.types[function.inputs[at]].plain.is_some())
                || matches!(&*item.method, "index" | "index_mut"),
            takes_number: inputs().any(|it| {
                it.plain
                    .as_ref()
                    .is_some_and(|it| !it.is_text() && !it.is_bytes())
            }),
        })
    }
}

fn message_of(ending: &Ending) -> String {
    match ending {
        Ending::Panic(_, message, _) => message.clone(),
        _ => String::new(),
    }
}

/// The item that `case` calls last. Collecting an iterator runs the code of the call that made it.
fn blamed_item<'a>(table: &'a CallTable, case: &Expr) -> Option<&'a Item> {
    let is_lazy = matches!(
        table.functions[case.function].kind,
        Kind::Observe | Kind::Format | Kind::Unwrap | Kind::Borrow
    );
    table
        .item_of(case.function)
        .or_else(|| blamed_item(table, case.arguments.first().filter(|_| is_lazy)?))
}

/// A sentence about the failure, and its place in words if it has one.
fn describe(
    name: &str,
    failure: &Failure,
    message: &str,
    subject: &Subject<'_>,
) -> (String, Option<String>) {
    match failure {
        Failure::Panic(place, _) => {
            let place = subject.describe_place(place);
            let at = place
                .as_ref()
                .map(|it| format!(" (in {it})"))
                .unwrap_or_default();
            (format!("`{name}` panics: {message}{at}"), place)
        }
        Failure::Crash => (format!("`{name}` aborts the process"), None),
        Failure::Hang => (format!("`{name}` does not return"), None),
        Failure::OutOfMemory => (format!("`{name}` exhausts memory"), None),
    }
}
