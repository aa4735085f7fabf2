//! A law, `guards => left == right`, and the evidence on it. All families share this checker.

use std::rc::Rc;

use mantic_core::engine::{Call, Value};

use super::evaluate::{Evaluator, TermValue};
use super::term::Id;
use crate::observed::is_same_bag;

/// The informative cases that a law needs.
pub(crate) const MIN_CASES: u32 = 20;
const MAX_EXAMPLES: usize = 4;
/// Two reals count as equal within this share of the larger, or of 1.
pub(crate) const TOLERANCE: f64 = 1e-5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LawKind {
    /// The right side is a pure function of the arguments and of what was seen before.
    Model,
    /// A model that puts a new item in a certain place.
    Insertion,
    /// The view is in ascending order.
    Sorted,
    /// The call leaves the view as it was.
    Unchanged,
    /// Two sequences of calls agree.
    Relation,
    /// Objects that look alike behave alike.
    Equivalence,
    /// An operation's own assertions hold.
    Rule,
}

impl LawKind {
    /// Whether such a law says what a call does, without reference to other calls.
    pub(crate) fn is_model(self) -> bool {
        matches!(
            self,
            LawKind::Model | LawKind::Insertion | LawKind::Unchanged
        )
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Law {
    pub(crate) kind: LawKind,
    pub(crate) left: Id,
    pub(crate) right: Id,
    pub(crate) guards: Vec<Id>,
    /// The result or the object that the law is about.
    pub(crate) topic: Id,
    /// Whether the names of the methods suggest the law.
    pub(crate) is_expected: bool,
    /// Whether the law has one tally for positive results (`true`, `Some`) and one for negative
    /// ones.
    pub(crate) is_split: bool,
    pub(crate) is_approximate: bool,
    /// A case in which `left` equals this tells nothing, since the call has done nothing.
    pub(crate) baseline: Option<Id>,
    /// Two terms of which both must fail, by a panic or by returning no object, or neither.
    pub(crate) together: Option<[Id; 2]>,
    /// The type's own `==`, which overrules views that differ, as those of 1.0 and 1.00 do.
    pub(crate) equality: Option<Id>,
    pub(crate) tallies: [Tally; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CheckResult {
    /// A guard is false.
    Excluded,
    Undefined,
    Holds,
    /// The sides are lists with the same items.
    Reordered,
    Fails,
}

/// An object's calls, and then the call under test.
#[derive(Debug)]
pub(crate) struct Case {
    pub(crate) state: Rc<Vec<Call>>,
    pub(crate) call: Call,
    /// Whether the state has a call of an operation that is already known to corrupt objects.
    pub(crate) has_faulty_call: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    pub(crate) cases: u32,
    pub(crate) undefined: u32,
    /// The cases in which the law held, and its sides had a new value.
    pub(crate) informative: u32,
    pub(crate) failed: u32,
    pub(crate) reordered: u32,
    pub(crate) is_refuted: bool,
    pub(crate) failures: Vec<Rc<Case>>,
    pub(crate) reorderings: Vec<Rc<Case>>,
    last: Option<Rc<Value>>,
}

impl Tally {
    /// Whether the law has held, at least up to order, in enough cases.
    pub(crate) fn holds(&self) -> bool {
        self.failed == 0 && self.informative >= MIN_CASES
    }

    pub(crate) fn rate(&self, failures: u32) -> f64 {
        f64::from(failures) / f64::from(self.informative + self.failed).max(1.0)
    }
}

impl Law {
    pub(crate) fn new(kind: LawKind, topic: Id, left: Id, right: Id) -> Law {
        Law {
            kind,
            left,
            right,
            guards: Vec::new(),
            topic,
            is_expected: false,
            is_split: false,
            is_approximate: false,
            baseline: None,
            together: None,
            equality: None,
            tallies: Default::default(),
        }
    }

    pub(crate) fn with_baseline(self, baseline: Option<Id>) -> Law {
        Law { baseline, ..self }
    }

    pub(crate) fn check(&self, evaluator: &mut Evaluator<'_>) -> CheckResult {
        if !self.guards.iter().all(|guard| evaluator.is_true(*guard)) {
            return CheckResult::Excluded;
        }
        if let Some([first, second]) = self.together {
            match (evaluator.find(first), evaluator.find(second)) {
                (TermValue::Undefined, _) | (_, TermValue::Undefined) => {
                    return CheckResult::Undefined;
                }
                (TermValue::Failed, TermValue::Failed) => return CheckResult::Excluded,
                (TermValue::Failed, _) | (_, TermValue::Failed) => return CheckResult::Fails,
                _ => {}
            }
        }
        let Some(left) = evaluator.value(self.left) else {
            return CheckResult::Undefined;
        };
        let Some(right) = evaluator.value(self.right) else {
            return CheckResult::Undefined;
        };
        match (&*left, &*right) {
            _ if left == right => CheckResult::Holds,
            (Value::Float(left), Value::Float(right))
                if self.is_approximate
                    && (left - right).abs() <= TOLERANCE * left.abs().max(right.abs()).max(1.0) =>
            {
                CheckResult::Holds
            }
            _ if self.equality.is_some_and(|it| evaluator.is_true(it)) => CheckResult::Holds,
            _ if evaluator.terms.shape(self.left).is_list() && is_same_bag(&left, &right) => {
                CheckResult::Reordered
            }
            _ => CheckResult::Fails,
        }
    }

    /// Counts a case, in the tally for a positive result unless `is_negative`.
    pub(crate) fn count(
        &mut self,
        evaluator: &mut Evaluator<'_>,
        case: &Rc<Case>,
        is_negative: bool,
    ) {
        let side = usize::from(self.is_split && is_negative);
        if self.tallies[side].is_refuted {
            return;
        }
        let verdict = self.check(evaluator);
        let left = matches!(verdict, CheckResult::Holds | CheckResult::Reordered)
            .then(|| evaluator.value(self.left))
            .flatten();
        let baseline = left
            .as_ref()
            .and(self.baseline)
            .and_then(|it| evaluator.value(it));
        let is_constant = evaluator.terms.is_constant(self.right);
        let tally = &mut self.tallies[side];
        tally.cases += 1;
        match verdict {
            CheckResult::Undefined => tally.undefined += 1,
            CheckResult::Fails => {
                tally.failed += 1;
                keep_example(&mut tally.failures, case);
            }
            CheckResult::Reordered => {
                tally.reordered += 1;
                keep_example(&mut tally.reorderings, case);
            }
            CheckResult::Holds | CheckResult::Excluded => {}
        }
        if left.is_some() && left != baseline && (is_constant || left != tally.last) {
            tally.informative += 1;
            tally.last = left;
        }
        tally.is_refuted = match (self.kind, self.is_expected) {
            (LawKind::Rule, _) => false,
            (_, true) => tally.failed > 15 + 2 * tally.informative,
            (_, false) => tally.failed > tally.informative.min(2) + tally.informative / 16,
        };
    }

    /// Whether the law is costly to check, and has held so often that a sample of the cases will
    /// do.
    pub(crate) fn is_settled(&self) -> bool {
        let is_guess = self.kind == LawKind::Relation && !self.is_expected;
        let [positive, negative] = &self.tallies;
        (is_guess || self.kind == LawKind::Equivalence) && positive.cases + negative.cases > 100
    }

    /// Whether more cases could still confirm the law, or make it a suspect.
    pub(crate) fn is_open(&self) -> bool {
        let cases = self.tallies[0].cases + self.tallies[1].cases;
        let max_cases = if self.is_expected { u32::MAX } else { 60 };
        let is_open = |tally: &Tally| {
            let is_unused = tally.cases == 0 && (cases > 40 || !self.is_split);
            !tally.is_refuted
                && !is_unused
                && (cases < max_cases || tally.informative >= cases.ilog2().saturating_sub(4))
        };
        cases == 0 || self.tallies.iter().any(is_open)
    }
}

/// Keeps the shortest case for each last call, since those differ most in their causes.
fn keep_example(examples: &mut Vec<Rc<Case>>, case: &Rc<Case>) {
    let ending = |case: &Case| case.state.last().map(|call| call.operation);
    let is_shorter = |it: &Rc<Case>| it.state.len() <= case.state.len();
    let is_alike = |it: &Rc<Case>| ending(it) == ending(case);
    if case.has_faulty_call || examples.iter().any(|it| is_alike(it) && is_shorter(it)) {
        return;
    }
    examples.retain(|it| !is_alike(it));
    examples.insert(examples.partition_point(is_shorter), Rc::clone(case));
    examples.truncate(MAX_EXAMPLES);
}
