//! Reads a method's result type: which objects it holds.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Index, Type};

use crate::syntax::tokens::local;
use crate::syntax::types::{container, ungroup};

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
