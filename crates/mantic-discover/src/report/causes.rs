//! Tells which failures come from one fault, and which call is to blame.

use mantic_core::engine::{Call, Receiver, Value};

use super::anomalies::{Anomaly, Symptom};
use super::replay::replay;
use crate::api::{Role, Spec};
use crate::executor::CallExecutor;
use crate::mine::evaluate::Evaluator;
use crate::mine::law::{CheckResult, Law, LawKind};
use crate::mine::term::{Id, Term, Terms};
use crate::names;
use crate::panics::Panic;

/// More failures of one method likely have one cause, and would crowd out the others.
const MAX_FOR_A_METHOD: usize = 3;
/// Only this many of the last calls are tried as the one that corrupted the object.
const MAX_BLAMED_CALLS: usize = 12;

/// A name for similar anomalies, and how many of them may be shown.
pub(super) fn kind(terms: &Terms, anomaly: &Anomaly<'_>) -> (&'static str, usize) {
    let spec = anomaly.spec;
    match anomaly.symptom {
        Symptom::Law(law, _) if is_round_trip(spec, terms, law) => ("a round trip", 2),
        Symptom::Law(law, _) if law.kind == LawKind::Equivalence => ("a look-alike", 2),
        _ => (spec.first_method(), MAX_FOR_A_METHOD),
    }
}

fn is_round_trip(spec: &Spec, terms: &Terms, law: &Law) -> bool {
    let ends_at_start = |[_, end]: [Id; 2]| *terms.term(end) == Term::State;
    spec.role == Role::Rebuild || law.together.is_some_and(ends_at_start)
}

/// What the failures of several laws have in common, if they come from one fault.
pub(super) fn cause(
    terms: &Terms,
    law: &Law,
    calls: &[Call],
    faulty_op: Option<usize>,
) -> Option<String> {
    let (call, state) = calls.split_last()?;
    let specs = terms.api.specs;
    let spec = &specs[call.operation];
    let family = |spec: &Spec| names::family(spec.first_method());
    Some(
        match (state.last().map(|it| &specs[it.operation]), faulty_op) {
            (Some(last), _) if is_round_trip(spec, terms, law) => {
                let method = if last.is_constructor() {
                    ""
                } else {
                    last.method
                };
                format!("round trip after {method}")
            }
            _ if spec.name.ends_with(".size_hint") => format!("size of {}", family(spec)),
            (_, Some(faulty_op)) if spec.rule().is_none() => family(&specs[faulty_op]).to_string(),
            _ => family(spec).to_string(),
        },
    )
}

/// Whether `law`, which is about the query `operation`, holds where a query of its family with
/// another kind of result fails. Then the two have faults of their own, as `union` and
/// `union_count` may.
pub(super) fn is_spared(
    evaluator: &mut Evaluator<'_>,
    operation: usize,
    law: &Law,
    calls: &[Call],
) -> bool {
    let Some((call, state)) = calls.split_last() else {
        return false;
    };
    let executor = evaluator.executor;
    let [own, other] = [call.operation, operation].map(|it| executor.spec(it));
    let only_looks =
        |it: &Spec| it.receiver == Receiver::Shared && it.is_behaviour() && !it.makes();
    if !only_looks(own)
        || !only_looks(other)
        || own.inputs() != other.inputs()
        || own.result == other.result
    {
        return false;
    }
    evaluator.set_state(executor.build(state));
    evaluator.set_arguments(&call.arguments);
    matches!(
        law.check(evaluator),
        CheckResult::Holds | CheckResult::Reordered
    )
}

/// Panics at one place have one cause, unless that place is in std or in the harness.
pub(super) fn place_in_crate(anomaly: &Anomaly<'_>) -> Option<&'static str> {
    let Symptom::Panic(Panic { place, .. }, _) = &anomaly.symptom else {
        return None;
    };
    // The second form is that of a toolchain which has std's source.
    let is_in_std = place.starts_with("/rustc/") || place.contains("/rustlib/src/");
    let is_elsewhere = is_in_std || place.starts_with("src/main.rs");
    (!is_elsewhere).then_some(*place)
}

/// The operation that corrupted the object: the first call after which rebuilding the object makes
/// the failure go away.
pub(super) fn faulty_op(
    evaluator: &mut Evaluator<'_>,
    anomaly: &Anomaly<'_>,
    calls: &[Call],
) -> Option<usize> {
    if anomaly.spec.role == Role::Rebuild {
        return None;
    }
    let passes_if_rebuilt = |len: &usize| {
        let (earlier, later) = calls.split_at(*len);
        let equivalent = evaluator.executor.equivalent_calls(earlier);
        equivalent.is_some_and(|it| replay(evaluator, anomaly, &[&it, later].concat()).is_none())
    };
    let mut lens = calls.len().saturating_sub(MAX_BLAMED_CALLS).max(1)..calls.len();
    Some(calls[lens.find(passes_if_rebuilt)? - 1].operation)
}

/// The one constructor of several that has made an object in each of the anomaly's examples.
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
