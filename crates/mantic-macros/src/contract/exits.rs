//! Turns the exits of a body into `break`s, for a function whose body cannot be a closure.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Item, Lifetime, Macro, parse_quote_spanned};

use crate::syntax::bodies::unparsed;
use crate::syntax::tokens::{any_token, generated_at, is_punct, local, macro_arguments};

/// The standard macros that never return from the function, and ours.
const HARMLESS_MACROS: [&str; 26] = [
    "assert",
    "assert_eq",
    "assert_ne",
    "cfg",
    "concat",
    "dbg",
    "debug_assert",
    "debug_assert_eq",
    "debug_assert_ne",
    "eprint",
    "eprintln",
    "format",
    "format_args",
    "line",
    "matches",
    "panic",
    "print",
    "println",
    "probe",
    "stringify",
    "todo",
    "unimplemented",
    "unreachable",
    "vec",
    "write",
    "writeln",
];

/// Makes each `return` and `?` break to `label`. Gives the first macro that may hide another exit.
pub(super) fn redirect(body: &mut Block, label: &Lifetime, output: &Ident) -> Option<Span> {
    if let Some(tokens) = unparsed(body) {
        return Some(tokens.span());
    }
    let mut redirect = Redirect {
        label,
        output,
        opaque_macro: None,
    };
    redirect.visit_block_mut(body);
    redirect.opaque_macro
}

/// Whether the body has a macro that may return from it.
pub(super) fn may_hide_exit(body: &Block) -> bool {
    let label = Lifetime::new("'unused", Span::call_site());
    redirect(&mut body.clone(), &label, &local("unused")).is_some()
}

struct Redirect<'a> {
    label: &'a Lifetime,
    output: &'a Ident,
    opaque_macro: Option<Span>,
}

impl VisitMut for Redirect<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if matches!(expr, Expr::Closure(_) | Expr::Async(_) | Expr::Const(_)) {
            return;
        }
        visit_mut::visit_expr_mut(self, expr);

        let Redirect { label, output, .. } = *self;
        match expr {
            Expr::Return(exit) => {
                let span = generated_at(exit.return_token.span);
                let attributes = &exit.attrs;
                let value = exit.expr.iter();
                *expr = parse_quote_spanned!(span=> #(#attributes)* break #label #((#value))*);
            }
            Expr::Try(exit) => {
                let span = generated_at(exit.question_token.span);
                let (operand, value) = (&exit.expr, local("value"));
                // The `?` in the closure converts the error, as the original would have.
                *expr = parse_quote_spanned! {span=>
                    (match ::mantic::__private::Branch::branch(#operand) {
                        ::core::ops::ControlFlow::Continue(#value) => #value,
                        ::core::ops::ControlFlow::Break(#value) => {
                            break #label #output.call(|| match #value? {})
                        }
                    })
                };
            }
            _ => {}
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        let name = call.path.segments.last().map(|segment| &segment.ident);
        let is_harmless = name.is_some_and(|name| HARMLESS_MACROS.iter().any(|each| name == each));
        let is_exit =
            |token: &TokenTree| token.to_string() == "return" || is_punct(Some(token), '?');
        if is_harmless && !any_token(call.tokens.clone(), &is_exit) && !has_macro(&call.tokens) {
            return;
        }
        // Another macro may put its arguments into a closure, where a `break` would not compile.
        if is_harmless && let Some(mut arguments) = macro_arguments(call) {
            for argument in &mut arguments {
                self.visit_expr_mut(argument);
            }
            call.tokens = arguments.into_token_stream();
        } else {
            self.opaque_macro.get_or_insert(call.path.span());
        }
    }

    fn visit_item_mut(&mut self, _nested: &mut Item) {}
}

/// A `!` that only negates counts too.
fn has_macro(tokens: &TokenStream) -> bool {
    any_token(tokens.clone(), &|token| is_punct(Some(token), '!'))
}
