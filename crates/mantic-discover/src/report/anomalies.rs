//! Anomalies: the panics and failures of laws that look more like a bug than like a false law.

use std::rc::Rc;

use mantic_core::engine::Call;

use crate::api::{Role, Spec};
use crate::executor::CallExecutor;
use crate::mine::candidates::OperationLaws;
use crate::mine::law::{Case, CheckResult, Law, LawKind, MIN_CASES, Tally};
use crate::mine::term::Terms;
use crate::names;
use crate::panics::{ArgumentClass, Panic};

/// The penalty of a law that nearly always holds, but that no name suggests.
pub(super) const GUESS_PENALTY: f64 = 1.0;

pub(super) enum Symptom<'a> {
    Panic(Panic, ArgumentClass),
    Law(&'a Law, CheckResult),
}

pub(super) struct Anomaly<'a> {
    pub(super) symptom: Symptom<'a>,
    pub(super) operation: usize,
    pub(super) spec: &'static Spec,
    pub(super) tier: u8,
    /// Orders the anomalies of one tier, lowest first. Its main part is the share of cases that
    /// failed.
    pub(super) penalty: f64,
    pub(super) examples: Vec<Vec<Call>>,
}

/// The anomalies, with the likeliest bugs first.
pub(super) fn all<'a>(
    executor: &CallExecutor,
    terms: &Terms,
    targets: &'a [OperationLaws],
) -> Vec<Anomaly<'a>> {
    let mut anomalies = panic_anomalies(executor);
    let has_order = has_meaningful_order(targets);
    for target in targets {
        anomalies.extend(law_anomalies(terms, target, has_order));
    }
    anomalies.sort_by(|a, b| a.tier.cmp(&b.tier).then(a.penalty.total_cmp(&b.penalty)));
    anomalies
}

fn panic_anomalies<'a>(executor: &CallExecutor) -> Vec<Anomaly<'a>> {
    let panics = executor.panics.borrow();
    let mut anomalies = Vec::new();
    for ((operation, place, class), site) in &panics.sites {
        let spec = executor.spec(*operation);
        let is_own = |((other, at, _), _): (&(usize, &str, ArgumentClass), _)| {
            executor.spec(*other).rule().is_none()
                && (at == place || executor.spec(*other).method == spec.method)
        };
        // A rule calls methods whose panics are reported by themselves.
        if spec.rule().is_some() && panics.sites.iter().any(is_own) {
            continue;
        }
        let verdict = panics.verdict(
            spec,
            *operation,
            &site.panic,
            *class,
            executor.is_collection(),
        );
        let is_history = || {
            site.panic.is_internal()
                && *class != ArgumentClass::Huge
                && passes_on_equivalent(executor, &site.calls)
        };
        let Some((tier, penalty)) = verdict.or_else(|| is_history().then_some((2, 0.2))) else {
            continue;
        };
        anomalies.push(Anomaly {
            symptom: Symptom::Panic(site.panic.clone(), *class),
            operation: *operation,
            spec,
            tier,
            penalty,
            examples: vec![site.calls.clone()],
        });
    }
    anomalies
}

/// Whether the last call returns on an object that looks the same, and has as much room.
fn passes_on_equivalent(executor: &CallExecutor, calls: &[Call]) -> bool {
    let spares = || {
        let (call, state) = calls.split_last()?;
        let (mut own, mut equivalent) = (
            executor.build(state)?,
            executor.build(&executor.equivalent_calls(state)?)?,
        );
        let sizes = [executor.len, executor.find_query(names::is_capacity)];
        let is_alike = sizes
            .iter()
            .all(|it| executor.observe(&mut own, *it) == executor.observe(&mut equivalent, *it));
        Some(is_alike && executor.try_call(&mut equivalent, call, false).is_ok())
    };
    spares().unwrap_or(false)
}

/// Whether a change of order counts as a failure. A hash table's order is arbitrary, and a sorted
/// view has a law of its own.
fn has_meaningful_order(targets: &[OperationLaws]) -> bool {
    let holds = |family: LawKind| {
        let mut laws = targets.iter().flat_map(|target| &target.laws);
        laws.any(|law| {
            law.kind == family
                && (law.is_expected || family == LawKind::Sorted)
                && law.tallies.iter().any(Tally::holds)
                && law.tallies.iter().all(|it| it.reordered == 0)
        })
    };
    holds(LawKind::Insertion) && !holds(LawKind::Sorted)
}

fn law_anomalies<'a>(
    terms: &Terms,
    target: &'a OperationLaws,
    has_order: bool,
) -> Vec<Anomaly<'a>> {
    let spec = target.spec;
    let mut anomalies = Vec::new();
    for law in &target.laws {
        for (side, tally) in law.tallies.iter().enumerate() {
            let (verdict, failures, examples) = match tally.failed {
                0 if has_order || law.kind == LawKind::Sorted => {
                    (CheckResult::Reordered, tally.reordered, &tally.reorderings)
                }
                _ => (CheckResult::Fails, tally.failed, &tally.failures),
            };
            if failures == 0 || tally.is_refuted || is_explained(target, law, side, verdict) {
                continue;
            }
            let rate = tally.rate(failures);
            // An observer of the whole object can mostly give one answer by chance.
            let is_about_constant =
                terms.is_constant(law.right) && terms.term(law.topic).inputs().len() == 1;
            let (tier, penalty) = match (law.kind, spec.role) {
                (LawKind::Rule, Role::Contract(_)) => (1, 0.05),
                _ if tally.informative < MIN_CASES => continue,
                (LawKind::Rule, _) if rate <= 0.1 => (2, rate),
                (LawKind::Equivalence, _) if rate <= 0.05 => (2, 0.2 + rate),
                (LawKind::Equivalence | LawKind::Rule, _) => continue,
                (LawKind::Model | LawKind::Insertion, _)
                    if verdict == CheckResult::Reordered
                        && rate > 0.1
                        && names::is_ambiguous(spec.method) =>
                {
                    continue;
                }
                (LawKind::Unchanged, _) if law.is_expected && rate <= 0.9 => (2, rate / 3.0),
                _ if law.is_expected && rate <= 0.3 => (2, rate),
                (LawKind::Relation, _) if law.is_expected && rate <= 0.5 => (2, rate),
                (LawKind::Model, _)
                    if law.is_expected && rate <= 0.6 && !names::is_ambiguous(spec.method) =>
                {
                    (2, rate)
                }
                _ if names::handles_overflow(spec.method) => continue,
                (LawKind::Unchanged, _) => continue,
                _ if spec.is_chain() || is_about_constant => continue,
                _ if rate <= 0.02 && tally.informative >= 100 => (2, GUESS_PENALTY + rate),
                _ => continue,
            };
            let calls =
                |case: &Rc<Case>| [&case.state[..], std::slice::from_ref(&case.call)].concat();
            anomalies.push(Anomaly {
                symptom: Symptom::Law(law, verdict),
                operation: target.operation,
                spec,
                tier,
                penalty,
                examples: examples.iter().map(calls).collect(),
            });
        }
    }
    // Of the models of one result or object, only the one that fails least can be the intended one.
    anomalies.sort_by(|a, b| a.penalty.total_cmp(&b.penalty));
    let mut topics = Vec::new();
    anomalies.retain(|anomaly| match anomaly.symptom {
        Symptom::Law(law, _) if matches!(law.kind, LawKind::Model | LawKind::Insertion) => {
            let is_closest = !topics.contains(&law.topic);
            topics.push(law.topic);
            is_closest
        }
        _ => true,
    });
    anomalies
}

/// Whether a model that always held describes the call, so that `law` is only an approximation.
fn is_explained(target: &OperationLaws, law: &Law, side: usize, verdict: CheckResult) -> bool {
    let explains = |model: &Law| {
        let is_exact = |tally: &Tally| {
            tally.failed == 0 && (verdict == CheckResult::Fails || tally.reordered == 0)
        };
        let tally = &model.tallies[if model.is_split { side } else { 0 }];
        // A model of the whole object explains each detail of it.
        let is_detail = !target.is_outcome(law.topic);
        let is_on_topic =
            model.topic == law.topic || is_detail && target.outcomes.contains(&model.topic);
        model.kind.is_model()
            && is_on_topic
            && tally.holds()
            && is_exact(tally)
            && tally.undefined * 4 <= tally.cases
            && (model.is_expected || !law.is_expected)
    };
    let is_guess = law.kind.is_model() || !law.is_expected;
    // If a model determines the result, equivalent objects can differ only in which of equal items
    // they return.
    let tells_result =
        |model: &Law| model.kind == LawKind::Model && model.is_expected && model.tallies[0].holds();
    is_guess && target.laws.iter().any(explains)
        || law.kind == LawKind::Equivalence && target.laws.iter().any(tells_result)
}
