//! Finds out which operations take an integer as a size, before a huge one exhausts memory.

use std::time::{Duration, Instant};

use super::guard;
use super::lab::{Lab, Object};
use super::states::States;
use mantic_core::engine::domain::Domain;
use mantic_core::engine::table::ByState;
use mantic_core::engine::value::{Arguments, Call, Value};

pub(crate) const SMALL: i128 = 300;
pub(crate) const UNLIMITED: i128 = i128::MAX;
/// The limits that are tried in turn. What is cheap at the last is taken to be cheap beyond it.
const STEPS: [i128; 4] = [5_000, 140_000, 1 << 24, 1 << 30];
const TRIALS: usize = 8;
const MOST_BYTES: usize = 100_000;
const LONGEST: Duration = Duration::from_millis(4);

/// The limit of each operation, which is at most its present one in `lab`.
pub(crate) fn measure(lab: &Lab) -> Vec<i128> {
    let small = Vec::from_iter(lab.limits.iter().map(|limit| SMALL.min(*limit)));
    let small_lab = Lab::new(lab.api, small);
    let enabled = Vec::from_iter(lab.limits.iter().map(|limit| *limit > 0));
    let mut states = States::new(&small_lab, &enabled);
    let samples = Vec::from_iter((0..40).filter_map(|round| states.next(round)));
    let mut limits = small_lab.limits.clone();
    for (operation, _) in lab.operations() {
        let trials = samples.iter().rev().take(TRIALS).filter_map(|sample| {
            let state = match lab.spec(operation).is_constructor() {
                true => &[],
                false => &sample.calls[..],
            };
            Some((state, states.call(operation)?))
        });
        let trials = Vec::from_iter(trials);
        let is_cheap_at = |step: &&i128| {
            let mut trials = trials.iter().enumerate();
            trials.all(|(trial, (state, call))| {
                is_cheap(lab, state, &raised(lab, call, **step, trial))
            })
        };
        let allowed = STEPS.iter().filter(|step| **step <= lab.limits[operation]);
        limits[operation] = match allowed.take_while(is_cheap_at).last() {
            Some(step) if Some(step) == STEPS.last() => lab.limits[operation],
            Some(step) => *step,
            None => limits[operation],
        };
    }
    limits
}

fn is_cheap(lab: &Lab, state: &[Call], call: &Call) -> bool {
    guard::note_case(|case| *case = [state, std::slice::from_ref(call)].concat());
    // A busy machine can delay one call, but hardly three.
    (0..3).any(|_| {
        let mut object: Object = lab.build(state).unwrap_or_default();
        let (before, start) = (guard::allocated(), Instant::now());
        let is_returned = lab.try_call(&mut object, call, false).is_ok();
        let bytes = guard::allocated().wrapping_sub(before);
        // A panic takes long, whatever its cause.
        bytes <= MOST_BYTES && (!is_returned || start.elapsed() <= LONGEST)
    })
}

/// The call with `limit` for one of its arguments' integers, or for all.
fn raised(lab: &Lab, call: &Call, limit: i128, trial: usize) -> Call {
    let parameters = &lab.table.operations[call.operation].parameters;
    let chosen = trial % (parameters.len() + 1);
    let mut values = call.arguments.to_vec();
    for (position, (parameter, value)) in parameters.iter().zip(&mut values).enumerate() {
        if let ByState::Fixed(domain) = &parameter.domain
            && (chosen == position || chosen == parameters.len())
        {
            raise(domain, value, limit);
        }
    }
    Call {
        arguments: Arguments::copied_from(&values),
        ..*call
    }
}

fn raise(domain: &Domain, value: &mut Value, limit: i128) {
    match (domain, value) {
        // Neither a choice nor a `char` is a size.
        (Domain::Int(_, max, _), Value::Int(number))
            if *max > SMALL && *max != char::MAX as i128 =>
        {
            *number = limit.min(*max);
        }
        (Domain::List(item) | Domain::Span(item), Value::List(items)) => {
            if let Some(last) = items.last_mut() {
                raise(item, last, limit);
            }
        }
        (Domain::Tuple(fields), Value::List(items)) => {
            for (field, item) in fields.iter().zip(items) {
                raise(field, item, limit);
            }
        }
        (Domain::OneOf(variants), Value::Variant(position, content)) => {
            raise(&variants[*position], content, limit);
        }
        _ => {}
    }
}
