//! Builds the objects on which laws are tried: mostly small ones, and some large or old ones.

mod classes;
mod grow;

use super::api::Spec;
use super::guard::Meter;
use super::lab::{Lab, Object};
use classes::{CLASSES, Class, Effect};
use mantic_core::engine::entropy::Entropy;
use mantic_core::engine::generate::Generator;
use mantic_core::engine::generate::wide::Wide;
use mantic_core::engine::value::Call;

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
        copy.retain(|call| self.is_flat(std::slice::from_ref(call)));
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
}
