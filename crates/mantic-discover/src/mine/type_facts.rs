//! What a few small objects show about the type, before any law is proposed.

use mantic_core::engine::{Call, Receiver, Value};

use super::numbers::number;
use crate::api::Spec;
use crate::executor::CallExecutor;
use crate::names;
use crate::objects::ObjectGenerator;
use crate::observed::is_same_bag;
use crate::shape::Shape;
use crate::watchdog::{CALL_LOG, CostCounter};

const SAMPLE_OBJECTS: usize = 20;
/// An operation is cheap if its calls on all sample objects cost at most this much.
const MAX_SAMPLE_COST: usize = 1_500_000;
/// The type is a number if more than this share of its views, in percent, parse as one.
const MIN_NUMERIC_PCT: usize = 80;

pub(crate) struct TypeFacts {
    /// The cheap, deterministic operations that show content and change nothing.
    pub(crate) observers: Vec<usize>,
    /// For each operation, whether it is fast enough to be called in the laws of others.
    pub(crate) is_cheap: Vec<bool>,
    /// For each operation, whether the same calls give the same result, up to order.
    pub(crate) is_deterministic: Vec<bool>,
    /// The operation that returns the capacity, if the type cannot grow.
    pub(crate) bound: Option<usize>,
    pub(crate) is_number: bool,
}

impl TypeFacts {
    pub(crate) fn measure(executor: &CallExecutor, objects: &mut ObjectGenerator<'_>) -> TypeFacts {
        let mut is_deterministic = vec![true; executor.api.specs.len()];
        let mut cost = vec![0; executor.api.specs.len()];
        let (mut numbers, mut texts) = (0, 0);
        for mut object in Vec::from_iter((0..SAMPLE_OBJECTS).filter_map(|it| objects.next(it))) {
            if let Some(Value::Text(text)) = executor.observe(&mut object, executor.view) {
                texts += 1;
                numbers += usize::from(number(&text).is_some());
            }
            for (operation, spec) in executor.operations().filter(|it| it.1.is_behaviour()) {
                if let Some(call) = objects.call(operation)
                    && cost[operation] <= MAX_SAMPLE_COST
                {
                    let has_receiver = spec.receiver != Receiver::Nothing;
                    let state = if has_receiver { &object.calls[..] } else { &[] };
                    let (call, counter) = (call.replacing_self(spec.makes()), CostCounter::start());
                    is_deterministic[operation] &= repeats(executor, state, &call);
                    cost[operation] += counter.cost();
                }
            }
        }
        let is_cheap = Vec::from_iter(cost.iter().map(|it| *it <= MAX_SAMPLE_COST));
        let mut observers = Vec::from_iter(executor.view);
        for (operation, spec) in executor.operations().filter(|it| shows_content(it.1)) {
            let is_same = |other: &usize| executor.spec(*other).code == spec.code;
            if !observers.iter().any(is_same) && is_deterministic[operation] && is_cheap[operation]
            {
                observers.push(operation);
            }
        }
        let resizes = |it: &Spec| it.method.contains("reserve") || it.method == "shrink_to_fit";
        let capacity = executor.find_query(names::is_capacity);
        TypeFacts {
            observers,
            is_cheap,
            is_deterministic,
            bound: capacity.filter(|_| executor.find(resizes).is_none()),
            is_number: executor.len.is_none() && numbers * 100 > texts * MIN_NUMERIC_PCT,
        }
    }
}

fn shows_content(spec: &Spec) -> bool {
    let only_reads = spec.receiver == Receiver::Shared && spec.is_behaviour() && !spec.makes();
    only_reads && spec.result != Shape::UNIT && !spec.is_chain() && !names::shows_storage(spec.name)
}

/// Whether two runs of a call give the same result and leave the same view, up to order.
fn repeats(executor: &CallExecutor, state: &[Call], call: &Call) -> bool {
    CALL_LOG.set(state, call);
    let [first, second] = [(); 2].map(|()| {
        let mut object = executor.build(state).unwrap_or_default();
        let result = executor.try_call(&mut object, call, true).ok()?;
        let view = executor.observe(&mut object, executor.view);
        Some([result, view.unwrap_or_default()])
    });
    let mut pairs = first.iter().flatten().zip(second.iter().flatten());
    pairs.all(|(first, second)| first == second || is_same_bag(first, second))
}
