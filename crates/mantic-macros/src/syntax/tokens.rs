//! Spans for generated code, and edits of token streams.

use proc_macro2::{Group, Ident, Spacing, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Expr, Macro, Token};

/// A variable that the user's code can neither see nor shadow.
pub(crate) fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// A span for generated code: errors point at the user's tokens, but lints leave it alone.
pub(crate) fn generated_at(user: Span) -> Span {
    Span::mixed_site().located_at(user)
}

/// A group with the delimiter and span of `group`, around other tokens.
pub(crate) fn refill(group: &Group, tokens: TokenStream) -> TokenTree {
    let mut refilled = Group::new(group.delimiter(), tokens);
    refilled.set_span(group.span());
    TokenTree::Group(refilled)
}

pub(crate) fn is_punct(token: Option<&TokenTree>, character: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == character)
}

/// Whether the tokens start with a two-character operator, such as `->`.
pub(crate) fn starts_with_operator(tokens: &[TokenTree], [first, second]: [char; 2]) -> bool {
    let Some(TokenTree::Punct(punct)) = tokens.first() else {
        return false;
    };
    punct.as_char() == first && punct.spacing() == Spacing::Joint && is_punct(tokens.get(1), second)
}

/// Whether the word at `index` stands alone: it is no field, method or part of a path.
pub(crate) fn stands_alone(tokens: &[TokenTree], index: usize) -> bool {
    let (before, after) = (&tokens[..index], &tokens[index + 1..]);
    let last_two = &before[index.saturating_sub(2)..];
    let is_member = is_punct(before.last(), '.') && !starts_with_operator(last_two, ['.', '.']);
    let is_in_path =
        starts_with_operator(last_two, [':', ':']) || starts_with_operator(after, [':', ':']);
    !is_member && !is_in_path
}

/// Puts `new` wherever the tokens have the variable `old`.
pub(crate) fn rename(tokens: TokenStream, old: &str, new: &Ident) -> TokenStream {
    let tokens = Vec::from_iter(tokens);
    let replace = |(index, token): (usize, &TokenTree)| match token {
        TokenTree::Ident(word) if word == old && stands_alone(&tokens, index) => {
            let mut new = new.clone();
            new.set_span(new.span().located_at(word.span()));
            TokenTree::Ident(new)
        }
        TokenTree::Group(group) => refill(group, rename(group.stream(), old, new)),
        other => other.clone(),
    };
    tokens.iter().enumerate().map(replace).collect()
}

/// A macro's arguments, if they are expressions between commas.
pub(crate) fn macro_arguments(call: &Macro) -> Option<Punctuated<Expr, Token![,]>> {
    call.parse_body_with(Punctuated::parse_terminated).ok()
}

/// Whether any token, at any depth, passes the test.
pub(crate) fn any_token(tokens: TokenStream, test: &dyn Fn(&TokenTree) -> bool) -> bool {
    tokens.into_iter().any(|token| match &token {
        TokenTree::Group(group) => any_token(group.stream(), test),
        other => test(other),
    })
}

pub(crate) fn has_word(tokens: &impl ToTokens, word: &str) -> bool {
    let is_word = |token: &TokenTree| matches!(token, TokenTree::Ident(ident) if ident == word);
    any_token(tokens.to_token_stream(), &is_word)
}
