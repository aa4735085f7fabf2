//! A harness's whole run: measure the type, propose laws, try them on random objects, and report.

use std::env;
use std::rc::Rc;
use std::time::Duration;

use mantic_core::engine::{Receiver, SilencePanics, Value};

use crate::api::{Api, Role};
use crate::budget::Budget;
use crate::executor::CallExecutor;
use crate::limits::{self, SMALL, UNLIMITED};
use crate::mine::candidates::{OperationLaws, propose};
use crate::mine::evaluate::{Evaluator, TermValue};
use crate::mine::law::Case;
use crate::mine::term::Terms;
use crate::mine::type_facts::TypeFacts;
use crate::objects::{ObjectGenerator, WARM_UP_ROUNDS};
use crate::report::{self, Output};
use crate::watchdog::{CALL_LOG, CostCounter, cpu_time};

/// Each round has one new object. A small type is done after this many, even with calls left.
const MAX_ROUNDS: usize = 60_000;
const MIN_ROUNDS: usize = 10;
/// A round ends once it has cost this many times as much as building its object.
const ROUND_COST_FACTOR: usize = 4;
/// Large objects are rare, so a round with one may cost this much even if it was cheap to build.
const LARGE_ROUND_COST: usize = 2_000_000;
const CALLS_BETWEEN_REPORTS: usize = 200_000;

/// The `main` of a harness.
///
/// The process's arguments are the folder for its output, the calls that it may make, the seed, its
/// time limit in milliseconds, and any number of `small=NAME` and `skip=NAME`, which restrict
/// operations after a fatal error.
pub fn run(api: &'static Api) {
    let arguments = Vec::from_iter(env::args().skip(1));
    let [folder, calls, seed, milliseconds, restrictions @ ..] = &arguments[..] else {
        panic!("a harness is run by `cargo mantic discover`");
    };
    let output = Output::new(folder);
    let calls: usize = calls.parse().unwrap_or(usize::MAX);
    let seed: u64 = seed.parse().unwrap_or(0);
    let time_limit = Duration::from_millis(milliseconds.parse().unwrap_or(u64::MAX));
    let limit = |name: &str| match () {
        () if restrictions.contains(&format!("skip={name}")) => 0,
        () if restrictions.contains(&format!("small={name}")) => SMALL,
        () => UNLIMITED,
    };
    let _silence = SilencePanics::begin();
    report::fatal_errors::watch(api, output.clone());

    let unmeasured = CallExecutor::new(api, api.specs.iter().map(|it| limit(it.name)).collect());
    let executor = CallExecutor::new(api, limits::measure(&unmeasured, seed));
    let mut objects = ObjectGenerator::new(&executor, seed);
    let facts = TypeFacts::measure(&executor, &mut objects);
    objects.is_cheap.clone_from(&facts.is_cheap);
    let mut terms = Terms::new(api);
    let propose = |(operation, _)| propose(&executor, &facts, &mut terms, operation);
    let mut targets = Vec::from_iter(executor.operations().map(propose));

    let mut evaluator = Evaluator::new(&executor, &terms);
    // The time spent on measuring counts, unless it would leave too little.
    let time = time_limit.saturating_sub(cpu_time()).max(time_limit / 2);
    let (mut object_count, mut rounds, mut suspects) = (0, 0..MAX_ROUNDS, Vec::new());
    // The second half avoids what the first has found, so that one frequent bug hides no other.
    for _ in 0..2 {
        let (budget, mut unreported) = (Budget::start(calls / 2, time / 2), CostCounter::start());
        for round in rounds.by_ref().take(MAX_ROUNDS / 2) {
            let had_object = try_round(&mut objects, &mut evaluator, &mut targets, round);
            object_count += usize::from(had_object);
            if round >= MIN_ROUNDS && budget.is_spent() {
                break;
            }
            if unreported.calls() >= CALLS_BETWEEN_REPORTS {
                unreported = CostCounter::start();
                output.progress(targets.iter().map(|it| it.cases).sum());
            }
        }
        report::suspects::find(&mut evaluator, &mut targets, &mut suspects);
        objects.faulty_ops = suspects.iter().filter_map(|it| it.faulty_op).collect();
    }
    report::write(
        &evaluator,
        &targets,
        &suspects,
        &mut objects,
        &facts,
        object_count,
        &output,
    );
}

/// Tries random operations on a new object. Returns whether an object could be built.
fn try_round(
    objects: &mut ObjectGenerator<'_>,
    evaluator: &mut Evaluator<'_>,
    targets: &mut [OperationLaws],
    round: usize,
) -> bool {
    let (object, is_large) = (objects.next(round), objects.is_large());
    if object.is_none() && is_large {
        return false;
    }
    let state = Rc::new(object.as_ref().map_or(Vec::new(), |it| it.calls.clone()));
    evaluator.set_state(object);
    CALL_LOG.truncate(0);
    let is_called = |operation: &usize| state.iter().any(|call| call.operation == *operation);
    let has_faulty_call = objects.faulty_ops.iter().any(is_called);
    // A costly operation must not take the time of the others.
    let fair_share = 3 * targets.iter().map(|it| it.cost).sum::<usize>() / targets.len().max(1);
    // Many objects with a few calls each find more than a few objects with all calls.
    let least_cost = if is_large { LARGE_ROUND_COST } else { 0 };
    let max_cost = least_cost.max(objects.cost() * ROUND_COST_FACTOR);
    // A rebuild reads all of an object, so each object gets one.
    let mut first = targets.iter().position(|it| it.spec.role == Role::Rebuild);
    for _ in 0..targets.len() {
        let random = || objects.generator.entropy.below(targets.len());
        let position = first.take().unwrap_or_else(random);
        let target = &mut targets[position];
        let needs_state = target.spec.receiver != Receiver::Nothing;
        let is_exempt = is_large && target.spec.role == Role::Rebuild;
        if target.cost > fair_share && !is_exempt || needs_state && state.is_empty() {
            continue;
        }
        let Some(call) = objects.call(target.operation) else {
            continue;
        };
        let state = if needs_state {
            Rc::clone(&state)
        } else {
            Rc::default()
        };
        let counter = CostCounter::start();
        let case = Case {
            state,
            call,
            has_faulty_call,
        };
        try_case(evaluator, target, &Rc::new(case), is_large);
        target.cost += counter.cost();
        if !needs_state {
            // The call has taken the place of the constructor in the log.
            CALL_LOG.truncate(0);
        }
        if objects.cost() > max_cost && round >= WARM_UP_ROUNDS {
            break;
        }
    }
    !state.is_empty()
}

fn try_case(
    evaluator: &mut Evaluator<'_>,
    target: &mut OperationLaws,
    case: &Rc<Case>,
    is_large: bool,
) {
    CALL_LOG.extend(&case.state, &case.call);
    evaluator.set_arguments(&case.call.arguments);
    let result = evaluator.find(target.result);
    let has_panicked = matches!(result, TermValue::Failed);
    target.cases +=
        usize::from(!matches!(result, TermValue::Undefined) || !target.outcomes.is_empty());
    if evaluator.executor.needs_precondition(target.operation) {
        let lacks_key = target.spec.needs_key && matches!(result, TermValue::Undefined);
        target.preconditions.retain_mut(|(conditions, count)| {
            let holds = conditions.iter().all(|it| evaluator.is_true(*it));
            *count += u32::from(holds);
            !(holds && (has_panicked || lacks_key))
        });
    }
    let is_negative = matches!(&result,
        TermValue::Value(value) if matches!(**value, Value::Int(0) | Value::Variant(0, _)));
    let is_thorough = target.cases.is_multiple_of(3);
    target.laws.retain_mut(|law| {
        // Only an expected law is worth its cost on a large object.
        let is_due = (is_thorough || !law.is_settled()) && (law.is_expected || !is_large);
        if (!has_panicked || law.together.is_some()) && is_due {
            law.count(evaluator, case, is_negative);
        }
        law.is_open()
    });
}
