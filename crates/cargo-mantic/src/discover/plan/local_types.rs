//! Arguments of the crate's own types: literals, constructors, and the keys of the object.

use super::arguments::{Argument, MAX_PARAMETERS};
use super::{Planner, Shape};
use crate::discover::api::{DefinitionKind, Fields, Signature, Ty};

const MAX_FORMS: usize = 8;

/// The library takes a panic with this message for a call that cannot be made.
const NO_HANDLE: &str = "the object has a key";

impl Planner<'_> {
    /// One of the keys that the object yields, if only the object can make such a key.
    pub(super) fn handle(&self, ty: &Ty) -> Option<Argument> {
        let key = ty.peeled();
        if key.local().is_none()
            || key == self.subject
            || !self.literals(key, 1).is_empty()
            || !self.has_trait(key, "Copy")
        {
            return None;
        }
        let lend = if key == ty { "" } else { "&" };
        let blocks = self.krate.impls_of(self.subject).into_iter();
        let mut signatures = blocks.flat_map(|(block, with)| self.krate.signatures(block, &with));
        let keys = signatures.find_map(|signature| {
            let [(_, Ty::Ref(_))] = &signature.inputs[..] else {
                return None;
            };
            let item = self.item_of(&signature.output)?;
            let part = match &item {
                Ty::Tuple(fields) if fields.first().map(Ty::peeled) == Some(key) => "item.0",
                item if item.peeled() == key => "item",
                _ => return None,
            };
            Some(format!(
                "{}.map(|item| {part}.clone())",
                self.call_on(&signature, "$s", &[])?
            ))
        })?;
        let code = format!("{lend}{keys}.take(@ + 1).last().expect({NO_HANDLE:?})");
        Argument::of(Shape::Steps, &code).ok()
    }

    /// The ways to write a value of one of the crate's types: as a literal, or by a constructor.
    pub(super) fn forms(&self, ty: &Ty, depth: usize) -> Option<Shape> {
        let depth = depth.checked_sub(1)?;
        let mut forms = self.literals(ty, depth);
        if forms.is_empty() {
            for (block, with) in self.krate.impls_of(ty) {
                let signatures = self.krate.signatures(block, &with).into_iter();
                forms.extend(signatures.filter_map(|it| self.constructor(&it, ty, depth)));
            }
            // One constructor of each name, and the shortest names first: `new`, `from`, `parse`.
            forms.sort_by_key(|(code, _)| {
                code.split('(')
                    .next()
                    .and_then(|it| it.rsplit("::").next())
                    .map(str::len)
            });
            forms.dedup_by_key(|(code, _)| {
                code.split('(')
                    .next()
                    .and_then(|it| it.rsplit("::").next())
                    .map(str::to_owned)
            });
            forms.truncate(MAX_FORMS);
        }
        (!forms.is_empty()).then_some(Shape::Templates(forms))
    }

    pub(super) fn literals(&self, ty: &Ty, depth: usize) -> Vec<(String, Vec<Shape>)> {
        let (Some((body, with)), Ty::Named(name, _)) = (self.krate.body_of(ty), ty) else {
            return Vec::new();
        };
        let literal = |variant: &str, fields: &Fields| {
            let types = fields
                .public
                .iter()
                .map(|it| self.krate.resolve(&it.1, &with));
            let shapes: Vec<Shape> = types
                .map(|it| self.value(&it, depth).ok())
                .collect::<Option<_>>()?;
            let parts = fields
                .public
                .iter()
                .enumerate()
                .map(|(at, it)| format!("{}: ${at}", it.0));
            let path = format!("{}{variant}", name.path.as_ref()?);
            let code = match shapes.is_empty() {
                true => path,
                false => format!("({path} {{ {} }})", Vec::from_iter(parts).join(", ")),
            };
            (fields.is_complete && shapes.len() <= MAX_PARAMETERS).then_some((code, shapes))
        };
        match body {
            DefinitionKind::Struct(fields) => Vec::from_iter(literal("", fields)),
            DefinitionKind::Enum(variants) => variants
                .iter()
                .filter_map(|(name, it)| literal(&format!("::{name}"), it))
                .collect(),
            DefinitionKind::Alias(_) => Vec::new(),
        }
    }

    fn constructor(
        &self,
        signature: &Signature<'_>,
        ty: &Ty,
        depth: usize,
    ) -> Option<(String, Vec<Shape>)> {
        let unwrap = match signature.output.success() {
            Some((inner, ok)) if inner == ty => format!("{ok}.unwrap()"),
            _ if signature.output == *ty => String::new(),
            _ => return None,
        };
        let takes_own = signature.inputs.iter().any(|it| it.1.peeled() == ty);
        if takes_own || signature.inputs.len() > MAX_PARAMETERS || signature.skip_reason().is_some()
        {
            return None;
        }
        let shapes: Vec<Shape> = signature
            .inputs
            .iter()
            .map(|it| self.value(&it.1, depth).ok())
            .collect::<Option<_>>()?;
        let arguments = Vec::from_iter((0..shapes.len()).map(|at| format!("${at}")));
        Some((
            self.qualified_call(signature, &arguments)? + &unwrap,
            shapes,
        ))
    }
}
