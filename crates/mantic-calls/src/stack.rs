//! The values of a case, and what generated code does with them.

use std::any::Any;

use crate::plain::Plain;
use crate::value::Value;

/// An iterator with this many items may be endless.
const MAX_ITEMS: usize = 512;

/// The results that no call has taken yet.
#[derive(Debug, Default)]
pub struct Stack {
    values: Vec<Box<dyn Any>>,
    /// The literal of the running step, and at last the result of the case.
    pub(crate) plain: Option<Value>,
}

impl Stack {
    /// Takes an argument. The last one comes first.
    pub fn take<T: Any>(&mut self) -> Option<T> {
        Some(*self.values.pop()?.downcast().ok()?)
    }

    /// Leaves a result.
    pub fn put<T: Any>(&mut self, value: T) -> Option<()> {
        self.values.push(Box::new(value));
        Some(())
    }

    /// Leaves the step's literal.
    pub fn literal<T: Plain>(&mut self) -> Option<()> {
        let value = T::from_value(&self.plain.take()?)?;
        self.put(value)
    }

    /// Makes the last value the result of the case.
    pub fn show<T: Plain>(&mut self) -> Option<()> {
        self.plain = Some(self.take::<T>()?.to_value()?);
        Some(())
    }
}

/// A result may borrow from any argument, so what is lent lives until the process ends.
pub fn leak<T>(value: T) -> &'static mut T {
    Box::leak(Box::new(value))
}

/// All the items, unless there are too many.
pub fn collected<T>(items: impl Iterator<Item = T>) -> Option<Vec<T>> {
    let items: Vec<T> = items.take(MAX_ITEMS).collect();
    (items.len() < MAX_ITEMS).then_some(items)
}
