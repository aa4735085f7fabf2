//! What an operation is called, and how its call is written.

use super::Planner;
use crate::api::{Signature, Ty, operator_sign, raw_name};

/// The sign of an operator's trait.
pub(super) fn symbol(signature: &Signature<'_>) -> Option<&'static str> {
    operator_sign(signature.of_trait.as_ref()?)
}

impl Planner<'_> {
    /// Such as `insert`, `add(&Self, u32)` or `from(u8)`.
    pub(super) fn name_of(&self, signature: &Signature<'_>) -> String {
        let name = &signature.function.name;
        let short_text = |ty: &Ty| ty.short_text().replace(&self.subject.short_text(), "Self");
        let is_overloaded = signature.of_trait.as_ref().is_some_and(|it| {
            !it.arguments.iter().all(|it| it == self.subject)
                || symbol(signature).is_some()
                || signature.target != *self.subject
        });
        let inputs = match &signature.of_trait {
            Some(it) if it.is(&["FromIterator", "Extend", "Sum", "Product"]) => {
                Vec::from_iter(it.arguments.iter().map(short_text))
            }
            _ => Vec::from_iter(signature.inputs.iter().map(|it| short_text(&it.1))),
        };
        let inputs = inputs.join(", ");
        match signature.target.peeled() == self.subject {
            _ if !is_overloaded => name.clone(),
            false if symbol(signature).is_none() => {
                format!("{}::{name}({inputs})", short_text(&signature.target))
            }
            _ if signature.inputs.len() == 1
                && signature
                    .block
                    .trait_name()
                    .is_some_and(|it| it.starts_with("As")) =>
            {
                format!("{name} -> {}", short_text(&signature.output))
            }
            _ => format!("{name}({inputs})"),
        }
    }

    /// The call as a user would write it.
    pub(super) fn call(&self, signature: &Signature<'_>, arguments: &[String]) -> Option<String> {
        let (name, turbofish) = (&signature.function.name, &signature.turbofish);
        let place = |argument: &str| {
            argument
                .trim_start_matches("&mut ")
                .trim_start_matches('&')
                .to_owned()
        };
        let of_trait = signature.block.trait_name();
        let is_hidden = || {
            let blocks = self.krate.impls_of(self.subject);
            blocks
                .iter()
                .any(|(block, _)| block.of_trait.is_none() && block.defines(name))
        };
        let is_short = of_trait.is_none()
            || of_trait.is_some_and(|it| {
                [
                    "Clone",
                    "Default",
                    "Extend",
                    "From",
                    "IntoIterator",
                    "Iterator",
                ]
                .contains(&it)
            }) && signature.target == *self.subject
                && !is_hidden();
        let has_self = signature
            .inputs
            .first()
            .is_some_and(|it| it.0 == "self" && it.1.peeled() == self.subject);
        Some(match (symbol(signature), arguments) {
            (Some(symbol), [only]) => format!("({symbol}{only})"),
            (Some(symbol), [left, right]) if name.ends_with("_assign") => {
                format!("({} {symbol}= {right})", place(left))
            }
            (Some(symbol), [left, right]) => format!("({left} {symbol} {right})"),
            (_, [left, right])
                if name == "eq"
                    && of_trait == Some("PartialEq")
                    && right.starts_with('&')
                    && left.starts_with('&') =>
            {
                format!("({} == {})", &left[1..], &right[1..])
            }
            (_, [_, rest @ ..]) if is_short && has_self => {
                format!("$s.{}{turbofish}({})", raw_name(name), rest.join(", "))
            }
            (_, [only]) if signature.target == *self.subject && of_trait == Some("FromStr") => {
                format!("{only}.parse::<Subject>()")
            }
            (_, [only])
                if of_trait == Some("FromIterator")
                    && signature.target == *self.subject
                    && !only.starts_with('&') =>
            {
                format!("{only}.into_iter().collect::<Subject>()")
            }
            _ if is_short => format!(
                "Subject::{}{turbofish}({})",
                raw_name(name),
                arguments.join(", ")
            ),
            _ => self.qualified_call(signature, arguments)?,
        })
    }

    /// A call that needs no import.
    pub(super) fn qualified_call(
        &self,
        signature: &Signature<'_>,
        arguments: &[String],
    ) -> Option<String> {
        let target = match signature.target.peeled() == self.subject {
            true => signature
                .target
                .short_text()
                .replace(&self.subject.short_text(), "Subject"),
            false => Some(signature.target.code_or_blank()).filter(|it| it != "_")?,
        };
        let owner = match &signature.of_trait {
            Some(of_trait) => format!("<{target} as {}>", of_trait.code()?),
            None => format!("<{target}>"),
        };
        let (name, turbofish) = (raw_name(&signature.function.name), &signature.turbofish);
        Some(format!(
            "{owner}::{name}{turbofish}({})",
            arguments.join(", ")
        ))
    }

    /// A call of a method on `value`, which may be a reference or not.
    pub(super) fn call_on(
        &self,
        signature: &Signature<'_>,
        value: &str,
        arguments: &[String],
    ) -> Option<String> {
        match signature.of_trait {
            None => Some(format!(
                "{value}.{}{}({})",
                raw_name(&signature.function.name),
                signature.turbofish,
                arguments.join(", ")
            )),
            Some(_) => {
                self.qualified_call(signature, &[&[format!("&{value}")], arguments].concat())
            }
        }
    }
}
