//! Writes the laws as an `#[oracle]` wrapper with a `drive` test.
//!
//! The file outlives this version, so it uses only the library's public API.

use mantic_core::engine::Receiver;

use super::clauses::{ClauseScope, Moment, copy};
use super::code::{self, TermPrinter};
use super::laws::HeldLaw;
use crate::api::{Role, Spec};
use crate::executor::CallExecutor;
use crate::limits::SMALL;
use crate::mine::candidates::OperationLaws;
use crate::mine::law::LawKind;
use crate::mine::term::Terms;
use crate::shape::{Shape, ends};

pub(super) fn write(
    executor: &CallExecutor,
    terms: &Terms,
    targets: &[OperationLaws],
    laws: &[HeldLaw<'_>],
) -> String {
    let mut names = Vec::new();
    let (mut methods, mut left_out) = (String::new(), Vec::new());
    for target in targets {
        let spec = target.spec;
        let is_own = |law: &&HeldLaw<'_>| law.target.operation == target.operation;
        let own = Vec::from_iter(laws.iter().filter(is_own));
        let method = Method {
            executor,
            printer: TermPrinter(terms),
            target,
            spec,
        };
        match method.write(&own, &unique_name(spec, &mut names)) {
            Some(text) => methods += &text,
            None if spec.role == Role::Call => left_out.push(spec.name),
            None => {}
        }
    }
    let left_out = match left_out.is_empty() {
        true => String::new(),
        false => format!(
            "//!\n//! Left out, for their panics or their arguments: {}.\n",
            left_out.join(", ")
        ),
    };
    let (path, helpers) = (executor.api.path, code::helpers(executor.api, &methods));
    format!(
        "//! Laws of `{path}`, found by `cargo mantic discover` (format 1).\n\
         //!\n\
         //! They held in every case that was tried. Delete those that the type does not promise.\n\
         {left_out}\n\
         #![allow(unused, deprecated, non_snake_case, clippy::all)]\n\n\
         type Subject = {path};\n\n\
         #[mantic::oracle(real = Subject)]\nimpl Laws {{\n{methods}}}\n\n\
         {helpers}\
         #[test]\nfn the_laws_hold() {{\n    \
         mantic::drive::<Laws>().calls(10_000).max_len(40).run();\n}}\n"
    )
}

fn unique_name(spec: &Spec, taken: &mut Vec<String>) -> String {
    let words = spec.name.split(|letter: char| !letter.is_alphanumeric());
    let words = Vec::from_iter(words.filter(|it| !it.is_empty()));
    let mut base = words.join("_").to_lowercase();
    if ["move", "type", "match", "loop", "ref"].contains(&&*base) {
        base += "_";
    }
    let mut name = base.clone();
    while taken.contains(&name) {
        let number = taken.iter().filter(|it| it.starts_with(&base)).count() + 1;
        name = format!("{base}_{number}");
        if taken.contains(&name) {
            name += "_";
        }
    }
    taken.push(name.clone());
    name
}

struct Method<'a> {
    executor: &'a CallExecutor,
    printer: TermPrinter<'a>,
    target: &'a OperationLaws,
    spec: &'static Spec,
}

impl Method<'_> {
    fn write(&self, laws: &[&HeldLaw<'_>], name: &str) -> Option<String> {
        let spec = self.spec;
        let is_broken_rule = spec.rule().is_some() && laws.is_empty();
        if self.target.cases == 0
            || is_broken_rule
            || spec.receiver == Receiver::Nothing && !spec.makes() && laws.is_empty()
        {
            return None;
        }
        let mut text = spec.rule().map_or(String::new(), |rule| {
            format!("    /// Checks that {rule}.\n")
        });
        if self
            .executor
            .panics
            .borrow()
            .has_panicked(self.target.operation)
        {
            let preconditions = self.target.preconditions.iter();
            let (conditions, count) = preconditions.rev().max_by_key(|it| it.1)?;
            if (*count as usize) < self.target.cases / 20 + 20 {
                return None;
            }
            for condition in conditions {
                let code = self
                    .printer
                    .code(*condition, &mut self.scope(Moment::Before));
                text += &format!("    #[requires({code})]\n");
            }
        }
        for law in laws
            .iter()
            .filter(|it| it.is_total && it.law.kind != LawKind::Rule)
        {
            text.extend(self.clause(law).map(|clause| format!("    {clause}\n")));
        }
        let (signature, body) = (self.signature()?, self.body());
        Some(format!(
            "{text}    pub fn {name}{signature} {{\n        {body}\n    }}\n\n"
        ))
    }

    fn signature(&self) -> Option<String> {
        let mut parameters = Vec::from_iter(match self.spec.receiver {
            Receiver::Nothing => None,
            Receiver::Shared => Some("&self".to_string()),
            Receiver::Exclusive => Some("&mut self".to_string()),
            Receiver::Owned => Some("self".to_string()),
        });
        let limit = self.executor.limits[self.target.operation];
        for (name, shape) in self.spec.parameters {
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
        let template = spec.rule().map_or(spec.code, |_| spec.call);
        let code = code::call(spec, template, &inputs);
        match spec.result {
            Shape::Object => format!("Self {{ real: {code} }}"),
            Shape::Option(Shape::Object) => format!("{code}.map(|real| Self {{ real }})"),
            _ => code,
        }
    }

    fn scope(&self, moment: Moment) -> ClauseScope<'_> {
        ClauseScope {
            can_clone: self.executor.clone.is_some(),
            printer: self.printer,
            target: self.target,
            moment,
            is_possible: true,
        }
    }

    fn clause(&self, kept: &HeldLaw<'_>) -> Option<String> {
        if let Some(alternative) = self.alternative(kept) {
            return Some(format!("#[same_as({alternative})]"));
        }
        let mut scope = self.scope(Moment::After);
        let mut guards = Vec::new();
        let is_about_made = self.spec.makes_optionally();
        match (kept.when, self.spec.seen()) {
            (None, _) | (Some(true), _) if is_about_made => {
                guards.push("ret.is_some()".to_string())
            }
            (None, _) => {}
            (Some(_), _) if is_about_made => return None,
            (Some(true), Shape::Bool) => guards.push("ret".into()),
            (Some(false), Shape::Bool) => guards.push("!ret".into()),
            (Some(true), _) => guards.push("ret.is_some()".into()),
            (Some(false), _) => guards.push("ret.is_none()".into()),
        }
        let (printer, law) = (self.printer, kept.law);
        guards.extend(law.guards.iter().map(|it| printer.code(*it, &mut scope)));
        let claim = match printer.lenient(law, &mut scope) {
            Some(condition) => condition,
            None => printer.sides(law, kept.is_bag, &mut scope).join(" == "),
        };
        let claim = claim.trim_end_matches(" == true");
        let guards = guards.iter().map(|it| format!("{it} -> "));
        scope
            .is_possible
            .then(|| format!("#[ensures({}{claim})]", String::from_iter(guards)))
    }

    /// The right side, if the law says that a method which only looks gives what another gives.
    fn alternative(&self, kept: &HeldLaw<'_>) -> Option<String> {
        let (law, terms) = (kept.law, self.printer.0);
        let is_plain = law.kind == LawKind::Relation && !kept.is_bag && law.guards.is_empty();
        let is_result =
            law.left == self.target.result && terms.shape(law.left) == terms.shape(law.right);
        let mut shapes = self.spec.parameters.iter().map(|(_, shape)| shape);
        if !is_plain
            || !is_result
            || self.spec.receiver != Receiver::Shared
            || self.spec.makes()
            || !shapes.all(|it| it.is_plain())
        {
            return None;
        }
        let mut scope = self.scope(Moment::Before);
        let code = self.printer.code(law.right, &mut scope);
        scope.is_possible.then_some(code)
    }
}
