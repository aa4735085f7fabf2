//! Finds the expressions whose values are assigned, stored in a field or returned.
//!
//! Only the enclosing code can tell that a value is stored, and under what name. So the visitor
//! notes such an expression on the way down, and asks about it on arrival.

use std::collections::HashMap;
use std::ptr;

use syn::{Block, Expr, FieldValue, Local, Pat, Stmt};

use super::site::StoredValue;
use super::{analysis, binary};
use crate::syntax::SourceText;

const RESULT: &str = "the result";

pub(super) struct Stores<'a> {
    source: &'a SourceText<'a>,
    /// The stored expressions that the visitor has yet to reach, by their addresses in the syntax
    /// tree.
    ahead: HashMap<*const Expr, StoredValue>,
}

impl<'a> Stores<'a> {
    pub(super) fn new(source: &'a SourceText<'a>) -> Stores<'a> {
        let ahead = HashMap::new();
        Stores { source, ahead }
    }

    pub(super) fn note_local(&mut self, local: &Local) {
        let pattern = match &local.pat {
            Pat::Type(typed) => &typed.pat,
            other => other,
        };
        if let (Pat::Ident(variable), Some(init)) = (pattern, &local.init)
            && variable.by_ref.is_none()
            && init.diverge.is_none()
            // A leading underscore says that nothing reads the value.
            && !variable.ident.to_string().starts_with('_')
        {
            self.note(&init.expr, StoredValue::named(variable.ident.to_string()));
        }
    }

    pub(super) fn note_field(&mut self, field: &FieldValue) {
        let mut stored = StoredValue::named(format!("field {}", self.source.quote(&field.member)));
        stored.is_shorthand = field.colon_token.is_none();
        self.note(&field.expr, stored);
    }

    pub(super) fn note_result(&mut self, body: &Block) {
        self.note_tail(body, StoredValue::named(RESULT));
    }

    /// Notes the stored parts of `expr`. Returns how `expr` itself is stored, if it is.
    pub(super) fn enter(&mut self, expr: &Expr) -> Option<StoredValue> {
        match expr {
            Expr::Assign(assign) if analysis::is_place(&assign.left) => {
                let name = self.source.quote(&assign.left);
                self.note(&assign.right, StoredValue::named(name));
            }
            Expr::Binary(both) if binary::assigns(&both.op) => {
                let name = format!("the change to {}", self.source.quote(&both.left));
                self.note(&both.right, StoredValue::named(name));
            }
            Expr::Return(leave) => self.note(leave.expr.as_ref()?, StoredValue::named(RESULT)),
            _ => {}
        }
        let stored = self.ahead.remove(&ptr::from_ref(expr))?;
        self.pass_down(expr, stored)
    }

    /// Hands `stored` to the expressions that make the value, so that each branch has faults of its
    /// own. Returns it if it belongs to `expr` itself.
    fn pass_down(&mut self, expr: &Expr, stored: StoredValue) -> Option<StoredValue> {
        match expr {
            Expr::Paren(inner) => self.note(&inner.expr, stored),
            Expr::Block(inner) => self.note_tail(&inner.block, stored),
            Expr::Unsafe(inner) => self.note_tail(&inner.block, stored),
            Expr::If(choice) => {
                self.note(&choice.else_branch.as_ref()?.1, stored.clone());
                self.note_tail(&choice.then_branch, stored);
            }
            Expr::Match(choice) => {
                for arm in &choice.arms {
                    self.note(&arm.body, stored.clone());
                }
            }
            Expr::Tuple(tuple) => {
                for (index, part) in tuple.elems.iter().enumerate() {
                    let name = format!("part {index} of {}", stored.name);
                    self.note(part, StoredValue::named(name));
                }
            }
            Expr::Call(call) if call.args.len() == 1 && analysis::is_capitalised(&call.func) => {
                let name = format!("the value in {}", stored.name);
                self.note(&call.args[0], StoredValue::named(name));
                return (analysis::called_name(&call.func)? == "Some").then_some(stored);
            }
            _ => return Some(stored),
        }
        None
    }

    fn note(&mut self, expr: &Expr, stored: StoredValue) {
        self.ahead.insert(ptr::from_ref(expr), stored);
    }

    fn note_tail(&mut self, block: &Block, stored: StoredValue) {
        if let Some(Stmt::Expr(tail, None)) = block.stmts.last() {
            self.note(tail, stored);
        }
    }
}
