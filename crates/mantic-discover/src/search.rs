//! A harness's whole run: survey the type, propose laws, try them, and report.

use std::env;
use std::rc::Rc;
use std::time::Duration;

use super::api::{Api, Role};
use super::executor::CallExecutor;
use super::limits::{self, SMALL, UNLIMITED};
use super::mine::candidates::{OperationLaws, TypeFacts, propose};
use super::mine::evaluate::{Evaluator, TermValue};
use super::mine::law::Case;
use super::mine::numbers::number;
use super::mine::term::Terms;
use super::names;
use super::objects::{ObjectGenerator, WARM_UP_ROUNDS};
use super::observed::is_same_bag;
use super::report::{self, Output};
use super::shape::Shape;
use super::watchdog::{self, CALL_LOG, CostCounter};
use mantic_core::engine::fault::SilencePanics;
use mantic_core::engine::table::Receiver;
use mantic_core::engine::value::{Call, Value};

/// A small type is done after this many objects, whatever the time.
const MAX_ROUNDS: usize = 60_000;
const MIN_ROUNDS: usize = 10;
const SAMPLE_OBJECTS: usize = 20;
/// An operation that needs more for the survey's small objects is a costly one.
const MAX_SAMPLE_COST: usize = 1_500_000;
/// A round ends once it has cost this many times as much as its object.
const CALLS_TO_BUILDING: usize = 4;

/// A large object is rare, so it gets this much work even if it was cheap to make.
const LARGE_ROUND: usize = 2_000_000;

/// The `main` of a harness.
///
/// Its arguments are the folder for its output, the milliseconds that it may search, and any
/// number of `small=NAME` and `skip=NAME`, which restrict operations after an incident.
pub fn run(api: &'static Api) {
    let arguments = Vec::from_iter(env::args().skip(1));
    let [folder, milliseconds, restrictions @ ..] = &arguments[..] else {
        panic!("a harness is run by `cargo mantic discover`");
    };
    let output = Output::new(folder);
    let budget = Duration::from_millis(milliseconds.parse().unwrap_or(0));
    let limit = |name: &str| match () {
        () if restrictions.contains(&format!("skip={name}")) => 0,
        () if restrictions.contains(&format!("small={name}")) => SMALL,
        () => UNLIMITED,
    };
    let _silence = SilencePanics::begin();
    report::fatal_errors::watch(api, output.clone());

    let unmeasured = CallExecutor::new(api, api.specs.iter().map(|it| limit(it.name)).collect());
    let executor = CallExecutor::new(api, limits::measure(&unmeasured));
    let enabled = Vec::from_iter(executor.limits.iter().map(|limit| *limit > 0));
    let mut objects = ObjectGenerator::new(&executor, &enabled);
    let facts = measure_type(&executor, &mut objects);
    let mut terms = Terms::new(api);
    let operations = executor.operations().map(|(operation, _)| operation);
    let mut targets =
        Vec::from_iter(operations.map(|it| propose(&executor, &facts, &mut terms, it)));

    let mut evaluator = Evaluator::new(&executor, &terms);
    // The time for the survey counts, unless it would leave too little.
    let start = watchdog::cpu_time();
    let time = budget.saturating_sub(start).max(budget / 2);
    let (mut object_count, mut rounds, mut suspects) = (0, 0..MAX_ROUNDS, Vec::new());
    // The second half avoids what the first has found, so that one frequent bug hides no other.
    for _ in 0..2 {
        let (end, mut last_progress) = (watchdog::cpu_time() + time / 2, Duration::ZERO);
        for round in rounds.by_ref().take(MAX_ROUNDS / 2) {
            object_count += usize::from(try_round(
                &executor,
                &mut objects,
                &mut evaluator,
                &mut targets,
                round,
            ));
            let now = watchdog::cpu_time();
            if now > end && round >= MIN_ROUNDS {
                break;
            }
            if now > last_progress + Duration::from_millis(200) {
                last_progress = now;
                output.progress(targets.iter().map(|it| it.cases).sum());
            }
        }
        report::suspects::find(&executor, &mut evaluator, &mut targets, &mut suspects);
        objects.faulty_ops = suspects.iter().filter_map(|it| it.faulty_op).collect();
    }
    report::write(
        &executor,
        &terms,
        &targets,
        &suspects,
        object_count,
        &output,
    );
}

/// Tries the operations on a new object, if one can be made.
fn try_round(
    executor: &CallExecutor,
    objects: &mut ObjectGenerator<'_>,
    evaluator: &mut Evaluator<'_>,
    targets: &mut [OperationLaws],
    round: usize,
) -> bool {
    let object = objects.next(round);
    if object.is_none() && objects.is_large() {
        return false;
    }
    let state = Rc::new(object.as_ref().map_or(Vec::new(), |it| it.calls.clone()));
    evaluator.set_state(object);
    CALL_LOG.truncate(0);
    let has_faulty_call = state
        .iter()
        .any(|call| objects.faulty_ops.contains(&call.operation));
    // A costly operation must not take the time of the others.
    let fair_share = 3 * targets.iter().map(|it| it.cost).sum::<usize>() / targets.len().max(1);
    // Many objects with a few calls each find more than a few objects with all calls.
    let enough =
        (objects.cost() * CALLS_TO_BUILDING).max(if objects.is_large() { LARGE_ROUND } else { 0 });
    // A rebuild looks at all of an object, so each object gets one.
    let mut first = targets
        .iter()
        .position(|it| executor.spec(it.operation).role == Role::Rebuild);
    for _ in 0..targets.len() {
        let position = first
            .take()
            .unwrap_or_else(|| objects.generator.entropy.below(targets.len()));
        let target = &mut targets[position];
        let needs_state = executor.spec(target.operation).receiver != Receiver::Nothing;
        let is_exempt = objects.is_large() && executor.spec(target.operation).role == Role::Rebuild;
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
        try_case(
            executor,
            evaluator,
            target,
            &Rc::new(Case {
                state,
                call,
                has_faulty_call,
            }),
            objects.is_large(),
        );
        target.cost += counter.cost();
        if !needs_state {
            // The call has taken the place of the constructor in the log.
            CALL_LOG.truncate(0);
        }
        if objects.cost() > enough && round >= WARM_UP_ROUNDS {
            break;
        }
    }
    !state.is_empty()
}

fn try_case(
    executor: &CallExecutor,
    evaluator: &mut Evaluator<'_>,
    target: &mut OperationLaws,
    case: &Rc<Case>,
    is_large: bool,
) {
    CALL_LOG.extend(&case.state, &case.call);
    evaluator.set_arguments(&case.call.arguments);
    let result = evaluator.find(target.result);
    let has_panicked = matches!(result, TermValue::Refused);
    target.cases +=
        usize::from(!matches!(result, TermValue::Undefined) || !target.outcomes.is_empty());
    if executor.panics.borrow().has_panicked(target.operation) {
        target.preconditions.retain_mut(|(conditions, count)| {
            let holds = conditions.iter().all(|it| evaluator.is_true(*it));
            *count += u32::from(holds);
            !(holds && has_panicked)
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

fn measure_type(executor: &CallExecutor, objects: &mut ObjectGenerator<'_>) -> TypeFacts {
    let mut is_deterministic = vec![true; executor.api.specs.len()];
    let mut cost = vec![0; executor.api.specs.len()];
    let (mut numbers, mut texts) = (0, 0);
    for mut object in (0..SAMPLE_OBJECTS)
        .filter_map(|round| objects.next(round))
        .collect::<Vec<_>>()
    {
        if let Some(Value::Text(text)) = executor.observe(&mut object, executor.view) {
            texts += 1;
            numbers += usize::from(number(&text).is_some());
        }
        for (operation, spec) in executor
            .operations()
            .filter(|(_, spec)| spec.is_behaviour())
        {
            let Some(mut call) = objects.call(operation) else {
                continue;
            };
            call.replaces_self = spec.makes();
            let state = if spec.receiver == Receiver::Nothing {
                &[]
            } else {
                &object.calls[..]
            };
            if cost[operation] <= MAX_SAMPLE_COST {
                let counter = CostCounter::start();
                is_deterministic[operation] &= repeats(executor, state, &call);
                cost[operation] += counter.cost();
            }
        }
    }
    let is_cheap = Vec::from_iter(cost.iter().map(|it| *it <= MAX_SAMPLE_COST));
    objects.is_cheap.clone_from(&is_cheap);
    let mut observers = Vec::from_iter(executor.view);
    for (operation, spec) in executor.operations() {
        let is_new = observers
            .iter()
            .all(|it| executor.spec(*it).code != spec.code);
        let only_looks = spec.receiver == Receiver::Shared && spec.is_behaviour() && !spec.makes();
        let shows_content = spec.result != Shape::UNIT && !names::shows_storage(spec.name);
        if only_looks
            && shows_content
            && is_new
            && is_deterministic[operation]
            && is_cheap[operation]
            && !spec.is_chain()
        {
            observers.push(operation);
        }
    }
    let can_grow = executor
        .find(|spec| spec.method.contains("reserve") || spec.method == "shrink_to_fit")
        .is_some();
    TypeFacts {
        observers,
        is_cheap,
        is_deterministic,
        bound: executor
            .find_query(names::is_capacity)
            .filter(|_| !can_grow),
        is_number: executor.len.is_none() && numbers * 10 > texts * 8,
    }
}

/// Whether a call shows and leaves the same twice, up to order.
fn repeats(executor: &CallExecutor, state: &[Call], call: &Call) -> bool {
    CALL_LOG.set(state, call);
    let [first, second] = [(); 2].map(|()| {
        let mut object = executor.build(state).unwrap_or_default();
        let result = executor.try_call(&mut object, call, true).ok()?;
        Some([
            result,
            executor
                .observe(&mut object, executor.view)
                .unwrap_or_default(),
        ])
    });
    let mut pairs = first.iter().flatten().zip(second.iter().flatten());
    pairs.all(|(first, second)| first == second || is_same_bag(first, second))
}
