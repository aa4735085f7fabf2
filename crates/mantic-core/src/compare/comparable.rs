//! Brings a result into a form that `==` can compare: an iterator becomes its items.
//!
//! As in `check::value`, method lookup follows `Deref` to the first `impl` whose bounds hold.
//! Each form is a pointer, so that generated code can apply `*` to whichever it gets.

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
lookup_step!(Items, Unchanged);

#[derive(Debug)]
pub struct Unchanged<T>(T);

impl<T> Comparable<T> {
    /// Wraps a reference to any value.
    #[inline(always)]
    pub fn new(value: T) -> Self {
        Comparable(Items(Unchanged(value)))
    }
}

impl<T: PartialEq> Comparable<&T> {
    /// The value itself.
    #[inline(always)]
    pub fn of_borrowed(&self) -> &T {
        self.0.0.0
    }
}

impl<T: Iterator + Clone> Items<&T> {
    pub fn of_borrowed(&self) -> Box<[T::Item]> {
        T::clone(self.0.0).take(MAX_ITEMS).collect()
    }
}

impl<T> Unchanged<&T> {
    pub fn of_borrowed(&self) -> &T {
        self.0
    }
}

impl<T: PartialEq> Comparable<&mut T> {
    /// The value itself.
    #[inline(always)]
    pub fn of_consumable(&mut self) -> &T {
        self.0.0.0
    }
}

impl<T: Iterator> Items<&mut T> {
    pub fn of_consumable(&mut self) -> Box<[T::Item]> {
        self.0.0.by_ref().take(MAX_ITEMS).collect()
    }
}

impl<T> Unchanged<&mut T> {
    pub fn of_consumable(&mut self) -> &T {
        self.0
    }
}
