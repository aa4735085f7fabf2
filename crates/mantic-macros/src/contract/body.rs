//! Runs the user's body so that control comes back after it, whichever way it exits.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Block, Expr, Lifetime, Stmt};

use super::captures::{Captures, Held};
use super::function::{Argument, Function};
use super::{exits, moves};
use crate::syntax::tokens::{generated_at, local};
use crate::syntax::types::Passing;

pub(super) struct Body<'a> {
    pub(super) function: &'a Function,
    pub(super) captures: &'a Captures<'a>,
    /// The variable that stands for the result type.
    pub(super) output: &'a Ident,
    /// The variable with the `GuardedCall` that an invariant guards, which must be entered for the
    /// body.
    pub(super) call: Option<&'a Ident>,
    /// The variables that the checks after the body read.
    pub(super) read_after: &'a [Ident],
    /// Whether the function gains `#[track_caller]`, from which a closure must shield the body.
    pub(super) gains_tracking: bool,
}

impl Body<'_> {
    /// Statements that run the body, and end in its result. `finish` puts the checks behind an
    /// expression that has the result.
    pub(super) fn run(&self, finish: &dyn Fn(TokenStream) -> TokenStream) -> TokenStream {
        let function = self.function;
        // A closure cannot be called in a `const fn`, and does not know its function's caller.
        let must_redirect =
            !function.is_async && (function.is_const() || function.has_attribute("track_caller"));
        if must_redirect {
            return finish(self.entered(self.as_labelled_block()));
        }
        // Only a closure catches a `return` that a macro hides.
        if self.captures.keep_order(self.read_after) || exits::may_hide_exit(&function.body) {
            return finish(self.entered(self.enclosed(self.block(), self.read_after)));
        }

        let checked = finish(self.entered(self.as_labelled_block()));
        if self.gains_tracking || function.is_async && self.call.is_some() {
            let block = Block {
                brace_token: Default::default(),
                stmts: vec![Stmt::Expr(Expr::Verbatim(checked), None)],
            };
            return self.enclosed(block, &[]);
        }
        checked
    }

    /// The expression, while the call is marked as running. An async block marks it at each poll.
    fn entered(&self, result: TokenStream) -> TokenStream {
        let Some(call) = self.call.filter(|_| !self.function.is_async) else {
            return result;
        };
        let running = local("_running");
        quote!({
            let #running = #call.enter();
            #result
        })
    }

    /// An expression that runs the block in a closure or an async block.
    fn enclosed(&self, mut block: Block, read_outside: &[Ident]) -> TokenStream {
        let (output, held) = (self.output, local("_held"));
        let Held { places, unused } = self.captures.held(read_outside);
        let hold = (!places.is_empty()).then(|| never(quote!(let #held = (#(#places,)*))));
        let captures =
            quote!(#hold #(#[allow(clippy::used_underscore_binding)] let _ = &#unused;)*);

        if self.function.is_async {
            let tie = never(quote!(return #output.unreachable_value()));
            let result = labelled(block, output);
            let future = quote!(async { #tie #captures #result });
            return match self.call {
                Some(call) => quote!(#call.enter_async(#future).await),
                None => quote!(#future.await),
            };
        }
        prepend(&mut block, captures);
        // Inlining saves a call in unoptimized builds, but an inlined closure inherits no target
        // features.
        let may_inline = !self.function.has_attribute("target_feature");
        let inline = may_inline.then(|| quote!(#[inline(always)]));
        quote!(#output.call(#inline || #block))
    }

    fn as_labelled_block(&self) -> TokenStream {
        let output = self.output;
        let mut block = self.block();
        let label = label(&block);
        let opaque_macro = exits::redirect(&mut block, &label, output);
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
    let label = label(&block);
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

/// A block has the edition of its first token, and that decides when the temporaries of its last
/// expression are dropped. So the label takes the span of the user's brace.
pub(super) fn label(block: &Block) -> Lifetime {
    Lifetime::new("'__mantic_body", block.brace_token.span.open())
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
