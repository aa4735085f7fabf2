//! `probe!(mark, variable, name = expression, ..)`.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, Token, parse_quote};

use crate::syntax::names::as_variable;

pub(crate) fn probe(input: TokenStream) -> TokenStream {
    let Probe { mark, fields } = match syn::parse2(input) {
        Ok(probe) => probe,
        Err(error) => return error.into_compile_error(),
    };
    let mark = mark.unraw().to_string();
    let names = fields.iter().map(|field| field.name.unraw().to_string());
    let values = fields.iter().map(|field| &field.value);
    // The library's half of the macro depends on the library's features.
    quote!(::mantic::__private::probe!(#mark, [#(#names => #values),*]))
}

struct Probe {
    mark: Ident,
    fields: Vec<Field>,
}

struct Field {
    name: Ident,
    value: Expr,
}

impl Parse for Probe {
    fn parse(input: ParseStream<'_>) -> syn::Result<Probe> {
        const USAGE: &str = "a probe starts with a bare name for its mark, \
                             as in `probe!(counted, total, len = v.len())`";
        let mark = input
            .parse()
            .map_err(|error| Error::new(error.span(), USAGE))?;
        if !input.is_empty() {
            input
                .parse::<Token![,]>()
                .map_err(|error| Error::new(error.span(), USAGE))?;
        }

        let mut fields: Vec<Field> = Vec::new();
        for field in input.parse_terminated(Field::parse, Token![,])? {
            if fields.iter().any(|earlier| earlier.name == field.name) {
                let message = format!("this probe already has `{}`; use another name", field.name);
                return Err(Error::new(field.name.span(), message));
            }
            fields.push(field);
        }
        Ok(Probe { mark, fields })
    }
}

impl Parse for Field {
    fn parse(input: ParseStream<'_>) -> syn::Result<Field> {
        let expr: Expr = input.parse()?;
        if let Some(name) = as_variable(&expr) {
            let (name, value) = (name.clone(), parse_quote!(#name));
            return Ok(Field { name, value });
        }
        if let Expr::Assign(assignment) = &expr
            && let Some(name) = as_variable(&assignment.left)
        {
            let (name, value) = (name.clone(), (*assignment.right).clone());
            return Ok(Field { name, value });
        }
        let message = "a test needs a name for this value; write `name = expression`";
        Err(Error::new_spanned(expr, message))
    }
}
