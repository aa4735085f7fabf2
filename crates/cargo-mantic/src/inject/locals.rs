//! Which variables of a function are worth observing, and where.

use std::ops::Range;

use syn::visit::{self, Visit};
use syn::{Block, Expr, FnArg, Pat, Stmt};

use super::items::Function;
use crate::syntax::{SourceText, has_word};

#[derive(Debug)]
pub(super) struct WatchedLocal {
    pub name: String,
    /// The statement beside which the variable is observed.
    pub statement: Range<usize>,
    pub is_before: bool,
    /// The code that has just computed the variable's value. An assertion on that value would only
    /// repeat this code.
    pub computed_by: Range<usize>,
}

#[derive(Clone)]
struct Binding {
    name: String,
    is_mutable: bool,
    declaration: Range<usize>,
}

/// Each variable at the end of its block, and each mutable one after a loop or a branch that
/// mentions it. `state` is what the function can change through its arguments, such as `self.len`.
pub(super) fn worth_watching(
    source: &SourceText<'_>,
    function: &Function,
    state: Vec<String>,
) -> Vec<WatchedLocal> {
    let changing = |name: String| Binding {
        name,
        is_mutable: true,
        declaration: 0..0,
    };
    let mut in_scope: Vec<Binding> = state.into_iter().map(changing).collect();
    for input in &function.signature.inputs {
        if let FnArg::Typed(typed) = input {
            in_scope.extend(bindings(&typed.pat, 0..0));
        }
    }
    in_scope.retain(|binding| binding.is_mutable);
    let found = Vec::new();
    let mut finder = LocalFinder {
        source,
        in_scope,
        found,
    };
    finder.visit_block(&function.body);
    finder.found
}

/// The variables at the top of a test, as (the name, its declaration, a statement to look after):
/// its declaration if it cannot change, and otherwise the last two statements that mention it.
pub(super) fn in_test(
    source: &SourceText<'_>,
    body: &Block,
) -> Vec<(String, Range<usize>, Range<usize>)> {
    let mut found = Vec::new();
    for (index, statement) in body.stmts.iter().enumerate() {
        let Stmt::Local(local) = statement else {
            continue;
        };
        for binding in bindings(&local.pat, source.whole_range(statement)) {
            let (name, declaration) = (&binding.name, &binding.declaration);
            let uses: Vec<Range<usize>> = body.stmts[index + 1..]
                .iter()
                .take_while(|later| !declares(later, name))
                .filter(|later| !matches!(later, Stmt::Item(_)))
                .map(|later| source.whole_range(later))
                .filter(|range| binding.is_mutable && mentions(source, range, name))
                .collect();
            // The very last use may move the variable away.
            for after in uses.iter().rev().chain([declaration]).take(2) {
                found.push((name.clone(), declaration.clone(), after.clone()));
            }
        }
    }
    found
}

struct LocalFinder<'a> {
    source: &'a SourceText<'a>,
    in_scope: Vec<Binding>,
    found: Vec<WatchedLocal>,
}

impl LocalFinder<'_> {
    /// Observes the visible variables that `wanted` accepts, given each one's index in the scope.
    fn observe(
        &mut self,
        statement: &Stmt,
        is_before: bool,
        wanted: impl Fn(usize, &Binding) -> bool,
    ) {
        let range = self.source.whole_range(statement);
        // Of several blocks with a `cfg`, any may be the one that gives its value to the code round it.
        if self.source.text[range.clone()].starts_with("#[cfg") {
            return;
        }
        for (index, binding) in self.in_scope.iter().enumerate() {
            let is_shadowed = self.in_scope[index + 1..]
                .iter()
                .any(|later| later.name == binding.name);
            let is_listed = |local: &WatchedLocal| {
                local.name == binding.name
                    && local.statement == range
                    && local.is_before == is_before
            };
            if is_shadowed || !wanted(index, binding) || self.found.iter().any(is_listed) {
                continue;
            }
            let is_just_set = !is_before
                && !is_compound(statement)
                && self.source.text[range.clone()].starts_with(&binding.name);
            self.found.push(WatchedLocal {
                name: binding.name.clone(),
                statement: range.clone(),
                is_before,
                computed_by: match binding.is_mutable {
                    true if is_just_set => range.clone(),
                    true if range != binding.declaration => 0..0,
                    _ => binding.declaration.clone(),
                },
            });
        }
    }
}

impl<'ast> Visit<'ast> for LocalFinder<'_> {
    fn visit_item(&mut self, _: &'ast syn::Item) {}

    fn visit_block(&mut self, block: &'ast Block) {
        let (source, outer) = (self.source, self.in_scope.len());
        for (index, statement) in block.stmts.iter().enumerate() {
            let (range, is_last) = (
                source.whole_range(statement),
                index + 1 == block.stmts.len(),
            );
            let gives_a_value = is_last && !falls_through(statement);
            if gives_a_value {
                self.observe(statement, true, |index, binding| {
                    index >= outer || binding.is_mutable
                });
            }
            visit::visit_stmt(self, statement);
            if let Stmt::Local(local) = statement {
                // The branches of an `if` or `match` are more than the value's own expression.
                let is_plain = local.init.as_ref().is_some_and(|init| {
                    !matches!(
                        *init.expr,
                        Expr::If(_) | Expr::Match(_) | Expr::Block(_) | Expr::Loop(_)
                    )
                });
                self.in_scope.extend(bindings(
                    &local.pat,
                    if is_plain { range.clone() } else { 0..0 },
                ));
            }
            if !gives_a_value && (is_last || is_compound(statement)) {
                let may_have_changed = |binding: &Binding| {
                    binding.is_mutable && mentions(source, &range, &binding.name)
                };
                self.observe(statement, false, |index, binding| {
                    is_last && index >= outer || may_have_changed(binding)
                });
            }
        }
        self.in_scope.truncate(outer);
    }
}

fn declares(statement: &Stmt, name: &str) -> bool {
    let Stmt::Local(local) = statement else {
        return false;
    };
    let declared = bindings(&local.pat, 0..0);
    declared.iter().any(|binding| binding.name == name)
}

/// Whether code that is put after `statement`, the last of its block, would run.
fn falls_through(statement: &Stmt) -> bool {
    match statement {
        Stmt::Expr(Expr::Return(_) | Expr::Break(_) | Expr::Continue(_), _) => false,
        Stmt::Expr(Expr::ForLoop(_) | Expr::While(_), _)
        | Stmt::Expr(_, Some(_))
        | Stmt::Local(_) => true,
        Stmt::Expr(Expr::If(choice), None) => choice.else_branch.is_none(),
        _ => false,
    }
}

fn is_compound(statement: &Stmt) -> bool {
    matches!(
        statement,
        Stmt::Expr(
            Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_) | Expr::If(_) | Expr::Match(_),
            _
        )
    )
}

/// Whether the code at `range` has `name`, or the last field of it, as a word.
fn mentions(source: &SourceText<'_>, range: &Range<usize>, name: &str) -> bool {
    let last = name.rsplit('.').next().unwrap_or(name);
    has_word(&source.text[range.clone()], last)
}

fn bindings(pattern: &Pat, declaration: Range<usize>) -> Vec<Binding> {
    match pattern {
        Pat::Ident(name) if !name.ident.to_string().starts_with('_') => {
            vec![Binding {
                name: name.ident.to_string(),
                is_mutable: name.mutability.is_some(),
                declaration,
            }]
        }
        Pat::Type(typed) => bindings(&typed.pat, declaration),
        Pat::Tuple(tuple) => tuple
            .elems
            .iter()
            .flat_map(|part| bindings(part, declaration.clone()))
            .collect(),
        _ => Vec::new(),
    }
}
