//! The checks of a test, and the statements that each needs. No I/O.

use std::collections::BTreeSet;

use quote::ToTokens;
use syn::Stmt;
use syn::visit::Visit;

use super::finder::RUNS_A_PROGRAM;
use crate::syntax::{SourceText, words};

pub(super) fn code_of<'a>(statement: &Stmt, source: &SourceText<'a>) -> &'a str {
    &source.text[source.whole_range(statement)]
}

/// An assertion, or a call of a function that has no result to be of use otherwise.
pub(super) fn is_check(statements: &[Stmt], at: usize, source: &SourceText<'_>) -> bool {
    let text = code_of(&statements[at], source);
    match &statements[at] {
        Stmt::Local(_) | Stmt::Item(_) => false,
        Stmt::Expr(syn::Expr::Call(_), _) if !text.contains("&mut") => true,
        _ => text.contains("assert") || at + 1 == statements.len(),
    }
}

/// The name of the function or method whose result `statement` drops.
pub(super) fn callee_of(statement: &Stmt) -> Option<String> {
    match statement {
        Stmt::Expr(syn::Expr::MethodCall(call), _) => Some(call.method.to_string()),
        Stmt::Expr(syn::Expr::Call(call), _) if let syn::Expr::Path(function) = &*call.func => {
            Some(function.path.segments.last()?.ident.to_string())
        }
        _ => None,
    }
}

/// The check at `at`, after the statements that make or change what it names.
pub(super) fn needed_by<'s>(
    statements: &'s [Stmt],
    at: usize,
    source: &SourceText<'_>,
) -> Vec<&'s Stmt> {
    let names_in = |tokens: &dyn ToTokens| {
        // The name of a method is not that of a variable.
        let code = tokens.to_token_stream().to_string();
        let parts = code.split(" . ").enumerate();
        let names = parts.flat_map(|(at, part)| words(part).skip(usize::from(at > 0)));
        BTreeSet::from_iter(names.map(str::to_owned))
    };
    let bound_by = |statement: &Stmt| match statement {
        Stmt::Local(local) => Bindings::of(&local.pat),
        _ => BTreeSet::new(),
    };
    let variables: BTreeSet<String> = statements[..at].iter().flat_map(bound_by).collect();
    let (mut needed, mut kept) = (names_in(&statements[at]), vec![&statements[at]]);
    for (position, statement) in statements[..at].iter().enumerate().rev() {
        let is_needed = match statement {
            Stmt::Local(_) => !bound_by(statement).is_disjoint(&needed),
            Stmt::Item(syn::Item::Fn(function)) => needed.contains(&function.sig.ident.to_string()),
            Stmt::Item(item) => {
                names_in(item)
                    .iter()
                    .any(|it| needed.contains(it) && !["use", "std", "const"].contains(&&**it))
                    || code_of(statement, source).contains('*')
            }
            _ => {
                let code = code_of(statement, source);
                // A later check may look at the files that a program has changed.
                let runs_a_program = RUNS_A_PROGRAM
                    .iter()
                    .any(|it| code.contains(&format!(".{it}()")));
                (runs_a_program || !is_check(statements, position, source))
                    && names_in(statement)
                        .iter()
                        .any(|it| needed.contains(it) && variables.contains(it))
            }
        };
        if is_needed {
            needed = &needed - &bound_by(statement);
            match statement {
                Stmt::Local(local) => {
                    needed.extend(local.init.iter().flat_map(|it| names_in(&it.expr)))
                }
                _ => needed.extend(names_in(statement)),
            }
            kept.insert(0, statement);
        }
    }
    kept
}

#[derive(Default)]
struct Bindings(BTreeSet<String>);

impl Bindings {
    fn of(pattern: &syn::Pat) -> BTreeSet<String> {
        let mut bindings = Bindings::default();
        bindings.visit_pat(pattern);
        bindings.0
    }
}

impl Visit<'_> for Bindings {
    fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
        self.0.insert(binding.ident.to_string());
    }
}
