//! Finds out which operations take an integer as a size, before a huge one exhausts memory.
//!
//! No call is timed, since the limits would then differ between runs. An operation that counts up
//! to its argument hangs at the last step, and the harness starts again with small values for it.

use mantic_core::engine::{ByState, Call, Domain, Value};

use super::executor::{CallExecutor, Object};
use super::objects::ObjectGenerator;
use super::watchdog::{CALL_LOG, CostCounter};

pub(crate) const SMALL: i128 = 300;
pub(crate) const UNLIMITED: i128 = i128::MAX;
/// The limits that are tried in turn. What is cheap at the last is taken to be cheap beyond it.
const STEPS: [i128; 4] = [5_000, 140_000, 1 << 24, 1 << 30];
const TRIALS: usize = 8;
const MAX_BYTES_OF_COLLECTION: usize = 100_000;
/// A value of this size, such as a long number, is already slow to work with.
const MAX_BYTES_OF_VALUE: usize = 10_000;

/// The limit of each operation, which is at most its present one in `executor`.
pub(crate) fn measure(executor: &CallExecutor, seed: u64) -> Vec<i128> {
    let small = Vec::from_iter(executor.limits.iter().map(|limit| SMALL.min(*limit)));
    let small_executor = CallExecutor::new(executor.api, small);

    let mut objects = ObjectGenerator::new(&small_executor, seed);
    let samples = Vec::from_iter((0..40).filter_map(|round| objects.next(round)));
    let mut limits = small_executor.limits.clone();
    for (operation, _) in executor.operations() {
        let trials = samples.iter().rev().take(TRIALS).filter_map(|sample| {
            let state = match executor.spec(operation).is_constructor() {
                true => &[],
                false => &sample.calls[..],
            };
            Some((state, objects.call(operation)?))
        });
        let allowed = STEPS.partition_point(|step| *step <= executor.limits[operation]);
        let mut cheap = &STEPS[..allowed];
        for (trial, (state, call)) in trials.enumerate() {
            let is_cheap_at =
                |step: &&i128| is_cheap(executor, state, &raised(executor, &call, **step, trial));
            cheap = &cheap[..cheap.iter().take_while(is_cheap_at).count()];
        }
        limits[operation] = match cheap.last() {
            Some(step) if Some(step) == STEPS.last() => executor.limits[operation],
            Some(step) => *step,
            None => limits[operation],
        };
    }
    limits
}

fn is_cheap(executor: &CallExecutor, state: &[Call], call: &Call) -> bool {
    CALL_LOG.set(state, call);
    let max_bytes = match executor.is_collection() {
        true => MAX_BYTES_OF_COLLECTION,
        false => MAX_BYTES_OF_VALUE,
    };
    // The first call may also set up a table that later ones share.
    (0..2).any(|_| {
        let mut object: Object = executor.build(state).unwrap_or_default();
        let counter = CostCounter::start();
        let _ = executor.try_call(&mut object, call, false);
        counter.bytes() <= max_bytes
    })
}

/// The call with `limit` for one of its arguments' integers, or for all.
fn raised(executor: &CallExecutor, call: &Call, limit: i128, trial: usize) -> Call {
    let parameters = &executor.table.operations[call.operation].parameters;
    let chosen = trial % (parameters.len() + 1);
    let mut values = call.arguments.to_vec();
    for (position, (parameter, value)) in parameters.iter().zip(&mut values).enumerate() {
        if let ByState::Fixed(domain) = &parameter.domain
            && (chosen == position || chosen == parameters.len())
        {
            raise(domain, value, limit);
        }
    }
    call.with_arguments(&values)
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
