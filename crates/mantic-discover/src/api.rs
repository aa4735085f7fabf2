//! The description of a type that the command generates into a harness.

use std::any::Any;

use mantic_core::engine::{Body, ByState, Frame, Operation, OperationTable, Parameter, Receiver};

use super::shape::Shape;

type Cloner = fn(&dyn Any) -> Box<dyn Any>;

/// A type, as its operations.
#[derive(Debug)]
pub struct Api {
    /// The type as Rust. The code of the operations calls it `Subject`.
    pub path: &'static str,
    /// The type's operations.
    pub specs: &'static [Spec],
    /// The strings in its documentation.
    pub words: &'static [&'static str],
    /// Clones an object, if the type is `Clone`.
    pub clone: Option<Cloner>,
}

/// One operation. In its code, `$s` stands for the object and `$0` for the first argument.
#[derive(Debug)]
pub struct Spec {
    /// Unique among the type's operations.
    pub name: &'static str,
    /// The crate's function that the operation is a use of, as in `insert` or `entry.or_insert`.
    pub function: Option<&'static str>,
    /// The function that the operation calls or checks.
    pub method: &'static str,
    /// What the operation is for.
    pub role: Role,
    /// How the operation takes the object.
    pub receiver: Receiver,
    /// The names and shapes of its arguments.
    pub parameters: &'static [(&'static str, Shape)],
    /// The shape of what `code` gives. An object may be inside an `Option`.
    pub result: Shape,
    /// An expression that makes the call, and owns all that can be seen of the result.
    pub code: &'static str,
    /// The call alone, or with as much of `code` as it needs to have its effect.
    pub call: &'static str,
    /// For a rule about an iterator, the lines that a saved wrapper has in place of `code`. The
    /// first, which collects the items, is the same for all rules about that iterator.
    pub short_check: &'static [&'static str],
    /// Whether the function's documentation mentions panics.
    pub documents_panic: bool,
    /// Whether the function should never panic: it can return an error, or its trait forbids a
    /// panic.
    pub is_total: bool,
    /// Whether an argument is one of the object's keys. Without any, the harness skips the call,
    /// and `code` panics.
    pub needs_key: bool,
    /// Runs `code`.
    pub body: fn(&mut Frame, &mut [Frame]) -> Option<()>,
}

/// What an operation is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// A function of the type or of one of its traits.
    Call,
    /// An arithmetic or indexing operator, which may panic as those of std do.
    Operator,
    /// A call whose result is no part of the type's behaviour, such as `Debug`.
    Silent,
    /// Shows the abstract state.
    View,
    /// Makes an object with the same content by other calls.
    Rebuild,
    /// Asserts a rule that a std trait lays down.
    Contract(&'static str),
    /// Asserts a rule that most types follow.
    Convention(&'static str),
}

impl Spec {
    pub(crate) fn makes(&self) -> bool {
        self.result.holds_object()
    }

    pub(crate) fn makes_optionally(&self) -> bool {
        self.makes() && self.result != Shape::Object
    }

    /// The code that takes the object out of the result.
    pub(crate) fn unwrap_code(&self) -> &'static str {
        if self.makes_optionally() {
            ".unwrap()"
        } else {
            ""
        }
    }

    pub(crate) fn is_constructor(&self) -> bool {
        self.receiver == Receiver::Nothing && self.makes()
    }

    pub(crate) fn changes_object(&self) -> bool {
        self.receiver == Receiver::Exclusive || self.makes() && !self.is_constructor()
    }

    /// Whether the operation calls a method on a result, as `entry.or_insert` does.
    pub(crate) fn is_chain(&self) -> bool {
        self.method.contains('.')
    }

    /// The method with which a chain starts, or else the method itself.
    pub(crate) fn first_method(&self) -> &'static str {
        self.method.split('.').next().unwrap_or(self.method)
    }

    /// Whether the operation takes only `&self`, and returns no object.
    pub(crate) fn is_query(&self) -> bool {
        self.receiver == Receiver::Shared && self.parameters.is_empty() && !self.makes()
    }

    /// The shape of the observed result. For a call that returns an object, that is only whether it
    /// succeeded.
    pub(crate) fn seen(&self) -> Shape {
        match self.result {
            Shape::Object => Shape::UNIT,
            Shape::Option(Shape::Object) => Shape::Bool,
            other => other,
        }
    }

    pub(crate) fn rule(&self) -> Option<&'static str> {
        match self.role {
            Role::Contract(rule) | Role::Convention(rule) => Some(rule),
            _ => None,
        }
    }

    /// Whether laws may mention the operation.
    pub(crate) fn is_behaviour(&self) -> bool {
        matches!(self.role, Role::Call | Role::Operator | Role::View)
    }

    /// The shapes of the receiver, if there is one, and of the arguments.
    pub(crate) fn inputs(&self) -> Vec<Shape> {
        let receiver = (self.receiver != Receiver::Nothing).then_some(Shape::Object);
        let arguments = self.parameters.iter().map(|(_, shape)| *shape);
        receiver.into_iter().chain(arguments).collect()
    }
}

impl Api {
    pub(crate) fn view(&self) -> Option<&'static Spec> {
        self.specs.iter().find(|spec| spec.role == Role::View)
    }

    /// The engine's table, in which no integer argument is beyond its operation's limit.
    pub(crate) fn table(&self, limits: &[i128]) -> OperationTable {
        let operation = |(spec, limit): (&Spec, &i128)| Operation {
            name: spec.name,
            written_as: spec.name,
            receiver: spec.receiver,
            makes: spec.makes().then_some(""),
            must_use: false,
            parameters: Vec::from_iter(spec.parameters.iter().map(|(_, shape)| Parameter {
                domain: ByState::Fixed(shape.domain(*limit)),
                lent_as: ["", ""],
            })),
            weight: ByState::Fixed(1),
            requires: "",
            is_guarded_by_state: false,
            checks: &[],
            alternatives: Vec::new(),
            body: Body::Blocking(spec.body),
        };
        OperationTable {
            name: "Subject",
            path: self.path,
            operations: self.specs.iter().zip(limits).map(operation).collect(),
            private: &[],
            view: None,
            swap_models: None,
            share: None,
        }
    }
}
