//! One entry of the driver's table: a method with concrete types, and what is said of it.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Type};

use super::instance::{Instance, is_nameable, owner};
use super::method::{Check, Method, Source, reads_self};
use super::options::Drive;
use super::wrapper::Wrapper;
use crate::clause::Kind;
use crate::compare::{Comparison, Parameter, SelfContainer};
use crate::syntax::tokens::{generated_at, local, rename};
use crate::syntax::types::Passing;
use crate::syntax::types::spelling;

pub(super) struct Operation<'a> {
    pub(super) wrapper: &'a Wrapper<'a>,
    pub(super) method: &'a Method,
    pub(super) inputs: Vec<Input<'a>>,
    instance: Instance,
}

/// A parameter, for which the driver makes an owned value.
pub(super) struct Input<'a> {
    pub(super) parameter: &'a Parameter,
    pub(super) source: &'a Source,
    pub(super) owned: Type,
    /// What goes before that value to make it the argument: `&`, `&mut *` and the like.
    pub(super) lend: &'static str,
}

/// Where an object keeps the handles that some operations have returned.
pub(super) struct Slot {
    pub(super) producers: Vec<Ident>,
    pub(super) handle: Type,
}

impl Slot {
    pub(super) fn position(slots: &[Slot], producers: &[Ident], handle: &Type) -> Option<usize> {
        let is_it =
            |it: &Slot| it.producers == producers && spelling(&it.handle) == spelling(handle);
        slots.iter().position(is_it)
    }
}

impl<'a> Operation<'a> {
    /// The error names what keeps the driver from calling the method, in the form of a type's name.
    pub(super) fn new(
        wrapper: &'a Wrapper<'a>,
        method: &'a Method,
        instance: &Instance,
        drive: &Drive,
    ) -> Result<Operation<'a>, String> {
        let (callee, name) = (&method.callee, &method.callee.name);
        if callee.is_unsafe {
            return Err(format!("what_makes_{name}_safe"));
        }
        let instance = instance.for_method(&method.function.signature.generics, drive);
        let instance = instance.map_err(|parameter| format!("{parameter}_of_{name}"))?;
        let mut inputs = Vec::new();
        for (parameter, source) in callee.parameters.iter().zip(&method.sources) {
            let input = Input::new(parameter, source, &instance);
            if !is_nameable(&input.owned) {
                let parameter = parameter.name.to_string().replace("r#", "");
                return Err(format!("{parameter}_of_{name}"));
            }
            inputs.push(input);
        }
        Ok(Operation {
            wrapper,
            method,
            inputs,
            instance,
        })
    }

    /// The types of which the driver must make values by itself.
    pub(super) fn drawn_types(&self) -> impl Iterator<Item = &Type> {
        let is_drawn = |it: &&Input<'_>| matches!(it.source, Source::Type) && !it.is_object();
        self.inputs.iter().filter(is_drawn).map(|it| &it.owned)
    }

    /// The cross-checks that the driver makes on twins of its own.
    pub(super) fn comparisons(&self) -> Vec<Comparison<'_>> {
        let (callee, enclosing) = (&self.method.callee, &self.wrapper.enclosing);
        let all = self.method.same_as.iter();
        let comparison = |same_as| Comparison {
            same_as,
            callee,
            enclosing,
        };
        all.map(|(same_as, ..)| comparison(same_as)).collect()
    }

    /// The invariants of the wrapper that guard this method.
    pub(super) fn invariants(&self) -> &[Check] {
        let callee = &self.method.callee;
        let has_object = callee.receiver.is_some() || callee.makes.is_some();
        match has_object && !self.method.skips_invariant {
            true => &self.wrapper.invariants,
            false => &[],
        }
    }

    pub(super) fn expand(&self, slots: &[Slot], body: &TokenStream) -> TokenStream {
        let (method, callee) = (self.method, &self.method.callee);
        let name = &callee.name;
        let receiver = match callee.receiver {
            None => quote!(Nothing),
            Some(Passing::Shared) => quote!(Shared),
            Some(Passing::Exclusive) => quote!(Exclusive),
            Some(Passing::Owned) => quote!(Owned),
        };
        let makes = match callee.makes {
            None => quote!(None),
            Some(SelfContainer::Bare) => quote!(Some("")),
            Some(SelfContainer::Option) => quote!(Some(".unwrap()")),
            Some(SelfContainer::Result) => quote!(Some(".ok().unwrap()")),
        };
        let parameters = self.inputs.iter().map(|input| input.expand(slots));
        let requires = Vec::from_iter(method.requires.iter().map(|check| check.clause.text()));
        let requires = requires.join(", ");
        let alternatives = self.comparisons().into_iter().map(|comparison| {
            let (site, has_view) = (comparison.site(), comparison.has_view());
            quote!(::mantic::__private::Alternative { site: #site, compares_states: #has_view })
        });
        let aliases = self.instance.aliases(&method.function.signature.generics);
        let (written_as, weight, checks) = (self.written_as(), self.weight(), self.checks());
        let must_use = self.must_use();
        let mut guards = method.requires.iter().chain(&method.panics_if);
        let is_guarded_by_state = guards.any(|check| check.reads("self").is_some());
        quote!({
            #aliases
            ::mantic::__private::Operation {
                name: #name,
                written_as: #written_as,
                receiver: ::mantic::__private::Receiver::#receiver,
                makes: ::core::option::Option::#makes,
                must_use: #must_use,
                parameters: ::mantic::__private::Vec::from([#(#parameters),*]),
                weight: #weight,
                requires: #requires,
                is_guarded_by_state: #is_guarded_by_state,
                checks: &[#(#checks),*],
                alternatives: ::mantic::__private::Vec::from([#(#alternatives),*]),
                body: #body,
            }
        })
    }

    fn written_as(&self) -> String {
        let (ident, generics) = (
            &self.method.callee.ident,
            self.method.callee.generics.iter(),
        );
        let arguments = Vec::from_iter(generics.map(|name| self.instance.argument(name)));
        match arguments.is_empty() {
            true => ident.to_string(),
            false => user_spelling(&quote!(#ident::<#(#arguments),*>)),
        }
    }

    /// Whether the compiler may warn of an unused result. A wrong `true` only adds a `let _ =` to a
    /// printed test.
    fn must_use(&self) -> bool {
        let attributes = &self.method.function.attributes;
        let is_quiet = |ty: &Type| {
            crate::syntax::types::is_primitive(ty)
                || ["Option<", "&"]
                    .iter()
                    .any(|it| spelling(ty).starts_with(it))
        };
        attributes.iter().any(|it| it.path().is_ident("must_use"))
            || self.method.callee.output.iter().any(|ty| !is_quiet(ty))
    }

    fn weight(&self) -> TokenStream {
        let Some(weight) = &self.method.weight else {
            return quote!(::mantic::__private::ByState::Fixed(1));
        };
        let span = generated_at(weight.span());
        let value = quote_spanned!(span=> ::mantic::__private::weight(#weight));
        by_state(value, reads_self(weight))
    }

    fn checks(&self) -> Vec<Kind> {
        let method = self.method;
        let groups = [
            (Kind::Precondition, &method.requires[..]),
            (Kind::Postcondition, &method.panics_if),
            (Kind::Postcondition, &method.ensures),
            (Kind::Postcondition, &method.deferred),
            (Kind::Invariant, &method.invariants),
            (Kind::Invariant, self.invariants()),
        ];
        let mut kinds = Vec::new();
        for (kind, checks) in groups {
            kinds.extend(checks.iter().flat_map(|it| vec![kind; it.clause.len()]));
        }
        let is_forwarded = method.function.body.is_none();
        let has_model = self.wrapper.declaration.options.model.is_some();
        if has_model && is_forwarded && method.callee.output.is_some() {
            kinds.extend(method.callee.makes.is_none().then_some(Kind::Model));
        }
        kinds
    }
}

/// A `ByState` for an expression that may read `self`.
fn by_state(value: TokenStream, reads_self: bool) -> TokenStream {
    if !reads_self {
        return quote!(::mantic::__private::ByState::Fixed(#value));
    }
    let this = local("this");
    let value = rename(value, "self", &this);
    quote!(::mantic::__private::ByState::Varying(|#this| {
        let #this = ::mantic::__private::typed::<Self>(#this);
        #value
    }))
}

/// A type as a pasted test should spell it.
fn user_spelling(ty: &impl ToTokens) -> String {
    let text = spelling(ty).replace("::mantic::__private::", "");
    text.replace("::core::", "std::")
}

impl<'a> Input<'a> {
    fn new(parameter: &'a Parameter, source: &'a Source, instance: &Instance) -> Input<'a> {
        let (owned, lend) = match &parameter.ty {
            // Nothing that the driver owns lives that long.
            Type::Reference(it) if it.lifetime.as_ref().is_none_or(|it| it.ident != "static") => {
                let target = instance.concrete(&it.elem);
                match (owner(&target), it.mutability) {
                    (Some(owner), Some(_)) => (owner, "&mut *"),
                    (Some(owner), None) => (owner, "&*"),
                    (None, Some(_)) => (target, "&mut "),
                    (None, None) => (target, "&"),
                }
            }
            other => (instance.concrete(other), ""),
        };
        Input {
            parameter,
            source,
            owned,
            lend,
        }
    }

    pub(super) fn is_object(&self) -> bool {
        self.parameter.is_object && matches!(self.source, Source::Type)
    }

    /// A call of one of the methods of `Draw` on the argument of `#[draw(..)]`.
    pub(super) fn draw(&self, draw: &Expr, method: &str, argument: &TokenStream) -> TokenStream {
        let (owned, span) = (&self.owned, generated_at(draw.span()));
        let method = Ident::new(method, span);
        let source = match draw {
            Expr::Closure(_) => quote_spanned!(span=> ::mantic::__private::draw_closure(#draw)),
            _ => draw.to_token_stream(),
        };
        quote_spanned!(span=> ::mantic::__private::Draw::<#owned, _>::#method(#source, #argument))
    }

    fn expand(&self, slots: &[Slot]) -> TokenStream {
        let owned = &self.owned;
        let domain = match self.source {
            _ if self.is_object() => by_state(quote!(::mantic::__private::Domain::State), false),
            Source::Type => by_state(
                quote!(::mantic::__private::Traits::<#owned>::OF.domain()),
                false,
            ),
            Source::Draw(draw) => by_state(self.draw(draw, "domain", &quote!()), reads_self(draw)),
            Source::Handle(producers) => {
                let slot = Slot::position(slots, producers, owned);
                by_state(quote!(::mantic::__private::Domain::Handle(#slot)), false)
            }
        };
        // An `impl Trait` does not tell the compiler the type of a literal.
        let (before, after) = match is_nameable(&self.parameter.ty) {
            true => (self.lend.to_owned(), String::new()),
            false if self.lend.is_empty() => {
                (String::new(), format!(" as {}", user_spelling(owned)))
            }
            false => (
                format!("{}(", self.lend),
                format!(" as {})", user_spelling(owned)),
            ),
        };
        quote!(::mantic::__private::Parameter { domain: #domain, lent_as: [#before, #after] })
    }
}
