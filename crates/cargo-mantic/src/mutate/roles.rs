//! What an expression is for. Only the enclosing code can tell, so the visitor notes that on the way
//! down, and asks on arrival.

use std::collections::HashMap;
use std::ptr;

use mantic_runtime::Op;
use syn::{Expr, UnOp};

use super::analysis;
use super::binary::{self, Kind};

/// A longer list is a table, whose entries are not worth a mutant each.
const LONGEST_LIST: usize = 4;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) enum Role {
    #[default]
    Other,
    /// Passed to the function or method with this name.
    Argument(String),
    /// The receiver of the method with this name.
    Receiver(String),
    /// The whole condition of an `if`, a `while` or a match arm.
    Condition,
    /// A comparison that only chooses between its own operands, as `if a > b { a } else { b }` does.
    ChoiceOfOperand,
    /// An operand of a comparison.
    Compared,
    /// Added or subtracted.
    Addend,
    Index,
    /// What a `for` loop goes through.
    Iterated,
    /// An end of a range.
    Bound,
    /// An entry of a table, the filling of a buffer, or a macro's argument that may have to be a literal.
    Data,
    /// The whole value of the constant with this name.
    Constant(String),
    /// All of a function's body.
    Body,
}

impl Role {
    pub(super) fn is_condition(&self) -> bool {
        matches!(self, Role::Condition | Role::ChoiceOfOperand)
    }
}

/// The roles of the expressions that the visitor has yet to reach, by their addresses.
#[derive(Default)]
pub(super) struct Roles(HashMap<*const Expr, Role>);

impl Roles {
    /// The first role that is noted for an expression stays.
    pub(super) fn note(&mut self, expr: &Expr, role: Role) {
        self.0.entry(ptr::from_ref(expr)).or_insert(role);
    }

    pub(super) fn note_list<'e>(&mut self, items: impl ExactSizeIterator<Item = &'e Expr>) {
        if items.len() > LONGEST_LIST {
            self.note_all(items, &Role::Data);
        }
    }

    /// Notes the roles of the parts of `expr`, and returns its own.
    pub(super) fn enter(&mut self, expr: &Expr) -> Role {
        let role = self.0.remove(&ptr::from_ref(expr)).unwrap_or_default();
        match (expr, &role) {
            (Expr::Paren(inner), _) => self.note(&inner.expr, role.clone()),
            (Expr::Unary(unary), Role::Data | Role::Argument(_) | Role::Bound)
                if !matches!(unary.op, UnOp::Deref(_)) =>
            {
                self.note(&unary.expr, role.clone());
            }
            (Expr::Reference(inner), Role::Data | Role::Argument(_)) => {
                self.note(&inner.expr, role.clone());
            }
            (Expr::Tuple(tuple), Role::Data) => self.note_all(&tuple.elems, &role),
            (Expr::Array(array), Role::Data) => self.note_all(&array.elems, &role),
            (Expr::Call(call), Role::Data) => self.note_all(&call.args, &role),
            (Expr::Struct(value), Role::Data) => {
                self.note_all(value.fields.iter().map(|field| &field.expr), &role);
            }
            (Expr::Array(array), _) => self.note_list(array.elems.iter()),
            (Expr::Repeat(repeat), _) => self.note(&repeat.expr, Role::Data),
            (Expr::Call(call), _) if !analysis::is_capitalised(&call.func) => {
                let name = analysis::called_name(&call.func).unwrap_or_default();
                self.note_all(&call.args, &Role::Argument(name));
            }
            (Expr::MethodCall(call), _) => {
                self.note(&call.receiver, Role::Receiver(call.method.to_string()));
                self.note_all(&call.args, &Role::Argument(call.method.to_string()));
            }
            (Expr::Index(index), _) => self.note(&index.index, Role::Index),
            (Expr::ForLoop(repeat), _) => self.note(&repeat.expr, Role::Iterated),
            (Expr::Range(range), _) => {
                let ends = range.start.iter().chain(&range.end);
                self.note_all(ends.map(|end| &**end), &Role::Bound);
            }
            (Expr::If(choice), _) if analysis::chooses_operand(choice) => {
                self.note(&choice.cond, Role::ChoiceOfOperand);
            }
            (Expr::Binary(both), _) => self.note_operands(both),
            _ => {}
        }
        role
    }

    fn note_operands(&mut self, both: &syn::ExprBinary) {
        let (operands, operators) = binary::flatten(both);
        for (operator, sides) in operators.into_iter().zip(operands.windows(2)) {
            match binary::kind(operator) {
                Some(Kind::Comparison(_)) => self.note_all(sides.iter().copied(), &Role::Compared),
                Some(Kind::Arithmetic(Op::Add | Op::Sub) | Kind::Assignment(Op::Add | Op::Sub)) => {
                    self.note(sides[1], Role::Addend);
                }
                _ => {}
            }
        }
    }

    fn note_all<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>, role: &Role) {
        for expr in exprs {
            self.note(expr, role.clone());
        }
    }
}
