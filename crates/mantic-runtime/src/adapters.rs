//! Types that let the original code and a mutant pass through one expression.

use core::iter::FusedIterator;
use core::mem::forget;

/// A part of an arithmetic chain: its value, or its untouched operands when the active mutant
/// groups them another way.
#[derive(Debug)]
pub enum Operands<Value, Parts> {
    Done(Value),
    Held(Parts),
}

impl<Value, Parts> Operands<Value, Parts> {
    pub const fn value(self) -> Value {
        let Operands::Done(value) = &self else {
            unreachable!()
        };
        // SAFETY: `self` is forgotten, so this is a move. A `const fn` cannot move out of a
        // generic enum by pattern.
        let value = unsafe { core::ptr::read(value) };
        forget(self);
        value
    }

    pub const fn parts(self) -> Parts {
        let Operands::Held(parts) = &self else {
            unreachable!()
        };
        // SAFETY: as in `value`.
        let parts = unsafe { core::ptr::read(parts) };
        forget(self);
        parts
    }
}

/// What a function that returns `impl Iterator` returns instead, so that its mutants can return
/// no item or one.
#[derive(Clone, Debug)]
pub enum Replaceable<Original, Item> {
    Original(Original),
    Mutant(Option<Item>),
}

impl<I: Iterator> Replaceable<I, I::Item> {
    pub fn original(items: I) -> Self {
        Replaceable::Original(items)
    }

    pub fn mutant(mut items: impl Iterator<Item = I::Item>) -> Self {
        Replaceable::Mutant(items.next())
    }
}

// The methods that iterators commonly override are passed on, so that they still run.
impl<I: Iterator> Iterator for Replaceable<I, I::Item> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        match self {
            Replaceable::Original(items) => items.next(),
            Replaceable::Mutant(item) => item.take(),
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        match self {
            Replaceable::Original(items) => items.size_hint(),
            Replaceable::Mutant(item) => item.iter().size_hint(),
        }
    }

    fn nth(&mut self, n: usize) -> Option<I::Item> {
        match self {
            Replaceable::Original(items) => items.nth(n),
            Replaceable::Mutant(item) => item.take().into_iter().nth(n),
        }
    }

    fn count(self) -> usize {
        match self {
            Replaceable::Original(items) => items.count(),
            Replaceable::Mutant(item) => item.is_some().into(),
        }
    }

    fn last(self) -> Option<I::Item> {
        match self {
            Replaceable::Original(items) => items.last(),
            Replaceable::Mutant(item) => item,
        }
    }

    fn fold<B, F: FnMut(B, I::Item) -> B>(self, first: B, step: F) -> B {
        match self {
            Replaceable::Original(items) => items.fold(first, step),
            Replaceable::Mutant(item) => item.into_iter().fold(first, step),
        }
    }
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for Replaceable<I, I::Item> {
    fn next_back(&mut self) -> Option<I::Item> {
        match self {
            Replaceable::Original(items) => items.next_back(),
            Replaceable::Mutant(item) => item.take(),
        }
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for Replaceable<I, I::Item> {}

impl<I: FusedIterator> FusedIterator for Replaceable<I, I::Item> {}
