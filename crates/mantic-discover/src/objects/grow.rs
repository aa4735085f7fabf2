//! Grows one object by random calls.

use mantic_core::engine::{
    ByState, Call, Entropy, Phase, Progress, Receiver, SequencePlan, Strategy, Value,
};

use super::ObjectGenerator;
use super::sizes::SizeEffect;
use crate::api::Spec;
use crate::executor::{CallError, Object};
use crate::names;
use crate::shape::Shape;
use crate::watchdog::{CALL_LOG, CostCounter};

/// How many times as likely as another a favoured operation is.
const FAVOUR: u64 = 30;
/// How often constructors may refuse their arguments before a round goes without an object.
const CONSTRUCTOR_ATTEMPTS: usize = 30;

/// The strategy for the calls that build one object.
struct Growth<'g, 'a> {
    objects: &'g mut ObjectGenerator<'a>,
    object: Object,
    is_main: bool,
    /// Drawn once the constructor has succeeded.
    method_weights: Vec<u64>,
    counter: CostCounter,
}

/// The calls have left no object to try laws on.
struct ObjectLost;

impl<'a> Strategy<'a> for Growth<'_, 'a> {
    type Error = ObjectLost;

    fn entropy(&mut self) -> &mut Entropy<'a> {
        &mut self.objects.generator.entropy
    }

    fn weigh(
        &mut self,
        phase: Phase,
        _: Option<usize>,
        weights: &mut Vec<u64>,
    ) -> Result<(), ObjectLost> {
        let is_large = self.objects.is_large();
        let for_growth = |(weight, effect): (&u64, &SizeEffect)| match effect.grows() {
            true if is_large => weight * (1 + effect.max_growth.isqrt()),
            true => *weight,
            false => weight.div_ceil(FAVOUR),
        };
        let methods = self.method_weights.iter();
        *weights = match phase {
            Phase::Construct => self.objects.weights(self.is_main, Spec::is_constructor),
            Phase::Grow => methods.zip(&self.objects.effects).map(for_growth).collect(),
            Phase::Mix => self.method_weights.clone(),
        };
        Ok(())
    }

    fn attempt(&mut self, phase: Phase, operation: usize) -> Result<Progress, ObjectLost> {
        match (phase, self.objects.call(operation)) {
            (Phase::Construct, Some(call)) if self.objects.step(&mut self.object, &call) => {
                self.method_weights = self.objects.weights(self.is_main, Spec::changes_object);
                Ok(Progress::Made)
            }
            (Phase::Construct, _) => Ok(Progress::Skipped),
            (_, Some(call)) => self.burst(phase, call),
            (_, None) => Ok(Progress::Made),
        }
    }
}

impl Growth<'_, '_> {
    /// Makes the call once or, to reach large sizes in few steps, many times in a row.
    fn burst(&mut self, phase: Phase, mut call: Call) -> Result<Progress, ObjectLost> {
        let objects = &mut *self.objects;
        let (class, spec) = (objects.class(), objects.executor.spec(call.operation));
        let entropy = &mut objects.generator.entropy;
        let grows = objects.effects[call.operation].grows() || entropy.percent(20);
        call.replaces_self =
            spec.makes() && (spec.receiver != Receiver::Exclusive || entropy.percent(30));
        let burst_pct = if phase == Phase::Grow { 50 } else { 10 };
        let is_burst = objects.is_collection && grows && entropy.percent(burst_pct);
        let repeats = if is_burst {
            entropy.pick(class.bursts)
        } else {
            1
        };
        let stride = entropy.pick(&[None, None, Some(1), Some(1), Some(2), Some(-1)]);
        for _ in 0..repeats {
            if self.counter.cost() > class.max_cost {
                return Ok(Progress::Ended);
            }
            if !objects.step(&mut self.object, &call) {
                break;
            }
            if is_burst {
                call = objects.following(&call, stride).ok_or(ObjectLost)?;
            }
        }
        self.object
            .exists()
            .then_some(Progress::Made)
            .ok_or(ObjectLost)
    }
}

impl ObjectGenerator<'_> {
    /// Only the main object may take others as arguments, or replays would nest without end.
    pub(super) fn object(&mut self, steps: usize, is_main: bool) -> Option<Object> {
        self.edge_cases().len = 0;
        CALL_LOG.truncate(0);
        let plan = SequencePlan {
            len: 1 + steps,
            growth_end: 2 + steps / 4,
            max_skips: CONSTRUCTOR_ATTEMPTS,
            weights_vary: false,
        };
        let mut growth = Growth {
            objects: self,
            object: Object::default(),
            is_main,
            method_weights: Vec::new(),
            counter: CostCounter::start(),
        };
        plan.run(&mut growth).ok()?;
        Some(growth.object).filter(Object::exists)
    }

    /// The next call of a burst: the same with its first integer moved on, or with new arguments.
    fn following(&mut self, call: &Call, stride: Option<i128>) -> Option<Call> {
        let parameters = &self.executor.table.operations[call.operation].parameters;
        if let (Some(stride), Some(Value::Int(number))) = (stride, call.arguments.first())
            && let ByState::Fixed(domain) = &parameters[0].domain
            && domain.contains(&Value::Int(number.saturating_add(stride)))
        {
            return Some(call.with_argument(0, Value::Int(number.saturating_add(stride))));
        }
        Some(
            self.call(call.operation)?
                .replacing_self(call.replaces_self),
        )
    }

    /// Makes the call, and undoes it by replay if it leaves no usable object. Returns whether the
    /// call was made.
    fn step(&mut self, object: &mut Object, call: &Call) -> bool {
        let (known, start) = (object.calls.len(), CostCounter::start());
        let class = self.class();
        CALL_LOG.extend(&object.calls, call);
        let result = self.executor.call(object, call);
        let is_measured = self.executor.len.is_some() || known < 24;
        let size = is_measured.then(|| self.executor.collection_size(object));
        let size = size.flatten();
        // A value type stays small, so a slow call there is due to the operation.
        self.is_cheap[call.operation] &= self.is_collection || start.cost() <= 10 * class.max_cost;
        let is_sound = object.exists()
            && !matches!(result, Err(CallError::Panic(_)))
            && start.cost() <= class.max_cost
            && size.is_none_or(|size| size <= class.max_items);
        if !is_sound {
            CALL_LOG.truncate(known);
            let rebuilt = self.executor.build(&object.calls[..known]);
            *object = rebuilt.unwrap_or_default();
            return false;
        }
        if object.calls.len() == known {
            CALL_LOG.truncate(known);
        }
        if let Some(size) = size {
            let before = std::mem::replace(&mut self.edge_cases().len, size);
            self.effects[call.operation].note(before, size);
        }
        let spec = self.executor.spec(call.operation);
        match (&result, &*call.arguments) {
            (_, [Value::Text(text), ..]) if spec.is_constructor() => self.generator.learn(text),
            (Ok(result), _) if !spec.makes() && spec.result != Shape::Bool => {
                self.generator.remember(result);
            }
            _ => {}
        }
        result.is_ok()
    }

    /// Each object favours some operations, since one that uses them all rarely gets far.
    fn weights(&mut self, is_main: bool, fits: fn(&Spec) -> bool) -> Vec<u64> {
        let share = self.generator.entropy.pick(&[10, 30, 60, 100]);
        let avoids_faulty = self.generator.entropy.percent(85);
        let mut weights = vec![0; self.effects.len()];
        for (operation, spec) in self.executor.operations() {
            let nests = self.executor.table.operations[operation].takes_other_objects();
            if !fits(spec)
                || !spec.is_behaviour()
                || names::trusts_caller(spec.method)
                || nests && !is_main
            {
                continue;
            }
            let effect = self.effects[operation];
            let base = match self.is_collection && !spec.is_constructor() {
                true if effect.grows() => 2_500,
                true if effect.clears > effect.shrinks => 300,
                true if effect.shrinks > 0 => 3_500,
                true if names::is_pure(spec.method) => 600,
                _ => 1_500,
            };
            let is_favoured = self.generator.entropy.percent(share);
            let favour = if is_favoured { FAVOUR } else { 1 };
            let is_avoided =
                avoids_faulty && self.faulty_ops.contains(&operation) || !self.is_cheap[operation];
            weights[operation] = if is_avoided {
                1
            } else {
                base * favour / self.overloads[operation]
            };
        }
        weights
    }
}
