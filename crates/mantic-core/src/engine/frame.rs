//! The state that an operation's body works on: an object, the inputs of one call, and room for its
//! outputs.
//!
//! The parts are public fields, so that a body can borrow them separately.

use std::any::Any;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use super::value::{Arguments, Value};
use crate::compare::difference::Difference;

/// An object, and the call that is being made on it.
#[derive(Debug, Default)]
pub struct Frame {
    /// The object.
    pub subject: Subject,
    /// The results that later calls may take as arguments.
    pub handles: Handles,
    /// What goes into the call.
    pub inputs: Inputs,
    /// What comes out of it.
    pub outputs: Outputs,
}

impl Frame {
    /// Replaces the object by one that the call has returned, if the call is a constructor or has
    /// `replaces_self`.
    pub fn offer<T: Any>(&mut self, made: Option<T>) {
        self.outputs.observed = Value::Int(made.is_some().into());
        if let Some(object) = made
            && (self.outputs.replaces_self || self.subject.0.is_none())
        {
            self.subject.0 = Some(Box::new(object));
            self.outputs.has_new_object = true;
        }
    }
}

/// The object, from its constructor until it is consumed.
#[derive(Debug, Default)]
pub struct Subject(pub Option<Box<dyn Any>>);

const WRONG_TYPE: &str = "a table's operations all work on one type";

impl Subject {
    /// Borrows the object.
    pub fn get<T: Any>(&mut self) -> Option<&mut T> {
        self.0.as_mut()?.downcast_mut()
    }

    /// Borrows the object for a `&self` call.
    #[inline]
    pub fn get_shared<T: Any>(&self) -> Option<&T> {
        self.0.as_deref().map(typed)
    }

    /// Takes the object, for a call that consumes it.
    pub fn take<T: Any>(&mut self) -> Option<T> {
        Some(*self.0.take()?.downcast().ok()?)
    }
}

/// An object that the frames of several threads have. It takes only `&self` calls.
pub type SyncObject = Arc<dyn Any + Send + Sync>;

/// An object as its own type. Several frames may have it, in an `Rc<dyn Any>` or a [`SyncObject`].
#[inline]
pub fn typed<T: Any>(object: &dyn Any) -> &T {
    let in_rc = || object.downcast_ref::<Rc<dyn Any>>()?.downcast_ref();
    let in_arc = || object.downcast_ref::<SyncObject>()?.downcast_ref();
    object
        .downcast_ref()
        .or_else(in_rc)
        .or_else(in_arc)
        .expect(WRONG_TYPE)
}

/// An object as its own type.
pub fn typed_mut<T: Any>(object: &mut dyn Any) -> &mut T {
    object.downcast_mut().expect(WRONG_TYPE)
}

/// Earlier results, in a slot for each `returned_by(..)`. None is ever removed.
#[derive(Clone, Debug, Default)]
pub struct Handles {
    pub slots: Vec<Vec<Handle>>,
    /// How many calls the object has had.
    pub position: usize,
}

#[derive(Clone, Debug)]
pub struct Handle {
    value: Rc<dyn Any>,
    /// The position of the call that returned it.
    pub origin: usize,
    /// The code that takes it out of that call's result.
    pub access: &'static str,
}

impl Handles {
    /// Keeps the handle in a result, if there is one.
    pub fn keep<H: Any, How>(&mut self, slot: usize, result: &impl Yields<H, How>) {
        let (Some(handle), access) = result.handle() else {
            return;
        };
        let handle = Handle {
            value: Rc::new(handle),
            origin: self.position,
            access,
        };
        self.slot_mut(slot).push(handle);
    }

    /// The handle that an argument stands for.
    pub fn get<H: Any + Clone>(&self, slot: usize, argument: &Value) -> Option<H> {
        self.find(slot, argument)?.value.downcast_ref().cloned()
    }

    /// The position wraps, so that deleting an earlier call leaves a valid sequence.
    pub fn find(&self, slot: usize, argument: &Value) -> Option<&Handle> {
        let (handles, Value::Int(position)) = (self.slots.get(slot)?, argument) else {
            return None;
        };
        handles.get(position.checked_rem(handles.len() as i128)? as usize)
    }

    /// Adds the handles that the latest call on `original` has returned.
    pub fn catch_up_with(&mut self, original: &Handles) {
        for (slot, handles) in original.slots.iter().enumerate() {
            let own = self.slot_mut(slot);
            own.extend(handles.iter().skip(own.len()).cloned());
        }
        self.position = original.position;
    }

    fn slot_mut(&mut self, slot: usize) -> &mut Vec<Handle> {
        if self.slots.len() <= slot {
            self.slots.resize_with(slot + 1, Vec::new);
        }
        &mut self.slots[slot]
    }
}

/// A result that may hold an `H`. `How` keeps the implementations apart.
#[diagnostic::on_unimplemented(
    message = "`returned_by` needs a function that returns `{H}`, but this one returns `{Self}`",
    note = "the handle must be `Clone`, and may be inside an `Option` or a `Result`"
)]
pub trait Yields<H, How> {
    /// The handle, and the code that takes it out.
    fn handle(&self) -> (Option<H>, &'static str);
}

impl<H: Clone> Yields<H, ()> for H {
    fn handle(&self) -> (Option<H>, &'static str) {
        (Some(self.clone()), "")
    }
}

impl<H: Clone> Yields<H, Option<()>> for Option<H> {
    fn handle(&self) -> (Option<H>, &'static str) {
        (self.clone(), ".unwrap()")
    }
}

impl<H: Clone, E> Yields<H, Result<(), ()>> for Result<H, E> {
    fn handle(&self) -> (Option<H>, &'static str) {
        (self.as_ref().ok().cloned(), ".ok().unwrap()")
    }
}

/// The arguments of one call.
#[derive(Debug, Default)]
pub struct Inputs {
    /// One for each parameter.
    pub values: Arguments,
    /// The objects for those that are states, in order.
    pub objects: VecDeque<Box<dyn Any>>,
    /// While a transcript is made, the text of each argument that is no state or handle.
    pub texts: Option<Vec<ArgText>>,
}

impl Inputs {
    /// The object for the next argument that is one.
    pub fn object<T: Any>(&mut self) -> Option<T> {
        Some(*self.objects.pop_front()?.downcast().ok()?)
    }
}

/// An argument as text.
#[derive(Clone, Debug)]
pub enum ArgText {
    /// An expression that has its value.
    Code(String),
    /// Text for a reader, which does not compile.
    Description(String),
}

/// What the engine asks of one call, and what the body tells it.
#[derive(Debug, Default)]
pub struct Outputs {
    /// Set by the engine: run the checks that must wait until the result is dropped.
    pub checks_afterwards: bool,
    /// Set by the engine: replace the object by the one that a borrowing method returns.
    pub replaces_self: bool,
    /// Set by the engine: the twin repeats the real call in place of the alternative, to show that
    /// the call is deterministic.
    pub is_control: bool,
    pub observes: bool,

    /// Set by the body: a `#[panics_if]` holds.
    pub must_panic: bool,
    /// Set by the body: the twin has run its alternative.
    pub was_compared: bool,
    pub difference: Option<Box<Difference>>,
    pub observed: Value,
    pub is_iterator: bool,
    pub has_new_object: bool,
}

impl Outputs {
    /// Records what a twin did differently. Only the first difference is reported.
    pub fn note(&mut self, difference: Option<Difference>) {
        if self.difference.is_none() {
            self.difference = difference.map(Box::new);
        }
    }
}
