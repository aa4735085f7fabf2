//! Rejects a clause that cannot mean anything where it stands.

use proc_macro2::Ident;
use syn::Error;

use super::clauses::Contract;
use super::function::Function;
use crate::clause::{Clause, reject_ret};
use crate::syntax::tokens::has_word;
use crate::syntax::types::Passing;

pub(super) fn validate(contract: &Contract, function: &Function) -> syn::Result<()> {
    let has_ret_argument = function.argument("ret").is_some();
    for clause in contract.requires.iter().chain(&contract.invariants) {
        clause.reject_old()?;
        if !has_ret_argument {
            reject_ret(clause.variables())?;
        }
    }

    for clause in &contract.ensures {
        if function.never_returns() {
            let message = "this function never returns, so `#[ensures]` would never be checked; \
                           remove it";
            return Err(Error::new_spanned(&function.item.sig.output, message));
        }
        reject_result(clause, function)?;
        if !has_ret_argument {
            reject_ret(clause.old_variables())?;
        } else if let Some(ret) = clause.variables().find(|name| name == "ret") {
            let message = "`ret` is both the result and an argument; rename the argument";
            return Err(Error::new(ret.span(), message));
        }
    }

    let mut read_at_exit = contract.own_at_exit().flat_map(Clause::variables);
    read_at_exit.try_for_each(|name| reject_mut_argument(&name, function))
}

/// Other contract languages call the result `result`. A function of that name is the user's own.
fn reject_result(clause: &Clause, function: &Function) -> syn::Result<()> {
    let is_declared =
        has_word(&function.item.sig.inputs, "result") || clause.text().contains("result(");
    match clause.variables().find(|name| name == "result") {
        Some(name) if !is_declared => {
            let message = "the result is called `ret`; write `ret` in place of `result`";
            Err(Error::new(name.span(), message))
        }
        _ => Ok(()),
    }
}

/// The caller would read the name as the value that it passed, and the body as the last one.
fn reject_mut_argument(name: &Ident, function: &Function) -> syn::Result<()> {
    let Some(argument) = function.argument(&name.to_string()) else {
        return Ok(());
    };
    if !argument.is_mut {
        return Ok(());
    }
    let saved = match argument.passing {
        Passing::Owned if argument.may_move() => {
            format!("`old({name}.clone())`, or `old(..)` around what you need of it,")
        }
        Passing::Owned | Passing::Shared => format!("`old({name})`"),
        Passing::Exclusive => {
            let message = format!(
                "the body may point `{name}` elsewhere, because it is `mut`; remove that `mut`, \
                 and start the body with `let mut {name} = &mut *{name};`"
            );
            return Err(Error::new(name.span(), message));
        }
    };
    let message = format!(
        "`{name}` is a `mut` argument, so its value after the call is ambiguous; \
         write {saved} for the value that was passed"
    );
    Err(Error::new(name.span(), message))
}
