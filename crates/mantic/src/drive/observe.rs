//! Looks at a result or an argument by whichever traits its type has.
//!
//! As in `check::value`, method lookup follows `Deref` to the first `impl` whose bounds hold.

use std::any::{Any, type_name};
use std::fmt::Debug;
use std::marker::PhantomData;
use std::sync::Arc;

use mantic_core::check::value::Truncated;
use mantic_core::engine::{ArgText, Domain, Input, Outputs, Share, Value};
use mantic_core::lookup_step;

use super::draw::Drawable;

/// How many items of an iterator are taken. A lazy result does its work only then.
pub(crate) const MAX_ITEMS: usize = 1000;

lookup_step!(
    /// Stands for the type `T`.
    Traits,
    Second
);
lookup_step!(Second, Third);
lookup_step!(Third, Fourth);
lookup_step!(Fourth, Fifth);
lookup_step!(Fifth, Last);

#[derive(Debug)]
pub struct Last<T>(PhantomData<T>);

impl<T> Traits<T> {
    /// The lookup for a type that can be spelled.
    pub const OF: Self = Traits(Second(Third(Fourth(Fifth(Last(PhantomData))))));

    /// The lookup for the type of a value.
    #[inline(always)]
    pub fn of(_value: &T) -> Self {
        Self::OF
    }
}

impl<T: Iterator<Item: Debug>> Traits<T> {
    /// Uses up a result.
    pub fn observe(&self, result: T, outputs: &mut Outputs) {
        if !outputs.observes {
            return self.0.observe(result, outputs);
        }
        let text = |item: T::Item| Value::Text(format!("{item:?}"));
        outputs.is_iterator = true;
        outputs.observed = Value::List(result.take(MAX_ITEMS).map(text).collect());
    }
}

impl<T: Iterator> Second<T> {
    pub fn observe(&self, result: T, outputs: &mut Outputs) {
        outputs.is_iterator = true;
        outputs.observed = Value::Int(result.take(MAX_ITEMS).count() as i128);
    }
}

impl<T: Debug, E: Debug + PartialEq> Third<Result<T, E>> {
    pub fn observe(&self, result: Result<T, E>, outputs: &mut Outputs) {
        self.0.0.observe(result, outputs);
    }
}

/// An error without `==` may name a twin's own fixture, so all such errors look alike.
impl<T: Debug, E> Fourth<Result<T, E>> {
    pub fn observe(&self, result: Result<T, E>, outputs: &mut Outputs) {
        if outputs.observes {
            outputs.observed = Value::Text(format!("{:?}", result.map_err(|_| ..)));
        }
    }
}

impl<T: Debug> Fifth<T> {
    pub fn observe(&self, result: T, outputs: &mut Outputs) {
        if outputs.observes {
            outputs.observed = Value::Text(format!("{result:?}"));
        }
    }

    pub fn spell(&self, argument: &T) -> ArgText {
        ArgText::Description(Truncated(argument).to_string())
    }
}

impl<T: Any + Send + Sync> Traits<T> {
    /// How an object gets to several threads.
    pub fn share(&self) -> Option<Share> {
        Some(|object| Some(Arc::<T>::from(object.downcast::<T>().ok()?)))
    }
}

impl<T> Last<T> {
    pub fn share(&self) -> Option<Share> {
        None
    }

    pub fn observe(&self, _result: T, _outputs: &mut Outputs) {}

    pub fn spell(&self, _argument: &T) -> ArgText {
        ArgText::Description(format!("<{}>", type_name::<T>()))
    }
}

impl<T: Input> Traits<T> {
    /// The values of the type.
    pub fn domain(&self) -> Domain {
        T::domain()
    }

    /// The argument that a value stands for.
    #[inline(always)]
    pub fn make(&self, value: &Value) -> Option<T> {
        T::from_value(value)
    }

    /// The argument as text.
    pub fn spell(&self, argument: &T) -> ArgText {
        ArgText::Code(argument.code())
    }
}

impl<T: Drawable> Second<T> {
    pub fn domain(&self) -> Domain {
        Domain::Bytes
    }

    pub fn make(&self, value: &Value) -> Option<T> {
        match value {
            Value::Bytes(bytes) => T::from_bytes(bytes),
            _ => None,
        }
    }
}

/// A view as a failure shows it.
pub fn view_text(view: &dyn Debug) -> String {
    Truncated(view).to_string()
}
