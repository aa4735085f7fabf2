//! Chooses the values that a failure shows beside its operands.
//!
//! The values are read after the condition has failed, so that a passing check pays nothing. The
//! rules here keep that read from ever being a use after a move, or a second borrow.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, UnOp};

use super::condition::Condition;
use super::context::{Access, Variable};
use super::old::Old;
use super::type_class::TypeClass;
use crate::syntax::names::{as_variable, ungroup};
use crate::syntax::text::source_text;

/// An expression that gives any value as a `&dyn Debug`.
pub(super) fn shown(value: &impl ToTokens) -> TokenStream {
    quote!(::mantic::__private::Inspect::new(&#value).shown())
}

/// An expression that gives a primitive as a `&dyn Debug`. Borrowing a copy lets the original stay
/// in a register.
pub(super) fn shown_by_copy(value: &impl ToTokens) -> TokenStream {
    quote!(&{ #value })
}

/// A place that a part of a condition reads, such as `self.len` or `*pos`.
#[derive(Clone)]
pub(super) struct Place {
    pub(super) expr: Expr,
    pub(super) text: String,
    pub(super) root: String,
    pub(super) access: Access,
    pub(super) is_primitive: bool,
}

/// The places under `variables` that the expression is sure to have read.
pub(super) fn places(expr: &Expr, variables: &[Variable]) -> Vec<Place> {
    if let Some(root) = root(expr) {
        let variable = variables.iter().find(|variable| *root == variable.name);
        return Vec::from_iter(variable.map(|variable| Place {
            expr: expr.clone(),
            text: text(expr),
            root: variable.name.clone(),
            access: variable.access,
            is_primitive: variable.type_class == TypeClass::Primitive,
        }));
    }
    let parts: Vec<&Expr> = match ungroup(expr) {
        Expr::Binary(binary) if matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) => {
            vec![&binary.left]
        }
        Expr::Binary(binary) => vec![&binary.left, &binary.right],
        Expr::Call(call) => call.args.iter().collect(),
        Expr::Cast(cast) => vec![&cast.expr],
        Expr::Field(field) => vec![&field.base],
        Expr::Index(index) => vec![&index.expr, &index.index],
        Expr::MethodCall(call) => [&*call.receiver].into_iter().chain(&call.args).collect(),
        Expr::Reference(reference) => vec![&reference.expr],
        Expr::Unary(unary) => vec![&unary.expr],
        Expr::Macro(call) if call.mac.path.is_ident("matches") => {
            let scrutinee = call.mac.parse_body_with(first_expression);
            return scrutinee.map_or(Vec::new(), |expr| places(&expr, variables));
        }
        _ => Vec::new(),
    };
    let found = parts.into_iter().flat_map(|part| places(part, variables));
    found.collect()
}

pub(super) fn text(expr: &Expr) -> String {
    source_text(ungroup(expr).to_token_stream())
}

/// The variable from which a chain of fields and dereferences starts.
pub(super) fn root(expr: &Expr) -> Option<&Ident> {
    match ungroup(expr) {
        Expr::Field(field) => root(&field.base),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => root(&unary.expr),
        other => as_variable(other),
    }
}

fn first_expression(input: syn::parse::ParseStream<'_>) -> syn::Result<Expr> {
    let expr = input.parse()?;
    input.parse::<TokenStream>()?;
    Ok(expr)
}

/// An `old(..)`, and the variable from which a failure reads it.
pub(super) struct ShownOld<'a> {
    pub(super) old: &'a Old,
    /// A copy that is made first, if the condition may consume the value.
    pub(super) copy: Option<Ident>,
}

pub(super) fn olds(condition: &Condition, are_primitive: bool) -> Vec<ShownOld<'_>> {
    let mut borrowed = Borrowed::default();
    borrowed.visit_expr(&condition.expr);
    let mut olds = Vec::new();
    for old in &condition.olds {
        let may_be_consumed = !are_primitive && !borrowed.names.contains(&old.name);
        let copy = may_be_consumed.then(|| format_ident!("copy_of_{}", old.name));
        olds.push(ShownOld { old, copy });
    }
    olds
}

pub(super) fn is_comparison(operator: &BinOp) -> bool {
    matches!(
        operator,
        BinOp::Eq(_) | BinOp::Ne(_) | BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_)
    )
}

/// Collects the variables that stand where Rust only borrows them.
#[derive(Default)]
struct Borrowed {
    names: Vec<Ident>,
}

impl Visit<'_> for Borrowed {
    fn visit_expr(&mut self, expr: &Expr) {
        const BORROWING_METHODS: [&str; 6] =
            ["len", "is_empty", "iter", "get", "contains", "contains_key"];
        let operands: Vec<&Expr> = match expr {
            Expr::Binary(binary) if is_comparison(&binary.op) => vec![&binary.left, &binary.right],
            Expr::Reference(reference) => vec![&reference.expr],
            Expr::Index(index) => vec![&index.expr],
            Expr::MethodCall(call) if BORROWING_METHODS.iter().any(|name| call.method == name) => {
                vec![&call.receiver]
            }
            Expr::Closure(closure) if closure.capture.is_some() => return,
            _ => Vec::new(),
        };
        let variables = operands.into_iter().filter_map(as_variable);
        self.names.extend(variables.cloned());
        visit::visit_expr(self, expr);
    }
}
