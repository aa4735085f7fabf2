//! Copies of an object and of arguments, on which a second computation can run.

use std::borrow::{Borrow, BorrowMut};
use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Deref;

use crate::check::switch::Pause;
use crate::check::violation::Site;

thread_local! {
    static DRIVER_HAS_TWINS: Cell<bool> = const { Cell::new(false) };
    static CROSS_CHECKS: Cell<u64> = const { Cell::new(0) };
}

/// Tells the next wrapper method that the driver cross-checks it, on twins of its own.
#[cfg(feature = "engine")]
pub fn set_driver_has_twins(has_twins: bool) {
    DRIVER_HAS_TWINS.set(has_twins);
}

/// Whether the driver cross-checks this call. Reading clears the flag, since nested calls need
/// twins of their own. A method that a clause calls is not checked, and leaves the flag alone.
pub fn driver_has_twins() -> bool {
    Pause::begin().is_some() && DRIVER_HAS_TWINS.replace(false)
}

/// Counts a cross-check whose `when` held.
pub fn count_cross_check() {
    CROSS_CHECKS.set(CROSS_CHECKS.get() + 1);
}

#[cfg(feature = "engine")]
pub fn take_cross_check_count() -> u64 {
    CROSS_CHECKS.take()
}

pub const BEHAVES_DIFFERENTLY: &str =
    "the twin does not behave like the original under the same call";
pub const ORIGINAL_AND_TWIN: [&str; 2] = ["the original", "the twin"];

pub fn unchecked(site: &Site<'_>, cause: &str, lines: &str) -> String {
    let Site {
        oracle, file, line, ..
    } = site;
    format!("{oracle} could not be checked: {cause}\n  at {file}:{line}{lines}")
}

/// Clones or compares a value if its type can, and else gives `None`.
#[derive(Debug)]
pub struct MaybeTraits<'a, T> {
    value: &'a T,
    fallback: MissingTraits<T>,
}

impl<'a, T> MaybeTraits<'a, T> {
    /// Wraps any value.
    pub fn of(value: &'a T) -> Self {
        let fallback = MissingTraits(PhantomData);
        MaybeTraits { value, fallback }
    }
}

impl<T: Clone> MaybeTraits<'_, T> {
    /// A clone.
    pub fn cloned(&self) -> Option<T> {
        Some(self.value.clone())
    }
}

impl<T: PartialEq> MaybeTraits<'_, T> {
    /// The outcome of `==`.
    pub fn equals(&self, other: &T) -> Option<bool> {
        Some(self.value == other)
    }

    /// `true`.
    pub fn has_equality(&self) -> bool {
        true
    }
}

impl<T> Deref for MaybeTraits<'_, T> {
    type Target = MissingTraits<T>;

    fn deref(&self) -> &MissingTraits<T> {
        &self.fallback
    }
}

#[derive(Debug)]
pub struct MissingTraits<T>(PhantomData<T>);

impl<T> MissingTraits<T> {
    pub fn cloned(&self) -> Option<T> {
        None
    }

    pub fn has_equality(&self) -> bool {
        false
    }

    pub fn equals(&self, _other: &T) -> Option<bool> {
        None
    }
}

/// An argument that goes to the real call and to a second computation.
#[diagnostic::on_unimplemented(
    message = "this argument is passed twice, to the real call and to the model or alternative",
    label = "`{Self}` is not `Clone`",
    note = "add a `Clone` bound, or make the comparison by hand in a body"
)]
pub trait PassedTwice: Sized {
    /// The copy for the second computation.
    fn second(&self) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Clone> PassedTwice for T {
    #[inline(always)]
    fn second(&self) -> T {
        self.clone()
    }
}

/// A copy of what a `&mut` argument points to.
#[expect(missing_debug_implementations, reason = "`T` may have none")]
pub struct MutArgumentCopy<T: ToOwned + ?Sized>(T::Owned);

impl<T: ToOwned<Owned: BorrowMut<T>> + ?Sized> MutArgumentCopy<T> {
    /// Makes the copy.
    pub fn copy(target: &T) -> Self {
        MutArgumentCopy(target.to_owned())
    }

    /// The copy, to be compared.
    pub fn get(&self) -> &T {
        self.0.borrow()
    }

    /// The copy, to be passed.
    pub fn lend(&mut self) -> &mut T {
        self.0.borrow_mut()
    }
}
