//! Tells which failures come from one fault, and which call is to blame.

use super::anomalies::{Anomaly, Symptom};
use super::replay::replay;
use crate::api::{Role, Spec};
use crate::executor::CallExecutor;
use crate::mine::evaluate::Evaluator;
use crate::mine::law::{Law, LawKind};
use crate::mine::term::{Id, Term, Terms};
use crate::names;
use crate::panics::Panic;
use mantic_core::engine::value::{Call, Value};

/// More failures of one method likely have one cause, and would crowd out the others.
const MAX_FOR_A_METHOD: usize = 3;
/// Only the last calls of a long history are tried as its culprit.
const MAX_BLAMED_CALLS: usize = 12;

/// A name for leads that are alike, and how many of them may be shown.
pub(super) fn kind(
    executor: &CallExecutor,
    terms: &Terms,
    anomaly: &Anomaly<'_>,
) -> (&'static str, usize) {
    let spec = executor.spec(anomaly.operation);
    match anomaly.symptom {
        Symptom::Law(law, _) if is_round_trip(spec, terms, law) => ("a round trip", 2),
        Symptom::Law(law, _) if law.kind == LawKind::Equivalence => ("a look-alike", 2),
        _ => (
            spec.method.split('.').next().unwrap_or(""),
            MAX_FOR_A_METHOD,
        ),
    }
}

fn is_round_trip(spec: &Spec, terms: &Terms, law: &Law) -> bool {
    let ends_at_start = |[_, end]: [Id; 2]| *terms.term(end) == Term::State;
    spec.role == Role::Rebuild || law.together.is_some_and(ends_at_start)
}

/// What the failures of several laws have in common, if they come from one fault.
pub(super) fn cause(
    executor: &CallExecutor,
    terms: &Terms,
    law: &Law,
    calls: &[Call],
    faulty_op: Option<usize>,
) -> Option<String> {
    let (call, state) = calls.split_last()?;
    let spec = executor.spec(call.operation);
    let family = |spec: &Spec| spec.method.split('.').next().map(names::family);
    let last = state.last().map(|it| executor.spec(it.operation));
    Some(match (last, faulty_op) {
        (Some(last), _) if is_round_trip(spec, terms, law) => {
            format!(
                "round trip after {}",
                if last.is_constructor() {
                    ""
                } else {
                    last.method
                }
            )
        }
        _ if spec.name.ends_with(".size_hint") => format!("size of {}", family(spec)?),
        (_, Some(faulty_op)) if spec.rule().is_none() => {
            family(executor.spec(faulty_op))?.to_string()
        }
        _ => family(spec)?.to_string(),
    })
}

/// Panics at one place have one cause, unless that place is in std or in the harness.
pub(super) fn place_in_crate(anomaly: &Anomaly<'_>) -> Option<String> {
    let Symptom::Panic(Panic { place, .. }, _) = &anomaly.symptom else {
        return None;
    };
    let is_elsewhere = place.starts_with("/rustc/") || place.starts_with("src/main.rs");
    (!is_elsewhere).then(|| place.clone())
}

/// The operation that left a bad object: the first after which a look-alike would be spared.
pub(super) fn faulty_op(
    executor: &CallExecutor,
    evaluator: &mut Evaluator<'_>,
    anomaly: &Anomaly<'_>,
    calls: &[Call],
) -> Option<usize> {
    let is_avoided = |len: &usize| {
        let equivalent = executor.equivalent_calls(&calls[..*len]);
        equivalent.is_some_and(|it| {
            replay(
                executor,
                evaluator,
                anomaly,
                &[&it, &calls[*len..]].concat(),
            )
            .is_none()
        })
    };
    let mut abstraction = calls.len().saturating_sub(MAX_BLAMED_CALLS).max(1)..calls.len();
    let len = abstraction
        .find(is_avoided)
        .filter(|_| executor.spec(anomaly.operation).role != Role::Rebuild)?;
    Some(calls[len - 1].operation)
}

/// The one constructor of several that has made an object in each of the lead's examples.
pub(super) fn common_constructor(executor: &CallExecutor, anomaly: &Anomaly<'_>) -> Option<usize> {
    let constructors = Vec::from_iter(executor.operations().filter(|it| it.1.is_constructor()));
    let is_common = |operation: &usize| {
        let starts_with_it =
            |calls: &[Call]| calls.first().is_some_and(|it| it.operation == *operation);
        let is_made_by_it =
            |value: &Value| matches!(value, Value::State(calls) if starts_with_it(calls));
        let mut examples = anomaly.examples.iter();
        examples.all(|calls| starts_with_it(calls) || calls.iter().any(|it| it.any(&is_made_by_it)))
    };
    let is_telling = anomaly.examples.len() >= 4 && constructors.len() >= 4;
    let mut others = constructors
        .iter()
        .map(|it| it.0)
        .filter(|it| *it != anomaly.operation);
    others.find(is_common).filter(|_| is_telling)
}
