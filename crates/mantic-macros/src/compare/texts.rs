//! Expressions for the outcome of a call as text, in which form it can leave a forked process.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::copies::Copies;
use super::equal::Comparison;
use crate::syntax::tokens::local;
use crate::syntax::types::Passing;

pub(super) struct Texts<'a>(pub(super) Comparison<'a>);

impl Texts<'_> {
    /// The `Outcome` of the real call, whose result is in the variable `ret`.
    pub(super) fn of_call(&self, subject: &Ident, ret: &Ident) -> TokenStream {
        let form = quote!(::mantic::__private::Comparable::new(&#ret).of_borrowed());
        let outputs = self.0.callee.outputs().map(|it| &it.name);
        let outputs = outputs.map(|name| quote!(&*#name));
        self.outcome(subject, self.result(ret, &form), outputs)
    }

    /// Statements that run the alternative on the object itself, and end the process.
    pub(super) fn send_alternative(&self, subject: &Ident, copies: &Copies) -> TokenStream {
        let callee = self.0.callee;
        let [this, spare, text] = ["this", "spare", "text"].map(local);
        let [on_entry, outcome] = ["on_entry", "outcome"].map(local);
        let receiver = callee.receiver.map(|passing| match passing {
            Passing::Shared => quote!(let #this = &*#subject;),
            Passing::Exclusive => quote!(let mut #this = &mut *#subject;),
            Passing::Owned => quote!(let mut #this = #subject;),
        });
        let form = quote!(::mantic::__private::Comparable::new(&mut #spare).of_consumable());
        let result = self.result(&spare, &form);
        let (alternative, bindings) = (self.0.alternative(&this), &copies.bindings);
        let attempt = callee.attempt(&quote! {
            #receiver
            #bindings
            let #text = match (#alternative) { mut #spare => (#result) };
            #text
        });
        let (values, pattern, borrowed) = (&copies.values, &copies.pattern, self.borrowed(subject));
        let result = result.map(|_| quote!(#text));
        let parts = self.outcome(subject, result, copies.outputs.iter().cloned());
        quote! {
            #[allow(unused_mut, unused_parens, unused_variables, clippy::all, clippy::pedantic)]
            {
                let #on_entry = [#(#borrowed),*];
                let #pattern = #values;
                let #outcome = #attempt;
                ::mantic::__private::send_alternative(&#on_entry, #outcome.map(|#text| #parts));
            }
        }
    }

    /// The parts that stand behind a `&`, and that the alternative can reach.
    pub(super) fn borrowed(&self, subject: &Ident) -> Vec<TokenStream> {
        let Comparison {
            callee, same_as, ..
        } = self.0;
        let has_receiver = callee.receiver == Some(Passing::Shared);
        let mut parts =
            Vec::from_iter(has_receiver.then(|| self.state("borrowed", &quote!(&*#subject))));
        for parameter in &callee.parameters {
            let name = &parameter.name;
            if parameter.passing == Passing::Shared && same_as.mentions(name) {
                parts.push(part(
                    "borrowed",
                    &format!("`{name}`"),
                    &text(&quote!(&*#name)),
                ));
            }
        }
        parts
    }

    /// The state of the object behind a reference, as a part of this `kind`.
    pub(super) fn state(&self, kind: &str, reference: &TokenStream) -> TokenStream {
        part(kind, "state", &self.state_text(reference))
    }

    fn own_state(&self, subject: &Ident) -> TokenStream {
        let part = self.state("owned", &quote!(&*#subject));
        if self.0.has_view() {
            return part;
        }
        let object = local("object");
        let state = self.0.state_of(&object);
        quote!(#part.with_equality({
            let #object: &Self = &*#subject;
            ::mantic::__private::MaybeTraits::of(#state).has_equality()
        }))
    }

    fn state_text(&self, reference: &TokenStream) -> TokenStream {
        let [object, outcome] = ["object", "outcome"].map(local);
        let text = text(&self.0.state_of(&object));
        quote!(({
            #[allow(unused_variables)]
            let #object: &Self = #reference;
            let #outcome = #text;
            #outcome
        }))
    }

    /// The text of the result in `variable`, whose comparable form is `form`.
    fn result(&self, variable: &Ident, form: &TokenStream) -> Option<TokenStream> {
        self.0.callee.output.as_ref()?;
        let Some(self_container) = self.0.made_objects() else {
            return Some(text(&quote!(&*#form)));
        };
        let made = local("made");
        let (object, state) = (
            self_container.object(&quote!(&#variable)),
            self.state_text(&quote!(#made)),
        );
        let none = quote!(::core::option::Option::Some(
            ::mantic::__private::String::from("no object")
        ));
        Some(quote!(#object.map_or(#none, |#made| #state)))
    }

    /// `outputs` are references to the `&mut` arguments.
    fn outcome(
        &self,
        subject: &Ident,
        result: Option<TokenStream>,
        outputs: impl Iterator<Item = TokenStream>,
    ) -> TokenStream {
        let callee = self.0.callee;
        let mut parts = Vec::from_iter(result.map(|text| part("owned", "result", &text)));
        for (parameter, output) in callee.outputs().zip(outputs) {
            parts.push(part(
                "owned",
                &format!("`{}`", parameter.name),
                &text(&output),
            ));
        }
        if callee.receiver == Some(Passing::Exclusive) {
            parts.push(match callee.is_lent {
                true => part(
                    "owned",
                    "state, which the result borrows,",
                    &quote!(::core::option::Option::None),
                ),
                false => self.own_state(subject),
            });
        }
        parts.extend(self.borrowed(subject));
        quote!(::mantic::__private::Outcome(::mantic::__private::Vec::from([#(#parts),*])))
    }
}

fn part(kind: &str, what: &str, text: &TokenStream) -> TokenStream {
    let kind = local(kind);
    quote!(::mantic::__private::Part::#kind(#what, #text))
}

fn text(reference: &TokenStream) -> TokenStream {
    quote!(::mantic::__private::Inspect::new(#reference).text())
}
