//! Finds where a body gives an argument away, which a check after the body must allow for.

use proc_macro2::Ident;
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Item, Local, Macro, Pat, Stmt, parse_quote_spanned};

use crate::syntax::names::{as_variable, is_bound_in};
use crate::syntax::tokens::{generated_at, macro_arguments};

/// Whether the body surely moves the argument, unless it is `Copy`. In doubt the answer is no,
/// and the borrow checker has the last word.
pub(super) fn is_moved(body: &Block, name: &Ident) -> bool {
    let mut is_moved = false;
    let mut moves = Moves {
        name,
        on_move: &mut |_| is_moved = true,
    };
    moves.visit_block_mut(&mut body.clone());
    is_moved && !is_bound_in(body, name)
}

/// Lends `&mut self` where the body would move it, as `for x in self` does.
pub(super) fn reborrow_receiver(body: &mut Block, subject: &Ident) {
    let mut reborrow = |expr: &mut Expr| {
        let receiver = as_variable(expr).unwrap_or(subject);
        *expr = parse_quote_spanned!(generated_at(receiver.span())=> (&mut *#receiver));
    };
    let mut moves = Moves {
        name: subject,
        on_move: &mut reborrow,
    };
    moves.visit_block_mut(body);
}

struct Moves<'a> {
    name: &'a Ident,
    on_move: &'a mut dyn FnMut(&mut Expr),
}

impl Moves<'_> {
    fn consume(&mut self, expr: &mut Expr) {
        if as_variable(expr) == Some(self.name) {
            (self.on_move)(expr);
        }
    }
}

impl VisitMut for Moves<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        let consumed: Vec<&mut Expr> = match expr {
            Expr::Array(array) => array.elems.iter_mut().collect(),
            Expr::Assign(assignment) => vec![&mut assignment.right],
            Expr::Call(call) => call.args.iter_mut().collect(),
            Expr::ForLoop(each) => vec![&mut each.expr],
            Expr::MethodCall(call) => {
                let takes_receiver = call.method.to_string().starts_with("into");
                let receiver = takes_receiver.then_some(&mut *call.receiver);
                call.args.iter_mut().chain(receiver).collect()
            }
            Expr::Return(exit) => exit.expr.as_deref_mut().into_iter().collect(),
            Expr::Struct(literal) => literal
                .fields
                .iter_mut()
                .map(|each| &mut each.expr)
                .collect(),
            Expr::Tuple(tuple) => tuple.elems.iter_mut().collect(),
            _ => Vec::new(),
        };
        for expr in consumed {
            self.consume(expr);
        }
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        visit_mut::visit_block_mut(self, block);
        if let Some(Stmt::Expr(tail, None)) = block.stmts.last_mut() {
            self.consume(tail);
        }
    }

    fn visit_local_mut(&mut self, local: &mut Local) {
        visit_mut::visit_local_mut(self, local);
        if let (Pat::Ident(binding), Some(init)) = (&local.pat, &mut local.init)
            && binding.by_ref.is_none()
        {
            self.consume(&mut init.expr);
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        if call.path.is_ident("vec")
            && let Some(mut elements) = macro_arguments(call)
        {
            for element in &mut elements {
                self.visit_expr_mut(element);
                self.consume(element);
            }
            call.tokens = elements.into_token_stream();
        }
    }

    fn visit_item_mut(&mut self, _nested: &mut Item) {}
}
