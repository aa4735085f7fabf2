//! The ways to see an object's whole content, in terms of which a model is stated.

use super::basics::{PAIR, UNITS_OF_TEXT};
use super::candidates::Proposer;
use super::function::Function;
use super::numbers::{AS_FLOAT, AS_INTEGER};
use super::term::Id;
use crate::api::Spec;
use crate::shape::Shape;

const MAX_LISTS: usize = 3;

/// One way to see the whole content: an observer, and maybe a conversion of its text.
#[derive(Clone, Copy)]
pub(super) struct Abstraction {
    pub(super) observer: usize,
    pub(super) conversion: Option<&'static Function>,
    /// Names raise expectations only of the main view.
    pub(super) is_main: bool,
}

impl Proposer<'_> {
    pub(super) fn abstractions(&self) -> Vec<Abstraction> {
        let abstraction = |observer, conversion, is_main| Abstraction {
            observer,
            conversion,
            is_main,
        };
        let takes_text = |spec: &Spec| {
            spec.inputs()
                .iter()
                .any(|it| matches!(it, Shape::Text | Shape::Char))
        };
        let mut abstractions = Vec::new();
        if let Some(view) = self.executor.view {
            match self.executor.spec(view).result {
                Shape::Text if self.facts.is_number => {
                    abstractions.extend(
                        [&AS_INTEGER, &AS_FLOAT].map(|it| abstraction(view, Some(it), true)),
                    );
                }
                Shape::Text
                    if self.executor.len.is_some() && self.executor.find(takes_text).is_some() =>
                {
                    abstractions.extend(
                        UNITS_OF_TEXT
                            .iter()
                            .map(|it| abstraction(view, Some(it), true)),
                    );
                }
                _ => {}
            }
        }
        let lists = self.facts.observers.iter().filter(|observer| {
            let spec = self.executor.spec(**observer);
            spec.parameters.is_empty() && spec.result.is_list()
        });
        // The digits or bytes of a value are no content.
        let most = if self.executor.is_collection() {
            MAX_LISTS
        } else {
            0
        };
        for observer in lists.take(most) {
            // A slice that is not the view is the storage.
            let is_content = self.executor.view == Some(*observer)
                || !self.executor.spec(*observer).method.contains("slice");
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

    /// The arguments, with objects and texts as the lens shows them.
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
