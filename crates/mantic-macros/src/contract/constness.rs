//! Tells from its spelling that an invariant cannot be evaluated in a `const fn`.

use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;
use syn::visit::{self, Visit};
use syn::{Expr, Signature};

use crate::clause::Clause;
use crate::syntax::names::as_variable;
use crate::syntax::tokens::generated_at;

/// Methods of the standard library, and functions of `spec`, that conditions often call.
const NEVER_CONST: &str = "all any bag chars clone contains_key distinct ends_with exists forall \
                           is_sorted iter keys starts_with sum to_string to_vec values windows";

/// `run_time_methods` are those of the `impl` that are not `const`. In doubt the answer is no, which
/// leaves any error to the compiler.
pub(super) fn needs_run_time(clause: &Clause, run_time_methods: &[Ident]) -> bool {
    let mut finder = RunTimeCalls {
        run_time_methods,
        found: false,
    };
    clause.conditions().for_each(|it| finder.visit_expr(it));
    finder.found
}

/// A statement that makes the compiler warn that a `const fn` leaves an invariant to the next call.
/// A deprecation is the only warning that a macro can cause on stable Rust.
pub(super) fn warning(signature: &Signature) -> TokenStream {
    let name = &signature.ident;
    let note = format!(
        "the invariant is not `const`, so `{name}` cannot check it, and the next call will; \
         put `#[invariant(skip)]` on `{name}` to accept that, or remove its `const`"
    );
    quote_spanned! {generated_at(name.span())=> {
        #[deprecated(note = #note)]
        const UNCHECKED_INVARIANT: () = ();
        let () = UNCHECKED_INVARIANT;
    }}
}

struct RunTimeCalls<'a> {
    run_time_methods: &'a [Ident],
    found: bool,
}

impl Visit<'_> for RunTimeCalls<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        let is_listed = |name: &Ident| NEVER_CONST.split_whitespace().any(|it| name == it);
        self.found |= match expr {
            Expr::Closure(_) => true,
            Expr::Call(call) => as_variable(&call.func).is_some_and(is_listed),
            Expr::MethodCall(call)
                if as_variable(&call.receiver).is_some_and(|it| it == "self") =>
            {
                self.run_time_methods.contains(&call.method)
            }
            Expr::MethodCall(call) => is_listed(&call.method),
            _ => false,
        };
        visit::visit_expr(self, expr);
    }
}
