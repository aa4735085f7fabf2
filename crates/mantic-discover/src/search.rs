//! A harness's whole run: survey the type, propose laws, try them, and report.

use std::env;
use std::rc::Rc;
use std::time::Duration;

use super::api::{Api, Role};
use super::guard::{self, Meter};
use super::lab::Lab;
use super::limits::{self, SMALL, UNLIMITED};
use super::mine::candidates::{Focus, Survey, propose};
use super::mine::evaluate::{Evaluator, Found};
use super::mine::law::Case;
use super::mine::numbers::number;
use super::mine::term::Terms;
use super::names;
use super::observed::is_same_bag;
use super::report::{self, Output};
use super::shape::Shape;
use super::states::{GENTLE_ROUNDS, States};
use mantic_core::engine::fault::Quiet;
use mantic_core::engine::table::Takes;
use mantic_core::engine::value::{Call, Value};

/// A small type is done after this many objects, whatever the time.
const MOST_ROUNDS: usize = 60_000;
const FEWEST_ROUNDS: usize = 10;
const SURVEYED_STATES: usize = 20;
/// An operation that needs more for the survey's small objects is a costly one.
const MOST_SURVEY_WORK: usize = 1_500_000;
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
    let _quiet = Quiet::begin();
    report::incidents::watch(api, output.clone());

    let unmeasured = Lab::new(api, api.specs.iter().map(|it| limit(it.name)).collect());
    let lab = Lab::new(api, limits::measure(&unmeasured));
    let enabled = Vec::from_iter(lab.limits.iter().map(|limit| *limit > 0));
    let mut states = States::new(&lab, &enabled);
    let survey = survey(&lab, &mut states);
    let mut terms = Terms::new(api);
    let operations = lab.operations().map(|(operation, _)| operation);
    let mut foci = Vec::from_iter(operations.map(|it| propose(&lab, &survey, &mut terms, it)));

    let mut evaluator = Evaluator::new(&lab, &terms);
    // The time for the survey counts, unless it would leave too little.
    let start = guard::processor_time();
    let time = budget.saturating_sub(start).max(budget / 2);
    let (mut objects, mut rounds, mut suspects) = (0, 0..MOST_ROUNDS, Vec::new());
    // The second half avoids what the first has found, so that one frequent bug hides no other.
    for _ in 0..2 {
        let (end, mut told) = (guard::processor_time() + time / 2, Duration::ZERO);
        for round in rounds.by_ref().take(MOST_ROUNDS / 2) {
            objects += usize::from(try_round(
                &lab,
                &mut states,
                &mut evaluator,
                &mut foci,
                round,
            ));
            let now = guard::processor_time();
            if now > end && round >= FEWEST_ROUNDS {
                break;
            }
            if now > told + Duration::from_millis(200) {
                told = now;
                output.progress(foci.iter().map(|it| it.cases).sum());
            }
        }
        report::suspects::find(&lab, &mut evaluator, &mut foci, &mut suspects);
        states.culprits = suspects.iter().filter_map(|it| it.culprit).collect();
    }
    report::write(&lab, &terms, &foci, &suspects, objects, &output);
}

/// Tries the operations on a new object, if one can be made.
fn try_round(
    lab: &Lab,
    states: &mut States<'_>,
    evaluator: &mut Evaluator<'_>,
    foci: &mut [Focus],
    round: usize,
) -> bool {
    let object = states.next(round);
    if object.is_none() && states.is_large() {
        return false;
    }
    let state = Rc::new(object.as_ref().map_or(Vec::new(), |it| it.calls.clone()));
    evaluator.set_state(object);
    guard::note_case(Vec::clear);
    let is_tainted = state
        .iter()
        .any(|call| states.culprits.contains(&call.operation));
    // A costly operation must not take the time of the others.
    let fair_share = 3 * foci.iter().map(|it| it.work).sum::<usize>() / foci.len().max(1);
    // Many objects with a few calls each find more than a few objects with all calls.
    let enough =
        (states.work() * CALLS_TO_BUILDING).max(if states.is_large() { LARGE_ROUND } else { 0 });
    // A rebuild looks at all of an object, so each object gets one.
    let mut first = foci
        .iter()
        .position(|it| lab.spec(it.operation).role == Role::Rebuild);
    for _ in 0..foci.len() {
        let position = first
            .take()
            .unwrap_or_else(|| states.generator.entropy.below(foci.len()));
        let focus = &mut foci[position];
        let needs_state = lab.spec(focus.operation).receiver != Takes::Nothing;
        let is_exempt = states.is_large() && lab.spec(focus.operation).role == Role::Rebuild;
        if focus.work > fair_share && !is_exempt || needs_state && state.is_empty() {
            continue;
        }
        let Some(call) = states.call(focus.operation) else {
            continue;
        };
        let state = if needs_state {
            Rc::clone(&state)
        } else {
            Rc::default()
        };
        let meter = Meter::start();
        try_case(
            lab,
            evaluator,
            focus,
            &Rc::new(Case {
                state,
                call,
                is_tainted,
            }),
            states.is_large(),
        );
        focus.work += meter.work();
        if states.work() > enough && round >= GENTLE_ROUNDS {
            break;
        }
    }
    !state.is_empty()
}

fn try_case(
    lab: &Lab,
    evaluator: &mut Evaluator<'_>,
    focus: &mut Focus,
    case: &Rc<Case>,
    is_large: bool,
) {
    guard::note_case(|calls| {
        if calls.len() != case.state.len() + 1 {
            calls.clone_from(&case.state);
        }
        calls.truncate(case.state.len());
        calls.push(case.call.clone());
    });
    evaluator.set_arguments(&case.call.arguments);
    let result = evaluator.find(focus.result);
    let has_panicked = matches!(result, Found::Refused);
    focus.cases += usize::from(!matches!(result, Found::Undefined) || !focus.outcomes.is_empty());
    if lab.panics.borrow().has_panicked(focus.operation) {
        focus.preconditions.retain_mut(|(conditions, count)| {
            let holds = conditions.iter().all(|it| evaluator.is_true(*it));
            *count += u32::from(holds);
            !(holds && has_panicked)
        });
    }
    let is_negative = matches!(&result,
        Found::Value(value) if matches!(**value, Value::Int(0) | Value::Variant(0, _)));
    let is_thorough = focus.cases.is_multiple_of(3);
    focus.laws.retain_mut(|law| {
        // Only an expected law is worth its cost on a large object.
        let is_due = (is_thorough || !law.is_settled()) && (law.is_expected || !is_large);
        if (!has_panicked || law.together.is_some()) && is_due {
            law.count(evaluator, case, is_negative);
        }
        law.is_open()
    });
}

fn survey(lab: &Lab, states: &mut States<'_>) -> Survey {
    let mut is_steady = vec![true; lab.api.specs.len()];
    let mut work = vec![0; lab.api.specs.len()];
    let (mut numbers, mut texts) = (0, 0);
    for mut object in (0..SURVEYED_STATES)
        .filter_map(|round| states.next(round))
        .collect::<Vec<_>>()
    {
        if let Some(Value::Text(text)) = lab.look(&mut object, lab.view) {
            texts += 1;
            numbers += usize::from(number(&text).is_some());
        }
        for (operation, spec) in lab.operations().filter(|(_, spec)| spec.is_behaviour()) {
            let Some(mut call) = states.call(operation) else {
                continue;
            };
            call.adopts = spec.makes();
            let state = if spec.receiver == Takes::Nothing {
                &[]
            } else {
                &object.calls[..]
            };
            if work[operation] <= MOST_SURVEY_WORK {
                let meter = Meter::start();
                is_steady[operation] &= repeats(lab, state, &call);
                work[operation] += meter.work();
            }
        }
    }
    let is_cheap = Vec::from_iter(work.iter().map(|it| *it <= MOST_SURVEY_WORK));
    states.is_cheap.clone_from(&is_cheap);
    let mut observers = Vec::from_iter(lab.view);
    for (operation, spec) in lab.operations() {
        let is_new = observers.iter().all(|it| lab.spec(*it).code != spec.code);
        let only_looks = spec.receiver == Takes::Shared && spec.is_behaviour() && !spec.makes();
        let shows_content = spec.result != Shape::UNIT && !names::shows_storage(spec.name);
        if only_looks
            && shows_content
            && is_new
            && is_steady[operation]
            && is_cheap[operation]
            && !spec.is_chain()
        {
            observers.push(operation);
        }
    }
    let can_grow = lab
        .find(|spec| spec.method.contains("reserve") || spec.method == "shrink_to_fit")
        .is_some();
    Survey {
        observers,
        is_cheap,
        is_steady,
        bound: lab.find_query(names::is_capacity).filter(|_| !can_grow),
        is_number: lab.len.is_none() && numbers * 10 > texts * 8,
    }
}

/// Whether a call shows and leaves the same twice, up to order.
fn repeats(lab: &Lab, state: &[Call], call: &Call) -> bool {
    guard::note_case(|case| *case = [state, std::slice::from_ref(call)].concat());
    let [first, second] = [(); 2].map(|()| {
        let mut object = lab.build(state).unwrap_or_default();
        let result = lab.try_call(&mut object, call, true).ok()?;
        Some([result, lab.look(&mut object, lab.view).unwrap_or_default()])
    });
    let mut pairs = first.iter().flatten().zip(second.iter().flatten());
    pairs.all(|(first, second)| first == second || is_same_bag(first, second))
}
