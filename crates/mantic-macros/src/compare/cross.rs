//! Puts `#[same_as]` around a call, with twins that are cloned or made by `twin = ..`.
//!
//! The copies are made on entry, and the alternative runs after the real call, so a call that
//! panics is not compared. A second twin, the control, repeats the real call for the guards.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

use super::callee::{Callee, Parameter};
use super::copies::Copies;
use super::enclosing::EnclosingType;
use super::equal::Comparison;
use super::same_as::SameAs;
use crate::clause::Kind;
use crate::syntax::tokens::{generated_at, local, rename};
use crate::syntax::types::Passing;

/// The statements that go before and after a function's body.
#[derive(Default)]
pub(crate) struct CrossCheck {
    pub(crate) before: TokenStream,
    pub(crate) after: TokenStream,
    /// The arguments that `after` reads.
    pub(crate) read_after: Vec<Ident>,
}

/// `ret` is the variable with the result.
pub(crate) fn cross_check(
    all: &[SameAs],
    callee: &Callee,
    enclosing: &EnclosingType,
    ret: &Ident,
) -> CrossCheck {
    let is_wanted = local("is_wanted");
    let wanted = match (enclosing.is_wrapper, callee.needs_twin()) {
        (true, true) => quote!(!::mantic::__private::driver_has_twins()),
        (true, false) => quote!(true),
        (false, _) => quote!(::core::cfg!(debug_assertions)),
    };
    let mut code = CrossCheck {
        before: quote!(let #is_wanted = #wanted;),
        ..CrossCheck::default()
    };
    if callee.receiver == Some(Passing::Exclusive) && !callee.is_lent {
        code.read_after.push(Ident::new("self", Span::call_site()));
    }

    for (index, same_as) in all.iter().enumerate() {
        let comparison = Comparison {
            same_as,
            callee,
            enclosing,
        };
        let expander = Expander { comparison, ret };
        let copies = expander.copies("copy");
        let parts = match callee.needs_twin() {
            true => expander.on_twin(&copies),
            false => expander.in_place(&copies),
        };
        code.read_after.extend(copies.compared);

        let (storage, pause) = (local(&format!("cross_check_{index}")), local("_pause"));
        let (kind, applies) = (Kind::CrossCheck, comparison.applies(&expander.subject()));
        let (saved, pattern, check) = (parts.saved, parts.pattern, parts.check);
        code.before.extend(quote! {
            let #storage = if #is_wanted
                && let ::core::option::Option::Some(#pause) = ::mantic::__private::begin(#kind)
                && #applies
            {
                ::core::option::Option::Some(#saved)
            } else {
                ::core::option::Option::None
            };
        });
        code.after.extend(quote! {
            #[allow(unused_mut, clippy::ignored_unit_patterns)]
            if let ::core::option::Option::Some(#pattern) = #storage {
                ::mantic::__private::count_cross_check();
                #check
            }
        });
    }
    code
}

struct Expander<'a> {
    comparison: Comparison<'a>,
    ret: &'a Ident,
}

struct Parts {
    /// What is made on entry.
    saved: TokenStream,
    /// The pattern that takes it apart after the call.
    pattern: TokenStream,
    check: TokenStream,
}

impl Expander<'_> {
    fn subject(&self) -> Ident {
        let subject = self.comparison.callee.subject.clone();
        subject.unwrap_or_else(|| Ident::new("self", Span::call_site()))
    }

    fn copies(&self, label: &str) -> Copies {
        let (callee, same_as) = (self.comparison.callee, self.comparison.same_as);
        let is_needed = |it: &Parameter| callee.needs_twin() || same_as.mentions(&it.name);
        Copies::new(callee, label, is_needed, |object| self.twin_of(&object))
    }

    /// A twin of the object behind a reference.
    fn twin_of(&self, object: &TokenStream) -> TokenStream {
        let Comparison {
            same_as, enclosing, ..
        } = self.comparison;
        let this = local("this");
        let clone =
            |place: TokenStream| quote!(::mantic::__private::MaybeTraits::of(#place).cloned());
        let twin = match &same_as.twin {
            Some(twin) => rename(quote!(::core::option::Option::Some(#twin)), "self", &this),
            None if enclosing.is_wrapper => {
                let (real, model) = (clone(quote!(&#this.real)), clone(quote!(&#this.model)));
                let model = enclosing.has_model.then(|| quote!(model: #model?));
                quote!(::core::option::Option::Some(Self { real: #real?, #model }))
            }
            None => clone(quote!(#this)),
        };
        let site = self.comparison.site();
        quote!(::mantic::__private::make_twin::<Self>(#site, || {
            #[allow(unused_variables)]
            let #this: &Self = #object;
            #twin
        }))
    }

    /// Runs a computation on copies, and compares its result and its `&mut` arguments.
    fn trial(&self, receiver: &TokenStream, copies: &Copies, run: &TokenStream) -> TokenStream {
        let (bindings, outputs) = (&copies.bindings, &copies.differences);
        let results = self.comparison.results(self.ret, run);
        let callee = self.comparison.callee;
        let attempt = callee.attempt_comparison(&quote!(#receiver #bindings), &results);
        quote!(#attempt #(.or_else(|| #outputs))*)
    }

    fn report(&self, difference: &Ident) -> TokenStream {
        let site = self.comparison.site();
        // The user's own span makes the panic point at the alternative, whoever is tracked.
        let fail = quote_spanned!(self.comparison.same_as.span=> fail_cross_check);
        let span = generated_at(self.comparison.same_as.span);
        quote_spanned!(span=> (|| #difference.#fail(#site))();)
    }

    fn in_place(&self, copies: &Copies) -> Parts {
        let alternative = self.comparison.alternative(&self.subject());
        let trial = self.trial(&TokenStream::new(), copies, &alternative);
        let difference = local("difference");
        let report = self.report(&difference);
        Parts {
            saved: copies.values.clone(),
            pattern: copies.pattern.clone(),
            check: quote! {
                if let ::core::option::Option::Some(#difference) = #trial { #report }
            },
        }
    }

    fn on_twin(&self, copies: &Copies) -> Parts {
        let (comparison, callee) = (self.comparison, self.comparison.callee);
        let [this, twin, control] = ["this", "twin", "control"].map(local);
        let [unlike, misbehaved] = ["unlike", "misbehaved"].map(local);
        let (subject, is_consumed) = (self.subject(), callee.receiver == Some(Passing::Owned));
        let (original, lend) = match is_consumed {
            true => (quote!(&#subject), None),
            false => (quote!(&*#subject), Some(quote!(&mut))),
        };
        let receiver = |object: &Ident| quote!(#[allow(unused_mut, unused_variables)] let mut #this = #lend #object;);
        let states =
            |real: &TokenStream, other: &Ident| comparison.states("state", real, &quote!(&#other));

        let control_copies = self.copies("control");
        let mut call = callee.call(Some(quote!(#this)));
        if callee.is_async {
            // The function calls itself.
            call = quote!(::mantic::__private::Box::pin(#call));
        }
        let on_twin = self.trial(&receiver(&twin), copies, &comparison.alternative(&this));
        let on_control = self.trial(&receiver(&control), &control_copies, &callee.complete(call));
        let (difference, site) = (local("difference"), comparison.site());
        let (find, repeat) = if callee.is_lent {
            // The result still borrows the original, so the control stands in for its state.
            let states = states(&quote!(&#control), &twin);
            let find = quote! {
                let #misbehaved = #on_control;
                let #difference = #on_twin.or_else(|| #states);
            };
            (find, None)
        } else {
            let then_states = |other: &Ident| {
                let states = states(&original, other);
                (!is_consumed).then(|| quote!(.or_else(|| #states)))
            };
            let (twin_state, control_state) = (then_states(&twin), then_states(&control));
            (
                quote!(let #difference = #on_twin #twin_state;),
                Some(quote!(let #misbehaved = #on_control #control_state;)),
            )
        };

        // A consumed object has no state to compare, so nothing demands `==` of it.
        let first_guard = match is_consumed && !comparison.has_view() {
            true => quote!(::core::option::Option::None),
            false => states(&original, &twin),
        };
        let (make_twin, report) = (self.twin_of(&original), self.report(&difference));
        let (values, control_values) = (&copies.values, &control_copies.values);
        let (pattern, control_pattern) = (&copies.pattern, &control_copies.pattern);
        Parts {
            saved: quote!({
                let #twin = #make_twin;
                (#first_guard, #twin, #make_twin, #values, #control_values)
            }),
            pattern: quote!((#unlike, mut #twin, mut #control, #pattern, #control_pattern)),
            check: quote! {
                #find
                if let ::core::option::Option::Some(#difference) = #difference {
                    #repeat
                    ::mantic::__private::guard_twin(#site, #unlike, #misbehaved);
                    #report
                }
            },
        }
    }
}
