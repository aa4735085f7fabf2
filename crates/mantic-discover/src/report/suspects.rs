//! Turns anomalies into suspects: shrinks each, and keeps one for each cause.

use std::time::Duration;

use mantic_core::engine::Call;

use super::anomalies::{self, Anomaly, GUESS_PENALTY, Symptom};
use super::causes::{self, common_constructor, faulty_op, kind, place_in_crate};
use super::replay::{replay, shrunk};
use super::script;
use super::wording::{self, Wording};
use crate::budget::Budget;
use crate::mine::candidates::OperationLaws;
use crate::mine::evaluate::Evaluator;
use crate::mine::law::{CheckResult, Law};
use crate::names;
use crate::panics::Panic;

const MAX_SUSPECTS: usize = 20;
/// The most suspects from laws that no name suggests.
const MAX_GUESSES: usize = 2;
const CALLS_FOR_ALL: usize = 3_500_000;
const TIME_LIMIT_FOR_ALL: Duration = Duration::from_secs(10);
/// A failure that depends on a random hasher would give a test that fails only at times.
const CONFIRMATIONS: usize = 8;

pub(crate) struct Suspect {
    /// Identifies the suspect across runs. Its id is a hash of this.
    pub(super) cause: String,
    /// The method that fails, or the kind of law if it spans methods.
    pub(super) method: &'static str,
    /// The `FILE:LINE:COLUMN` of the panic, if there is one. Only the command knows whose file that
    /// is, so it adds this to the text.
    pub(super) location: Option<&'static str>,
    pub(super) text: String,
    pub(super) tier: u8,
    pub(super) penalty: f64,
    pub(super) body: String,
    /// The operation that left a bad object, if that is the fault.
    pub(crate) faulty_op: Option<usize>,
    /// The law that fails, with its operation.
    pub(super) law: Option<(usize, Law)>,
}

/// Adds the suspects that have new causes, and forgets the examples that it has looked at.
pub(crate) fn find(
    evaluator: &mut Evaluator<'_>,
    targets: &mut [OperationLaws],
    suspects: &mut Vec<Suspect>,
) {
    evaluator.records = false;
    examine_all(evaluator, targets, suspects);
    evaluator.records = true;
    let laws = targets.iter_mut().flat_map(|it| &mut it.laws);
    for tally in laws.flat_map(|it| &mut it.tallies) {
        (tally.failures, tally.reorderings) = Default::default();
    }
}

fn examine_all(
    evaluator: &mut Evaluator<'_>,
    targets: &[OperationLaws],
    suspects: &mut Vec<Suspect>,
) {
    let anomalies = anomalies::all(evaluator.executor, evaluator.terms, targets);
    let budget = Budget::start(CALLS_FOR_ALL, TIME_LIMIT_FOR_ALL);
    for anomaly in &anomalies {
        let (method, max_of_method) = kind(evaluator.terms, anomaly);
        let likelier = || suspects.iter().filter(|it| it.penalty <= anomaly.penalty);
        if likelier().count() >= MAX_SUSPECTS || budget.is_spent() {
            break;
        }
        let guesses = suspects.iter().filter(|it| it.penalty >= GUESS_PENALTY);
        let is_surplus_guess = anomaly.penalty >= GUESS_PENALTY && guesses.count() == MAX_GUESSES;
        if is_surplus_guess || likelier().filter(|it| it.method == method).count() >= max_of_method
        {
            continue;
        }
        let place = place_in_crate(anomaly);
        if place.is_some() && suspects.iter().any(|old| old.location == place) {
            continue;
        }
        // One frequent bug must not hide another that breaks the same law.
        for calls in &anomaly.examples {
            let Some(new) = examine(evaluator, anomaly, calls, suspects) else {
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
    evaluator: &mut Evaluator<'_>,
    anomaly: &Anomaly<'_>,
    calls: &[Call],
    known: &[Suspect],
) -> Option<Suspect> {
    let calls = shrunk(evaluator, anomaly, calls)?;
    for _ in 0..CONFIRMATIONS {
        replay(evaluator, anomaly, &calls)?;
    }
    let (executor, terms, spec) = (evaluator.executor, evaluator.terms, anomaly.spec);
    let proven = faulty_op(evaluator, anomaly, &calls);
    let faulty_op = proven.or_else(|| common_constructor(executor, anomaly));
    let after = proven.map_or(String::new(), |it| {
        format!(
            ", after {}",
            wording::operation(executor.api, executor.spec(it))
        )
    });
    let (cause, text, body, location);
    match &anomaly.symptom {
        Symptom::Panic(Panic { message, place }, _) => {
            let words = message.replace(|it: char| it.is_ascii_digit(), "");
            let name = wording::operation(executor.api, spec);
            cause = format!("{}: {words}", names::family(spec.method));
            text = format!("{name} panics{after}: {message}");
            location = Some(*place);
            body = script::of_calls(executor.api, &calls);
        }
        Symptom::Law(law, verdict) => {
            let is_bag =
                *verdict == CheckResult::Fails && law.tallies.iter().any(|it| it.reordered > 0);
            let shared = causes::cause(terms, law, &calls, faulty_op)?;
            let rival = known.iter().find(|it| it.cause == shared);
            let is_apart = rival
                .and_then(|it| it.law.as_ref())
                .is_some_and(|(operation, law)| {
                    faulty_op.is_none() && causes::is_spared(evaluator, *operation, law, &calls)
                });
            cause = if is_apart {
                format!("{} alone", spec.method)
            } else {
                shared
            };
            let wording = Wording::new(terms, spec).marking_models();
            text = format!("fails{after}: {}", wording.law(law, is_bag));
            location = None;
            body = script::of_law(terms, law, &calls, is_bag);
        }
    }
    let is_proven = proven.is_some() && anomaly.penalty < 0.2;
    Some(Suspect {
        cause,
        method: kind(terms, anomaly).0,
        location,
        text,
        tier: if is_proven { 1 } else { anomaly.tier },
        penalty: anomaly.penalty,
        body,
        faulty_op,
        law: match anomaly.symptom {
            Symptom::Law(law, _) => Some((anomaly.operation, law.clone())),
            Symptom::Panic(..) => None,
        },
    })
}
