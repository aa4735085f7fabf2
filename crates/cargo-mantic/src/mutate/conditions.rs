//! What the conditions on the way to a comparison say about its operands.
//!
//! A fact comes from an enclosing condition, from the left side of `&&` or `||`, or from an earlier
//! `if` that leaves. It is forgotten at anything that might change one of its variables.

use std::collections::HashMap;
use std::ptr;

use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{BinOp, Block, Expr, ExprBinary, Item, Macro, PatIdent, Stmt, UnOp};

use super::analysis::without_parentheses;
use super::binary::{self, Kind};
use super::orders::Orders;
use super::{literals, macros};
use crate::syntax::{has_word, words};

/// The methods that only look at their receiver.
const OBSERVERS: &str = "len is_empty is_some is_none";

/// Older facts are forgotten, so that a long function takes linear time.
const MOST_FACTS: usize = 64;

/// What is known at the comparisons of one function, by their addresses in the syntax tree.
#[derive(Debug, Default)]
pub(super) struct Conditions(HashMap<*const ExprBinary, Known>);

/// What is known at one comparison.
#[derive(Clone, Debug)]
pub(super) struct Known {
    /// How the left operand can compare with the right.
    pub orders: Orders,
    /// How the operand that is no literal can compare with some integers.
    bounds: Vec<(Orders, i128)>,
}

#[derive(Clone, Debug)]
struct Fact {
    left: Operand,
    right: Operand,
    orders: Orders,
}

/// An expression that has the same value until one of its variables changes.
#[derive(Clone, Debug)]
struct Operand {
    text: String,
    integer: Option<i128>,
}

#[derive(Default)]
struct Walk {
    /// A fact that has been forgotten keeps its place, so that a scope can end by truncating.
    facts: Vec<Option<Fact>>,
    found: Conditions,
    /// Whether this is the first look at a loop, in which a change may follow a use.
    only_forgets: bool,
}

impl Conditions {
    pub(super) fn of(statements: &[Stmt]) -> Conditions {
        let mut walk = Walk::default();
        walk.statements(statements);
        walk.found
    }

    pub(super) fn at(&self, comparison: &ExprBinary) -> Option<&Known> {
        self.0.get(&ptr::from_ref(comparison))
    }

    /// The value of a comparison, if it can have only one.
    pub(super) fn value_of(&self, comparison: &ExprBinary) -> Option<bool> {
        let Kind::Comparison(op) = binary::kind(&comparison.op)? else {
            return None;
        };
        let (possible, holds) = (self.at(comparison)?.orders, Orders::of(op));
        (possible.overlaps(holds) != possible.overlaps(!holds)).then(|| possible.overlaps(holds))
    }
}

impl Known {
    /// Whether the operand that is no literal can have this value.
    pub(super) fn allows(&self, value: i128) -> bool {
        let mut bounds = self.bounds.iter();
        bounds.all(|(orders, bound)| orders.overlaps(value.cmp(bound).into()))
    }

    /// How the operand that is no literal can compare with `literal`.
    fn orders_with(&self, literal: i128) -> Orders {
        // If any value on one side is possible, then so is one beside a bound.
        let bounds = self.bounds.iter().map(|(_, bound)| *bound).chain([literal]);
        let near = bounds.flat_map(|it| [it.saturating_sub(1), it, it.saturating_add(1)]);
        let possible = near.filter(|&value| self.allows(value));
        let unordered = !(Orders::LESS | Orders::EQUAL | Orders::GREATER);
        possible.fold(unordered, |all, value| all | value.cmp(&literal).into())
    }
}

impl Operand {
    fn new(expr: &Expr) -> Option<Operand> {
        let expr = without_parentheses(expr);
        is_stable(expr).then(|| Operand {
            text: expr.to_token_stream().to_string(),
            integer: match expr {
                Expr::Lit(literal) => literals::integer(&literal.lit),
                _ => None,
            },
        })
    }
}

impl Fact {
    /// That `comparison` has `value`.
    fn new(comparison: &ExprBinary, value: bool) -> Option<Fact> {
        let Kind::Comparison(op) = binary::kind(&comparison.op)? else {
            return None;
        };
        Some(Fact {
            left: Operand::new(&comparison.left)?,
            right: Operand::new(&comparison.right)?,
            orders: if value {
                Orders::of(op)
            } else {
                !Orders::of(op)
            },
        })
    }

    /// How the operand with this text compares with the other one, and that other one.
    fn about(&self, text: &str) -> Option<(Orders, &Operand)> {
        if self.left.text == text {
            Some((self.orders, &self.right))
        } else {
            (self.right.text == text).then_some((self.orders.reversed(), &self.left))
        }
    }
}

impl Walk {
    fn statements(&mut self, statements: &[Stmt]) {
        let outer = self.facts.len();
        for statement in statements {
            self.visit_stmt(statement);
            if let Stmt::Expr(Expr::If(choice), _) = statement
                && choice.attrs.is_empty()
                && choice.else_branch.is_none()
                && leaves(&choice.then_branch)
            {
                self.assume(&choice.cond, false);
            }
        }
        self.facts.truncate(outer);
    }

    /// Runs `walk` where `condition` has `value`.
    fn assuming(&mut self, condition: &Expr, value: bool, walk: impl FnOnce(&mut Walk)) {
        let outer = self.facts.len();
        self.assume(condition, value);
        walk(self);
        self.facts.truncate(outer);
    }

    fn assume(&mut self, condition: &Expr, value: bool) {
        if !self.only_forgets {
            self.add_facts(condition, value);
            // A later part of the condition may change what an earlier part has tested.
            self.forget_changes(|walk| walk.visit_expr(condition));
        }
    }

    fn add_facts(&mut self, condition: &Expr, value: bool) {
        match without_parentheses(condition) {
            Expr::Unary(not) if matches!(not.op, UnOp::Not(_)) => self.add_facts(&not.expr, !value),
            Expr::Binary(both) => match (both.op, value) {
                (BinOp::And(_), true) | (BinOp::Or(_), false) => {
                    self.add_facts(&both.left, value);
                    self.add_facts(&both.right, value);
                }
                _ => self.facts.extend(Fact::new(both, value).map(Some)),
            },
            _ => {}
        }
        if let Some(oldest) = self.facts.len().checked_sub(MOST_FACTS) {
            self.facts[oldest] = None;
        }
    }

    fn forget_changes(&mut self, walk: impl FnOnce(&mut Walk)) {
        if self.facts.iter().any(Option::is_some) && !self.only_forgets {
            self.only_forgets = true;
            walk(self);
            self.only_forgets = false;
        }
    }

    fn forget(&mut self, is_changed: impl Fn(&Operand) -> bool) {
        for fact in self.facts.iter_mut().rev().take(MOST_FACTS) {
            fact.take_if(|fact| is_changed(&fact.left) || is_changed(&fact.right));
        }
    }

    fn forget_variable(&mut self, name: &str) {
        self.forget(|operand| has_word(&operand.text, name));
    }

    /// For a place that is assigned, borrowed mutably, or has a method called on it.
    fn forget_place(&mut self, place: &Expr) {
        match root_of(place) {
            Some(name) => self.forget_variable(&name),
            None if matches!(place, Expr::Tuple(_) | Expr::Array(_) | Expr::Struct(_)) => {
                self.forget(|_| true);
            }
            None => {}
        }
    }

    /// For a value that is handed on. If it is a mutable reference, what lies behind it may change.
    fn forget_contents(&mut self, value: &Expr) {
        if let Some(name) = root_of(value) {
            let text = value.to_token_stream().to_string();
            self.forget(|it| {
                has_word(&it.text, &name) && it.text.contains(&text) && it.text != text
            });
        }
    }

    fn note(&mut self, comparison: &ExprBinary) {
        let Some(Fact { left, right, .. }) = Fact::new(comparison, true) else {
            return;
        };
        let is_reversed = left.integer.is_some();
        let (subject, other) = if is_reversed {
            (right, left)
        } else {
            (left, right)
        };
        let mut known = Known {
            orders: Orders::ALL,
            bounds: Vec::new(),
        };
        let facts = self.facts.iter().rev().take(MOST_FACTS).flatten();
        for (orders, operand) in facts.filter_map(|fact| fact.about(&subject.text)) {
            if operand.text == other.text {
                known.orders = known.orders & orders;
            }
            known.bounds.extend(operand.integer.map(|it| (orders, it)));
        }
        if let Some(literal) = other.integer {
            known.orders = known.orders & known.orders_with(literal);
        }
        if is_reversed {
            known.orders = known.orders.reversed();
        }
        self.found.0.insert(ptr::from_ref(comparison), known);
    }
}

impl Visit<'_> for Walk {
    fn visit_item(&mut self, _: &Item) {}

    fn visit_block(&mut self, block: &Block) {
        self.statements(&block.stmts);
    }

    fn visit_local(&mut self, local: &syn::Local) {
        if let Some(init) = &local.init {
            self.visit_local_init(init);
        }
        self.visit_pat(&local.pat);
    }

    fn visit_pat_ident(&mut self, binding: &PatIdent) {
        if binding.by_ref.is_some() && binding.mutability.is_some() {
            self.forget(|_| true);
        }
        self.forget_variable(&binding.ident.to_string());
        visit::visit_pat_ident(self, binding);
    }

    fn visit_macro(&mut self, call: &Macro) {
        if !macros::only_reads_arguments(call) {
            let text = call.tokens.to_string();
            words(&text).for_each(|name| self.forget_variable(name));
        }
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::If(choice) => {
                self.visit_expr(&choice.cond);
                self.assuming(&choice.cond, true, |it| it.visit_block(&choice.then_branch));
                if let Some((_, otherwise)) = &choice.else_branch {
                    self.assuming(&choice.cond, false, |it| it.visit_expr(otherwise));
                }
            }
            Expr::While(repeat) => {
                self.forget_changes(|walk| visit::visit_expr(walk, expr));
                self.visit_expr(&repeat.cond);
                self.assuming(&repeat.cond, true, |it| it.visit_block(&repeat.body));
            }
            Expr::ForLoop(_) | Expr::Loop(_) | Expr::Closure(_) | Expr::Async(_) => {
                self.forget_changes(|walk| visit::visit_expr(walk, expr));
                visit::visit_expr(self, expr);
            }
            Expr::Binary(both) => self.visit_expr_binary(both),
            Expr::Assign(assign) => {
                visit::visit_expr(self, expr);
                self.forget_place(&assign.left);
            }
            Expr::Reference(borrow) if borrow.mutability.is_some() => {
                self.forget_place(&borrow.expr)
            }
            Expr::RawAddr(borrow) => self.forget_place(&borrow.expr),
            // What a raw pointer or a `static mut` changes cannot be seen.
            Expr::Unsafe(_) => self.forget(|_| true),
            _ if is_stable(expr) => self.forget_contents(expr),
            Expr::MethodCall(call) => {
                self.forget_place(&call.receiver);
                visit::visit_expr(self, expr);
            }
            _ => visit::visit_expr(self, expr),
        }
    }

    fn visit_expr_binary(&mut self, both: &ExprBinary) {
        let kind = binary::kind(&both.op);
        if kind == Some(Kind::Logic) {
            self.visit_expr(&both.left);
            let goes_on = matches!(both.op, BinOp::And(_));
            return self.assuming(&both.left, goes_on, |it| it.visit_expr(&both.right));
        }
        for operand in [&both.left, &both.right]
            .into_iter()
            .filter(|it| !is_stable(it))
        {
            self.visit_expr(operand);
        }
        match kind {
            Some(Kind::Assignment(_)) => self.forget_place(&both.left),
            Some(Kind::Comparison(_)) if !self.only_forgets => self.note(both),
            _ => {}
        }
    }
}

/// Whether `expr` only reads variables.
fn is_stable(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(_) | Expr::Path(_) => true,
        Expr::Paren(inner) => is_stable(&inner.expr),
        Expr::Field(field) => is_stable(&field.base),
        Expr::Unary(unary) => is_stable(&unary.expr),
        Expr::Cast(cast) => is_stable(&cast.expr),
        Expr::Index(index) => is_stable(&index.expr) && is_stable(&index.index),
        Expr::MethodCall(call) => {
            has_word(OBSERVERS, &call.method.to_string()) && is_stable(&call.receiver)
        }
        _ => false,
    }
}

/// The variable that a place is a part of.
fn root_of(place: &Expr) -> Option<String> {
    match place {
        Expr::Path(path) => Some(path.path.segments.last()?.ident.to_string()),
        Expr::Paren(inner) => root_of(&inner.expr),
        Expr::Field(field) => root_of(&field.base),
        Expr::Index(index) => root_of(&index.expr),
        Expr::Unary(unary) => root_of(&unary.expr),
        _ => None,
    }
}

/// Whether the end of `block` is surely never reached.
fn leaves(block: &Block) -> bool {
    match block.stmts.last() {
        Some(Stmt::Expr(Expr::Return(leave), _)) => leave.attrs.is_empty(),
        Some(Stmt::Expr(Expr::Break(leave), _)) => leave.attrs.is_empty(),
        Some(Stmt::Expr(Expr::Continue(leave), _)) => leave.attrs.is_empty(),
        Some(Stmt::Macro(call)) => call.attrs.is_empty() && macros::never_returns(&call.mac),
        _ => false,
    }
}
