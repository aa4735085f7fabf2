//! Arguments from `arbitrary`, and from what `#[draw(..)]` accepts: a range, choices or a function.

use std::num::NonZero;
use std::ops::{Range, RangeInclusive};

use arbitrary::{Arbitrary, Unstructured};
use mantic_core::engine::{Distribution, Domain, Input, Value};

/// A type of which the driver can make values.
#[diagnostic::on_unimplemented(
    message = "the driver cannot draw an argument of type `{Self}`",
    label = "a `pub` function or an action of this wrapper takes one",
    note = "implement `arbitrary::Arbitrary` for it, or put `#[draw(..)]` on the argument",
    note = "or leave the function out with `#[weight(0)]`, and call it from an `#[action]`"
)]
pub trait Drawable: Sized {
    /// The value that the bytes stand for.
    fn from_bytes(bytes: &[u8]) -> Option<Self>;
}

#[diagnostic::do_not_recommend]
impl<T: for<'a> Arbitrary<'a>> Drawable for T {
    fn from_bytes(bytes: &[u8]) -> Option<T> {
        T::arbitrary(&mut Unstructured::new(bytes)).ok()
    }
}

/// A source of arguments of type `T`. `How` keeps the implementations apart.
///
/// `T` is a parameter, because an associated type would turn `0..12` into a range of `i32`.
#[diagnostic::on_unimplemented(
    message = "`#[draw(..)]` cannot make a `{T}` from this",
    note = "it takes a range with both ends, an array of choices, `returned_by(function)`, \
            `mantic::strategy(..)`, or a function of `&mut arbitrary::Unstructured`"
)]
pub trait Draw<T, How> {
    /// The values that it offers.
    fn domain(self) -> Domain;
    /// What one of those stands for.
    fn make(self, value: &Value) -> Option<T>;
}

/// A number that can be the end of a range.
pub trait End {
    /// The numbers from `start` to `end`.
    fn between(start: Self, end: Self, includes_end: bool) -> Domain;
}

/// A type that a range can narrow: a number, or a container of one kind of number.
pub trait Numeric: Input {
    /// The type of the range's ends.
    type End: End;
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl End for $ty {
            fn between(start: $ty, end: $ty, includes_end: bool) -> Domain {
                let widen = |end: $ty| i128::try_from(end).unwrap_or(i128::MAX);
                let max = widen(end).saturating_sub(i128::from(!includes_end));
                Domain::Int(widen(start), max, Distribution::Range)
            }
        }

        impl Numeric for $ty {
            type End = $ty;
        }

        impl Numeric for NonZero<$ty> {
            type End = $ty;
        }
    )*};
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

macro_rules! floats {
    ($($ty:ty)*) => {$(
        impl End for $ty {
            fn between(start: $ty, end: $ty, includes_end: bool) -> Domain {
                let max = if includes_end { end } else { end.next_down() };
                Domain::Float(Some((start.into(), max.into())))
            }
        }

        impl Numeric for $ty {
            type End = $ty;
        }
    )*};
}

floats!(f32 f64);

impl End for char {
    fn between(start: char, end: char, includes_end: bool) -> Domain {
        u32::between(start.into(), end.into(), includes_end)
    }
}

impl Numeric for char {
    type End = char;
}

macro_rules! containers {
    ($($ty:ty),*) => {$(
        impl<T: Numeric> Numeric for $ty {
            type End = T::End;
        }
    )*};
}

containers!(Option<T>, Vec<T>, Range<T>, RangeInclusive<T>, (T, T));

/// Distinguishes the implementations of `Draw`, which would otherwise overlap.
#[derive(Debug)]
pub enum Marker<const N: u8> {}

impl<T: Numeric> Draw<T, Marker<0>> for Range<T::End> {
    fn domain(self) -> Domain {
        T::domain().with_numbers(&End::between(self.start, self.end, false))
    }

    fn make(self, value: &Value) -> Option<T> {
        T::from_value(value)
    }
}

impl<T: Numeric> Draw<T, Marker<0>> for RangeInclusive<T::End> {
    fn domain(self) -> Domain {
        let (start, end) = self.into_inner();
        T::domain().with_numbers(&End::between(start, end, true))
    }

    fn make(self, value: &Value) -> Option<T> {
        T::from_value(value)
    }
}

macro_rules! choices {
    ($([$($generics:tt)*] $choices:ty => $ty:ty, $how:literal;)*) => {$(
        impl<$($generics)*> Draw<$ty, Marker<$how>> for $choices {
            fn domain(self) -> Domain {
                Domain::choice(self.len())
            }

            fn make(self, value: &Value) -> Option<$ty> {
                self.into_iter().nth(usize::from_value(value)?).map(Into::into)
            }
        }
    )*};
}

choices! {
    [T, const N: usize] [T; N] => T, 1;
    [T] Vec<T> => T, 1;
    [const N: usize] [&str; N] => String, 2;
    [T: Clone, const N: usize] [&[T]; N] => Vec<T>, 2;
    [T: Clone, const N: usize, const LEN: usize] [&[T; LEN]; N] => Vec<T>, 2;
}

impl<T, F: FnOnce(&mut Unstructured<'_>) -> arbitrary::Result<T>> Draw<T, Marker<3>> for F {
    fn domain(self) -> Domain {
        Domain::Bytes
    }

    fn make(self, value: &Value) -> Option<T> {
        self(&mut unstructured(value)?).ok()
    }
}

impl<T, F: FnOnce(&mut Unstructured<'_>) -> T> Draw<T, Marker<4>> for F {
    fn domain(self) -> Domain {
        Domain::Bytes
    }

    fn make(self, value: &Value) -> Option<T> {
        Some(self(&mut unstructured(value)?))
    }
}

fn unstructured(value: &Value) -> Option<Unstructured<'_>> {
    match value {
        Value::Bytes(bytes) => Some(Unstructured::new(bytes)),
        _ => None,
    }
}

/// Gives a closure's parameter its type.
pub fn draw_closure<R, F: FnOnce(&mut Unstructured<'_>) -> R>(closure: F) -> F {
    closure
}
