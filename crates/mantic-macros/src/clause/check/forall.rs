//! Opens a `forall`, so that a failure can show the element at which it turned false.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, ExprCall, Pat, ReturnType, parse_quote};

use super::CheckExpander;
use crate::clause::context::Access;
use crate::clause::shown_values::shown;
use crate::syntax::names::{bound_by, ungroup};
use crate::syntax::tokens::local;

impl CheckExpander<'_> {
    /// Calls the user's `forall` with a predicate that reports the element at which it fails.
    pub(super) fn forall(&self, call: &ExprCall) -> Option<TokenStream> {
        let (items, pattern, body) = forall_parts(call)?;
        let depth = self.elements.len();
        let element = local("element");
        let kept = local(&format!("element_{depth}"));
        let count = local(&format!("count_{depth}"));

        let mut inner = self.clone();
        for binding in bound_by(&pattern) {
            inner
                .variables
                .retain(|variable| binding.ident != variable.name);
            inner.places.retain(|place| binding.ident != place.root);
        }
        inner.places.retain(|place| place.access == Access::Shared);
        let value = shown(&kept);
        let line = quote!(::mantic::__private::Line::Element(#count - 1, #value));
        inner.elements.push(line);

        let (function, body) = (&call.func, inner.expression(&body));
        // The predicate may `return false` past its own report.
        let failure = self.failure(None, &[]);
        let holds = local("holds");
        Some(quote!(({
            let mut #count = 0_usize;
            let #holds = #function(#items, |#element| {
                #count += 1;
                let #kept = ::mantic::__private::Keep(&#element).cloned();
                let #pattern = #element;
                #body
            });
            #holds || #failure
        })))
    }
}

/// The items, the predicate's parameter and its body, if this is a `forall` that can be opened.
fn forall_parts(call: &ExprCall) -> Option<(&Expr, Pat, Expr)> {
    let Expr::Path(function) = &*call.func else {
        return None;
    };
    if function.path.segments.last()?.ident != "forall" || call.args.len() != 2 {
        return None;
    }
    let items = &call.args[0];
    match ungroup(&call.args[1]) {
        Expr::Closure(closure) if closure.inputs.len() == 1 => {
            let body = match (&closure.output, &*closure.body) {
                (ReturnType::Default, Expr::Block(block))
                    if let [syn::Stmt::Expr(only, None)] = &block.block.stmts[..] =>
                {
                    only
                }
                (_, body) => body,
            };
            Some((items, closure.inputs[0].clone(), body.clone()))
        }
        Expr::Path(predicate) => {
            let item = local("item");
            Some((items, parse_quote!(#item), parse_quote!(#predicate(#item))))
        }
        _ => None,
    }
}
