//! Turns leads into suspects: shrinks each, and keeps one for each cause.

use std::collections::BTreeSet;
use std::format;
use std::prelude::v1::*;
use std::time::Duration;

use super::code::Coder;
use super::leads::{self, GUESSWORK, Lead, Symptom};
use super::script;
use crate::discover::api::{Role, Spec};
use crate::discover::guard;
use crate::discover::lab::{Lab, Object, Refusal};
use crate::discover::mine::candidates::Focus;
use crate::discover::mine::evaluate::Evaluator;
use crate::discover::mine::law::{Family, Law, Verdict};
use crate::discover::mine::term::{Id, Term, Terms};
use crate::discover::names;
use crate::discover::panics::{Panic, Use};
use crate::engine::shrink::{Replay, shrink_until};
use crate::engine::table::Takes;
use crate::engine::value::{Call, Value};

const MOST_SUSPECTS: usize = 20;
/// More failures of one method likely have one cause, and would crowd out the others.
const MOST_FOR_A_METHOD: usize = 3;
/// The most near-laws that no name suggests.
const MOST_GUESSES: usize = 2;
/// Only the last calls of a long history are tried as its culprit.
const MOST_CULPRITS: usize = 12;
const LONG_HISTORY: usize = 16;
const TIME_FOR_ONE: Duration = Duration::from_millis(300);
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
    pub(super) doubt: f64,
    pub(super) body: String,
    /// The operation that left a bad object, if that is the fault.
    pub(crate) culprit: Option<usize>,
}

/// Adds the suspects that have new causes, and forgets the examples that it has looked at.
pub(crate) fn find(
    lab: &Lab,
    evaluator: &mut Evaluator<'_>,
    foci: &mut [Focus],
    suspects: &mut Vec<Suspect>,
) {
    evaluator.records = false;
    examine_all(lab, evaluator, foci, suspects);
    evaluator.records = true;
    for tally in foci
        .iter_mut()
        .flat_map(|it| &mut it.laws)
        .flat_map(|it| &mut it.tallies)
    {
        (tally.failures, tally.reorderings) = Default::default();
    }
}

fn examine_all(
    lab: &Lab,
    evaluator: &mut Evaluator<'_>,
    foci: &[Focus],
    suspects: &mut Vec<Suspect>,
) {
    let leads = leads::all(lab, evaluator.terms, foci);
    let end = guard::processor_time() + TIME_FOR_ALL;
    for lead in &leads {
        if guard::processor_time() > end
            || suspects.iter().filter(|it| it.doubt <= lead.doubt).count() >= MOST_SUSPECTS
        {
            break;
        }
        if lead.doubt >= GUESSWORK
            && suspects.iter().filter(|it| it.doubt >= GUESSWORK).count() == MOST_GUESSES
        {
            continue;
        }
        let (method, most) = kind(lab, evaluator.terms, lead);
        let own = suspects
            .iter()
            .filter(|it| it.method == method && it.doubt <= lead.doubt);
        if own.count() >= most {
            continue;
        }
        let place = place_in_crate(lead);
        if place.is_some() && suspects.iter().any(|old| old.place == place) {
            continue;
        }
        // One frequent bug must not hide another that breaks the same law.
        for calls in &lead.examples {
            let Some(new) = examine(lab, evaluator, lead, calls) else {
                continue;
            };
            if !suspects.iter().any(|old| old.cause == new.cause) {
                suspects.push(new);
                break;
            }
            if new.culprit.is_none() {
                break;
            }
        }
    }
    suspects.sort_by(|a, b| a.tier.cmp(&b.tier).then(a.doubt.total_cmp(&b.doubt)));
}

/// If the calls still show the symptom, those of them that were made.
fn replay(
    lab: &Lab,
    evaluator: &mut Evaluator<'_>,
    lead: &Lead<'_>,
    calls: &[Call],
) -> Option<Vec<Call>> {
    let (call, state) = calls
        .split_last()
        .filter(|it| it.0.operation == lead.operation)?;
    guard::note_case(|case| *case = calls.to_vec());
    let spec = lab.spec(call.operation);
    let mut object = match spec.receiver {
        Takes::Nothing => Object::default(),
        _ => lab.build(state)?,
    };
    let made = [&object.calls[..], core::slice::from_ref(call)].concat();
    let recurs = match &lead.symptom {
        Symptom::Panic(panic, usage) => {
            let len = lab.is_collection().then(|| lab.size(&mut object)).flatten();
            Use::of(spec, &object.calls, call, len) <= *usage
                && matches!(lab.try_call(&mut object, call, true),
                    Err(Refusal::Panic(again)) if again.place == panic.place)
        }
        Symptom::Law(law, verdict) => {
            evaluator.set_state(object.exists().then_some(object));
            evaluator.set_arguments(&call.arguments);
            lab.is_in_domain(call) && law.check(evaluator) == *verdict
        }
    };
    recurs.then_some(made)
}

fn examine(
    lab: &Lab,
    evaluator: &mut Evaluator<'_>,
    lead: &Lead<'_>,
    calls: &[Call],
) -> Option<Suspect> {
    let calls = shrunk(lab, evaluator, lead, calls)?;
    for _ in 0..CONFIRMATIONS {
        replay(lab, evaluator, lead, &calls)?;
    }
    let spec = lab.spec(lead.operation);
    let proven = culprit(lab, evaluator, lead, &calls);
    let culprit = proven.or_else(|| common_constructor(lab, lead));
    let after = proven.map_or(String::new(), |it| {
        format!(", after `{}`", lab.spec(it).name)
    });
    let (cause, text, body) = match &lead.symptom {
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
                script::of_calls(lab.api, &calls),
            )
        }
        Symptom::Law(law, verdict) => {
            let (api, terms) = (lab.api, evaluator.terms);
            let is_bag =
                *verdict == Verdict::Fails && law.tallies.iter().any(|it| it.reordered > 0);
            (
                cause(lab, terms, law, &calls, culprit)?,
                format!(
                    "fails{after}: {}",
                    Coder { api, terms }.law_in_prose(law, spec, is_bag)
                ),
                script::of_law(api, terms, law, &calls, is_bag),
            )
        }
    };
    let is_proven = proven.is_some() && lead.doubt < 0.2;
    Some(Suspect {
        cause,
        method: kind(lab, evaluator.terms, lead).0,
        place: place_in_crate(lead),
        text,
        tier: if is_proven { 1 } else { lead.tier },
        doubt: lead.doubt,
        body,
        culprit,
    })
}

fn shrunk(
    lab: &Lab,
    evaluator: &mut Evaluator<'_>,
    lead: &Lead<'_>,
    calls: &[Call],
) -> Option<Vec<Call>> {
    let end = guard::processor_time() + TIME_FOR_ONE;
    let must_stop = || guard::processor_time() > end;
    let mut replay = |calls: &[Call]| replay(lab, evaluator, lead, calls);
    let calls = with_equal_calls(replay(calls)?, &mut replay);
    let calls = shrink_until(calls, &[], &mut replay, &must_stop);
    let (call, state) = calls.split_last()?;
    // The shrinker only takes away, and a value often has a constructor that needs no history.
    let shortcuts = if state.len() > 1 {
        lab.shortcuts(state)
    } else {
        Vec::new()
    };
    let shorter = shortcuts
        .into_iter()
        .find_map(|it| replay(&[it, call.clone()]));
    Some(shorter.map_or(calls, |it| shrink_until(it, &[], &mut replay, &must_stop)))
}

/// Where only the size of an object matters, its many calls can all be the same. That is found
/// far sooner than by lowering each value.
fn with_equal_calls(mut calls: Vec<Call>, replay: Replay<'_>) -> Vec<Call> {
    if calls.len() <= LONG_HISTORY {
        return calls;
    }
    let operations = BTreeSet::from_iter(calls[1..].iter().map(|call| call.operation));
    for operation in operations {
        let mut equal = calls.clone();
        let [_constructor, history @ .., _last] = &mut equal[..] else {
            break;
        };
        let mut own = history
            .iter_mut()
            .filter(|call| call.operation == operation);
        if let Some(first) = own.next() {
            own.for_each(|call| call.clone_from(first));
        }
        calls = replay(&equal).unwrap_or(calls);
    }
    calls
}

/// A name for leads that are alike, and how many of them may be shown.
fn kind(lab: &Lab, terms: &Terms, lead: &Lead<'_>) -> (&'static str, usize) {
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
fn cause(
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
fn place_in_crate(lead: &Lead<'_>) -> Option<String> {
    let Symptom::Panic(Panic { place, .. }, _) = &lead.symptom else {
        return None;
    };
    let is_elsewhere = place.starts_with("/rustc/") || place.starts_with("src/main.rs");
    (!is_elsewhere).then(|| place.clone())
}

/// The operation that left a bad object: the first after which a look-alike would be spared.
fn culprit(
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
fn common_constructor(lab: &Lab, lead: &Lead<'_>) -> Option<usize> {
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

/// A place from its package's `src` on, which is the same on every machine.
fn short_place(place: &str) -> &str {
    place.rfind("src/").map_or(place, |start| &place[start..])
}
