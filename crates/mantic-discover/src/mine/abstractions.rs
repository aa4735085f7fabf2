//! The ways to see an object's whole content, in terms of which a model is stated.

use super::basics::{PAIR, UNITS_OF_TEXT};
use super::candidates::Proposer;
use super::function::Function;
use super::numbers::{AS_FLOAT, AS_INTEGER};
use super::term::Id;
use crate::shape::Shape;

const MAX_LISTS: usize = 3;

/// One way to see the whole content: an observer, and maybe a conversion of its text.
#[derive(Clone, Copy)]
pub(super) struct Abstraction {
    pub(super) observer: usize,
    pub(super) conversion: Option<&'static Function>,
    /// Only for the main abstraction does a method's name suggest a law.
    pub(super) is_main: bool,
}

impl Proposer<'_> {
    pub(super) fn abstractions(&self) -> Vec<Abstraction> {
        let executor = self.executor;
        let is_text = |shape: &Shape| matches!(shape, Shape::Text | Shape::Char);
        let takes_text = executor.find(|spec| spec.inputs().iter().any(is_text));
        let conversions = match executor.view.map(|view| executor.spec(view).result) {
            Some(Shape::Text) if self.facts.is_number => vec![&AS_INTEGER, &AS_FLOAT],
            Some(Shape::Text) if executor.len.and(takes_text).is_some() => {
                UNITS_OF_TEXT.iter().collect()
            }
            _ => Vec::new(),
        };
        let abstraction = |observer, conversion, is_main| Abstraction {
            observer,
            conversion,
            is_main,
        };
        let converted = |it| Some(abstraction(executor.view?, Some(it), true));
        let mut abstractions = Vec::from_iter(conversions.into_iter().filter_map(converted));
        let lists = self.facts.observers.iter().filter(|observer| {
            let spec = executor.spec(**observer);
            spec.parameters.is_empty() && spec.result.is_list()
        });
        // The digits or bytes of a value type are not items.
        for observer in lists.filter(|_| executor.is_collection()).take(MAX_LISTS) {
            // A slice that is not the view is the storage.
            let is_content = executor.view == Some(*observer)
                || !executor.spec(*observer).method.contains("slice");
            let is_main = is_content && abstractions.iter().all(|it| !it.is_main);
            abstractions.push(abstraction(*observer, None, is_main));
        }
        abstractions
    }

    pub(super) fn abstracted(&mut self, abstraction: Abstraction, object: Id) -> Id {
        let seen = self.terms.call(abstraction.observer, &[object]);
        abstraction
            .conversion
            .map_or(seen, |it| self.terms.apply(it, &[seen]))
    }

    /// The arguments, with objects and texts converted by the abstraction.
    pub(super) fn pool(&mut self, abstraction: Abstraction) -> Vec<Id> {
        let mut pool = Vec::new();
        for argument in self.arguments() {
            let shape = self.terms.shape(argument);
            match (shape, abstraction.conversion) {
                (Shape::Object, _) => pool.push(self.abstracted(abstraction, argument)),
                (Shape::Int(_) | Shape::Float(_) | Shape::Text, Some(it)) if *it == AS_FLOAT => {
                    pool.push(self.terms.apply(it, &[argument]));
                }
                (Shape::Text, Some(it)) => pool.push(self.terms.apply(it, &[argument])),
                (Shape::Char, Some(it)) if UNITS_OF_TEXT.contains(it) => {
                    pool.extend([argument, self.terms.apply(it, &[argument])]);
                }
                _ => pool.push(argument),
            }
        }
        if let [.., key, value] = pool[..]
            && [key, value]
                .iter()
                .all(|it| self.terms.shape(*it).is_plain())
        {
            pool.push(self.terms.apply(&PAIR, &[key, value]));
        }
        pool
    }
}
