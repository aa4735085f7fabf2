//! One function of a wrapper, with the attributes that `#[oracle]` reads itself.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::{Attribute, Error, Expr, ExprLit, FnArg, Lit, ReturnType, Visibility};

use super::attribute::{Keyword, without_keywords};
use super::declaration::Function;
use crate::clause::Clause;
use crate::compare::{Callee, SameAs};
use crate::syntax::names::{as_variable, free_in, ungroup};
use crate::syntax::types::Passing;

/// A clause of a wrapper, which is on in every build.
pub(super) struct Check {
    pub(super) name: Ident,
    /// As the user wrote them.
    pub(super) conditions: TokenStream,
    pub(super) clause: Clause,
}

impl Check {
    fn parse(attribute: &Attribute) -> syn::Result<Check> {
        let (name, conditions) = name_and_arguments(attribute)?;
        let clause = Clause::parse(&name, quote!(always = true, #conditions))?;
        Ok(Check {
            name,
            conditions,
            clause,
        })
    }

    /// Parses a clause that is evaluated before there is a result or an earlier state.
    pub(super) fn parse_on_entry(attribute: &Attribute) -> syn::Result<Check> {
        let check = Check::parse(attribute)?;
        check.clause.validate_on_entry()?;
        Ok(check)
    }

    pub(super) fn reads(&self, variable: &str) -> Option<Ident> {
        self.clause.variables().find(|name| name == variable)
    }
}

fn name_and_arguments(attribute: &Attribute) -> syn::Result<(Ident, TokenStream)> {
    let list = attribute.meta.require_list()?;
    let name = list.path.segments.last().map(|last| last.ident.clone());
    let name = name.ok_or_else(|| Error::new_spanned(attribute, "expected a name"))?;
    Ok((name, list.tokens.clone()))
}

/// Where the driver gets an argument.
pub(super) enum Source {
    /// From its type.
    Type,
    /// From a range, choices or a function.
    Draw(Box<Expr>),
    /// From the earlier results of these operations.
    Handle(Vec<Ident>),
}

pub(super) struct Method {
    /// Without the attributes below.
    pub(super) function: Function,
    pub(super) callee: Callee,
    pub(super) requires: Vec<Check>,
    pub(super) ensures: Vec<Check>,
    /// The postconditions that read the object while the result still borrows it.
    pub(super) deferred: Vec<Check>,
    pub(super) invariants: Vec<Check>,
    pub(super) skips_invariant: bool,
    pub(super) panics_if: Vec<Check>,
    /// Each with its attribute's name and arguments.
    pub(super) same_as: Vec<(SameAs, Ident, TokenStream)>,
    pub(super) weight: Option<Expr>,
    /// One for each parameter.
    pub(super) sources: Vec<Source>,
    pub(super) is_view: bool,
    pub(super) is_action: bool,
}

impl Method {
    pub(super) fn parse(function: &Function) -> syn::Result<Method> {
        let signature = &function.signature;
        let output = match &signature.output {
            ReturnType::Type(_, ty) => Some(&**ty),
            ReturnType::Default => None,
        };
        let subject = signature.receiver();
        let subject = subject.map(|receiver| Ident::new("self", receiver.self_token.span));
        let mut method = Method {
            function: without_keywords(function),
            callee: Callee::new(signature, output, signature.asyncness.is_some(), subject)?,
            requires: Vec::new(),
            ensures: Vec::new(),
            deferred: Vec::new(),
            invariants: Vec::new(),
            skips_invariant: false,
            panics_if: Vec::new(),
            same_as: Vec::new(),
            weight: None,
            sources: Vec::new(),
            is_view: false,
            is_action: false,
        };
        for attribute in &function.attributes {
            method.read(attribute)?;
        }
        for input in &signature.inputs {
            if let FnArg::Typed(typed) = input {
                method.sources.push(source(&typed.attrs)?);
            }
        }
        method.validate()?;
        Ok(method)
    }

    fn read(&mut self, attribute: &Attribute) -> syn::Result<()> {
        let misplaced = |message: &str| Err(Error::new_spanned(attribute, message));
        let is_skip = || attribute.parse_args::<Ident>().is_ok_and(|it| it == "skip");
        match Keyword::of(attribute) {
            None => {}
            Some(Keyword::Requires) => self.requires.push(Check::parse_on_entry(attribute)?),
            Some(Keyword::Ensures) => self.add_postcondition(Check::parse(attribute)?)?,
            Some(Keyword::Invariant) if is_skip() => self.skips_invariant = true,
            Some(Keyword::Invariant) => self.invariants.push(Check::parse_on_entry(attribute)?),
            Some(Keyword::PanicsIf) => {
                let check = Check::parse_on_entry(attribute)?;
                if check.clause.len() > 1 {
                    return misplaced("`#[panics_if]` takes one condition; join them with `||`");
                }
                self.panics_if.push(check);
            }
            Some(Keyword::SameAs) => {
                let (name, arguments) = name_and_arguments(attribute)?;
                let same_as = SameAs::parse(&name, arguments.clone())?;
                self.same_as.push((same_as, name, arguments));
            }
            Some(Keyword::View) => {
                self.is_view = attribute.meta.require_path_only().map(|_| true)?
            }
            Some(Keyword::Action) => {
                self.is_action = attribute.meta.require_path_only().map(|_| true)?;
            }
            Some(Keyword::Weight) if self.weight.is_some() => {
                return misplaced("a function has one `#[weight]`");
            }
            Some(Keyword::Weight) => self.weight = Some(attribute.parse_args()?),
            Some(Keyword::Draw) => return misplaced("put `#[draw(..)]` on an argument"),
        }
        Ok(())
    }

    fn add_postcondition(&mut self, check: Check) -> syn::Result<()> {
        if !self.callee.is_lent || check.reads("self").is_none() {
            self.ensures.push(check);
            return Ok(());
        }
        if let Some(ret) = check.reads("ret") {
            let message = "the result borrows `self` mutably, so one `#[ensures]` cannot read \
                           both; compare `ret` with `old(..)`, and check `self` in another";
            return Err(Error::new(ret.span(), message));
        }
        self.deferred.push(check);
        Ok(())
    }

    fn validate(&self) -> syn::Result<()> {
        let callee = &self.callee;
        let error = |message: &str| Err(Error::new(callee.ident.span(), message));
        let is_query = callee.receiver == Some(Passing::Shared)
            && callee.parameters.is_empty()
            && callee.output.is_some()
            && !callee.is_async;
        if self.is_view && (!is_query || self.is_action) {
            return error("a `#[view]` takes only `&self`, returns the state, and is no action");
        }
        if self.is_action && self.function.body.is_none() {
            return error("an `#[action]` needs a body; a `pub fn` without one forwards");
        }
        let has_draw = self.sources.iter().any(|it| !matches!(it, Source::Type));
        if (self.weight.is_some() || has_draw) && !self.is_interface() {
            return error("the driver would never call this; make it `pub` or an `#[action]`");
        }
        let draws = self.sources.iter().filter_map(|source| match source {
            Source::Draw(draw) => Some(&**draw),
            _ => None,
        });
        if callee.receiver.is_none() && draws.chain(&self.weight).any(reads_self) {
            return error("this function has no `self` for its `#[weight]` or `#[draw]` to read");
        }
        Ok(())
    }

    /// Whether the function is part of what the wrapper offers, as opposed to a helper of its
    /// clauses.
    pub(super) fn is_interface(&self) -> bool {
        let is_public = !matches!(self.function.visibility, Visibility::Inherited);
        (is_public || self.is_action) && !self.is_view
    }

    /// Whether the driver calls it.
    pub(super) fn is_operation(&self) -> bool {
        let is_zero = |weight: &Expr| {
            matches!(ungroup(weight), Expr::Lit(ExprLit { lit: Lit::Int(number), .. })
                if number.base10_digits() == "0")
        };
        self.is_interface() && !self.weight.as_ref().is_some_and(is_zero)
    }

    /// Whether the function has checks that the driver misses because it is not `pub`.
    pub(super) fn is_out_of_reach(&self) -> bool {
        let has_checks =
            self.function.body.is_none() || !self.ensures.is_empty() || !self.same_as.is_empty();
        has_checks && !self.is_interface() && !self.is_view
    }

    /// The functions that its `returned_by(..)` name.
    pub(super) fn producers(&self) -> impl Iterator<Item = &Ident> {
        self.sources.iter().flat_map(|source| match source {
            Source::Handle(producers) => &producers[..],
            _ => &[],
        })
    }
}

pub(super) fn reads_self(expr: &Expr) -> bool {
    free_in(expr).iter().any(|name| name == "self")
}

fn source(attributes: &[Attribute]) -> syn::Result<Source> {
    let mut source = Source::Type;
    for attribute in attributes {
        match (Keyword::of(attribute), &source) {
            (None, _) => {}
            (Some(Keyword::Draw), Source::Type) => source = draw(attribute.parse_args()?)?,
            _ => {
                let message = "an argument takes one `#[draw(..)]`; clauses go on the function";
                return Err(Error::new_spanned(attribute, message));
            }
        }
    }
    Ok(source)
}

fn draw(expr: Expr) -> syn::Result<Source> {
    match &expr {
        Expr::Call(call) if as_variable(&call.func).is_some_and(|it| it == "returned_by") => {
            let names = call.args.iter().map(|name| as_variable(name).cloned());
            let names = names.collect::<Option<Vec<_>>>();
            let message = "name the methods that return the handle, as in `returned_by(insert)`";
            let names = names.filter(|names| !names.is_empty());
            names
                .map(Source::Handle)
                .ok_or_else(|| Error::new_spanned(call, message))
        }
        _ => Ok(Source::Draw(Box::new(expr))),
    }
}
