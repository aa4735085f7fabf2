//! Types, paths and bounds.

use serde_json::Value as Json;

use super::{Reader, items, tagged, text};
use crate::api::{Bound, Generics, Name, Parameter, Ty};

impl Reader<'_> {
    pub(super) fn generics(&self, json: &Json) -> Generics {
        let mut generics = Generics::default();
        for parameter in items(&json["params"]) {
            let (name, (kind, details)) = (text(&parameter["name"]), tagged(&parameter["kind"]));
            if kind == "lifetime" {
                generics.lifetimes += 1;
            } else if details["is_synthetic"] != true {
                let bounds = self.bounds(&details["bounds"]).into_iter();
                generics
                    .bounds
                    .extend(bounds.map(|it| (Ty::Generic(name.clone()), it)));
                let default = match &details["default"] {
                    Json::Null => None,
                    Json::String(constant) => Some(Ty::Constant(constant.clone())),
                    ty => Some(self.ty(ty)),
                };
                let is_const = kind == "const";
                generics.parameters.push(Parameter {
                    name,
                    default,
                    is_const,
                });
            }
        }
        for predicate in items(&json["where_predicates"]) {
            let predicate = &predicate["bound_predicate"];
            let bounds = self.bounds(&predicate["bounds"]).into_iter();
            generics
                .bounds
                .extend(bounds.map(|it| (self.ty(&predicate["type"]), it)));
        }
        generics
    }

    fn bounds(&self, json: &Json) -> Vec<Bound> {
        let traits = items(json).iter().map(|bound| &bound["trait_bound"]);
        let demanded = traits.filter(|it| it["trait"].is_object() && it["modifier"] != "maybe");
        demanded.map(|it| self.bound(&it["trait"])).collect()
    }

    pub(super) fn bound(&self, path: &Json) -> Bound {
        let (angled, call) = (
            &path["args"]["angle_bracketed"],
            &path["args"]["parenthesized"],
        );
        let argument = |json: &Json| match tagged(json) {
            ("type", ty) => Some(self.ty(ty)),
            ("const", constant) => Some(self.constant(&constant["expr"])),
            _ => None,
        };
        let mut arguments = Vec::from_iter(items(&angled["args"]).iter().filter_map(argument));
        arguments.extend(items(&call["inputs"]).iter().map(|it| self.ty(it)));
        let mut bindings = Vec::new();
        for constraint in items(&angled["constraints"]) {
            let ty = match tagged(&constraint["binding"]) {
                ("constraint", bounds) => Ty::Impl(self.bounds(bounds)),
                (_, equality) => self.ty(&equality["type"]),
            };
            bindings.push((text(&constraint["name"]), ty));
        }
        bindings.extend(
            call.is_object()
                .then(|| ("Output".to_owned(), self.ty(&call["output"]))),
        );
        let name = self.name(&path["id"], &path["path"]);
        Bound {
            name,
            arguments,
            bindings,
        }
    }

    pub(super) fn name(&self, id: &Json, written: &Json) -> Name {
        let definition = self.definition_path(id);
        let written = text(written)
            .rsplit("::")
            .next()
            .unwrap_or_default()
            .to_owned();
        let name = definition.last().cloned().unwrap_or(written);
        let exported = id.as_u64().and_then(|id| self.paths.get(&id)).cloned();
        let path = match &definition[..] {
            [root, module, _, ..] if ["core", "alloc", "std"].contains(&root.as_str()) => {
                Some(format!("std::{module}::{name}"))
            }
            [root, ..] => exported.or_else(|| Some(format!("{}::{name}", self.crates.get(root)?))),
            [] => exported,
        };
        let own = id.as_u64().filter(|_| self.item(id)["crate_id"] == 0);
        let (local, path) = match (own, self.of_dependencies.get(&definition)) {
            (None, Some((number, theirs))) => {
                let is_reexported = id.as_u64().is_some_and(|id| self.paths.contains_key(&id));
                (
                    Some(*number),
                    path.filter(|_| is_reexported).or(Some(theirs.clone())),
                )
            }
            _ => (own.map(|id| self.first_id + id), path),
        };
        Name { name, local, path }
    }

    fn constant(&self, expression: &Json) -> Ty {
        match text(expression) {
            name if name.starts_with(char::is_uppercase) => Ty::Generic(name),
            number => Ty::Constant(number.trim_end_matches("usize").to_owned()),
        }
    }

    pub(super) fn ty(&self, json: &Json) -> Ty {
        let boxed = |json: &Json| Box::new(self.ty(json));
        match tagged(json) {
            _ if json.is_null() => Ty::UNIT,
            ("primitive", name) => Ty::Primitive(text(name)),
            ("generic", name) => Ty::Generic(text(name)),
            ("resolved_path", path) => {
                let Bound {
                    name, arguments, ..
                } = self.bound(path);
                Ty::Named(name, arguments)
            }
            ("borrowed_ref", it) if it["is_mutable"] == true => Ty::RefMut(boxed(&it["type"])),
            ("borrowed_ref", it) if it["lifetime"] == "'static" => {
                Ty::StaticRef(boxed(&it["type"]))
            }
            ("borrowed_ref", it) => Ty::Ref(boxed(&it["type"])),
            ("slice", item) => Ty::Slice(boxed(item)),
            ("array", it) => Ty::Array(boxed(&it["type"]), Box::new(self.constant(&it["len"]))),
            ("tuple", fields) => Ty::Tuple(items(fields).iter().map(|it| self.ty(it)).collect()),
            ("impl_trait", bounds) => Ty::Impl(self.bounds(bounds)),
            ("dyn_trait", it) => Ty::Impl(
                items(&it["traits"])
                    .iter()
                    .map(|it| self.bound(&it["trait"]))
                    .collect(),
            ),
            ("qualified_path", it) => {
                let of_trait = Some(self.bound(&it["trait"])).filter(|it| !it.name.name.is_empty());
                Ty::Projection(
                    boxed(&it["self_type"]),
                    text(&it["name"]),
                    of_trait.map(Box::new),
                )
            }
            ("raw_pointer", _) => Ty::Other("a raw pointer"),
            ("function_pointer", it) => {
                let inputs = items(&it["sig"]["inputs"]).iter();
                let inputs = inputs.map(|input| self.ty(&input[1])).collect();
                Ty::Function(inputs, boxed(&it["sig"]["output"]))
            }
            _ => Ty::Other("an unusual type"),
        }
    }
}
