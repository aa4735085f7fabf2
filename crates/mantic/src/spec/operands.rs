//! Lets a type of this module choose how a failed `==` shows its two sides.

use core::fmt::Debug;
use core::ops::Deref;

use mantic_core::check::value::Line;

/// The sides of a failed `==`. A type with a better account than both values, such as a bag,
/// adds a `line` method for its own pair.
#[derive(Debug)]
pub struct Operands<'a, L: ?Sized, R: ?Sized>(pub &'a L, pub &'a R);

impl<L: ?Sized, R: ?Sized> Deref for Operands<'_, L, R> {
    type Target = BothValues;

    fn deref(&self) -> &BothValues {
        &BothValues
    }
}

#[derive(Debug)]
pub struct BothValues;

impl BothValues {
    pub fn line<'a>(&self, left: &'a dyn Debug, right: &'a dyn Debug) -> Line<'a> {
        Line::Operands(left, right)
    }
}
