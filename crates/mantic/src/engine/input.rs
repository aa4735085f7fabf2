//! Turns values into arguments, and arguments into code.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet, VecDeque};
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};
use core::hash::Hash;
use core::num::NonZero;
use core::ops::{Bound, Range, RangeInclusive};
use std::collections::{HashMap, HashSet};

use super::domain::{Domain, Spread};
use super::value::Value;

/// A `usize` is usually a size, and a wide one would exhaust memory.
const LARGEST_SIZE: i128 = 300;

/// A type whose structure the engine knows, so that it can reuse, shrink and print its values.
pub trait Input: Sized {
    /// Its values.
    fn domain() -> Domain;
    /// What one of those stands for.
    fn from_value(value: &Value) -> Option<Self>;
    /// An expression for it that needs no import.
    fn code(&self) -> String;
}

macro_rules! integers {
    ($($ty:ty: $min:expr, $max:expr, $spread:ident;)*) => {$(
        impl Input for $ty {
            fn domain() -> Domain {
                Domain::Int($min as i128, $max as i128, Spread::$spread)
            }

            fn from_value(value: &Value) -> Option<$ty> {
                match value {
                    Value::Int(number) => <$ty>::try_from(*number).ok(),
                    _ => None,
                }
            }

            fn code(&self) -> String {
                self.to_string()
            }
        }

        impl Input for NonZero<$ty> {
            fn domain() -> Domain {
                let min = if $min == 0 { 1 } else { $min as i128 };
                Domain::Int(min, $max as i128, Spread::$spread)
            }

            fn from_value(value: &Value) -> Option<Self> {
                NonZero::new(<$ty>::from_value(value)?)
            }

            fn code(&self) -> String {
                format!("std::num::NonZero::new({self}).unwrap()")
            }
        }
    )*};
}

integers! {
    u8: 0, u8::MAX, Number;
    u16: 0, u16::MAX, Number;
    u32: 0, u32::MAX, Number;
    u64: 0, u64::MAX, Number;
    u128: 0, i128::MAX, Number;
    usize: 0, LARGEST_SIZE, Size;
    i8: i8::MIN, i8::MAX, Number;
    i16: i16::MIN, i16::MAX, Number;
    i32: i32::MIN, i32::MAX, Number;
    i64: i64::MIN, i64::MAX, Number;
    i128: i128::MIN, i128::MAX, Number;
    isize: isize::MIN, isize::MAX, Number;
}

macro_rules! floats {
    ($($ty:ident)*) => {$(
        impl Input for $ty {
            fn domain() -> Domain {
                Domain::Float(None)
            }

            fn from_value(value: &Value) -> Option<$ty> {
                match value {
                    Value::Float(number) => Some(*number as $ty),
                    _ => None,
                }
            }

            fn code(&self) -> String {
                match *self {
                    number if number.is_finite() => format!("{number:?}"),
                    $ty::INFINITY => format!("{}::INFINITY", stringify!($ty)),
                    $ty::NEG_INFINITY => format!("{}::NEG_INFINITY", stringify!($ty)),
                    _ => format!("{}::NAN", stringify!($ty)),
                }
            }
        }
    )*};
}

floats!(f32 f64);

impl Input for bool {
    fn domain() -> Domain {
        Domain::choice(2)
    }

    fn from_value(value: &Value) -> Option<bool> {
        Some(u8::from_value(value)? == 1)
    }

    fn code(&self) -> String {
        self.to_string()
    }
}

impl Input for char {
    fn domain() -> Domain {
        Domain::Int(0, char::MAX as i128, Spread::Letter)
    }

    fn from_value(value: &Value) -> Option<char> {
        char::from_u32(u32::from_value(value)?)
    }

    fn code(&self) -> String {
        format!("{self:?}")
    }
}

impl Input for String {
    fn domain() -> Domain {
        Domain::Text
    }

    fn from_value(value: &Value) -> Option<String> {
        match value {
            Value::Text(text) => Some(text.clone()),
            _ => None,
        }
    }

    fn code(&self) -> String {
        format!("String::from({self:?})")
    }
}

impl<T: Input> Input for Box<T> {
    fn domain() -> Domain {
        T::domain()
    }

    fn from_value(value: &Value) -> Option<Self> {
        T::from_value(value).map(Box::new)
    }

    fn code(&self) -> String {
        format!("Box::new({})", T::code(self))
    }
}

impl<T: Input> Input for Option<T> {
    fn domain() -> Domain {
        Domain::OneOf(vec![<()>::domain(), T::domain()])
    }

    fn from_value(value: &Value) -> Option<Self> {
        match value {
            Value::Variant(1, content) => T::from_value(content).map(Some),
            _ => Some(None),
        }
    }

    fn code(&self) -> String {
        match self {
            Some(content) => format!("Some({})", content.code()),
            None => "None".to_string(),
        }
    }
}

impl<T: Input, E: Input> Input for Result<T, E> {
    fn domain() -> Domain {
        Domain::OneOf(vec![T::domain(), E::domain()])
    }

    fn from_value(value: &Value) -> Option<Self> {
        match value {
            Value::Variant(0, content) => T::from_value(content).map(Ok),
            Value::Variant(_, content) => E::from_value(content).map(Err),
            _ => None,
        }
    }

    fn code(&self) -> String {
        match self {
            Ok(content) => format!("Ok({})", content.code()),
            Err(error) => format!("Err({})", error.code()),
        }
    }
}

impl<T: Input> Input for Bound<T> {
    fn domain() -> Domain {
        Domain::OneOf(vec![<()>::domain(), T::domain(), T::domain()])
    }

    fn from_value(value: &Value) -> Option<Self> {
        match value {
            Value::Variant(1, end) => T::from_value(end).map(Bound::Included),
            Value::Variant(2, end) => T::from_value(end).map(Bound::Excluded),
            _ => Some(Bound::Unbounded),
        }
    }

    fn code(&self) -> String {
        match self {
            Bound::Included(end) => format!("std::ops::Bound::Included({})", end.code()),
            Bound::Excluded(end) => format!("std::ops::Bound::Excluded({})", end.code()),
            Bound::Unbounded => "std::ops::Bound::Unbounded".to_string(),
        }
    }
}

impl<T: Input> Input for Range<T> {
    fn domain() -> Domain {
        Domain::Span(Box::new(T::domain()))
    }

    fn from_value(value: &Value) -> Option<Self> {
        <(T, T)>::from_value(value).map(|(start, end)| start..end)
    }

    fn code(&self) -> String {
        format!("{}..{}", self.start.code(), self.end.code())
    }
}

impl<T: Input> Input for RangeInclusive<T> {
    fn domain() -> Domain {
        Range::<T>::domain()
    }

    fn from_value(value: &Value) -> Option<Self> {
        <(T, T)>::from_value(value).map(|(start, end)| start..=end)
    }

    fn code(&self) -> String {
        format!("{}..={}", self.start().code(), self.end().code())
    }
}

impl<T: Input, const N: usize> Input for [T; N] {
    fn domain() -> Domain {
        Domain::Tuple(vec![T::domain(); N])
    }

    fn from_value(value: &Value) -> Option<Self> {
        Vec::from_value(value)?.try_into().ok()
    }

    fn code(&self) -> String {
        format!("[{}]", joined(self.iter().map(T::code)))
    }
}

fn joined(items: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(items).join(", ")
}

fn entry_code<K: Input, V: Input>((key, value): (&K, &V)) -> String {
    format!("({}, {})", key.code(), value.code())
}

macro_rules! collections {
    ($([$($generics:tt)*] $ty:ty, $item:ty, $item_code:expr, $code:literal;)*) => {$(
        impl<$($generics)*> Input for $ty {
            fn domain() -> Domain {
                Domain::List(Box::new(<$item>::domain()))
            }

            fn from_value(value: &Value) -> Option<Self> {
                value.parts().iter().map(<$item>::from_value).collect()
            }

            fn code(&self) -> String {
                format!($code, joined(self.iter().map($item_code)))
            }
        }
    )*};
}

collections! {
    [T: Input] Vec<T>, T, T::code, "vec![{}]";
    [T: Input] VecDeque<T>, T, T::code, "std::collections::VecDeque::from([{}])";
    [T: Input + Ord] BTreeSet<T>, T, T::code, "std::collections::BTreeSet::from([{}])";
    [T: Input + Hash + Eq] HashSet<T>, T, T::code, "std::collections::HashSet::from([{}])";
    [K: Input + Ord, V: Input] BTreeMap<K, V>, (K, V), entry_code,
        "std::collections::BTreeMap::from([{}])";
    [K: Input + Hash + Eq, V: Input] HashMap<K, V>, (K, V), entry_code,
        "std::collections::HashMap::from([{}])";
}

macro_rules! tuples {
    ($($code:literal: $($field:ident $position:tt)*;)*) => {$(
        impl<$($field: Input),*> Input for ($($field,)*) {
            fn domain() -> Domain {
                Domain::Tuple(vec![$($field::domain()),*])
            }

            fn from_value(_value: &Value) -> Option<Self> {
                Some(($($field::from_value(_value.parts().get($position)?)?,)*))
            }

            fn code(&self) -> String {
                format!($code, joined([$(self.$position.code()),*]))
            }
        }
    )*};
}

tuples! {
    "({})": ;
    "({},)": A 0;
    "({})": A 0 B 1;
    "({})": A 0 B 1 C 2;
    "({})": A 0 B 1 C 2 D 3;
}
