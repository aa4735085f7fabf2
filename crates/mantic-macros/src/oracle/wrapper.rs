//! A declaration whose attributes have been read and validated.

use proc_macro2::Span;
use quote::ToTokens;
use syn::Error;

use super::attribute::Keyword;
use super::declaration::Declaration;
use super::method::{Check, Method};
use super::options::NEEDS_REAL;
use crate::compare::EnclosingType;

pub(super) struct Wrapper<'a> {
    pub(super) declaration: &'a Declaration,
    pub(super) invariants: Vec<Check>,
    pub(super) methods: Vec<Method>,
    pub(super) enclosing: EnclosingType,
}

impl<'a> Wrapper<'a> {
    pub(super) fn parse(declaration: &'a Declaration) -> syn::Result<Wrapper<'a>> {
        let mut invariants = Vec::new();
        for attribute in &declaration.block.attrs {
            match Keyword::of(attribute) {
                Some(Keyword::Invariant) => invariants.push(Check::parse_on_entry(attribute)?),
                Some(_) => return Err(Error::new_spanned(attribute, "put this on a function")),
                None => {}
            }
        }
        let methods = declaration.functions.iter().map(Method::parse);
        let methods = methods.collect::<syn::Result<Vec<_>>>()?;

        let mut views = methods.iter().filter(|method| method.is_view);
        let view = views.next().map(|view| view.callee.ident.clone());
        if let Some(second) = views.next() {
            let message = "a wrapper has one `#[view]`; return a tuple from it";
            return Err(Error::new(second.callee.ident.span(), message));
        }
        let wrapper = Wrapper {
            declaration,
            invariants,
            methods,
            enclosing: EnclosingType {
                is_wrapper: true,
                fields: declaration.options.fields(),
                view,
            },
        };
        wrapper.validate_fields()?;
        wrapper.validate_producers()?;
        Ok(wrapper)
    }

    pub(super) fn operations(&self) -> impl Iterator<Item = &Method> {
        self.methods.iter().filter(|method| method.is_operation())
    }

    fn validate_fields(&self) -> syn::Result<()> {
        let options = &self.declaration.options;
        for Method {
            function, callee, ..
        } in &self.methods
        {
            let makes_object = callee.makes.is_some();
            if options.real.is_none() && (makes_object || callee.receiver.is_some()) {
                return Err(Error::new(Span::call_site(), NEEDS_REAL));
            }
            if let Some((fixture, _)) = options.fixtures.first()
                && makes_object
                && function.body.is_none()
            {
                let message = format!(
                    "this makes a wrapper, so it needs a body that sets up `{fixture}` too"
                );
                return Err(Error::new(callee.ident.span(), message));
            }
        }
        Ok(())
    }

    fn validate_producers(&self) -> syn::Result<()> {
        for name in self.methods.iter().flat_map(Method::producers) {
            let mut operations = self.operations().map(|method| &method.callee);
            if !operations.any(|callee| callee.ident == *name && callee.makes.is_none()) {
                let message = format!(
                    "`returned_by` needs a `pub` method or an action of this wrapper that returns \
                     the handle, and `{}` is none",
                    name.to_token_stream()
                );
                return Err(Error::new(name.span(), message));
            }
        }
        Ok(())
    }
}
