//! Parses an item in which the body of a function may have a syntax error.
//!
//! The compiler has reported that error before it calls a macro. Such a body is passed on as it is,
//! so that no second error follows, and so that syntax which is newer than `syn` keeps its checks.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{Parse, ParseStream, Parser};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, ImplItemFn, ItemImpl, ItemTrait, Stmt};

use super::tokens::refill;

/// The name of the macro call that stands for a body while the item is parsed.
const PLACEHOLDER: &str = "__mantic_unparsed";

pub(crate) fn parse_function(tokens: TokenStream) -> syn::Result<ImplItemFn> {
    parse(tokens, Restore::visit_impl_item_fn_mut)
}

pub(crate) fn parse_impl(tokens: TokenStream) -> syn::Result<ItemImpl> {
    parse(tokens, Restore::visit_item_impl_mut)
}

pub(crate) fn parse_trait(tokens: TokenStream) -> syn::Result<ItemTrait> {
    parse(tokens, Restore::visit_item_trait_mut)
}

/// The tokens of a body that could not be parsed.
pub(crate) fn unparsed(block: &Block) -> Option<&TokenStream> {
    match &block.stmts[..] {
        [Stmt::Expr(Expr::Verbatim(tokens), None)] => Some(tokens),
        _ => None,
    }
}

fn parse<T: Parse>(tokens: TokenStream, restore: fn(&mut Restore, &mut T)) -> syn::Result<T> {
    syn::parse2(tokens.clone()).or_else(|_| {
        let mut item = syn::parse2(hide_bad_bodies(tokens))?;
        restore(&mut Restore, &mut item);
        Ok(item)
    })
}

fn hide_bad_bodies(tokens: TokenStream) -> TokenStream {
    let mut is_in_function = false;
    let hide = |token: TokenTree| match &token {
        TokenTree::Ident(word) if word == "fn" => {
            is_in_function = true;
            token
        }
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
            let content = group.stream();
            if !std::mem::take(&mut is_in_function) {
                return refill(group, hide_bad_bodies(content));
            }
            if statements.parse2(content.clone()).is_ok() {
                return token;
            }
            let name = proc_macro2::Ident::new(PLACEHOLDER, group.span());
            // The original group keeps the spans of its braces, so the compiler, which parses it
            // again, finds the very same error and does not repeat it.
            refill(group, quote!(#name! { #group }))
        }
        _ => token,
    };
    tokens.into_iter().map(hide).collect()
}

fn statements(input: ParseStream<'_>) -> syn::Result<Vec<Stmt>> {
    input.call(Attribute::parse_inner)?;
    Block::parse_within(input)
}

struct Restore;

impl VisitMut for Restore {
    fn visit_block_mut(&mut self, block: &mut Block) {
        match &block.stmts[..] {
            [Stmt::Macro(call)] if call.mac.path.is_ident(PLACEHOLDER) => {
                block.stmts = vec![Stmt::Expr(Expr::Verbatim(call.mac.tokens.clone()), None)];
            }
            _ => visit_mut::visit_block_mut(self, block),
        }
    }
}
