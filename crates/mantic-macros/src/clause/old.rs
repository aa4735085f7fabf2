//! Takes `old(..)` and `unchanged(..)` out of a condition. It works on tokens, so that it also
//! finds them in the arguments of any macro.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote_spanned};
use syn::{Error, Expr};

use super::implication;
use crate::syntax::names::ungroup;
use crate::syntax::text::source_text;
use crate::syntax::tokens::{generated_at, refill, stands_alone};

/// A value that is saved on entry.
pub(super) struct Old {
    /// The user's `old` or `unchanged`.
    pub(super) keyword: Ident,
    /// The variable that takes its place in the condition.
    pub(super) name: Ident,
    pub(super) expr: Expr,
    /// Such as `old(v.len())`.
    pub(super) text: String,
}

impl Old {
    /// Whether the spelling shows that the value borrows nothing.
    pub(super) fn is_owned(&self) -> bool {
        const COPYING: [&str; 4] = ["clone", "cloned", "copied", "len"];
        let Expr::MethodCall(call) = ungroup(&self.expr) else {
            return matches!(
                ungroup(&self.expr),
                Expr::Path(_) | Expr::Field(_) | Expr::Binary(_)
            );
        };
        let name = call.method.to_string();
        COPYING.contains(&name.as_str()) || name.starts_with("is_") || name.starts_with("to_")
    }
}

pub(super) struct Extractor<'a> {
    pub(super) olds: Vec<Old>,
    /// How many the whole clause has so far.
    pub(super) count: &'a mut usize,
}

impl Extractor<'_> {
    /// The tokens with a variable in place of each saved value.
    pub(super) fn extract(&mut self, tokens: TokenStream) -> syn::Result<TokenStream> {
        let tokens = Vec::from_iter(tokens);
        let mut rest = TokenStream::new();
        let mut index = 0;
        while let Some(token) = tokens.get(index) {
            if let Some((keyword, argument)) = call_at(&tokens, index) {
                rest.extend(self.replace(keyword, argument)?);
                index += 2;
                continue;
            }
            rest.extend([match token {
                TokenTree::Group(group) => refill(group, self.extract(group.stream())?),
                other => other.clone(),
            }]);
            index += 1;
        }
        Ok(rest)
    }

    fn replace(&mut self, keyword: &Ident, argument: &Group) -> syn::Result<TokenStream> {
        if let Some(inner) = first_call(argument.stream()) {
            let message = format!("remove this `{inner}`: all of `{keyword}(..)` is read on entry");
            return Err(Error::new(inner.span(), message));
        }
        let Ok(expr) = implication::lower(argument.stream()) else {
            let message = format!("`{keyword}` takes one expression, as in `{keyword}(self.len)`");
            return Err(Error::new(argument.span(), message));
        };

        let span = generated_at(keyword.span());
        let name = format_ident!("old_value_{}", *self.count, span = span);
        *self.count += 1;
        let (saved, replacement) = if keyword == "old" {
            (expr, name.to_token_stream())
        } else {
            let clone = syn::parse2(quote_spanned!(span=> (#expr).clone()))?;
            (clone, quote_spanned!(span=> ((#expr) == #name)))
        };
        let text = source_text(implication::unmark(argument.stream()));
        self.olds.push(Old {
            keyword: keyword.clone(),
            name,
            expr: saved,
            text: format!("old({text})"),
        });
        Ok(replacement)
    }
}

/// The call of `old` or `unchanged` at `index`. A method or a path of that name is the user's own.
fn call_at(tokens: &[TokenTree], index: usize) -> Option<(&Ident, &Group)> {
    let [TokenTree::Ident(word), TokenTree::Group(argument), ..] = &tokens[index..] else {
        return None;
    };
    let is_call = (word == "old" || word == "unchanged")
        && argument.delimiter() == Delimiter::Parenthesis
        && stands_alone(tokens, index);
    is_call.then_some((word, argument))
}

fn first_call(tokens: TokenStream) -> Option<Ident> {
    let tokens = Vec::from_iter(tokens);
    (0..tokens.len()).find_map(|index| match &tokens[index] {
        TokenTree::Group(group) => first_call(group.stream()),
        _ => call_at(&tokens, index).map(|(keyword, _)| keyword.clone()),
    })
}
