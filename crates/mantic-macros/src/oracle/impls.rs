//! The wrapper's `impl` blocks, in which each clause has become a contract.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Attribute, parse_quote};

use super::attribute::{Keyword, without_keywords};
use super::declaration::{Declaration, Function};
use super::forward;
use super::method::{Check, Method};
use super::wrapper::Wrapper;
use crate::syntax::tokens::generated_at;

pub(super) fn expand(wrapper: &Wrapper<'_>) -> TokenStream {
    // The view and the helpers serve the clauses, so no invariant guards them.
    let (mut guarded, mut helpers) = (TokenStream::new(), TokenStream::new());
    for method in &wrapper.methods {
        let is_guarded = method.is_interface() || method.function.body.is_none();
        match is_guarded && !method.is_view {
            true => guarded.extend(expand_method(wrapper, method, true)),
            false => helpers.extend(expand_method(wrapper, method, false)),
        }
    }
    let invariants = wrapper.invariants.iter().map(|check| {
        let (name, conditions) = (&check.name, &check.conditions);
        quote!(#[::mantic::#name(always = true, #conditions)])
    });
    let declaration = wrapper.declaration;
    let (header, other_items) = (header(declaration), &declaration.block.items);
    quote! {
        #(#invariants)*
        #header { #guarded }
        #header { #(#other_items)* #helpers }
    }
}

/// The block after an error, so that one mistake does not also break each use of the wrapper.
pub(super) fn stand_in(declaration: &Declaration) -> TokenStream {
    let functions = declaration.functions.iter().map(|function| {
        let function = without_keywords(function);
        let (visibility, signature) = (&function.visibility, &function.signature);
        let body = function.body.as_ref().map(ToTokens::to_token_stream);
        let body = body.unwrap_or_else(|| quote!({ loop {} }));
        quote!(#visibility #signature #body)
    });
    let header = header(declaration);
    quote!(#[allow(unused)] #header { #(#functions)* })
}

fn header(declaration: &Declaration) -> TokenStream {
    let block = &declaration.block;
    let is_kept = |it: &&Attribute| Keyword::of(it).is_none() && !it.path().is_ident("doc");
    let attributes = block.attrs.iter().filter(is_kept);
    let (parameters, _, bounds) = block.generics.split_for_impl();
    let own_type = &block.self_ty;
    // The names and signatures are the real type's, so lints on them would be of no use.
    quote! {
        #(#attributes)*
        #[allow(dead_code, missing_docs, private_bounds, private_interfaces, unreachable_pub)]
        #[allow(clippy::new_without_default, clippy::should_implement_trait)]
        #[allow(clippy::len_without_is_empty, clippy::must_use_candidate)]
        #[allow(clippy::missing_errors_doc, clippy::missing_panics_doc)]
        impl #parameters #own_type #bounds
    }
}

fn expand_method(wrapper: &Wrapper<'_>, method: &Method, is_guarded: bool) -> TokenStream {
    let Function {
        attributes,
        visibility,
        signature,
        body,
    } = &method.function;
    let (inner, outer): (Vec<_>, Vec<_>) = attributes
        .iter()
        .partition(|attribute| matches!(attribute.style, syn::AttrStyle::Inner(_)));
    // A pasted test may stand in another module.
    let visibility = match visibility {
        syn::Visibility::Inherited if method.is_action => parse_quote!(pub(crate)),
        other => other.clone(),
    };
    let skip = method.skips_invariant && is_guarded && !wrapper.invariants.is_empty();
    let skip = skip.then(|| quote!(#[invariant(skip)]));
    let (contracts, preamble) = (contracts(wrapper, method), preamble(wrapper, method));
    let (statements, span) = match body {
        Some(body) => {
            let statements = &body.stmts;
            (quote!(#(#statements)*), body.brace_token.span.join())
        }
        None => (
            forward::expand(&wrapper.declaration.options, &method.callee),
            generated_at(signature.ident.span()),
        ),
    };
    let body = quote_spanned!(span=> { #(#inner)* #preamble #statements });
    quote!(#skip #contracts #(#outer)* #visibility #signature #body)
}

fn contracts(wrapper: &Wrapper<'_>, method: &Method) -> TokenStream {
    let clause = |check: &Check| {
        let (name, conditions) = (&check.name, &check.conditions);
        quote!(#name(always = true, #conditions))
    };
    let mut parts = Vec::from_iter(method.requires.iter().map(clause));
    parts.extend(method.panics_if.iter().map(must_have_panicked));
    parts.extend(method.ensures.iter().chain(&method.invariants).map(clause));
    for (_, name, arguments) in &method.same_as {
        parts.push(quote!(#name(#arguments)));
    }
    let enclosing = &wrapper.enclosing;
    parts.extend((!parts.is_empty()).then(|| quote!(wrapper(#enclosing))));
    quote!(#(#[::mantic::__private::contract(#parts)])*)
}

/// If the call returns at all, the condition must have been false.
fn must_have_panicked(check: &Check) -> TokenStream {
    let span = check.name.span();
    let ensures = Ident::new("ensures", span);
    let (old, condition) = (Ident::new("old", span), check.clause.conditions().next());
    let was_false = quote_spanned!(span=> !#old(#condition));
    quote!(#ensures(always = true, #was_false, "the call returned, but it must panic"))
}

fn preamble(wrapper: &Wrapper<'_>, method: &Method) -> TokenStream {
    let callee = &method.callee;
    let mut preamble = TokenStream::new();
    if method.is_operation() {
        let (wrapper, name) = (wrapper.declaration.name.to_string(), &callee.name);
        let is_constructor = callee.receiver.is_none() && callee.makes.is_some();
        preamble.extend(quote!(::mantic::__private::record(#wrapper, #name, #is_constructor);));
    }
    for check in &method.deferred {
        let (name, text) = (&callee.name, check.clause.text());
        preamble.extend(quote!({
            static ONCE: ::mantic::__private::Once = ::mantic::__private::Once::new();
            ::mantic::__private::note_needs_driver(&ONCE, #name, #text);
        }));
    }
    preamble
}
