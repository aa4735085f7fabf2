//! The arguments of `#[same_as]`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Error, Expr, Token};

use crate::clause::Clause;
use crate::syntax::names::{as_variable, free_in};
use crate::syntax::text::source_text;

pub(crate) struct SameAs {
    pub(crate) alternative: Expr,
    /// The alternative as the user wrote it.
    pub(crate) text: String,
    pub(crate) span: Span,
    pub(crate) when: Option<Clause>,
    pub(crate) twin: Option<Expr>,
    pub(crate) state: Option<Expr>,
}

impl SameAs {
    pub(crate) fn parse(attribute: &Ident, arguments: TokenStream) -> syn::Result<SameAs> {
        let parser = Punctuated::<Expr, Token![,]>::parse_terminated;
        let mut arguments = parser.parse2(arguments)?.into_iter();
        let alternative = arguments.next().filter(|first| option(first).is_none());
        let Some(alternative) = alternative else {
            let message = "expected an alternative first, as in `#[same_as(self.len() == 0)]`";
            return Err(Error::new(attribute.span(), message));
        };

        let mut options: [Option<Expr>; 3] = Default::default();
        for argument in arguments {
            let Some((position, value)) = option(&argument) else {
                let message = "expected `when = ..`, `twin = ..` or `state = ..`; \
                               another alternative needs a `#[same_as]` of its own";
                return Err(Error::new_spanned(argument, message));
            };
            if options[position].replace(value.clone()).is_some() {
                return Err(Error::new_spanned(argument, "this option is given twice"));
            }
        }
        let [when, twin, state] = options;
        let when = when.map(|condition| Clause::parse(attribute, condition.into_token_stream()));
        let when = when.transpose()?;
        if let Some(keyword) = when.as_ref().and_then(Clause::first_old) {
            let message = format!("`when` is evaluated on entry; remove this `{keyword}`");
            return Err(Error::new(keyword.span(), message));
        }
        Ok(SameAs {
            text: source_text(alternative.to_token_stream()),
            span: alternative.span(),
            alternative,
            when,
            twin,
            state,
        })
    }

    /// Whether the alternative may use a variable, in a format string too.
    pub(crate) fn mentions(&self, name: &Ident) -> bool {
        free_in(&self.alternative).contains(name) || self.text.contains(&format!("{{{name}"))
    }
}

/// The position of an option's name, and its value.
fn option(argument: &Expr) -> Option<(usize, &Expr)> {
    let Expr::Assign(assignment) = argument else {
        return None;
    };
    let name = as_variable(&assignment.left)?;
    let position = ["when", "twin", "state"].iter().position(|it| name == it)?;
    Some((position, &assignment.right))
}
