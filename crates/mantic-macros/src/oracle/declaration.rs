//! The `impl` block under `#[oracle]`, taken apart into its name and its functions.

use proc_macro2::{Ident, Span, TokenStream};
use syn::parse::{Parse, ParseStream};
use syn::visit_mut::{self, VisitMut};
use syn::{
    Attribute, Block, Error, GenericParam, ImplItem, ItemImpl, PathArguments, Signature, Token,
    Type, Visibility, parse_quote,
};

use super::options::Options;
use crate::syntax::bodies;
use crate::syntax::types::{spelling, ungroup};

/// As much as the struct needs, so that it exists even if a method has a mistake.
pub(super) struct Declaration {
    pub(super) options: Options,
    pub(super) name: Ident,
    /// The `impl`, without its functions.
    pub(super) block: ItemImpl,
    /// The generic parameters of the `impl`, in the order of the type's arguments.
    pub(super) parameters: Vec<GenericParam>,
    pub(super) functions: Vec<Function>,
}

/// A function with or without a body.
#[derive(Clone)]
pub(super) struct Function {
    pub(super) attributes: Vec<Attribute>,
    pub(super) visibility: Visibility,
    pub(super) signature: Signature,
    pub(super) body: Option<Block>,
}

impl Parse for Function {
    fn parse(input: ParseStream<'_>) -> syn::Result<Function> {
        Ok(Function {
            attributes: input.call(Attribute::parse_outer)?,
            visibility: input.parse()?,
            signature: input.parse()?,
            body: match input.parse::<Option<Token![;]>>()? {
                Some(_) => None,
                None => Some(input.parse()?),
            },
        })
    }
}

impl Declaration {
    pub(super) fn parse(arguments: TokenStream, item: TokenStream) -> syn::Result<Declaration> {
        let block = bodies::parse_impl(item).ok();
        let Some(mut block) = block.filter(|block| block.trait_.is_none()) else {
            let message = "put `#[oracle]` on `impl Name { .. }`, where `Name` is a new name \
                           for the wrapper; the macro defines its struct";
            return Err(Error::new(Span::call_site(), message));
        };
        let options = Options::parse(arguments)?;
        let (name, parameters) = name_and_parameters(&block)?;

        let mut own_name = OwnName(spelling(&block.self_ty));
        let mut functions = Vec::new();
        for item in std::mem::take(&mut block.items) {
            let mut function = match item {
                ImplItem::Fn(function) => Function {
                    attributes: function.attrs,
                    visibility: function.vis,
                    signature: function.sig,
                    body: Some(function.block),
                },
                ImplItem::Verbatim(tokens) => syn::parse2(tokens)?,
                other => {
                    block.items.push(other);
                    continue;
                }
            };
            own_name.visit_signature_mut(&mut function.signature);
            functions.push(function);
        }
        Ok(Declaration {
            options,
            name,
            block,
            parameters,
            functions,
        })
    }
}

fn name_and_parameters(block: &ItemImpl) -> syn::Result<(Ident, Vec<GenericParam>)> {
    let error = || {
        let message = "this names the new struct, so write a plain name and each parameter of \
                       the `impl` once, as in `impl<K, V> Cache<K, V>`";
        Error::new_spanned(&block.self_ty, message)
    };
    let segment = match ungroup(&block.self_ty) {
        Type::Path(path) if path.path.segments.len() == 1 => &path.path.segments[0],
        _ => return Err(error()),
    };
    let mut unused = Vec::from_iter(block.generics.params.iter().cloned());
    let mut parameters = Vec::new();
    if let PathArguments::AngleBracketed(list) = &segment.arguments {
        for argument in &list.args {
            let is_named = |parameter: &GenericParam| name_of(parameter) == spelling(argument);
            parameters.push(unused.remove(unused.iter().position(is_named).ok_or_else(error)?));
        }
    }
    match unused.is_empty() {
        true => Ok((segment.ident.clone(), parameters)),
        false => Err(error()),
    }
}

pub(super) fn name_of(parameter: &GenericParam) -> String {
    match parameter {
        GenericParam::Lifetime(parameter) => parameter.lifetime.to_string(),
        GenericParam::Type(parameter) => parameter.ident.to_string(),
        GenericParam::Const(parameter) => parameter.ident.to_string(),
    }
}

/// Writes the wrapper's own type as `Self`.
struct OwnName(String);

impl VisitMut for OwnName {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        if spelling(ty) == self.0 {
            *ty = parse_quote!(Self);
        }
        visit_mut::visit_type_mut(self, ty);
    }
}
