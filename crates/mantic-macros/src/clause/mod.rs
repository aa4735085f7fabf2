//! The language of conditions that every oracle shares, and the code that checks them.
//!
//! A clause knows nothing of the item that it stands on. An oracle parses a [`Clause`], describes
//! the place in a [`Context`], and puts the returned statements where the check belongs.

mod advice;
mod check;
mod condition;
mod context;
mod gate;
mod implication;
mod old;
mod parse;
mod plain;
mod shown_values;
mod type_class;

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::{Error, Expr};

use crate::syntax::names;
use crate::syntax::tokens::local;
pub(crate) use advice::adopt_calls;
pub(crate) use check::site;
use condition::Condition;
pub(crate) use context::{Access, Context, Kind, Variable};
use gate::Gate;
use plain::Effect;
pub(crate) use type_class::TypeClass;

/// The arguments of one attribute: conditions, a description and `always = true`.
pub(crate) struct Clause {
    conditions: Vec<Condition>,
    description: Option<String>,
    is_always_on: bool,
}

impl Clause {
    /// Parses the arguments of `attribute`, which is named in errors.
    pub(crate) fn parse(attribute: &Ident, arguments: TokenStream) -> syn::Result<Clause> {
        let arguments = parse::Arguments::parse(attribute, arguments)?;
        let mut old_count = 0;
        let conditions = arguments.conditions.iter();
        Ok(Clause {
            conditions: conditions
                .map(|expr| Condition::new(expr, &mut old_count))
                .collect::<syn::Result<_>>()?,
            description: arguments.description,
            is_always_on: arguments.is_always_on,
        })
    }

    /// Whether the clause is checked without debug assertions too.
    pub(crate) fn is_always_on(&self) -> bool {
        self.is_always_on
    }

    /// The clause on one line, for documentation.
    pub(crate) fn text(&self) -> String {
        let texts = Vec::from_iter(self.conditions.iter().map(|each| each.text.as_str()));
        match &self.description {
            Some(description) => format!("{} // {description}", texts.join(", ")),
            None => texts.join(", "),
        }
    }

    /// Each use of a variable, outside `old(..)`.
    pub(crate) fn variables(&self) -> impl Iterator<Item = Ident> {
        let conditions = self.conditions.iter();
        conditions.flat_map(|condition| names::free_in(&condition.expr))
    }

    /// Each use of a variable inside `old(..)`.
    pub(crate) fn old_variables(&self) -> impl Iterator<Item = Ident> {
        self.olds().flat_map(|old| names::free_in(&old.expr))
    }

    /// Each variable that a value from `old(..)` may keep borrowed until the call ends.
    pub(crate) fn lent_variables(&self) -> impl Iterator<Item = Ident> {
        let lending = self.olds().filter(|old| !old.is_owned());
        lending.flat_map(|old| names::free_in(&old.expr))
    }

    /// The conditions, in plain Rust.
    pub(crate) fn conditions(&self) -> impl Iterator<Item = &Expr> {
        self.conditions.iter().map(|condition| &condition.expr)
    }

    /// The first `old` or `unchanged`, for an error where there is no earlier state.
    pub(crate) fn first_old(&self) -> Option<&Ident> {
        self.olds().next().map(|old| &old.keyword)
    }

    /// Rejects `old(..)` and `ret` in a clause that is evaluated on entry.
    pub(crate) fn validate_on_entry(&self) -> syn::Result<()> {
        self.reject_old()?;
        reject_ret(self.variables())
    }

    pub(crate) fn reject_old(&self) -> syn::Result<()> {
        let Some(keyword) = self.first_old() else {
            return Ok(());
        };
        let message =
            format!("only `#[ensures]` can look back with `{keyword}(..)`; move this there");
        Err(Error::new(keyword.span(), message))
    }

    /// How many conditions it has.
    pub(crate) fn len(&self) -> usize {
        self.conditions.len()
    }

    /// An expression that tells whether a clause without `old(..)` holds, and reports nothing.
    pub(crate) fn holds(&self) -> TokenStream {
        let holds = self
            .conditions
            .iter()
            .map(|each| check::boolean(&each.expr));
        quote!((#(#holds)&&*))
    }

    /// A statement that checks a clause without `old(..)`.
    pub(crate) fn check(&self, context: &Context) -> TokenStream {
        let gate = self.gate(context);
        let (is_on, checks) = (&gate.to_evaluate, self.check_conditions(context, &gate));
        quote!(if #is_on { #checks })
    }

    /// Statements for before and after a call. The first saves the `old(..)` values in `storage`.
    pub(crate) fn check_around(
        &self,
        context: &Context,
        storage: &Ident,
    ) -> (TokenStream, TokenStream) {
        if self.first_old().is_none() {
            return (TokenStream::new(), self.check(context));
        }
        let gate = self.gate(context);
        let is_on = &gate.to_evaluate;
        let olds = self.conditions.iter();
        let values = olds.flat_map(|condition| check::evaluate_olds(condition, context));
        let before = quote! {
            let #storage = if #is_on {
                ::core::option::Option::Some((#(#values,)*))
            } else {
                ::core::option::Option::None
            };
        };

        let saved = local("saved");
        let names = self.olds().map(|old| &old.name);
        let checks = self.check_conditions(context, &gate);
        let after = quote! {
            if let ::core::option::Option::Some(#saved) = #storage {
                if #is_on {
                    let (#(#names,)*) = #saved;
                    #checks
                }
            }
        };
        (before, after)
    }

    fn gate(&self, context: &Context) -> Gate {
        let conditions = self.conditions.iter();
        let effects = conditions.map(|each| plain::effect_of(&each.expr, each, &context.variables));
        let effect = effects.max().unwrap_or(Effect::None);
        Gate::new(context, effect, self.is_always_on)
    }

    fn check_conditions(&self, context: &Context, gate: &Gate) -> TokenStream {
        let description = self.description.as_deref();
        let conditions = self.conditions.iter();
        let checks =
            conditions.map(|condition| check::condition(condition, description, context, gate));
        // A failure may return instead of panicking, and a condition may rely on those before it.
        quote!(let _: bool = #(#checks)&&*;)
    }

    fn olds(&self) -> impl Iterator<Item = &old::Old> {
        self.conditions.iter().flat_map(|condition| &condition.olds)
    }
}

/// Rejects `ret` among variables that are read before there is a result.
pub(crate) fn reject_ret(mut names: impl Iterator<Item = Ident>) -> syn::Result<()> {
    let Some(ret) = names.find(|name| name == "ret") else {
        return Ok(());
    };
    let message = "there is no result yet; `ret` stands in `#[ensures]`, outside `old(..)`";
    Err(Error::new(ret.span(), message))
}
