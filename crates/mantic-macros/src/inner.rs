//! `#[inner(..)]`, in a build that `cargo mantic` has no part in.
//!
//! The command takes these attributes out of the source when it injects the oracles. So one that gets
//! here is not being checked, and the test must say so.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Attribute, Error, ItemFn, parse_quote};

pub(crate) fn inner(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let Ok(mut test) = syn::parse2::<ItemFn>(item.clone()) else {
        let error = Error::new(Span::call_site(), "an inner oracle goes on a test function");
        let error = error.into_compile_error();
        return quote!(#error #item);
    };
    if let Err(error) = check_shape(&arguments) {
        let error = error.into_compile_error();
        return quote!(#error #item);
    }
    // Only the last of a test's attributes adds the note, so that it is printed once.
    if !test.attrs.iter().any(is_inner) {
        let notice = format!(
            "note: the inner oracles of `{}` were not checked; `cargo mantic test` checks them\n",
            test.sig.ident
        );
        // Not `eprintln!`, which the harness hides. `std` may not be in scope, as in `no_std`.
        let statement = parse_quote!({
            extern crate std as __mantic_std;
            let _ = __mantic_std::io::Write::write_all(&mut __mantic_std::io::stderr(), #notice.as_bytes());
        });
        test.block.stmts.insert(0, statement);
    }
    test.into_token_stream()
}

fn is_inner(attribute: &Attribute) -> bool {
    attribute
        .path()
        .segments
        .last()
        .is_some_and(|last| last.ident == "inner")
}

/// The command checks the rest, since only it can see the place.
fn check_shape(arguments: &TokenStream) -> syn::Result<()> {
    let words: Vec<String> = arguments
        .clone()
        .into_iter()
        .map(|token| token.to_string())
        .collect();
    let is_place = |pair: &[String]| {
        pair[0] == "," && ["before", "after", "entry", "returns"].contains(&pair[1].as_str())
    };
    let claim = words
        .windows(2)
        .position(is_place)
        .map(|place| &words[place + 2..]);
    let has_claim = |rest: &[String]| rest.iter().skip_while(|word| *word != ",").nth(1).is_some();
    if claim.is_some_and(has_claim) {
        return Ok(());
    }
    let usage = "write `#[inner(crate::FUNCTION, PLACE, CONDITION)]`, where PLACE is `entry`, \
                 `returns`, `before = \"TEXT\"` or `after = \"TEXT\"`";
    Err(Error::new_spanned(arguments, usage))
}
