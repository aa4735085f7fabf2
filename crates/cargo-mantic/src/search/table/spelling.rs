//! How a call is written: fully qualified for the harness, and as a person would for a test.

use super::{Draft, Form, Kind, Planner, placeholders};
use crate::api::{Bound, DefinitionKind, Function, Substitution, Ty, operator_sign, raw_name};

/// The traits of std that every edition has in scope.
const IN_PRELUDE: [&str; 14] = [
    "AsMut",
    "AsRef",
    "Clone",
    "Default",
    "DoubleEndedIterator",
    "ExactSizeIterator",
    "Extend",
    "From",
    "Into",
    "IntoIterator",
    "Iterator",
    "Ord",
    "PartialEq",
    "PartialOrd",
];
/// Std implements them too, so a call of one of their methods does not say which `impl` is meant.
const OF_EVERY_TYPE: [&str; 4] = ["Borrow", "BorrowMut", "Into", "TryInto"];

/// A function of the API with concrete types.
pub(super) struct Call<'a> {
    pub function: &'a Function,
    /// The path of a function that is in no `impl`.
    pub path: Option<String>,
    pub target: Option<&'a Ty>,
    pub of_trait: Option<&'a Bound>,
    pub is_for_any_type: bool,
    pub inputs: Vec<Ty>,
    pub output: Ty,
    pub type_arguments: Vec<Ty>,
    /// For each input, whether any literal that fits it compiles without a suffix.
    pub is_exact: Vec<bool>,
}

impl Planner<'_> {
    /// `None` if a test cannot name the function.
    pub(super) fn spell(&self, call: &Call<'_>) -> Option<Draft> {
        let name = raw_name(&call.function.name) + &self.turbofish(call)?;
        let arguments = placeholders(0..call.inputs.len());
        let code = match (call.target, call.of_trait) {
            (None, _) => format!(
                "{}{}({arguments})",
                call.path.as_ref()?,
                self.turbofish(call)?
            ),
            (Some(target), None) => format!("<{}>::{name}({arguments})", self.code_of(target)?),
            (Some(target), Some(of_trait)) => {
                let of_trait = of_trait.map(&mut |it| self.without_defaults(it)).code()?;
                format!(
                    "<{} as {of_trait}>::{name}({arguments})",
                    self.code_of(target)?
                )
            }
        };
        let draft = Draft {
            inputs: call.inputs.clone(),
            is_exact: call.is_exact.clone(),
            ..Draft::new(Kind::Call, &code, [], &call.output)
        };
        let Some(target) = call.target else {
            return Some(draft);
        };
        let has_self = call
            .function
            .inputs
            .first()
            .is_some_and(|it| it.0 == "self");
        let rest = placeholders(1..call.inputs.len());
        let usual = match target {
            // Such an `impl` is found only if the reference is written out.
            Ty::Ref(_) | Ty::RefMut(_) if has_self && !call.is_for_any_type => {
                format!("($0).{name}({rest})")
            }
            _ if has_self => format!("$0.{name}({rest})"),
            _ => format!("{}::{name}({arguments})", self.as_path(target)?),
        };
        let Some(of_trait) = call.of_trait else {
            return Some(draft.written(&usual));
        };
        // The arguments' types choose among the `impl`s of such a trait.
        let qualified = draft.clone();
        let is_overloaded =
            !of_trait.arguments.is_empty() || of_trait.is(&["FromIterator", "Extend"]);
        let draft = Draft {
            is_exact: if is_overloaded {
                Vec::new()
            } else {
                draft.is_exact
            },
            ..draft
        };
        if let Some((written, form)) = self.idiom(call, target, of_trait) {
            return Some(Draft {
                form,
                ..draft.written(&written)
            });
        }
        let blocks = self.krate.impls_of(target);
        let namesakes = blocks
            .iter()
            .filter(|(block, _)| block.defines(&call.function.name));
        let is_hidden = namesakes
            .into_iter()
            .any(|(it, _)| it.trait_name() != Some(&of_trait.name.name));
        // A primitive's own method would be chosen before the trait's.
        let may_be_hidden = target.local().is_none()
            && of_trait
                .name
                .local
                .is_some_and(crate::api::is_of_dependency);
        let alike = blocks
            .iter()
            .filter(|it| it.0.trait_name() == Some(&of_trait.name.name));
        let is_ambiguous = of_trait.is(&OF_EVERY_TYPE)
            || of_trait.is(&["AsMut", "AsRef"]) && (alike.count() > 1 || target.local().is_none());
        if is_hidden || may_be_hidden || is_ambiguous {
            return Some(qualified);
        }
        let is_in_scope = of_trait.name.is_std() && of_trait.is(&IN_PRELUDE);
        let imports = Vec::from_iter(of_trait.name.path.clone().filter(|_| !is_in_scope));
        Some(Draft {
            imports,
            ..draft.written(&usual)
        })
    }

    /// The syntax that Rust has for a trait of std.
    fn idiom(&self, call: &Call<'_>, target: &Ty, of_trait: &Bound) -> Option<(String, Form)> {
        let name = call.function.name.as_str();
        if let Some(sign) = operator_sign(of_trait) {
            let written = match call.inputs.len() {
                1 => format!("{sign}$0"),
                _ if name.ends_with("_assign") => format!("*$0 {sign}= $1"),
                _ => format!("$0 {sign} $1"),
            };
            return Some((written, Form::Operator));
        }
        let ty = self
            .written_type(target)
            .filter(|_| of_trait.name.is_std())?;
        Some(match (of_trait.name.name.as_str(), name) {
            ("PartialEq", "eq") => ("*$0 == *$1".to_owned(), Form::Operator),
            ("PartialEq", "ne") => ("*$0 != *$1".to_owned(), Form::Operator),
            ("Index", _) => ("$0[$1]".to_owned(), Form::Place),
            ("FromStr", _) => (format!("$0.parse::<{ty}>()"), Form::Atom),
            ("FromIterator", _) => (format!("$0.into_iter().collect::<{ty}>()"), Form::Atom),
            ("Sum" | "Product", _) => (format!("$0.{name}::<{ty}>()"), Form::Atom),
            _ => return None,
        })
    }

    /// The type arguments that the call's own arguments do not decide, with `_` for the others.
    fn turbofish(&self, call: &Call<'_>) -> Option<String> {
        let is_decided = |name: &String| {
            let mentions = |ty: &Ty| ty.any(&|it| matches!(it, Ty::Generic(own) if own == name));
            let is_projected = |ty: &Ty| ty.any(&|it| matches!(it, Ty::Projection(..)));
            let mut bounds = call.function.generics.bounds.iter();
            call.function
                .inputs
                .iter()
                .any(|it| mentions(&it.1) && !is_projected(&it.1))
                || bounds.any(|(_, bound)| bound.bindings.iter().any(|it| mentions(&it.1)))
        };
        let parameters = &call.function.generics.parameters;
        if parameters.iter().all(|it| is_decided(&it.name)) {
            return Some(String::new());
        }
        let arguments = parameters
            .iter()
            .zip(&call.type_arguments)
            .map(|(parameter, ty)| match is_decided(&parameter.name) {
                true => Some("_".to_owned()),
                false => self.code_of(ty),
            });
        Some(format!(
            "::<{}>",
            arguments.collect::<Option<Vec<String>>>()?.join(", ")
        ))
    }

    /// The type by its alias, if it has one.
    fn written_type(&self, ty: &Ty) -> Option<String> {
        let is_alias = |body: &DefinitionKind| matches!(body, DefinitionKind::Alias(target) if self.krate.resolve(target, &Substitution::default()) == *ty);
        let code = self.code_of(ty)?;
        let mut aliases = self
            .krate
            .types
            .values()
            .filter(|it| code.contains('<') && is_alias(&it.body));
        Some(aliases.find_map(|it| it.name.path.clone()).unwrap_or(code))
    }

    /// The type as it stands before `::`.
    pub(super) fn as_path(&self, ty: &Ty) -> Option<String> {
        let code = self.written_type(ty)?;
        Some(match ty {
            Ty::Named(..) | Ty::Primitive(_) => code.replacen('<', "::<", 1),
            _ => format!("<{code}>"),
        })
    }

    /// `written` with `.unwrap()` for `.ok().unwrap()`, unless the error of `result` lacks `Debug`.
    pub(super) fn with_plain_unwrap(&self, written: &str, result: &Ty) -> String {
        match result.foreign() {
            Some((_, [_, error]))
                if error.local().is_some() && !self.krate.has_trait(error, "Debug") =>
            {
                written.to_owned()
            }
            _ => written.replace(".ok().unwrap()", ".unwrap()"),
        }
    }
}
