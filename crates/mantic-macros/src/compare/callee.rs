//! A function's signature, reduced to what it takes to make its call a second time.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{Error, FnArg, GenericParam, Pat, ReceiverKind, Safety, Signature, Type};

use crate::syntax::borrows::{has_elided_lifetime, may_borrow_receiver};
use crate::syntax::names::public_name;
use crate::syntax::types::{Passing, container, is_self, ungroup};

pub(crate) struct Callee {
    pub(crate) ident: Ident,
    /// Without any `r#`.
    pub(crate) name: String,
    pub(crate) receiver: Option<Passing>,
    /// What the body calls the receiver.
    pub(crate) subject: Option<Ident>,
    pub(crate) parameters: Vec<Parameter>,
    /// `None` if there is nothing to compare: no result, or a reference to the object itself.
    pub(crate) output: Option<Type>,
    /// Whether the result is `&Self` or `&mut Self`.
    pub(crate) returns_receiver: bool,
    /// How the result holds a `Self`.
    pub(crate) makes: Option<SelfContainer>,
    /// Whether the result keeps `&mut self` borrowed.
    pub(crate) is_lent: bool,
    pub(crate) is_async: bool,
    pub(crate) is_unsafe: bool,
    /// The type and const parameters.
    pub(crate) generics: Vec<Ident>,
}

pub(crate) struct Parameter {
    pub(crate) name: Ident,
    pub(crate) ty: Type,
    pub(crate) passing: Passing,
    /// Whether the type is `Self`, or a reference to `Self`.
    pub(crate) is_object: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SelfContainer {
    Bare,
    Option,
    Result,
}

impl Callee {
    /// `output` and `is_async` are as the user wrote them, which another macro may have hidden.
    pub(crate) fn new(
        signature: &Signature,
        output: Option<&Type>,
        is_async: bool,
        subject: Option<Ident>,
    ) -> syn::Result<Callee> {
        if let Some(constness) = signature.constness {
            let message = "this check cannot run in a `const fn`; remove `const`";
            return Err(Error::new(constness.span, message));
        }
        let receiver = receiver(signature)?;
        let output = output.map(ungroup);
        let returns_receiver = matches!(output, Some(Type::Reference(it)) if is_self(&it.elem));
        let is_unit = matches!(output, Some(Type::Tuple(tuple)) if tuple.elems.is_empty());
        let generics = signature.generics.params.iter();
        let generics = generics.filter_map(|parameter| match parameter {
            GenericParam::Type(parameter) => Some(parameter.ident.clone()),
            GenericParam::Const(parameter) => Some(parameter.ident.clone()),
            GenericParam::Lifetime(_) => None,
        });
        Ok(Callee {
            ident: signature.ident.clone(),
            name: public_name(&signature.ident),
            receiver,
            subject,
            parameters: parameters(signature)?,
            output: output.filter(|_| !is_unit && !returns_receiver).cloned(),
            returns_receiver,
            makes: output.and_then(self_container),
            is_lent: receiver == Some(Passing::Exclusive)
                && output.is_some_and(|ty| may_borrow_receiver(ty, signature)),
            is_async,
            is_unsafe: matches!(signature.safety, Safety::Unsafe(_)),
            generics: generics.collect(),
        })
    }

    /// The `&mut` arguments that are compared after the call, unless the result may borrow them.
    pub(crate) fn outputs(&self) -> impl Iterator<Item = &Parameter> {
        let are_lent = self.receiver.is_none() && self.output.iter().any(has_elided_lifetime);
        self.parameters.iter().filter(move |parameter| {
            parameter.passing == Passing::Exclusive && !parameter.is_object && !are_lent
        })
    }

    /// The method's own call, on `receiver` and on the variables that have its parameters' names.
    pub(crate) fn call(&self, receiver: Option<TokenStream>) -> TokenStream {
        let (ident, generics) = (&self.ident, &self.generics);
        let arguments = self.parameters.iter().map(Parameter::passed);
        let arguments = receiver.into_iter().chain(arguments);
        quote!(Self::#ident::<#(#generics),*>(#(#arguments),*))
    }

    /// Adds the `unsafe` and the `.await` that a call needs.
    pub(crate) fn complete(&self, call: TokenStream) -> TokenStream {
        let wait = self.is_async.then(|| quote!(.await));
        match self.is_unsafe {
            true => quote!((unsafe { #call #wait })),
            false => quote!(#call #wait),
        }
    }
}

impl Parameter {
    /// The argument, in a form that leaves a `&mut` usable after the call.
    pub(crate) fn passed(&self) -> TokenStream {
        let name = &self.name;
        match self.passing {
            Passing::Exclusive => quote!(&mut *#name),
            _ => name.to_token_stream(),
        }
    }
}

fn receiver(signature: &Signature) -> syn::Result<Option<Passing>> {
    let Some(receiver) = signature.receiver() else {
        return Ok(None);
    };
    Ok(Some(match &receiver.kind {
        ReceiverKind::Value => Passing::Owned,
        ReceiverKind::Reference(_, _, None) => Passing::Shared,
        ReceiverKind::Reference(_, _, Some(_)) => Passing::Exclusive,
        ReceiverKind::Typed(_, ty) if let (passing, true) = classify(ty) => passing,
        _ => {
            let message = "this receiver cannot be checked; take `self`, `&self` or `&mut self`";
            return Err(Error::new_spanned(receiver, message));
        }
    }))
}

fn parameters(signature: &Signature) -> syn::Result<Vec<Parameter>> {
    let mut parameters = Vec::new();
    for input in &signature.inputs {
        let FnArg::Typed(typed) = input else {
            continue;
        };
        let name = match &*typed.pat {
            Pat::Ident(binding) if binding.by_ref.is_none() => binding.ident.clone(),
            other => {
                let message = "this argument is passed on, so give it a plain name";
                return Err(Error::new_spanned(other, message));
            }
        };
        let (passing, is_object) = classify(&typed.ty);
        parameters.push(Parameter {
            name,
            ty: ungroup(&typed.ty).clone(),
            passing,
            is_object,
        });
    }
    Ok(parameters)
}

/// How a value of this type is passed, and whether it is an object.
fn classify(ty: &Type) -> (Passing, bool) {
    match ungroup(ty) {
        Type::Reference(it) => (Passing::of(ty), is_self(&it.elem)),
        other => (Passing::Owned, is_self(other)),
    }
}

fn self_container(ty: &Type) -> Option<SelfContainer> {
    if is_self(ty) {
        return Some(SelfContainer::Bare);
    }
    let Type::Path(path) = ty else {
        return None;
    };
    match container(path).filter(|(_, content)| is_self(content))? {
        (name, _) if name == "Option" => Some(SelfContainer::Option),
        // An alias such as `io::Result<T>` keeps `Ok` first.
        (name, _) if name.ends_with("Result") => Some(SelfContainer::Result),
        _ => None,
    }
}

impl SelfContainer {
    /// The object in a result, as an `Option`. A reference to a result gives one to its object.
    pub(crate) fn object(self, result: &TokenStream) -> TokenStream {
        let variant = match self {
            SelfContainer::Bare => return quote!(::core::option::Option::Some(#result)),
            SelfContainer::Option => quote!(::core::option::Option::Some),
            SelfContainer::Result => quote!(::core::result::Result::Ok),
        };
        let object = crate::syntax::tokens::local("object");
        quote!((match #result {
            #variant(#object) => ::core::option::Option::Some(#object),
            _ => ::core::option::Option::None,
        }))
    }
}
