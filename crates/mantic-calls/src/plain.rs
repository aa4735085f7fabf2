//! The types whose values a test can write as literals.

use std::borrow::Cow;
use std::cmp::Ordering;

use crate::stack::leak;
use crate::value::Value;

/// A result with more items or bytes than this is not shown.
const MAX_LENGTH: usize = 4096;

/// A type that converts to and from a [`Value`].
pub trait Plain: Sized + 'static {
    /// `None` for a value of another type.
    fn from_value(value: &Value) -> Option<Self>;

    /// `None` if the value is too long to show.
    fn to_value(&self) -> Option<Value>;
}

fn number(value: &Value) -> Option<i128> {
    match value {
        Value::Int(number) => Some(*number),
        _ => None,
    }
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl Plain for $ty {
            fn from_value(value: &Value) -> Option<$ty> {
                Some(number(value)? as $ty)
            }

            fn to_value(&self) -> Option<Value> {
                Some(Value::Int(*self as i128))
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

macro_rules! floats {
    ($($ty:ty)*) => {$(
        impl Plain for $ty {
            fn from_value(value: &Value) -> Option<$ty> {
                match value {
                    Value::Float(bits) => Some(f64::from_bits(*bits) as $ty),
                    _ => None,
                }
            }

            fn to_value(&self) -> Option<Value> {
                Some(Value::float(*self as f64))
            }
        }
    )*};
}

floats!(f32 f64);

impl Plain for bool {
    fn from_value(value: &Value) -> Option<bool> {
        Some(number(value)? != 0)
    }

    fn to_value(&self) -> Option<Value> {
        u8::from(*self).to_value()
    }
}

impl Plain for char {
    fn from_value(value: &Value) -> Option<char> {
        char::from_u32(u32::from_value(value)?)
    }

    fn to_value(&self) -> Option<Value> {
        u32::from(*self).to_value()
    }
}

impl Plain for Ordering {
    fn from_value(value: &Value) -> Option<Ordering> {
        Some(number(value)?.cmp(&0))
    }

    fn to_value(&self) -> Option<Value> {
        (*self as i8).to_value()
    }
}

macro_rules! strings {
    ($($ty:ty: $convert:expr,)*) => {$(
        impl Plain for $ty {
            fn from_value(value: &Value) -> Option<$ty> {
                match value {
                    Value::Text(text) => Some($convert(text.clone())),
                    _ => None,
                }
            }

            fn to_value(&self) -> Option<Value> {
                (self.len() <= MAX_LENGTH).then(|| Value::Text(self.to_string()))
            }
        }
    )*};
}

strings! {
    String: String::from,
    &'static str: String::leak,
    Cow<'static, str>: Cow::Owned,
}

fn list<T: Plain>(items: &[T]) -> Option<Value> {
    let items = (items.len() <= MAX_LENGTH).then_some(items)?;
    Some(Value::List(
        items.iter().map(T::to_value).collect::<Option<_>>()?,
    ))
}

impl<T: Plain> Plain for Vec<T> {
    fn from_value(value: &Value) -> Option<Vec<T>> {
        value.items().iter().map(T::from_value).collect()
    }

    fn to_value(&self) -> Option<Value> {
        list(self)
    }
}

impl<T: Plain> Plain for &'static [T] {
    fn from_value(value: &Value) -> Option<&'static [T]> {
        Some(Vec::from_value(value)?.leak())
    }

    fn to_value(&self) -> Option<Value> {
        list(self)
    }
}

impl<T: Plain, const N: usize> Plain for [T; N] {
    fn from_value(value: &Value) -> Option<[T; N]> {
        Vec::from_value(value)?.try_into().ok()
    }

    fn to_value(&self) -> Option<Value> {
        list(self)
    }
}

impl<T: Plain> Plain for Option<T> {
    fn from_value(value: &Value) -> Option<Option<T>> {
        Some(Vec::from_value(value)?.pop())
    }

    fn to_value(&self) -> Option<Value> {
        list(self.as_slice())
    }
}

impl<T: Plain> Plain for &'static T {
    fn from_value(value: &Value) -> Option<&'static T> {
        Some(leak(T::from_value(value)?))
    }

    fn to_value(&self) -> Option<Value> {
        T::to_value(self)
    }
}

macro_rules! tuples {
    ($($($field:ident $position:tt)*;)*) => {$(
        impl<$($field: Plain),*> Plain for ($($field,)*) {
            fn from_value(_value: &Value) -> Option<Self> {
                Some(($($field::from_value(_value.items().get($position)?)?,)*))
            }

            fn to_value(&self) -> Option<Value> {
                Some(Value::List(vec![$(self.$position.to_value()?),*]))
            }
        }
    )*};
}

tuples! {
    ;
    A 0;
    A 0 B 1;
    A 0 B 1 C 2;
    A 0 B 1 C 2 D 3;
}
