//! Puts the checks around a function's body.
//!
//! The new body has two halves, of which `cfg(debug_assertions)` keeps one. In the half for
//! release builds the user's body stands untouched, and the checks follow as dead code. That is
//! why they are type-checked there, and yet cannot change the machine code.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse_quote;

use super::body::{self, Body};
use super::captures::Captures;
use super::clauses::Contract;
use super::contexts::Contexts;
use super::function::Function;
use super::{closure_hint, docs, invariant, moves};
use crate::clause::Clause;
use crate::compare::{Callee, cross_check};
use crate::syntax::borrows::may_borrow_receiver;
use crate::syntax::tokens::{generated_at, local, rename};
use crate::syntax::types::Passing;

pub(super) fn expand(contract: &Contract, function: &Function) -> syn::Result<TokenStream> {
    if contract.clauses().next().is_none() && contract.same_as.is_empty() && !contract.is_deferred {
        return Ok(function.item.to_token_stream());
    }
    let is_always_on =
        contract.enclosing.is_wrapper || contract.clauses().any(Clause::is_always_on);
    let lent = contract.ensures.iter().flat_map(Clause::lent_variables);
    let captures = Captures::new(function, lent.collect());
    let names_caller = !contract.requires.is_empty() && can_name_caller(function, &captures);
    let checks = Checks::new(contract, function, names_caller)?;

    let checked = checks.around_body(function, &captures);
    let mut item = function.with_body(if is_always_on {
        checked
    } else {
        let bare = checks.behind_body(function);
        quote! {
            #[cfg(debug_assertions)]
            { #checked }
            #[cfg(not(debug_assertions))]
            #[allow(unreachable_code, clippy::diverging_sub_expression)]
            { #bare }
        }
    });

    if names_caller && !function.has_attribute("track_caller") {
        item.attrs.push(if is_always_on {
            parse_quote!(#[track_caller])
        } else {
            parse_quote!(#[cfg_attr(debug_assertions, track_caller)])
        });
    }
    item.attrs.extend(docs::function(contract));
    Ok(item.into_token_stream())
}

/// Whether the function has `#[track_caller]` or can be given it unnoticed. The body then runs in
/// a closure, so that its own panics keep their places.
fn can_name_caller(function: &Function, captures: &Captures<'_>) -> bool {
    if function.is_async || function.is_const() {
        return false;
    }
    let has_fixed_abi = function.item.sig.abi.is_some()
        || function.name == "main"
        || ["no_mangle", "export_name"]
            .iter()
            .any(|name| function.has_attribute(name));
    !has_fixed_abi && captures.keep_order(&[]) || function.has_attribute("track_caller")
}

/// The statements that go before and after the body.
struct Checks {
    before: TokenStream,
    after: TokenStream,
    ret: Ident,
    call: Option<Ident>,
    read_after: Vec<Ident>,
    gains_tracking: bool,
    /// An alternative may have an `.await`.
    may_wait: bool,
}

impl Checks {
    fn new(contract: &Contract, function: &Function, names_caller: bool) -> syn::Result<Checks> {
        let mut read_after = Vec::from_iter(contract.own_at_exit().flat_map(Clause::variables));
        // In a `macro_rules!`, only the user's own token can name the variable that they mean.
        let written_ret = read_after.iter().find(|name| *name == "ret").cloned();
        let ret = match function.argument("ret") {
            Some(_) => local("ret"),
            None => written_ret.unwrap_or_else(|| Ident::new("ret", Span::call_site())),
        };

        let contexts = Contexts::new(function, names_caller);
        let guard = invariant::expand(contract, function, &contexts, &ret);

        let mut before = guard.entry;
        let mut after = TokenStream::new();
        for clause in &contract.invariants {
            before.extend(clause.check(&contexts.invariant_at_entry));
        }
        for clause in &contract.requires {
            before.extend(clause.check(&contexts.precondition));
        }
        before.extend(explain_moves(function, &read_after));
        for (index, clause) in contract.ensures.iter().enumerate() {
            let storage = local(&format!("old_values_{index}"));
            let (save, mut check) = clause.check_around(&contexts.postcondition, &storage);
            if let Some(receiver) = lent_receiver(function, clause) {
                check = explain_borrow(receiver, check);
            }
            before.extend(save);
            after.extend(check);
        }
        for clause in &contract.invariants {
            after.extend(clause.check(&contexts.invariant_at_exit));
        }
        after.extend(guard.exit);
        if !contract.same_as.is_empty() {
            let (signature, subject) = (&function.item.sig, function.subject.clone());
            let callee = Callee::new(signature, function.output(), function.is_async, subject)?;
            let cross = cross_check(&contract.same_as, &callee, &contract.enclosing, &ret);
            before.extend(cross.before);
            after.extend(cross.after);
            read_after.extend(cross.read_after);
        }

        if guard.reads_receiver_at_exit {
            read_after.push(Ident::new("self", Span::call_site()));
        }
        Ok(Checks {
            may_wait: function.is_async && !contract.same_as.is_empty(),
            gains_tracking: names_caller && !function.has_attribute("track_caller"),
            before,
            after,
            ret,
            call: guard.call,
            read_after,
        })
    }

    fn around_body(&self, function: &Function, captures: &Captures<'_>) -> TokenStream {
        let Checks {
            before, after, ret, ..
        } = self;
        let output = local("output");
        let declaration = body::declare(&output);
        let start = quote!(#declaration #before);
        if after.is_empty() && !self.gains_tracking {
            let result = body::labelled(function.body.clone(), &output);
            return quote!(#start #result);
        }

        let body = Body {
            function,
            captures,
            output: &output,
            call: self.call.as_ref(),
            read_after: &self.read_after,
            gains_tracking: self.gains_tracking,
        };
        let hint = function
            .output()
            .and_then(|ty| closure_hint::hint(ty, &output));
        let run = body.run(&|result| match function.never_returns() {
            true => result,
            false => quote!(let #ret = #result; #after #ret),
        });
        quote!(#start #hint #run)
    }

    /// The body comes first, since it alone tells the type behind an `impl Trait`. No path leads
    /// from the dead code to an exit, not even by unwinding: it would add drop flags to a future.
    fn behind_body(&self, function: &Function) -> TokenStream {
        let Checks {
            before, after, ret, ..
        } = self;
        let (output, checks) = (local("output"), local("_checks"));
        let declaration = body::declare(&output);
        let (label, block) = (body::label(&function.body), &function.body);
        let unused = if self.may_wait {
            quote!(async)
        } else {
            quote!(||)
        };
        quote! {
            if true {
                return #label: #block;
            }
            #declaration
            let #checks = #unused {
                #before
                let #ret = #output.unreachable_value();
                #after
                let _ = &#ret;
            };
            loop {}
        }
    }
}

/// Demands `Copy` of each argument that the body moves and a later check reads.
fn explain_moves(function: &Function, read_after: &[Ident]) -> TokenStream {
    let mut demands = TokenStream::new();
    for argument in &function.arguments {
        let Some(read) = read_after.iter().find(|name| **name == argument.name) else {
            continue;
        };
        let name = function.name_in_body(argument);
        if argument.may_move() && moves::is_moved(&function.body, name) {
            let mut name = name.clone();
            name.set_span(name.span().located_at(read.span()));
            let span = generated_at(read.span());
            demands.extend(quote_spanned!(span=> ::mantic::__private::still_there(&#name);));
        }
    }
    demands
}

/// The receiver, at the place where the clause reads it, if the result may still borrow it. Without
/// a closure the compiler tells fields apart, so the clause may be fine as it is.
fn lent_receiver(function: &Function, clause: &Clause) -> Option<Ident> {
    let is_exclusive = function.argument("self")?.passing == Passing::Exclusive;
    let is_lent = is_exclusive && may_borrow_receiver(function.output()?, &function.item.sig);
    let has_closure = !function.is_const() && !function.has_attribute("track_caller");
    let read = clause.variables().find(|name| name == "self");
    let read = read.filter(|_| is_lent && has_closure)?;
    let mut receiver = function.subject.clone()?;
    receiver.set_span(receiver.span().located_at(read.span()));
    Some(receiver)
}

/// Makes the check reach the receiver through a macro whose name advises on a borrow error.
fn explain_borrow(receiver: Ident, check: TokenStream) -> TokenStream {
    let this = local("receiver");
    let check = rename(check, &receiver.to_string(), &this);
    let reborrow = quote_spanned! {generated_at(receiver.span())=>
        ::mantic::__private::the_result_borrows_self_so_write_this_with_ret_and_old!(#receiver)
    };
    quote!({
        let #this = #reborrow;
        #check
    })
}
