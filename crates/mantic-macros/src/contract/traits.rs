//! `#[contract_trait]`: a contract that is stated on a trait, and checked in each implementation.
//!
//! Each method of the trait becomes two. The one with the user's name keeps the contracts, and calls
//! a hidden one, which the `impl`s provide. So a clause sees the names of the trait's module, and
//! every call passes through it, through `dyn` too.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{
    Attribute, Error, FnArg, GenericParam, ImplItem, ItemImpl, ItemTrait, Meta, Pat, ReceiverKind,
    Safety, Signature, TraitItem, TraitItemFn, parse_quote,
};

use super::impl_block::{self, Invariant};
use super::part::PartKind;
use super::{async_trait, docs, function};
use crate::syntax::attributes::{is_called, may_be_macro};
use crate::syntax::bodies;
use crate::syntax::names::{TRAIT_MARKER, hidden_name, is_hidden};
use crate::syntax::tokens::{generated_at, has_word};
use crate::syntax::types::holds_self_by_value;

pub(super) fn expand(arguments: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    if !arguments.is_empty() {
        let message = "`#[contract_trait]` takes no arguments; contracts go on the trait's methods";
        return Err(Error::new_spanned(arguments, message));
    }
    if impl_block::starts_with(&item, "trait") {
        return Ok(split_methods(bodies::parse_trait(item)?).into_token_stream());
    }
    match bodies::parse_impl(item) {
        Ok(block) if block.trait_.is_some() => Ok(rename_methods(block)?.into_token_stream()),
        _ => {
            let message = "put `#[contract_trait]` on a trait, and on each `impl` of that trait";
            Err(Error::new(Span::call_site(), message))
        }
    }
}

/// `#[invariant]` on a trait guards the methods that `#[contract_trait]` provides.
pub(super) fn guard(arguments: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let mut definition = bodies::parse_trait(item)?;
    if !methods(&mut definition).any(|method| method.sig.ident == TRAIT_MARKER) {
        let mut attributes = definition.attrs.iter();
        let Some(index) = attributes.position(|it| is_called(it, "contract_trait")) else {
            let message = "an invariant of a trait is checked in its implementations; \
                           put `#[mantic::contract_trait]` on the trait and on each `impl` of it";
            return Err(Error::new(Span::call_site(), message));
        };
        let again = parse_quote!(#[::mantic::invariant(#arguments)]);
        definition.attrs.insert(index + 1, again);
        return Ok(definition.into_token_stream());
    }

    let mut invariant = Invariant::parse(arguments)?;
    invariant.flags.push(PartKind::OnTrait);
    for method in methods(&mut definition).filter(|method| !is_hidden(&method.sig.ident)) {
        if async_trait::is_expanded(&method.sig) {
            box_forwarded_call(method);
        }
        let returns = function::output(&method.sig).cloned();
        invariant.guard(&mut method.attrs, &method.sig, returns);
    }
    definition
        .attrs
        .push(docs::object_invariant(&invariant.clause));
    Ok(definition.into_token_stream())
}

fn methods(definition: &mut ItemTrait) -> impl Iterator<Item = &mut TraitItemFn> {
    definition.items.iter_mut().filter_map(|item| match item {
        TraitItem::Fn(method) => Some(method),
        _ => None,
    })
}

fn split_methods(mut definition: ItemTrait) -> ItemTrait {
    let (name, (_, arguments, _)) = (&definition.ident, definition.generics.split_for_impl());
    let path = quote!(<Self as #name #arguments>);
    let mut hidden = Vec::new();
    for method in methods(&mut definition) {
        // A lint may now fire in either of the two methods, or in neither.
        method.attrs.iter_mut().for_each(expect_to_allow);
        hidden.push(TraitItem::Fn(hidden_method(method)));
        forward(method, &path);
    }
    let marker = Ident::new(TRAIT_MARKER, Span::call_site());
    definition.items.extend(hidden);
    definition
        .items
        .push(parse_quote!(#[doc(hidden)] fn #marker(&self);));
    definition
}

fn expect_to_allow(attribute: &mut Attribute) {
    if let Meta::List(list) = &mut attribute.meta
        && list.path.is_ident("expect")
    {
        list.path = parse_quote!(allow);
    }
}

/// The method as the user wrote it, without the attributes that concern its callers.
fn hidden_method(method: &TraitItemFn) -> TraitItemFn {
    let is_for_callers = |attribute: &Attribute| {
        let names = ["deprecated", "doc", "must_use"];
        may_be_macro(attribute) || names.iter().any(|name| is_called(attribute, name))
    };
    let mut hidden = method.clone();
    hidden.attrs.retain(|attribute| !is_for_callers(attribute));
    hidden.attrs.push(parse_quote!(#[doc(hidden)]));
    hidden.sig.ident = hidden_name(&method.sig.ident);
    hidden
}

/// Makes the method call its hidden one, which `path` has.
fn forward(method: &mut TraitItemFn, path: &TokenStream) {
    let signature = &mut method.sig;
    let inputs = signature.inputs.iter_mut().enumerate();
    let arguments = Vec::from_iter(inputs.map(|(position, input)| pass_on(input, position)));
    let generics = signature.generics.params.iter();
    let generics = generics.filter_map(|parameter| match parameter {
        GenericParam::Type(parameter) => Some(&parameter.ident),
        GenericParam::Const(parameter) => Some(&parameter.ident),
        GenericParam::Lifetime(_) => None,
    });
    let hidden = hidden_name(&signature.ident);
    let mut call = quote!(#path::#hidden::<#(#generics),*>(#(#arguments),*));
    if matches!(signature.safety, Safety::Unsafe(_)) {
        call = quote!((unsafe { #call }));
    }
    let wait = signature.asyncness.map(|_| quote!(.await));
    if needs_size(signature) {
        let bounds = &mut signature.generics.make_where_clause().predicates;
        bounds.push(parse_quote!(Self: ::core::marker::Sized));
    }

    let has_contracts = method.attrs.iter().any(may_be_macro);
    let has = |name: &str| method.attrs.iter().any(|it| is_called(it, name));
    let is_boxed = async_trait::is_expanded(signature);
    // An implementation with `#[track_caller]` must see the user's call, and not this one.
    let tracks = wait.is_none() && !is_boxed && signature.abi.is_none() && !has("track_caller");
    let inline = (!has("inline")).then(|| parse_quote!(#[inline]));
    method.attrs.extend(inline);
    method
        .attrs
        .extend(tracks.then(|| parse_quote!(#[track_caller])));
    method
        .attrs
        .retain(|it| matches!(it.style, syn::AttrStyle::Outer));
    (method.default, method.semi_token) = (Some(parse_quote!({ #call #wait })), None);
    if is_boxed && has_contracts {
        box_forwarded_call(method);
    }
}

/// Puts the call of a method from `#[async_trait]` into a future of its own, in which checks can run.
fn box_forwarded_call(method: &mut TraitItemFn) {
    if let Some(body) = &mut method.default
        && !has_word(body, "async")
    {
        let statements = &body.stmts;
        *body = async_trait::boxed(&mut method.sig, quote!(#(#statements)*));
    }
}

/// Gives a parameter a plain name, and returns the argument that passes it on.
fn pass_on(input: &mut FnArg, position: usize) -> TokenStream {
    let typed = match input {
        FnArg::Receiver(receiver) => {
            receiver.mutability = None;
            return receiver.self_token.to_token_stream();
        }
        FnArg::Typed(typed) => typed,
    };
    let name = match &*typed.pat {
        Pat::Ident(binding) => binding.ident.clone(),
        _ => format_ident!("arg{position}", span = generated_at(Span::call_site())),
    };
    *typed.pat = parse_quote!(#name);
    let conditions = typed.attrs.iter().filter(|it| is_called(it, "cfg"));
    quote!(#(#conditions)* #name)
}

/// Whether a body needs `Self: Sized`, which a method without a body can leave unsaid.
fn needs_size(signature: &Signature) -> bool {
    let takes_self = signature.inputs.iter().any(|input| match input {
        FnArg::Receiver(receiver) => match &receiver.kind {
            ReceiverKind::Value => true,
            ReceiverKind::Typed(_, ty) => holds_self_by_value(ty),
            _ => false,
        },
        FnArg::Typed(typed) => holds_self_by_value(&typed.ty),
    });
    takes_self || function::output(signature).is_some_and(holds_self_by_value)
}

fn rename_methods(mut block: ItemImpl) -> syn::Result<ItemImpl> {
    for item in &mut block.items {
        match item {
            ImplItem::Fn(method) => method.sig.ident = hidden_name(&method.sig.ident),
            ImplItem::Macro(call) => {
                let message = "a method that this macro writes would miss the trait's contract; \
                               let the macro write the whole `impl`, with its `#[contract_trait]`";
                return Err(Error::new_spanned(&call.mac.path, message));
            }
            _ => {}
        }
    }
    let marker = Ident::new(TRAIT_MARKER, Span::call_site());
    block.items.push(parse_quote!(fn #marker(&self) {}));
    Ok(block)
}
