//! The arguments of `#[oracle(..)]`.

use proc_macro2::{Ident, Span, TokenStream};
use syn::meta::ParseNestedMeta;
use syn::parse::Parser;
use syn::{Error, GenericArgument, Type};

pub(super) struct Options {
    pub(super) real: Type,
    pub(super) model: Option<Type>,
    /// One for each `drive(..)`.
    pub(super) drives: Vec<Drive>,
    pub(super) forwards: Vec<Forward>,
}

/// The arguments for generic parameters, by name.
pub(super) struct Drive {
    pub(super) arguments: Vec<(Ident, GenericArgument)>,
    pub(super) span: Span,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Forward {
    DerefMut,
    Clone,
    IntoIterator,
}

impl Options {
    pub(super) fn parse(arguments: TokenStream) -> syn::Result<Options> {
        let (mut real, mut model) = (None, None);
        let (mut drives, mut forwards) = (Vec::new(), Vec::new());
        let parser = syn::meta::parser(|option| {
            match option.path.require_ident()?.to_string().as_str() {
                "real" => set_type(&mut real, &option)?,
                "model" => set_type(&mut model, &option)?,
                "drive" => drives.push(drive(&option)?),
                "forward" => option.parse_nested_meta(|name| {
                    forwards.push((forward(&name)?, name.path));
                    Ok(())
                })?,
                _ => {
                    let message =
                        "expected `real = ..`, `model = ..`, `drive(..)` or `forward(..)`";
                    return Err(option.error(message));
                }
            }
            Ok(())
        });
        parser.parse2(arguments)?;

        let Some(real) = real else {
            let message = "name the type to wrap, as in `#[oracle(real = Vec<u8>)]`";
            return Err(Error::new(Span::call_site(), message));
        };
        let deref_mut = forwards.iter().find(|(it, _)| *it == Forward::DerefMut);
        if let (Some((_, name)), Some(_)) = (deref_mut, &model) {
            let message = "a call through `DerefMut` would leave the model behind; \
                           declare each `&mut self` method instead";
            return Err(Error::new_spanned(name, message));
        }
        Ok(Options {
            real,
            model,
            drives,
            forwards: forwards.into_iter().map(|(forward, _)| forward).collect(),
        })
    }
}

fn set_type(slot: &mut Option<Type>, option: &ParseNestedMeta<'_>) -> syn::Result<()> {
    if slot.is_some() {
        return Err(option.error("this option is given twice"));
    }
    *slot = Some(option.value()?.parse()?);
    Ok(())
}

fn drive(option: &ParseNestedMeta<'_>) -> syn::Result<Drive> {
    let mut arguments: Vec<(Ident, GenericArgument)> = Vec::new();
    option.parse_nested_meta(|argument| {
        let name = argument.path.require_ident()?.clone();
        if arguments.iter().any(|(earlier, _)| *earlier == name) {
            let message = "this parameter is given twice; another type needs its own `drive(..)`";
            return Err(argument.error(message));
        }
        arguments.push((name, argument.value()?.parse()?));
        Ok(())
    })?;
    let span = option.path.require_ident()?.span();
    Ok(Drive { arguments, span })
}

fn forward(name: &ParseNestedMeta<'_>) -> syn::Result<Forward> {
    match name.path.require_ident()?.to_string().as_str() {
        "DerefMut" => Ok(Forward::DerefMut),
        "Clone" => Ok(Forward::Clone),
        "IntoIterator" => Ok(Forward::IntoIterator),
        _ => Err(name.error(
            "only `DerefMut`, `Clone` and `IntoIterator` can be forwarded; \
             implement any other trait for the wrapper by hand",
        )),
    }
}
