//! Tells which failures come from one fault, and which call is to blame.

use super::leads::{Lead, Symptom};
use super::replay::replay;
use crate::api::{Role, Spec};
use crate::lab::Lab;
use crate::mine::evaluate::Evaluator;
use crate::mine::law::{Family, Law};
use crate::mine::term::{Id, Term, Terms};
use crate::names;
use crate::panics::Panic;
use mantic_core::engine::value::{Call, Value};

/// More failures of one method likely have one cause, and would crowd out the others.
const MOST_FOR_A_METHOD: usize = 3;
/// Only the last calls of a long history are tried as its culprit.
const MOST_CULPRITS: usize = 12;

/// A name for leads that are alike, and how many of them may be shown.
pub(super) fn kind(lab: &Lab, terms: &Terms, lead: &Lead<'_>) -> (&'static str, usize) {
    let spec = lab.spec(lead.operation);
    match lead.symptom {
        Symptom::Law(law, _) if is_round_trip(spec, terms, law) => ("a round trip", 2),
        Symptom::Law(law, _) if law.family == Family::LookAlike => ("a look-alike", 2),
        _ => (
            spec.method.split('.').next().unwrap_or(""),
            MOST_FOR_A_METHOD,
        ),
    }
}

fn is_round_trip(spec: &Spec, terms: &Terms, law: &Law) -> bool {
    let ends_at_start = |[_, end]: [Id; 2]| *terms.term(end) == Term::State;
    spec.role == Role::Rebuild || law.together.is_some_and(ends_at_start)
}

/// What the failures of several laws have in common, if they come from one fault.
pub(super) fn cause(
    lab: &Lab,
    terms: &Terms,
    law: &Law,
    calls: &[Call],
    culprit: Option<usize>,
) -> Option<String> {
    let (call, state) = calls.split_last()?;
    let spec = lab.spec(call.operation);
    let family = |spec: &Spec| spec.method.split('.').next().map(names::family);
    let last = state.last().map(|it| lab.spec(it.operation));
    Some(match (last, culprit) {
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
        (_, Some(culprit)) if spec.rule().is_none() => family(lab.spec(culprit))?.to_string(),
        _ => family(spec)?.to_string(),
    })
}

/// Panics at one place have one cause, unless that place is in std or in the harness.
pub(super) fn place_in_crate(lead: &Lead<'_>) -> Option<String> {
    let Symptom::Panic(Panic { place, .. }, _) = &lead.symptom else {
        return None;
    };
    let is_elsewhere = place.starts_with("/rustc/") || place.starts_with("src/main.rs");
    (!is_elsewhere).then(|| place.clone())
}

/// The operation that left a bad object: the first after which a look-alike would be spared.
pub(super) fn culprit(
    lab: &Lab,
    evaluator: &mut Evaluator<'_>,
    lead: &Lead<'_>,
    calls: &[Call],
) -> Option<usize> {
    let is_spared = |len: &usize| {
        let alike = lab.look_alike(&calls[..*len]);
        alike.is_some_and(|it| {
            replay(lab, evaluator, lead, &[&it, &calls[*len..]].concat()).is_none()
        })
    };
    let mut lens = calls.len().saturating_sub(MOST_CULPRITS).max(1)..calls.len();
    let len = lens
        .find(is_spared)
        .filter(|_| lab.spec(lead.operation).role != Role::Rebuild)?;
    Some(calls[len - 1].operation)
}

/// The one constructor of several that has made an object in each of the lead's examples.
pub(super) fn common_constructor(lab: &Lab, lead: &Lead<'_>) -> Option<usize> {
    let constructors = Vec::from_iter(lab.operations().filter(|it| it.1.is_constructor()));
    let is_common = |operation: &usize| {
        let starts_with_it =
            |calls: &[Call]| calls.first().is_some_and(|it| it.operation == *operation);
        let is_made_by_it =
            |value: &Value| matches!(value, Value::State(calls) if starts_with_it(calls));
        let mut examples = lead.examples.iter();
        examples.all(|calls| starts_with_it(calls) || calls.iter().any(|it| it.any(&is_made_by_it)))
    };
    let is_telling = lead.examples.len() >= 4 && constructors.len() >= 4;
    let mut others = constructors
        .iter()
        .map(|it| it.0)
        .filter(|it| *it != lead.operation);
    others.find(is_common).filter(|_| is_telling)
}
