//! Types that let the original code and a mutant pass through one expression.

use core::iter::FusedIterator;
use core::mem::forget;
use core::option;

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

/// One type for the original's iterator and a mutant's.
#[derive(Clone, Debug)]
pub enum Either<Original, Mutant> {
    Original(Original),
    Mutant(Mutant),
}

/// For a function that returns `impl Iterator`, whose mutants return no item or one.
impl<I: Iterator> Either<I, option::IntoIter<I::Item>> {
    pub fn original(items: I) -> Self {
        Either::Original(items)
    }

    pub fn mutant(mut items: impl Iterator<Item = I::Item>) -> Self {
        Either::Mutant(items.next().into_iter())
    }
}

macro_rules! pass_on {
    ($either:ident.$method:ident($($argument:ident),*)) => {
        match $either {
            Either::Original(items) => items.$method($($argument),*),
            Either::Mutant(items) => items.$method($($argument),*),
        }
    };
}

// The methods that iterators commonly override are passed on, so that they still run.
impl<I: Iterator, M: Iterator<Item = I::Item>> Iterator for Either<I, M> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        pass_on!(self.next())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        pass_on!(self.size_hint())
    }

    fn nth(&mut self, n: usize) -> Option<I::Item> {
        pass_on!(self.nth(n))
    }

    fn count(self) -> usize {
        pass_on!(self.count())
    }

    fn last(self) -> Option<I::Item> {
        pass_on!(self.last())
    }

    fn fold<B, F: FnMut(B, I::Item) -> B>(self, first: B, step: F) -> B {
        pass_on!(self.fold(first, step))
    }

    fn find<P: FnMut(&I::Item) -> bool>(&mut self, predicate: P) -> Option<I::Item> {
        pass_on!(self.find(predicate))
    }
}

impl<I, M> DoubleEndedIterator for Either<I, M>
where
    I: DoubleEndedIterator,
    M: DoubleEndedIterator<Item = I::Item>,
{
    fn next_back(&mut self) -> Option<I::Item> {
        pass_on!(self.next_back())
    }

    fn nth_back(&mut self, n: usize) -> Option<I::Item> {
        pass_on!(self.nth_back(n))
    }

    fn rfold<B, F: FnMut(B, I::Item) -> B>(self, first: B, step: F) -> B {
        pass_on!(self.rfold(first, step))
    }
}

impl<I: ExactSizeIterator, M: ExactSizeIterator<Item = I::Item>> ExactSizeIterator
    for Either<I, M>
{
}

impl<I: FusedIterator, M: Iterator<Item = I::Item>> FusedIterator for Either<I, M> {}
