//! The `impl Driven`, whose table tells the driver of each operation.
//!
//! What the driver cannot call becomes a bound that is false. So it is an error only where
//! `drive::<T>()` is used, and the wrapper serves other tests as it is.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::Attribute;

use super::call;
use super::instance::Instance;
use super::method::Source;
use super::operation::{Operation, Slot};
use super::options::Drive;
use super::wrapper::Wrapper;
use crate::syntax::tokens::local;
use crate::syntax::types::spelling;

pub(super) fn expand(wrapper: &Wrapper<'_>) -> syn::Result<TokenStream> {
    let declaration = wrapper.declaration;
    let generics = &declaration.block.generics;
    let is_generic = generics.type_params().count() + generics.const_params().count() > 0;
    let implied = Drive {
        arguments: Vec::new(),
        span: Span::call_site(),
    };
    let mut drives = Vec::from_iter(&declaration.options.drives);
    if drives.is_empty() && !is_generic {
        drives.push(&implied);
    }
    let tables = drives.into_iter().map(|drive| table(wrapper, drive));
    let tables = tables.collect::<syn::Result<TokenStream>>()?;
    Ok(quote!(::mantic::__private::if_drive! { #tables }))
}

fn table(wrapper: &Wrapper<'_>, drive: &Drive) -> syn::Result<TokenStream> {
    let declaration = wrapper.declaration;
    let instance = Instance::of_wrapper(declaration, drive)?;
    let (mut operations, mut obstacles) = (Vec::new(), Vec::<Ident>::new());
    for method in wrapper.operations() {
        match Operation::new(wrapper, method, &instance, drive) {
            Ok(operation) => operations.push(operation),
            Err(obstacle) => obstacles.push(format_ident!("{obstacle}")),
        }
    }
    obstacles.dedup();

    let slots = slots(&operations);
    let list = local("operations");
    let mut bounds = Vec::from_iter(obstacles.iter().map(|obstacle| quote!(#obstacle)));
    let mut pushes = TokenStream::new();
    for operation in &operations {
        let attributes = operation.method.function.attributes.iter();
        let is_condition = |attribute: &&Attribute| attribute.path().is_ident("cfg");
        let conditions = Vec::from_iter(attributes.filter(is_condition));
        // A bound cannot have a `cfg`, and may name a type that is compiled out.
        if conditions.is_empty() {
            bounds.extend(operation.drawn_types().map(|ty| quote!(#ty)));
        }
        let entry = operation.expand(&slots, &call::expand(operation, &slots));
        pushes.extend(quote!(#(#conditions)* #list.push(#entry);));
    }

    let own_type = instance.concrete(&declaration.block.self_ty);
    let aliases = instance.aliases(&declaration.block.generics);
    let name = declaration.name.to_string();
    let path = spelling(&own_type).replacen('<', "::<", 1);
    let private = wrapper.methods.iter().filter(|it| it.is_out_of_reach());
    let private = private.map(|method| &method.callee.name);
    let (view, swap_models) = (view(wrapper), swap_models(wrapper));
    Ok(quote! {
        #[allow(unused, non_camel_case_types, non_upper_case_globals, private_bounds)]
        #[allow(unreachable_pub, missing_debug_implementations, clippy::all, clippy::pedantic)]
        const _: () = {
            #(pub struct #obstacles;)*

            impl ::mantic::Driven for #own_type
            where
                #(for<'__any> #bounds: ::mantic::__private::Drawable,)*
            {
                fn __table() -> ::mantic::__private::OperationTable {
                    #aliases
                    let mut #list = ::mantic::__private::Vec::new();
                    #pushes
                    ::mantic::__private::OperationTable {
                        name: #name,
                        path: #path,
                        operations: #list,
                        private: &[#(#private),*],
                        view: #view,
                        swap_models: #swap_models,
                        share: ::mantic::__private::Traits::<Self>::OF.share(),
                    }
                }
            }
        };
    })
}

/// One for each distinct `returned_by(..)` and type of handle.
fn slots(operations: &[Operation<'_>]) -> Vec<Slot> {
    let mut slots = Vec::new();
    for input in operations.iter().flat_map(|operation| &operation.inputs) {
        if let Source::Handle(producers) = input.source
            && Slot::position(&slots, producers, &input.owned).is_none()
        {
            slots.push(Slot {
                producers: producers.clone(),
                handle: input.owned.clone(),
            });
        }
    }
    slots
}

fn view(wrapper: &Wrapper<'_>) -> TokenStream {
    let Some(view) = &wrapper.enclosing.view else {
        return quote!(::core::option::Option::None);
    };
    let object = local("object");
    quote!(::core::option::Option::Some(|#object| ::mantic::__private::view_text(
        ::mantic::__private::Inspect::new(&::mantic::__private::typed::<Self>(#object).#view())
            .shown()
    )))
}

fn swap_models(wrapper: &Wrapper<'_>) -> TokenStream {
    if wrapper.declaration.options.model.is_none() {
        return quote!(::core::option::Option::None);
    }
    let (first, second) = (local("first"), local("second"));
    quote!(::core::option::Option::Some(|#first, #second| ::core::mem::swap(
        &mut ::mantic::__private::typed_mut::<Self>(#first).model,
        &mut ::mantic::__private::typed_mut::<Self>(#second).model,
    )))
}
