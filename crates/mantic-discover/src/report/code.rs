//! Writes terms and laws as Rust.

use mantic_core::engine::Receiver;
use mantic_core::engine::script::fill;

use crate::api::{Api, Role, Spec};
use crate::mine::law::{Law, TOLERANCE};
use crate::mine::term::{Id, Term, Terms};
use crate::shape::Shape;

pub(super) const TAKE_MAX_ITEMS: &str = ".take(20_000)";
/// The function by which generated code compares lists in any order.
pub const SORTED_HELPER: &str = "fn sorted<T: PartialOrd>(mut items: Vec<T>) -> Vec<T> { \
    items.sort_by(|a, b| a.partial_cmp(b).unwrap()); items }";

/// The functions that `code` calls and that are not the crate's.
pub(super) fn helpers(api: &Api, code: &str) -> String {
    let is_called = |name: &str| {
        let is_longer = |letter: char| letter.is_alphanumeric() || "_.:".contains(letter);
        let mut calls = code.match_indices(name);
        calls.any(|(at, _)| !code[..at].ends_with(is_longer))
    };
    let mut text = String::new();
    if let Some(view) = api.view().filter(|_| is_called("view(&")) {
        let body = call(view, view.code, &["a".to_string()]).replace("(&a)", "a");
        text += &format!(
            "fn view(a: &Subject) -> {} {{ {body} }}\n\n",
            view.result.name()
        );
    }
    if is_called("sorted(") {
        text += &format!("{SORTED_HELPER}\n\n");
    }
    text
}

/// An operation's template with its inputs, the receiver first.
pub(super) fn call(spec: &Spec, template: &str, inputs: &[String]) -> String {
    match inputs.split_first() {
        Some((object, arguments)) if spec.receiver != Receiver::Nothing => {
            fill(template, object, arguments)
        }
        _ => fill(template, "", inputs),
    }
}

/// Where a term's code is to stand.
pub(super) trait Scope {
    /// The code for a term that has a name here, or `None` to have it spelled out.
    fn name(&mut self, id: Id, is_borrowed: bool) -> Option<String>;
    /// An expression for `object` after `statement`, which gets a name for it.
    fn changed(&mut self, object: String, statement: &dyn Fn(&str) -> String) -> String;
}

#[derive(Clone, Copy)]
pub(super) struct TermPrinter<'a>(pub(super) &'a Terms);

impl TermPrinter<'_> {
    pub(super) fn code(&self, id: Id, scope: &mut dyn Scope) -> String {
        scope
            .name(id, false)
            .unwrap_or_else(|| self.spell(id, scope))
    }

    pub(super) fn spell(&self, id: Id, scope: &mut dyn Scope) -> String {
        let term = self.0.term(id);
        let spec = term.operation().map(|it| &self.0.api.specs[it]);
        let mut inputs = Vec::new();
        for (position, input) in term.inputs().iter().enumerate() {
            let is_borrowed =
                position == 0 && spec.is_some_and(|it| it.receiver == Receiver::Shared);
            let name = scope.name(*input, is_borrowed);
            inputs.push(name.unwrap_or_else(|| self.spell(*input, scope)));
        }
        match (term, spec) {
            (Term::Call(..), Some(spec)) if spec.role == Role::View => {
                format!("view(&{})", inputs[0])
            }
            (Term::Call(..), Some(spec)) if spec.makes_optionally() => {
                call(spec, spec.code, &inputs) + ".is_some()"
            }
            // A chain may name the receiver inside a closure, where the receiver must not be built
            // anew.
            (Term::Call(..), Some(spec))
                if spec.is_chain() && spec.receiver == Receiver::Exclusive =>
            {
                let code = fill(spec.code, "twin", &inputs[1..]);
                format!(
                    "({{ let mut twin = {}; let seen = {code}; seen }})",
                    inputs[0]
                )
            }
            (Term::Call(..), Some(spec)) => call(spec, spec.code, &inputs),
            (Term::Made(..), Some(spec)) => call(spec, spec.code, &inputs) + spec.unwrap_code(),
            (Term::After(..), Some(spec)) => scope.changed(inputs[0].clone(), &|name| {
                fill(spec.call, name, &inputs[1..])
            }),
            (Term::Apply(function, ids), _) => {
                let first = ids.first().map(|it| self.0.shape(*it));
                let is_map = matches!(first, Some(Shape::List(Shape::Tuple([_, _]))));
                let template = function.code.replace("$k", if is_map { ".0" } else { "" });
                fill(&template, "", &inputs)
            }
            _ => String::new(),
        }
    }

    /// The law's sides, of one Rust type.
    pub(super) fn sides(&self, law: &Law, is_bag: bool, scope: &mut dyn Scope) -> [String; 2] {
        let shapes = [law.left, law.right].map(|it| self.0.shape(it));
        [law.left, law.right].map(|side| {
            let code = self.code(side, scope);
            match self.0.shape(side) {
                Shape::List(_) if is_bag => format!("sorted({code})"),
                Shape::Int(name) if shapes[0] != shapes[1] && name != "i128" => {
                    format!("({code} as i128)")
                }
                Shape::Float("f32") if shapes[0] != shapes[1] => format!("({code} as f64)"),
                _ => code,
            }
        })
    }

    /// A condition that is true where the law holds, if `left == right` would not do.
    pub(super) fn lenient(&self, law: &Law, scope: &mut dyn Scope) -> Option<String> {
        if let Some(equality) = law.equality {
            return Some(self.code(equality, scope));
        }
        let is_real = matches!(self.0.shape(law.left), Shape::Float(_));
        (law.is_approximate && is_real).then(|| {
            let [left, right] = self.sides(law, false, scope);
            format!(
                "{{ let (left, right) = ({left}, {right}); \
                 (left - right).abs() <= {TOLERANCE:e} * left.abs().max(right.abs()).max(1.0) }}"
            )
        })
    }
}
