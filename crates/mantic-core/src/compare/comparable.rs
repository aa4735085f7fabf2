//! Brings a result into a form that `==` can compare: an iterator becomes its items, and an
//! error without `==` equals any other.
//!
//! As in `check::value`, method lookup follows `Deref` to the first `impl` whose bounds hold.
//! Each form is a pointer, so that generated code can apply `*` to whichever it gets.

use std::fmt::Debug;

use super::fallible::{Fallible, HasErrors};

/// An endless iterator is compared by this many items.
const MAX_ITEMS: usize = 100_000;

/// Defines one step of a method lookup: a type that wraps, and derefs to, the next step.
#[macro_export]
macro_rules! lookup_step {
    ($(#[$doc:meta])* $name:ident, $next:ident) => {
        $(#[$doc])*
        #[derive(Debug)]
        pub struct $name<T>($next<T>);

        impl<T> ::std::ops::Deref for $name<T> {
            type Target = $next<T>;

            #[inline(always)]
            fn deref(&self) -> &$next<T> {
                &self.0
            }
        }

        impl<T> ::std::ops::DerefMut for $name<T> {
            #[inline(always)]
            fn deref_mut(&mut self) -> &mut $next<T> {
                &mut self.0
            }
        }
    };
}

lookup_step!(
    /// A `&` to a result that the caller still needs, or a `&mut` to one that may be used up.
    Comparable,
    Items
);
lookup_step!(Items, Errors);
lookup_step!(Errors, ErrorItems);
lookup_step!(ErrorItems, OpaqueError);
lookup_step!(OpaqueError, Unchanged);

#[derive(Debug)]
pub struct Unchanged<T> {
    value: T,
}

impl<T> Comparable<T> {
    /// Wraps a reference to any value.
    #[inline(always)]
    pub fn new(value: T) -> Self {
        Comparable(Items(Errors(ErrorItems(OpaqueError(Unchanged { value })))))
    }
}

impl<T: PartialEq> Comparable<&T> {
    /// The value itself.
    #[inline(always)]
    pub fn of_borrowed(&self) -> &T {
        self.value
    }
}

impl<T: PartialEq> Comparable<&mut T> {
    /// The value itself.
    #[inline(always)]
    pub fn of_consumable(&mut self) -> &T {
        self.value
    }
}

impl<T: Iterator<Item: PartialEq> + Clone> Items<&T> {
    pub fn of_borrowed(&self) -> Box<[T::Item]> {
        T::clone(self.value).take(MAX_ITEMS).collect()
    }
}

impl<T: Iterator<Item: PartialEq>> Items<&mut T> {
    pub fn of_consumable(&mut self) -> Box<[T::Item]> {
        self.value.by_ref().take(MAX_ITEMS).collect()
    }
}

impl<T: HasErrors> Errors<&T> {
    pub fn of_borrowed(&self) -> Box<T::Form<'_>> {
        Box::new(self.value.form())
    }
}

impl<T: HasErrors> Errors<&mut T> {
    pub fn of_consumable(&mut self) -> Box<T::Form<'_>> {
        Box::new(T::form(self.value))
    }
}

impl<T: Iterator<Item = Result<V, E>> + Clone, V, E: Debug> ErrorItems<&T> {
    pub fn of_borrowed(&self) -> Box<[Fallible<V>]> {
        T::clone(self.value)
            .take(MAX_ITEMS)
            .map(Fallible::new)
            .collect()
    }
}

impl<T: Iterator<Item = Result<V, E>>, V, E: Debug> ErrorItems<&mut T> {
    pub fn of_consumable(&mut self) -> Box<[Fallible<V>]> {
        self.value
            .by_ref()
            .take(MAX_ITEMS)
            .map(Fallible::new)
            .collect()
    }
}

impl<T, E> OpaqueError<&Result<T, E>> {
    pub fn of_borrowed(&self) -> Box<Fallible<&T>> {
        Box::new(Fallible::new(self.value.as_ref().map_err(|_| ..)))
    }
}

impl<T, E> OpaqueError<&mut Result<T, E>> {
    pub fn of_consumable(&mut self) -> Box<Fallible<&T>> {
        Box::new(Fallible::new(self.value.as_ref().map_err(|_| ..)))
    }
}

impl<T> Unchanged<&T> {
    pub fn of_borrowed(&self) -> &T {
        self.value
    }
}

impl<T> Unchanged<&mut T> {
    pub fn of_consumable(&mut self) -> &T {
        self.value
    }
}
