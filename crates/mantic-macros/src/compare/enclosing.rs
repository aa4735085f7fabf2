//! What a cross-check must know of the type that it stands in.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Token, bracketed};

/// The default is a type of the user's own.
#[derive(Default)]
pub(crate) struct EnclosingType {
    pub(crate) is_wrapper: bool,
    /// The fields of a wrapper, each of which a twin has a clone of.
    pub(crate) fields: Vec<Ident>,
    pub(crate) view: Option<Ident>,
}

/// A wrapper passes itself to its methods' contracts as tokens.
impl ToTokens for EnclosingType {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let (fields, view) = (&self.fields, &self.view);
        tokens.extend(quote!([#(#fields),*] #view));
    }
}

impl Parse for EnclosingType {
    fn parse(input: ParseStream<'_>) -> syn::Result<EnclosingType> {
        let fields;
        bracketed!(fields in input);
        Ok(EnclosingType {
            is_wrapper: true,
            fields: Vec::from_iter(fields.parse_terminated(Ident::parse, Token![,])?),
            view: input.parse()?,
        })
    }
}
