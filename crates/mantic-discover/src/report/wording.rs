//! Writes terms, laws and operations in short, for a reader.

use mantic_core::engine::Receiver;
use mantic_core::engine::script::fill;

use super::code::{self, TAKE_MAX_ITEMS};
use crate::api::{Api, Role, Spec};
use crate::mine::function::Function;
use crate::mine::law::Law;
use crate::mine::term::{Id, Term, Terms};

/// The code of a model function is shown in place of its name if it is no longer than this.
const MAX_SHOWN_CODE: usize = 13;

#[derive(Clone, Copy)]
pub(super) struct Wording<'a> {
    terms: &'a Terms,
    /// The operation that the laws are about, whose parameters name their arguments.
    target: &'a Spec,
    /// The variables that are written as their position here, and not by name.
    numbered: &'a [Id],
    marks_models: bool,
}

impl<'a> Wording<'a> {
    pub(super) fn new(terms: &'a Terms, target: &'a Spec) -> Wording<'a> {
        Wording {
            terms,
            target,
            numbered: &[],
            marks_models: false,
        }
    }

    pub(super) fn numbering(self, numbered: &'a [Id]) -> Wording<'a> {
        Wording { numbered, ..self }
    }

    /// Writes a model as `<pushed: list, item>`, so that nobody looks for it in the crate.
    pub(super) fn marking_models(self) -> Wording<'a> {
        Wording {
            marks_models: true,
            ..self
        }
    }

    pub(super) fn law(&self, law: &Law, is_bag: bool) -> String {
        if let Some(rule) = self.target.rule() {
            return rule.into();
        }
        let [left, right] = [law.left, law.right].map(|it| self.term(it));
        let order = if is_bag { ", in any order" } else { "" };
        format!("{left} == {right}{order}")
    }

    pub(super) fn term(&self, id: Id) -> String {
        if let Some(position) = self.numbered.iter().position(|it| *it == id) {
            return format!("#{position}");
        }
        let (api, term) = (self.terms.api, self.terms.term(id));
        let inputs = Vec::from_iter(term.inputs().iter().map(|it| self.term(*it)));
        let call = |operation: &usize| brief_call(api, &api.specs[*operation], &inputs);
        match term {
            Term::State => "a".into(),
            Term::Argument(position, _) => self.target.parameters[*position].0.into(),
            Term::Apply(function, _) => self.application(function, &inputs),
            Term::After(operation, _) => {
                format!("{{ {}; {} }}", call(operation), self.changed_variable(id))
            }
            Term::Call(operation, _) if api.specs[*operation].makes_optionally() => {
                call(operation) + ".is_some()"
            }
            Term::Call(operation, _) | Term::Made(operation, _) => call(operation),
        }
    }

    fn changed_variable(&self, id: Id) -> String {
        match self.terms.term(id) {
            Term::After(_, inputs) => self.changed_variable(inputs[0]),
            Term::State | Term::Argument(..) => self.term(id),
            _ => "a".into(),
        }
    }

    fn application(&self, function: &Function, inputs: &[String]) -> String {
        let (name, code) = (function.name, function.code);
        if inputs.is_empty() {
            code.replace("_usize", "")
        } else if code.len() <= MAX_SHOWN_CODE && !code.contains('[') {
            fill(&code.replace("$k", ""), "", inputs)
        } else if self.marks_models {
            format!("<{}: {}>", name.replace('_', " "), inputs.join(", "))
        } else {
            format!("{name}({})", inputs.join(", "))
        }
    }
}

/// How a suspect speaks of an operation. `Spec::name` will not do, since it may be no function's.
pub(super) fn operation(api: &Api, spec: &Spec) -> String {
    if let Some(rule) = spec.rule() {
        return format!("checking that {rule}");
    }
    if let Some(function) = spec.function {
        return format!("`{function}`");
    }
    let receiver = (spec.receiver != Receiver::Nothing).then_some("a");
    let inputs = receiver
        .into_iter()
        .chain(spec.parameters.iter().map(|it| it.0));
    let inputs = Vec::from_iter(inputs.map(String::from));
    format!("`{}`", brief_call(api, spec, &inputs))
}

/// A call without the code that observes its result.
fn brief_call(api: &Api, spec: &Spec, inputs: &[String]) -> String {
    let unobserved = |call: &'static str| call.split(TAKE_MAX_ITEMS).next().unwrap_or("");
    let template = match api.view().filter(|_| spec.role == Role::Rebuild) {
        Some(view) => spec.call.replace(view.code, unobserved(view.call)),
        None => unobserved(spec.call).to_string(),
    };
    let unlent = (0..spec.parameters.len()).fold(template, |code, at| {
        let place = format!("${at}");
        code.replace(&format!("{place}.as_str()"), &place)
            .replace(&format!("{place}.as_slice()"), &place)
    });
    code::call(spec, &unlent, inputs)
}
