//! Postconditions: what a call returns and leaves, as a function of what could be seen before.

use super::abstractions::Abstraction;
use super::basics::{AT_MOST, CONTENT, EQUAL, LEN, SAME_ITEMS, TRUE};
use super::candidates::Proposer;
use super::function::Function;
use super::law::{Law, LawKind};
use super::lists::{DIRECTIONS, EDITS, INSERTIONS, QUERIES, SET_EDITS, SORTED, VALUE_OF_ENTRY};
use super::numbers::{COUNTING, INTEGERS, REALS};
use super::term::Id;
use crate::api::Role;
use crate::names;
use crate::shape::Shape;

/// A candidate for the right side of a law.
#[derive(Clone, Copy)]
struct Guess {
    term: Id,
    kind: LawKind,
    is_expected: bool,
}

impl Proposer<'_> {
    pub(super) fn models(&mut self) {
        self.directions();
        for abstraction in self.abstractions() {
            let guesses = self.guesses(abstraction);
            self.result_models(abstraction, &guesses);
            for outcome in self.target.outcomes.clone() {
                self.outcome_models(abstraction, outcome, &guesses);
            }
        }
        for outcome in self.target.outcomes.clone() {
            self.unchanged(outcome);
            self.observer_models(outcome);
            self.range_models(outcome);
        }
    }

    fn guesses(&mut self, abstraction: Abstraction) -> Vec<Guess> {
        let mut pool = self.pool(abstraction);
        let first = match self.receiver() {
            Some(state) => self.abstracted(abstraction, state),
            None if pool.is_empty() => return Vec::new(),
            None => pool.remove(0),
        };
        let groups: Vec<(&'static [Function], LawKind)> = match self.terms.shape(first) {
            Shape::List(_) => vec![
                (QUERIES, LawKind::Model),
                (INSERTIONS, LawKind::Insertion),
                (EDITS, LawKind::Model),
                (SET_EDITS, LawKind::Model),
                (std::slice::from_ref(&SORTED), LawKind::Model),
            ],
            Shape::Int(_) if abstraction.conversion.is_some() => {
                vec![(COUNTING, LawKind::Model), (INTEGERS, LawKind::Model)]
            }
            Shape::Float("f64") => vec![(REALS, LawKind::Model)],
            _ => Vec::new(),
        };
        let is_copy = ["iter", "from", "clone", "str"].contains(&names::family(self.spec.method));
        let is_converted = abstraction.conversion.is_some_and(|it| self.expects(it));
        let mut guesses = vec![Guess {
            term: first,
            kind: LawKind::Model,
            is_expected: abstraction.is_main && (is_copy || is_converted) && pool.is_empty(),
        }];
        for (functions, kind) in groups {
            for function in functions {
                let is_expected = abstraction.is_main && self.expects(function);
                let terms = self.applications(function, first, &pool).into_iter();
                guesses.extend(terms.enumerate().map(|(position, term)| Guess {
                    term,
                    kind,
                    is_expected: is_expected && position == 0,
                }));
            }
        }
        if let [other] = pool[..]
            && self.terms.shape(other) == self.terms.shape(first)
            && self.terms.shape(first).is_list()
        {
            guesses.extend([&EQUAL, &SAME_ITEMS].map(|function| Guess {
                is_expected: abstraction.is_main && self.expects(function),
                term: self.terms.apply(function, &[first, other]),
                kind: LawKind::Model,
            }));
        }
        guesses
    }

    fn expects(&self, function: &Function) -> bool {
        let family = names::family(self.spec.method);
        !names::handles_overflow(self.spec.method)
            && function.families.split(' ').any(|it| it == family)
    }

    /// The function on `first`, and on other inputs from the pool.
    pub(super) fn applications(
        &mut self,
        function: &'static Function,
        first: Id,
        pool: &[Id],
    ) -> Vec<Id> {
        let shape = self.terms.shape(first);
        if !function.output.is_defined(shape) {
            return Vec::new();
        }
        let accepts = |position: usize, other| function.inputs[position].accepts(shape, other);
        let assignments = self
            .assignments(function.inputs.len(), pool, &accepts)
            .into_iter();
        Vec::from_iter(
            assignments.map(|rest| self.terms.apply(function, &[&[first], &rest[..]].concat())),
        )
    }

    fn result_models(&mut self, abstraction: Abstraction, guesses: &[Guess]) {
        if !self.has_result() || self.spec.makes() {
            return;
        }
        let result = self.target.result;
        if self.spec.role == Role::View
            && self.spec.result.is_list()
            && abstraction.is_main
            && abstraction.conversion.is_none()
        {
            let sorted = self.terms.apply(&SORTED, &[result]);
            return self.add(Law::new(LawKind::Sorted, result, result, sorted), false);
        }
        let shape = self.terms.shape(result);
        for guess in guesses {
            let wanted = self.terms.shape(guess.term);
            let mut lefts = vec![match (shape, wanted, abstraction.conversion) {
                (Shape::Text, Shape::List(_) | Shape::Float(_), Some(it)) => {
                    self.terms.apply(it, &[result])
                }
                (Shape::Option(_), Shape::Int(_) | Shape::Float(_) | Shape::List(_), _) => {
                    self.terms.apply(&CONTENT, &[result])
                }
                _ => result,
            }];
            // Of entries with equal priorities, a queue may give any.
            if let (Shape::Option(Shape::Tuple([_, _])), Shape::Option(_)) = (shape, wanted) {
                lefts.push(self.terms.apply(&VALUE_OF_ENTRY, &[result]));
            }
            for left in lefts
                .into_iter()
                .filter(|_| !(shape.is_list() && wanted.is_integer()))
            {
                for [left, right] in self.matchings(left, guess.term) {
                    let law = Law {
                        is_approximate: true,
                        ..Law::new(LawKind::Model, result, left, right)
                    };
                    self.add(law, guess.is_expected);
                }
            }
        }
    }

    /// A list that the call returns is in some order.
    fn directions(&mut self) {
        let (result, Shape::List(item)) = (self.target.result, self.spec.seen()) else {
            return;
        };
        let is_expected = ["sorted", "ascending", "descending", ".repeated"]
            .iter()
            .any(|it| self.spec.method.contains(it));
        let kinds = 1 + usize::from(matches!(item, Shape::Tuple([_, _])));
        for functions in DIRECTIONS[..kinds].iter().filter(|_| is_expected) {
            let [up, down] = functions
                .each_ref()
                .map(|it| self.terms.apply(it, &[result]));
            for (left, opposite) in [(up, down), (down, up)] {
                // A list that goes both ways tells nothing.
                let law = Law::new(LawKind::Relation, left, left, self.terms.apply(&TRUE, &[]))
                    .with_baseline(Some(opposite));
                self.add(law, true);
            }
        }
    }

    fn outcome_models(&mut self, abstraction: Abstraction, outcome: Id, guesses: &[Guess]) {
        let left = self.abstracted(abstraction, outcome);
        let baseline = self
            .receiver()
            .map(|state| self.abstracted(abstraction, state));
        let shape = self.terms.shape(left);
        for guess in guesses {
            let other = self.terms.shape(guess.term);
            let is_unchanged = Some(guess.term) == baseline;
            if other != shape
                && !(shape.is_integer() && other.is_integer() && abstraction.conversion.is_some())
                || is_unchanged
            {
                continue;
            }
            let mut law = Law {
                baseline,
                is_approximate: true,
                ..Law::new(guess.kind, outcome, left, guess.term)
            };
            if let (Some(bound), true) = (self.facts.bound, shape.is_list()) {
                let sizes = [
                    self.terms.apply(&LEN, &[guess.term]),
                    self.terms.call(bound, &[outcome]),
                ];
                if self.terms.shape(sizes[1]) == Shape::SIZE {
                    law.guards.push(self.terms.apply(&AT_MOST, &sizes));
                }
            }
            self.add(law, guess.is_expected);
        }
    }

    fn unchanged(&mut self, outcome: Id) {
        let Some(mut law) = self
            .receiver()
            .and_then(|it| self.same(outcome, it, outcome))
        else {
            return;
        };
        law.kind = LawKind::Unchanged;
        let is_pure = names::is_pure(self.spec.method) && !self.spec.name.contains(['.', '=']);
        self.add(law, is_pure);
    }
}
