//! Postconditions over single observers, such as `len` after a `push`.

use mantic_core::engine::Receiver;

use super::basics::{CONTENT, FALSE, FIELDS, IS_SOME, SOME, STARTS, TRUE, ZERO};
use super::candidates::Proposer;
use super::law::{Law, LawKind};
use super::numbers::COUNTING;
use super::term::Id;
use crate::names;
use crate::shape::Shape;

impl Proposer<'_> {
    /// What each observer that shows less than the whole content says after the call.
    pub(super) fn observer_models(&mut self, outcome: Id) {
        let mut pool = self.arguments();
        if self.has_result() && self.spec.receiver == Receiver::Exclusive && !self.spec.makes() {
            pool.push(self.target.result);
            match self.spec.seen() {
                Shape::Option(_) => pool.push(self.terms.apply(&CONTENT, &[self.target.result])),
                Shape::Tuple([_, _]) => {
                    pool.push(self.terms.apply(&FIELDS[0], &[self.target.result]))
                }
                _ => {}
            }
        }
        let is_other = |id: &Id| self.terms.shape(*id) == Shape::Object;
        let (others, values): (Vec<Id>, Vec<Id>) = pool.iter().copied().partition(is_other);
        for (observer, inputs) in self.observations(&values) {
            let left = self.observe(outcome, observer, &inputs);
            let shape = self.terms.shape(left);
            if shape.is_list() || Some(observer) == self.executor.view && shape != Shape::Text {
                continue;
            }
            let baseline = self
                .receiver()
                .map(|it| self.observe(it, observer, &inputs));
            let mut rights =
                Vec::from_iter(values.iter().filter(|it| !inputs.contains(it)).copied());
            let given = rights.len();
            let mut amounts = rights.clone();
            amounts.extend(others.iter().map(|it| self.observe(*it, observer, &inputs)));
            match (shape, baseline) {
                (Shape::Bool, _) => {
                    rights.extend([&TRUE, &FALSE].map(|it| self.terms.apply(it, &[])))
                }
                (Shape::Int(_), Some(before)) => {
                    rights.push(self.terms.apply(&ZERO, &[]));
                    for function in COUNTING {
                        rights.extend(self.applications(function, before, &amounts));
                    }
                }
                (Shape::Int(_), None) => rights.push(self.terms.apply(&ZERO, &[])),
                _ => {}
            }
            let reads_back =
                names::reads_back(self.spec.method, self.executor.spec(observer).method)
                    && matches!(shape, Shape::Int(_) | Shape::Bool);
            for (position, right) in rights.into_iter().enumerate() {
                for [left, right] in self.matchings(left, right) {
                    let baseline = baseline.map(|it| self.like(left, it));
                    let law = Law::new(LawKind::Model, left, left, right).with_baseline(baseline);
                    self.add(law, reads_back && position < given && given == 1);
                }
            }
        }
    }

    /// A call that gets a range of keys and a value may give that value to the first key.
    pub(super) fn range_models(&mut self, outcome: Id) {
        let (Some(state), &[range, value]) = (self.receiver(), &self.arguments()[..]) else {
            return;
        };
        let Shape::Range(_, is_closed) = self.terms.shape(range) else {
            return;
        };
        let start = self.terms.apply(&STARTS[usize::from(is_closed)], &[range]);
        for (observer, inputs) in self.observations(&[start]) {
            if inputs.is_empty() {
                continue;
            }
            let [after, before] = [outcome, state].map(|it| self.observe(it, observer, &inputs));
            for [left, right] in self.matchings(after, value) {
                let baseline = self.like(left, before);
                let mut law =
                    Law::new(LawKind::Model, left, left, right).with_baseline(Some(baseline));
                law.guards.extend(self.has_items(range));
                self.add(law, false);
            }
        }
    }

    /// `term` in the form that `matchings` has given `model`.
    fn like(&mut self, model: Id, term: Id) -> Id {
        match (self.terms.shape(model), self.terms.shape(term)) {
            (own, other) if own == other => term,
            (Shape::Bool, _) => self.terms.apply(&IS_SOME, &[term]),
            _ => self.terms.apply(&SOME, &[term]),
        }
    }
}
