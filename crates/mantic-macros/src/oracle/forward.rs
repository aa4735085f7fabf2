//! The body of a function that has none: the call on the real object, and on the model.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Type;

use super::options::Options;
use crate::clause::{Kind, site};
use crate::compare::{Callee, Copies, Parameter, SelfContainer, compare_results};
use crate::syntax::tokens::{generated_at, local};
use crate::syntax::types::Passing;

pub(super) fn expand(options: &Options, callee: &Callee) -> TokenStream {
    let (real, call) = (local("real"), call(callee, "real", options.real.as_ref()));
    let result = match (callee.makes, &callee.output) {
        _ if callee.returns_receiver => callee.subject.to_token_stream(),
        (Some(self_container), _) if options.model.is_none() => wrap(self_container, &real),
        (_, Some(_)) => quote!(#real),
        (_, None) => TokenStream::new(),
    };
    let declare = match (callee.makes, &callee.output) {
        (_, None) => quote!(let _ = #call;),
        _ => quote!(let #real = #call;),
    };
    let Some(model) = &options.model else {
        return quote!(#declare #result);
    };

    let oracle = format!("Model of {}", callee.name);
    let model = Model {
        callee,
        site: site(
            &oracle,
            "the model gives the same result",
            callee.ident.span(),
        ),
        call: self::call(callee, "model", Some(model)),
        copies: Copies::new(callee, "copy", |it| !it.is_object, |object| object),
    };
    let (pattern, values) = (&model.copies.pattern, &model.copies.values);
    let rest = match callee.makes {
        Some(self_container) => model.make(self_container, &real),
        None => {
            let compare = model.compare(&real);
            quote!(#compare #result)
        }
    };
    quote! {
        #[allow(unused_mut, clippy::let_unit_value)]
        let #pattern = #values;
        #declare
        #rest
    }
}

/// The call on one field of the wrapper, which also stands for the objects among the arguments.
/// Without a type, it is the call of the free function that has the same name.
fn call(callee: &Callee, field: &str, ty: Option<&Type>) -> TokenStream {
    let (ident, span) = (&callee.ident, generated_at(callee.ident.span()));
    let field = Ident::new(field, span);
    let argument = |parameter: &Parameter| {
        let name = &parameter.name;
        match (parameter.is_object, parameter.passing) {
            (false, _) => parameter.passed(),
            (true, Passing::Shared) => quote!(&#name.#field),
            (true, Passing::Exclusive) => quote!(&mut #name.#field),
            (true, Passing::Owned) => quote!(#name.#field),
        }
    };
    let arguments = callee.parameters.iter().map(argument);
    callee.complete(match (&callee.subject, ty) {
        (Some(subject), _) => quote_spanned!(span=> #subject.#field.#ident(#(#arguments),*)),
        (None, Some(ty)) => quote_spanned!(span=> <#ty>::#ident(#(#arguments),*)),
        (None, None) => quote_spanned!(span=> #ident(#(#arguments),*)),
    })
}

fn wrap(self_container: SelfContainer, real: &Ident) -> TokenStream {
    match self_container {
        SelfContainer::Bare => quote!(Self { real: #real }),
        SelfContainer::Option | SelfContainer::Result => {
            quote!(#real.map(|#real| Self { real: #real }))
        }
    }
}

struct Model<'a> {
    callee: &'a Callee,
    site: TokenStream,
    call: TokenStream,
    copies: Copies,
}

impl Model<'_> {
    /// The model gets the call even where its checks are off, so that its state stays current.
    fn compare(&self, real: &Ident) -> TokenStream {
        let Model {
            callee,
            site,
            call,
            copies,
        } = self;
        let (span, kind, difference) = (callee.ident.span(), Kind::Model, local("difference"));
        let results = compare_results(callee, real, call, span);
        let attempt = callee.attempt_comparison(&copies.bindings, &results);
        let outputs = &copies.differences;
        let fail = quote_spanned!(span=> fail_model);
        quote! {
            let #difference = #attempt #(.or_else(|| #outputs))*;
            if let ::core::option::Option::Some(#difference) = #difference
                && ::mantic::__private::begin(#kind).is_some()
            {
                #difference.#fail(#site);
            }
        }
    }

    /// Pairs the new real object with the new model. If only one could be made, the generated code
    /// panics.
    fn make(&self, self_container: SelfContainer, real: &Ident) -> TokenStream {
        let (site, call, bindings) = (&self.site, &self.call, &self.copies.bindings);
        let [model, message, error] = ["model", "message", "error"].map(local);
        let attempt = self.callee.attempt(&quote!(#bindings #call));
        let abandon = |difference: TokenStream| {
            let abandon = quote_spanned!(self.callee.ident.span()=> abandon_model);
            quote!(::mantic::__private::Difference::#difference.#abandon(#site))
        };
        let pair = quote!(Self { real: #real, model: #model });
        let match_both = |success: TokenStream, failure: TokenStream, ignored: TokenStream| {
            let only_real = abandon(quote!(only_one_succeeded(true)));
            let only_model = abandon(quote!(only_one_succeeded(false)));
            quote!(match (#real, #model) {
                (#success(#real), #success(#model)) => #success(#pair),
                (#failure, #ignored) => #failure,
                (#success(_), _) => #only_real,
                (_, #success(_)) => #only_model,
            })
        };
        let (option, result) = (
            quote!(::core::option::Option),
            quote!(::core::result::Result),
        );
        let paired = match self_container {
            SelfContainer::Bare => pair.clone(),
            SelfContainer::Option => match_both(
                quote!(#option::Some),
                quote!(#option::None),
                quote!(#option::None),
            ),
            SelfContainer::Result => match_both(
                quote!(#result::Ok),
                quote!(#result::Err(#error)),
                quote!(#result::Err(_)),
            ),
        };
        let panicked = abandon(quote!(panicked(&#message)));
        quote! {
            let #model = #attempt.unwrap_or_else(|#message| #panicked);
            #paired
        }
    }
}
