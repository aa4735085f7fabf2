//! Turns values into arguments, and arguments into code.

mod containers;

use std::num::NonZero;

use super::domain::{Distribution, Domain};
use super::value::Value;

/// A `usize` is usually a size, and a wide one would exhaust memory.
const MAX_SIZE: i128 = 300;

/// A type whose structure the engine knows, so that it can reuse, shrink and print its values.
pub trait Input: Sized {
    /// The values of the type.
    fn domain() -> Domain;
    /// What one of those stands for.
    fn from_value(value: &Value) -> Option<Self>;
    /// An expression for it that needs no import.
    fn code(&self) -> String;
}

macro_rules! integers {
    ($($ty:ty: $min:expr, $max:expr, $distribution:ident;)*) => {$(
        impl Input for $ty {
            fn domain() -> Domain {
                Domain::Int($min as i128, $max as i128, Distribution::$distribution)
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
                Domain::Int(min, $max as i128, Distribution::$distribution)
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
    usize: 0, MAX_SIZE, Size;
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
        Domain::Int(0, char::MAX as i128, Distribution::Letter)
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
