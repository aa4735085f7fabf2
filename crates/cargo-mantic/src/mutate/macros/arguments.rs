//! Finds the Rust in the arguments of a macro call. The tokens keep their places in the file.

use proc_macro2::TokenTree;
use syn::parse::discouraged::Speculative;
use syn::parse::{Parse, ParseStream};
use syn::{Block, Expr, Macro, Pat, PatGuard, Stmt, Token};

use super::names::{Kind, kind, name_of};

pub(in crate::mutate) enum Part {
    Value(Expr),
    /// An expression that is not worth a mutant, or cannot have one, if it is a literal.
    Data(Expr),
    Condition(Expr),
    /// The pattern of a `matches!`, with any guard.
    Pattern(Pat),
    Statements(Vec<Stmt>),
}

/// `None` if the arguments are not Rust.
pub(in crate::mutate) fn parts(call: &Macro) -> Option<Vec<Part>> {
    match kind(&name_of(call)) {
        Kind::Diagnostic | Kind::Literal | Kind::Quotation => None,
        Kind::Matches => call.parse_body_with(matches).ok(),
        Kind::Select => call.parse_body_with(arms).ok(),
        Kind::Vec => {
            let is_semicolon =
                |it: TokenTree| matches!(it, TokenTree::Punct(it) if it.as_char() == ';');
            let is_filled = call.tokens.clone().into_iter().any(is_semicolon);
            let part = |(index, item): (usize, Expr)| match index {
                0 if is_filled => Part::Data(item),
                _ => Part::Value(item),
            };
            Some(
                expressions(call)?
                    .into_iter()
                    .enumerate()
                    .map(part)
                    .collect(),
            )
        }
        Kind::Format | Kind::Unknown => match expressions(call) {
            Some(arguments) => Some(arguments.into_iter().map(Part::Data).collect()),
            None => Some(vec![Part::Statements(
                call.parse_body_with(Block::parse_within).ok()?,
            )]),
        },
    }
}

/// The arguments, if they are a list or `VALUE; COUNT`. Of `NAME = VALUE`, only the value counts.
pub(in crate::mutate) fn expressions(call: &Macro) -> Option<Vec<Expr>> {
    let filling = |input: ParseStream<'_>| -> syn::Result<Vec<Expr>> {
        let (value, _, count) = (input.parse()?, input.parse::<Token![;]>()?, input.parse()?);
        Ok(vec![value, count])
    };
    let value = |argument: Expr| match argument {
        Expr::Assign(named) => *named.right,
        other => other,
    };
    match call
        .parse_body_with(|input: ParseStream<'_>| input.parse_terminated(Expr::parse, Token![,]))
    {
        Ok(list) => Some(list.into_iter().map(value).collect()),
        Err(_) if kind(&name_of(call)) == Kind::Vec => call.parse_body_with(filling).ok(),
        Err(_) => None,
    }
}

fn matches(input: ParseStream<'_>) -> syn::Result<Vec<Part>> {
    let (value, _) = (input.parse()?, input.parse::<Token![,]>()?);
    let mut pattern = Pat::parse_multi_with_leading_vert(input)?;
    if let Some(if_token) = input.parse()? {
        pattern = Pat::Guard(PatGuard {
            attrs: Vec::new(),
            pat: Box::new(pattern),
            if_token,
            guard: input.parse()?,
        });
    }
    input.parse::<Option<Token![,]>>()?;
    Ok(vec![Part::Value(value), Part::Pattern(pattern)])
}

/// The arms of a `select!`. Each library has its own words before the `=>`, which are passed over
/// unless they are `PATTERN = FUTURE`.
fn arms(input: ParseStream<'_>) -> syn::Result<Vec<Part>> {
    let mut parts = Vec::new();
    while !input.is_empty() {
        let attempt = input.fork();
        if let Ok(head) = future_and_condition(&attempt) {
            input.advance_to(&attempt);
            parts.extend(head);
        }
        if input.parse::<Option<Token![=>]>>()?.is_none() {
            input.parse::<TokenTree>()?;
        } else if input.peek(syn::token::Brace) {
            parts.push(Part::Statements(input.parse::<Block>()?.stmts));
        } else {
            parts.push(Part::Value(input.parse()?));
        }
    }
    Ok(parts)
}

fn future_and_condition(input: ParseStream<'_>) -> syn::Result<Vec<Part>> {
    Pat::parse_multi_with_leading_vert(input)?;
    input.parse::<Token![=]>()?;
    let mut parts = vec![Part::Value(input.parse()?)];
    if input.parse::<Option<Token![,]>>()?.is_some() {
        input.parse::<Token![if]>()?;
        parts.push(Part::Condition(input.parse()?));
    }
    Ok(parts)
}
