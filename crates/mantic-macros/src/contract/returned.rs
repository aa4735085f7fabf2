//! Reads a method's result type: which objects it holds.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::visit::{self, Visit};
use syn::{GenericArgument, Index, PathArguments, Type, TypePath, TypeReference};

use crate::syntax::tokens::{has_word, local};
use crate::syntax::types::{container, is_primitive, is_self, ungroup};

/// The generic types whose objects the spelling is sure to show.
const CONTAINERS: [&str; 6] = ["Arc", "Box", "Option", "Pin", "Rc", "Result"];

/// Whether only the compiler can find the objects in the type, as in the alias `Parsed<Self>`.
/// With `any_alias`, a name without `Self` in it may hide objects too.
pub(super) fn is_opaque(ty: &Type, any_alias: bool) -> bool {
    let mut finder = OpaqueParts {
        any_alias: any_alias && !has_objects(ty),
        found: false,
    };
    finder.visit_type(ty);
    finder.found && !has_word(ty, "impl")
}

struct OpaqueParts {
    any_alias: bool,
    found: bool,
}

impl Visit<'_> for OpaqueParts {
    fn visit_type(&mut self, ty: &Type) {
        let is_plain = match ty {
            Type::Path(path) => {
                let is_known =
                    |name: &Ident| name == "String" || CONTAINERS.iter().any(|it| name == it);
                let last = path.path.segments.last();
                is_self(ty) || is_primitive(ty) || last.is_some_and(|it| is_known(&it.ident))
            }
            other => !matches!(other, Type::Array(_)),
        };
        self.found |= !is_plain && (self.any_alias || has_word(ty, "Self"));
        visit::visit_type(self, ty);
    }

    fn visit_type_reference(&mut self, _borrowed: &TypeReference) {}
}

/// An array of the ways to the objects in an opaque result, each in an `Option`.
pub(super) fn search(output: &Ident) -> TokenStream {
    let fields = 0..3_usize;
    quote!({
        #[allow(unused_imports)]
        use ::mantic::__private::{Found as _, NotFound as _};
        [#((&::mantic::__private::Search::<Self, _, #fields>::new(#output)).mantic_visitor()),*]
    })
}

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
            let error = error_type(path).filter(|_| name == "Result");
            let error = error.map(|ty| (quote!(::core::result::Result::Err), ty));
            let inner = local("inner");
            let variants = [(variant, content)].into_iter().chain(error);
            let arms = variants.filter_map(|(variant, content)| {
                let checks = for_each_object(content, &quote!((*#inner)), check)?;
                Some(quote!(if let #variant(#inner) = &#place { #checks }))
            });
            arms.reduce(|earlier, next| quote!(#earlier #next))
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

fn error_type(result: &TypePath) -> Option<&Type> {
    let PathArguments::AngleBracketed(list) = &result.path.segments.last()?.arguments else {
        return None;
    };
    match (list.args.first()?, list.args.iter().nth(1)?) {
        (GenericArgument::Type(_), GenericArgument::Type(error)) => Some(error),
        _ => None,
    }
}
