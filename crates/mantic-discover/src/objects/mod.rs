//! Builds the objects on which laws are tried: mostly small ones, and some large or old ones.

mod grow;
mod sizes;

use mantic_core::engine::{Call, EdgeCases, Entropy, Generator};

use super::api::Spec;
use super::executor::{CallExecutor, Object};
use super::watchdog::CostCounter;
use sizes::{SIZE_CLASSES, SizeClass, SizeEffect};

/// The first rounds build small objects, on which false laws are refuted cheaply.
pub(crate) const WARM_UP_ROUNDS: usize = 30;
const KEPT_STATES: usize = 6;

pub(crate) struct ObjectGenerator<'a> {
    executor: &'a CallExecutor,
    pub(crate) generator: Generator<'a>,
    effects: Vec<SizeEffect>,
    /// The size of the largest object so far.
    largest: i128,
    /// For each operation, how many overloads share its weight.
    overloads: Vec<u64>,
    /// Earlier objects that take no other object.
    kept: Vec<Vec<Call>>,
    is_collection: bool,
    /// The operations that are known to leave bad objects. Most later objects do without them.
    pub(crate) faulty_ops: Vec<usize>,
    /// Whether an operation is fast enough to be replayed often.
    pub(crate) is_cheap: Vec<bool>,
    /// The size class of the latest object, and the cost since its constructor.
    latest: (usize, CostCounter),
    /// The total cost of each size class.
    spent: [usize; 3],
}

impl<'a> ObjectGenerator<'a> {
    pub(crate) fn new(executor: &'a CallExecutor, seed: u64) -> ObjectGenerator<'a> {
        let entropy = Entropy::Seeded(seed);
        let mut generator = Generator::new(&executor.table, entropy, &executor.enabled);
        generator.edge_cases = Some(EdgeCases::new(executor.api.words));
        let specs = executor.api.specs;
        let overloads = |spec: &Spec| {
            let is_overload = |it: &&Spec| it.method == spec.method && it.role == spec.role;
            specs.iter().filter(is_overload).count() as u64
        };
        ObjectGenerator {
            executor,
            generator,
            effects: vec![SizeEffect::default(); specs.len()],
            largest: 0,
            overloads: specs.iter().map(overloads).collect(),
            kept: Vec::new(),
            latest: (0, CostCounter::start()),
            spent: [0; 3],
            is_collection: executor.is_collection(),
            faulty_ops: Vec::new(),
            is_cheap: vec![true; specs.len()],
        }
    }

    fn edge_cases(&mut self) -> &mut EdgeCases {
        self.generator.edge_cases.get_or_insert_default()
    }

    /// The object of one round. Calls that are drawn next suit it.
    pub(crate) fn next(&mut self, round: usize) -> Option<Object> {
        self.generator.start_sequence();
        let is_warm_up = round < WARM_UP_ROUNDS;
        let class = self.choose_class(is_warm_up);
        let entropy = &mut self.generator.entropy;
        let (boundary_pct, steps): (&[u64], &[usize]) = match self.is_collection {
            true => (&[0, 0, 0, 2, 10, 40], class.steps),
            false => (&[0, 10, 30, 50, 80], &[0, 0, 0, 1, 1, 2, 3, 5]),
        };
        let (boundary_pct, steps) = (entropy.pick(boundary_pct), entropy.pick(steps));
        let (long_pct, reuse) = (entropy.pick(class.long_pct), entropy.pick(&[10, 30, 55]));
        (self.generator.small_max, self.generator.reuse_pct) = (entropy.pick(class.scales), reuse);
        let states = self.kept.clone();
        let edge_cases = self.edge_cases();
        (edge_cases.states, edge_cases.long_pct) = (states, long_pct);
        edge_cases.boundary_pct = boundary_pct / if is_warm_up { 4 } else { 1 };

        // A second object is drawn from the same values, so that the two overlap.
        let sibling = self.object(steps.min(6), false);
        let sibling = sibling.map(|it| it.calls.clone());
        self.edge_cases().states.extend(sibling.clone());
        let mut object = self.object(steps, true)?;
        let size = self.edge_cases().len;
        self.largest = self.largest.max(size);
        if self.is_large() && size < self.largest / 8 && self.generator.entropy.percent(70) {
            return None;
        }
        self.offer_arguments(&object.calls, sibling);
        if let Some(view) = self.executor.observe(&mut object, self.executor.view) {
            self.generator.remember(&view);
        }
        self.edge_cases().len = self.executor.size(&mut object).unwrap_or(0);
        object.is_costly = self.is_large() || object.calls.len() > 24;
        Some(object)
    }

    fn choose_class(&mut self, is_warm_up: bool) -> &'static SizeClass {
        let (latest, start) = self.latest;
        if !is_warm_up {
            self.spent[latest] += start.cost();
        }
        let classes = 0..if is_warm_up { 1 } else { SIZE_CLASSES.len() };
        let next = classes
            .min_by_key(|it| self.spent[*it] / SIZE_CLASSES[*it].share)
            .unwrap_or(0);
        self.latest = (next, CostCounter::start());
        self.class()
    }

    fn class(&self) -> &'static SizeClass {
        &SIZE_CLASSES[self.latest.0]
    }

    /// The cost of building the latest object, and of everything since.
    pub(crate) fn cost(&self) -> usize {
        self.latest.1.cost()
    }

    /// Whether the latest object is of the largest class.
    pub(crate) fn is_large(&self) -> bool {
        self.is_collection && self.latest.0 == SIZE_CLASSES.len() - 1
    }

    /// A call of the operation, with arguments for the latest object.
    pub(crate) fn call(&mut self, operation: usize) -> Option<Call> {
        let mut call = Call::of(operation);
        self.generator.fill(&mut call, None)?;
        Some(call.replacing_self(false))
    }

    fn is_flat(&self, calls: &[Call]) -> bool {
        let operations = &self.executor.table.operations;
        !calls
            .iter()
            .any(|call| operations[call.operation].takes_other_objects())
    }

    /// Chooses the objects that arguments may be. Unrelated objects hardly test `==` or a merge, so
    /// most are near copies.
    fn offer_arguments(&mut self, calls: &[Call], sibling: Option<Vec<Call>>) {
        let mut copy = calls.to_vec();
        copy.retain(|call| self.is_flat(std::slice::from_ref(call)));
        let mut near = copy.clone();
        if near.len() > 1 {
            near.remove(1 + self.generator.entropy.below(near.len() - 1));
        }
        let mut states = Vec::from_iter(self.kept.iter().rev().take(2).cloned());
        states.extend([sibling.clone(), sibling].into_iter().flatten());
        for relative in [near, copy] {
            states.extend(self.executor.build(&relative).map(|it| it.calls.clone()));
        }
        states.extend(self.executor.equivalent_calls(calls));
        if self.is_flat(calls) && self.latest.0 == 0 {
            self.kept.push(calls.to_vec());
            if self.kept.len() > KEPT_STATES {
                self.kept.remove(0);
            }
        }
        self.edge_cases().states = states;
    }
}
