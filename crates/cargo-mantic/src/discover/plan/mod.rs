//! From a type's API to the operations of a harness. No I/O.
//!
//! An operation is Rust text in which `$s` stands for the object and `$0` for the first argument.
//! The harness runs that text, and tests and wrappers are written from the same.

mod arguments;
mod bounds;
mod call_syntax;
mod calls;
mod chains;
mod formats;
mod iterators;
mod local_types;
mod rebuilds;
mod results;
mod rules;

mod view;

use std::collections::BTreeSet;

use mantic_discover::{Receiver, Role, Shape};

use crate::api::{Crate, Ty};

/// Stands in an operation's code for unwrapping a key that the object may not have. The harness
/// then skips the call, and a printed test has an `expect`.
pub(super) const UNWRAP_KEY: &str = "$e";

#[derive(Debug, Default)]
pub(super) struct Plan {
    pub operations: Vec<Operation>,
    /// The safe functions that have no operation.
    pub omissions: Vec<Omission>,
    /// The types of the results whose methods have operations, once for each such result.
    explored: Vec<Ty>,
}

#[derive(Clone, Debug)]
pub(super) struct Omission {
    pub name: String,
    pub reason: String,
}

#[derive(Clone, Debug)]
pub(super) struct Operation {
    pub name: String,
    /// The crate's function that the operation is a use of, as in `insert` or `entry.or_insert`.
    pub function: Option<String>,
    /// The function that the operation calls or checks.
    pub method: String,
    /// Whether the operation is one of the type's functions, as opposed to being derived from one.
    pub is_function: bool,
    pub role: Role,
    pub receiver: Receiver,
    pub parameters: Vec<(String, Shape)>,
    /// The call alone, or with as much as it needs to have its effect.
    pub call: String,
    /// Ways to observe the result. The first that compiles is used.
    pub observers: Vec<Observer>,
    /// For a rule about an iterator, the lines that a saved wrapper has in place of its code.
    pub short_check: Vec<String>,
    pub documents_panic: bool,
    pub is_total: bool,
    /// Whether the operation is the type's own `Clone::clone`.
    pub is_clone: bool,
}

/// An expression that converts a value into an owned one of a plain shape, which laws can compare.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Observer {
    pub code: String,
    pub shape: Shape,
}

struct Planner<'a> {
    krate: &'a Crate,
    subject: &'a Ty,
}

impl Plan {
    pub(super) fn new(krate: &Crate, subject: &Ty) -> Plan {
        let planner = Planner { krate, subject };
        let mut plan = Plan::default();
        plan.operations.extend(planner.view());
        planner.add_calls(&mut plan);
        planner.add_fields(&mut plan);
        planner.add_rules(&mut plan);
        let mut names = BTreeSet::new();
        for operation in &mut plan.operations {
            let mut numbered = (2..).map(|number| format!("{} ({number})", operation.name));
            let mut name = operation.name.clone();
            while !names.insert(name.clone()) {
                name = numbered.next().unwrap_or_default();
            }
            operation.name = name;
        }
        plan
    }

    /// Whether `--skip` with this name means some function, be it driven or not.
    pub(super) fn knows(&self, name: &str) -> bool {
        self.operations.iter().any(|it| it.involves(name))
            || self.omissions.iter().any(|it| it.name == name)
    }

    /// Receiver out the operations that pass the test.
    pub(super) fn omit(&mut self, reason: &str, is_omitted: impl Fn(&Operation) -> bool) {
        let omitted = Vec::from_iter(self.operations.extract_if(.., |it| is_omitted(it)));
        for operation in &omitted {
            tracing::debug!("leaving out `{}`: {reason}", operation.name);
        }
        let functions = omitted.iter().filter(|it| it.is_function);
        self.omissions.extend(functions.map(|it| Omission {
            name: it.name.clone(),
            reason: reason.to_owned(),
        }));
    }
}

impl Operation {
    fn new(name: &str, receiver: Receiver, observer: Observer) -> Operation {
        Operation {
            name: name.to_owned(),
            function: None,
            method: name.to_owned(),
            is_function: false,
            role: Role::Call,
            receiver,
            parameters: Vec::new(),
            call: observer.code.clone(),
            observers: vec![observer],
            short_check: Vec::new(),
            documents_panic: false,
            is_total: false,
            is_clone: false,
        }
    }

    /// An operation that calls `next` on this one's result. Its code is yet to be set.
    fn chained(&self, next: &str) -> Operation {
        Operation {
            name: format!("{}.{next}", self.name),
            method: format!("{}.{next}", self.method),
            is_function: false,
            ..self.clone()
        }
    }

    fn observed_by(mut self, observer: Observer) -> Operation {
        (self.call, self.observers) = (observer.code.clone(), vec![observer]);
        self
    }

    pub(super) fn observer(&self) -> &Observer {
        &self.observers[0]
    }

    pub(super) fn makes(&self) -> bool {
        self.observer().shape.holds_object()
    }

    pub(super) fn is_constructor(&self) -> bool {
        self.receiver == Receiver::Nothing && self.makes()
    }

    /// Whether `--skip` with this name covers the operation.
    pub(super) fn involves(&self, name: &str) -> bool {
        let called = |before: &str| {
            let call = &self.observer().code;
            ["(", "::<"]
                .iter()
                .any(|after| call.contains(&format!("{before}{name}{after}")))
        };
        let is_derived_call = !self.is_function
            && ["$s.", "Subject::", "copy.", "twin."]
                .into_iter()
                .any(called);
        self.name == name || self.method == name || is_derived_call
    }

    /// Adds a parameter, and gives its place in the code.
    fn take(&mut self, name: &str, shape: Shape) -> String {
        // Generated code and the wrapper's clauses have these names for their own use.
        const TAKEN: [&str; 21] = [
            "a", "at", "copy", "it", "item", "items", "iter", "left", "model", "new", "old",
            "real", "rest", "ret", "right", "twin", "seen", "sorted", "view", "x0", "x1",
        ];
        let mut name = name.trim_start_matches('_').to_lowercase();
        if syn::parse_str::<syn::Ident>(&name).is_err() {
            name = "x".to_owned();
        }
        while TAKEN.contains(&name.as_str()) || self.parameters.iter().any(|it| it.0 == name) {
            name += "_";
        }
        self.parameters.push((name, shape));
        format!("${}", self.parameters.len() - 1)
    }
}

impl Observer {
    fn new(code: impl Into<String>, shape: Shape) -> Observer {
        Observer {
            code: code.into(),
            shape,
        }
    }
}
