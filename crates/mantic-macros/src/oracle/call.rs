//! The function by which the driver makes one call: it turns values into arguments, skips a call
//! whose precondition is false, and runs each alternative on its twin.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};

use super::method::{Check, Source};
use super::operation::{Input, Operation, Slot};
use crate::clause::{Access, Context, Kind, TypeClass, Variable};
use crate::compare::{Callee, Comparison, compare_values};
use crate::syntax::tokens::{generated_at, local, rename};
use crate::syntax::types::Passing;

pub(super) fn expand(operation: &Operation<'_>, slots: &[Slot]) -> TokenStream {
    let [frame, twins, this, ret] = ["frame", "twins", "this", "result"].map(local);
    let body = DriverCall {
        operation,
        callee: &operation.method.callee,
        slots,
        frame,
        twins,
        this,
        ret,
    };
    let (frame, twins, statements) = (&body.frame, &body.twins, body.statements());
    match body.callee.is_async {
        true => quote!(::mantic::__private::Body::Async(|#frame, #twins| {
            ::mantic::__private::Box::pin(async move { #statements })
        })),
        false => {
            quote!(::mantic::__private::Body::Blocking(|#frame, #twins| { #statements }))
        }
    }
}

struct DriverCall<'a> {
    operation: &'a Operation<'a>,
    callee: &'a Callee,
    slots: &'a [Slot],
    frame: Ident,
    twins: Ident,
    /// The object of the frame at hand.
    this: Ident,
    ret: Ident,
}

/// The code of one cross-check.
#[derive(Default)]
struct Twin {
    before_call: TokenStream,
    with_result: TokenStream,
    afterwards: TokenStream,
}

impl DriverCall<'_> {
    fn statements(&self) -> TokenStream {
        let DriverCall {
            callee, frame, ret, ..
        } = self;
        let prepare = self.prepare(frame, "value");
        let conditions = self.conditions();
        let (save_olds, deferred_checks) = self.deferred_checks();
        let mut twin = Twin::default();
        for (index, comparison) in self.operation.comparisons().into_iter().enumerate() {
            self.add_twin(&mut twin, index, comparison);
        }
        let Twin {
            before_call,
            with_result,
            afterwards,
        } = twin;

        let (take, call, handles) = (self.take(frame), self.call(), self.keep_handles());
        let end = match callee.makes {
            Some(self_container) => {
                let object = self_container.object(&quote!(#ret));
                quote!(#afterwards #frame.offer::<Self>(#object);)
            }
            None => quote! {
                ::mantic::__private::Traits::of(&#ret).observe(#ret, &mut #frame.outputs);
                #deferred_checks
                #afterwards
            },
        };
        quote! {
            #prepare
            #conditions
            #save_olds
            #before_call
            #take
            let #ret = #call;
            #handles
            #with_result
            #end
            ::core::option::Option::Some(())
        }
    }

    /// Declares the object and the arguments of a frame. `label` names the values behind those.
    fn prepare(&self, frame: &Ident, label: &str) -> TokenStream {
        let this = &self.this;
        let mut statements = TokenStream::new();
        statements.extend(self.callee.receiver.map(|passing| match passing {
            Passing::Shared => quote!(let #this = #frame.subject.get_shared::<Self>()?;),
            _ => quote!(let #this = #frame.subject.get::<Self>()?;),
        }));
        let mut bindings = TokenStream::new();
        for (position, input) in self.operation.inputs.iter().enumerate() {
            let (value, owned) = (value_name(label, position), &input.owned);
            let make = self.make(frame, position, input);
            statements.extend(quote!(let mut #value: #owned = #make?;));
            if !input.is_object() && !matches!(input.source, Source::Handle(_)) {
                let texts = local("texts");
                statements.extend(quote! {
                    if let ::core::option::Option::Some(#texts) = &mut #frame.inputs.texts {
                        #texts.push(::mantic::__private::Traits::<#owned>::OF.spell(&#value));
                    }
                });
            }
            let name = &input.parameter.name;
            let lend = input.lend.parse::<TokenStream>().unwrap_or_default();
            bindings.extend(quote!(let mut #name = #lend #value;));
        }
        quote!(#statements #bindings)
    }

    fn make(&self, frame: &Ident, position: usize, input: &Input<'_>) -> TokenStream {
        let (value, owned) = (quote!(&#frame.inputs.values[#position]), &input.owned);
        match input.source {
            _ if input.is_object() => quote!(#frame.inputs.object()),
            Source::Type => quote!(::mantic::__private::Traits::<#owned>::OF.make(#value)),
            Source::Draw(draw) => rename(input.draw(draw, "make", &value), "self", &self.this),
            Source::Handle(producers) => {
                let slot = Slot::position(self.slots, producers, owned);
                quote!(#frame.handles.get(#slot, #value))
            }
        }
    }

    /// Preconditions apply whatever `MANTIC_ORACLES` says, or the driver would make calls that it
    /// must not.
    fn conditions(&self) -> TokenStream {
        let (method, frame) = (self.operation.method, &self.frame);
        if method.requires.is_empty() && method.panics_if.is_empty() {
            return TokenStream::new();
        }
        let holds = |check: &Check| rename(check.clause.holds(), "self", &self.this);
        let requires = method.requires.iter().map(holds);
        let panics_if = method.panics_if.iter().map(holds);
        let pause = local("_pause");
        quote!({
            let #pause = ::mantic::__private::pause();
            #(if !#requires { return ::core::option::Option::None; })*
            #frame.outputs.must_panic = false #(|| #panics_if)*;
        })
    }

    fn take(&self, frame: &Ident) -> Option<TokenStream> {
        let this = &self.this;
        let is_consumed = self.callee.receiver == Some(Passing::Owned);
        is_consumed.then(|| quote!(let mut #this = #frame.subject.take::<Self>()?;))
    }

    fn call(&self) -> TokenStream {
        let this = &self.this;
        let receiver = self.callee.receiver.map(|passing| match passing {
            Passing::Shared => quote!(&*#this),
            Passing::Exclusive => quote!(&mut *#this),
            Passing::Owned => quote!(#this),
        });
        self.callee.complete(self.callee.call(receiver))
    }

    fn keep_handles(&self) -> TokenStream {
        let (frame, ret) = (&self.frame, &self.ret);
        let mut statements = TokenStream::new();
        for (position, Slot { producers, handle }) in self.slots.iter().enumerate() {
            if let Some(producer) = producers.iter().find(|it| **it == self.callee.ident) {
                let span = generated_at(producer.span());
                let ret = Ident::new(&ret.to_string(), span);
                let keep =
                    quote_spanned!(span=> #frame.handles.keep::<#handle, _>(#position, &#ret););
                statements.extend(keep);
            }
        }
        statements
    }

    /// The checks that the method itself could not make, because its result borrows the object.
    fn deferred_checks(&self) -> (TokenStream, TokenStream) {
        if !self.callee.is_lent {
            return Default::default();
        }
        let context = |kind: Kind, title: &str| Context {
            kind,
            oracle: format!("{title} of {}", self.callee.name),
            variables: vec![Variable {
                name: "self".to_owned(),
                access: Access::Exclusive,
                type_class: TypeClass::Unknown,
            }],
            subject: Some(self.this.clone()),
            is_const: false,
            tracks_caller: false,
            blames_caller: false,
        };
        let (mut before, mut after) = (TokenStream::new(), TokenStream::new());
        let postcondition = context(Kind::Postcondition, "Post-condition");
        for (index, check) in self.operation.method.deferred.iter().enumerate() {
            let storage = local(&format!("old_values_{index}"));
            let (save, check) = check.clause.check_around(&postcondition, &storage);
            before.extend(save);
            after.extend(check);
        }
        let invariant = context(Kind::Invariant, "Invariant (as post-condition)");
        let invariants = self.operation.invariants().iter();
        after.extend(invariants.map(|check| check.clause.check(&invariant)));
        let frame = &self.frame;
        (
            before,
            quote!(if #frame.outputs.checks_afterwards { #after }),
        )
    }

    fn add_twin(&self, code: &mut Twin, index: usize, comparison: Comparison<'_>) {
        let DriverCall {
            callee,
            frame,
            twins,
            this,
            ret,
            ..
        } = self;
        let [twin, is_control, difference] = ["twin", "is_control", "difference"].map(local);
        let compare_states = (comparison.has_view() && callee.receiver.is_some()).then(|| {
            let other = quote!(#twin.subject.get_shared::<Self>()?);
            let states = comparison.states("state", &quote!(&*#this), &quote!(&*#other));
            quote!(#twin.outputs.note(#states);)
        });
        let if_compared = |statements: TokenStream| {
            quote! {
                if let ::core::option::Option::Some(#twin) = #twins.get_mut(#index)
                    && #twin.outputs.was_compared
                {
                    #statements
                }
            }
        };

        let (applies, pause) = (comparison.applies(this), local("_pause"));
        code.before_call.extend(quote! {
            if let ::core::option::Option::Some(#twin) = #twins.get_mut(#index) {
                let #pause = ::mantic::__private::pause();
                #twin.outputs.was_compared = !#frame.outputs.must_panic && #applies;
                if #twin.outputs.was_compared && #twin.outputs.is_control {
                    #compare_states
                }
            }
        });

        let repeated = comparison.results(ret, &self.call());
        let alternative = comparison.results(ret, &comparison.alternative(this));
        let either = quote!(if #is_control { #repeated } else { #alternative });
        let attempt = callee.attempt_comparison(&TokenStream::new(), &either);
        let (prepare, take) = (self.prepare(&twin, "twin_value"), self.take(&twin));
        let outputs = self.compare_outputs(comparison);
        code.with_result.extend(if_compared(quote! {
            ::mantic::__private::count_cross_check();
            let #is_control = #twin.outputs.is_control;
            #prepare
            #take
            let #difference = #attempt #(.or_else(|| #outputs))*;
            #twin.outputs.note(#difference);
        }));
        if matches!(callee.receiver, Some(Passing::Shared | Passing::Exclusive)) {
            code.afterwards.extend(compare_states.map(if_compared));
        }
    }

    /// Compares the `&mut` arguments of the original with those of a twin.
    fn compare_outputs(&self, comparison: Comparison<'_>) -> Vec<TokenStream> {
        let mut differences = Vec::new();
        for (position, Input { parameter, .. }) in self.operation.inputs.iter().enumerate() {
            if self.callee.outputs().any(|it| it.name == parameter.name) {
                let [real, other] = ["value", "twin_value"].map(|it| value_name(it, position));
                let (what, span) = (format!("`{}`", parameter.name), comparison.same_as.span);
                differences.push(compare_values(
                    &what,
                    &quote!(&#real),
                    &quote!(&#other),
                    span,
                ));
            }
        }
        differences
    }
}

fn value_name(label: &str, position: usize) -> Ident {
    local(&format!("{label}_{position}"))
}
