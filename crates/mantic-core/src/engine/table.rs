//! The table of operations: all that the engine knows of a type.

use std::any::Any;
use std::pin::Pin;

use super::domain::Domain;
use super::frame::{Frame, SyncObject};
use crate::check::kind::Kind;
use crate::check::violation::Site;

/// A type, as its operations.
#[derive(Debug)]
pub struct OperationTable {
    /// Such as `Lru`.
    pub name: &'static str,
    /// Such as `Lru::<u8, u8>`.
    pub path: &'static str,
    /// Constructors and methods alike.
    pub operations: Vec<Operation>,
    /// The functions that would check something, but are not `pub`.
    pub private: &'static [&'static str],
    /// Shows an object's abstract state.
    pub view: Option<fn(&dyn Any) -> String>,
    /// Exchanges the models of two objects. An alternative leaves its twin's model behind.
    pub swap_models: Option<fn(&mut dyn Any, &mut dyn Any)>,
    /// `None` unless the type is `Send` and `Sync`.
    pub share: Option<Share>,
}

/// Prepares an object for calls from several threads.
pub type Share = fn(Box<dyn Any>) -> Option<SyncObject>;

/// A function that the engine can call.
#[derive(Debug)]
pub struct Operation {
    /// Unique in the table. The name has no `r#`, which would start a comment in a profile.
    pub name: &'static str,
    /// What a call has before its arguments, such as `get::<u8>` or `r#move`.
    pub written_as: &'static str,
    /// How the operation takes the object.
    pub receiver: Receiver,
    /// If the result holds an object, the code that takes the object out, such as `.unwrap()`.
    pub makes: Option<&'static str>,
    /// Whether the compiler may warn if its result is unused.
    pub must_use: bool,
    /// The parameters after the receiver.
    pub parameters: Vec<Parameter>,
    /// How often the operation is called, unless a profile says otherwise.
    pub weight: ByState<u32>,
    /// The text of its preconditions.
    pub requires: &'static str,
    /// Whether a precondition or a `#[panics_if]` reads the object.
    pub is_guarded_by_state: bool,
    /// The checks that each call makes, apart from cross-checks.
    pub checks: &'static [Kind],
    /// The cross-checks that need a twin.
    pub alternatives: Vec<Alternative>,
    /// Makes the call.
    pub body: Body,
}

/// How an operation takes the object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Receiver {
    /// No receiver.
    Nothing,
    /// `&self`.
    Shared,
    /// `&mut self`.
    Exclusive,
    /// `self`.
    Owned,
}

/// One parameter of an operation.
#[derive(Debug)]
pub struct Parameter {
    /// The values that it takes.
    pub domain: ByState<Domain>,
    /// The code before and after an owned value that makes it the argument, such as `&`.
    pub lent_as: [&'static str; 2],
}

/// A fact that may depend on the object.
#[derive(Debug)]
pub enum ByState<T> {
    /// The value for every object.
    Fixed(T),
    /// Computes the value from the object.
    Varying(fn(&dyn Any) -> T),
}

/// A `#[same_as]` that runs on a twin.
#[derive(Debug)]
pub struct Alternative {
    /// The alternative's text and location.
    pub site: &'static Site<'static>,
    /// Whether the body compares the states. If not, later calls must tell them apart.
    pub compares_states: bool,
}

/// Calls an operation on a frame, and each alternative on its twin, if it has been given twins.
/// The outcome is `None` if the call was not made, as when a precondition is false.
#[derive(Clone, Copy, Debug)]
pub enum Body {
    /// A `fn`.
    Blocking(fn(&mut Frame, &mut [Frame]) -> Option<()>),
    /// An `async fn`.
    Async(for<'a> fn(&'a mut Frame, &'a mut [Frame]) -> Pending<'a>),
}

type Pending<'a> = Pin<Box<dyn Future<Output = Option<()>> + 'a>>;

impl OperationTable {
    pub fn find(&self, name: &str) -> Option<usize> {
        self.operations.iter().position(|each| each.name == name)
    }

    /// Whether the operations are free functions, so that a sequence needs no constructor.
    pub fn has_only_functions(&self) -> bool {
        let mut operations = self.operations.iter();
        operations.all(|each| each.receiver == Receiver::Nothing && each.makes.is_none())
    }

    /// The wrapper as a type, such as `Lru<u8, u8>`.
    pub fn type_name(&self) -> String {
        self.path.replacen("::<", "<", 1)
    }

    pub fn names(&self) -> Vec<&'static str> {
        self.operations.iter().map(|each| each.name).collect()
    }
}

impl Operation {
    pub fn is_constructor(&self) -> bool {
        self.receiver == Receiver::Nothing && self.makes.is_some()
    }

    pub fn ends_object(&self) -> bool {
        self.receiver == Receiver::Owned && self.makes.is_none()
    }

    /// Whether other threads may call the object meanwhile. If the engine reads the object to
    /// decide on the call, they could make that decision wrong.
    pub fn may_overlap(&self) -> bool {
        let mut domains = self.parameters.iter().map(|each| &each.domain);
        self.receiver == Receiver::Shared
            && !self.is_guarded_by_state
            && matches!(self.weight, ByState::Fixed(_))
            && domains.all(|domain| matches!(domain, ByState::Fixed(_)))
    }

    pub fn takes_other_objects(&self) -> bool {
        let mut parameters = self.parameters.iter();
        parameters.any(|each| matches!(each.domain, ByState::Fixed(Domain::State)))
    }
}

/// The value of a `#[weight]`, which may be of any integer type.
pub fn weight(weight: impl TryInto<i128>) -> u32 {
    let weight = weight.try_into().unwrap_or(i128::MAX);
    weight.clamp(0, u32::MAX.into()) as u32
}
