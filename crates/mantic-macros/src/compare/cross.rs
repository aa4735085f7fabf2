//! Puts `#[same_as]` around a call.
//!
//! The copies are made on entry, and the alternative runs after the real call, so a call that
//! panics is not compared. A second twin, the control, repeats the real call for the guards. With
//! `twin = ..` all that happens in the caller's process, and otherwise in a forked one.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

use super::callee::{Callee, Parameter};
use super::copies::Copies;
use super::enclosing::EnclosingType;
use super::equal::Comparison;
use super::same_as::SameAs;
use super::texts::Texts;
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
    let wanted = match enclosing.is_wrapper {
        true => quote!(!::mantic::__private::driver_has_twins()),
        false => quote!(::core::cfg!(debug_assertions)),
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
        let parts = match comparison.has_twin() {
            true => expander.on_twin(&copies),
            false => expander.in_place(&copies),
        };
        code.read_after.extend(copies.compared.iter().cloned());

        let (kind, applies) = (Kind::CrossCheck, comparison.applies(&expander.subject()));
        let pause = local("_pause");
        let is_checked = quote! {
            #is_wanted
                && let ::core::option::Option::Some(#pause) = ::mantic::__private::begin(#kind)
                && #applies
        };
        let storage = local(&format!("cross_check_{index}"));
        let (before, after) = match comparison.is_isolated() {
            true => expander.isolated(&is_checked, &storage, &copies, parts),
            false => expander.in_process(&is_checked, &storage, parts),
        };
        code.before.extend(before);
        code.after.extend(after);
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
    /// Statements that declare `difference`, and end the check if the twin is to blame for it.
    find: TokenStream,
}

impl Expander<'_> {
    fn subject(&self) -> Ident {
        let subject = self.comparison.callee.subject.clone();
        subject.unwrap_or_else(|| Ident::new("self", Span::call_site()))
    }

    fn copies(&self, label: &str) -> Copies {
        let (callee, same_as) = (self.comparison.callee, self.comparison.same_as);
        let is_output = |name: &Ident| callee.outputs().any(|output| output.name == *name);
        let is_needed = |it: &Parameter| {
            self.comparison.has_twin() || same_as.mentions(&it.name) || is_output(&it.name)
        };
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
                let fields = &enclosing.fields;
                let clones = fields.iter().map(|field| clone(quote!(&#this.#field)));
                quote!(::core::option::Option::Some(Self { #(#fields: #clones?),* }))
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

    /// Runs a statement where a panic points at the alternative, whoever is tracked.
    fn at_alternative(
        &self,
        receiver: &Ident,
        method: &str,
        arguments: &TokenStream,
    ) -> TokenStream {
        let span = self.comparison.same_as.span;
        let method = Ident::new(method, span);
        quote_spanned!(generated_at(span)=> (|| #receiver.#method(#arguments))();)
    }

    /// The statements before and after the body, for a check in the caller's process.
    fn in_process(
        &self,
        is_checked: &TokenStream,
        storage: &Ident,
        parts: Parts,
    ) -> (TokenStream, TokenStream) {
        let Parts {
            saved,
            pattern,
            find,
        } = parts;
        let difference = local("difference");
        let report = self.at_alternative(&difference, "fail_cross_check", &self.comparison.site());
        let before = quote! {
            let #storage = if #is_checked {
                ::core::option::Option::Some(#saved)
            } else {
                ::core::option::Option::None
            };
        };
        let after = quote! {
            #[allow(unused_mut, unused_variables, clippy::ignored_unit_patterns)]
            if let ::core::option::Option::Some(#pattern) = #storage {
                ::mantic::__private::count_cross_check();
                #find
                if let ::core::option::Option::Some(#difference) = #difference { #report }
            }
        };
        (before, after)
    }

    /// The statements before and after the body, for a check in forked processes.
    fn isolated(
        &self,
        is_checked: &TokenStream,
        storage: &Ident,
        copies: &Copies,
        parts: Parts,
    ) -> (TokenStream, TokenStream) {
        let Parts {
            saved,
            pattern,
            find,
        } = parts;
        let isolated = local(&format!("{storage}_isolated"));
        let [difference, is_shared] = ["difference", "is_shared"].map(local);
        let texts = Texts(self.comparison);
        let alternative = texts.send_alternative(&self.subject(), copies);
        let (site, outcome) = (
            self.comparison.site(),
            texts.of_call(&self.subject(), self.ret),
        );
        let report = self.at_alternative(&isolated, "after_call", &quote!(#site, &|| #outcome));
        let before = quote! {
            #[allow(clippy::needless_bool)]
            let #isolated = if #is_checked { true } else { false };
            let #isolated = ::mantic::__private::Isolated::begin(#isolated);
            if #isolated.runs_alternative() { #alternative }
            let #storage = if #isolated.compares() {
                ::core::option::Option::Some(#saved)
            } else {
                ::core::option::Option::None
            };
        };
        let after = quote! {
            #report
            #[allow(unused_mut, clippy::ignored_unit_patterns)]
            if let ::core::option::Option::Some(#pattern) = #storage {
                #find
                ::mantic::__private::send_comparison(#difference, #is_shared);
            }
        };
        (before, after)
    }

    /// An array of what neither side may change: all that is borrowed, and a twin that gets no call.
    fn watched(&self, idle_twin: Option<&Ident>) -> TokenStream {
        if !self.comparison.is_isolated() {
            return quote!(());
        }
        let texts = Texts(self.comparison);
        let twin = idle_twin.map(|twin| texts.state("borrowed", &quote!(&#twin)));
        let parts = twin.into_iter().chain(texts.borrowed(&self.subject()));
        quote!(::mantic::__private::Vec::<::mantic::__private::Part>::from([#(#parts),*]))
    }

    fn in_place(&self, copies: &Copies) -> Parts {
        let callee = self.comparison.callee;
        let alternative = self.comparison.alternative(&self.subject());
        let trial = self.trial(&TokenStream::new(), copies, &alternative);
        let [difference, on_entry, is_shared] = ["difference", "on_entry", "is_shared"].map(local);
        let (values, pattern, watched) = (&copies.values, &copies.pattern, self.watched(None));
        // A call without a result can only work through what it borrows.
        let has_result = callee.output.is_some() || callee.outputs().next().is_some();
        let sharing = self.comparison.is_isolated().then(|| match has_result {
            true => quote!(let #is_shared = #on_entry != #watched;),
            false => quote!(let #is_shared = !#on_entry.is_empty();),
        });
        Parts {
            saved: quote!((#values, #watched)),
            pattern: quote!((#pattern, #on_entry)),
            find: quote!(let #difference = #trial; #sharing),
        }
    }

    fn on_twin(&self, copies: &Copies) -> Parts {
        let (comparison, callee) = (self.comparison, self.comparison.callee);
        let [this, twin, control] = ["this", "twin", "control"].map(local);
        let [unlike, misbehaved] = ["unlike", "misbehaved"].map(local);
        let [on_entry, is_shared] = ["on_entry", "is_shared"].map(local);
        let (subject, is_consumed) = (self.subject(), callee.receiver == Some(Passing::Owned));
        let (original, lend) = match callee.receiver {
            Some(Passing::Owned) => (quote!(&#subject), None),
            Some(Passing::Shared) => (quote!(&*#subject), Some(quote!(&))),
            _ => (quote!(&*#subject), Some(quote!(&mut))),
        };
        // Nothing demands `==` of an object that is consumed or only read.
        let has_state = callee.receiver == Some(Passing::Exclusive) || comparison.has_view();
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
        let watched = self.watched(Some(&control));
        let sharing = comparison
            .is_isolated()
            .then(|| quote!(let #is_shared = #is_shared || #on_entry != #watched;));
        let (find, repeat) = if callee.is_lent {
            // The result still borrows the original, so the control stands in for its state.
            let states = states(&quote!(&#control), &twin);
            let find = quote! {
                let #difference = #on_twin;
                #sharing
                let #misbehaved = #on_control;
                let #difference = #difference.or_else(|| #states);
            };
            (find, None)
        } else {
            let then_states = |other: &Ident| {
                let states = states(&original, other);
                (has_state && !is_consumed).then(|| quote!(.or_else(|| #states)))
            };
            let (twin_state, control_state) = (then_states(&twin), then_states(&control));
            (
                quote!(let #difference = #on_twin #twin_state; #sharing),
                Some(quote!(let #misbehaved = #on_control #control_state;)),
            )
        };

        let first_guard = match has_state {
            true => states(&original, &twin),
            false => quote!(::core::option::Option::None),
        };
        let make_twin = self.twin_of(&original);
        let shares_memory = match comparison.is_isolated() {
            true => quote! {
                !#on_entry[0].has_text()
                    && ::mantic::__private::clones_share_memory::<Self>(#original, &|| #make_twin)
            },
            false => quote!(false),
        };
        let (values, control_values) = (&copies.values, &control_copies.values);
        let (pattern, control_pattern) = (&copies.pattern, &control_copies.pattern);
        Parts {
            saved: quote!({
                let (#twin, #control) = (#make_twin, #make_twin);
                let #on_entry = #watched;
                (#first_guard, #shares_memory, #on_entry, #twin, #control, #values, #control_values)
            }),
            pattern: quote!((#unlike, #is_shared, #on_entry, mut #twin, mut #control, #pattern, #control_pattern)),
            find: quote! {
                #find
                if #difference.is_some() && !#is_shared {
                    #repeat
                    ::mantic::__private::guard_twin(#site, #unlike, #misbehaved);
                }
            },
        }
    }
}
