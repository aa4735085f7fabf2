//! One condition, lowered to plain Rust and validated.

use proc_macro2::Span;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Error, Expr, ExprClosure, Item, Macro};

use super::implication;
use super::old::{Extractor, Old};
use crate::syntax::names::{bound_by, free_in};
use crate::syntax::text::source_text;
use crate::syntax::tokens::macro_arguments;

pub(super) struct Condition {
    /// The condition without `->`, and with a variable in place of each `old(..)`.
    pub(super) expr: Expr,
    pub(super) olds: Vec<Old>,
    /// As the user wrote it.
    pub(super) text: String,
    pub(super) span: Span,
}

impl Condition {
    /// `old_count` numbers the `old(..)` values across a clause.
    pub(super) fn new(marked: &Expr, old_count: &mut usize) -> syn::Result<Condition> {
        let mut extractor = Extractor {
            olds: Vec::new(),
            count: old_count,
        };
        let condition = Condition {
            expr: implication::lower(extractor.extract(marked.to_token_stream())?)?,
            olds: extractor.olds,
            text: source_text(implication::unmark(marked.to_token_stream())),
            span: marked.span(),
        };

        let mut validator = Validator {
            olds: &condition.olds,
            is_in_closure: false,
            error: None,
        };
        validator.visit_expr(&condition.expr);
        for old in &condition.olds {
            validator.visit_expr(&old.expr);
        }
        validator.error.map_or(Ok(condition), Err)
    }
}

/// Finds what would compile, or half compile, into something that the user did not mean.
struct Validator<'a> {
    olds: &'a [Old],
    is_in_closure: bool,
    error: Option<Error>,
}

impl Validator<'_> {
    fn reject(&mut self, span: Span, message: &str) {
        self.error.get_or_insert_with(|| Error::new(span, message));
    }

    fn reject_parameters_in_olds(&mut self, closure: &ExprClosure) {
        let used = free_in(&closure.body);
        let parameters = Vec::from_iter(closure.inputs.iter().flat_map(bound_by));
        let olds = self.olds.iter().filter(|old| used.contains(&old.name));
        for name in olds.flat_map(|old| free_in(&old.expr)) {
            if parameters.iter().any(|parameter| parameter.ident == name) {
                let message = format!(
                    "`old(..)` is evaluated once, on entry, where `{name}` does not exist; \
                     save the whole collection, as in `old(v.to_vec())[{name}]`"
                );
                self.reject(name.span(), &message);
            }
        }
    }
}

impl Visit<'_> for Validator<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Try(exit) if !self.is_in_closure => self.reject(
                exit.question_token.span,
                "`?` would leave the function from inside its check; \
                 write `is_some_and(..)` or `is_ok_and(..)`",
            ),
            Expr::Return(exit) if !self.is_in_closure => self.reject(
                exit.return_token.span,
                "`return` would leave the function from inside its check; \
                 write the condition's value instead",
            ),
            Expr::Await(wait) if !self.is_in_closure => self.reject(
                wait.await_token.span,
                "a condition cannot wait; check the awaited value with `assert!` in the body",
            ),
            Expr::Closure(_) | Expr::Async(_) => {
                let was_in_closure = std::mem::replace(&mut self.is_in_closure, true);
                visit::visit_expr(self, expr);
                self.is_in_closure = was_in_closure;
            }
            _ => visit::visit_expr(self, expr),
        }
    }

    fn visit_expr_closure(&mut self, closure: &ExprClosure) {
        self.reject_parameters_in_olds(closure);
        visit::visit_expr_closure(self, closure);
    }

    fn visit_macro(&mut self, call: &Macro) {
        for argument in macro_arguments(call).iter().flatten() {
            self.visit_expr(argument);
        }
    }

    fn visit_item(&mut self, _nested: &Item) {}
}
