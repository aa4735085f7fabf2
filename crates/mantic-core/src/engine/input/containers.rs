//! The inputs that hold other inputs.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::ops::{Bound, Range, RangeInclusive};

use super::Input;
use crate::engine::domain::Domain;
use crate::engine::value::Value;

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
