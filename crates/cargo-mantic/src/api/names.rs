//! How Rust spells what an API names.

use super::Bound;

const OPERATORS: [(&str, &str); 12] = [
    ("Add", "+"),
    ("Sub", "-"),
    ("Mul", "*"),
    ("Div", "/"),
    ("Rem", "%"),
    ("BitAnd", "&"),
    ("BitOr", "|"),
    ("BitXor", "^"),
    ("Shl", "<<"),
    ("Shr", ">>"),
    ("Neg", "-"),
    ("Not", "!"),
];

/// The sign of an operator's trait, without the `=` of one that assigns.
pub(crate) fn operator_sign(of_trait: &Bound) -> Option<&'static str> {
    let name = of_trait.name.name.trim_end_matches("Assign");
    let (_, sign) = OPERATORS.iter().find(|it| it.0 == name)?;
    of_trait.name.is_std().then_some(sign)
}

/// The name with `r#` before it, if it is a keyword.
pub(crate) fn raw_name(name: &str) -> String {
    let is_keyword = syn::parse_str::<syn::Member>(name).is_err();
    format!("{}{name}", if is_keyword { "r#" } else { "" })
}
