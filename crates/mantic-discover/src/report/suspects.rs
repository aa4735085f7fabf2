//! Turns leads into suspects: shrinks each, and keeps one for each cause.

use std::time::Duration;

use super::causes::{cause, common_constructor, culprit, kind, place_in_crate};
use super::code::Coder;
use super::leads::{self, GUESSWORK, Lead, Symptom};
use super::replay::{replay, shrunk};
use super::script;
use crate::guard;
use crate::lab::Lab;
use crate::mine::candidates::Focus;
use crate::mine::evaluate::Evaluator;
use crate::mine::law::Verdict;
use crate::names;
use mantic_core::engine::value::Call;

const MOST_SUSPECTS: usize = 20;
/// The most near-laws that no name suggests.
const MOST_GUESSES: usize = 2;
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

/// A place from its package's `src` on, which is the same on every machine.
fn short_place(place: &str) -> &str {
    place.rfind("src/").map_or(place, |start| &place[start..])
}
