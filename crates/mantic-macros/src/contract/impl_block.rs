//! `#[invariant]` on an `impl`: hands the clause to each method that it guards.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Error, ImplItem, ImplItemFn, ItemImpl, Signature, Type, parse_quote};

use super::part::{self, Part, PartKind};
use super::{constness, docs, function, returned};
use crate::clause::Clause;
use crate::syntax::bodies;
use crate::syntax::names::TRAIT_MARKER;
use crate::syntax::tokens::{any_token, is_punct};
use crate::syntax::types::{spelling, ungroup};

/// Whether the item is of the kind that `keyword` starts.
pub(super) fn starts_with(item: &TokenStream, keyword: &str) -> bool {
    // Attributes are punctuation and groups, so the first words are those of the item.
    let mut words = item.clone().into_iter().filter_map(|token| match token {
        TokenTree::Ident(word) => Some(word),
        _ => None,
    });
    words
        .find(|word| word != "unsafe" && word != "pub")
        .is_some_and(|word| word == keyword)
}

/// An invariant of an `impl` or a trait, on its way to the methods.
pub(super) struct Invariant {
    arguments: TokenStream,
    pub(super) clause: Clause,
    /// The parts that each guarded method gets too.
    pub(super) flags: Vec<PartKind>,
    /// Whether a constructor's result is searched for objects even if it does not name the type.
    /// The search cannot tell lifetimes apart, so the type must have none.
    searches_any_result: bool,
    needs_run_time: bool,
}

impl Invariant {
    pub(super) fn parse(arguments: TokenStream) -> syn::Result<Invariant> {
        if part::is_skip(&arguments) {
            let message = "put `#[invariant(skip)]` on the method that should not be checked";
            return Err(Error::new_spanned(arguments, message));
        }
        let attribute = Ident::new("invariant", Span::call_site());
        let clause = Clause::parse(&attribute, arguments.clone())?;
        clause.validate_on_entry()?;
        Ok(Invariant {
            arguments,
            clause,
            flags: Vec::new(),
            searches_any_result: false,
            needs_run_time: false,
        })
    }

    /// Leaves the parts on a method that has an object. `returns` spells the type as `Self`.
    pub(super) fn guard(
        &self,
        attributes: &mut Vec<Attribute>,
        signature: &Signature,
        returns: Option<Type>,
    ) {
        let is_skipped = take_skip(attributes);
        let (has_receiver, is_const) = (
            signature.receiver().is_some(),
            signature.constness.is_some(),
        );
        let is_opaque = returns.as_ref().is_some_and(|ty| {
            !is_const && returned::is_opaque(ty, self.searches_any_result && !has_receiver)
        });
        let has_object =
            has_receiver || is_opaque || returns.as_ref().is_some_and(returned::has_objects);
        if !has_object && !is_skipped {
            return;
        }

        let flag = |kind: PartKind| Part::new(kind, TokenStream::new());
        let mut parts = vec![match is_const && self.needs_run_time {
            true => flag(PartKind::Deferred),
            false => Part::new(PartKind::ObjectInvariant, self.arguments.clone()),
        }];
        parts.extend(returns.map(|ty| Part::new(PartKind::Returns, ty.into_token_stream())));
        parts.extend(is_skipped.then(|| Part::new(PartKind::Skip, quote!(skip))));
        parts.extend(is_opaque.then(|| flag(PartKind::Opaque)));
        parts.extend(self.flags.iter().copied().map(flag));
        for part in parts {
            part.attach(attributes);
        }
    }
}

pub(super) fn guard_impl(arguments: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let mut block = bodies::parse_impl(item)?;
    let mut invariant = Invariant::parse(arguments)?;
    let last_word = block
        .trait_
        .as_ref()
        .and_then(|(path, _)| path.segments.last());
    if last_word.is_some_and(|segment| segment.ident == "Drop") {
        invariant.flags.push(PartKind::Destructor);
    }
    let is_lifetime = |token: &TokenTree| is_punct(Some(token), '\'') || is_punct(Some(token), '&');
    invariant.searches_any_result = !any_token(block.self_ty.to_token_stream(), &is_lifetime);
    let run_time = methods(&mut block).filter(|method| method.sig.constness.is_none());
    let run_time = Vec::from_iter(run_time.map(|method| method.sig.ident.clone()));
    invariant.needs_run_time = constness::needs_run_time(&invariant.clause, &run_time);

    let mut names = NamesOfSelf::new(&block);
    for method in methods(&mut block).filter(|method| method.sig.ident != TRAIT_MARKER) {
        let mut returns = function::output(&method.sig).cloned();
        if let Some(returns) = &mut returns {
            names.visit_type_mut(returns);
        }
        invariant.guard(&mut method.attrs, &method.sig, returns);
    }
    block.attrs.push(docs::object_invariant(&invariant.clause));
    Ok(block.into_token_stream())
}

/// The block after an error, without the skips that would each be another error.
pub(super) fn stand_in(item: TokenStream) -> TokenStream {
    let Ok(mut block) = bodies::parse_impl(item.clone()) else {
        return item;
    };
    for method in methods(&mut block) {
        take_skip(&mut method.attrs);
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
fn take_skip(attributes: &mut Vec<Attribute>) -> bool {
    let count = attributes.len();
    attributes.retain(|attribute| !part::is_skip_attribute(attribute));
    attributes.len() < count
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
