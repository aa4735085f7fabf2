//! Equivalences: other calls that do the same as a call, or undo it.

use mantic_core::engine::Receiver;

use super::basics::{FIELDS, NOT};
use super::candidates::Proposer;
use super::law::{Law, LawKind};
use super::term::Id;
use crate::api::Spec;
use crate::names;
use crate::shape::Shape;

impl Proposer<'_> {
    pub(super) fn relations(&mut self) {
        let mut methods = Vec::new();
        for (operation, other) in self.executor.operations() {
            if !other.is_behaviour()
                || names::trusts_caller(other.method)
                || !self.facts.is_deterministic[operation]
            {
                continue;
            }
            // The first overload of an operator stands for all, except among related methods.
            let signature = (other.method, other.inputs());
            let is_first = !methods.contains(&signature);
            methods.push(signature);
            // Pairs of chains are too many to try without a reason.
            let is_plain = !other.is_chain() && !self.spec.is_chain();
            let is_first = is_first && is_plain && self.facts.is_cheap[operation];
            if is_first || self.is_related(other) {
                self.alternatives(operation, other);
            }
            if is_first {
                self.inverses(operation, other);
                self.round_trips(operation, other);
            }
        }
        self.idempotence();
        self.conversions();
    }

    fn is_related(&self, other: &Spec) -> bool {
        let (own, other) = (self.spec.method, other.method);
        names::family(own) == names::family(other)
            && (names::handles_overflow(own) == names::handles_overflow(other)
                && (own == other || !names::handles_overflow(own))
                || names::is_checked(own)
                || names::is_checked(other))
    }

    /// The law that two objects are equal.
    pub(super) fn same(&mut self, left: Id, right: Id, topic: Id) -> Option<Law> {
        let (left_view, right_view) = (self.view_of(left)?, self.view_of(right)?);
        let mut law = Law::new(LawKind::Relation, topic, left_view, right_view);
        if self.facts.is_number {
            law.equality = self
                .executor
                .equality
                .map(|it| self.terms.call(it, &[left, right]));
        }
        Some(law)
    }

    /// The law that two objects are equal, counting only the cases in which `left` differs from the
    /// receiver.
    pub(super) fn same_change(&mut self, left: Id, right: Id) -> Option<Law> {
        let baseline = self.receiver().and_then(|state| self.view_of(state));
        Some(self.same(left, right, left)?.with_baseline(baseline))
    }

    /// The ways to call `other` with all the terms of the pool.
    fn calls_with(&self, other: &Spec, pool: &[Id]) -> Vec<Vec<Id>> {
        let shapes = other.inputs();
        match shapes.len() == pool.len() {
            true => self.assignments(shapes.len(), pool, &|position, it| shapes[position] == it),
            false => Vec::new(),
        }
    }

    fn alternatives(&mut self, operation: usize, other: &'static Spec) {
        for inputs in self.calls_with(other, &self.inputs) {
            let is_in_order = inputs == self.inputs;
            let is_expected = match operation == self.target.operation {
                true => names::commutes(other.method),
                false => is_in_order && self.is_related(other),
            };
            // An expected pair is tried once, from the side of the later operation.
            if !(is_expected && operation > self.target.operation) {
                self.compare_with(operation, &inputs, is_expected);
            }
        }
    }

    fn compare_with(&mut self, operation: usize, inputs: &[Id], is_expected: bool) {
        let other = self.executor.spec(operation);
        let (result, their_result) = (self.target.result, self.terms.call(operation, inputs));
        let their_outcomes = self.terms.outcomes(operation, inputs);
        let is_strict = is_expected
            && !names::handles_overflow(self.spec.method)
            && !names::handles_overflow(other.method);
        let shows_result = !other.makes() && !names::shows_storage(other.name);
        if self.has_result() && !self.spec.makes() && shows_result {
            for [left, right] in self.matchings(result, their_result) {
                let mut law = Law::new(LawKind::Relation, result, left, right);
                if self.terms.shape(left) == Shape::Bool && !is_expected {
                    let negated = self.terms.apply(&NOT, &[right]);
                    self.add(Law::new(LawKind::Relation, result, left, negated), false);
                }
                let is_alike = self.spec.seen() == other.seen();
                law.together = (is_strict && is_alike).then_some([result, their_result]);
                let is_comparable = is_alike || self.spec.receiver != Receiver::Exclusive;
                self.add(law, is_expected && is_comparable);
            }
        }
        let outcomes = self.target.outcomes.clone();
        for (position, outcome) in outcomes.iter().enumerate() {
            let is_only = outcomes.len() == 1 && their_outcomes.len() == 1;
            for (their_position, theirs) in their_outcomes.iter().enumerate() {
                let Some(mut law) = self.same_change(*outcome, *theirs) else {
                    return;
                };
                let is_counterpart =
                    is_only || outcomes.len() == their_outcomes.len() && position == their_position;
                let can_refuse =
                    |spec: &Spec| spec.receiver == Receiver::Exclusive && spec.is_total;
                let is_strict =
                    is_strict && is_counterpart && !can_refuse(self.spec) && !can_refuse(other);
                law.together = is_strict.then_some([*outcome, *theirs]);
                self.add(law, is_expected && is_counterpart);
            }
            // As `union_with` leaves what `union` yields.
            if let Some(view) = self.view_of(*outcome)
                && their_outcomes.is_empty()
                && self.terms.shape(view) == other.seen()
                && shows_result
            {
                let baseline = self.receiver().and_then(|state| self.view_of(state));
                let law = Law::new(LawKind::Relation, *outcome, view, their_result)
                    .with_baseline(baseline);
                self.add(law, is_expected && !inputs[1..].is_empty());
            }
        }
    }

    fn inverses(&mut self, operation: usize, other: &'static Spec) {
        let (Some(state), [outcome]) = (self.receiver(), &self.target.outcomes[..]) else {
            return;
        };
        let (outcome, arguments) = (*outcome, self.arguments());
        let is_expected = names::undoes(self.spec.method, other.method);
        for rest in [&arguments[..], &[]] {
            let inputs = [&[outcome], rest].concat();
            let shapes = Vec::from_iter(inputs.iter().map(|it| self.terms.shape(*it)));
            if other.receiver == Receiver::Nothing || other.inputs() != shapes {
                continue;
            }
            for undone in self.terms.outcomes(operation, &inputs) {
                if let Some(mut law) = self.same(undone, state, undone) {
                    law.baseline = self.view_of(outcome);
                    // `sub` need not undo `add`: fractions round, and a set forgets what it had.
                    let is_exact = !["add", "sub"].contains(&names::family(other.method));
                    self.add(
                        law,
                        is_expected && is_exact && rest.len() == arguments.len(),
                    );
                }
            }
            if arguments.is_empty() {
                break;
            }
        }
    }

    /// A constructor that gets the result makes the object again.
    fn round_trips(&mut self, operation: usize, other: &'static Spec) {
        let Some(state) = self.receiver() else {
            return;
        };
        let shows_all =
            matches!(self.spec.receiver, Receiver::Shared | Receiver::Owned) && self.has_result();
        if !other.is_constructor() || !shows_all || self.spec.makes() {
            return;
        }
        let mut pools = vec![[&[self.target.result], &self.arguments()[..]].concat()];
        if let Shape::Tuple([_, _]) = self.spec.seen() {
            let fields = FIELDS.iter();
            pools.push(
                fields
                    .map(|it| self.terms.apply(it, &[self.target.result]))
                    .collect(),
            );
        }
        let is_whole = matches!(
            self.spec.seen(),
            Shape::Text | Shape::List(_) | Shape::Array(..)
        );
        let is_expected =
            is_whole && names::family(self.spec.method) == names::family(other.method);
        for inputs in Vec::from_iter(pools.iter().flat_map(|pool| self.calls_with(other, pool))) {
            let again = self.terms.outcomes(operation, &inputs)[0];
            if let Some(mut law) = self.same(again, state, again) {
                law.together = Some([again, state]);
                self.add(law, is_expected);
            }
        }
    }

    /// A second call changes nothing more.
    fn idempotence(&mut self) {
        let (Some(_), [once]) = (self.receiver(), &self.target.outcomes[..]) else {
            return;
        };
        let (once, inputs) = (*once, [&[*once], &self.arguments()[..]].concat());
        let twice = self.terms.outcomes(self.target.operation, &inputs)[0];
        if let Some(mut law) = self.same_change(twice, once) {
            law.topic = twice;
            self.add(law, names::is_idempotent(self.spec.method));
        }
    }

    /// A call with a plain argument does what it does with an object made of that argument.
    fn conversions(&mut self) {
        let (Some(state), [argument]) = (self.receiver(), &self.arguments()[..]) else {
            return;
        };
        let shape = self.terms.shape(*argument);
        let (method, is_reversed) = match self.spec.method.strip_prefix("reversed_") {
            Some(method) => (method, true),
            None => (self.spec.method, false),
        };
        let converts = |spec: &Spec| {
            spec.is_constructor()
                && spec.inputs() == [shape]
                && ["from", "from_iter"].contains(&spec.method)
        };
        let is_binary = |spec: &Spec| {
            spec.inputs() == [Shape::Object; 2]
                && spec.is_behaviour()
                && !names::handles_overflow(spec.method)
                && names::family(spec.method) == names::family(method)
        };
        let (Some(from), Some(binary)) =
            (self.executor.find(converts), self.executor.find(is_binary))
        else {
            return;
        };
        let converted = self.terms.outcomes(from, &[*argument])[0];
        let inputs = if is_reversed {
            [converted, state]
        } else {
            [state, converted]
        };
        if !names::handles_overflow(method) {
            self.compare_with(binary, &inputs, true);
        }
    }
}
