//! The code that decides whether a clause is checked.

use proc_macro2::TokenStream;
use quote::quote;

use super::context::Context;
use super::plain::Effect;
use crate::syntax::tokens::local;

pub(super) struct Gate {
    /// The head of the `if` around the clause.
    pub(super) to_evaluate: TokenStream,
    /// For a plain clause, the head of a second `if`, around each report of a failure.
    pub(super) to_report: Option<TokenStream>,
}

impl Gate {
    pub(super) fn is_plain(&self) -> bool {
        self.to_report.is_some()
    }

    pub(super) fn new(context: &Context, effect: Effect, is_always_on: bool) -> Gate {
        let kind = context.kind;
        let build = if is_always_on {
            quote!(true)
        } else {
            quote!(::core::cfg!(debug_assertions))
        };
        let list = quote!(::core::option_env!("MANTIC_ORACLES"));
        let pause = local("_pause");
        let paused = quote!(let ::core::option::Option::Some(#pause) =);
        let begin = quote!(::mantic::__private::begin(#kind));
        let report = Some(quote!(#paused ::mantic::__private::begin_report(#kind)));

        let (to_evaluate, to_report) = match effect {
            _ if context.is_const => {
                let is_listed = quote!(const { ::mantic::__private::is_listed(#kind, #list) });
                (quote!(#build && #is_listed), None)
            }
            Effect::None => (build, report),
            // An oracle that is off must not catch a fault by overflowing. Cargo rebuilds when the
            // variable changes, so only those who set it pay for asking first.
            Effect::Panic => {
                let may_evaluate = quote!(const { #list.is_none() } || #begin.is_some());
                (quote!(#build && (#may_evaluate)), report)
            }
            Effect::Unknown => (quote!(#build && #paused #begin), None),
        };
        Gate {
            to_evaluate,
            to_report,
        }
    }
}
