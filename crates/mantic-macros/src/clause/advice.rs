//! Adds advice to the compiler's error about an invariant that a `const fn` cannot evaluate.
//!
//! The compiler names the macro that an erroneous call comes from. So the invariant passes through a
//! macro that makes the calls its own, and that is imported under a name which says what to do.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{format_ident, quote};

use crate::syntax::tokens::{generated_at, refill};

/// The condition, as the `const fn` called `function` evaluates it.
pub(super) fn in_const_fn(condition: TokenStream, function: &str) -> TokenStream {
    let advice = format_ident!("if_this_is_not_const_put_invariant_skip_on_{function}");
    quote!(({
        use ::mantic::__private::adopt_calls as #advice;
        #advice!(#condition)
    }))
}

pub(crate) fn adopt_calls(condition: TokenStream) -> TokenStream {
    let mut tokens = Vec::from_iter(condition);
    for index in 0..tokens.len() {
        let TokenTree::Group(group) = &tokens[index] else {
            continue;
        };
        let is_call = group.delimiter() == Delimiter::Parenthesis
            && index > 0
            && matches!(tokens[index - 1], TokenTree::Ident(_));
        tokens[index] = refill(group, adopt_calls(group.stream()));
        if is_call {
            for token in &mut tokens[index - 1..=index] {
                token.set_span(generated_at(token.span()));
            }
        }
    }
    tokens.into_iter().collect()
}
