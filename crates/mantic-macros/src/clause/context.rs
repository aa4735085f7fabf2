//! What a clause must know of the place where it is checked.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

use super::type_class::TypeClass;
use crate::syntax::tokens::rename;

/// The kind of oracle, by which `MANTIC_ORACLES` switches it. It mirrors the library's `Kind`.
#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Precondition,
    Postcondition,
    Invariant,
    Model,
    CrossCheck,
}

impl ToTokens for Kind {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let variant = match self {
            Kind::Precondition => quote!(Precondition),
            Kind::Postcondition => quote!(Postcondition),
            Kind::Invariant => quote!(Invariant),
            Kind::Model => quote!(Model),
            Kind::CrossCheck => quote!(CrossCheck),
        };
        tokens.extend(quote!(::mantic::__private::Kind::#variant));
    }
}

/// A variable that is sure to outlive the condition, so that a failure can show it.
#[derive(Clone)]
pub(crate) struct Variable {
    pub(crate) name: String,
    pub(crate) access: Access,
    pub(crate) type_class: TypeClass,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    /// The condition can only read it.
    Shared,
    /// An operand may hold a mutable borrow of it, so it cannot be shown beside operands.
    Exclusive,
}

#[derive(Clone)]
pub(crate) struct Context {
    pub(crate) kind: Kind,
    /// The start of the message, such as `Post-condition of sort`.
    pub(crate) oracle: String,
    pub(crate) variables: Vec<Variable>,
    /// The variable that `self` stands for, where it is not `self`.
    pub(crate) subject: Option<Ident>,
    /// In a `const fn` the message is a literal, and there is no per-thread state.
    pub(crate) is_const: bool,
    /// In a `#[track_caller]` function a panic points at the caller unless it is told otherwise.
    pub(crate) tracks_caller: bool,
    /// Whether a failure names the caller, which needs `tracks_caller`.
    pub(crate) blames_caller: bool,
}

impl Context {
    /// The code with `self` replaced by what it stands for.
    pub(super) fn with_subject(&self, code: TokenStream) -> TokenStream {
        match &self.subject {
            Some(subject) => rename(code, "self", subject),
            None => code,
        }
    }
}
