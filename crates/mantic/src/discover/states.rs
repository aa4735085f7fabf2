//! Builds the objects on which laws are tried: mostly small ones, and some large or old ones.

use std::prelude::v1::*;
use std::vec;

use super::api::Spec;
use super::classes::{CLASSES, Class, Effect};
use super::guard::{self, Meter};
use super::lab::{Lab, Object, Refusal};
use super::names;
use super::shape::Shape;
use crate::engine::entropy::Entropy;
use crate::engine::generate::Generator;
use crate::engine::table::{ByState, Takes};
use crate::engine::value::{Call, Value};
use crate::engine::wide::Wide;

/// The first rounds stay small, so that false candidates die cheaply.
pub(crate) const GENTLE_ROUNDS: usize = 30;
const KEPT_STATES: usize = 6;

pub(crate) struct States<'a> {
    lab: &'a Lab,
    pub(crate) generator: Generator<'a>,
    effects: Vec<Effect>,
    /// The size of the largest object so far.
    largest: i128,
    /// An operator's many forms share one weight.
    namesakes: Vec<u64>,
    /// Earlier objects that take no other object.
    kept: Vec<Vec<Call>>,
    is_collection: bool,
    /// The operations that are known to leave bad objects. Most later objects do without them.
    pub(crate) culprits: Vec<usize>,
    /// Whether an operation is fast enough to be replayed often.
    pub(crate) is_cheap: Vec<bool>,
    /// The class of the latest object, and the work since it was begun.
    latest: (usize, Meter),
    /// The work that has gone to each class.
    spent: [usize; 3],
}

impl<'a> States<'a> {
    pub(crate) fn new(lab: &'a Lab, enabled: &'a [bool]) -> States<'a> {
        let mut generator = Generator::new(&lab.table, Entropy::Seeded(0), enabled);
        let mut wide = Wide::default();
        wide.words = lab.api.words;
        generator.wide = Some(wide);
        let specs = lab.api.specs;
        let namesakes = |spec: &Spec| {
            let is_namesake = |it: &&Spec| it.method == spec.method && it.role == spec.role;
            specs.iter().filter(is_namesake).count() as u64
        };
        States {
            lab,
            generator,
            effects: vec![Effect::default(); specs.len()],
            largest: 0,
            namesakes: specs.iter().map(namesakes).collect(),
            kept: Vec::new(),
            latest: (0, Meter::start()),
            spent: [0; 3],
            is_collection: lab.is_collection(),
            culprits: Vec::new(),
            is_cheap: vec![true; specs.len()],
        }
    }

    fn wide(&mut self) -> &mut Wide {
        self.generator.wide.get_or_insert_default()
    }

    /// The object of one round. Calls that are drawn next suit it.
    pub(crate) fn next(&mut self, round: usize) -> Option<Object> {
        self.generator.start_sequence();
        let is_gentle = round < GENTLE_ROUNDS;
        let class = self.choose_class(is_gentle);
        let entropy = &mut self.generator.entropy;
        let (boldness, steps): (&[u64], &[usize]) = match self.is_collection {
            true => (&[0, 0, 0, 2, 10, 40], class.steps),
            false => (&[0, 10, 30, 50, 80], &[0, 0, 0, 1, 1, 2, 3, 5]),
        };
        let (boldness, steps) = (entropy.pick(boldness), entropy.pick(steps));
        let (bulk, reuse) = (entropy.pick(class.bulk), entropy.pick(&[10, 30, 55]));
        (self.generator.scale, self.generator.reuse) = (entropy.pick(class.scales), reuse);
        let states = self.kept.clone();
        let wide = self.wide();
        (wide.states, wide.bulk) = (states, bulk);
        wide.boldness = if is_gentle { boldness / 4 } else { boldness };

        // Its sibling is drawn from the same values, so that the two overlap.
        let sibling = self.object(steps.min(6), false);
        let sibling = sibling.map(|it| it.calls.clone());
        self.wide().states.extend(sibling.clone());
        let mut object = self.object(steps, true)?;
        let size = self.wide().len;
        self.largest = self.largest.max(size);
        if self.is_large() && size < self.largest / 8 && self.generator.entropy.percent(70) {
            return None;
        }
        self.offer_arguments(&object.calls, sibling);
        if let Some(view) = self.lab.look(&mut object, self.lab.view) {
            self.generator.remember(&view);
        }
        self.wide().len = self.lab.size(&mut object).unwrap_or(0);
        object.is_costly = self.is_large() || object.calls.len() > 24;
        Some(object)
    }

    fn choose_class(&mut self, is_gentle: bool) -> &'static Class {
        let (latest, start) = self.latest;
        if !is_gentle {
            self.spent[latest] += start.work();
        }
        let classes = 0..if is_gentle { 1 } else { CLASSES.len() };
        let next = classes
            .min_by_key(|it| self.spent[*it] / CLASSES[*it].share)
            .unwrap_or(0);
        self.latest = (next, Meter::start());
        &CLASSES[next]
    }

    /// The work that it took to make the latest object, and all since.
    pub(crate) fn work(&self) -> usize {
        self.latest.1.work()
    }

    /// Whether the latest object is of the largest class.
    pub(crate) fn is_large(&self) -> bool {
        self.is_collection && self.latest.0 == CLASSES.len() - 1
    }

    /// A call of the operation, with arguments for the latest object.
    pub(crate) fn call(&mut self, operation: usize) -> Option<Call> {
        let mut call = Call::of(operation);
        self.generator.fill(&mut call, None)?;
        call.adopts = false;
        Some(call)
    }

    fn is_flat(&self, calls: &[Call]) -> bool {
        let operations = &self.lab.table.operations;
        !calls
            .iter()
            .any(|call| operations[call.operation].takes_other_objects())
    }

    /// Unrelated objects hardly test `==` or a merge, so most arguments are relatives.
    fn offer_arguments(&mut self, calls: &[Call], sibling: Option<Vec<Call>>) {
        let mut copy = calls.to_vec();
        copy.retain(|call| self.is_flat(core::slice::from_ref(call)));
        let mut near = copy.clone();
        if near.len() > 1 {
            near.remove(1 + self.generator.entropy.below(near.len() - 1));
        }
        let mut states = Vec::from_iter(self.kept.iter().rev().take(2).cloned());
        states.extend([sibling.clone(), sibling].into_iter().flatten());
        for relative in [near, copy] {
            states.extend(self.lab.build(&relative).map(|it| it.calls.clone()));
        }
        states.extend(self.lab.look_alike(calls));
        if self.is_flat(calls) && self.latest.0 == 0 {
            self.kept.push(calls.to_vec());
            if self.kept.len() > KEPT_STATES {
                self.kept.remove(0);
            }
        }
        self.wide().states = states;
    }

    /// Only the main object may take others as arguments, or replays would nest without end.
    fn object(&mut self, steps: usize, is_main: bool) -> Option<Object> {
        let class = &CLASSES[self.latest.0];
        self.wide().len = 0;
        guard::note_case(Vec::clear);
        let start = Meter::start();
        let constructors = self.weights(is_main, Spec::is_constructor);
        let mut object = (0..30).find_map(|_| {
            let operation = self.generator.entropy.weighted(&constructors)?;
            let (mut object, call) = (Object::default(), self.call(operation)?);
            self.step(&mut object, &call).then_some(object)
        })?;
        let changers = self.weights(is_main, |spec| {
            spec.receiver == Takes::Exclusive || spec.makes() && spec.receiver != Takes::Nothing
        });
        // Most calls do little to an empty object, so an object first grows.
        let growers = Vec::from_iter(changers.iter().zip(&self.effects).map(|(weight, effect)| {
            let boost = if self.is_large() {
                1 + effect.leap.isqrt()
            } else {
                1
            };
            if effect.grows() {
                weight * boost
            } else {
                weight.div_ceil(30)
            }
        }));
        for step in 0..steps {
            let weights = if step <= steps / 4 {
                &growers
            } else {
                &changers
            };
            let Some(operation) = self.generator.entropy.weighted(weights) else {
                break;
            };
            let Some(mut call) = self.call(operation) else {
                continue;
            };
            let spec = self.lab.spec(operation);
            let grows = self.effects[operation].grows() || self.generator.entropy.percent(20);
            let entropy = &mut self.generator.entropy;
            call.adopts =
                spec.makes() && (spec.receiver != Takes::Exclusive || entropy.percent(30));
            let repeats = match self.is_collection
                && grows
                && entropy.percent(if step <= steps / 4 { 50 } else { 10 })
            {
                true => entropy.pick(class.bursts),
                false => 1,
            };
            let stride = entropy.pick(&[None, None, Some(1), Some(1), Some(2), Some(-1)]);
            for _ in 0..repeats {
                if start.work() > class.most_work {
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
        let parameters = &self.lab.table.operations[call.operation].parameters;
        if let (Some(stride), Some(Value::Int(number))) = (stride, call.arguments.first())
            && let ByState::Fixed(domain) = &parameters[0].domain
            && domain.contains(&Value::Int(number.saturating_add(stride)))
        {
            return Some(call.with_argument(0, Value::Int(number.saturating_add(stride))));
        }
        Some(Call {
            adopts: call.adopts,
            ..self.call(call.operation)?
        })
    }

    /// Makes the call, and takes it back if it leaves no usable object.
    fn step(&mut self, object: &mut Object, call: &Call) -> bool {
        let (known, start) = (object.calls.len(), Meter::start());
        let class = &CLASSES[self.latest.0];
        guard::note_case(|case| {
            case.truncate(known);
            case.extend_from_slice(&object.calls[case.len()..]);
            case.push(call.clone());
        });
        let result = self.lab.call(object, call);
        let is_measured = self.lab.len.is_some() || known < 24;
        let size = (is_measured && self.is_collection)
            .then(|| self.lab.size(object))
            .flatten();
        // Among values, which stay small, slowness is a mark of the operation.
        self.is_cheap[call.operation] &= self.is_collection || start.work() <= 10 * class.most_work;
        let is_sound = object.exists()
            && !matches!(result, Err(Refusal::Panic(_)))
            && start.work() <= class.most_work
            && size.is_none_or(|size| size <= class.most_items);
        if !is_sound {
            guard::note_case(|case| case.truncate(known));
            *object = self.lab.build(&object.calls[..known]).unwrap_or_default();
            return false;
        }
        if object.calls.len() == known {
            guard::note_case(|case| case.truncate(known));
        }
        if let Some(size) = size {
            let before = core::mem::replace(&mut self.wide().len, size);
            self.effects[call.operation].note(before, size);
        }
        let spec = self.lab.spec(call.operation);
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
        let spares_culprits = self.generator.entropy.percent(85);
        let mut weights = vec![0; self.effects.len()];
        for (operation, spec) in self.lab.operations() {
            let nests = self.lab.table.operations[operation].takes_other_objects();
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
                true if effect.wipes > effect.shrinks => 300,
                true if effect.shrinks > 0 => 3_500,
                true if names::is_pure(spec.method) => 600,
                _ => 1_500,
            };
            let favour = if self.generator.entropy.percent(share) {
                30
            } else {
                1
            };
            let is_spared =
                spares_culprits && self.culprits.contains(&operation) || !self.is_cheap[operation];
            weights[operation] = if is_spared {
                1
            } else {
                base * favour / self.namesakes[operation]
            };
        }
        weights
    }
}
