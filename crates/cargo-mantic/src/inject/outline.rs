//! The functions, structs and modules of one file, with the paths that inner oracles call them by.

use std::ops::Range;

use cargo_metadata::cargo_platform::Cfg;
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{Attribute, Block, Signature, Type};

use crate::syntax::{Source, attributes, parse, pretty};

#[derive(Debug)]
pub(super) struct Outline<'a> {
    pub file: String,
    pub source: Source<'a>,
    pub edition: u16,
    /// The path of the file's module in its crate.
    pub module: Vec<String>,
    pub functions: Vec<Function>,
    /// Each struct, with the names of its fields.
    pub structs: Vec<(String, Vec<String>)>,
    pub children: Vec<Child>,
}

/// A `mod NAME;`.
#[derive(Debug)]
pub(super) struct Child {
    /// The enclosing inline modules, and its own name.
    pub names: Vec<String>,
    /// The same, with the value of `#[path]` for each name that has one.
    pub steps: Vec<String>,
    pub has_path: bool,
}

pub(super) struct Function {
    /// The enclosing inline modules and functions.
    pub scope: Vec<String>,
    pub owner: Option<Owner>,
    pub attributes: Vec<Attribute>,
    pub signature: Signature,
    pub body: Block,
    /// Where the item starts, after its attributes.
    pub start: usize,
    /// What lies between the body's braces, after any inner attributes.
    pub inside: Range<usize>,
    pub is_active: bool,
    pub is_test: bool,
    pub is_public: bool,
}

/// The type or trait that a method belongs to.
#[derive(Clone, Debug)]
pub(super) struct Owner {
    /// The type's bare name.
    pub name: String,
    /// The ways to write it in a path, shortest first.
    pub spellings: Vec<String>,
    pub implements_a_trait: bool,
}

impl<'a> Outline<'a> {
    /// A file that cannot be parsed has an empty outline.
    pub(super) fn new(file: &str, text: &'a str, edition: u16, cfg: &[Cfg]) -> Outline<'a> {
        let mut walk = Walk {
            outline: Outline {
                file: file.to_owned(),
                source: Source::new(text),
                edition,
                module: Vec::new(),
                functions: Vec::new(),
                structs: Vec::new(),
                children: Vec::new(),
            },
            cfg,
            scope: Vec::new(),
            steps: Vec::new(),
            owner: None,
            is_active: true,
        };
        if let Ok(parsed) = parse(&walk.outline.source, edition) {
            walk.under(&parsed.file.attrs, |walk| {
                visit::visit_file(walk, &parsed.file)
            });
        }
        walk.outline
    }

    /// The ways to write the path of `function` after its crate's name, shortest first.
    pub(super) fn paths(&self, function: &Function) -> Vec<String> {
        let scope: String = self
            .module
            .iter()
            .chain(&function.scope)
            .map(|name| format!("{name}::"))
            .collect();
        let name = function.name();
        match &function.owner {
            Some(owner) => owner
                .spellings
                .iter()
                .map(|owner| format!("{scope}{owner}::{name}"))
                .collect(),
            None => vec![format!("{scope}{name}")],
        }
    }
}

impl Function {
    pub(super) fn name(&self) -> String {
        self.signature.ident.unraw().to_string()
    }

    pub(super) fn should_panic(&self) -> bool {
        self.attributes
            .iter()
            .any(|attribute| attribute.path().is_ident("should_panic"))
    }
}

impl std::fmt::Debug for Function {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.name())
    }
}

struct Walk<'a, 'c> {
    outline: Outline<'a>,
    cfg: &'c [Cfg],
    scope: Vec<String>,
    steps: Vec<String>,
    owner: Option<Owner>,
    is_active: bool,
}

impl Walk<'_, '_> {
    fn under(&mut self, attributes: &[Attribute], walk: impl FnOnce(&mut Self)) {
        let outer = (
            self.is_active,
            self.owner.clone(),
            self.scope.len(),
            self.steps.len(),
        );
        self.is_active &= !attributes::read(attributes, self.cfg).inactive;
        walk(self);
        (self.is_active, self.owner) = (outer.0, outer.1);
        self.scope.truncate(outer.2);
        self.steps.truncate(outer.3);
    }

    fn add_function(
        &mut self,
        item: &dyn quote::ToTokens,
        attributes: &[Attribute],
        signature: &Signature,
        body: &Block,
    ) {
        self.under(attributes, |walk| {
            let source = &walk.outline.source;
            let first = source.block_start(attributes, body);
            let end = source.span(body.brace_token.span.close()).start;
            let start = source.range(item).start;
            let function = Function {
                scope: walk.scope.clone(),
                owner: walk.owner.take(),
                attributes: attributes.to_vec(),
                signature: signature.clone(),
                body: body.clone(),
                start,
                inside: first..end,
                is_active: walk.is_active,
                is_test: attributes::read(attributes, walk.cfg).judges,
                is_public: source.text[start..].starts_with("pub "),
            };
            walk.scope
                .extend(function.owner.as_ref().map(|owner| owner.name.clone()));
            walk.scope.push(function.name());
            walk.outline.functions.push(function);
            walk.visit_block(body);
        });
    }
}

impl<'ast> Visit<'ast> for Walk<'_, '_> {
    fn visit_item_fn(&mut self, item: &'ast syn::ItemFn) {
        self.add_function(item, &item.attrs, &item.sig, &item.block);
    }

    fn visit_impl_item_fn(&mut self, item: &'ast syn::ImplItemFn) {
        self.add_function(item, &item.attrs, &item.sig, &item.block);
    }

    fn visit_trait_item_fn(&mut self, item: &'ast syn::TraitItemFn) {
        if let Some(body) = &item.default {
            self.add_function(item, &item.attrs, &item.sig, body);
        }
    }

    fn visit_item_impl(&mut self, item: &'ast syn::ItemImpl) {
        let (name, written) = (bare_name(&item.self_ty), pretty(&item.self_ty));
        let spellings = match &item.trait_ {
            None => vec![name.clone(), written],
            Some((_, path, _)) => {
                let reference = if matches!(*item.self_ty, Type::Reference(_)) {
                    "&"
                } else {
                    ""
                };
                let last = path
                    .segments
                    .last()
                    .map(|last| last.ident.to_string())
                    .unwrap_or_default();
                let short = format!("<{reference}{name} as {last}>");
                vec![
                    name.clone(),
                    short,
                    format!("<{written} as {}>", pretty(path)),
                ]
            }
        };
        self.under(&item.attrs, |walk| {
            walk.owner = Some(Owner {
                name,
                spellings,
                implements_a_trait: item.trait_.is_some(),
            });
            visit::visit_item_impl(walk, item);
        });
    }

    fn visit_item_trait(&mut self, item: &'ast syn::ItemTrait) {
        let name = item.ident.unraw().to_string();
        self.under(&item.attrs, |walk| {
            let spellings = vec![name.clone()];
            walk.owner = Some(Owner {
                name,
                spellings,
                implements_a_trait: false,
            });
            visit::visit_item_trait(walk, item);
        });
    }

    fn visit_item_struct(&mut self, item: &'ast syn::ItemStruct) {
        let fields = item
            .fields
            .members()
            .map(|member| pretty(&member))
            .collect();
        self.outline
            .structs
            .push((item.ident.unraw().to_string(), fields));
    }

    fn visit_item_mod(&mut self, item: &'ast syn::ItemMod) {
        let name = item.ident.unraw().to_string();
        let path = attributes::read(&item.attrs, self.cfg).path;
        self.under(&item.attrs, |walk| {
            let has_path = path.is_some();
            walk.steps.push(path.unwrap_or(name.clone()));
            walk.scope.push(name);
            if item.content.is_none() {
                let (names, steps) = (walk.scope.clone(), walk.steps.clone());
                walk.outline.children.push(Child {
                    names,
                    steps,
                    has_path,
                });
            }
            visit::visit_item_mod(walk, item);
        });
    }
}

/// The last name of a type, without references or arguments.
fn bare_name(written: &Type) -> String {
    match written {
        Type::Reference(reference) => bare_name(&reference.elem),
        Type::Path(path) => path
            .path
            .segments
            .last()
            .map(|last| last.ident.unraw().to_string())
            .unwrap_or_default(),
        other => pretty(other),
    }
}
