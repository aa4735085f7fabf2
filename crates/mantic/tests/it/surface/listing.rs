//! One line for each thing that a user can name, and for each of its members and traits.

use std::collections::BTreeSet;

use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, ImplItem, Item, ItemImpl, TraitItem, Type, Visibility};

use super::source::{Module, Source, imports, is_hidden, name_of};

pub(super) fn public_items(source: &Source) -> BTreeSet<String> {
    let mut listing = Listing {
        source,
        lines: BTreeSet::new(),
    };
    listing.add_module(source.module(&[]));
    for module in source.modules().filter(|module| !module.is_in_core()) {
        listing.add_exported_macros(module);
    }
    listing.lines
}

struct Listing<'a> {
    source: &'a Source,
    lines: BTreeSet<String>,
}

impl Listing<'_> {
    fn add_module(&mut self, module: &Module) {
        let path = |name: &str| [&module.route[..], &[name.to_owned()]].concat().join("::");
        for item in &module.items {
            let (attributes, is_public) = head(item);
            if !is_public || is_hidden(&attributes) {
                continue;
            }
            let gate = marks(module, &attributes, &["cfg"]);
            match item {
                Item::Mod(child) => {
                    let route = [&module.route[..], &[child.ident.to_string()]].concat();
                    self.add(&route.join("::"), format!("{gate}mod"));
                    self.add_module(self.source.module(&route));
                }
                Item::Use(import) => {
                    for (name, target) in imports(import) {
                        match self.source.resolve(module, &target) {
                            Some((home, item)) => self.add_item(&path(&name), &gate, home, item),
                            None => {
                                self.add(&path(&name), format!("{gate}use {}", target.join("::")))
                            }
                        }
                    }
                }
                _ => {
                    let name = name_of(item).expect("a kind of item that this test knows");
                    self.add_item(&path(&name.to_string()), &gate, module, item);
                }
            }
        }
    }

    fn add_item(&mut self, path: &str, gate: &str, home: &Module, item: &Item) {
        let marks = marks(home, &head(item).0, &["derive", "non_exhaustive", "repr"]);
        let mut members = Vec::new();
        let definition = match item {
            Item::Fn(function) => home.quote(&function.sig),
            Item::Struct(definition) => {
                let public = definition.fields.iter().filter(|it| is_public(&it.vis));
                members.extend(public.map(|field| home.quote(field)));
                format!("struct{}", home.quote(&definition.generics))
            }
            Item::Enum(definition) => {
                let variants = definition.variants.iter();
                members.extend(variants.map(|it| it.ident.to_string() + &home.quote(&it.fields)));
                format!("enum{}", home.quote(&definition.generics))
            }
            Item::Trait(definition) => {
                members.extend(definition.items.iter().filter_map(|member| match member {
                    TraitItem::Fn(function) if is_hidden(&function.attrs) => None,
                    TraitItem::Fn(function) => Some(home.quote(&function.sig)),
                    other => Some(home.quote(other)),
                }));
                let bounds = home.quote(&definition.supertraits);
                format!("trait{} {bounds}", home.quote(&definition.generics))
            }
            other => home.quote(other),
        };
        self.add(path, format!("{gate}{marks}{definition}"));
        for member in members.into_iter().chain(self.implemented(item)) {
            self.add(path, member);
        }
    }

    /// The traits and public members of each `impl` for the item, in whichever module.
    fn implemented(&self, item: &Item) -> Vec<String> {
        let mut members = Vec::new();
        for module in self.source.modules() {
            for other in &module.items {
                if let Item::Impl(block) = other
                    && let Type::Path(ty) = &*block.self_ty
                    && let path = ty.path.segments.iter().map(|step| step.ident.to_string())
                    && let Some((_, target)) = self.source.resolve(module, &Vec::from_iter(path))
                    && std::ptr::eq(target, item)
                {
                    members.extend(members_of(module, block));
                }
            }
        }
        members
    }

    fn add_exported_macros(&mut self, module: &Module) {
        for item in &module.items {
            if let Item::Macro(definition) = item
                && let gate = marks(module, &definition.attrs, &["macro_export"])
                && !gate.is_empty()
                && !is_hidden(&definition.attrs)
            {
                self.add(&module.quote(&definition.ident), gate);
            }
        }
    }

    fn add(&mut self, path: &str, text: String) {
        self.lines
            .insert(format!("mantic::{path}: {}", text.trim()));
    }
}

fn members_of(module: &Module, block: &ItemImpl) -> Vec<String> {
    let start = format!("impl{}", module.quote(&block.generics));
    if let Some((path, _)) = &block.trait_ {
        return vec![format!("{start} {}", module.quote(path))];
    }
    let members = block.items.iter().filter_map(|member| match member {
        ImplItem::Fn(function) if !is_public(&function.vis) => None,
        ImplItem::Fn(function) => Some(module.quote(&function.sig)),
        other => Some(module.quote(other)),
    });
    members.map(|it| format!("{start} {{ {it} }}")).collect()
}

/// An item's attributes, and whether it is `pub`. Those come first in every kind of item.
fn head(item: &Item) -> (Vec<Attribute>, bool) {
    let parse = |input: ParseStream<'_>| {
        let attributes = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        input.parse::<proc_macro2::TokenStream>()?;
        Ok((attributes, is_public(&visibility)))
    };
    parse.parse2(item.to_token_stream()).unwrap()
}

/// The attributes with these names, each with a space after it.
fn marks(module: &Module, attributes: &[Attribute], names: &[&str]) -> String {
    let is_named = |it: &&Attribute| names.iter().any(|name| it.path().is_ident(name));
    let named = attributes.iter().filter(is_named);
    named.map(|it| module.quote(it) + " ").collect()
}

fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}
