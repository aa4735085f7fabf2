//! Grows one object by random calls.

use super::ObjectGenerator;
use super::sizes::SIZE_CLASSES;
use crate::api::Spec;
use crate::executor::{CallError, Object};
use crate::names;
use crate::shape::Shape;
use crate::watchdog::{self, CostCounter};
use mantic_core::engine::table::{ByState, Receiver};
use mantic_core::engine::value::{Call, Value};

impl ObjectGenerator<'_> {
    /// Only the main object may take others as arguments, or replays would nest without end.
    pub(super) fn object(&mut self, steps: usize, is_main: bool) -> Option<Object> {
        let class = &SIZE_CLASSES[self.latest.0];
        self.edge_cases().len = 0;
        watchdog::note_case(Vec::clear);
        let start = CostCounter::start();
        let constructors = self.weights(is_main, Spec::is_constructor);
        let mut object = (0..30).find_map(|_| {
            let operation = self.generator.entropy.weighted(&constructors)?;
            let (mut object, call) = (Object::default(), self.call(operation)?);
            self.step(&mut object, &call).then_some(object)
        })?;
        let method_weights = self.weights(is_main, |spec| {
            spec.receiver == Receiver::Exclusive
                || spec.makes() && spec.receiver != Receiver::Nothing
        });
        // Most calls do little to an empty object, so an object first grows.
        let growth_weights = Vec::from_iter(method_weights.iter().zip(&self.effects).map(
            |(weight, effect)| {
                let boost = if self.is_large() {
                    1 + effect.max_growth.isqrt()
                } else {
                    1
                };
                if effect.grows() {
                    weight * boost
                } else {
                    weight.div_ceil(30)
                }
            },
        ));
        for step in 0..steps {
            let weights = if step <= steps / 4 {
                &growth_weights
            } else {
                &method_weights
            };
            let Some(operation) = self.generator.entropy.weighted(weights) else {
                break;
            };
            let Some(mut call) = self.call(operation) else {
                continue;
            };
            let spec = self.executor.spec(operation);
            let grows = self.effects[operation].grows() || self.generator.entropy.percent(20);
            let entropy = &mut self.generator.entropy;
            call.replaces_self =
                spec.makes() && (spec.receiver != Receiver::Exclusive || entropy.percent(30));
            let repeats = match self.is_collection
                && grows
                && entropy.percent(if step <= steps / 4 { 50 } else { 10 })
            {
                true => entropy.pick(class.bursts),
                false => 1,
            };
            let stride = entropy.pick(&[None, None, Some(1), Some(1), Some(2), Some(-1)]);
            for _ in 0..repeats {
                if start.cost() > class.max_cost {
                    return Some(object);
                }
                if !self.step(&mut object, &call) {
                    break;
                }
                if repeats > 1 {
                    call = self.following(&call, stride)?;
                }
            }
            if !object.exists() {
                return None;
            }
        }
        Some(object)
    }

    /// The next call of a run: the same with its first integer moved on, or with new arguments.
    fn following(&mut self, call: &Call, stride: Option<i128>) -> Option<Call> {
        let parameters = &self.executor.table.operations[call.operation].parameters;
        if let (Some(stride), Some(Value::Int(number))) = (stride, call.arguments.first())
            && let ByState::Fixed(domain) = &parameters[0].domain
            && domain.contains(&Value::Int(number.saturating_add(stride)))
        {
            return Some(call.with_argument(0, Value::Int(number.saturating_add(stride))));
        }
        Some(Call {
            replaces_self: call.replaces_self,
            ..self.call(call.operation)?
        })
    }

    /// Makes the call, and takes it back if it leaves no usable object.
    fn step(&mut self, object: &mut Object, call: &Call) -> bool {
        let (known, start) = (object.calls.len(), CostCounter::start());
        let class = &SIZE_CLASSES[self.latest.0];
        watchdog::note_case(|case| {
            case.truncate(known);
            case.extend_from_slice(&object.calls[case.len()..]);
            case.push(call.clone());
        });
        let result = self.executor.call(object, call);
        let is_measured = self.executor.len.is_some() || known < 24;
        let size = (is_measured && self.is_collection)
            .then(|| self.executor.size(object))
            .flatten();
        // Among values, which stay small, slowness is a mark of the operation.
        self.is_cheap[call.operation] &= self.is_collection || start.cost() <= 10 * class.max_cost;
        let is_sound = object.exists()
            && !matches!(result, Err(CallError::Panic(_)))
            && start.cost() <= class.max_cost
            && size.is_none_or(|size| size <= class.max_items);
        if !is_sound {
            watchdog::note_case(|case| case.truncate(known));
            *object = self
                .executor
                .build(&object.calls[..known])
                .unwrap_or_default();
            return false;
        }
        if object.calls.len() == known {
            watchdog::note_case(|case| case.truncate(known));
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
            let favour = if self.generator.entropy.percent(share) {
                30
            } else {
                1
            };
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
