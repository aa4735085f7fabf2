//! What a cross-check must know of the type that it stands in.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::LitBool;
use syn::parse::{Parse, ParseStream};

/// The default is a type of the user's own.
#[derive(Default)]
pub(crate) struct EnclosingType {
    pub(crate) is_wrapper: bool,
    pub(crate) has_model: bool,
    pub(crate) view: Option<Ident>,
}

/// A wrapper passes itself to its methods' contracts as tokens.
impl ToTokens for EnclosingType {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let (has_model, view) = (self.has_model, &self.view);
        tokens.extend(quote!(#has_model #view));
    }
}

impl Parse for EnclosingType {
    fn parse(input: ParseStream<'_>) -> syn::Result<EnclosingType> {
        Ok(EnclosingType {
            is_wrapper: true,
            has_model: input.parse::<LitBool>()?.value,
            view: input.parse()?,
        })
    }
}
