//! Lets a returned closure take its signature from `-> impl Fn(..)`, as it does in a bare function.
//!
//! Rust passes that bound only to an expression in return position, which a wrapped body is not.
//! The hint is a nested function that puts the same bound on the body's result. It cannot name the
//! outer generics, so it takes each type as a parameter, and spells out only the elided lifetimes.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Lifetime, PathArguments, TraitBound, Type, TypeParamBound, parse_quote};

use crate::syntax::borrows::has_elided_lifetime;

/// A statement that constrains `output`, if the result type is an `impl Fn(..)`.
pub(super) fn hint(result: &Type, output: &Ident) -> Option<TokenStream> {
    let Type::ImplTrait(opaque) = result else {
        return None;
    };
    let mut bound = opaque.bounds.iter().find_map(as_closure_bound)?.clone();
    let mut generics = Generics::default();
    generics.visit_trait_bound_mut(&mut bound);
    let (parameters, arguments) = (generics.parameters, generics.arguments);
    Some(quote!({
        const fn hint<'outer, __Closure: #bound, #(#parameters),*>(
            _: ::mantic::__private::Output<__Closure>,
        ) {}
        hint::<_, #(#arguments),*>(#output);
    }))
}

fn as_closure_bound(bound: &TypeParamBound) -> Option<&TraitBound> {
    let TypeParamBound::Trait(bound) = bound else {
        return None;
    };
    let arguments = &bound.path.segments.last()?.arguments;
    let is_closure = matches!(arguments, PathArguments::Parenthesized(_));
    (is_closure && bound.lifetimes.is_none()).then_some(bound)
}

#[derive(Default)]
struct Generics {
    parameters: Vec<TokenStream>,
    arguments: Vec<Type>,
    is_behind_reference: bool,
}

impl VisitMut for Generics {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        let may_be_unsized = std::mem::take(&mut self.is_behind_reference);
        if has_elided_lifetime(ty) {
            self.is_behind_reference = matches!(ty, Type::Reference(_));
            return visit_mut::visit_type_mut(self, ty);
        }
        let name = format_ident!("__Type{}", self.parameters.len());
        let bound = may_be_unsized.then(|| quote!(: ?::core::marker::Sized));
        self.parameters.push(quote!(#name #bound));
        self.arguments
            .push(std::mem::replace(ty, parse_quote!(#name)));
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if lifetime.ident != "_" && lifetime.ident != "static" {
            *lifetime = Lifetime::new("'outer", Span::call_site());
        }
    }
}
