//! Recognizes a condition that runs none of the user's code, such as `n > 0` for an integer `n`.
//!
//! Such a condition cannot call back into a contract, so nothing has to be paused for it, and
//! `MANTIC_ORACLES` need only be read after a failure. The check then costs what an `assert!`
//! costs.

use quote::ToTokens;
use syn::{BinOp, Expr, Lit, Type, UnOp};

use super::condition::Condition;
use super::context::Variable;
use super::shown_values::is_comparison;
use super::type_class::TypeClass;
use crate::syntax::names::{as_variable, ungroup};
use crate::syntax::types;

/// The most that evaluating an expression can do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effect {
    None,
    /// Arithmetic may overflow or divide by zero.
    Panic,
    Unknown,
}

/// The effect of `expr`, which is the condition or a part of it.
pub(super) fn effect_of(expr: &Expr, condition: &Condition, variables: &[Variable]) -> Effect {
    Scope {
        condition,
        variables,
    }
    .effect(expr)
}

struct Scope<'a> {
    condition: &'a Condition,
    variables: &'a [Variable],
}

impl Scope<'_> {
    /// Any effect but `Unknown` also means that the value is a primitive.
    fn effect(&self, expr: &Expr) -> Effect {
        const QUERIES: [&str; 6] = ["len", "is_empty", "is_some", "is_none", "is_ok", "is_err"];
        let mut olds = self.condition.olds.iter();
        if let Some(old) = olds.find(|old| as_variable(expr) == Some(&old.name)) {
            return self.effect(&old.expr);
        }
        let is_plain = match ungroup(expr) {
            Expr::Binary(binary) => {
                let operands = self.effect(&binary.left).max(self.effect(&binary.right));
                let is_logic = matches!(binary.op, BinOp::And(_) | BinOp::Or(_));
                if is_logic || is_comparison(&binary.op) {
                    return operands;
                }
                return operands.max(Effect::Panic);
            }
            Expr::Cast(cast) if types::is_primitive(&cast.ty) => return self.effect(&cast.expr),
            Expr::Unary(unary) => match unary.op {
                UnOp::Deref(_) => self.type_class(&unary.expr) == TypeClass::ReferenceToPrimitive,
                UnOp::Not(_) => return self.effect(&unary.expr),
                _ if is_number(&unary.expr) => true,
                _ => return self.effect(&unary.expr).max(Effect::Panic),
            },
            Expr::MethodCall(call) => {
                self.type_class(&call.receiver) == TypeClass::Standard
                    && QUERIES.iter().any(|name| call.method == name)
            }
            other => {
                self.type_class(other) == TypeClass::Primitive
                    || is_number(other)
                    || is_constant(other)
            }
        };
        if is_plain {
            Effect::None
        } else {
            Effect::Unknown
        }
    }

    fn type_class(&self, expr: &Expr) -> TypeClass {
        let mut variables = self.variables.iter();
        let variable = as_variable(expr).and_then(|name| variables.find(|each| *name == each.name));
        variable.map_or(TypeClass::Unknown, |variable| variable.type_class)
    }
}

fn is_number(expr: &Expr) -> bool {
    let Expr::Lit(literal) = ungroup(expr) else {
        return false;
    };
    matches!(
        literal.lit,
        Lit::Int(_) | Lit::Float(_) | Lit::Byte(_) | Lit::Char(_) | Lit::Bool(_)
    )
}

/// Whether the expression is a limit such as `u8::MAX`.
fn is_constant(expr: &Expr) -> bool {
    let Expr::Path(path) = expr else {
        return false;
    };
    let segments = &path.path.segments;
    let owner = segments
        .first()
        .map(|owner| Type::Verbatim(owner.to_token_stream()));
    segments.len() == 2 && owner.is_some_and(|owner| types::is_primitive(&owner))
}
