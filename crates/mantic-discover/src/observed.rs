//! How a harness turns values into arguments, and results into values.

use std::any::Any;
use std::cmp::Ordering;

use mantic_core::engine::{Input, Outputs, Value, catch, typed};

/// The code of an operation takes this many items of an iterator, so such a list may be cut.
pub(crate) const MAX_ITEMS: usize = 20_000;

/// The argument of a plain shape.
pub fn plain<T: Input>(value: &Value) -> T {
    T::from_value(value).expect("a call is made only with values of its domain")
}

/// The position of a variant, and its fields.
pub fn variant(value: &Value) -> (usize, &[Value]) {
    match value {
        Value::Variant(position, content) => (*position, content.parts()),
        _ => (0, value.parts()),
    }
}

/// Whether an argument can be made. Its constructor may refuse, and that is no finding.
pub fn attempt(make: &mut dyn FnMut()) -> Option<()> {
    catch("", make).ok()
}

/// Clones an object of type `T`.
pub fn clone<T: Any + Clone>(object: &dyn Any) -> Box<dyn Any> {
    Box::new(typed::<T>(object).clone())
}

/// Hands a result to the engine.
pub fn show<T: Observed>(result: T, outputs: &mut Outputs) -> Option<()> {
    if outputs.observes {
        outputs.observed = result.value();
    }
    Some(())
}

/// A type of plain shape.
pub trait Observed {
    /// `Opaque` stands for a value that laws cannot compare, such as NaN or a truncated list.
    fn value(self) -> Value;
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl Observed for $ty {
            fn value(self) -> Value {
                i128::try_from(self).map_or(Value::Opaque, Value::Int)
            }
        }
    )*};
}

integers!(bool u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

impl Observed for char {
    fn value(self) -> Value {
        u32::from(self).value()
    }
}

impl Observed for f64 {
    fn value(self) -> Value {
        match self.is_nan() {
            true => Value::Opaque,
            false => Value::Float(self),
        }
    }
}

impl Observed for f32 {
    fn value(self) -> Value {
        f64::from(self).value()
    }
}

impl Observed for String {
    fn value(self) -> Value {
        Value::Text(self)
    }
}

impl<T: Observed> Observed for Vec<T> {
    fn value(self) -> Value {
        match self.len() < MAX_ITEMS {
            true => list(self.into_iter().map(T::value).collect()),
            false => Value::Opaque,
        }
    }
}

impl<T: Observed, const N: usize> Observed for [T; N] {
    fn value(self) -> Value {
        Vec::from(self).value()
    }
}

impl<T: Observed> Observed for Option<T> {
    fn value(self) -> Value {
        match self.map(T::value) {
            Some(Value::Opaque) => Value::Opaque,
            content => option(content),
        }
    }
}

macro_rules! tuples {
    ($($($field:ident $position:tt)*;)*) => {$(
        impl<$($field: Observed),*> Observed for ($($field,)*) {
            fn value(self) -> Value {
                list(vec![$(self.$position.value()),*])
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

fn list(items: Vec<Value>) -> Value {
    match items.iter().any(|item| matches!(item, Value::Opaque)) {
        true => Value::Opaque,
        false => Value::List(items),
    }
}

pub(crate) fn option(content: Option<Value>) -> Value {
    match content {
        Some(content) => Value::Variant(1, Box::new(content)),
        None => Value::Variant(0, Box::new(Value::List(Vec::new()))),
    }
}

pub(crate) fn truth(is_true: bool) -> Value {
    Value::Int(is_true.into())
}

/// The order that `PartialOrd` gives the Rust values.
pub(crate) fn order(left: &Value, right: &Value) -> Ordering {
    match (left, right) {
        (Value::Int(left), Value::Int(right)) => left.cmp(right),
        (Value::Float(left), Value::Float(right)) => left.total_cmp(right),
        (Value::Text(left), Value::Text(right)) => left.cmp(right),
        (Value::Variant(left, _), Value::Variant(right, _)) if left != right => left.cmp(right),
        _ => {
            let (left, right) = (left.parts(), right.parts());
            let mut orders = left
                .iter()
                .zip(right)
                .map(|(left, right)| order(left, right));
            orders
                .find(|it| it.is_ne())
                .unwrap_or(left.len().cmp(&right.len()))
        }
    }
}

pub(crate) fn sorted(items: &[Value]) -> Vec<&Value> {
    let mut items = Vec::from_iter(items);
    items.sort_by(|left, right| order(left, right));
    items
}

/// Whether two lists differ at most in order.
pub(crate) fn is_same_bag(left: &Value, right: &Value) -> bool {
    matches!((left, right), (Value::List(left), Value::List(right))
        if left.len() == right.len() && sorted(left) == sorted(right))
}

/// The length of a list or a text.
pub(crate) fn len(value: &Value) -> usize {
    match value {
        Value::Text(text) => text.len(),
        other => other.parts().len(),
    }
}
