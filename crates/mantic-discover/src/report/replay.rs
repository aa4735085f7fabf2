//! Repeats an anomaly's failure, and shrinks its calls.

use std::collections::BTreeSet;
use std::time::Duration;

use mantic_core::engine::{Call, Receiver, Replay, shrink};

use super::anomalies::{Anomaly, Symptom};
use crate::budget::Budget;
use crate::executor::{CallError, Object};
use crate::mine::evaluate::Evaluator;
use crate::panics::ArgumentClass;
use crate::watchdog::CALL_LOG;

const LONG_HISTORY: usize = 16;
const CALLS_FOR_ONE: usize = 700_000;
const TIME_LIMIT_FOR_ONE: Duration = Duration::from_secs(3);

/// If the calls still show the symptom, those of them that were made.
pub(super) fn replay(
    evaluator: &mut Evaluator<'_>,
    anomaly: &Anomaly<'_>,
    calls: &[Call],
) -> Option<Vec<Call>> {
    let (call, state) = calls
        .split_last()
        .filter(|it| it.0.operation == anomaly.operation)?;
    CALL_LOG.set(state, call);
    let (executor, spec) = (evaluator.executor, anomaly.spec);
    let mut object = match spec.receiver {
        Receiver::Nothing => Object::default(),
        _ => executor.build(state)?,
    };
    let made = [&object.calls[..], std::slice::from_ref(call)].concat();
    let recurs = match &anomaly.symptom {
        Symptom::Panic(panic, class) => {
            let len = executor.collection_size(&mut object);
            ArgumentClass::of(spec, &object.calls, call, len) <= *class
                && matches!(executor.try_call(&mut object, call, true),
                    Err(CallError::Panic(again)) if again.place == panic.place)
        }
        Symptom::Law(law, verdict) => {
            evaluator.set_state(object.exists().then_some(object));
            evaluator.set_arguments(&call.arguments);
            executor.is_in_domain(call) && law.check(evaluator) == *verdict
        }
    };
    recurs.then_some(made)
}

pub(super) fn shrunk(
    evaluator: &mut Evaluator<'_>,
    anomaly: &Anomaly<'_>,
    calls: &[Call],
) -> Option<Vec<Call>> {
    let executor = evaluator.executor;
    let budget = budget_for_shrinking();
    let must_stop = || budget.is_spent();
    let mut replay = |calls: &[Call]| replay(evaluator, anomaly, calls);
    let calls = with_equal_calls(replay(calls)?, &mut replay);
    let calls = shrink(calls, &[], &mut replay, &must_stop);
    let (call, state) = calls.split_last()?;
    // The shrinker only takes away, and a value often has a constructor that needs no history.
    let shortcuts = (state.len() > 1).then(|| executor.shortcuts(state));
    let mut shortcuts = shortcuts.into_iter().flatten();
    let shorter = shortcuts.find_map(|it| replay(&[it, call.clone()]));
    Some(shorter.map_or(calls, |it| shrink(it, &[], &mut replay, &must_stop)))
}

pub(super) fn budget_for_shrinking() -> Budget {
    Budget::start(CALLS_FOR_ONE, TIME_LIMIT_FOR_ONE)
}

/// Where only the size of an object matters, its many calls can all be the same. That is found
/// far sooner than by lowering each value.
fn with_equal_calls(mut calls: Vec<Call>, replay: Replay<'_>) -> Vec<Call> {
    if calls.len() <= LONG_HISTORY {
        return calls;
    }
    let operations = BTreeSet::from_iter(calls[1..].iter().map(|call| call.operation));
    for operation in operations {
        let mut equal = calls.clone();
        let [_constructor, history @ .., _last] = &mut equal[..] else {
            break;
        };
        let mut own = history
            .iter_mut()
            .filter(|call| call.operation == operation);
        if let Some(first) = own.next() {
            own.for_each(|call| call.clone_from(first));
        }
        calls = replay(&equal).unwrap_or(calls);
    }
    calls
}
