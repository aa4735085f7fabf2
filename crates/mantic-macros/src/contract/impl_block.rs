//! `#[invariant]` on an `impl`: hands the clause to each method that it guards.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Error, ImplItem, ImplItemFn, ItemImpl, Type, parse_quote};

use super::part::{self, Part, PartKind};
use super::{docs, function, returned};
use crate::clause::Clause;
use crate::syntax::types::{spelling, ungroup};

pub(super) fn is_impl(item: &TokenStream) -> bool {
    // Attributes are punctuation and groups, so the first words are those of the item.
    let mut words = item.clone().into_iter().filter_map(|token| match token {
        TokenTree::Ident(word) => Some(word),
        _ => None,
    });
    words
        .find(|word| word != "unsafe")
        .is_some_and(|word| word == "impl")
}

pub(super) fn guard_methods(arguments: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let mut block: ItemImpl = syn::parse2(item)?;
    if part::is_skip(&arguments) {
        let message = "put `#[invariant(skip)]` on the method that should not be checked";
        return Err(Error::new_spanned(arguments, message));
    }
    let attribute = Ident::new("invariant", Span::call_site());
    let clause = Clause::parse(&attribute, arguments.clone())?;
    clause.validate_on_entry()?;

    let mut names = NamesOfSelf::new(&block);
    let is_drop = block.trait_.as_ref().is_some_and(|(path, _)| {
        path.segments
            .last()
            .is_some_and(|segment| segment.ident == "Drop")
    });
    for method in methods(&mut block) {
        let mut returns = function::output(&method.sig).cloned();
        if let Some(returns) = &mut returns {
            names.visit_type_mut(returns);
        }
        let is_skipped = take_skip(method);
        let has_object =
            method.sig.receiver().is_some() || returns.as_ref().is_some_and(returned::has_objects);
        if !has_object && !is_skipped {
            continue;
        }

        let mut parts = vec![Part::new(PartKind::ObjectInvariant, arguments.clone())];
        parts.extend(
            returns.map(|returns| Part::new(PartKind::Returns, returns.into_token_stream())),
        );
        parts.extend(is_skipped.then(|| Part::new(PartKind::Skip, quote!(skip))));
        parts.extend(is_drop.then(|| Part::new(PartKind::Destructor, TokenStream::new())));
        for part in parts {
            part.attach(&mut method.attrs);
        }
    }
    block.attrs.push(docs::object_invariant(&clause));
    Ok(block.into_token_stream())
}

/// The block after an error, without the skips that would each be another error.
pub(super) fn stand_in(item: TokenStream) -> TokenStream {
    let Ok(mut block) = syn::parse2::<ItemImpl>(item.clone()) else {
        return item;
    };
    for method in methods(&mut block) {
        take_skip(method);
    }
    block.into_token_stream()
}

fn methods(block: &mut ItemImpl) -> impl Iterator<Item = &mut ImplItemFn> {
    block.items.iter_mut().filter_map(|item| match item {
        ImplItem::Fn(method) => Some(method),
        _ => None,
    })
}

/// Reading `#[invariant(skip)]` here spares it an import.
fn take_skip(method: &mut ImplItemFn) -> bool {
    let count = method.attrs.len();
    method
        .attrs
        .retain(|attribute| !part::is_skip_attribute(attribute));
    method.attrs.len() < count
}

/// Resolves the block's associated types, and writes its own type as `Self`.
struct NamesOfSelf {
    own_type: String,
    associated: Vec<(String, Type)>,
}

impl NamesOfSelf {
    fn new(block: &ItemImpl) -> NamesOfSelf {
        let mut associated = Vec::new();
        for item in &block.items {
            if let ImplItem::Type(alias) = item {
                let name = &alias.ident;
                associated.push((spelling(&quote!(Self::#name)), alias.ty.clone()));
            }
        }
        NamesOfSelf {
            own_type: spelling(ungroup(&block.self_ty)),
            associated,
        }
    }
}

impl VisitMut for NamesOfSelf {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        let written = spelling(ungroup(ty));
        if written == self.own_type {
            *ty = parse_quote!(Self);
        } else if let Some(index) = self
            .associated
            .iter()
            .position(|(name, _)| *name == written)
        {
            // While it is out of the list, a type that refers to itself cannot loop.
            let entry = self.associated.swap_remove(index);
            *ty = entry.1.clone();
            self.visit_type_mut(ty);
            self.associated.push(entry);
        } else {
            visit_mut::visit_type_mut(self, ty);
        }
    }
}
