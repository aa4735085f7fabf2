//! The parts of a function that cannot change its results: hints of capacity, logging, the variables
//! that feed only those, and branches that a `cfg!` rules out.

use std::ops::Range;

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{BinOp, Block, Expr, Item, Macro, Pat, Stmt, UnOp};

use super::scope::FileContext;
use super::{analysis, binary, macros};
use crate::model::Equivalence;
use crate::syntax::{contains, has_word};

const CAPACITY_METHODS: &str = "reserve reserve_exact shrink_to shrink_to_fit";

/// The methods of the standard library that change nothing.
const PURE_METHODS: &str = "abs as_millis as_micros as_nanos as_ref as_secs as_secs_f32 as_secs_f64 \
    as_str checked_add checked_mul checked_sub clone contains display div_ceil elapsed is_empty is_err \
    is_none is_ok is_some iter len map max min next_power_of_two saturating_add saturating_mul \
    saturating_sub size_hint sum to_owned to_string unwrap_or";

type Region = (Range<usize>, Equivalence);

struct Search<'a> {
    file: &'a FileContext<'a>,
    /// False in a function whose own job is capacity, or whose unsafe code may rely on it.
    has_hints: bool,
    regions: Vec<Region>,
    /// The statements that do nothing but give a variable a value, as (its name, their bytes, whether
    /// they declare it).
    assignments: Vec<(String, Range<usize>, bool)>,
}

/// `name` is that of the function.
pub(super) fn regions(name: &str, statements: &[Stmt], file: &FileContext<'_>) -> Vec<Region> {
    let (Some(first), Some(last)) = (statements.first(), statements.last()) else {
        return Vec::new();
    };
    let body = file.source.whole_range(first).start..file.source.whole_range(last).end;
    let is_about_capacity = ["reserve", "capacity", "shrink", "grow"];
    let mut search = Search {
        file,
        has_hints: !is_about_capacity.iter().any(|word| name.contains(word))
            && !has_word(&file.source.text[body.clone()], "unsafe"),
        regions: Vec::new(),
        assignments: Vec::new(),
    };
    if search.only_logs(statements) {
        return vec![(body, Equivalence::Logging)];
    }
    statements.iter().for_each(|it| search.visit_stmt(it));
    if !search.regions.is_empty() {
        let mut tokens = TokenStream::new();
        statements.iter().for_each(|it| it.to_tokens(&mut tokens));
        search.add_variables(&tokens);
    }
    search.regions
}

/// The value of a condition, if `cfg!` alone decides it.
pub(super) fn configured_value(condition: &Expr, file: &FileContext<'_>) -> Option<bool> {
    match analysis::without_parentheses(condition) {
        Expr::Macro(call) => macros::value_of_cfg(&call.mac, file.cfg),
        Expr::Unary(not) if matches!(not.op, UnOp::Not(_)) => {
            configured_value(&not.expr, file).map(|value| !value)
        }
        Expr::Binary(both) if matches!(both.op, BinOp::And(_) | BinOp::Or(_)) => {
            let deciding = matches!(both.op, BinOp::Or(_));
            match [&both.left, &both.right].map(|side| configured_value(side, file)) {
                [Some(left), _] if left == deciding => Some(deciding),
                [Some(_), right] => right,
                [None, right] => right.filter(|&it| it == deciding && is_pure(&both.left)),
            }
        }
        _ => None,
    }
}

impl Search<'_> {
    fn add(&mut self, node: &dyn ToTokens, equivalence: Equivalence) {
        self.regions
            .push((self.file.source.whole_range(node), equivalence));
    }

    /// Adds the assignments to each variable that is read only in the regions so far. The last
    /// variable comes first, since it may be all that reads an earlier one.
    fn add_variables(&mut self, body: &TokenStream) {
        for (name, ..) in self
            .assignments
            .iter()
            .rev()
            .filter(|(.., declares)| *declares)
        {
            let own = self.assignments.iter().filter(|(other, ..)| other == name);
            let own: Vec<&Range<usize>> = own.map(|(_, range, _)| range).collect();
            let mut reads = Vec::new();
            self.find_mentions(body.clone(), name, &mut reads);
            reads.retain(|read| !own.iter().any(|range| contains(range, read)));
            let reason_for = |read: &Range<usize>| {
                let found = self.regions.iter().find(|(it, _)| contains(it, read));
                found.map(|(_, equivalence)| *equivalence)
            };
            let reasons: Option<Vec<Equivalence>> = reads.iter().map(reason_for).collect();
            if let Some(&[reason, ..]) = reasons.as_deref()
                && reason != Equivalence::Configuration
            {
                self.regions
                    .extend(own.into_iter().map(|it| (it.clone(), reason)));
            }
        }
    }

    /// A format string can mention a variable too.
    fn find_mentions(&self, tokens: TokenStream, name: &str, found: &mut Vec<Range<usize>>) {
        for token in tokens {
            match &token {
                TokenTree::Group(group) => self.find_mentions(group.stream(), name, found),
                TokenTree::Punct(_) => {}
                _ if has_word(&token.to_string(), name) => {
                    found.push(self.file.source.span(token.span()));
                }
                _ => {}
            }
        }
    }

    /// Whether `statements` log, and do nothing else.
    fn only_logs(&self, statements: &[Stmt]) -> bool {
        let logs = |statement: &Stmt| match statement {
            Stmt::Macro(call) => self.is_logging(&call.mac),
            Stmt::Expr(expr, _) => self.is_logging_expr(expr),
            Stmt::Local(_) | Stmt::Item(_) => false,
        };
        let only_computes = |statement: &Stmt| declared_variable(statement).is_some();
        statements.iter().any(logs) && statements.iter().all(|it| logs(it) || only_computes(it))
    }

    fn is_logging_expr(&self, expr: &Expr) -> bool {
        let logs_or_is_empty = |expr: &Expr| match expr {
            Expr::Tuple(unit) => unit.elems.is_empty(),
            Expr::Block(inner) if inner.block.stmts.is_empty() => true,
            _ => self.is_logging_expr(expr),
        };
        match expr {
            Expr::Macro(call) => self.is_logging(&call.mac),
            Expr::Block(inner) => self.only_logs(&inner.block.stmts),
            Expr::If(choice) => {
                is_pure(&choice.cond)
                    && self.only_logs(&choice.then_branch.stmts)
                    && (choice.else_branch.iter()).all(|(_, it)| logs_or_is_empty(it))
            }
            Expr::ForLoop(repeat) => is_pure(&repeat.expr) && self.only_logs(&repeat.body.stmts),
            Expr::Match(choice) => {
                let arms = || choice.arms.iter();
                is_pure(&choice.expr)
                    && arms().any(|arm| self.is_logging_expr(&arm.body))
                    && arms()
                        .all(|arm| logs_or_is_empty(&arm.body) && !matches!(arm.pat, Pat::Guard(_)))
            }
            _ => false,
        }
    }

    fn is_logging(&self, call: &Macro) -> bool {
        macros::only_logs(call, self.file.source.text)
    }

    /// Whether `statement` only reserves or frees room in a collection.
    fn is_hint(&self, statement: &Stmt) -> bool {
        let Stmt::Expr(Expr::MethodCall(call), _) = statement else {
            return false;
        };
        // A collection may rely on its own `reserve`.
        let is_own = matches!(&*call.receiver, Expr::Path(path) if path.path.is_ident("self"));
        self.has_hints
            && !is_own
            && has_word(CAPACITY_METHODS, &call.method.to_string())
            && is_pure(&call.receiver)
            && call.args.iter().all(is_pure)
    }
}

impl Visit<'_> for Search<'_> {
    fn visit_item(&mut self, _: &Item) {}

    fn visit_block(&mut self, block: &Block) {
        if self.only_logs(&block.stmts) {
            return self.add(block, Equivalence::Logging);
        }
        visit::visit_block(self, block);
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        if self.only_logs(std::slice::from_ref(statement)) {
            return self.add(statement, Equivalence::Logging);
        }
        if self.is_hint(statement) {
            return self.add(statement, Equivalence::Capacity);
        }
        let declared = declared_variable(statement).map(|name| (name, true));
        let assigned = || assigned_variable(statement).map(|name| (name, false));
        if let Some((name, declares)) = declared.or_else(assigned) {
            let range = self.file.source.whole_range(statement);
            self.assignments.push((name, range, declares));
        }
        visit::visit_stmt(self, statement);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Macro(call) if self.is_logging(&call.mac) => self.add(expr, Equivalence::Logging),
            Expr::Call(call)
                if self.has_hints
                    && analysis::called_name(&call.func)
                        .is_some_and(|it| it.starts_with("with_capacity"))
                    && let Some(capacity) = call.args.first().filter(|it| is_pure(it)) =>
            {
                self.add(capacity, Equivalence::Capacity);
            }
            Expr::If(choice) => match (
                configured_value(&choice.cond, self.file),
                &choice.else_branch,
            ) {
                (Some(false), _) => self.add(&choice.then_branch, Equivalence::Configuration),
                (Some(true), Some((_, otherwise))) => {
                    self.add(otherwise, Equivalence::Configuration)
                }
                _ => {}
            },
            _ => {}
        }
        visit::visit_expr(self, expr);
    }
}

/// The name in `let NAME = VALUE;`, if the value is pure.
fn declared_variable(statement: &Stmt) -> Option<String> {
    let Stmt::Local(local) = statement else {
        return None;
    };
    let pattern = match &local.pat {
        Pat::Type(typed) => &typed.pat,
        other => other,
    };
    let init = local.init.as_ref().filter(|it| it.diverge.is_none())?;
    match pattern {
        Pat::Ident(it) if it.by_ref.is_none() && is_pure(&init.expr) => Some(it.ident.to_string()),
        _ => None,
    }
}

/// The name in `NAME = VALUE;` or `NAME += VALUE;`, if the value is pure.
fn assigned_variable(statement: &Stmt) -> Option<String> {
    let (place, value) = match statement {
        Stmt::Expr(Expr::Assign(assign), _) => (&assign.left, &assign.right),
        Stmt::Expr(Expr::Binary(both), _) if binary::assigns(&both.op) => (&both.left, &both.right),
        _ => return None,
    };
    analysis::called_name(place).filter(|_| is_pure(value))
}

/// Whether `expr` changes nothing. It may still panic.
fn is_pure(expr: &Expr) -> bool {
    let is_pure_block =
        |block: &Block| matches!(&block.stmts[..], [Stmt::Expr(it, None)] if is_pure(it));
    match expr {
        Expr::Lit(_) | Expr::Path(_) => true,
        Expr::Paren(inner) => is_pure(&inner.expr),
        Expr::Field(field) => is_pure(&field.base),
        Expr::Cast(cast) => is_pure(&cast.expr),
        Expr::Unary(unary) => is_pure(&unary.expr),
        Expr::Let(test) => is_pure(&test.expr),
        Expr::Closure(closure) => is_pure(&closure.body),
        Expr::Reference(borrow) => borrow.mutability.is_none() && is_pure(&borrow.expr),
        Expr::Index(index) => is_pure(&index.expr) && is_pure(&index.index),
        Expr::Binary(both) => {
            !binary::assigns(&both.op) && is_pure(&both.left) && is_pure(&both.right)
        }
        Expr::Block(inner) => is_pure_block(&inner.block),
        Expr::If(choice) => {
            is_pure(&choice.cond)
                && is_pure_block(&choice.then_branch)
                && choice.else_branch.iter().all(|(_, it)| is_pure(it))
        }
        Expr::MethodCall(call) => {
            has_word(PURE_METHODS, &call.method.to_string())
                && is_pure(&call.receiver)
                && call.args.iter().all(is_pure)
        }
        Expr::Macro(call) if call.mac.path.is_ident("format") => {
            macros::expressions(&call.mac).is_some_and(|all| all.iter().all(is_pure))
        }
        Expr::Macro(call) => call.mac.path.is_ident("cfg"),
        _ => false,
    }
}
