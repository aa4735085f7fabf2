//! Multisets, for saying "the same elements, in any order".

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::fmt::{self, Debug, Display, Formatter};

use mantic_core::check::value::{Line, Truncated};

use super::operands::Operands;

/// The items with their order forgotten and their repeats kept.
///
/// Two bags are equal when one sequence is a permutation of the other. A bag owns clones of the
/// items, so it can stand inside `old(..)`.
///
/// ```
/// use mantic::spec::bag;
///
/// assert_eq!(bag(&[1, 2, 2]), bag(&[2, 1, 2]));
/// assert_ne!(bag(&[1, 2, 2]), bag(&[1, 1, 2]));
/// ```
pub fn bag<'a, T: Ord + Clone + 'a>(items: impl IntoIterator<Item = &'a T>) -> Bag<T> {
    let mut sorted: Vec<T> = items.into_iter().cloned().collect();
    sorted.sort_unstable();
    Bag { sorted }
}

/// A multiset, made by [`bag`].
#[derive(Clone)]
pub struct Bag<T> {
    sorted: Vec<T>,
}

impl<T: Ord> Bag<T> {
    /// The items that are left when each item of `other` has cancelled one equal item.
    ///
    /// Records that are ordered by a key may sort as equal and still differ under `==`. Their
    /// order is arbitrary, so an item's partner is looked for in its whole run.
    fn without(&self, other: &Bag<T>) -> Vec<&T> {
        let mut others: VecDeque<&T> = other.sorted.iter().collect();
        let mut rest = Vec::new();
        for item in &self.sorted {
            while others.pop_front_if(|other| *other < item).is_some() {}
            let mut run = others.iter().take_while(|other| **other <= item);
            if let Some(partner) = run.position(|other| *other == item) {
                others.remove(partner);
            } else {
                rest.push(item);
            }
        }
        rest
    }
}

impl<T: Ord> PartialEq for Bag<T> {
    fn eq(&self, other: &Self) -> bool {
        self.sorted.len() == other.sorted.len() && self.without(other).is_empty()
    }
}

impl<T: Ord> Eq for Bag<T> {}

impl<T: Debug> Debug for Bag<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(&self.sorted).finish()
    }
}

impl<T: Ord + Debug> Operands<'_, Bag<T>, Bag<T>> {
    /// The difference between the bags, in place of both in full.
    pub fn line(&self, _left: &dyn Debug, _right: &dyn Debug) -> Line<'_> {
        Line::Difference(self)
    }
}

impl<T: Ord + Debug> Display for Operands<'_, Bag<T>, Bag<T>> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Operands(left, right) = *self;
        let sides = [
            ("left: ", left.without(right)),
            ("right:", right.without(left)),
        ];
        for (side, items) in sides {
            if !items.is_empty() {
                write!(f, "\n  only on the {side} {}", Truncated(&Commas(&items)))?;
            }
        }
        Ok(())
    }
}

struct Commas<'a, T>(&'a [T]);

impl<T: Debug> Debug for Commas<'_, T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (index, item) in self.0.iter().enumerate() {
            let separator = if index == 0 { "" } else { ", " };
            write!(f, "{separator}{item:?}")?;
        }
        Ok(())
    }
}
