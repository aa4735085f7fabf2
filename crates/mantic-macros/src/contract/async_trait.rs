//! Sees through `#[async_trait]`, which expands before the attributes on its methods.
//!
//! By then the method returns `Pin<Box<dyn Future<Output = T>>>`, and its body is
//! `Box::pin(async move { let __self = self; ..; let __ret: T = BODY; __ret })`. A contract is about
//! `BODY` and `T`.

use syn::visit::{self, Visit};
use syn::{AssocType, Block, Expr, ImplItemFn, Signature, Stmt, Type};

/// What the body calls `self`.
pub(super) const SELF: &str = "__self";

pub(super) fn body(item: &mut ImplItemFn) -> Option<&mut Block> {
    if !is_expanded(&item.sig) {
        return None;
    }
    let [Stmt::Expr(Expr::Call(pin), None)] = &mut item.block.stmts[..] else {
        return None;
    };
    let Expr::Async(future) = pin.args.first_mut()? else {
        return None;
    };
    let mut statements = future.block.stmts.iter_mut().rev();
    statements.find_map(|statement| match statement {
        Stmt::Local(local) => as_block(&mut local.init.as_mut()?.expr),
        Stmt::Expr(expr, None) => as_block(expr),
        _ => None,
    })
}

pub(super) fn output(signature: &Signature) -> Option<&Type> {
    let mut finder = FutureOutput(None);
    if is_expanded(signature) {
        finder.visit_return_type(&signature.output);
    }
    finder.0
}

fn is_expanded(signature: &Signature) -> bool {
    let mut lifetimes = signature.generics.lifetimes();
    lifetimes.any(|parameter| parameter.lifetime.ident == "async_trait")
}

fn as_block(expr: &mut Expr) -> Option<&mut Block> {
    match expr {
        Expr::Block(block) => Some(&mut block.block),
        _ => None,
    }
}

struct FutureOutput<'a>(Option<&'a Type>);

impl<'a> Visit<'a> for FutureOutput<'a> {
    fn visit_assoc_type(&mut self, binding: &'a AssocType) {
        if binding.ident == "Output" {
            self.0.get_or_insert(&binding.ty);
        } else {
            visit::visit_assoc_type(self, binding);
        }
    }
}
