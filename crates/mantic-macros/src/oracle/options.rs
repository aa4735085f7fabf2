//! The arguments of `#[oracle(..)]`.

use proc_macro2::{Ident, Span, TokenStream};
use syn::meta::ParseNestedMeta;
use syn::parse::Parser;
use syn::{Error, GenericArgument, Token, Type};

pub(super) const NEEDS_REAL: &str = "name the type to wrap, as in `#[oracle(real = Vec<u8>)]`";

pub(super) struct Options {
    /// `None` for a wrapper of free functions.
    pub(super) real: Option<Type>,
    pub(super) model: Option<Type>,
    /// Further fields, which are dropped after the real object and the model.
    pub(super) fixtures: Vec<(Ident, Type)>,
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
        let (mut fixtures, mut drives, mut forwards) = (Vec::new(), Vec::new(), Vec::new());
        let parser = syn::meta::parser(|option| {
            match option.path.require_ident()?.to_string().as_str() {
                "real" => set_type(&mut real, &option)?,
                "model" => set_type(&mut model, &option)?,
                "fixtures" => add_fixtures(&mut fixtures, &option)?,
                "drive" => drives.push(drive(&option)?),
                "forward" => option.parse_nested_meta(|name| {
                    forwards.push((forward(&name)?, name.path));
                    Ok(())
                })?,
                _ => {
                    let message = "expected `real = ..`, `model = ..`, `fixtures(..)`, `drive(..)` or `forward(..)`";
                    return Err(option.error(message));
                }
            }
            Ok(())
        });
        parser.parse2(arguments)?;

        if real.is_none() && (model.is_some() || !fixtures.is_empty() || !forwards.is_empty()) {
            return Err(Error::new(Span::call_site(), NEEDS_REAL));
        }
        let deref_mut = forwards.iter().find(|(it, _)| *it == Forward::DerefMut);
        if let (Some((_, name)), Some(_)) = (deref_mut, &model) {
            let message = "a call through `DerefMut` would leave the model behind; \
                           declare each `&mut self` method instead";
            return Err(Error::new_spanned(name, message));
        }
        Ok(Options {
            real,
            model,
            fixtures,
            drives,
            forwards: forwards.into_iter().map(|(forward, _)| forward).collect(),
        })
    }

    /// The names of the wrapper's fields.
    pub(super) fn fields(&self) -> Vec<Ident> {
        let given = [("real", &self.real), ("model", &self.model)].into_iter();
        let given =
            given.filter_map(|(name, ty)| ty.as_ref().map(|_| Ident::new(name, Span::call_site())));
        given
            .chain(self.fixtures.iter().map(|(name, _)| name.clone()))
            .collect()
    }
}

fn set_type(slot: &mut Option<Type>, option: &ParseNestedMeta<'_>) -> syn::Result<()> {
    if slot.is_some() {
        return Err(option.error("this option is given twice"));
    }
    *slot = Some(option.value()?.parse()?);
    Ok(())
}

fn add_fixtures(
    fixtures: &mut Vec<(Ident, Type)>,
    option: &ParseNestedMeta<'_>,
) -> syn::Result<()> {
    option.parse_nested_meta(|field| {
        let name = field.path.require_ident()?.clone();
        if name == "real" || name == "model" || fixtures.iter().any(|(other, _)| *other == name) {
            return Err(field.error("this name is taken; give the fixture another"));
        }
        if field.input.parse::<Option<Token![:]>>()?.is_none() {
            return Err(field.error("write a name and a type, as in `fixtures(folder: TempDir)`"));
        }
        fixtures.push((name, field.input.parse()?));
        Ok(())
    })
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
