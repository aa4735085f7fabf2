//! The function that carries a contract, reduced to what the contract needs to know.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident};
use syn::{
    Block, Error, FnArg, ImplItemFn, Pat, PatIdent, PatType, Receiver, ReceiverKind, ReturnType,
    Signature, TraitItemFn, Type, parse_quote,
};

use super::async_trait;
use crate::clause::TypeClass;
use crate::syntax::attributes::may_be_macro;
use crate::syntax::bodies;
use crate::syntax::names::{bound_by, public_name};
use crate::syntax::tokens::{any_token, generated_at, is_punct};
use crate::syntax::types::{Passing, is_primitive, ungroup};

pub(super) struct Function {
    /// A free function and a trait's default method parse as this too.
    pub(super) item: ImplItemFn,
    pub(super) name: String,
    /// The code that the user wrote.
    pub(super) body: Block,
    pub(super) is_async: bool,
    /// The receiver comes first, by the name `self`.
    pub(super) arguments: Vec<Argument>,
    /// What the body calls the receiver.
    pub(super) subject: Option<Ident>,
    /// The positions of the parameters with a part that may have a destructor and has no name.
    pub(super) unnamed: Vec<usize>,
}

pub(super) struct Argument {
    pub(super) name: Ident,
    /// The position of its parameter, which a pattern shares among several arguments.
    pub(super) position: usize,
    pub(super) passing: Passing,
    pub(super) type_class: TypeClass,
    pub(super) is_mut: bool,
}

impl Argument {
    /// Whether the argument is passed by value and is no number, `bool` or `char`.
    pub(super) fn may_move(&self) -> bool {
        self.passing == Passing::Owned && self.type_class != TypeClass::Primitive
    }
}

impl Function {
    /// `attribute` is named in errors.
    pub(super) fn parse(attribute: &Ident, tokens: TokenStream) -> syn::Result<Function> {
        let Ok(mut item) = bodies::parse_function(tokens.clone()) else {
            return Err(misplaced(attribute, tokens));
        };
        let hidden_body = async_trait::body(&mut item).cloned();
        let subject = item.sig.receiver().map(|receiver| {
            let name = if hidden_body.is_some() {
                async_trait::SELF
            } else {
                "self"
            };
            Ident::new(name, receiver.self_token.span)
        });
        if hidden_body.is_none() {
            name_wildcards(&mut item);
        }
        let (mut arguments, mut unnamed) = (Vec::new(), Vec::new());
        for (position, input) in item.sig.inputs.iter().enumerate() {
            if hidden_body.is_none() || !async_trait::stands_for_pattern(input) {
                arguments.extend(bound_arguments(input, position));
            }
            if has_unnamed_part(input) || async_trait::stands_for_pattern(input) {
                unnamed.push(position);
            }
        }
        Ok(Function {
            name: public_name(&item.sig.ident),
            is_async: item.sig.asyncness.is_some() || hidden_body.is_some(),
            body: hidden_body.unwrap_or_else(|| item.block.clone()),
            arguments,
            unnamed,
            subject,
            item,
        })
    }

    /// The item with another body.
    pub(super) fn with_body(&self, statements: TokenStream) -> ImplItemFn {
        let mut item = self.item.clone();
        let statements = vec![syn::Stmt::Expr(syn::Expr::Verbatim(statements), None)];
        match async_trait::body(&mut item) {
            Some(body) => body.stmts = statements,
            None => item.block.stmts = statements,
        }
        item
    }

    pub(super) fn argument(&self, name: &str) -> Option<&Argument> {
        self.arguments.iter().find(|argument| argument.name == name)
    }

    pub(super) fn name_in_body<'a>(&'a self, argument: &'a Argument) -> &'a Ident {
        let subject = self.subject.as_ref().filter(|_| argument.name == "self");
        subject.unwrap_or(&argument.name)
    }

    pub(super) fn is_const(&self) -> bool {
        self.item.sig.constness.is_some()
    }

    pub(super) fn output(&self) -> Option<&Type> {
        output(&self.item.sig)
    }

    pub(super) fn never_returns(&self) -> bool {
        matches!(self.output(), Some(Type::Never(_)))
    }

    pub(super) fn has_attribute(&self, name: &str) -> bool {
        self.item.attrs.iter().any(|attribute| {
            let path = attribute.path();
            let wrapped = attribute.parse_args::<syn::Meta>();
            path.is_ident(name)
                || path.is_ident("unsafe") && wrapped.is_ok_and(|meta| meta.path().is_ident(name))
        })
    }
}

/// The result type as the user wrote it.
pub(super) fn output(signature: &Signature) -> Option<&Type> {
    let ReturnType::Type(_, written) = &signature.output else {
        return None;
    };
    Some(ungroup(async_trait::output(signature).unwrap_or(written)))
}

fn misplaced(attribute: &Ident, tokens: TokenStream) -> Error {
    let message = if syn::parse2::<TraitItemFn>(tokens).is_ok() {
        "a method without a body is checked in its implementations; \
         put `#[mantic::contract_trait]` on the trait and on each `impl` of it"
            .to_owned()
    } else if attribute == "requires" || attribute == "ensures" || attribute == "same_as" {
        format!("put `#[{attribute}]` on a function or a method")
    } else {
        "put `#[invariant]` on an `impl` block, where it guards each method, or on a function"
            .to_owned()
    };
    Error::new(attribute.span(), message)
}

/// Names each `_` that follows an argument with a possible destructor, so that a closure can take
/// both. A later macro could see the name, as `#[instrument]` does, and then nothing changes.
fn name_wildcards(item: &mut ImplItemFn) {
    if item.attrs.iter().any(may_be_macro) {
        return;
    }
    let mut follows_owner = false;
    for (position, input) in item.sig.inputs.iter_mut().enumerate() {
        let is_owner = may_have_destructor(input);
        if let FnArg::Typed(typed) = input
            && let Pat::Wild(wild) = &*typed.pat
            && follows_owner
            && is_owner
        {
            let span = generated_at(wild.underscore_token.span);
            let name = format_ident!("_arg{position}", span = span);
            *typed.pat = parse_quote!(#name);
        }
        follows_owner |= is_owner;
    }
}

fn may_have_destructor(input: &FnArg) -> bool {
    match input {
        FnArg::Receiver(receiver) => receiver_argument(receiver).may_move(),
        FnArg::Typed(typed) => Passing::of(&typed.ty) == Passing::Owned && !is_primitive(&typed.ty),
    }
}

fn has_unnamed_part(input: &FnArg) -> bool {
    let FnArg::Typed(typed) = input else {
        return false;
    };
    let leaves_part = |token: &TokenTree| match token {
        TokenTree::Ident(word) => word == "_" || word == "ref",
        other => is_punct(Some(other), '.'),
    };
    may_have_destructor(input)
        && (is_conditional(typed) || any_token(typed.pat.to_token_stream(), &leaves_part))
}

/// The macro sees an argument that `cfg` may yet remove, and must not mention it.
fn is_conditional(typed: &PatType) -> bool {
    let mut attributes = typed.attrs.iter();
    attributes.any(|attribute| attribute.path().is_ident("cfg"))
}

fn bound_arguments(input: &FnArg, position: usize) -> Vec<Argument> {
    let typed = match input {
        FnArg::Receiver(receiver) => return vec![receiver_argument(receiver)],
        FnArg::Typed(typed) if is_conditional(typed) => return Vec::new(),
        FnArg::Typed(typed) => typed,
    };
    let (passing, type_class) = match &*typed.pat {
        Pat::Ident(PatIdent {
            by_ref: None,
            subpat: None,
            ..
        }) => (Passing::of(&typed.ty), TypeClass::of(&typed.ty)),
        _ => (Passing::Owned, TypeClass::Unknown),
    };
    let argument = |binding: PatIdent| Argument {
        is_mut: binding.mutability.is_some() && binding.by_ref.is_none(),
        name: binding.ident,
        position,
        passing,
        type_class,
    };
    bound_by(&typed.pat).into_iter().map(argument).collect()
}

fn receiver_argument(receiver: &Receiver) -> Argument {
    let passing = match &receiver.kind {
        ReceiverKind::Reference(_, _, None) => Passing::Shared,
        ReceiverKind::Reference(_, _, Some(_)) => Passing::Exclusive,
        ReceiverKind::Typed(_, ty) => Passing::of(ty),
        _ => Passing::Owned,
    };
    Argument {
        name: Ident::new("self", receiver.self_token.span),
        position: 0,
        passing,
        type_class: TypeClass::Unknown,
        is_mut: receiver.mutability.is_some(),
    }
}
