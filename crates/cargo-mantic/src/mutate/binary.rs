//! Binary operators as syn, the runtime and people write them.

use std::ops::Range;

use mantic_runtime::Op;
use syn::{BinOp, Expr, ExprBinary};

use super::mutant::Operator;
use super::proposal::Mutation;
use crate::syntax::SourceText;

/// What a binary operator does, as far as mutants care.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Arithmetic(Op),
    Assignment(Op),
    Comparison(Op),
    Logic,
}

pub(super) fn kind(operator: &BinOp) -> Option<Kind> {
    Some(match operator {
        BinOp::Add(_) => Kind::Arithmetic(Op::Add),
        BinOp::Sub(_) => Kind::Arithmetic(Op::Sub),
        BinOp::Mul(_) => Kind::Arithmetic(Op::Mul),
        BinOp::Div(_) => Kind::Arithmetic(Op::Div),
        BinOp::Rem(_) => Kind::Arithmetic(Op::Rem),
        BinOp::Shl(_) => Kind::Arithmetic(Op::Shl),
        BinOp::Shr(_) => Kind::Arithmetic(Op::Shr),
        BinOp::BitAnd(_) => Kind::Arithmetic(Op::BitAnd),
        BinOp::BitOr(_) => Kind::Arithmetic(Op::BitOr),
        BinOp::BitXor(_) => Kind::Arithmetic(Op::BitXor),
        BinOp::AddAssign(_) => Kind::Assignment(Op::Add),
        BinOp::SubAssign(_) => Kind::Assignment(Op::Sub),
        BinOp::MulAssign(_) => Kind::Assignment(Op::Mul),
        BinOp::DivAssign(_) => Kind::Assignment(Op::Div),
        BinOp::RemAssign(_) => Kind::Assignment(Op::Rem),
        BinOp::ShlAssign(_) => Kind::Assignment(Op::Shl),
        BinOp::ShrAssign(_) => Kind::Assignment(Op::Shr),
        BinOp::BitAndAssign(_) => Kind::Assignment(Op::BitAnd),
        BinOp::BitOrAssign(_) => Kind::Assignment(Op::BitOr),
        BinOp::BitXorAssign(_) => Kind::Assignment(Op::BitXor),
        BinOp::Eq(_) => Kind::Comparison(Op::Eq),
        BinOp::Ne(_) => Kind::Comparison(Op::Ne),
        BinOp::Lt(_) => Kind::Comparison(Op::Lt),
        BinOp::Le(_) => Kind::Comparison(Op::Le),
        BinOp::Gt(_) => Kind::Comparison(Op::Gt),
        BinOp::Ge(_) => Kind::Comparison(Op::Ge),
        BinOp::And(_) | BinOp::Or(_) => Kind::Logic,
        _ => return None,
    })
}

pub(super) fn assigns(operator: &BinOp) -> bool {
    matches!(kind(operator), Some(Kind::Assignment(_)))
}

/// The operands and the operators of the chain that ends at `outermost`, in source order.
///
/// A chain is a run of arithmetic operators, or of logical ones, that no parentheses divide. Any
/// other operator is a chain by itself.
pub(super) fn flatten(outermost: &ExprBinary) -> (Vec<&Expr>, Vec<&BinOp>) {
    let [left, right] = [&*outermost.left, &*outermost.right].map(|side| match side {
        Expr::Binary(inner) if are_chained(&outermost.op, &inner.op) => flatten(inner),
        operand => (vec![operand], Vec::new()),
    });
    let (mut operands, mut operators) = left;
    operands.extend(right.0);
    operators.push(&outermost.op);
    operators.extend(right.1);
    (operands, operators)
}

fn are_chained(outer: &BinOp, inner: &BinOp) -> bool {
    matches!(
        (kind(outer), kind(inner)),
        (Some(Kind::Arithmetic(_)), Some(Kind::Arithmetic(_)))
            | (Some(Kind::Logic), Some(Kind::Logic))
    )
}

/// The mutation that writes `other` for `op`, which is `token` in the expression at `range`.
pub(super) fn swap(
    source: &SourceText<'_>,
    range: Range<usize>,
    token: Range<usize>,
    op: Op,
    other: Op,
) -> Mutation {
    let left = source.excerpt(range.start..token.start);
    let right = source.excerpt(token.end..range.end);
    let action = format!("replace {} with {}", symbol(op), symbol(other));
    Mutation::new(family(op), token, symbol(other), action).differs_where(&difference(
        left.trim(),
        op,
        other,
        right.trim(),
    ))
}

pub(crate) fn symbol(op: Op) -> &'static str {
    match op {
        Op::Add => "+",
        Op::Sub => "-",
        Op::Mul => "*",
        Op::Div => "/",
        Op::Rem => "%",
        Op::Shl => "<<",
        Op::Shr => ">>",
        Op::BitAnd => "&",
        Op::BitOr => "|",
        Op::BitXor => "^",
        Op::Eq => "==",
        Op::Ne => "!=",
        Op::Lt => "<",
        Op::Le => "<=",
        Op::Gt => ">",
        Op::Ge => ">=",
    }
}

fn family(op: Op) -> Operator {
    match op {
        Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Rem => Operator::Arithmetic,
        Op::Shl | Op::Shr | Op::BitAnd | Op::BitOr | Op::BitXor => Operator::Bitwise,
        Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge => Operator::Comparison,
    }
}

/// Higher binds tighter.
pub(super) fn precedence(op: Op) -> u8 {
    match op {
        Op::Mul | Op::Div | Op::Rem => 6,
        Op::Add | Op::Sub => 5,
        Op::Shl | Op::Shr => 4,
        Op::BitAnd => 3,
        Op::BitXor => 2,
        Op::BitOr => 1,
        Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge => 0,
    }
}

/// The condition under which `left OTHER right` differs from `left OP right`.
fn difference(left: &str, op: Op, other: Op, right: &str) -> String {
    match (op, other) {
        (Op::BitAnd, Op::BitOr) | (Op::BitOr, Op::BitAnd) => {
            format!("`{left}` differs from `{right}`")
        }
        (Op::Add, Op::Sub) | (Op::Sub, Op::Add) => format!("`{right}` is not zero"),
        (Op::Shl | Op::Shr, _) => format!("neither `{left}` nor `{right}` is zero"),
        (Op::BitOr, Op::BitXor) | (Op::BitXor, Op::BitOr) => {
            format!("`{left} & {right}` is true, or not zero")
        }
        _ => {
            let (op, other) = (symbol(op), symbol(other));
            format!("`{left} {op} {right}` differs from `{left} {other} {right}`")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn precedence_is_that_of_the_parser() {
        use Op::{Add, BitAnd, BitOr, BitXor, Div, Mul, Rem, Shl, Shr, Sub};
        let ops = [Add, Sub, Mul, Div, Rem, Shl, Shr, BitAnd, BitOr, BitXor];
        for (first, second) in ops.into_iter().flat_map(|a| ops.map(|b| (a, b))) {
            let code = format!("a {} b {} c", symbol(first), symbol(second));
            let parsed: syn::ExprBinary = syn::parse_str(&code).unwrap();
            let binds_right = matches!(*parsed.right, syn::Expr::Binary(_));
            assert_eq!(
                precedence(second) > precedence(first),
                binds_right,
                "{code}"
            );
        }
    }

    #[test]
    fn the_advice_names_the_input_that_tells_two_operators_apart() {
        let advice = [
            (Op::BitAnd, Op::BitOr, "`a` differs from `b`"),
            (Op::Add, Op::Sub, "`b` is not zero"),
            (Op::Shl, Op::Shr, "neither `a` nor `b` is zero"),
            (Op::BitOr, Op::BitXor, "`a & b` is true, or not zero"),
            (Op::Mul, Op::Add, "`a * b` differs from `a + b`"),
        ];
        for (op, other, input) in advice {
            assert_eq!(difference("a", op, other, "b"), input);
        }
    }
}
