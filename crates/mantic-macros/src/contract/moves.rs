//! Finds where a body moves an argument, which a check after the body must allow for.

use proc_macro2::Ident;
use quote::{ToTokens, quote};
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprForLoop, Item, Local, Macro, Pat, Stmt, parse_quote_spanned};

use crate::syntax::names::{as_variable, free_in, is_bound_in};
use crate::syntax::tokens::{generated_at, local, macro_arguments, rename};

/// Whether the body surely moves the argument, unless it is `Copy`. In doubt the answer is no,
/// which leaves any error to the borrow checker.
pub(super) fn is_moved(body: &Block, name: &Ident) -> bool {
    let mut moves = Moves { name, found: false };
    moves.visit_block(body);
    moves.found && !is_bound_in(body, name)
}

/// Lends `&mut self` where the body would move it: in `for x in self`, `let this = self` and a
/// `move` closure.
///
/// An argument of a call stays as it is. Rust usually reborrows it, and more leniently.
pub(super) fn reborrow_receiver(body: &mut Block, subject: &Ident) {
    Reborrow { subject }.visit_block_mut(body);
}

fn binds_by_value(pattern: &Pat) -> bool {
    matches!(pattern, Pat::Ident(binding) if binding.by_ref.is_none())
}

struct Moves<'a> {
    name: &'a Ident,
    found: bool,
}

impl Moves<'_> {
    fn consume<'e>(&mut self, values: impl IntoIterator<Item = &'e Expr>) {
        self.found |= values
            .into_iter()
            .any(|value| as_variable(value) == Some(self.name));
    }
}

impl Visit<'_> for Moves<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Array(array) => self.consume(&array.elems),
            Expr::Assign(assignment) => self.consume([&*assignment.right]),
            Expr::Call(call) => self.consume(&call.args),
            Expr::ForLoop(each) => self.consume([&*each.expr]),
            Expr::MethodCall(call) => {
                let takes_receiver = call.method.to_string().starts_with("into");
                self.consume(takes_receiver.then_some(&*call.receiver));
                self.consume(&call.args);
            }
            Expr::Return(exit) => self.consume(exit.expr.as_deref()),
            Expr::Struct(literal) => self.consume(literal.fields.iter().map(|field| &field.expr)),
            Expr::Tuple(tuple) => self.consume(&tuple.elems),
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_block(&mut self, block: &Block) {
        if let Some(Stmt::Expr(tail, None)) = block.stmts.last() {
            self.consume([tail]);
        }
        visit::visit_block(self, block);
    }

    fn visit_local(&mut self, local: &Local) {
        if binds_by_value(&local.pat) {
            self.consume(local.init.as_ref().map(|init| &*init.expr));
        }
        visit::visit_local(self, local);
    }

    fn visit_macro(&mut self, call: &Macro) {
        if call.path.is_ident("vec") {
            self.consume(macro_arguments(call).iter().flatten());
        }
    }

    fn visit_item(&mut self, _nested: &Item) {}
}

struct Reborrow<'a> {
    subject: &'a Ident,
}

impl Reborrow<'_> {
    fn lend(&self, value: &mut Expr) {
        if let Some(receiver) = as_variable(value).filter(|name| *name == self.subject) {
            *value = parse_quote_spanned!(generated_at(receiver.span())=> &mut *#receiver);
        }
    }
}

impl VisitMut for Reborrow<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let captures_by_move = match &*expr {
            Expr::Closure(closure) => closure.capture.is_some(),
            Expr::Async(block) => block.capture.is_some(),
            _ => false,
        };
        if !captures_by_move || !free_in(expr).contains(self.subject) {
            return visit_mut::visit_expr_mut(self, expr);
        }
        let (subject, lent) = (self.subject, local("lent"));
        let capturer = rename(expr.to_token_stream(), &subject.to_string(), &lent);
        *expr = Expr::Verbatim(quote!(({
            let #lent = &mut *#subject;
            #capturer
        })));
    }

    fn visit_expr_for_loop_mut(&mut self, each: &mut ExprForLoop) {
        self.lend(&mut each.expr);
        visit_mut::visit_expr_for_loop_mut(self, each);
    }

    fn visit_local_mut(&mut self, local: &mut Local) {
        if binds_by_value(&local.pat)
            && let Some(init) = &mut local.init
        {
            self.lend(&mut init.expr);
        }
        visit_mut::visit_local_mut(self, local);
    }

    fn visit_item_mut(&mut self, _nested: &mut Item) {}
}
