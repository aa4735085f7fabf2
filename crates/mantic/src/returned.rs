//! Finds the objects in a result whose type an alias hides from the macro, so that an invariant
//! can check them.
//!
//! Method lookup in the user's code takes [`Found`] if the result holds an object, and else goes on
//! to [`NotFound`].

#[cfg(feature = "alloc")]
use alloc::{boxed::Box, rc::Rc, vec::Vec};
use core::marker::PhantomData;
use core::ops::Deref;
use core::pin::Pin;

use mantic_core::check::exit::Output;

/// Calls a function on each `T` in one part of an `R`.
type Visitor<T, R> = fn(&R, &mut dyn FnMut(&T));

/// A type with objects of type `T` in it. The compiler infers `Path`, which keeps the
/// implementations apart. It must find only one, so `FIELD` says which field of a tuple to search.
pub trait Holds<T: ?Sized, Path, const FIELD: usize> {
    fn visit(&self, check: &mut dyn FnMut(&T));
}

impl<T: ?Sized> Holds<T, (), 0> for T {
    fn visit(&self, check: &mut dyn FnMut(&T)) {
        check(self);
    }
}

macro_rules! containers {
    ($($(#[$condition:meta])* [$($generics:tt)*] $ty:ty, |$this:ident| $items:expr;)*) => {$(
        $(#[$condition])*
        impl<T: ?Sized, Path, const FIELD: usize, Item: Holds<T, Path, FIELD>, $($generics)*>
            Holds<T, (Path,), FIELD> for $ty
        {
            fn visit(&self, check: &mut dyn FnMut(&T)) {
                let $this = self;
                $items.into_iter().for_each(|item: &Item| item.visit(check));
            }
        }
    )*};
}

containers! {
    [] Option<Item>, |this| this.iter();
    [Error] Result<Item, Error>, |this| this.iter();
    [const LEN: usize] [Item; LEN], |this| this.iter();
    [Pointer: Deref<Target = Item>] Pin<Pointer>, |this| [&**this];
    #[cfg(feature = "alloc")] [] Vec<Item>, |this| this.iter();
    #[cfg(feature = "alloc")] [] Box<Item>, |this| [&**this];
    #[cfg(feature = "alloc")] [] Rc<Item>, |this| [&**this];
    #[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
    [] alloc::sync::Arc<Item>, |this| [&**this];
}

macro_rules! tuples {
    ($(($($field:ident),*): $searched:ident $position:tt;)*) => {$(
        impl<T: ?Sized, Path, $($field),*> Holds<T, (Path,), $position> for ($($field,)*)
        where
            $searched: Holds<T, Path, 0>,
        {
            fn visit(&self, check: &mut dyn FnMut(&T)) {
                self.$position.visit(check);
            }
        }
    )*};
}

tuples! {
    (A, B): A 0;
    (A, B): B 1;
    (A, B, C): A 0;
    (A, B, C): B 1;
    (A, B, C): C 2;
}

/// Asks whether a result of type `R` holds a `T`.
#[derive(Debug)]
pub struct Search<T: ?Sized, R, const FIELD: usize>(PhantomData<Visitor<T, R>>);

impl<T: ?Sized, R, const FIELD: usize> Search<T, R, FIELD> {
    /// The search in a function's result type.
    #[inline(always)]
    pub fn new(_output: Output<R>) -> Self {
        Search(PhantomData)
    }
}

/// The answer for a result that holds objects.
pub trait Found<T: ?Sized, R, Path> {
    /// The way to those objects.
    fn mantic_visitor(&self) -> Option<Visitor<T, R>>;
}

impl<T: ?Sized, R: Holds<T, Path, FIELD>, Path, const FIELD: usize> Found<T, R, Path>
    for Search<T, R, FIELD>
{
    fn mantic_visitor(&self) -> Option<Visitor<T, R>> {
        Some(R::visit)
    }
}

/// The answer for any other result.
pub trait NotFound<T: ?Sized, R> {
    /// `None`.
    fn mantic_visitor(&self) -> Option<Visitor<T, R>> {
        None
    }
}

impl<T: ?Sized, R, const FIELD: usize> NotFound<T, R> for &Search<T, R, FIELD> {}
