//! Observational equivalence: objects with equal views must behave alike, whatever calls built
//! them.

use super::basics::{AT_MOST, EQUAL, TRUE};
use super::candidates::Proposer;
use super::law::{Law, LawKind};
use crate::api::Role;

impl Proposer<'_> {
    /// The other way to build an object gives the same view.
    pub(super) fn rebuilds(&mut self) {
        let (again, state) = (self.target.outcomes[0], self.inputs[0]);
        if let Some(mut law) = self.same(again, state, again) {
            if let (Some(len), Some(bound)) = (self.executor.len, self.facts.bound) {
                let sizes = [len, bound].map(|it| self.terms.call(it, &[state]));
                law.guards.push(self.terms.apply(&AT_MOST, &sizes));
            }
            law.together = self.spec.makes_optionally().then_some([again, state]);
            if let Some(equality) = self.executor.equality {
                let equal = self.terms.call(equality, &[again, state]);
                let holds = self.terms.apply(&TRUE, &[]);
                let mut are_equal = Law::new(LawKind::Equivalence, equal, equal, holds);
                are_equal.guards = vec![self.terms.apply(&EQUAL, &[law.left, law.right])];
                self.add(are_equal, true);
            }
            self.add(law, true);
        }
    }

    pub(super) fn equivalences(&mut self) {
        let Some(state) = self.receiver().filter(|_| self.spec.role != Role::View) else {
            return;
        };
        let (executor, operation) = (self.executor, self.target.operation);
        let rebuilds = executor
            .operations()
            .filter(|it| it.1.role == Role::Rebuild);
        for (rebuild, _) in rebuilds.take(2) {
            let equivalent = self.terms.outcomes(rebuild, &[state])[0];
            let mut guards = Vec::new();
            let observers = [executor.view, executor.len, self.facts.bound];
            for observer in observers.into_iter().flatten() {
                let sides = [state, equivalent].map(|it| self.terms.call(observer, &[it]));
                if observer != operation {
                    guards.push(self.terms.apply(&EQUAL, &sides));
                }
            }
            // A printed value may be rounded.
            let equality = executor
                .equality
                .filter(|it| !executor.is_collection() && *it != operation);
            guards.extend(equality.map(|it| self.terms.call(it, &[state, equivalent])));
            let inputs = [&[equivalent], &self.arguments()[..]].concat();
            let (result, theirs) = (self.target.result, self.terms.call(operation, &inputs));
            let mut laws = Vec::new();
            if self.has_result() {
                laws.push(Law::new(LawKind::Equivalence, result, result, theirs));
            }
            let their_outcomes = self.terms.outcomes(operation, &inputs);
            for (own, theirs) in self.target.outcomes.clone().into_iter().zip(their_outcomes) {
                laws.extend(self.same_change(own, theirs));
            }
            for mut law in laws {
                (law.kind, law.guards) = (LawKind::Equivalence, guards.clone());
                self.add(law, true);
            }
        }
    }
}
