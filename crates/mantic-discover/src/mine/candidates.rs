//! Proposes, by their shapes alone, all the laws that an operation might obey.

use mantic_core::engine::Receiver;

use super::basics::{AT_MOST, BELOW, IS_EMPTY_RANGE, IS_SOME, LEN, NOT, RANGE_WITHIN, SOME, TRUE};
use super::law::{Law, LawKind};
use super::term::{Id, Terms};
use super::type_facts::TypeFacts;
use crate::api::{Role, Spec};
use crate::executor::CallExecutor;
use crate::names;
use crate::shape::Shape;

/// The most ways in which one function gets its inputs from those at hand.
const MAX_ASSIGNMENTS: usize = 3;

/// An operation, and its candidate laws.
#[derive(Debug)]
pub(crate) struct OperationLaws {
    pub(crate) operation: usize,
    pub(crate) spec: &'static Spec,
    /// The term for the call's result.
    pub(crate) result: Id,
    /// The terms for the objects that the call changes or returns.
    pub(crate) outcomes: Vec<Id>,
    pub(crate) laws: Vec<Law>,
    /// Conditions under which the operation has never panicked, each with how often it held.
    pub(crate) preconditions: Vec<(Vec<Id>, u32)>,
    pub(crate) cases: usize,
    pub(crate) cost: usize,
}

impl OperationLaws {
    /// Whether the term is the call's result or an object that the call leaves.
    pub(crate) fn is_outcome(&self, id: Id) -> bool {
        id == self.result || self.outcomes.contains(&id)
    }
}

pub(super) struct Proposer<'a> {
    pub(super) executor: &'a CallExecutor,
    pub(super) facts: &'a TypeFacts,
    pub(super) terms: &'a mut Terms,
    pub(super) spec: &'static Spec,
    /// The receiver, if there is one, and the arguments.
    pub(super) inputs: Vec<Id>,
    pub(super) target: OperationLaws,
}

pub(crate) fn propose(
    executor: &CallExecutor,
    facts: &TypeFacts,
    terms: &mut Terms,
    operation: usize,
) -> OperationLaws {
    let spec = executor.spec(operation);
    let mut inputs = Vec::from_iter((spec.receiver != Receiver::Nothing).then(|| terms.state()));
    for (position, (_, shape)) in spec.parameters.iter().enumerate() {
        inputs.push(terms.argument(position, *shape));
    }
    let target = OperationLaws {
        operation,
        spec,
        result: terms.call(operation, &inputs),
        outcomes: terms.outcomes(operation, &inputs),
        laws: Vec::new(),
        preconditions: Vec::new(),
        cases: 0,
        cost: 0,
    };
    let mut proposer = Proposer {
        executor,
        facts,
        terms,
        spec,
        inputs,
        target,
    };
    proposer.preconditions();
    if spec.rule().is_some() {
        let (result, holds) = (proposer.target.result, proposer.terms.apply(&TRUE, &[]));
        proposer.add(Law::new(LawKind::Rule, result, result, holds), true);
    } else if spec.role == Role::Rebuild {
        proposer.rebuilds();
    } else if spec.is_behaviour()
        && facts.is_deterministic[operation]
        && !names::trusts_caller(spec.method)
    {
        proposer.models();
        proposer.relations();
        proposer.equivalences();
    }
    proposer.target
}

impl Proposer<'_> {
    pub(super) fn add(&mut self, mut law: Law, is_expected: bool) {
        if law.left == law.right {
            return;
        }
        law.is_expected = is_expected;
        law.is_split = self.spec.receiver == Receiver::Exclusive
            && matches!(self.spec.seen(), Shape::Bool | Shape::Option(_))
            && law.topic != self.target.result
            && law.kind != LawKind::Equivalence;
        self.target.laws.push(law);
    }

    pub(super) fn receiver(&self) -> Option<Id> {
        (self.spec.receiver != Receiver::Nothing).then(|| self.inputs[0])
    }

    pub(super) fn arguments(&self) -> Vec<Id> {
        self.inputs[self.inputs.len() - self.spec.parameters.len()..].to_vec()
    }

    /// Whether laws may mention the call's result.
    pub(super) fn has_result(&self) -> bool {
        self.spec.seen() != Shape::UNIT && !names::shows_storage(self.spec.name)
    }

    pub(super) fn view_of(&mut self, object: Id) -> Option<Id> {
        Some(self.terms.call(self.executor.view?, &[object]))
    }

    /// The first few ways to assign distinct terms of the pool to `count` inputs.
    pub(super) fn assignments(
        &self,
        count: usize,
        pool: &[Id],
        accepts: &dyn Fn(usize, Shape) -> bool,
    ) -> Vec<Vec<Id>> {
        let mut assignments = vec![Vec::new()];
        for position in 0..count {
            let mut longer = Vec::new();
            for start in &assignments {
                let fits =
                    |id: &&Id| !start.contains(*id) && accepts(position, self.terms.shape(**id));
                longer.extend(
                    pool.iter()
                        .filter(fits)
                        .map(|id| [&start[..], &[*id]].concat()),
                );
            }
            longer.truncate(MAX_ASSIGNMENTS * 2);
            assignments = longer;
        }
        assignments.truncate(MAX_ASSIGNMENTS);
        assignments
    }

    /// Each observer with arguments from the pool, as the operation and those arguments.
    pub(super) fn observations(&self, pool: &[Id]) -> Vec<(usize, Vec<Id>)> {
        let mut all = Vec::new();
        for observer in &self.facts.observers {
            let parameters = self.executor.spec(*observer).parameters;
            let accepts = |position: usize, shape| parameters[position].1 == shape;
            let assignments = self.assignments(parameters.len(), pool, &accepts);
            all.extend(assignments.into_iter().map(|it| (*observer, it)));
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
            (Shape::UNIT | Shape::Templates(_) | Shape::Object, _) => Vec::new(),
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

    /// The condition that an argument has an item, if it is a range that may have none.
    pub(super) fn has_items(&mut self, argument: Id) -> Option<Id> {
        matches!(self.terms.shape(argument), Shape::Range(_, false)).then(|| {
            let is_empty = self.terms.apply(&IS_EMPTY_RANGE, &[argument]);
            self.terms.apply(&NOT, &[is_empty])
        })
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
                _ if observer == self.target.operation => {}
                Shape::Bool => {
                    conditions.extend([vec![seen], vec![self.terms.apply(&NOT, &[seen])]])
                }
                Shape::SIZE if inputs.is_empty() => conditions.extend(self.bounded_by(seen)),
                _ => {}
            }
        }
        let ranges = arguments.iter().filter_map(|it| self.has_items(*it));
        conditions.extend(ranges.map(|it| vec![it]));
        if let Some(bound) = self.facts.bound.zip(self.executor.len) {
            let [capacity, len] = [bound.0, bound.1].map(|it| self.terms.call(it, &[state]));
            let has_room = self.terms.apply(&BELOW, &[len, capacity]);
            let with_room = |it: &Vec<Id>| [&it[..], &[has_room]].concat();
            conditions.extend(Vec::from_iter(conditions.iter().map(with_room)));
            conditions.push(vec![has_room]);
        }
        self.target.preconditions = conditions.into_iter().map(|it| (it, 0)).collect();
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
