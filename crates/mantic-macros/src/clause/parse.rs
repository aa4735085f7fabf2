//! Splits an attribute's arguments into conditions, a description and options.

use proc_macro2::{Ident, TokenStream};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Error, Expr, ExprAssign, ExprLit, Lit, Token};

use super::implication;
use crate::syntax::names::{as_variable, ungroup};

#[derive(Default)]
pub(super) struct Arguments {
    /// Each `->` in them is still marked.
    pub(super) conditions: Vec<Expr>,
    pub(super) description: Option<String>,
    pub(super) is_always_on: bool,
}

impl Arguments {
    pub(super) fn parse(attribute: &Ident, tokens: TokenStream) -> syn::Result<Arguments> {
        // Only a parser can tell the commas between conditions from those in `HashMap::<K, V>`.
        let parser = Punctuated::<Expr, Token![,]>::parse_terminated;
        let mut arguments = Arguments::default();
        for expr in parser.parse2(implication::mark(tokens)?)? {
            arguments.add(expr)?;
        }
        if arguments.conditions.is_empty() {
            let message = format!("expected a condition, as in `#[{attribute}(len > 0)]`");
            return Err(Error::new(attribute.span(), message));
        }
        Ok(arguments)
    }

    fn add(&mut self, expr: Expr) -> syn::Result<()> {
        if let Expr::Assign(assignment) = &expr
            && !implication::is_marked(assignment)
        {
            return self.set_option(assignment);
        }
        if self.description.is_some() {
            let message = "the description must come last, and there can be only one; \
                           move this before it, or into an attribute of its own";
            return Err(Error::new_spanned(expr, message));
        }
        if let Some(Lit::Str(description)) = as_literal(&expr) {
            // The first line of a message must hold the whole claim.
            let description = description.value();
            let lines = Vec::from_iter(description.lines().map(str::trim));
            self.description = Some(lines.join(" "));
        } else {
            self.conditions.push(expr);
        }
        Ok(())
    }

    fn set_option(&mut self, assignment: &ExprAssign) -> syn::Result<()> {
        if as_variable(&assignment.left).is_none_or(|name| name != "always") {
            let message = "write `==` to compare; the only option is `always = true`";
            return Err(Error::new_spanned(assignment, message));
        }
        let Some(Lit::Bool(value)) = as_literal(&assignment.right) else {
            let message = "write `always = true` or `always = false`";
            return Err(Error::new_spanned(&assignment.right, message));
        };
        // A wrapper puts `always = true` first, and nothing may take that back.
        self.is_always_on |= value.value;
        Ok(())
    }
}

fn as_literal(expr: &Expr) -> Option<&Lit> {
    match ungroup(expr) {
        Expr::Lit(ExprLit { lit, .. }) => Some(lit),
        _ => None,
    }
}
