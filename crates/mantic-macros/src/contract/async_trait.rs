//! Sees through `#[async_trait]`, which expands before the attributes on its methods.
//!
//! By then the method returns `Pin<Box<dyn Future<Output = T>>>`, and its body is
//! `Box::pin(async move { let __self = self; ..; let __ret: T = BODY; __ret })`. A contract is about
//! `BODY` and `T`.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::visit::{self, Visit};
use syn::{
    AssocType, Block, Expr, FnArg, ImplItemFn, Pat, ReceiverKind, ReturnType, Signature, Stmt,
    Type, WherePredicate, parse_quote,
};

use crate::syntax::tokens::{has_word, rename};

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

/// Whether the parameter is the `__arg0` that `#[async_trait]` has put in place of a pattern.
pub(super) fn stands_for_pattern(input: &FnArg) -> bool {
    matches!(input, FnArg::Typed(typed)
        if matches!(&*typed.pat, Pat::Ident(name) if name.ident.to_string().starts_with("__arg")))
}

/// The body that `#[async_trait]` would have made of `call.await`, where `call` names the
/// receiver as `self`. Adds the bound that such a body needs.
pub(super) fn boxed(signature: &mut Signature, call: TokenStream) -> Block {
    let ReturnType::Type(_, future) = &signature.output else {
        return parse_quote!({ #call });
    };
    let is_send = has_word(future, "Send");
    let (output, mut receiver, mut call) = (output(signature).cloned(), None, call);
    if let Some(taken) = signature.receiver() {
        let (name, token) = (Ident::new(SELF, taken.self_token.span), taken.self_token);
        (receiver, call) = (
            Some(quote!(let #name = #token;)),
            rename(call, "self", &name),
        );
        let bound = match &taken.kind {
            ReceiverKind::Reference(_, _, None) => quote!(::core::marker::Sync),
            ReceiverKind::Typed(..) => quote!(::core::marker::Send + ::core::marker::Sync),
            _ => quote!(::core::marker::Send),
        };
        let bounds = &mut signature.generics.make_where_clause().predicates;
        bounds.extend(is_send.then(|| -> WherePredicate { parse_quote!(Self: #bound) }));
    }
    parse_quote!({
        Box::pin(async move {
            if let ::core::option::Option::Some(__ret) = ::core::option::Option::None::<#output> {
                #[allow(unreachable_code)]
                return __ret;
            }
            #receiver
            let __ret: #output = { #call.await };
            __ret
        })
    })
}

pub(super) fn is_expanded(signature: &Signature) -> bool {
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
