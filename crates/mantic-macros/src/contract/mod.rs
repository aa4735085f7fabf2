//! `#[requires]`, `#[ensures]`, `#[invariant]`, `#[same_as]` and `#[contract_trait]`.
//!
//! The public attributes only leave their arguments on the function, as [`part`]s. The hidden
//! attribute that carries a part then expands them all at once: parse, validate, expand.

mod async_trait;
mod body;
mod captures;
mod clauses;
mod closure_hint;
mod constness;
mod contexts;
mod docs;
mod exits;
mod expand;
mod function;
mod impl_block;
mod invariant;
mod moves;
mod part;
mod renamed;
mod returned;
mod traits;
mod validate;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Error;

use clauses::Contract;
use function::Function;
use part::{Attributed, Part, PartKind};

pub(crate) fn requires(arguments: TokenStream, item: TokenStream) -> TokenStream {
    defer(Part::new(PartKind::Requires, arguments), item)
}

pub(crate) fn ensures(arguments: TokenStream, item: TokenStream) -> TokenStream {
    defer(Part::new(PartKind::Ensures, arguments), item)
}

pub(crate) fn same_as(arguments: TokenStream, item: TokenStream) -> TokenStream {
    defer(Part::new(PartKind::SameAs, arguments), item)
}

pub(crate) fn contract_trait(arguments: TokenStream, item: TokenStream) -> TokenStream {
    traits::expand(arguments, item.clone()).unwrap_or_else(|error| with_error(error, item))
}

pub(crate) fn invariant(arguments: TokenStream, item: TokenStream) -> TokenStream {
    if impl_block::starts_with(&item, "impl") {
        let guarded = impl_block::guard_impl(arguments, item.clone());
        return guarded.unwrap_or_else(|error| with_error(error, impl_block::stand_in(item)));
    }
    if impl_block::starts_with(&item, "trait") {
        let guarded = traits::guard(arguments, item.clone());
        return guarded.unwrap_or_else(|error| with_error(error, item));
    }
    let kind = if part::is_skip(&arguments) {
        PartKind::Skip
    } else {
        PartKind::Invariant
    };
    defer(Part::new(kind, arguments), item)
}

/// Expands `first` together with every other part on the item.
pub(crate) fn assemble(first: TokenStream, item: TokenStream) -> TokenStream {
    let (first, mut item) = match (syn::parse2::<Part>(first), syn::parse2::<Attributed>(item)) {
        (Ok(first), Ok(item)) => (first, item),
        (Err(error), _) | (_, Err(error)) => return error.into_compile_error(),
    };
    if first.kind == PartKind::Expanded {
        return item.into_token_stream();
    }
    if part::more_are_coming(&item.attributes) {
        first.attach(&mut item.attributes);
        return item.into_token_stream();
    }

    let mut parts = vec![first];
    parts.extend(part::take_all(&mut item.attributes));
    let record = renamed::record(&parts, &item);
    item.attributes.extend(record);
    let item = item.into_token_stream();
    expand_function(&parts, item.clone()).unwrap_or_else(|error| with_error(error, item))
}

fn expand_function(parts: &[Part], item: TokenStream) -> syn::Result<TokenStream> {
    let function = Function::parse(&parts[0].name, item)?;
    let contract = Contract::parse(parts)?;
    validate::validate(&contract, &function)?;
    expand::expand(&contract, &function)
}

fn defer(part: Part, item: TokenStream) -> TokenStream {
    match syn::parse2::<Attributed>(item.clone()) {
        Ok(mut item) => {
            renamed::undo_expansion(&mut item);
            part.attach(&mut item.attributes);
            item.into_token_stream()
        }
        Err(error) => with_error(error, item),
    }
}

/// The item stays, so that one mistake does not also break each of its uses.
fn with_error(error: Error, item: TokenStream) -> TokenStream {
    let error = error.into_compile_error();
    quote!(#error #[allow(unused)] #item)
}
