//! The other files that a file names. The compiler lists the files that it read, but not whether
//! it read them as code or as data.

use std::collections::BTreeSet;
use std::ops::Range;

use proc_macro2::{TokenStream, TokenTree};

use crate::syntax::SourceText;

#[derive(Debug, Default)]
pub(crate) struct Includes {
    /// The names that may be modules or included code, without folder or extension.
    pub code: BTreeSet<String>,
    /// Whether `include_str!` or `include_bytes!` is used at all.
    pub has_data_files: bool,
    /// Each Rust file that is included as data, as (the literal's bytes, its value).
    pub sources_as_data: Vec<(Range<usize>, String)>,
}

pub(super) fn scan(tokens: TokenStream, source: &SourceText<'_>) -> Includes {
    let mut includes = Includes::default();
    scan_into(&mut includes, tokens, false, source);
    includes
}

fn scan_into(
    includes: &mut Includes,
    stream: TokenStream,
    in_macro: bool,
    source: &SourceText<'_>,
) {
    let tokens: Vec<TokenTree> = stream.into_iter().collect();
    for (index, token) in tokens.iter().enumerate() {
        let (word, after_bang) = match &tokens[..index] {
            [.., TokenTree::Ident(word), TokenTree::Punct(mark)] => {
                (Some(word), mark.as_char() == '!')
            }
            _ => (None, false),
        };
        let follows = |name: &str| word.is_some_and(|word| word == name);
        match token {
            TokenTree::Group(group) if follows("include_str") || follows("include_bytes") => {
                includes.has_data_files = true;
                if let Ok(path) = syn::parse2::<syn::LitStr>(group.stream())
                    && path.value().ends_with(".rs")
                {
                    includes
                        .sources_as_data
                        .push((source.span(path.span()), path.value()));
                }
            }
            TokenTree::Group(group) => {
                scan_into(includes, group.stream(), in_macro || after_bang, source);
            }
            TokenTree::Ident(name) => {
                let after_mod = matches!(&tokens[..index], [.., TokenTree::Ident(m)] if m == "mod");
                if after_mod || in_macro {
                    includes
                        .code
                        .insert(name.to_string().trim_start_matches("r#").to_owned());
                }
            }
            TokenTree::Literal(literal) if in_macro || follows("path") => {
                let text = literal.to_string();
                if let Some(path) = text.trim_matches('"').strip_suffix(".rs") {
                    let path = path.strip_suffix("/mod").unwrap_or(path);
                    includes
                        .code
                        .extend(path.rsplit('/').next().map(str::to_owned));
                }
            }
            _ => {}
        }
    }
}
