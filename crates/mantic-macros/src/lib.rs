//! The procedural macros of `mantic`, which documents and re-exports them. This crate is not
//! public API: the generated code works only with the same version of that one.

// The macros have no doc comments, since rustdoc would append them to those in `mantic`.

mod clause;
mod compare;
mod contract;
mod inner;
mod oracle;
mod probe;
mod syntax;

use proc_macro::TokenStream;

#[proc_macro_attribute]
pub fn requires(arguments: TokenStream, item: TokenStream) -> TokenStream {
    contract::requires(arguments.into(), item.into()).into()
}

#[proc_macro_attribute]
pub fn ensures(arguments: TokenStream, item: TokenStream) -> TokenStream {
    contract::ensures(arguments.into(), item.into()).into()
}

#[proc_macro_attribute]
pub fn invariant(arguments: TokenStream, item: TokenStream) -> TokenStream {
    contract::invariant(arguments.into(), item.into()).into()
}

#[proc_macro_attribute]
pub fn same_as(arguments: TokenStream, item: TokenStream) -> TokenStream {
    contract::same_as(arguments.into(), item.into()).into()
}

#[proc_macro_attribute]
pub fn contract_trait(arguments: TokenStream, item: TokenStream) -> TokenStream {
    contract::contract_trait(arguments.into(), item.into()).into()
}

#[proc_macro_attribute]
pub fn oracle(arguments: TokenStream, item: TokenStream) -> TokenStream {
    oracle::oracle(arguments.into(), item.into()).into()
}

#[doc(hidden)]
#[proc_macro_attribute]
pub fn contract(part: TokenStream, item: TokenStream) -> TokenStream {
    contract::assemble(part.into(), item.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn adopt_calls(condition: TokenStream) -> TokenStream {
    clause::adopt_calls(condition.into()).into()
}

#[proc_macro]
pub fn probe(input: TokenStream) -> TokenStream {
    probe::probe(input.into()).into()
}

#[proc_macro_attribute]
pub fn inner(arguments: TokenStream, item: TokenStream) -> TokenStream {
    inner::inner(arguments.into(), item.into()).into()
}
