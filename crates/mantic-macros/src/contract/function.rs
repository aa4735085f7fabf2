//! The function that carries a contract, reduced to what the contract needs to know.

use proc_macro2::{Ident, TokenStream};
use syn::ext::IdentExt;
use syn::{
    Block, Error, FnArg, ImplItemFn, Pat, PatIdent, Receiver, ReceiverKind, ReturnType, Signature,
    TraitItemFn, Type,
};

use super::async_trait;
use crate::clause::TypeClass;
use crate::syntax::names::bound_by;
use crate::syntax::types::{Passing, ungroup};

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
}

pub(super) struct Argument {
    pub(super) name: Ident,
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
        let Ok(mut item) = syn::parse2::<ImplItemFn>(tokens.clone()) else {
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
        Ok(Function {
            name: item.sig.ident.unraw().to_string(),
            is_async: item.sig.asyncness.is_some() || hidden_body.is_some(),
            body: hidden_body.unwrap_or_else(|| item.block.clone()),
            arguments: item.sig.inputs.iter().flat_map(arguments).collect(),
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
        "a method without a body has nothing to check; put the contract on each implementation, \
         or check them all through a `#[mantic::oracle]` wrapper"
            .to_owned()
    } else if attribute == "requires" || attribute == "ensures" || attribute == "same_as" {
        format!("put `#[{attribute}]` on a function or a method")
    } else {
        "put `#[invariant]` on an `impl` block, where it guards each method, or on a function"
            .to_owned()
    };
    Error::new(attribute.span(), message)
}

fn arguments(input: &FnArg) -> Vec<Argument> {
    let typed = match input {
        FnArg::Receiver(receiver) => return vec![receiver_argument(receiver)],
        FnArg::Typed(typed) => typed,
    };
    // The macro sees an argument that `cfg` may yet remove, and must not mention it.
    if typed
        .attrs
        .iter()
        .any(|attribute| attribute.path().is_ident("cfg"))
    {
        return Vec::new();
    }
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
        passing,
        type_class: TypeClass::Unknown,
        is_mut: receiver.mutability.is_some(),
    }
}
