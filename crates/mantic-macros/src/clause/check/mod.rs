//! Expands a condition into an expression that has its value, and reports where it turns false.
//!
//! `&&`, `||` and `forall` are taken apart, so that the report is made by the innermost part that
//! decided the outcome, while its operands are still in scope.

mod forall;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprBinary};

use super::advice;
use super::condition::Condition;
use super::context::{Access, Context, Variable};
use super::gate::Gate;
use super::old::Old;
use super::plain::{self, Effect};
use super::shown_values::{self, Place, ShownOld, shown, shown_by_copy};
use crate::syntax::names::{as_variable, ungroup};
use crate::syntax::tokens::{generated_at, local};

pub(super) fn condition(
    condition: &Condition,
    description: Option<&str>,
    context: &Context,
    gate: &Gate,
) -> TokenStream {
    let claim = match description {
        Some(description) => format!("{description}: {}", condition.text),
        None => condition.text.clone(),
    };
    if context.is_const {
        return context.with_subject(in_const(condition, &claim, context));
    }

    let olds = shown_values::olds(condition, gate.is_plain());
    let copies = olds.iter().filter_map(|ShownOld { old, copy }| {
        let (name, copy) = (&old.name, copy.as_ref()?);
        Some(quote!(let #copy = ::mantic::__private::Keep(&#name).copied();))
    });
    let check = CheckExpander {
        context,
        gate,
        site: site(&context.oracle, &claim, condition.span),
        span: condition.span,
        olds: &olds,
        variables: context.variables.clone(),
        places: Vec::new(),
        elements: Vec::new(),
    };
    let holds = check.expression(&condition.expr);
    let find_caller = find_caller(context).filter(|_| !gate.is_plain());
    context.with_subject(quote!(({ #find_caller #(#copies)* #holds })))
}

/// An expression for the value of each `old(..)`.
pub(super) fn evaluate_olds(condition: &Condition, context: &Context) -> Vec<TokenStream> {
    let evaluate = |old: &Old| {
        let expr = context.with_subject(old.expr.to_token_stream());
        let cannot_panic = shown_values::root(&old.expr).is_some()
            || plain::effect_of(&old.expr, condition, &context.variables) == Effect::None;
        if context.is_const || cannot_panic {
            return expr;
        }
        let site = site(&context.oracle, &old.text, old.keyword.span());
        quote!(::mantic::__private::evaluate_old(#site, || #expr))
    };
    condition.olds.iter().map(evaluate).collect()
}

/// An expression for the `&Site` of a check.
pub(crate) fn site(oracle: &str, claim: &str, span: Span) -> TokenStream {
    let (file, line) = file_and_line(span);
    quote!(&::mantic::__private::Site { oracle: #oracle, claim: #claim, file: #file, line: #line })
}

fn file_and_line(span: Span) -> (TokenStream, TokenStream) {
    (
        quote_spanned!(span=> ::core::file!()),
        quote_spanned!(span=> ::core::line!()),
    )
}

fn in_const(condition: &Condition, claim: &str, context: &Context) -> TokenStream {
    let start = format!("{} violated: {claim}\n  at ", context.oracle);
    let (file, line) = file_and_line(condition.span);
    let mut holds = boolean(&condition.expr);
    // Only the invariant of an `impl` has a subject here. Its author has not seen this function.
    if let (Some(_), Some((_, function))) = (&context.subject, context.oracle.rsplit_once(' ')) {
        holds = advice::in_const_fn(holds, function);
    }
    let message = quote!(::core::concat!(#start, #file, ":", #line));
    quote!((if #holds { true } else { ::core::panic!("{}", #message) }))
}

/// The expression, with its temporaries dropped, and a type error at its own tokens.
pub(super) fn boolean(expr: &Expr) -> TokenStream {
    let (holds, expr) = (local("holds"), ungroup(expr));
    quote!(({ let #holds: bool = #expr; #holds }))
}

/// The state of the expansion, on the way from a whole condition down to one of its parts.
#[derive(Clone)]
struct CheckExpander<'a> {
    context: &'a Context,
    gate: &'a Gate,
    site: TokenStream,
    span: Span,
    olds: &'a [ShownOld<'a>],
    /// The context's variables that no closure has shadowed.
    variables: Vec<Variable>,
    /// What the alternatives that have already failed read.
    places: Vec<Place>,
    /// A line for the current element of each enclosing `forall`.
    elements: Vec<TokenStream>,
}

impl CheckExpander<'_> {
    fn expression(&self, expr: &Expr) -> TokenStream {
        match ungroup(expr) {
            Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
                let (left, right) = (self.expression(&both.left), self.expression(&both.right));
                quote!((#left && #right))
            }
            Expr::Binary(either) if matches!(either.op, BinOp::Or(_)) => {
                let left = boolean(&either.left);
                let right = self.having_read(&either.left).expression(&either.right);
                quote!((#left || #right))
            }
            Expr::Binary(binary) if shown_values::is_comparison(&binary.op) => {
                self.comparison(binary)
            }
            Expr::Call(call) if let Some(forall) = self.forall(call) => forall,
            other => {
                let holds = boolean(other);
                let failure = self.having_read(other).failure(None, &[]);
                quote!((#holds || #failure))
            }
        }
    }

    fn comparison(&self, comparison: &ExprBinary) -> TokenStream {
        let ExprBinary {
            left, op, right, ..
        } = comparison;
        let (left_span, right_span) = (generated_at(left.span()), generated_at(right.span()));
        let left_value = quote_spanned!(left_span=> *left);
        let right_value = quote_spanned!(right_span=> *right);
        let (left_name, right_name) = (local("left"), local("right"));

        let (left_shown, right_shown) = (
            self.show_operand(&left_value),
            self.show_operand(&right_value),
        );
        let operands = if matches!(op, BinOp::Eq(_)) && !self.gate.is_plain() {
            quote!(::mantic::__private::Operands(#left_name, #right_name).line)
        } else {
            quote!(::mantic::__private::Line::Operands)
        };
        let line = quote!(#operands(#left_shown, #right_shown));

        let mut check = self.having_read(left).having_read(right);
        check.places.retain(|place| place.access == Access::Shared);
        let failure = check.failure(Some(line), &[left, right]);
        let (left, right) = (ungroup(left), ungroup(right));
        let holds = local("holds");
        quote!(({
            let #holds = match (&(#left), &(#right)) {
                (#left_name, #right_name) => #left_value #op #right_value || #failure,
            };
            #holds
        }))
    }

    /// Shows an operand or an old value, which in a plain clause is a primitive.
    fn show_operand(&self, value: &impl ToTokens) -> TokenStream {
        if self.gate.is_plain() {
            shown_by_copy(value)
        } else {
            shown(value)
        }
    }

    fn having_read(&self, expr: &Expr) -> Self {
        let mut check = self.clone();
        for place in shown_values::places(expr, &self.variables) {
            if !check.places.iter().any(|known| known.text == place.text) {
                check.places.push(place);
            }
        }
        check
    }

    /// The call that reports the violation. `operands` are on `operand_line`, and not shown again.
    fn failure(&self, operand_line: Option<TokenStream>, operands: &[&Expr]) -> TokenStream {
        let mut lines = self.elements.clone();
        lines.extend(operand_line);
        let mut add = |text: &str, value: TokenStream| {
            lines.push(quote!(::mantic::__private::Line::Value(#text, #value)));
        };
        for Place {
            expr,
            text,
            is_primitive,
            ..
        } in &self.places
        {
            if !operands
                .iter()
                .any(|operand| shown_values::text(operand) == *text)
            {
                add(
                    text,
                    if *is_primitive {
                        shown_by_copy(expr)
                    } else {
                        shown(expr)
                    },
                );
            }
        }
        for ShownOld { old, copy } in self.olds {
            if !operands
                .iter()
                .any(|operand| as_variable(operand) == Some(&old.name))
            {
                add(
                    &old.text,
                    self.show_operand(copy.as_ref().unwrap_or(&old.name)),
                );
            }
        }

        self.report(&lines)
    }

    fn report(&self, lines: &[TokenStream]) -> TokenStream {
        let caller = if self.context.blames_caller {
            let caller = local("caller");
            quote!(::core::option::Option::Some(#caller))
        } else {
            quote!(::core::option::Option::None)
        };
        let site = &self.site;
        let arguments = quote!(#site, #caller, &[#(#lines),*]);
        // The user's own span makes the panic point at the condition.
        let mut report = quote_spanned!(self.span=> ::mantic::__private::fail(#arguments));
        if self.context.tracks_caller && !self.context.blames_caller {
            report = quote!((|| #report)());
        }
        let Some(is_on) = &self.gate.to_report else {
            return report;
        };
        let find_caller = find_caller(self.context);
        quote!((if #is_on { #find_caller #report } else { false }))
    }
}

/// This code must run outside the closure of any `forall`, which does not know the function's
/// caller.
fn find_caller(context: &Context) -> Option<TokenStream> {
    let caller = local("caller");
    context
        .blames_caller
        .then(|| quote!(let #caller = ::core::panic::Location::caller();))
}
