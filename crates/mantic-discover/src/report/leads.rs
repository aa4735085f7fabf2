//! Weighs the failures, and keeps those that look more like a bug than like a false law.

use std::rc::Rc;

use crate::api::Role;
use crate::lab::Lab;
use crate::mine::candidates::Focus;
use crate::mine::law::{Case, ENOUGH, Family, Law, Tally, Verdict};
use crate::mine::term::Terms;
use crate::names;
use crate::panics::{Panic, Use};
use mantic_core::engine::value::Call;

/// The doubt about a near-law that no name suggests.
pub(super) const GUESSWORK: f64 = 1.0;

pub(super) enum Symptom<'a> {
    Panic(Panic, Use),
    Law(&'a Law, Verdict),
}

pub(super) struct Lead<'a> {
    pub(super) symptom: Symptom<'a>,
    pub(super) operation: usize,
    pub(super) tier: u8,
    /// Orders the leads of one tier. It is mostly the share of cases that failed.
    pub(super) doubt: f64,
    pub(super) examples: Vec<Vec<Call>>,
}

/// The leads, the likeliest first.
pub(super) fn all<'a>(lab: &Lab, terms: &Terms, foci: &'a [Focus]) -> Vec<Lead<'a>> {
    let mut leads = panic_leads(lab);
    let has_order = has_meaningful_order(foci);
    for focus in foci {
        leads.extend(law_leads(lab, terms, focus, has_order));
    }
    leads.sort_by(|a, b| a.tier.cmp(&b.tier).then(a.doubt.total_cmp(&b.doubt)));
    leads
}

fn panic_leads<'a>(lab: &Lab) -> Vec<Lead<'a>> {
    let panics = lab.panics.borrow();
    let mut leads = Vec::new();
    for ((operation, place, usage), site) in &panics.sites {
        let spec = lab.spec(*operation);
        let is_own = |((other, at, _), _): (&(usize, String, Use), _)| {
            lab.spec(*other).rule().is_none()
                && (at == place || lab.spec(*other).method == spec.method)
        };
        // A rule calls methods that are judged by themselves.
        if spec.rule().is_some() && panics.sites.iter().any(is_own) {
            continue;
        }
        let verdict = panics.verdict(spec, *operation, &site.panic, *usage, lab.is_collection());
        let is_history = || {
            site.panic.is_internal() && *usage != Use::Huge && spares_look_alike(lab, &site.calls)
        };
        let Some((tier, doubt)) = verdict.or_else(|| is_history().then_some((2, 0.2))) else {
            continue;
        };
        leads.push(Lead {
            symptom: Symptom::Panic(site.panic.clone(), *usage),
            operation: *operation,
            tier,
            doubt,
            examples: vec![site.calls.clone()],
        });
    }
    leads
}

/// Whether the last call returns on an object that looks the same, and has as much room.
fn spares_look_alike(lab: &Lab, calls: &[Call]) -> bool {
    let spares = || {
        let (call, state) = calls.split_last()?;
        let (mut own, mut alike) = (lab.build(state)?, lab.build(&lab.look_alike(state)?)?);
        let sizes = [lab.len, lab.find_query(names::is_capacity)];
        let is_alike = sizes
            .iter()
            .all(|it| lab.look(&mut own, *it) == lab.look(&mut alike, *it));
        Some(is_alike && lab.try_call(&mut alike, call, false).is_ok())
    };
    spares().unwrap_or(false)
}

/// A hash table's order is no behaviour. Where the view is sorted, that law speaks for the order.
fn has_meaningful_order(foci: &[Focus]) -> bool {
    let holds = |family: Family| {
        let mut laws = foci.iter().flat_map(|focus| &focus.laws);
        laws.any(|law| {
            law.family == family
                && (law.is_expected || family == Family::Sorted)
                && law.tallies.iter().any(Tally::holds)
                && law.tallies.iter().all(|it| it.reordered == 0)
        })
    };
    holds(Family::Insertion) && !holds(Family::Sorted)
}

fn law_leads<'a>(lab: &Lab, terms: &Terms, focus: &'a Focus, has_order: bool) -> Vec<Lead<'a>> {
    let spec = lab.spec(focus.operation);
    let mut leads = Vec::new();
    for law in &focus.laws {
        for (side, tally) in law.tallies.iter().enumerate() {
            let (verdict, failures, examples) = match tally.failed {
                0 if has_order || law.family == Family::Sorted => {
                    (Verdict::Reordered, tally.reordered, &tally.reorderings)
                }
                _ => (Verdict::Fails, tally.failed, &tally.failures),
            };
            if failures == 0 || tally.is_refuted || is_explained(focus, law, side, verdict) {
                continue;
            }
            let rate = tally.rate(failures);
            // That an observer of the whole object mostly gives one answer is chance.
            let is_about_constant =
                terms.is_constant(law.right) && terms.term(law.topic).inputs().len() == 1;
            let (tier, doubt) = match (law.family, spec.role) {
                (Family::Rule, Role::Contract(_)) => (1, 0.05),
                _ if tally.informative < ENOUGH => continue,
                (Family::Rule, _) if rate <= 0.1 => (2, rate),
                (Family::LookAlike, _) if rate <= 0.05 => (2, 0.2 + rate),
                (Family::LookAlike | Family::Rule, _) => continue,
                (Family::Model | Family::Insertion, _)
                    if verdict == Verdict::Reordered
                        && rate > 0.1
                        && names::is_ambiguous(spec.method) =>
                {
                    continue;
                }
                (Family::Frame, _) if law.is_expected && rate <= 0.9 => (2, rate / 3.0),
                _ if law.is_expected && rate <= 0.3 => (2, rate),
                (Family::Relation, _) if law.is_expected && rate <= 0.5 => (2, rate),
                (Family::Model, _)
                    if law.is_expected && rate <= 0.6 && !names::is_ambiguous(spec.method) =>
                {
                    (2, rate)
                }
                _ if names::bends(spec.method) => continue,
                (Family::Frame, _) => continue,
                _ if spec.is_chain() || is_about_constant => continue,
                _ if rate <= 0.02 && tally.informative >= 100 => (2, GUESSWORK + rate),
                _ => continue,
            };
            let calls =
                |case: &Rc<Case>| [&case.state[..], std::slice::from_ref(&case.call)].concat();
            leads.push(Lead {
                symptom: Symptom::Law(law, verdict),
                operation: focus.operation,
                tier,
                doubt,
                examples: examples.iter().map(calls).collect(),
            });
        }
    }
    // Of the models of one topic, only the closest can be the one that is meant.
    leads.sort_by(|a, b| a.doubt.total_cmp(&b.doubt));
    let mut topics = Vec::new();
    leads.retain(|lead| match lead.symptom {
        Symptom::Law(law, _) if matches!(law.family, Family::Model | Family::Insertion) => {
            let is_closest = !topics.contains(&law.topic);
            topics.push(law.topic);
            is_closest
        }
        _ => true,
    });
    leads
}

/// Whether a model that always held tells what the call does, so that `law` is only close to it.
fn is_explained(focus: &Focus, law: &Law, side: usize, verdict: Verdict) -> bool {
    let explains = |model: &Law| {
        let is_model = matches!(
            model.family,
            Family::Model | Family::Insertion | Family::Frame
        );
        let is_exact = |tally: &Tally| {
            tally.failed == 0 && (verdict == Verdict::Fails || tally.reordered == 0)
        };
        let tally = &model.tallies[if model.is_split { side } else { 0 }];
        // A model of the whole object explains each detail of it.
        let is_whole = |law: &Law| law.topic == focus.result || focus.outcomes.contains(&law.topic);
        let is_on_topic =
            model.topic == law.topic || !is_whole(law) && focus.outcomes.contains(&model.topic);
        is_model
            && is_on_topic
            && tally.holds()
            && is_exact(tally)
            && tally.undefined * 4 <= tally.cases
            && (model.is_expected || !law.is_expected)
    };
    let is_guess = matches!(
        law.family,
        Family::Model | Family::Insertion | Family::Frame
    ) || !law.is_expected;
    // Where a model tells the result, history can only choose among equals.
    let tells_result = |model: &Law| {
        model.family == Family::Model && model.is_expected && model.tallies[0].holds()
    };
    is_guess && focus.laws.iter().any(explains)
        || law.family == Family::LookAlike && focus.laws.iter().any(tells_result)
}
