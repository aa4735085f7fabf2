//! `#[oracle]`: a checked wrapper, and the table of its operations for the driver.
//!
//! The attribute expands to a struct and methods that carry ordinary contracts, which are always
//! on. So a wrapper checks just as a contract does, and adds only forwarding, the model and the
//! table.
//!
//! The macro parses `options` and the `declaration`, then each `method` into the `wrapper`. From
//! those it writes the `structure`, the `impls`, and for the driver the `table` with each
//! `operation`.

mod attribute;
mod call;
mod declaration;
mod forward;
mod impls;
mod instance;
mod method;
mod operation;
mod options;
mod structure;
mod table;
mod wrapper;

use proc_macro2::TokenStream;
use quote::quote;

use declaration::Declaration;
use wrapper::Wrapper;

pub(crate) fn oracle(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let declaration = match Declaration::parse(arguments, item) {
        Ok(declaration) => declaration,
        Err(error) => return error.into_compile_error(),
    };
    let structure = structure::expand(&declaration);
    let rest = expand(&declaration).unwrap_or_else(|error| {
        let (error, stand_in) = (error.into_compile_error(), impls::stand_in(&declaration));
        quote!(#error #stand_in)
    });
    quote!(#structure #rest)
}

fn expand(declaration: &Declaration) -> syn::Result<TokenStream> {
    let wrapper = Wrapper::parse(declaration)?;
    let (impls, tables) = (impls::expand(&wrapper), table::expand(&wrapper)?);
    Ok(quote!(#impls #tables))
}
