//! Expressions that compare two computations. Each has the type `Option<Difference>`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use syn::Expr;

use super::callee::{Callee, SelfContainer};
use super::enclosing::EnclosingType;
use super::same_as::SameAs;
use crate::clause::site;
use crate::syntax::names::as_variable;
use crate::syntax::tokens::{generated_at, local, rename};
use crate::syntax::types::Passing;

/// Compares what two pointers point to. A type error stands at `span`.
pub(crate) fn compare_values(
    what: &str,
    real: &TokenStream,
    other: &TokenStream,
    span: Span,
) -> TokenStream {
    let (left, right) = (local("left"), local("right"));
    let are_equal = quote_spanned!(generated_at(span)=> *left == *right);
    let difference = difference(what, &quote!(&*#left), &quote!(&*#right));
    quote!((match (#real, #other) {
        (#left, #right) => if #are_equal { ::core::option::Option::None } else { #difference },
    }))
}

fn difference(what: &str, real: &TokenStream, other: &TokenStream) -> TokenStream {
    quote!(::mantic::__private::Difference::between(
        #what,
        ::mantic::__private::Inspect::new(#real).shown(),
        ::mantic::__private::Inspect::new(#other).shown(),
    ))
}

/// Evaluates `other`, and compares it with the variable `ret` while its temporaries live.
pub(crate) fn compare_results(
    callee: &Callee,
    ret: &Ident,
    other: &TokenStream,
    span: Span,
) -> TokenStream {
    if callee.output.is_none() {
        return quote!({
            let _ = #other;
            ::core::option::Option::None::<::mantic::__private::Difference>
        });
    }
    let spare = local("spare");
    let forms = (
        quote!(::mantic::__private::Comparable::new(&#ret).of_borrowed()),
        quote!(::mantic::__private::Comparable::new(&mut #spare).of_consumable()),
    );
    let difference = compare_values("result", &forms.0, &forms.1, span);
    quote!((match #other { mut #spare => #difference }))
}

/// One `#[same_as]` on one function.
#[derive(Clone, Copy)]
pub(crate) struct Comparison<'a> {
    pub(crate) same_as: &'a SameAs,
    pub(crate) callee: &'a Callee,
    pub(crate) enclosing: &'a EnclosingType,
}

impl Comparison<'_> {
    pub(crate) fn site(&self) -> TokenStream {
        let oracle = format!("Cross-check of {}", self.callee.name);
        site(&oracle, &self.same_as.text, self.same_as.span)
    }

    /// Whether the user has said what the state of an object is.
    pub(crate) fn has_view(&self) -> bool {
        self.same_as.state.is_some() || self.enclosing.view.is_some()
    }

    /// The alternative, where the variable `this` is the receiver.
    pub(crate) fn alternative(&self, this: &Ident) -> TokenStream {
        rename(self.same_as.alternative.to_token_stream(), "self", this)
    }

    /// Whether the check applies to this call.
    pub(crate) fn applies(&self, this: &Ident) -> TokenStream {
        let condition = self.same_as.when.as_ref();
        condition.map_or(quote!(true), |when| rename(when.holds(), "self", this))
    }

    /// Whether the check runs in a forked process, as it does unless the user has chosen a twin.
    pub(super) fn is_isolated(&self) -> bool {
        self.same_as.twin.is_none()
    }

    /// Whether, outside the driver, the alternative runs on a second object.
    pub(super) fn has_twin(&self) -> bool {
        let is_other = |twin: &Expr| as_variable(twin).is_none_or(|name| name != "self");
        match self.callee.receiver {
            None => false,
            Some(Passing::Shared) => self.same_as.twin.as_ref().is_some_and(is_other),
            Some(Passing::Exclusive | Passing::Owned) => true,
        }
    }

    /// How the result holds an object, if that is compared as a state.
    pub(super) fn made_objects(&self) -> Option<SelfContainer> {
        self.callee
            .makes
            .filter(|_| self.enclosing.is_wrapper || self.has_view())
    }

    /// A reference to the state of the object that the variable `object` refers to.
    pub(super) fn state_of(&self, object: &Ident) -> TokenStream {
        match (&self.same_as.state, &self.enclosing.view) {
            (Some(state), _) => rename(quote!(&(#state)), "self", object),
            (None, Some(view)) => quote!(&#object.#view()),
            (None, None) if self.enclosing.is_wrapper => quote!(&#object.real),
            (None, None) => quote!(#object),
        }
    }

    /// Compares the states behind two references.
    pub(crate) fn states(
        &self,
        what: &str,
        real: &TokenStream,
        other: &TokenStream,
    ) -> TokenStream {
        let (first, second) = (local("first"), local("second"));
        let (left, right) = (self.state_of(&first), self.state_of(&second));
        let comparison = if self.has_view() {
            compare_values(what, &left, &right, self.same_as.span)
        } else {
            let (site, difference) = (self.site(), difference(what, &left, &right));
            let are_equal = quote!(::mantic::__private::MaybeTraits::of(#left).equals(#right));
            quote! {
                if ::mantic::__private::expect_comparable(#site, #are_equal) {
                    ::core::option::Option::None
                } else {
                    #difference
                }
            }
        };
        let (pause, outcome) = (local("_pause"), local("outcome"));
        quote!(({
            let #pause = ::mantic::__private::pause();
            let (#first, #second): (&Self, &Self) = (#real, #other);
            let #outcome = #comparison;
            #outcome
        }))
    }

    /// Evaluates `other`, and compares it with `ret`. Objects are compared as states.
    pub(crate) fn results(&self, ret: &Ident, other: &TokenStream) -> TokenStream {
        let Some(self_container) = self.made_objects() else {
            return compare_results(self.callee, ret, other, self.same_as.span);
        };
        let (left, right) = (local("made"), local("other_made"));
        let objects = (
            self_container.object(&quote!(&#ret)),
            self_container.object(&quote!(&(#other))),
        );
        let states = self.states("result", &quote!(#left), &quote!(#right));
        let ((real, other), some) = (objects, quote!(::core::option::Option::Some));
        let none = quote!(::core::option::Option::None);
        quote!((match (#real, #other) {
            (#some(#left), #some(#right)) => #states,
            (#none, #none) => #none,
            (#left, _) => #some(::mantic::__private::Difference::only_one_succeeded(#left.is_some())),
        }))
    }
}

impl Callee {
    /// Runs a block as a second computation, whose value is the block's or the panic's message.
    pub(crate) fn attempt(&self, statements: &TokenStream) -> TokenStream {
        match self.is_async {
            true => quote!(::mantic::__private::attempt_async(async { #statements }).await),
            false => quote!(::mantic::__private::attempt(|| { #statements })),
        }
    }

    /// Runs a block that compares, as a second computation. A panic in the block is a difference
    /// too.
    pub(crate) fn attempt_comparison(
        &self,
        bindings: &TokenStream,
        comparison: &TokenStream,
    ) -> TokenStream {
        let (outcome, message) = (local("outcome"), local("message"));
        let attempt = self.attempt(&quote! {
            #bindings
            let #outcome = #comparison;
            #outcome
        });
        quote!(#attempt.unwrap_or_else(|#message: ::mantic::__private::String| {
            ::core::option::Option::Some(::mantic::__private::Difference::panicked(&#message))
        }))
    }
}
