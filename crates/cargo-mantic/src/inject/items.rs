//! The functions, structs and modules of one file, with the paths that inner oracles call them by.

use std::ops::{Range, RangeInclusive};

use cargo_metadata::cargo_platform::Cfg;
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{Attribute, Block, Safety, Signature, Type};

use crate::syntax::{SourceText, attributes, parse, pretty};

pub(super) struct FileItems<'a> {
    pub file: String,
    pub source: SourceText<'a>,
    pub edition: u16,
    /// The path of the file's module in its crate.
    pub module: Vec<String>,
    pub functions: Vec<Function>,
    /// Each struct, with the names of its fields.
    pub structs: Vec<(String, Vec<String>)>,
    pub children: Vec<ModuleDeclaration>,
    /// The lines of the functions that may have mutants.
    pub production_lines: &'a [RangeInclusive<usize>],
}

/// A `mod NAME;`.
#[derive(Debug)]
pub(super) struct ModuleDeclaration {
    /// The enclosing inline modules, and its own name.
    pub names: Vec<String>,
    /// `names`, with the value of `#[path]` for each name that has one.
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
    /// The ways to write the type in a path, shortest first.
    pub spellings: Vec<String>,
    pub implements_a_trait: bool,
}

impl<'a> FileItems<'a> {
    /// A file that cannot be parsed has no items.
    pub(super) fn new(file: &str, text: &'a str, edition: u16, cfg: &[Cfg]) -> FileItems<'a> {
        let mut walk = ItemVisitor {
            items: FileItems {
                file: file.to_owned(),
                source: SourceText::new(text),
                edition,
                module: Vec::new(),
                functions: Vec::new(),
                structs: Vec::new(),
                children: Vec::new(),
                production_lines: &[],
            },
            cfg,
            enclosing: Enclosing::default(),
        };
        if let Ok(parsed) = parse(&walk.items.source, edition) {
            walk.under(&parsed.file.attrs, |walk| {
                visit::visit_file(walk, &parsed.file)
            });
        }
        walk.items
    }

    /// The functions that this build compiles.
    pub(super) fn active_functions(&self) -> impl Iterator<Item = &Function> {
        self.functions.iter().filter(|function| function.is_active)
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

    pub(super) fn is_unsafe(&self) -> bool {
        matches!(self.signature.safety, Safety::Unsafe(_))
    }

    pub(super) fn should_panic(&self) -> bool {
        self.attributes
            .iter()
            .any(|attribute| attribute.path().is_ident("should_panic"))
    }
}

struct ItemVisitor<'a, 'c> {
    items: FileItems<'a>,
    cfg: &'c [Cfg],
    enclosing: Enclosing,
}

/// The items round the visitor's position.
#[derive(Clone, Default)]
struct Enclosing {
    /// The inline modules, types and functions.
    names: Vec<String>,
    /// The inline modules, each as the name of its folder.
    steps: Vec<String>,
    owner: Option<Owner>,
    inactive: bool,
}

impl ItemVisitor<'_, '_> {
    /// Runs `walk` inside an item that has `attributes`.
    fn under(&mut self, attributes: &[Attribute], walk: impl FnOnce(&mut Self)) {
        let outer = self.enclosing.clone();
        self.enclosing.inactive |= attributes::read(attributes, self.cfg).inactive;
        walk(self);
        self.enclosing = outer;
    }

    fn add_function(
        &mut self,
        item: &dyn quote::ToTokens,
        attributes: &[Attribute],
        signature: &Signature,
        body: &Block,
    ) {
        self.under(attributes, |walk| {
            let source = &walk.items.source;
            let start = source.range(item).start;
            let function = Function {
                scope: walk.enclosing.names.clone(),
                owner: walk.enclosing.owner.take(),
                attributes: attributes.to_vec(),
                signature: signature.clone(),
                body: body.clone(),
                start,
                inside: source.inside(attributes, body),
                is_active: !walk.enclosing.inactive,
                is_test: attributes::read(attributes, walk.cfg).is_test_code,
                is_public: source.text[start..].starts_with("pub "),
            };
            walk.enclosing
                .names
                .extend(function.owner.as_ref().map(|owner| owner.name.clone()));
            walk.enclosing.names.push(function.name());
            walk.items.functions.push(function);
            walk.visit_block(body);
        });
    }
}

impl<'ast> Visit<'ast> for ItemVisitor<'_, '_> {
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
            Some((path, _)) => {
                let is_reference = matches!(*item.self_ty, Type::Reference(_));
                let reference = if is_reference { "&" } else { "" };
                let short = format!("<{reference}{name} as {}>", last_name(path));
                let full = format!("<{written} as {}>", pretty(path));
                vec![name.clone(), short, full]
            }
        };
        self.under(&item.attrs, |walk| {
            walk.enclosing.owner = Some(Owner {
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
            walk.enclosing.owner = Some(Owner {
                name,
                spellings,
                implements_a_trait: false,
            });
            visit::visit_item_trait(walk, item);
        });
    }

    fn visit_item_struct(&mut self, item: &'ast syn::ItemStruct) {
        let name = item.ident.unraw().to_string();
        let fields = item.fields.members().map(|member| pretty(&member));
        self.items.structs.push((name, fields.collect()));
    }

    fn visit_item_mod(&mut self, item: &'ast syn::ItemMod) {
        let name = item.ident.unraw().to_string();
        let path = attributes::read(&item.attrs, self.cfg).path;
        self.under(&item.attrs, |walk| {
            let has_path = path.is_some();
            walk.enclosing.steps.push(path.unwrap_or(name.clone()));
            walk.enclosing.names.push(name);
            if item.content.is_none() {
                let (names, steps) = (walk.enclosing.names.clone(), walk.enclosing.steps.clone());
                walk.items.children.push(ModuleDeclaration {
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
        Type::Path(path) => last_name(&path.path),
        other => pretty(other),
    }
}

fn last_name(path: &syn::Path) -> String {
    let last = path.segments.last();
    last.map_or(String::new(), |last| last.ident.unraw().to_string())
}
