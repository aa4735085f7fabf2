//! Which lines count as logic, so that a report can name those that have no mutant.

use proc_macro2::{Span, TokenStream, TokenTree};
use syn::spanned::Spanned;
use syn::{Expr, Lit, UnOp};

use super::roles::Role;
use super::{analysis, literals};

/// The token that makes `expr` logic: an operator, a called name, a literal or a jump.
pub(super) fn token_of(expr: &Expr, role: &Role) -> Option<Span> {
    Some(match expr {
        Expr::Lit(_) if *role == Role::Data => return None,
        Expr::Lit(literal) => match &literal.lit {
            Lit::Str(text) if literals::is_message(&text.value()) => return None,
            other => other.span(),
        },
        Expr::Binary(both) => both.op.span(),
        Expr::Unary(unary) if !matches!(unary.op, UnOp::Deref(_)) => unary.op.span(),
        Expr::Assign(assign) => assign.eq_token.span,
        // A replaced body shows whether a function hands on its work.
        Expr::Call(_) | Expr::MethodCall(_) if *role == Role::Body => return None,
        Expr::Call(call) if analysis::called_name(&call.func).is_some_and(|it| it == "new") => {
            return None;
        }
        Expr::Call(call) if !analysis::is_capitalised(&call.func) => call.paren_token.span.open(),
        Expr::MethodCall(call) => call.method.span(),
        Expr::Index(index) => index.bracket_token.span.open(),
        Expr::Range(range) => range.limits.span(),
        Expr::Break(leave) => leave.break_token.span,
        Expr::Continue(leave) => leave.continue_token.span,
        _ => return None,
    })
}

/// The same for code that cannot be parsed, by a guess: the operators and the dots of calls.
pub(super) fn tokens_in(stream: TokenStream) -> Vec<Span> {
    let mut found = Vec::new();
    let mut pending = vec![stream];
    while let Some(stream) = pending.pop() {
        let tokens: Vec<TokenTree> = stream.into_iter().collect();
        for (index, token) in tokens.iter().enumerate() {
            match (&tokens[..index], token, &tokens[index + 1..]) {
                ([.., TokenTree::Punct(hash)], TokenTree::Group(_), _) if hash.as_char() == '#' => {
                }
                (_, TokenTree::Group(group), _) => pending.push(group.stream()),
                (_, TokenTree::Punct(_), [TokenTree::Punct(arrow), ..])
                    if arrow.as_char() == '>' => {}
                ([.., _], TokenTree::Punct(it), [_, ..]) if "+-/%^|.=".contains(it.as_char()) => {
                    found.push(it.span());
                }
                _ => {}
            }
        }
    }
    found
}
