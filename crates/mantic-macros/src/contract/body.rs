//! Runs the user's body so that control comes back after it, whichever way it exits.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Block, Expr, Lifetime, Stmt};

use super::function::{Argument, Function};
use super::{exits, moves};
use crate::syntax::names::used_in;
use crate::syntax::tokens::{generated_at, local};
use crate::syntax::types::Passing;
use crate::syntax::types::is_primitive;

pub(super) struct Body<'a> {
    pub(super) function: &'a Function,
    /// The variable that stands for the result type.
    pub(super) output: &'a Ident,
    /// The variable with the `GuardedCall` that an invariant guards, which must be entered for the
    /// body.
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
            self.as_closure()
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

    fn as_closure(&self) -> TokenStream {
        let (output, mut block) = (self.output, self.block());
        // A borrow through an argument that holds a `&mut` cannot outlive a closure that only
        // borrows the argument. A result may keep one, and so may an assignment to the argument.
        let may_keep_borrow = self.function.output().is_some_and(|ty| !is_primitive(ty))
            || self
                .function
                .arguments
                .iter()
                .any(|argument| argument.is_mut);
        if may_keep_borrow {
            prepend(&mut block, self.captures());
        }
        // Inlining saves a call in unoptimized builds, but an inlined closure inherits no target
        // features.
        let may_inline = !self.function.has_attribute("target_feature");
        let inline = may_inline.then(|| quote!(#[inline(always)]));
        quote!(#output.call(#inline || #block))
    }

    fn as_async_block(&self) -> TokenStream {
        let output = self.output;
        let tie = never(quote!(return #output.unreachable_value()));
        // A shared borrow of an argument would make the future `Send` only if that is `Sync`.
        let captures = self.captures();
        let result = labelled(self.block(), output);
        let future = quote!(async { #tie #captures #result });
        match self.call {
            Some(call) => quote!(#call.enter_async(#future).await),
            None => quote!(#future.await),
        }
    }

    /// Makes a closure or an async block hold each argument as fully as the checks after it allow.
    /// Arguments are named last to first, so that they drop in their usual order.
    fn captures(&self) -> TokenStream {
        let used = used_in(&self.function.body);
        let mut captures = Vec::new();
        for argument in self.function.arguments.iter().rev() {
            let name = self.function.name_in_body(argument);
            // Any other unused capture would draw a warning.
            if !used.contains(name) && !name.to_string().starts_with('_') {
                continue;
            }
            let can_move = !self.read_after.contains(&argument.name);
            match argument.passing {
                Passing::Exclusive if argument.is_mut && can_move => captures.push(quote!(#name)),
                Passing::Exclusive => captures.push(quote!(&mut *#name)),
                Passing::Owned if can_move && argument.may_move() => captures.push(quote!(#name)),
                _ => {}
            }
        }
        let held = local("_held");
        never(quote!(let #held = (#(#captures,)*)))
    }

    fn as_labelled_block(&self) -> TokenStream {
        let output = self.output;
        let mut block = self.block();
        let opaque_macro = exits::redirect(&mut block, &label(), output);
        let result = labelled(block, output);
        let result = quote!(#output.of(#result));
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
                    prepend(&mut block, quote!(let #name = &mut *#name; let _ = &#name;));
                }
            }
        }
        block
    }
}

/// The block as an expression that does not count as diverging even if the block does, so that
/// what follows it draws no warning about unreachable code.
pub(super) fn labelled(mut block: Block, output: &Ident) -> TokenStream {
    let label = label();
    prepend(
        &mut block,
        never(quote!(break #label #output.unreachable_value())),
    );
    quote!(#label: #block)
}

/// Declares `output`, and ties it to the result type of the function.
pub(super) fn declare(output: &Ident) -> TokenStream {
    let tie = never(quote!(return #output.unreachable_value()));
    quote! {
        let #output = ::mantic::__private::Output::UNKNOWN;
        #tie
    }
}

/// A statement that the type checker sees, and the analysis of moves and drops does not. Even under
/// `if false`, an exit would add drop flags to a future, and be an error in some `const fn`s.
fn never(statement: TokenStream) -> TokenStream {
    quote! {
        if false {
            loop {}
            #[allow(unreachable_code, clippy::diverging_sub_expression, clippy::used_underscore_binding)]
            #statement;
        }
    }
}

pub(super) fn label() -> Lifetime {
    Lifetime::new("'body", Span::mixed_site())
}

/// Puts statements first, but behind the leading items, where a lint wants them.
fn prepend(block: &mut Block, statements: TokenStream) {
    let items = block
        .stmts
        .iter()
        .take_while(|each| matches!(each, Stmt::Item(_)));
    block
        .stmts
        .insert(items.count(), Stmt::Expr(Expr::Verbatim(statements), None));
}
