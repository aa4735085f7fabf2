//! Finds the variables that code uses or binds. Scopes are ignored.

use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{Block, Expr, ExprPath, Item, Macro, Pat, PatIdent};

use super::bodies::unparsed;
use super::tokens::{macro_arguments, stands_alone};

/// Starts the name of the hidden method that has the body of a `#[contract_trait]` method.
const HIDDEN_PREFIX: &str = "__mantic_";

/// A required method that `#[contract_trait]` adds to a trait and to its `impl`s. Where the attribute
/// is missing, the compiler's error shows this name.
pub(crate) const TRAIT_MARKER: &str = "__mantic_contract_trait_must_be_on_the_trait_and_each_impl";

pub(crate) fn hidden_name(method: &Ident) -> Ident {
    Ident::new(&format!("{HIDDEN_PREFIX}{}", method.unraw()), method.span())
}

pub(crate) fn is_hidden(method: &Ident) -> bool {
    method.to_string().starts_with(HIDDEN_PREFIX)
}

/// The name by which a message calls a function.
pub(crate) fn public_name(function: &Ident) -> String {
    let name = function.unraw().to_string();
    name.strip_prefix(HIDDEN_PREFIX).unwrap_or(&name).to_owned()
}

/// Each use of a variable that the expression binds nowhere.
pub(crate) fn free_in(expr: &Expr) -> Vec<Ident> {
    let mut names = Names::default();
    names.visit_expr(expr);
    let Names { mut used, bound } = names;
    used.retain(|name| !bound.iter().any(|binding| binding.ident == *name));
    used
}

pub(crate) fn bound_by(pattern: &Pat) -> Vec<PatIdent> {
    let mut names = Names::default();
    names.visit_pat(pattern);
    names.bound
}

pub(crate) fn used_in(block: &Block) -> Vec<Ident> {
    let mut names = Names::default();
    match unparsed(block) {
        Some(tokens) => names.add_words(tokens.clone()),
        None => names.visit_block(block),
    }
    names.used
}

pub(crate) fn is_bound_in(block: &Block, name: &Ident) -> bool {
    let mut names = Names::default();
    names.visit_block(block);
    names.bound.iter().any(|binding| binding.ident == *name)
}

/// The variable that the expression consists of, if it is no more than that.
pub(crate) fn as_variable(expr: &Expr) -> Option<&Ident> {
    match ungroup(expr) {
        Expr::Path(path) if path.qself.is_none() => path.path.get_ident(),
        _ => None,
    }
}

/// The expression without its parentheses, visible or not.
pub(crate) fn ungroup(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(paren) => ungroup(&paren.expr),
        Expr::Group(group) => ungroup(&group.expr),
        other => other,
    }
}

#[derive(Default)]
struct Names {
    used: Vec<Ident>,
    bound: Vec<PatIdent>,
}

impl Names {
    /// In a macro with a syntax of its own, any word may be a variable.
    fn add_words(&mut self, tokens: TokenStream) {
        let tokens = Vec::from_iter(tokens);
        for (index, token) in tokens.iter().enumerate() {
            match token {
                TokenTree::Ident(word) if stands_alone(&tokens, index) => {
                    self.used.push(word.clone());
                }
                TokenTree::Group(group) => self.add_words(group.stream()),
                _ => {}
            }
        }
    }
}

impl Visit<'_> for Names {
    fn visit_expr_path(&mut self, path: &ExprPath) {
        self.used.extend(path.path.get_ident().cloned());
    }

    fn visit_pat_ident(&mut self, binding: &PatIdent) {
        self.bound.push(binding.clone());
        visit::visit_pat_ident(self, binding);
    }

    fn visit_macro(&mut self, call: &Macro) {
        match macro_arguments(call) {
            Some(arguments) => arguments.iter().for_each(|expr| self.visit_expr(expr)),
            None => self.add_words(call.tokens.clone()),
        }
    }

    fn visit_item(&mut self, _nested: &Item) {}
}
