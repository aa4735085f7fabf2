//! Copies of a call's arguments, for a second computation. The real call gets the originals.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::callee::{Callee, Parameter};
use super::equal::compare_values;
use crate::syntax::tokens::{generated_at, local};
use crate::syntax::types::Passing;

pub(crate) struct Copies {
    /// A tuple of the copies.
    pub(crate) values: TokenStream,
    /// The pattern that takes it apart.
    pub(crate) pattern: TokenStream,
    /// Statements that give each copy the name of its parameter.
    pub(crate) bindings: TokenStream,
    /// For each `&mut` argument, an `Option<Difference>` between it and its copy.
    pub(crate) differences: Vec<TokenStream>,
    /// The arguments that those read.
    pub(crate) compared: Vec<Ident>,
    /// A reference to the copy of each of those.
    pub(crate) outputs: Vec<TokenStream>,
}

impl Copies {
    /// `label` keeps two sets of copies apart. `twin_of` copies the object behind a reference.
    pub(crate) fn new(
        callee: &Callee,
        label: &str,
        is_needed: impl Fn(&Parameter) -> bool,
        twin_of: impl Fn(TokenStream) -> TokenStream,
    ) -> Copies {
        let (mut values, mut names) = (Vec::new(), Vec::new());
        let (mut differences, mut compared, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
        let mut bindings = TokenStream::new();
        for (position, parameter) in callee.parameters.iter().enumerate() {
            if !is_needed(parameter) {
                continue;
            }
            let (name, copy) = (&parameter.name, local(&format!("{label}_{position}")));
            let span = generated_at(parameter.ty.span());
            let mut located = name.clone();
            located.set_span(name.span().located_at(span));
            let (value, argument) = match (parameter.passing, parameter.is_object) {
                (Passing::Shared, _) => (quote!(#name), quote!(#copy)),
                (Passing::Owned, true) => (twin_of(quote!(&#name)), quote!(#copy)),
                (Passing::Exclusive, true) => (twin_of(quote!(&*#name)), quote!(&mut #copy)),
                (Passing::Owned, false) => (
                    quote_spanned!(span=> ::mantic::__private::PassedTwice::second(&#located)),
                    quote!(#copy),
                ),
                (Passing::Exclusive, false) => (
                    quote_spanned!(span=> ::mantic::__private::MutArgumentCopy::copy(&*#located)),
                    quote!(#copy.lend()),
                ),
            };
            if callee.outputs().any(|output| output.name == *name) {
                let what = format!("`{name}`");
                let sides = (quote!(&*#name), quote!(#copy.get()));
                differences.push(compare_values(&what, &sides.0, &sides.1, span));
                compared.push(name.clone());
                outputs.push(sides.1);
            }
            bindings.extend(quote! {
                #[allow(unused_mut, unused_variables)]
                let mut #name = #argument;
            });
            values.push(value);
            names.push(copy);
        }
        Copies {
            values: quote!((#(#values,)*)),
            pattern: quote!((#(mut #names,)*)),
            bindings,
            differences,
            compared,
            outputs,
        }
    }
}
