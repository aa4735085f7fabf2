//! Proposes, by their shapes alone, all the laws that an operation might obey.

use super::basics::{AT_MOST, BELOW, IS_SOME, LEN, NOT, RANGE_WITHIN, SOME, TRUE};
use super::law::{Family, Law};
use super::term::{Id, Terms};
use crate::api::{Role, Spec};
use crate::lab::Lab;
use crate::names;
use crate::shape::Shape;
use mantic_core::engine::table::Takes;

/// The most ways in which one function gets its inputs from those at hand.
const MOST_FILLINGS: usize = 3;

/// An operation, and what may be true of it.
#[derive(Debug)]
pub(crate) struct Focus {
    pub(crate) operation: usize,
    /// What its call shows.
    pub(crate) result: Id,
    /// The objects that its call leaves.
    pub(crate) outcomes: Vec<Id>,
    pub(crate) laws: Vec<Law>,
    /// Conditions under which it has never panicked, each with how often it held.
    pub(crate) preconditions: Vec<(Vec<Id>, u32)>,
    pub(crate) cases: usize,
    pub(crate) work: usize,
}

/// What is known of the type before any law is proposed.
pub(crate) struct Survey {
    /// The operations that only look, and give the same result each time.
    pub(crate) observers: Vec<usize>,
    /// Whether it is fast enough to be called in the laws of other operations.
    pub(crate) is_cheap: Vec<bool>,
    /// Whether the same calls give the same result, up to order.
    pub(crate) is_steady: Vec<bool>,

    /// How many items fit, if the type cannot grow.
    pub(crate) bound: Option<usize>,
    pub(crate) is_number: bool,
}

pub(super) struct Proposer<'a> {
    pub(super) lab: &'a Lab,
    pub(super) survey: &'a Survey,
    pub(super) terms: &'a mut Terms,
    pub(super) spec: &'static Spec,
    /// The receiver, if there is one, and the arguments.
    pub(super) inputs: Vec<Id>,
    pub(super) focus: Focus,
}

pub(crate) fn propose(lab: &Lab, survey: &Survey, terms: &mut Terms, operation: usize) -> Focus {
    let spec = lab.spec(operation);
    let mut inputs = Vec::from_iter((spec.receiver != Takes::Nothing).then(|| terms.state()));
    for (position, (_, shape)) in spec.parameters.iter().enumerate() {
        inputs.push(terms.argument(position, *shape));
    }
    let focus = Focus {
        operation,
        result: terms.call(operation, &inputs),
        outcomes: terms.outcomes(operation, &inputs),
        laws: Vec::new(),
        preconditions: Vec::new(),
        cases: 0,
        work: 0,
    };
    let mut proposer = Proposer {
        lab,
        survey,
        terms,
        spec,
        inputs,
        focus,
    };
    proposer.preconditions();
    if spec.rule().is_some() {
        let (result, holds) = (proposer.focus.result, proposer.terms.apply(&TRUE, &[]));
        proposer.add(Law::new(Family::Rule, result, result, holds), true);
    } else if spec.role == Role::Rebuild {
        proposer.rebuilds();
    } else if spec.is_behaviour()
        && survey.is_steady[operation]
        && !names::trusts_caller(spec.method)
    {
        proposer.models();
        proposer.relations();
        proposer.look_alikes();
    }
    proposer.focus
}

impl Proposer<'_> {
    pub(super) fn add(&mut self, mut law: Law, is_expected: bool) {
        if law.left == law.right {
            return;
        }
        law.is_expected = is_expected;
        law.is_split = self.spec.receiver == Takes::Exclusive
            && matches!(self.spec.seen(), Shape::Bool | Shape::Option(_))
            && law.topic != self.focus.result
            && law.family != Family::LookAlike;
        self.focus.laws.push(law);
    }

    pub(super) fn receiver(&self) -> Option<Id> {
        (self.spec.receiver != Takes::Nothing).then(|| self.inputs[0])
    }

    pub(super) fn arguments(&self) -> Vec<Id> {
        self.inputs[self.inputs.len() - self.spec.parameters.len()..].to_vec()
    }

    /// Whether laws may speak of what the call shows.
    pub(super) fn has_result(&self) -> bool {
        self.spec.seen() != Shape::UNIT && !names::shows_storage(self.spec.name)
    }

    pub(super) fn view_of(&mut self, object: Id) -> Option<Id> {
        Some(self.terms.call(self.lab.view?, &[object]))
    }

    /// The first few ways to give each of `count` inputs another term of the pool.
    pub(super) fn fillings(
        &self,
        count: usize,
        pool: &[Id],
        accepts: &dyn Fn(usize, Shape) -> bool,
    ) -> Vec<Vec<Id>> {
        let mut fillings = vec![Vec::new()];
        for position in 0..count {
            let mut longer = Vec::new();
            for start in &fillings {
                let fits =
                    |id: &&Id| !start.contains(*id) && accepts(position, self.terms.shape(**id));
                longer.extend(
                    pool.iter()
                        .filter(fits)
                        .map(|id| [&start[..], &[*id]].concat()),
                );
            }
            longer.truncate(MOST_FILLINGS * 2);
            fillings = longer;
        }
        fillings.truncate(MOST_FILLINGS);
        fillings
    }

    /// Each observer with arguments from the pool, as the operation and those arguments.
    pub(super) fn observations(&self, pool: &[Id]) -> Vec<(usize, Vec<Id>)> {
        let mut all = Vec::new();
        for observer in &self.survey.observers {
            let parameters = self.lab.spec(*observer).parameters;
            let accepts = |position: usize, shape| parameters[position].1 == shape;
            let fillings = self.fillings(parameters.len(), pool, &accepts);
            all.extend(fillings.into_iter().map(|it| (*observer, it)));
        }
        all
    }

    pub(super) fn observe(&mut self, object: Id, observer: usize, arguments: &[Id]) -> Id {
        self.terms.call(observer, &[&[object], arguments].concat())
    }

    /// The ways to make two terms comparable.
    pub(super) fn matchings(&mut self, left: Id, right: Id) -> Vec<[Id; 2]> {
        let terms = &mut *self.terms;
        match (terms.shape(left), terms.shape(right)) {
            (Shape::UNIT | Shape::Forms(_) | Shape::Object, _) => Vec::new(),
            (own, other) if own == other && own.is_plain() => vec![[left, right]],
            (Shape::Int(_), Shape::Int(_)) | (Shape::Float(_), Shape::Float(_)) => {
                vec![[left, right]]
            }
            (Shape::List(_), Shape::Int(_)) => vec![[terms.apply(&LEN, &[left]), right]],
            (Shape::Int(_), Shape::List(_)) => vec![[left, terms.apply(&LEN, &[right])]],
            (Shape::Option(own), other) if *own == other => {
                vec![[left, terms.apply(&SOME, &[right])]]
            }
            (own, Shape::Option(other)) if own == *other => {
                vec![[terms.apply(&SOME, &[left]), right]]
            }
            (Shape::Bool, Shape::Option(_)) => vec![[left, terms.apply(&IS_SOME, &[right])]],
            (Shape::Option(_), Shape::Bool) => vec![[terms.apply(&IS_SOME, &[left]), right]],
            _ => Vec::new(),
        }
    }

    /// A saved wrapper must not make the calls that the type refuses by a panic.
    fn preconditions(&mut self) {
        let Some(state) = self.receiver() else {
            return;
        };
        let arguments = self.arguments();
        let mut conditions = Vec::new();
        for (observer, inputs) in self.observations(&arguments) {
            let seen = self.observe(state, observer, &inputs);
            match self.terms.shape(seen) {
                _ if observer == self.focus.operation => {}
                Shape::Bool => {
                    conditions.extend([vec![seen], vec![self.terms.apply(&NOT, &[seen])]])
                }
                Shape::SIZE if inputs.is_empty() => conditions.extend(self.bounded_by(seen)),
                _ => {}
            }
        }
        if let Some(bound) = self.survey.bound.zip(self.lab.len) {
            let [capacity, len] = [bound.0, bound.1].map(|it| self.terms.call(it, &[state]));
            let has_room = self.terms.apply(&BELOW, &[len, capacity]);
            let with_room = |it: &Vec<Id>| [&it[..], &[has_room]].concat();
            conditions.extend(Vec::from_iter(conditions.iter().map(with_room)));
            conditions.push(vec![has_room]);
        }
        self.focus.preconditions = conditions.into_iter().map(|it| (it, 0)).collect();
    }

    fn bounded_by(&mut self, size: Id) -> Vec<Vec<Id>> {
        let mut conditions = Vec::new();
        for comparison in [&AT_MOST, &BELOW] {
            let mut all = Vec::new();
            for argument in self.arguments() {
                let function = match self.terms.shape(argument) {
                    Shape::SIZE => comparison,
                    Shape::Range(&Shape::SIZE, false) | Shape::Bounds(&Shape::SIZE) => {
                        &RANGE_WITHIN
                    }
                    _ => continue,
                };
                all.push(self.terms.apply(function, &[argument, size]));
                conditions.push(all.clone());
            }
        }
        conditions
    }
}
