//! The wrapper's struct, and the traits that it passes on to the real type.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Generics, WherePredicate, parse_quote};

use super::declaration::Declaration;
use super::options::Forward;

pub(super) fn expand(declaration: &Declaration) -> TokenStream {
    let Declaration {
        options,
        name,
        block,
        parameters,
        ..
    } = declaration;
    let (model, bounds) = (options.model.iter(), &block.generics.where_clause);
    let fixtures = options
        .fixtures
        .iter()
        .map(|(name, ty)| quote!(pub #name: #ty));
    let attributes = block.attrs.iter();
    let mut docs = Vec::from_iter(attributes.filter(|it| it.path().is_ident("doc")).cloned());
    if docs.is_empty() {
        docs.push(parse_quote!(#[doc = " A wrapper that checks each call."]));
    }

    let Some(real) = &options.real else {
        let types = block.generics.type_params().map(|it| &it.ident);
        return quote! {
            #(#docs)*
            #[allow(dead_code, missing_debug_implementations, unreachable_pub)]
            pub struct #name<#(#parameters),*>(#(::core::marker::PhantomData<#types>),*) #bounds;
        };
    };

    let mut traits = vec![deref(declaration), debug(declaration)];
    let forwards = |forward: Forward| options.forwards.contains(&forward);
    traits.extend(forwards(Forward::DerefMut).then(|| deref_mut(declaration)));
    traits.extend(forwards(Forward::Clone).then(|| clone(declaration)));
    traits.extend(forwards(Forward::IntoIterator).then(|| into_iterator(declaration)));
    quote! {
        #(#docs)*
        #[allow(dead_code, private_bounds, private_interfaces, unreachable_pub)]
        #[allow(clippy::len_without_is_empty)]
        pub struct #name<#(#parameters),*> #bounds {
            /// The object under test.
            pub real: #real,
            #(
                /// The model that the real object is compared with.
                pub model: #model,
            )*
            #(
                /// What the real object needs for as long as it lives.
                #fixtures,
            )*
        }

        #[allow(private_bounds, single_use_lifetimes, clippy::all, clippy::pedantic)]
        const _: () = { #(#traits)* };
    }
}

/// The start of an `impl` of `path` for `borrow` and the wrapper, with more bounds.
fn header(
    declaration: &Declaration,
    mut generics: Generics,
    target: &TokenStream,
    bounds: Vec<WherePredicate>,
) -> TokenStream {
    generics.make_where_clause().predicates.extend(bounds);
    let (parameters, _, bounds) = generics.split_for_impl();
    let own_type = &declaration.block.self_ty;
    quote!(impl #parameters #target #own_type #bounds)
}

/// The start of an `impl` in which `__Real` is the real type. A public wrapper may not name a
/// private type.
fn header_with_real(
    declaration: &Declaration,
    target: &TokenStream,
    bound: Option<WherePredicate>,
    has_lifetime: bool,
) -> TokenStream {
    let mut generics = declaration.block.generics.clone();
    if has_lifetime {
        generics.params.insert(0, parse_quote!('__lent));
        generics.params.push(parse_quote!(__Real: '__lent));
    } else {
        generics.params.push(parse_quote!(__Real));
    }
    let real = &declaration.options.real;
    let mut bounds = vec![parse_quote!(#real: ::mantic::__private::Same<This = __Real>)];
    bounds.extend(bound);
    header(declaration, generics, target, bounds)
}

fn deref(declaration: &Declaration) -> TokenStream {
    let header = header_with_real(declaration, &quote!(::core::ops::Deref for), None, false);
    quote!(#header {
        type Target = __Real;

        fn deref(&self) -> &__Real {
            ::mantic::__private::Same::this_ref(&self.real)
        }
    })
}

fn deref_mut(declaration: &Declaration) -> TokenStream {
    let header = header_with_real(declaration, &quote!(::core::ops::DerefMut for), None, false);
    quote!(#header {
        fn deref_mut(&mut self) -> &mut __Real {
            ::mantic::__private::Same::this_mut(&mut self.real)
        }
    })
}

/// An `impl` of a trait that the fields must have. The binder lets the bound be false.
fn header_if_fields(
    declaration: &Declaration,
    path: &TokenStream,
    with_all_fields: bool,
) -> TokenStream {
    let options = &declaration.options;
    let others = options
        .model
        .iter()
        .chain(options.fixtures.iter().map(|(_, ty)| ty));
    let fields = options
        .real
        .iter()
        .chain(others.filter(|_| with_all_fields));
    let bounds = fields.map(|ty| parse_quote!(for<'__any> #ty: #path));
    let generics = declaration.block.generics.clone();
    header(declaration, generics, &quote!(#path for), bounds.collect())
}

fn debug(declaration: &Declaration) -> TokenStream {
    let header = header_if_fields(declaration, &quote!(::core::fmt::Debug), false);
    quote!(#header {
        fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
            ::core::fmt::Debug::fmt(&self.real, formatter)
        }
    })
}

fn clone(declaration: &Declaration) -> TokenStream {
    let header = header_if_fields(declaration, &quote!(::core::clone::Clone), true);
    let fields = declaration.options.fields();
    quote!(#header {
        fn clone(&self) -> Self {
            Self { #(#fields: ::core::clone::Clone::clone(&self.#fields)),* }
        }
    })
}

fn into_iterator(declaration: &Declaration) -> TokenStream {
    let mut forms = vec![(quote!(&'__lent), quote!(this_ref(&self.real)))];
    // An iterator that owns the real object would outlive the fixtures.
    if declaration.options.fixtures.is_empty() {
        forms.push((quote!(), quote!(this(self.real))));
    }
    // Writing through the items would leave a model behind.
    if declaration.options.model.is_none() {
        forms.push((quote!(&'__lent mut), quote!(this_mut(&mut self.real))));
    }
    let path = quote!(::core::iter::IntoIterator);
    let implement = |(borrow, real): (TokenStream, TokenStream)| {
        let bound = Some(parse_quote!(#borrow __Real: #path));
        let target = quote!(#path for #borrow);
        let header = header_with_real(declaration, &target, bound, !borrow.is_empty());
        quote!(#header {
            type Item = <#borrow __Real as #path>::Item;
            type IntoIter = <#borrow __Real as #path>::IntoIter;

            fn into_iter(self) -> Self::IntoIter {
                #path::into_iter(::mantic::__private::Same::#real)
            }
        })
    };
    forms.into_iter().map(implement).collect()
}
