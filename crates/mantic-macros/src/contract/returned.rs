//! Reads a method's result type: which objects it holds, and whether it borrows the receiver.

use proc_macro2::TokenStream;
use quote::quote;
use syn::visit::{self, Visit};
use syn::{
    GenericArgument, Index, Lifetime, ParenthesizedGenericArguments, PathArguments, ReceiverKind,
    Signature, Type, TypeFnPtr, TypeImplTrait, TypePath, TypeReference,
};

use crate::syntax::tokens::local;
use crate::syntax::types::ungroup;

pub(super) fn has_objects(ty: &Type) -> bool {
    for_each_object(ty, &TokenStream::new(), &|_| TokenStream::new()).is_some()
}

/// Whether the objects in a result of this type are new ones, as opposed to `&mut Self`.
pub(super) fn makes_objects(ty: &Type) -> bool {
    has_objects(ty) && !matches!(ungroup(ty), Type::Reference(_))
}

/// Code that runs `check` on the place of each `Self` in `place`, if its type has any.
pub(super) fn for_each_object(
    ty: &Type,
    place: &TokenStream,
    check: &dyn Fn(&TokenStream) -> TokenStream,
) -> Option<TokenStream> {
    match ungroup(ty) {
        Type::Path(path) if path.path.is_ident("Self") => Some(check(place)),
        Type::Path(path) => {
            let (name, content) = container(path)?;
            let variant = match name.as_str() {
                "Box" | "Rc" | "Arc" | "Pin" => {
                    return for_each_object(content, &quote!((*#place)), check);
                }
                "Option" => quote!(::core::option::Option::Some),
                // An alias such as `io::Result<T>` or `ParseResult<T>` keeps `Ok` first.
                _ if name.ends_with("Result") => quote!(::core::result::Result::Ok),
                _ => return None,
            };
            let inner = local("inner");
            let checks = for_each_object(content, &quote!((*#inner)), check)?;
            Some(quote!(if let #variant(#inner) = &#place { #checks }))
        }
        Type::Reference(reference) if reference.mutability.is_some() => {
            for_each_object(&reference.elem, &quote!((*#place)), check)
        }
        Type::Tuple(tuple) => {
            let fields = tuple.elems.iter().enumerate().filter_map(|(index, ty)| {
                let index = Index::from(index);
                for_each_object(ty, &quote!(#place.#index), check)
            });
            fields.reduce(|earlier, next| quote!(#earlier #next))
        }
        _ => None,
    }
}

/// The name of a generic type, and its first type argument.
fn container(path: &TypePath) -> Option<(String, &Type)> {
    let segment = path.path.segments.last()?;
    let PathArguments::AngleBracketed(arguments) = &segment.arguments else {
        return None;
    };
    arguments.args.iter().find_map(|argument| match argument {
        GenericArgument::Type(content) => Some((segment.ident.to_string(), content)),
        _ => None,
    })
}

/// Whether a result of this type may keep the receiver borrowed, as far as its spelling tells.
pub(super) fn may_borrow_receiver(ty: &Type, signature: &Signature) -> bool {
    let lifetime = signature
        .receiver()
        .and_then(|receiver| match &receiver.kind {
            ReceiverKind::Reference(_, lifetime, _) => lifetime.as_ref(),
            ReceiverKind::Typed(_, ty) if let Type::Reference(reference) = &**ty => {
                reference.lifetime.as_ref()
            }
            _ => None,
        });
    // Unless the receiver's lifetime has a name, only an elided one can be the same.
    let counts_named_lifetimes = lifetime.is_some_and(|lifetime| lifetime.ident != "_");
    borrows(ty, counts_named_lifetimes)
}

/// Whether the type has an elided lifetime, or an `impl Trait`, which may hide one.
pub(super) fn has_elided_lifetime(ty: &Type) -> bool {
    borrows(ty, false)
}

fn borrows(ty: &Type, counts_named_lifetimes: bool) -> bool {
    let mut borrows = Borrows {
        counts_named_lifetimes,
        found: false,
    };
    borrows.visit_type(ty);
    borrows.found
}

struct Borrows {
    counts_named_lifetimes: bool,
    found: bool,
}

impl Visit<'_> for Borrows {
    fn visit_lifetime(&mut self, lifetime: &Lifetime) {
        let counts = self.counts_named_lifetimes && lifetime.ident != "static";
        self.found |= lifetime.ident == "_" || counts;
    }

    fn visit_type_reference(&mut self, reference: &TypeReference) {
        self.found |= reference.lifetime.is_none();
        visit::visit_type_reference(self, reference);
    }

    fn visit_type_impl_trait(&mut self, _opaque: &TypeImplTrait) {
        self.found = true;
    }

    // The elided lifetimes of `fn(&T)` and `Fn(&T)` are their own.
    fn visit_type_fn_ptr(&mut self, _function: &TypeFnPtr) {}

    fn visit_parenthesized_generic_arguments(&mut self, _inputs: &ParenthesizedGenericArguments) {}
}
