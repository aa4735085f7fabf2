//! The attributes that `#[oracle]` reads itself.

use syn::{Attribute, FnArg};

use super::declaration::Function;

/// The name of an attribute that `#[oracle]` reads.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keyword {
    Requires,
    Ensures,
    Invariant,
    SameAs,
    PanicsIf,
    View,
    Action,
    Weight,
    Draw,
}

impl Keyword {
    pub(super) fn of(attribute: &Attribute) -> Option<Keyword> {
        let segments = attribute.path().segments.iter();
        let path = Vec::from_iter(segments.map(|segment| segment.ident.to_string()));
        let name = match &path[..] {
            [name] => name,
            [library, name] if library == "mantic" => name,
            _ => return None,
        };
        Some(match name.as_str() {
            "requires" => Keyword::Requires,
            "ensures" => Keyword::Ensures,
            "invariant" => Keyword::Invariant,
            "same_as" => Keyword::SameAs,
            "panics_if" => Keyword::PanicsIf,
            "view" => Keyword::View,
            "action" => Keyword::Action,
            "weight" => Keyword::Weight,
            "draw" => Keyword::Draw,
            _ => return None,
        })
    }
}

/// The function without these attributes, which the compiler does not know.
pub(super) fn without_keywords(function: &Function) -> Function {
    let is_foreign = |attribute: &Attribute| Keyword::of(attribute).is_none();
    let mut function = function.clone();
    function.attributes.retain(is_foreign);
    for input in &mut function.signature.inputs {
        if let FnArg::Typed(typed) = input {
            typed.attrs.retain(is_foreign);
        }
    }
    function
}
