//! What the spelling of a type tells.

use quote::ToTokens;
use syn::{GenericArgument, PathArguments, Type, TypePath};

/// How an argument or a receiver is passed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Passing {
    Shared,
    Exclusive,
    Owned,
}

impl Passing {
    pub(crate) fn of(ty: &Type) -> Passing {
        match ungroup(ty) {
            Type::Reference(reference) if reference.mutability.is_some() => Passing::Exclusive,
            Type::Reference(_) => Passing::Shared,
            _ => Passing::Owned,
        }
    }
}

/// The type without its parentheses, visible or not.
pub(crate) fn ungroup(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungroup(&group.elem),
        Type::Paren(paren) => ungroup(&paren.elem),
        other => other,
    }
}

/// Whether the type is a number, `bool` or `char`.
pub(crate) fn is_primitive(ty: &Type) -> bool {
    const PRIMITIVES: [&str; 16] = [
        "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16",
        "u32", "u64", "u128", "usize",
    ];
    PRIMITIVES.contains(&ungroup(ty).to_token_stream().to_string().as_str())
}

/// The name of a generic type, and its first type argument.
pub(crate) fn container(path: &TypePath) -> Option<(String, &Type)> {
    let segment = path.path.segments.last()?;
    let PathArguments::AngleBracketed(arguments) = &segment.arguments else {
        return None;
    };
    arguments.args.iter().find_map(|argument| match argument {
        GenericArgument::Type(content) => Some((segment.ident.to_string(), content)),
        _ => None,
    })
}

/// Whether the type is spelled `Self`.
pub(crate) fn is_self(ty: &Type) -> bool {
    matches!(ungroup(ty), Type::Path(path) if path.qself.is_none() && path.path.is_ident("Self"))
}

/// Whether the type is `Self`, or a tuple that ends in it.
pub(crate) fn holds_self_by_value(ty: &Type) -> bool {
    match ungroup(ty) {
        Type::Tuple(tuple) => tuple.elems.last().is_some_and(holds_self_by_value),
        other => is_self(other),
    }
}

/// The tokens with no space that can be left out, to compare or to show.
pub(crate) fn spelling(ty: &impl ToTokens) -> String {
    let mut text = String::new();
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    for piece in ty.to_token_stream().to_string().split_whitespace() {
        let joins_words = text.ends_with(is_word) && piece.starts_with(is_word);
        if joins_words || text.ends_with([',', ';']) {
            text.push(' ');
        }
        text.push_str(piece);
    }
    text
}
