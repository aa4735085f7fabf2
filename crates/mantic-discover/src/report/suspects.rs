//! Turns leads into suspects: shrinks each, and keeps one for each cause.

use std::time::Duration;

use super::anomalies::{self, Anomaly, GUESS_PENALTY, Symptom};
use super::causes::{cause, common_constructor, faulty_op, kind, place_in_crate};
use super::code::TermPrinter;
use super::replay::{replay, shrunk};
use super::script;
use crate::executor::CallExecutor;
use crate::mine::candidates::OperationLaws;
use crate::mine::evaluate::Evaluator;
use crate::mine::law::CheckResult;
use crate::names;
use crate::watchdog;
use mantic_core::engine::value::Call;

const MAX_SUSPECTS: usize = 20;
/// The most near-laws that no name suggests.
const MAX_GUESSES: usize = 2;
const TIME_FOR_ALL: Duration = Duration::from_millis(1500);
/// A failure that depends on a random hasher would give a test that fails only at times.
const CONFIRMATIONS: usize = 8;

pub(crate) struct Suspect {
    /// The same in each run that finds it.
    pub(super) cause: String,
    /// The method that fails, or the kind of law if it spans methods.
    pub(super) method: &'static str,
    /// Where it panics, if it does.
    pub(super) place: Option<String>,
    pub(super) text: String,
    pub(super) tier: u8,
    pub(super) penalty: f64,
    pub(super) body: String,
    /// The operation that left a bad object, if that is the fault.
    pub(crate) faulty_op: Option<usize>,
}

/// Adds the suspects that have new causes, and forgets the examples that it has looked at.
pub(crate) fn find(
    executor: &CallExecutor,
    evaluator: &mut Evaluator<'_>,
    targets: &mut [OperationLaws],
    suspects: &mut Vec<Suspect>,
) {
    evaluator.records = false;
    examine_all(executor, evaluator, targets, suspects);
    evaluator.records = true;
    for tally in targets
        .iter_mut()
        .flat_map(|it| &mut it.laws)
        .flat_map(|it| &mut it.tallies)
    {
        (tally.failures, tally.reorderings) = Default::default();
    }
}

fn examine_all(
    executor: &CallExecutor,
    evaluator: &mut Evaluator<'_>,
    targets: &[OperationLaws],
    suspects: &mut Vec<Suspect>,
) {
    let anomalies = anomalies::all(executor, evaluator.terms, targets);
    let end = watchdog::cpu_time() + TIME_FOR_ALL;
    for anomaly in &anomalies {
        if watchdog::cpu_time() > end
            || suspects
                .iter()
                .filter(|it| it.penalty <= anomaly.penalty)
                .count()
                >= MAX_SUSPECTS
        {
            break;
        }
        if anomaly.penalty >= GUESS_PENALTY
            && suspects
                .iter()
                .filter(|it| it.penalty >= GUESS_PENALTY)
                .count()
                == MAX_GUESSES
        {
            continue;
        }
        let (method, most) = kind(executor, evaluator.terms, anomaly);
        let own = suspects
            .iter()
            .filter(|it| it.method == method && it.penalty <= anomaly.penalty);
        if own.count() >= most {
            continue;
        }
        let place = place_in_crate(anomaly);
        if place.is_some() && suspects.iter().any(|old| old.place == place) {
            continue;
        }
        // One frequent bug must not hide another that breaks the same law.
        for calls in &anomaly.examples {
            let Some(new) = examine(executor, evaluator, anomaly, calls) else {
                continue;
            };
            if !suspects.iter().any(|old| old.cause == new.cause) {
                suspects.push(new);
                break;
            }
            if new.faulty_op.is_none() {
                break;
            }
        }
    }
    suspects.sort_by(|a, b| a.tier.cmp(&b.tier).then(a.penalty.total_cmp(&b.penalty)));
}

fn examine(
    executor: &CallExecutor,
    evaluator: &mut Evaluator<'_>,
    anomaly: &Anomaly<'_>,
    calls: &[Call],
) -> Option<Suspect> {
    let calls = shrunk(executor, evaluator, anomaly, calls)?;
    for _ in 0..CONFIRMATIONS {
        replay(executor, evaluator, anomaly, &calls)?;
    }
    let spec = executor.spec(anomaly.operation);
    let proven = faulty_op(executor, evaluator, anomaly, &calls);
    let faulty_op = proven.or_else(|| common_constructor(executor, anomaly));
    let after = proven.map_or(String::new(), |it| {
        format!(", after `{}`", executor.spec(it).name)
    });
    let (cause, text, body) = match &anomaly.symptom {
        Symptom::Panic(panic, _) => {
            let wording = panic.message.chars().filter(|it| !it.is_ascii_digit());
            let place = short_place(&panic.place);
            (
                format!(
                    "{}: {}",
                    names::family(spec.method),
                    String::from_iter(wording)
                ),
                format!(
                    "`{}` panics{after}: {} (at {place})",
                    spec.name, panic.message
                ),
                script::of_calls(executor.api, &calls),
            )
        }
        Symptom::Law(law, verdict) => {
            let (api, terms) = (executor.api, evaluator.terms);
            let is_bag =
                *verdict == CheckResult::Fails && law.tallies.iter().any(|it| it.reordered > 0);
            (
                cause(executor, terms, law, &calls, faulty_op)?,
                format!(
                    "fails{after}: {}",
                    TermPrinter { terms }.law_text(law, spec, is_bag)
                ),
                script::of_law(api, terms, law, &calls, is_bag),
            )
        }
    };
    let is_proven = proven.is_some() && anomaly.penalty < 0.2;
    Some(Suspect {
        cause,
        method: kind(executor, evaluator.terms, anomaly).0,
        place: place_in_crate(anomaly),
        text,
        tier: if is_proven { 1 } else { anomaly.tier },
        penalty: anomaly.penalty,
        body,
        faulty_op,
    })
}

/// A place from its package's `src` on, which is the same on every machine.
fn short_place(place: &str) -> &str {
    place.rfind("src/").map_or(place, |start| &place[start..])
}
