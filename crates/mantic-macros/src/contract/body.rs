//! Runs the user's body so that control comes back after it, whichever way it exits.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Block, Lifetime};

use super::function::{Argument, Function, Passing};
use super::{exits, moves};
use crate::syntax::tokens::{generated_at, local};

pub(super) struct Body<'a> {
    pub(super) function: &'a Function,
    /// The variable that stands for the result type.
    pub(super) output: &'a Ident,
    /// The variable with the `Call` that an invariant guards, which must be entered for the body.
    pub(super) call: Option<&'a Ident>,
    /// The variables that the checks after the body read.
    pub(super) read_after: &'a [Ident],
}

impl Body<'_> {
    /// An expression that runs the body, and has its result.
    pub(super) fn run(&self) -> TokenStream {
        let function = self.function;
        if function.is_async {
            return self.as_async_block();
        }
        // A closure cannot be called in a `const fn`, and does not know its function's caller.
        let result = if function.is_const() || function.has_attribute("track_caller") {
            self.as_labelled_block()
        } else {
            let (output, block) = (self.output, self.block());
            quote!(#output.call(|| #block))
        };
        let Some(call) = self.call else {
            return result;
        };
        let running = local("_running");
        quote!({
            let #running = #call.enter();
            #result
        })
    }

    fn as_async_block(&self) -> TokenStream {
        let captures = self
            .function
            .arguments
            .iter()
            .map(|each| self.capture(each));
        let (output, block) = (self.output, self.block());
        let result = typed(output, &block);
        let future = quote!(async {
            if false {
                return #output.conjure();
            }
            #(#captures)*
            #result
        });
        match self.call {
            Some(call) => quote!(#call.enter_async(#future).await),
            None => quote!(#future.await),
        }
    }

    /// Keeps the async block from holding a shared borrow of an argument, which would make the
    /// future `Send` only if the argument is `Sync`.
    fn capture(&self, argument: &Argument) -> Option<TokenStream> {
        let name = &argument.name;
        let is_receiver = name == "self";
        match argument.passing {
            Passing::Exclusive => {
                let subject = self.function.subject.as_ref().filter(|_| is_receiver);
                let name = subject.unwrap_or(name);
                Some(quote!(let _ = &mut *#name;))
            }
            Passing::Owned if !is_receiver && !self.read_after.contains(name) => {
                // A `mut` argument is lent, so that its `mut` is still needed.
                Some(if argument.is_mut {
                    quote!(let _ = &mut #name;)
                } else {
                    let rebound = Ident::new(&name.to_string(), name.span());
                    quote!(let #rebound = #name; let _ = &#rebound;)
                })
            }
            _ => None,
        }
    }

    fn as_labelled_block(&self) -> TokenStream {
        let output = self.output;
        let label = Lifetime::new("'body", Span::mixed_site());
        let mut block = self.block();
        let opaque_macro = exits::redirect(&mut block, &label, output);
        let result = typed(output, &block);
        let result = quote!(#output.of(#label: { #result }));
        let Some(span) = opaque_macro else {
            return result;
        };

        let name = &self.function.name;
        let span = generated_at(span);
        let guard = Ident::new("exit_guard", span);
        let make_guard = if self.function.is_const() {
            quote!(::mantic::__private::ReturnInsideMacroSkipsPostcondition(#name))
        } else {
            quote_spanned!(span=> ::mantic::__private::exit_guard!(#name))
        };
        let value = local("value");
        quote!({
            let #guard = #make_guard;
            let #value = #result;
            ::core::mem::forget(#guard);
            #value
        })
    }

    /// The body, changed to borrow the `&mut` arguments that are read after it.
    fn block(&self) -> Block {
        let mut block = self.function.body.clone();
        for Argument { name, passing, .. } in &self.function.arguments {
            if *passing != Passing::Exclusive || !self.read_after.contains(name) {
                continue;
            }
            match &self.function.subject {
                Some(subject) if name == "self" => moves::reborrow_receiver(&mut block, subject),
                _ => {
                    let lend = quote!(let #name = &mut *#name; let _ = &#name;);
                    block
                        .stmts
                        .insert(0, syn::Stmt::Expr(syn::Expr::Verbatim(lend), None));
                }
            }
        }
        block
    }
}

/// The block as an expression of the result type. It does not count as diverging even if the block
/// does, so what follows it draws no warning about unreachable code.
pub(super) fn typed(output: &Ident, block: &Block) -> TokenStream {
    quote!(if true #block else { #output.conjure() })
}
