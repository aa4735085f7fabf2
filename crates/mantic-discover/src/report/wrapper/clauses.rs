//! The laws of one operation, as the attributes of its method.

use mantic_core::engine::Receiver;

use super::scope::{ClauseScope, Moment};
use crate::api::Spec;
use crate::executor::CallExecutor;
use crate::mine::candidates::OperationLaws;
use crate::mine::law::LawKind;
use crate::mine::term::Id;
use crate::report::code::TermPrinter;
use crate::report::laws::HeldLaw;
use crate::shape::Shape;

/// Enough for the result, the object, and one more. Later laws mostly follow from those.
const MAX_CLAUSES: usize = 3;

pub(super) struct Clause<'a> {
    pub(super) text: String,
    pub(super) held: &'a HeldLaw<'a>,
}

impl Clause<'_> {
    /// Whether the clause says what its topic is in every case, without other calls.
    pub(super) fn is_exact_model(&self) -> bool {
        let held = self.held;
        held.law.kind.is_model() && held.when.is_none() && !held.is_bag
    }

    /// Whether the clause fails if the call leaves the object as it was. One that compares two
    /// calls does not, if both do nothing.
    pub(super) fn demands_effect(&self) -> bool {
        let law = self.held.law;
        law.kind.is_model() && law.baseline.is_some() && self.held.when.is_none()
    }
}

#[derive(Clone, Copy)]
pub(super) struct ClauseWriter<'a> {
    pub(super) printer: TermPrinter<'a>,
    pub(super) target: &'a OperationLaws,
    pub(super) spec: &'static Spec,
    pub(super) executor: &'a CallExecutor,
}

impl<'a> ClauseWriter<'a> {
    /// The most telling of the operation's laws, which come in that order.
    pub(super) fn choose(&self, laws: &[&'a HeldLaw<'a>]) -> Vec<Clause<'a>> {
        let laws = laws
            .iter()
            .filter(|it| it.is_total && it.law.kind != LawKind::Rule);
        let clause = |held: &&'a HeldLaw<'a>| {
            Some(Clause {
                text: self.clause(held)?,
                held,
            })
        };
        let mut clauses = Vec::from_iter(laws.filter_map(clause));
        let models = clauses.iter().filter(|it| it.is_exact_model());
        let modelled = Vec::from_iter(models.map(|it| it.held.law.left));
        let mut texts = Vec::new();
        clauses.retain(|Clause { text, held }| {
            let is_implied = held.law.kind == LawKind::Relation
                && modelled
                    .iter()
                    .any(|it| [held.law.left, held.law.topic].contains(it));
            let is_kept = !is_implied && !texts.contains(text);
            texts.extend(is_kept.then(|| text.clone()));
            is_kept
        });
        clauses.truncate(MAX_CLAUSES);
        clauses
    }

    /// The conditions under which the operation has never panicked, unless they hold too rarely.
    pub(super) fn preconditions(&self) -> Option<Vec<String>> {
        let preconditions = self.target.preconditions.iter();
        let (conditions, count) = preconditions.rev().max_by_key(|it| it.1)?;
        let clause = |condition| {
            let code = self
                .printer
                .code(condition, &mut self.scope(Moment::Before));
            format!("#[requires({code})]")
        };
        let is_frequent = *count as usize >= self.target.cases / 20 + 20;
        is_frequent.then(|| conditions.iter().copied().map(clause).collect())
    }

    fn scope(&self, moment: Moment) -> ClauseScope<'_> {
        ClauseScope {
            can_clone: self.executor.clone.is_some(),
            printer: self.printer,
            target: self.target,
            moment,
            is_possible: true,
        }
    }

    fn clause(&self, kept: &HeldLaw<'_>) -> Option<String> {
        if let Some(alternative) = self.alternative(kept) {
            return Some(format!("#[same_as({alternative})]"));
        }
        let mut scope = self.scope(Moment::After);
        let mut guards = Vec::new();
        let is_about_made = self.spec.makes_optionally();
        // `old(..)` is evaluated even where this call refuses, and there the other call panics.
        if is_about_made && kept.law.together.is_some() && self.may_panic(kept.law.right) {
            return None;
        }
        match (kept.when, self.spec.seen()) {
            (None, _) | (Some(true), _) if is_about_made => {
                guards.push("ret.is_some()".to_string())
            }
            (None, _) => {}
            (Some(_), _) if is_about_made => return None,
            (Some(true), Shape::Bool) => guards.push("ret".into()),
            (Some(false), Shape::Bool) => guards.push("!ret".into()),
            (Some(true), _) => guards.push("ret.is_some()".into()),
            (Some(false), _) => guards.push("ret.is_none()".into()),
        }
        let (printer, law) = (self.printer, kept.law);
        guards.extend(law.guards.iter().map(|it| printer.code(*it, &mut scope)));
        let claim = match printer.lenient(law, &mut scope) {
            Some(condition) => condition,
            None => printer.sides(law, kept.is_bag, &mut scope).join(" == "),
        };
        let claim = claim.trim_end_matches(" == true");
        let guards = guards.iter().map(|it| format!("{it} -> "));
        // What `old(..)` has kept cannot be changed.
        (scope.is_possible && !claim.contains("&mut old("))
            .then(|| format!("#[ensures({}{claim})]", String::from_iter(guards)))
    }

    fn may_panic(&self, id: Id) -> bool {
        let (terms, panics) = (self.printer.0, self.executor.panics.borrow());
        let operation = |id: Id| terms.term(id).operation();
        terms.any(id, &|it| {
            operation(it).is_some_and(|it| panics.has_panicked(it))
        })
    }

    /// The right side, if the law says that a method which only looks gives what another gives.
    fn alternative(&self, kept: &HeldLaw<'_>) -> Option<String> {
        let (law, terms) = (kept.law, self.printer.0);
        let is_plain = law.kind == LawKind::Relation && !kept.is_bag && law.guards.is_empty();
        let is_result =
            law.left == self.target.result && terms.shape(law.left) == terms.shape(law.right);
        let mut shapes = self.spec.parameters.iter().map(|(_, shape)| shape);
        if !is_plain
            || !is_result
            || self.spec.receiver != Receiver::Shared
            || self.spec.makes()
            || !shapes.all(|it| it.is_plain())
        {
            return None;
        }
        let mut scope = self.scope(Moment::Before);
        let code = self.printer.code(law.right, &mut scope);
        scope.is_possible.then_some(code)
    }
}
