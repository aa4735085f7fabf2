//! One method of a saved wrapper.

use mantic_core::engine::Receiver;

use super::clauses::{Clause, ClauseWriter};
use super::scope::copy;
use crate::api::{Role, Spec};
use crate::executor::CallExecutor;
use crate::limits::SMALL;
use crate::mine::candidates::OperationLaws;
use crate::report::code::{self, TermPrinter};
use crate::report::laws::HeldLaw;
use crate::shape::{Shape, ends};

pub(super) struct Method<'a> {
    executor: &'a CallExecutor,
    writer: ClauseWriter<'a>,
    pub(super) spec: &'static Spec,
    clauses: Vec<Clause<'a>>,
    /// Whether the operation is a rule that has always held.
    pub(super) is_held_rule: bool,
    /// The lines that stand in place of the operation's code, if any do.
    pub(super) short_check: Vec<&'static str>,
}

impl<'a> Method<'a> {
    pub(super) fn new(
        executor: &'a CallExecutor,
        printer: TermPrinter<'a>,
        target: &'a OperationLaws,
        laws: &'a [HeldLaw<'a>],
    ) -> Method<'a> {
        let spec = target.spec;
        let laws = Vec::from_iter(
            laws.iter()
                .filter(|it| it.target.operation == target.operation),
        );
        let writer = ClauseWriter {
            printer,
            target,
            spec,
            executor,
        };
        Method {
            executor,
            writer,
            spec,
            clauses: writer.choose(&laws),
            is_held_rule: spec.rule().is_some() && !laws.is_empty(),
            short_check: spec.short_check.to_vec(),
        }
    }

    /// Whether the method checks something, leads to new objects, or shows that one of the type's
    /// own methods does not panic.
    pub(super) fn is_telling(&self) -> bool {
        let spec = self.spec;
        match spec.role {
            Role::Contract(_) | Role::Convention(_) => self.is_held_rule,
            Role::Silent => false,
            _ if !self.clauses.is_empty() => true,
            Role::View | Role::Rebuild => false,
            Role::Call | Role::Operator => {
                spec.is_constructor()
                    || spec.changes_object()
                    || spec.receiver != Receiver::Nothing && !spec.is_chain()
            }
        }
    }

    pub(super) fn name(&self) -> String {
        match self.spec.name.rsplit_once('.') {
            Some((iterator, _)) if !self.short_check.is_empty() => format!("check {iterator}"),
            _ => self.spec.name.to_string(),
        }
    }

    pub(super) fn has_model_of_result(&self) -> bool {
        let is_about_result = |it: &Clause<'_>| it.held.law.topic == self.writer.target.result;
        self.clauses
            .iter()
            .any(|it| it.is_exact_model() && is_about_result(it))
    }

    pub(super) fn demands_effect(&self) -> bool {
        self.clauses.iter().any(Clause::demands_effect)
    }

    /// `None` if the driver cannot make the arguments, or cannot avoid the panics.
    pub(super) fn write(&self, name: &str) -> Option<String> {
        let target = self.writer.target;
        if target.cases == 0 {
            return None;
        }
        let mut lines = Vec::from_iter(match self.spec.rule() {
            Some(_) if !self.short_check.is_empty() => {
                Some("/// Checks that the iterator's other methods agree with `next`.".to_string())
            }
            rule => rule.map(|rule| format!("/// Checks that {rule}.")),
        });
        if self.executor.needs_precondition(target.operation) {
            lines.extend(self.writer.preconditions()?);
        }
        lines.extend(self.clauses.iter().map(|it| it.text.clone()));
        let head = format!("pub fn {name}{}", self.signature()?);
        lines.push(match self.is_forwarded(name) {
            true => format!("{head};"),
            false => format!("{head} {{\n        {}\n    }}", self.body()),
        });
        Some(String::from_iter(lines.iter().map(|line| format!("    {line}\n"))) + "\n")
    }

    /// Whether the operation's code is what `#[oracle]` writes for a function without a body.
    fn is_forwarded(&self, name: &str) -> bool {
        let spec = self.spec;
        let owner = match spec.receiver {
            Receiver::Nothing => "Subject::",
            _ => "$s.",
        };
        let arguments = Vec::from_iter((0..spec.parameters.len()).map(|at| format!("${at}")));
        spec.code == format!("{owner}{name}({})", arguments.join(", "))
    }

    fn signature(&self) -> Option<String> {
        let mut parameters = Vec::from_iter(match self.spec.receiver {
            Receiver::Nothing => None,
            Receiver::Shared => Some("&self".to_string()),
            Receiver::Exclusive => Some("&mut self".to_string()),
            Receiver::Owned => Some("self".to_string()),
        });
        let limit = self.executor.limits[self.writer.target.operation];
        for (position, (name, shape)) in self.spec.parameters.iter().enumerate() {
            let is_used = |line: &&str| line.contains(&format!("${position}"));
            if *shape == Shape::Steps
                && !self.short_check.is_empty()
                && !self.short_check.iter().any(is_used)
            {
                continue;
            }
            let draw = match shape {
                Shape::Divisor => "#[draw(1..=5)] ".to_string(),
                Shape::Int(ty)
                | Shape::Range(Shape::Int(ty), _)
                | Shape::Bounds(Shape::Int(ty)) => {
                    let is_size = *ty != "usize" && limit < ends(ty).1;
                    String::from_iter(is_size.then(|| format!("#[draw(0..={SMALL})] ")))
                }
                _ if shape.is_plain() || matches!(shape, Shape::Object | Shape::Steps) => {
                    String::new()
                }
                _ => return None,
            };
            let binding = if *shape == Shape::Object { "mut " } else { "" };
            parameters.push(format!("{draw}{binding}{name}: {}", shape.name()));
        }
        let result = match self.spec.result {
            _ if self.spec.rule().is_some() => String::new(),
            Shape::UNIT => String::new(),
            shape => format!(" -> {}", shape.name()),
        };
        Some(format!("({}){result}", parameters.join(", ")))
    }

    fn body(&self) -> String {
        let spec = self.spec;
        let mut inputs =
            Vec::from_iter((spec.receiver != Receiver::Nothing).then(|| "self.real".to_string()));
        inputs.extend(spec.parameters.iter().map(|(name, shape)| match shape {
            Shape::Object => format!("{name}.real"),
            _ if spec.rule().is_some() => copy(name, *shape),
            _ => name.to_string(),
        }));
        let code = code::call(spec, &self.template(), &inputs);
        match spec.result {
            Shape::Object => format!("Self {{ real: {code} }}"),
            Shape::Option(Shape::Object) => format!("{code}.map(|real| Self {{ real }})"),
            _ => code,
        }
    }

    fn template(&self) -> String {
        if !self.short_check.is_empty() {
            return self.short_check.join("\n        ");
        }
        let spec = self.spec;
        let mut template = spec.rule().map_or(spec.code, |_| spec.call).to_string();
        if let Some(view) = self.executor.api.view().filter(|it| it.result.is_list()) {
            for object in ["$s", "$0"] {
                template = template.replace(
                    &view.code.replace("$s", object),
                    &format!("view(&{object})"),
                );
            }
        }
        // The signature has the type.
        match template.strip_suffix("::<Vec<_>>()") {
            Some(start) => format!("{start}()"),
            None => template,
        }
    }
}
