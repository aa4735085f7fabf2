//! Definitions, `impl`s and functions.

use std::collections::BTreeSet;

use regex::Regex;
use serde_json::Value as Json;

use super::{Reader, is_public, items, tagged, text};
use crate::api::{Crate, Definition, DefinitionKind, Fields, Function, Impl, Trait, Ty};

const MAX_WORDS: usize = 400;

impl Reader<'_> {
    pub(super) fn read_items(&self, krate: &mut Crate) {
        let index = self.json["index"].as_object().into_iter().flatten();
        let mut all = Vec::from_iter(index.map(|(_, item)| item));
        // The order of the source keeps results the same from run to run, and easy to follow.
        all.sort_by_key(|item| {
            let span = &item["span"];
            (
                span["filename"].as_str(),
                span["begin"][0].as_u64(),
                item["id"].as_u64(),
            )
        });
        let literal = Regex::new(r#""([^"\\\n]{1,80})""#).expect("the pattern is valid");
        let mut words = BTreeSet::new();
        for item in all {
            let number = item["id"].as_u64().unwrap_or_default();
            let id = self.first_id + number;
            let is_exported = self.first_id == 0 && self.paths.contains_key(&number);
            let (kind, inner) = tagged(&item["inner"]);
            if item["crate_id"] == 0 {
                let docs = item["docs"].as_str().unwrap_or_default();
                words.extend(literal.captures_iter(docs).map(|found| found[1].to_owned()));
            }
            let body = match kind {
                "struct" => DefinitionKind::Struct(self.fields(item, &inner["kind"])),
                "enum" => DefinitionKind::Enum(Vec::from_iter(
                    items(&inner["variants"]).iter().map(|id| {
                        let variant = self.item(id);
                        (
                            text(&variant["name"]),
                            self.fields(variant, &variant["inner"]["variant"]["kind"]),
                        )
                    }),
                )),
                "type_alias" => DefinitionKind::Alias(self.ty(&inner["type"])),
                "trait" if item["crate_id"] == 0 => {
                    let (generics, functions) =
                        (self.generics(&inner["generics"]), self.functions(inner));
                    krate.traits.insert(
                        id,
                        Trait {
                            generics,
                            functions,
                        },
                    );
                    continue;
                }
                "function" if is_exported => {
                    let name = self.name(&item["id"], &item["name"]);
                    let function = self.function(item, &[]);
                    krate.functions.extend(function.map(|it| (name, it)));
                    continue;
                }
                "constant" if is_exported => {
                    let name = self.name(&item["id"], &item["name"]);
                    krate.constants.push((name, self.ty(&inner["type"])));
                    continue;
                }
                "impl" => {
                    krate.impls.extend(self.implementation(item, inner));
                    continue;
                }
                _ => continue,
            };
            let (name, generics) = (
                self.name(&item["id"], &item["name"]),
                self.generics(&inner["generics"]),
            );
            krate.types.insert(
                id,
                Definition {
                    name,
                    generics,
                    body,
                },
            );
        }
        let step = words.len().div_ceil(MAX_WORDS).max(1);
        if self.first_id == 0 {
            krate.words = words.into_iter().step_by(step).collect();
        }
    }

    fn fields(&self, owner: &Json, kind: &Json) -> Fields {
        let (ids, has_hidden) = match tagged(kind) {
            ("tuple", ids) => (items(ids), items(ids).iter().any(Json::is_null)),
            (_, named) => (
                items(&named["fields"]),
                named["has_stripped_fields"] == true,
            ),
        };
        let field = |id: &Json| {
            let item = Some(self.item(id)).filter(|it| is_public(it))?;
            Some((
                item["name"].as_str()?.to_owned(),
                self.ty(&item["inner"]["struct_field"]),
            ))
        };
        let public = Vec::from_iter(ids.iter().filter_map(field));
        let is_open = owner["attrs"].to_string().contains("non_exhaustive");
        Fields {
            is_complete: public.len() == ids.len() && !has_hidden && !is_open,
            public,
        }
    }

    fn implementation(&self, item: &Json, block: &Json) -> Option<Impl> {
        let of_trait = block["trait"]
            .is_object()
            .then(|| self.bound(&block["trait"]));
        let blanket = block["blanket_impl"]
            .is_object()
            .then(|| self.ty(&block["blanket_impl"]));
        let is_local_trait = of_trait.as_ref().is_some_and(|it| it.name.local.is_some());
        if block["is_synthetic"] == true
            || block["is_negative"] == true
            || blanket.is_some() && !is_local_trait
        {
            return None;
        }
        let members = |kind: &str| {
            let all = items(&block["items"]).iter().map(|id| self.item(id));
            let typed =
                all.filter(|item| is_public(item) && item["inner"][kind]["type"].is_object());
            typed
                .map(|item| (text(&item["name"]), self.ty(&item["inner"][kind]["type"])))
                .collect()
        };
        Some(Impl {
            generics: self.generics(&block["generics"]),
            of_trait,
            target: self.ty(&block["for"]),
            blanket,
            functions: self.functions(block),
            types: members("assoc_type"),
            constants: members("assoc_const"),
            docs: text(&item["docs"]),
            is_of_dependency: self.first_id != 0,
        })
    }

    fn functions(&self, owner: &Json) -> Vec<Function> {
        let arguments = items(&owner["for"]["resolved_path"]["args"]["angle_bracketed"]["args"]);
        let lifetimes = Vec::from_iter(arguments.iter().filter_map(|it| it.get("lifetime")));
        let members = items(&owner["items"]).iter().map(|id| self.item(id));
        let public = members.filter(|item| is_public(item));
        public
            .filter_map(|item| self.function(item, &lifetimes))
            .collect()
    }

    /// `lifetimes` are those of the function's type, which a harness makes `'static`.
    fn function(&self, item: &Json, lifetimes: &[&Json]) -> Option<Function> {
        let function = item["inner"].get("function")?;
        let input = |input: &Json| {
            let is_kept = lifetimes.contains(&&input[1]["borrowed_ref"]["lifetime"]);
            let ty = match self.ty(&input[1]) {
                Ty::Ref(inner) if is_kept && input[0] != "self" => Ty::StaticRef(inner),
                other => other,
            };
            (text(&input[0]), ty)
        };
        let inputs = items(&function["sig"]["inputs"]);
        Some(Function {
            name: text(&item["name"]),
            docs: text(&item["docs"]),
            generics: self.generics(&function["generics"]),
            inputs: inputs.iter().map(input).collect(),
            is_static: Vec::from_iter(
                inputs
                    .iter()
                    .map(|it| it[1]["borrowed_ref"]["lifetime"] == "'static"),
            ),

            output: self.ty(&function["sig"]["output"]),
            is_unsafe: function["header"]["is_unsafe"] == true,
            is_async: function["header"]["is_async"] == true,
            is_deprecated: item["deprecation"].is_object(),
        })
    }
}
