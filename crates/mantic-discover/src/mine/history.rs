//! Objects that look alike must behave alike, whatever calls have built them.

use super::basics::{AT_MOST, EQUAL, TRUE};
use super::candidates::Proposer;
use super::law::{Family, Law};
use crate::api::Role;

impl Proposer<'_> {
    /// The other way to build an object gives the same view.
    pub(super) fn rebuilds(&mut self) {
        let (again, state) = (self.focus.outcomes[0], self.inputs[0]);
        if let Some(mut law) = self.same(again, state, again) {
            if let (Some(len), Some(bound)) = (self.lab.len, self.survey.bound) {
                let sizes = [len, bound].map(|it| self.terms.call(it, &[state]));
                law.guards.push(self.terms.apply(&AT_MOST, &sizes));
            }
            law.together = self.spec.is_fallible_maker().then_some([again, state]);
            if let Some(equality) = self.lab.equality {
                let equal = self.terms.call(equality, &[again, state]);
                let mut law_of_equality = Law::new(
                    Family::LookAlike,
                    equal,
                    equal,
                    self.terms.apply(&TRUE, &[]),
                );
                law_of_equality
                    .guards
                    .push(self.terms.apply(&EQUAL, &[law.left, law.right]));
                self.add(law_of_equality, true);
            }
            self.add(law, true);
        }
    }

    pub(super) fn look_alikes(&mut self) {
        let Some(state) = self.receiver().filter(|_| self.spec.role != Role::View) else {
            return;
        };
        let rebuilds = self
            .lab
            .operations()
            .filter(|(_, it)| it.role == Role::Rebuild);
        for (rebuild, _) in rebuilds.take(2) {
            let alike = self.terms.outcomes(rebuild, &[state])[0];
            let mut guards = Vec::new();
            for observer in [self.lab.view, self.lab.len, self.survey.bound]
                .into_iter()
                .flatten()
            {
                let sides = [state, alike].map(|it| self.terms.call(observer, &[it]));
                if observer != self.focus.operation {
                    guards.push(self.terms.apply(&EQUAL, &sides));
                }
            }
            // A printed value may be rounded.
            let equality = self
                .lab
                .equality
                .filter(|it| !self.lab.is_collection() && *it != self.focus.operation);
            guards.extend(equality.map(|it| self.terms.call(it, &[state, alike])));
            let inputs = [&[alike], &self.arguments()[..]].concat();
            let (result, theirs) = (
                self.focus.result,
                self.terms.call(self.focus.operation, &inputs),
            );
            let mut laws = Vec::new();
            if self.has_result() {
                laws.push(Law::new(Family::LookAlike, result, result, theirs));
            }
            let their_outcomes = self.terms.outcomes(self.focus.operation, &inputs);
            for (own, theirs) in self.focus.outcomes.clone().into_iter().zip(their_outcomes) {
                laws.extend(self.same_change(own, theirs));
            }
            for law in laws {
                let law = Law {
                    family: Family::LookAlike,
                    guards: guards.clone(),
                    ..law
                };
                self.add(law, true);
            }
        }
    }
}
