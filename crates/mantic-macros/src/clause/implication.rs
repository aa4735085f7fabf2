//! The operator `a -> b`, which Rust lacks.
//!
//! The arrow is first *marked* as `a = MARKER = b`. Assignment binds loosest and to the right, as
//! implication should, so syn then finds its operands, in closures and guards too. The parsed form
//! is *lowered* to `!a || b`.

use proc_macro2::{Delimiter, Ident, Punct, Spacing, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Error, Expr, ExprAssign, Macro, Token, parse_quote_spanned};

use crate::syntax::names::as_variable;
use crate::syntax::tokens::{generated_at, is_punct, refill, starts_with_operator};

const MARKER: &str = "__mantic_implies";

/// Marks each `->` that does not introduce a return type.
pub(super) fn mark(tokens: TokenStream) -> syn::Result<TokenStream> {
    let tokens = Vec::from_iter(tokens);
    let mut marked = TokenStream::new();
    let mut index = 0;
    while let Some(token) = tokens.get(index) {
        let (before, rest) = tokens.split_at(index);
        if starts_with_operator(rest, ['-', '>']) && !expects_return_type(before) {
            let is_gap = |side: Option<&TokenTree>| side.is_none() || is_punct(side, ',');
            if is_gap(before.last()) || is_gap(rest.get(2)) {
                let arrow = TokenStream::from_iter(rest[..2].iter().cloned());
                let message = "`->` needs a condition on each side, as in `a -> b`";
                return Err(Error::new_spanned(arrow, message));
            }
            marked.extend([
                punct('=', Spacing::Alone, rest[0].span()),
                Ident::new(MARKER, rest[0].span()).into(),
                punct('=', Spacing::Alone, rest[1].span()),
            ]);
            index += 2;
            continue;
        }
        marked.extend([match token {
            TokenTree::Group(group) => refill(group, mark(group.stream())?),
            other => other.clone(),
        }]);
        index += 1;
    }
    Ok(marked)
}

/// Gives back the tokens that the user wrote.
pub(super) fn unmark(tokens: TokenStream) -> TokenStream {
    let mut unmarked: Vec<TokenTree> = Vec::new();
    let mut tokens = tokens.into_iter();
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Ident(word) if word == MARKER => {
                unmarked.pop();
                let end = tokens.next().map_or(word.span(), |equals| equals.span());
                unmarked.push(punct('-', Spacing::Joint, word.span()));
                unmarked.push(punct('>', Spacing::Alone, end));
            }
            TokenTree::Group(group) => unmarked.push(refill(&group, unmark(group.stream()))),
            other => unmarked.push(other),
        }
    }
    unmarked.into_iter().collect()
}

pub(super) fn is_marked(assignment: &ExprAssign) -> bool {
    consequence(assignment).is_some()
}

/// Parses marked tokens into plain Rust.
pub(super) fn lower(tokens: TokenStream) -> syn::Result<Expr> {
    let mut expr = syn::parse2(tokens)?;
    Lower.visit_expr_mut(&mut expr);
    Ok(expr)
}

fn consequence(assignment: &ExprAssign) -> Option<&Expr> {
    let Expr::Assign(rest) = &*assignment.right else {
        return None;
    };
    (as_variable(&rest.left)? == MARKER).then_some(&rest.right)
}

/// Whether the tokens end in a closure's parameters, a function type or an unfinished signature.
fn expects_return_type(before: &[TokenTree]) -> bool {
    const FUNCTION_TYPES: [&str; 7] = [
        "fn",
        "Fn",
        "FnMut",
        "FnOnce",
        "AsyncFn",
        "AsyncFnMut",
        "AsyncFnOnce",
    ];
    if let [.., TokenTree::Ident(word), TokenTree::Group(_)] = before
        && FUNCTION_TYPES.iter().any(|name| word == name)
    {
        return true;
    }
    let ends_item = |token: &TokenTree| match token {
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
        other => is_punct(Some(other), ';'),
    };
    let item = before.rsplit(ends_item).next().unwrap_or_default();
    let is_signature = item
        .windows(2)
        .any(|pair| matches!(pair, [TokenTree::Ident(word), TokenTree::Ident(_)] if word == "fn"));
    is_signature || is_punct(before.last(), '|')
}

fn punct(character: char, spacing: Spacing, span: Span) -> TokenTree {
    let mut punct = Punct::new(character, spacing);
    punct.set_span(span);
    punct.into()
}

struct Lower;

impl VisitMut for Lower {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Expr::Assign(assignment) = &*expr
            && let Some(consequence) = consequence(assignment)
        {
            let premise = &assignment.left;
            let span = generated_at(assignment.eq_token.span);
            *expr = parse_quote_spanned!(span=> !(#premise) || (#consequence));
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        call.tokens = lower_in_macro(call.tokens.clone());
    }
}

/// Lowers the parts of a macro's input that are expressions. Any other arrow is the macro's own.
fn lower_in_macro(tokens: TokenStream) -> TokenStream {
    if !tokens.to_string().contains(MARKER) {
        return tokens;
    }
    let parser = Punctuated::<Expr, Token![,]>::parse_terminated;
    if let Ok(mut arguments) = parser.parse2(tokens.clone()) {
        for argument in &mut arguments {
            Lower.visit_expr_mut(argument);
        }
        return arguments.into_token_stream();
    }

    let tokens = Vec::from_iter(tokens);
    let is_if = |token: &TokenTree| matches!(token, TokenTree::Ident(word) if word == "if");
    // What follows an `if` is the guard of `matches!`, if it is an expression.
    if let Some(index) = tokens.iter().position(is_if) {
        let (pattern, guard) = tokens.split_at(index + 1);
        let mut lowered = unmark(pattern.iter().cloned().collect());
        lowered.extend(lower_in_macro(guard.iter().cloned().collect()));
        return lowered;
    }
    let lower_group = |token: TokenTree| match token {
        TokenTree::Group(group) => refill(&group, lower_in_macro(group.stream())),
        other => other,
    };
    unmark(tokens.into_iter().map(lower_group).collect())
}
