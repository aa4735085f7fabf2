//! Gathers the attributes of one function, so that its body is wrapped only once.
//!
//! The first attribute could read its siblings, but the compiler would then never resolve them,
//! and would call their imports unused. So each one expands by itself, into a part:
//! `#[::mantic::__private::contract(requires(..))]`, placed behind those that are still to come.

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, parenthesized, parse_quote};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum PartKind {
    Requires,
    Ensures,
    /// `#[invariant(..)]` on the function itself.
    Invariant,
    Skip,
    SameAs,
    /// The function is in an `#[oracle]` wrapper.
    Wrapper,
    /// `#[invariant(..)]` on the enclosing `impl`.
    ObjectInvariant,
    /// The result type, with `Self` in place of the `impl`'s other names for it.
    Returns,
    /// The method is `Drop::drop`.
    Destructor,
    /// The result may hold objects that its spelling does not show.
    Opaque,
    /// The invariant stands on a trait.
    OnTrait,
    /// The function is `const`, and an invariant of its `impl` is not.
    Deferred,
    /// The function as it was before its parts were expanded. See [`renamed`](super::renamed).
    Expanded,
}

impl PartKind {
    const ALL: [PartKind; 13] = [
        PartKind::Requires,
        PartKind::Ensures,
        PartKind::Invariant,
        PartKind::Skip,
        PartKind::SameAs,
        PartKind::Wrapper,
        PartKind::ObjectInvariant,
        PartKind::Returns,
        PartKind::Destructor,
        PartKind::Opaque,
        PartKind::OnTrait,
        PartKind::Deferred,
        PartKind::Expanded,
    ];

    fn name(self) -> &'static str {
        match self {
            PartKind::Requires => "requires",
            PartKind::Ensures => "ensures",
            PartKind::Invariant => "invariant",
            PartKind::Skip => "skip",
            PartKind::SameAs => "same_as",
            PartKind::Wrapper => "wrapper",
            PartKind::ObjectInvariant => "object_invariant",
            PartKind::Returns => "returns",
            PartKind::Destructor => "destructor",
            PartKind::Opaque => "opaque",
            PartKind::OnTrait => "on_trait",
            PartKind::Deferred => "deferred",
            PartKind::Expanded => "expanded",
        }
    }
}

pub(super) struct Part {
    pub(super) kind: PartKind,
    /// The role's name, with the span of the user's attribute.
    pub(super) name: Ident,
    pub(super) arguments: TokenStream,
}

impl Part {
    /// A part for the attribute that is being expanded.
    pub(super) fn new(kind: PartKind, arguments: TokenStream) -> Part {
        let name = Ident::new(kind.name(), Span::call_site());
        Part {
            kind,
            name,
            arguments,
        }
    }

    /// Adds the part behind the last contract, and so ahead of any other macro that follows.
    pub(super) fn attach(&self, attributes: &mut Vec<Attribute>) {
        let is_contract = |attribute: &Attribute| is_public(attribute) || is_part(attribute);
        let last = attributes.iter().rposition(is_contract);
        attributes.insert(last.map_or(0, |index| index + 1), self.attribute());
    }

    pub(super) fn attribute(&self) -> Attribute {
        let (name, arguments) = (&self.name, &self.arguments);
        parse_quote!(#[::mantic::__private::contract(#name(#arguments))])
    }

    /// The part that an attribute carries.
    pub(super) fn of(attribute: &Attribute) -> Option<Part> {
        is_part(attribute).then(|| attribute.parse_args().ok())?
    }
}

impl Parse for Part {
    fn parse(input: ParseStream<'_>) -> syn::Result<Part> {
        let name: Ident = input.parse()?;
        let Some(kind) = PartKind::ALL.into_iter().find(|kind| name == kind.name()) else {
            let message = "write `#[requires]`, `#[ensures]` or `#[invariant]`";
            return Err(Error::new(name.span(), message));
        };
        let arguments;
        parenthesized!(arguments in input);
        Ok(Part {
            kind,
            name,
            arguments: arguments.parse()?,
        })
    }
}

/// Any item, parsed no further than its attributes.
pub(super) struct Attributed {
    pub(super) attributes: Vec<Attribute>,
    pub(super) rest: TokenStream,
}

impl Parse for Attributed {
    fn parse(input: ParseStream<'_>) -> syn::Result<Attributed> {
        Ok(Attributed {
            attributes: input.call(Attribute::parse_outer)?,
            rest: input.parse()?,
        })
    }
}

impl ToTokens for Attributed {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        for attribute in &self.attributes {
            attribute.to_tokens(tokens);
        }
        self.rest.to_tokens(tokens);
    }
}

pub(super) fn more_are_coming(attributes: &[Attribute]) -> bool {
    attributes.iter().any(is_public)
}

pub(super) fn take_all(attributes: &mut Vec<Attribute>) -> Vec<Part> {
    let mut parts = Vec::new();
    attributes.retain(|attribute| {
        let part = Part::of(attribute);
        let is_other = part.is_none();
        parts.extend(part);
        is_other
    });
    parts
}

/// Whether these are the arguments of `#[invariant(skip)]`.
pub(super) fn is_skip(arguments: &TokenStream) -> bool {
    syn::parse2::<Ident>(arguments.clone()).is_ok_and(|word| word == "skip")
}

pub(super) fn is_skip_attribute(attribute: &Attribute) -> bool {
    let arguments = attribute.meta.require_list();
    is_named(attribute, "invariant") && arguments.is_ok_and(|list| is_skip(&list.tokens))
}

fn is_public(attribute: &Attribute) -> bool {
    let names = ["requires", "ensures", "invariant", "same_as"];
    names.iter().any(|name| is_named(attribute, name))
}

fn is_named(attribute: &Attribute, name: &str) -> bool {
    has_path(attribute, &[name]) || has_path(attribute, &["mantic", name])
}

fn is_part(attribute: &Attribute) -> bool {
    has_path(attribute, &["mantic", "__private", "contract"])
}

fn has_path(attribute: &Attribute, path: &[&str]) -> bool {
    let segments = attribute.path().segments.iter();
    segments.map(|segment| &segment.ident).eq(path)
}
