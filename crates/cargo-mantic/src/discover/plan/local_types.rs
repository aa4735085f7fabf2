//! Arguments of the crate's own types: literals, constructors, and the keys of the object.

use mantic_discover::Template;

use super::arguments::{Argument, MAX_PARAMETERS};
use super::{Planner, Shape, UNWRAP_KEY};
use crate::api::{DefinitionKind, Fields, Signature, Ty};

const MAX_TEMPLATES: usize = 8;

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
        let keys = self
            .krate
            .functions_of(self.subject)
            .find_map(|signature| {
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
        let code = format!("{lend}{keys}.take(@ + 1).last(){UNWRAP_KEY}");
        Argument::of(Shape::Steps, &code).ok()
    }

    /// The ways to write a value of one of the crate's types: as a literal, or by a constructor.
    pub(super) fn templates(&self, ty: &Ty, depth: usize) -> Option<Shape> {
        let depth = depth.checked_sub(1)?;
        let mut templates = self.literals(ty, depth);
        if templates.is_empty() {
            let functions = self.krate.functions_of(ty);
            templates.extend(functions.filter_map(|it| self.constructor(&it, ty, depth)));
            // One constructor of each name, and the shortest names first: `new`, `from`, `parse`.
            let name = |Template(code, _): &Template| code.split('(').next()?.rsplit("::").next();
            templates.sort_by_key(|template| name(template).map(str::len));
            templates.dedup_by_key(|template| name(template));
            templates.truncate(MAX_TEMPLATES);
        }
        (!templates.is_empty()).then_some(Shape::Templates(templates.leak()))
    }

    pub(super) fn literals(&self, ty: &Ty, depth: usize) -> Vec<Template> {
        let (Some((body, with)), Ty::Named(name, _)) = (self.krate.body_of(ty), ty) else {
            return Vec::new();
        };
        let literal = |variant: &str, fields: &Fields| {
            let public = fields.public.iter();
            let types = public.clone().map(|it| self.krate.resolve(&it.1, &with));
            let shapes = self.values(types, depth).ok()?;
            let parts = public
                .enumerate()
                .map(|(at, it)| format!("{}: ${at}", it.0));
            let path = format!("{}{variant}", name.path.as_ref()?);
            let code = match shapes.is_empty() {
                true => path,
                false => format!("({path} {{ {} }})", Vec::from_iter(parts).join(", ")),
            };
            (fields.is_complete && shapes.len() <= MAX_PARAMETERS)
                .then(|| Template(code.leak(), shapes))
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

    fn constructor(&self, signature: &Signature<'_>, ty: &Ty, depth: usize) -> Option<Template> {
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
        let shapes = self.values(signature.inputs.iter().map(|it| &it.1), depth);
        let shapes = shapes.ok()?;
        let arguments = Vec::from_iter((0..shapes.len()).map(|at| format!("${at}")));
        let code = self.qualified_call(signature, &arguments)? + &unwrap;
        Some(Template(code.leak(), shapes))
    }
}
