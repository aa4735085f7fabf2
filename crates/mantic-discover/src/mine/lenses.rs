//! The ways to see an object's whole content, in terms of which a model is stated.

use super::basics::{PAIR, UNITS_OF_TEXT};
use super::candidates::Proposer;
use super::function::Function;
use super::numbers::{AS_FLOAT, AS_INTEGER};
use super::term::Id;
use crate::api::Spec;
use crate::shape::Shape;

const MOST_LISTS: usize = 3;

/// One way to see the whole content: an observer, and maybe a conversion of its text.
#[derive(Clone, Copy)]
pub(super) struct Lens {
    pub(super) observer: usize,
    pub(super) conversion: Option<&'static Function>,
    /// Names raise expectations only of the main view.
    pub(super) is_main: bool,
}

impl Proposer<'_> {
    pub(super) fn lenses(&self) -> Vec<Lens> {
        let lens = |observer, conversion, is_main| Lens {
            observer,
            conversion,
            is_main,
        };
        let takes_text = |spec: &Spec| {
            spec.inputs()
                .iter()
                .any(|it| matches!(it, Shape::Text | Shape::Char))
        };
        let mut lenses = Vec::new();
        if let Some(view) = self.lab.view {
            match self.lab.spec(view).result {
                Shape::Text if self.survey.is_number => {
                    lenses.extend([&AS_INTEGER, &AS_FLOAT].map(|it| lens(view, Some(it), true)));
                }
                Shape::Text if self.lab.len.is_some() && self.lab.find(takes_text).is_some() => {
                    lenses.extend(UNITS_OF_TEXT.iter().map(|it| lens(view, Some(it), true)));
                }
                _ => {}
            }
        }
        let lists = self.survey.observers.iter().filter(|observer| {
            let spec = self.lab.spec(**observer);
            spec.parameters.is_empty() && spec.result.is_list()
        });
        // The digits or bytes of a value are no content.
        let most = if self.lab.is_collection() {
            MOST_LISTS
        } else {
            0
        };
        for observer in lists.take(most) {
            // A slice that is not the view is the storage.
            let is_content = self.lab.view == Some(*observer)
                || !self.lab.spec(*observer).method.contains("slice");
            let is_main = is_content && lenses.iter().all(|it| !it.is_main);
            lenses.push(lens(*observer, None, is_main));
        }
        lenses
    }

    pub(super) fn through(&mut self, lens: Lens, object: Id) -> Id {
        let seen = self.terms.call(lens.observer, &[object]);
        lens.conversion
            .map_or(seen, |it| self.terms.apply(it, &[seen]))
    }

    /// The arguments, with objects and texts as the lens shows them.
    pub(super) fn pool(&mut self, lens: Lens) -> Vec<Id> {
        let mut pool = Vec::new();
        for argument in self.arguments() {
            let shape = self.terms.shape(argument);
            match (shape, lens.conversion) {
                (Shape::Object, _) => pool.push(self.through(lens, argument)),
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
